import httpx2
import pytest

from sayso.core.request import Given
from sayso.kit import Place
from sayso.resolve import addresses
from sayso.scaffold.fields.context import Context
from sayso.scaffold.fields.places import resolve_place
from sayso.scaffold.render.questions import ANY_PLACE
from tests.rig import call, ride, rows


@pytest.fixture
async def ana(rig):
    return await rig.user()


def at(address):
    return Place(address=address, latitude=40.7, longitude=-74, zone="America/New_York")


def geocoder_answers(rig, *answers):
    """Have the geocoder give these places, each a kilometre from the last, whatever it is asked."""
    features = [
        {"geometry": {"coordinates": [-74, 40.72 + index / 100]}, "properties": {"city": "New York", **parts}}
        for index, parts in enumerate(answers)
    ]

    async def meddle(request, forward):
        is_a_search = "/photon/" in request.url.path
        return httpx2.Response(200, json={"features": features}) if is_a_search else await forward(request)

    rig.network.meddle = meddle


def watch_geocoder(rig):
    asked = []

    async def meddle(request, forward):
        if "/photon/" in request.url.path:
            asked.append(request)
        return await forward(request)

    rig.network.meddle = meddle
    return asked


@pytest.mark.parametrize(
    ("words", "address", "unit"),
    [
        ("Apt 4B, 77 Hudson Street", "77 Hudson Street", "Apt 4B"),
        ("apt. 4b 77 hudson street", "77 hudson street", "apt. 4b"),
        ("77 Hudson St #4B", "77 Hudson St", "#4B"),
        ("#4B, 77 Hudson St", "77 Hudson St", "#4B"),
        ("77 Hudson St 4B, New York", "77 Hudson St, New York", "4B"),
        ("77 Hudson Street (Apt #4)", "77 Hudson Street", "Apt #4"),
        ("Flat 2, 10 Downing Street", "10 Downing Street", "Flat 2"),
        ("Flat C at 221B Baker Street", "221B Baker Street", "Flat C"),
        ("77 Hudson Street, Suite 300, Boston", "77 Hudson Street, Boston", "Suite 300"),
        ("3rd floor, Room 12, 5 Elm Road", "5 Elm Road", "3rd floor, Room 12"),
        ("Calle Mayor 5, piso 3, Madrid", "Calle Mayor 5, Madrid", "piso 3"),
    ],
)
def test_a_flat_is_taken_from_wherever_it_stands(words, address, unit):
    assert addresses.split_unit(words) == (address, unit)


@pytest.mark.parametrize(
    "words",
    ["1 Ocean Drive, Miami, FL 33139", "Reforma #222", "12 Flat Rock Road", "Flatiron Building", "221B Baker Street"],
)
def test_what_only_looks_like_a_flat_stays_in_the_address(words):
    assert addresses.split_unit(words) == (words, "")


@pytest.mark.parametrize(
    ("address", "unit", "joined"),
    [
        ("77 Hudson Street, New York", "Apt 4B", "77 Hudson Street, Apt 4B, New York"),
        ("The Mill, 77 Hudson Street, New York", "side door", "The Mill, 77 Hudson Street, side door, New York"),
        ("77 Hudson Street, Apt 4B, New York", "4b", "77 Hudson Street, Apt 4B, New York"),
        ("2 Elm Street, New York", "2", "2 Elm Street, 2, New York"),
    ],
)
def test_a_flat_goes_after_the_street_and_only_once(address, unit, joined):
    assert addresses.with_unit(addresses.with_unit(at(address), unit), unit).address == joined


@pytest.mark.parametrize(
    ("words", "found", "same"),
    [
        ("350 Fifth Ave", "Empire State Building, 350 5th Avenue, New York", True),
        ("60 W. 82nd St new york ny 10024", "60 West 82nd Street, New York", True),
        ("12 St Marks Pl", "12 Saint Mark's Place, New York", True),
        ("100 Washington", "100 Washington Street, Boston", True),
        ("1600 Pennsylvania Ave, DC", "White House, 1600 Pennsylvania Avenue Northwest, Washington", True),
        ("Hauptstr. 12, 10827 Berlin", "12 Hauptstraße, Berlin", True),
        ("Calle Mayor, 5, Madrid", "5 Calle Mayor, Madrid", True),
        ("Joe's, 12 Elm Street", "12 Elm Street, New York", True),
        ("Pier 39", "Pier 39, San Francisco", True),
        ("5th Avenue", "5th Avenue, New York", True),
        ("Louvre, 75001 Paris", "Louvre Museum, Paris", True),
        ("23 Hudson Street", "230 Hudson Street, New York", False),
        ("23 Hudson Street", "23A Hudson Street, New York", False),
        ("23 Hudson Street", "Hudson Street, New York, 23", False),
        ("23 Hudson Street", "23 Hudson Avenue, New York", False),
        ("23 Hudson Street", "23 Houston Street, New York", False),
        ("60 West 82nd Street", "60 East 82nd Street, New York", False),
        ("60 West 82nd Street", "60 West 83rd Street, New York", False),
        ("Hauptstraße 12", "21 Hauptstraße, Berlin", False),
    ],
)
def test_an_answer_must_have_the_number_and_street_however_they_are_spelt(words, found, same):
    assert addresses.is_as_asked(words, at(found)) == same


