"""An answer fills what was asked, passes a person or an address on whole, and overwrites nothing else."""

import pytest

from sayso.agent.basic import results
from sayso.agent.reasoner import Round, Thought
from sayso.core.entries import ToolCall
from sayso.scaffold.agent_api.snapshot import PlanView, QuestionView, StepView
from tests.agent.basic.talk import (
    BUILT_IN,
    JFK,
    assert_card,
    choices_in,
    first_call,
    first_thought,
    reasoner_for,
    say_all,
    snapshot_with,
)

REASONER = reasoner_for(*BUILT_IN)
OLA = "Mr Ola Berg, male, 9 March 1975, +1 617 555 0142, ola.o'berg@example.com"
EVA = "Mrs Eva Berg, female, 2 July 1977"


def asking(domain, fields, **types):
    questions = tuple(QuestionView(field=name, type=kind, text="?") for name, kind in types.items())
    step = StepView(id="p.1", domain=domain, label=domain, state="draft", fields=fields, questions=questions)
    return (PlanView(id="p", intent="", steps=(step,)),)


TRAVELLERS = asking("flight", {"depart": "Fri 12 Jun (said)"}, traveller="person", traveller_2="person")
PICKUP_AND_RIDER = asking("ride", {"dropoff": "Kennedy Airport (said)"}, pickup="place", rider="person")


async def values_for(text, plans):
    [made] = (await first_thought(REASONER, text, plans)).calls
    return {name: value for name, value in made.arguments.items() if name != "step"}


@pytest.mark.parametrize(
    "form", ["{}\n{}", "{}; {}", "{} and {}", "{}, {}", "Traveller 1: {}; traveller 2: {}", "1. {}\n2. {}"]
)
async def test_each_travellers_text_is_passed_on_whole(form):
    assert await values_for(form.format(OLA, EVA), TRAVELLERS) == {"traveller": [OLA, EVA]}


@pytest.mark.parametrize("label", ["Passenger 2:", "Traveler two -", "The second traveller is"])
async def test_a_numbered_traveller_leaves_the_others_unchanged(label):
    assert await values_for(f"{label} {EVA}", TRAVELLERS) == {"traveller": ["", EVA]}


@pytest.mark.parametrize(
    "text",
    [
        "Will Smith",
        "will smith",
        "Nguyen Thi My Linh",
        "Zoe\u0308 Ty, +1 202\u2011555\u20110143",
        "I have no last name",
        "first name is Ola, last name is Berg",
    ],
)
async def test_one_persons_text_is_not_damaged(text):
    assert await values_for(text, TRAVELLERS) == {"traveller": text}


async def test_an_order_in_capitals_is_no_name():
    assert (await first_thought(REASONER, "Show My Plans", TRAVELLERS)).calls[0].name == "look"


async def test_people_who_cannot_be_told_apart_are_asked_for_one_at_a_time():
    thought = await first_thought(REASONER, "Ola 9 March 1975, Eva 2 July 1977", TRAVELLERS)
    assert "one person at a time" in thought.text
    assert [it.arguments for it in thought.calls] == [{"step": "p.1"}]


async def test_a_day_in_answer_to_another_question_replaces_no_date_unasked():
    assert choices_in(await first_thought(REASONER, "Sunday", TRAVELLERS))[0] == "Leaving: Sunday"
    assert await values_for("make it Sunday", TRAVELLERS) == {"depart": "Sunday"}


async def test_two_travellers_on_two_lines_reach_the_card(newcomer):
    card = await say_all(newcomer, "fly from Boston to Chicago on Friday for 2 adults", "1", f"{OLA}\n{EVA}")
    assert_card(card, depart="Fri 12 Jun", traveller="ola.o'berg@example.com", traveller_2="2 Jul 1977")


@pytest.mark.parametrize(
    "form", ["{place}. {person}", "{place}, {person}", "{person}, {place}", "{person}\n{place}", "{place} and {person}"]
)
async def test_an_address_and_a_person_each_go_to_their_own_question(form):
    place, person = "5 Broadway, New York", "Tom Lane, 212 555 0162"
    values = await values_for(form.format(place=place, person=person), PICKUP_AND_RIDER)
    assert values == {"pickup": place, "rider": person}


async def test_a_town_and_its_country_are_one_answer():
    plans = asking("flight", {}, destination="place", depart="window")
    assert await values_for("Paris, Texas, March 3", plans) == {"destination": "Paris, Texas", "depart": "March 3"}


async def test_words_that_may_be_a_town_or_a_name_are_not_taken_for_the_name():
    assert (await values_for("5 Broadway, Park Slope, 212 555 0162", PICKUP_AND_RIDER))["rider"] == "212 555 0162"


async def test_an_answer_leaves_the_drop_off_alone(newcomer):
    card = await say_all(newcomer, "cab to JFK", "5 Broadway, New York. Tom Lane, 212 555 0162")
    assert_card(card, pickup="5 Broadway", dropoff=JFK, rider="Tom Lane")


async def test_a_patients_details_are_all_kept(newcomer):
    card = await say_all(newcomer, "dentist on Monday", "1", "it's for Joy Park, 3 June 1989, 212-555-0171")
    assert_card(card, patient="Joy Park, born 3 Jun 1989", contact="+12125550171")


async def test_an_address_for_a_trips_car_is_its_pickup_and_never_the_airport(ana):
    await say_all(ana, "fly from Boston to Chicago on the 18th and a car to the airport", "1", "yes")
    for text in ("22 Beacon Street", "22 Beacon Street, Boston"):
        assert_card(await say_all(ana, text), pickup="22 Beacon Street, Boston", dropoff="(BOS)")


async def test_an_address_that_could_be_either_end_is_asked_about(ana):
    question = await say_all(ana, "cab to JFK", "14 Oak Street")
    assert_card(await ana.press(question.choices[0]), pickup="14 Oak Street", dropoff=JFK)


@pytest.mark.parametrize(
    "address",
    ["Apt 9C, 31 Grove Street", "31 Grove Street, flat 2, Brooklyn", "3rd floor, 10 May Road", "31 grove st, brooklyn"],
)
async def test_an_address_goes_to_its_field_whole(address):
    values = (await first_call(REASONER, f"cab to {address} on Friday at noon")).arguments
    assert (values["dropoff"], values["time"]) == (address, "on Friday at noon")


@pytest.mark.parametrize("is_for_the_user", [True, False])
def test_an_error_is_passed_on_only_if_it_was_worded_for_the_user(is_for_the_user):
    result = {"error": "the cause", "worded_for_the_user": is_for_the_user}
    done = Round(Thought(calls=(ToolCall(name="rule", arguments={}),)), (result,))
    text = results.conclude(done, snapshot_with()).text
    assert text and ("the cause" in text) == is_for_the_user


async def test_a_passports_expiry_is_never_the_day_of_travel(ana):
    await say_all(ana, "one way JFK to Denver on June 19", "1")
    assert_card(await ana.say("passport X1234567 US expires 1 May 2031"), depart="Fri 19 Jun 2026")


async def test_two_addresses_in_one_answer_go_to_two_fields(newcomer):
    await say_all(newcomer, "I need a taxi", "9 Bond Street to Union Square")
    assert list(newcomer.step.request.values)[:2] == ["pickup", "dropoff"]
