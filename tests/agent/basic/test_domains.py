"""Basic mode knows only what domains declare."""

import re
from pathlib import Path

import sayso.agent.basic
from sayso.domains.flight import FLIGHT
from sayso.domains.ride import RIDE
from sayso.domains.stay import STAY
from sayso.domains.table import TABLE
from tests.agent.basic.talk import BUILT_IN, GROOMING, first_call, reasoner_for


async def test_a_domain_that_it_has_never_seen_has_its_fields_filled():
    text = "I need a groomer in Park Slope on Saturday for a shaggy dog called Biscuit, 30 kg"
    call = await first_call(reasoner_for(RIDE, GROOMING), text)
    assert call.name == "find_grooming"
    values = {"area": "Park Slope", "day": "on Saturday", "weight": 30, "coat": "long", "pet": "Biscuit"}
    assert call.arguments == {"then": "propose", **values}


async def test_a_lone_name_goes_to_the_only_text_that_is_needed():
    call = await first_call(reasoner_for(*BUILT_IN, GROOMING), "Get Biscuit groomed on Saturday")
    assert (call.name, call.arguments) == ("find_grooming", {"then": "propose", "day": "on Saturday", "pet": "Biscuit"})


async def test_words_route_between_domains_and_a_menu_does_the_rest():
    reasoner = reasoner_for(GROOMING, RIDE)
    assert (await first_call(reasoner, "my dog needs a bath")).name == "find_grooming"
    assert (await first_call(reasoner, "a cab to the groomer")).name == "find_ride"
    menu = await first_call(reasoner, "my poodle is filthy")
    assert menu.arguments["questions"][0]["choices"][:2] == ["Book a grooming", "Book a ride"]


def test_its_source_names_no_domain_or_provider():
    others = ("hotel", "non-stop", "pickup", "dropoff", "dentist", "doctor", "haircut", "plumber", "appointment")
    banned = "|".join([*RIDE.nouns, *FLIGHT.nouns, *STAY.nouns[2:], *TABLE.nouns[:5], *others])
    for path in Path(sayso.agent.basic.__file__).parent.glob("*.py"):
        assert not re.findall(rf"(?i)\b(?:{banned})s?\b", path.read_text(encoding="utf-8")), path