async def test_the_card_and_the_provider_get_the_flat_and_the_geocoder_does_not(rig, ana):
    asked, sent = watch_geocoder(rig), []
    card = await ana.say("To Apt 4B, 77 Hudson Street", ride(dropoff="Apt 4B, 77 Hudson Street"))
    assert [request.url.params["q"] for request in asked] == ["77 Hudson Street"]
    assert rows(card)["dropoff"].text.startswith("77 Hudson Street, Apt 4B, New York")

    async def record(request, forward):
        sent.append(request.content)
        return await forward(request)

    rig.network.meddle = record
    await ana.say("yes")
    assert len(await rig.bookings()) == 1
    assert any(b"77 Hudson Street, Apt 4B" in body for body in sent)


async def test_another_house_number_is_a_question_whose_choice_keeps_the_flat(rig, ana):
    geocoder_answers(rig, {"housenumber": "230", "street": "Hudson Street"})
    question = await ana.say("To 23 Hudson Street #2", ride(dropoff="23 Hudson Street #2"))
    assert '"23 Hudson Street", only 230 Hudson Street' in question.text
    card = await ana.press(question.actions[0])
    assert rows(card)["dropoff"].text.startswith("230 Hudson Street, #2")


async def test_a_street_without_the_number_is_a_question_that_names_both(rig, ana):
    geocoder_answers(rig, {"name": "Hudson Street", "type": "street"})
    question = await ana.say("To 23 Hudson Street", ride(dropoff="23 Hudson Street"))
    assert '"23 Hudson Street", only Hudson Street' in question.text


async def test_the_answer_that_fits_is_taken_from_among_those_that_do_not(rig, ana):
    answers = [("230", "New York"), ("23", "New York"), ("23", "Hoboken")]
    geocoder_answers(rig, *({"housenumber": it, "street": "Hudson Street", "city": city} for it, city in answers))
    card = await ana.say("To 23 Hudson Street, Hoboken", ride(dropoff="23 Hudson Street, Hoboken"))
    assert rows(card)["dropoff"].text.startswith("23 Hudson Street, Hoboken")


async def test_a_flat_outlasts_the_question_of_where_on_the_street(ana):
    await ana.say("To Apt 4B, Hudson Street", ride(dropoff="Apt 4B, Hudson Street"))
    card = await ana.say("77 Hudson Street")
    assert rows(card)["dropoff"].text.startswith("77 Hudson Street, Apt 4B")


@pytest.mark.parametrize(
    ("dropoff", "town"),
    [("BOS", "Boston"), ("Boston airport", "Boston"), ("5 Elm Street, Boston", "Boston"), ("EWR", "New York")],
)
async def test_an_address_with_no_town_is_looked_for_near_the_other_end(ana, dropoff, town):
    card = await ana.say(f"From 10 Beacon Street to {dropoff}", ride(pickup="10 Beacon Street", dropoff=dropoff))
    assert rows(card)["pickup"].text.startswith(f"10 Beacon Street, {town}")


async def test_the_geocoder_is_asked_for_english_names(rig, ana):
    async def meddle(request, forward):
        if "/photon/" not in request.url.path:
            return await forward(request)
        name = "Munich" if request.headers.get("accept-language") == "en" else "München"
        town = {"geometry": {"coordinates": [11.58, 48.14]}, "properties": {"name": name, "type": "city"}}
        street = {"geometry": {"coordinates": [-74, 40.7]}, "properties": {"name": "Munich Street", "type": "street"}}
        return httpx2.Response(200, json={"features": [town, street]})

    rig.network.meddle = meddle
    reply = await ana.say("A hotel in Munich", call("find_stay", then="list", near="Munich"))
    assert (reply.actions[0].label if reply.actions else ana.step.request.values["near"].value.address) == "Munich"


async def test_a_town_that_comes_back_under_another_name_is_not_lost_to_a_local_street(rig, ana):
    town = {"geometry": {"coordinates": [11.58, 48.14]}, "properties": {"name": "Munich", "type": "city"}}
    street = {"geometry": {"coordinates": [-74, 40.7]}, "properties": {"name": "München Street", "type": "street"}}

    async def meddle(request, forward):
        return httpx2.Response(200, json={"features": [town, street]})

    rig.network.meddle = meddle
    question = await ana.say("A hotel in München", call("find_stay", then="list", near="München"))
    assert [action.label for action in question.actions][:2] == ["Munich", "München Street"]


@pytest.mark.parametrize("words", ["77 Hudson Street", "home"])
async def test_a_flat_given_apart_joins_the_address_once(rig, ana, words):
    async def geocode(words, near):
        return [at("77 Hudson Street, New York")]

    context = Context.of(rig.store.state(ana.name), rig.now, geocode=geocode)
    first = await resolve_place(ANY_PLACE, Given(words=words, unit="Apt 9"), context)
    again = await resolve_place(ANY_PLACE, first.given, context)
    assert (first.value.address.split(", ")[1], again.value) == ("Apt 9", first.value)
