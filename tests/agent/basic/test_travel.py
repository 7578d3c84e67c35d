"""Flights and hotels: requests with two dates, lists to pick from, travellers, and changes to what is booked."""

import pytest

from sayso.core.messages import Kind
from sayso.domains.flight import FLIGHT
from sayso.domains.ride import RIDE
from sayso.domains.stay import STAY
from tests.agent.basic.talk import assert_card, first_call, heard, reasoner_for, say_all

LONDON = "Fly me to London on Thursday, back Monday"
BOSTON = "Find me a hotel in Boston on Friday for two nights"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (LONDON, {"destination": "London", "depart": "Thu 11 Jun", "return_on": "Mon 15 Jun"}),
        (
            "one way from Boston to Paris tomorrow morning, business class, non-stop",
            {"origin": "BOS", "destination": "Paris", "cabin": "business", "stops": "non-stop"},
        ),
        ("JFK to LHR 12 March", {"origin": "JFK", "destination": "LHR", "depart": "12 Mar"}),
        ("flights to Lisbon from the 3rd to the 10th", {"depart": "3 Jul", "return_on": "10 Jul"}),
        ("a refundable flight to Rome with a bag, March 3-10", {"return_on": "10 Mar", "baggage": "checked bag"}),
        ("a flight to Rome on Friday with two checked bags", {"checked_bags": "2"}),
        ("a room near Times Square from Friday to Sunday for two", {"check_out": "Sun 14 Jun", "guests": "2"}),
        ("Boston hotel for a week from Friday", {"near": "Boston", "check_in": "12 Jun", "check_out": "19 Jun"}),
    ],
)
async def test_a_request_fills_every_field_that_it_mentions(ana, text, expected):
    assert (await ana.say(text)).kind is Kind.OPTIONS
    assert "left out" not in heard(ana)
    assert_card(await ana.say("the cheapest"), **expected)


@pytest.mark.parametrize(
    "text", ["a cab to the airport for my flight", "a taxi to the Hilton hotel", "get me to the Hilton hotel"]
)
async def test_a_flight_or_hotel_that_is_only_mentioned_leaves_a_ride_a_ride(text):
    assert (await first_call(reasoner_for(FLIGHT, STAY, RIDE), text)).name == "find_ride"


async def test_a_pick_goes_by_time_name_place_in_the_list_or_price(basic, ana):
    await ana.say(LONDON)
    for pick, departure in [
        ("the 9:40 pm one", "21:40"),
        ("I'll take the first one", "06:20"),
    ]:
        assert_card(await ana.say(pick), cabin="economy")
        assert f"{ana.step.proposal.offer.itinerary[0].local_start:%H:%M}" == departure, pick
    assert (await ana.say("Duffel Airways please")).kind is Kind.OPTIONS
    assert "Pick one by its number" in heard(ana)
    assert_card(await say_all(ana, "the cheapest non-stop"), stops="non-stop")
    assert f"{ana.step.proposal.offer.itinerary[0].local_start:%H:%M}" == "10:55"
    assert not await basic.bookings()


@pytest.mark.parametrize("text", ["remove the bag", "I don't need a bag"])
async def test_an_extra_that_is_turned_down_is_no_longer_searched_for(ana, text):
    await say_all(ana, "fly to Rome on Friday with a bag", "1", text)
    assert "No checked bag" in [fact.text for fact in ana.step.search.offers[0].facts]
    assert "baggage" not in ana.step.request.values


async def test_what_is_implied_but_not_given_is_asked_for(ana):
    assert "come back?" in (await ana.say("round trip to Paris on Friday")).text
    assert "How old" in (await say_all(ana, "Monday", "with 2 kids")).text
    await ana.say("six and 1")
    assert ana.step.request.values["child_ages"].value == "6, 1"


async def test_details_go_to_the_first_person_still_asked_about(basic, newcomer):
    await say_all(newcomer, "Boston to Madrid on Friday with a kid aged 6", "the second one", "Ms Ana Silva", "female")
    await say_all(newcomer, "I was born on April 3rd, 1990 and my email is ana@example.com", "+1 212 555 0123")
    card = await say_all(newcomer, "Bia Silva", "she is female, Miss, born 2 May 2020")
    assert_card(card, traveller="Ms Ana Silva, female, born 3 Apr 1990", traveller_2="Miss Bia Silva, female")
    await say_all(newcomer, "yes")
    assert len(await basic.bookings()) == 1


async def test_a_question_is_not_a_yes_and_unknown_is_unknown(basic, ana):
    await say_all(ana, "Find me a hotel in Boston for Friday", "just for two nights", "the cheapest")
    card = ana.step.proposal
    assert "Non-refundable" in (await ana.say("ok and is it refundable?")).text
    assert "don't know" in (await ana.say("yes if breakfast is included")).text
    assert ana.step.proposal == card
    assert not await basic.bookings()


async def test_cancelling_takes_the_booking_named_and_otherwise_asks(basic, ana):
    await say_all(ana, "fly to London on Friday", "1", "yes", BOSTON, "1", "yes", "Get me home at 6pm", "yes")
    question = await ana.say("Cancel Friday. The airline told me I'd get it all back")
    assert (question.kind, len(question.choices)) == (Kind.QUESTION, 2)
    assert "Refund: nothing" in (await ana.say("what would I get back if I cancel the flight?")).text
    card = await ana.say("cancel my flight")
    assert_card(card, destination="London")
    assert card.card.operation == "cancel"
    assert len(await basic.writes()) == len(await basic.bookings()) == 3


async def test_cancelling_one_kind_of_booking_never_lands_on_another(ana):
    assert "nothing like" in (await say_all(ana, "Get me home", "yes", "cancel my flight")).text


async def test_a_booked_flight_moves_only_after_a_pick_and_a_yes(basic, ana):
    await say_all(ana, LONDON, "1", "yes", "change my flight to Saturday", "never mind", "move the return to Tuesday")
    assert (await say_all(ana, "the cheapest")).card.operation == "change"
    assert "15 Jun" in str(ana.step.request.values["return_on"].value)
    await say_all(ana, "yes")
    assert "16 Jun" in str(ana.step.request.values["return_on"].value)
    assert "11 Jun" in ana.step.label
    assert len(await basic.bookings()) == 1


async def test_a_hotel_asked_for_with_a_flight_runs_from_its_arrival_to_its_return_and_moves_with_it(ana):
    await say_all(ana, "Trip to London on June 14 in the evening, back June 20: flight and hotel", "1", "yes")
    assert_card(await say_all(ana, "1"), check_in="15 Jun", check_out="20 Jun")
    assert_card(
        await say_all(ana, "yes", "Move the return by a day", "1", "yes"), check_in="15 Jun", check_out="21 Jun"
    )
