"""What may change the terms, and was not read, is asked about before any card."""

import re
from decimal import Decimal

import pytest

from sayso.core.messages import Kind
from tests.agent.basic.talk import BUILT_IN, assert_card, first_thought, heard, reasoner_for, say_all

REASONER = reasoner_for(*BUILT_IN)
STAY = ("hotel in Boston July 3 to 5", "1", "yes")
DETAILS = "female, born 9 March 1971, 212-555-0147, m@example.com"


@pytest.mark.parametrize(
    ("text", "unread"),
    [
        ("flight to Chicago on July 8 for Margaret Okafor", "Margaret Okafor"),
        ("flight to chicago july 8 for margaret okafor", "margaret okafor"),
        ("flight to chicago july 8 and then to denver july 10", "denver"),
        ("dentist for the kids next tuesday", "the kids"),
        ("cab to work at 8am every weekday", "every weekday"),
    ],
)
async def test_words_that_may_say_who_where_or_how_often_start_nothing(text, unread):
    [made] = (await first_thought(REASONER, text)).calls
    assert made.name == "ask"
    assert f'I didn\'t follow "{unread}"' in made.arguments["questions"][0]["text"]


async def test_a_request_goes_on_without_them_once_the_user_says_so(ana):
    assert "Repeat this" in (await say_all(ana, "cab to work tomorrow at 8am every weekday")).text
    assert "Go on without" in (await say_all(ana, "qué?")).text
    assert "only plain English" in heard(ana)
    assert_card(await say_all(ana, "yes"), time="Thu 11 Jun, 8:00 am")
    assert not await ana.rig.bookings()


async def test_an_unread_name_can_be_picked_as_the_person(ana):
    assert "for Leo Park" in (await say_all(ana, "dentist for Leo Park next week", "2", "1")).text


async def test_a_number_of_another_kind_is_not_taken_for_a_phone(ana):
    await say_all(ana, "flight to Chicago on July 8", "1", "add loyalty number 2125550199")
    assert_card(await say_all(ana, "show the card again"), traveller="+12125550123")


async def test_a_day_given_for_a_repeat_is_its_last_only_if_the_user_says_so(ana):
    receipt = await say_all(ana, "cab to work tomorrow at 8am", "yes")
    await ana.press(next(it for it in receipt.actions if it.label == "Repeat this"))
    card = await say_all(ana, "Every weekday", "Until June 25")
    assert "Until: Thu 25 Jun" in card.text
    assert "Next: Fri 12 Jun" in card.text
    assert "ends, when it starts" in (await say_all(ana, "stop on July 10")).text
    assert "Until: Fri 10 Jul" in (await say_all(ana, "1")).text
    assert "Skips: Thu 18 Jun" in (await say_all(ana, "what about June 18", "3")).text


async def test_what_follows_two_things_is_for_both_and_is_asked_once(ana):
    reply = await say_all(ana, "a flight and a hotel for me and my two kids, New York to Orlando, July 13 to 18")
    assert "How old" in reply.text
    await say_all(ana, "8 and 5")
    flight, stay = ana.plans[0].steps.values()
    assert flight.request.values["child_ages"].value == "8, 5"
    assert "Orlando" in flight.label
    assert [stay.request.given[name].words.strip() for name in ("child_ages", "child_ages_2")] == ["8", "5"]


@pytest.mark.parametrize("text", ["hotel in Boston July 3 to 5", "flight to Boston on July 3"])
async def test_every_child_needs_an_age(ana, text):
    assert "must be" not in (await say_all(ana, f"{text} with 2 children")).text
    assert "Give me 2 numbers" in (await say_all(ana, "4")).text
    assert (await say_all(ana, "4 and 7")).kind is Kind.OPTIONS


async def test_a_number_sent_before_its_list_came_is_not_an_hour(ana):
    await say_all(ana, "book https://cal.com/sample/intro")
    await ana.connection.send("Tuesday", None)
    reply = await ana.say("2")
    assert reply.kind is Kind.OPTIONS
    assert "Tue 16 Jun" in reply.text


