from pathlib import Path

import pytest

from sayso.kit import Place
from sayso.resolve import airports
from sayso.resolve.airport_data import atlas
from sayso.sandbox.duffel import airports as sandbox
from tests.rig import call


@pytest.fixture
async def ana(rig):
    return await rig.user()


def codes(places):
    return [place.airport for place in places]


def score(table):
    """Return the rows that go to a wrong airport unasked, and the share that go to a right one or offer it."""
    cases = [line.split("\t") for line in table.read_text(encoding="utf-8").splitlines() if not line.startswith("#")]
    results = [(words, airports.find(words), {*right.split()}) for words, right in cases]
    wrong = [words for words, found, right in results if found.sure and found.places[0].airport not in right]
    return wrong, sum(bool(right & {*codes(found.places)}) for _, found, right in results) / len(results)


def test_no_well_known_city_goes_silently_to_the_wrong_airport(shared):
    wrong, reached = score(shared / "cases/cities.tsv")
    assert (wrong, reached >= 0.9) == ([], True)


def test_nor_does_an_island_a_resort_or_a_foreign_spelling():
    wrong, reached = score(Path(__file__).with_name("destinations.tsv"))
    assert (wrong, reached >= 0.9) == ([], True)


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("zürich", "ZRH"),
        ("Saint Louis", "STL"),
        ("st. louis", "STL"),
        ("Nueva York", "NYC"),
        ("Bali", "DPS"),
        ("Orlando", "MCO"),
        ("Houston", "IAH"),
        ("Portland ME", "PWM"),
        ("Birmingham, United Kingdom", "BHX"),
        ("London Gatwick", "LGW"),
        ("Heathrow", "LHR"),
        ("lax", "LAX"),
        ("Goa", "GOI"),
        ("LON", "LON"),
        ("TEB", "TEB"),
        ("Portland International Jetport (PWM), Portland, Maine, United States", "PWM"),
    ],
)
def test_words_with_one_likely_meaning_need_no_question(words, code):
    found = airports.find(words)
    assert (codes(found.places), found.sure) == ([code], True)


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("Portland", "PDX PWM"),
        ("San Jose", "SJC SJO"),
        ("Santiago", "SCL SCQ"),
        ("Birmingham", "BHX BHM"),
        ("Monaco", "NCE"),
        ("Japan", "TYO OSA"),
        ("Paris, Texas", ""),
        ("Venice, California", ""),
        ("York", ""),
        ("USA", ""),
        ("TXL", "BER"),
        ("ORL", "MCO ORL"),
    ],
)
def test_words_in_doubt_are_never_settled(words, offered):
    found = airports.find(words)
    assert not found.sure
    assert {*offered.split()} <= {*codes(found.places)}


@pytest.mark.parametrize("words", ["", "airport", "|", "=en", "QQQ", "a " * 500])
def test_words_that_name_nothing_settle_nothing(words):
    assert not airports.find(words).sure


@pytest.mark.parametrize("words", ["nice", "split", "mobile", "dinner", "home", "the city", "Big Apple", "Milford"])
def test_everyday_words_and_nicknames_are_not_taken_for_cities(words):
    assert airports.by_city(words) == []


def test_an_airfield_without_scheduled_flights_is_never_offered_by_name_or_nearness():
    midtown = Place(address="Midtown", latitude=40.755, longitude=-73.985, zone="America/New_York")
    assert codes(airports.near(midtown)) == ["LGA", "EWR", "JFK"]
    assert codes(airports.serving(midtown)) == ["NYC"]
    assert "TEB" not in codes(airports.find("Teterboro").places)


def test_a_label_shows_the_city_and_country():
    assert str(airports.by_code("DPS")) == "Ngurah Rai International Airport (DPS), Denpasar, Indonesia"
    assert str(airports.by_code("BSL")).endswith("Basel, Switzerland")
    assert str(airports.by_any_code("LON")) == "London (LON), United Kingdom, any airport"


def test_the_sandbox_flies_to_every_code_that_can_be_resolved():
    known = {*atlas().airports, *atlas().town_by_code}
    assert [code for code in known if airports.by_any_code(code) and not sandbox.serving(code)] == []
    assert "EWR" in sandbox.serving("NYC")


async def test_two_likely_cities_are_a_question_and_the_answer_is_flown_to(ana):
    wish = call("find_flight", then="list", origin="JFK", destination="Portland", depart="next Tuesday")
    question = await ana.say("JFK to Portland next Tuesday", wish)
    [maine] = [action for action in question.actions if "Maine" in action.label]
    assert "PWM" in (await ana.press(maine)).text


async def test_a_small_namesake_is_offered_after_the_place_on_the_map(ana):
    wish = call("find_flight", then="list", origin="LAX", destination="Manhattan", depart="next Tuesday")
    question = await ana.say("LAX to Manhattan next Tuesday", wish)
    assert ["(NYC)" in question.actions[0].label, "Kansas" in question.actions[1].label] == [True, True]