async def test_a_corrected_name_is_the_one_on_later_cards(newcomer):
    await say_all(newcomer, "flight from JFK to ORD on July 8", "1", f"Dr Margret Okafor, {DETAILS}")
    await say_all(newcomer, f"Dr Margaret Okafor, {DETAILS}", "yes")
    assert_card(await say_all(newcomer, *STAY[:2]), lead_guest="Margaret Okafor")


async def test_a_relative_with_the_same_phone_does_not_become_the_user(newcomer):
    await say_all(newcomer, *STAY[:2], "Dana Okafor, 212-555-0147, d@example.com")
    await say_all(newcomer, "Robert Okafor, 212-555-0147, d@example.com", "yes")
    assert_card(await say_all(newcomer, "hotel in Miami July 8 to 9", "1"), lead_guest="Dana Okafor")


async def test_a_stay_moves_whole_and_cancelling_its_trip_says_what_is_left(ana):
    await say_all(ana, *STAY, "flight to Boston July 3", "1", "yes")
    card = await say_all(ana, "move the hotel one day later", "1")
    assert_card(card, check_in="Sat 4 Jul", check_out="Mon 6 Jul")
    costs = (await say_all(ana, "how much did it all cost?")).text
    first, second, total = (Decimal(it) for it in re.findall(r"(?m): \$([\d.]+\d)", costs))
    assert first + second == total
    await say_all(ana, "cancel the whole trip")
    assert "This leaves what you booked separately: flight" in heard(ana)


async def test_an_unread_answer_to_a_card_that_cancels_brings_it_back(ana):
    await say_all(ana, *STAY, "cancel it")
    assert (await say_all(ana, "mejor déjalo así")).title.startswith("Cancel this stay")
    await say_all(ana, "no! keep both")
    assert (ana.step.proposal, ana.step.ending) == (None, None)


async def test_a_name_in_a_change_is_not_taken_for_a_town(ana):
    assert 'follow "Bob"' in (await say_all(ana, *STAY, "make it until July 6 for Bob")).text


@pytest.mark.parametrize("answer", ["1", "yes"])
async def test_a_known_person_is_offered_first_and_is_not_said_to_be_left_out(ana, answer):
    await say_all(ana, "flight to Chicago on July 8 for Margaret Okafor", "2", "1", f"Dr Margaret Okafor, {DETAILS}")
    asked = await say_all(ana, "yes", "Book Margaret a hotel in Chicago from July 8 to July 10")
    assert "Is it for Margaret Okafor?" in asked.text
    assert_card(await say_all(ana, answer, "1"), lead_guest="Margaret Okafor")
    assert "left out" not in heard(ana)


async def test_a_town_after_a_name_is_not_offered_as_the_person(ana):
    asked = await say_all(ana, "Book flights for my boss Priya Raman: New York to Chicago on July 8")
    assert [it.label for it in asked.choices[1:]] == ["Traveller: Priya Raman"]


async def test_a_stray_yes_keeps_the_list_of_new_times_in_front(ana):
    await say_all(ana, "book https://cal.com/sample/intro on Tuesday at 9am", "yes")
    listed = await say_all(ana, "move it to June 18 in the afternoon")
    again = await say_all(ana, "sí")
    assert listed.options
    assert again.options == listed.options
    assert (await say_all(ana, "2")).kind is Kind.PROPOSAL


async def test_what_was_lost_by_cancelling_counts_as_spent(ana):
    await say_all(ana, "flight to Boston July 3", "Duffel Airways Standard cheapest", "yes", "cancel it", "yes")
    assert "flight (sandbox): 75.00 USD" in (await say_all(ana, "What did I spend?")).text


@pytest.mark.parametrize("order", [("cancel everything",), ("move everything one day later", "all of them")])
async def test_an_order_about_several_bookings_says_how_many_follow(ana, order):
    await say_all(ana, *STAY, "flight to Boston July 3", "1", "yes", *order)
    assert "these 2 one at a time" in heard(ana)
