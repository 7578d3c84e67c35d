"""Appointments, services and tables: a business, and a time picked from a list."""

import pytest

from sayso.core.messages import Kind
from tests.agent.basic.talk import BUILT_IN, assert_card, first_thought, heard, reasoner_for, say_all

REASONER = reasoner_for(*BUILT_IN)
DENTIST = "Find me a dentist appointment next week, mornings only"


@pytest.mark.parametrize(
    ("text", "domain", "values"),
    [
        (DENTIST, "appointment", {"specialty": "dentist", "when": "next week, mornings only"}),
        (
            "Book my daughter a check-up with her doctor on Monday; she's six",
            "appointment",
            {"specialty": "doctor", "when": "on Monday", "patient": "my daughter", "left_out": ["check-up"]},
        ),
        ("an eye doctor in Soho", "appointment", {"specialty": "optometrist", "near": "Soho"}),
        ("an appointment at the barber", "service", {"service": "haircut"}),
        ("a plumber tomorrow morning", "service", {"service": "plumber", "when": "tomorrow morning"}),
        ("Table for two next Friday at half 7", "table", {"party": 2, "time": "next Friday at half 7"}),
        (
            "dinner for 4 at Trattoria Finta tonight at 8",
            "table",
            {"party": 4, "restaurant": "Trattoria Finta", "time": "tonight at 8"},
        ),
        ("sushi near work", "table", {"cuisine": "japanese", "near": "work"}),
        ("A cab to the dentist", "ride", {"dropoff": "the dentist"}),
        ("take me to the restaurant", "ride", {"dropoff": "the restaurant"}),
    ],
)
async def test_a_request_fills_every_field_that_it_mentions(text, domain, values):
    thought = await first_thought(REASONER, text)
    assert [(it.name, it.arguments) for it in thought.calls] == [(f"find_{domain}", {"then": "propose", **values})]
    assert not thought.text


async def test_a_time_is_picked_by_day_hour_or_place_in_the_list(basic, ana):
    assert (await say_all(ana, DENTIST, "Tuesday morning")).kind is Kind.OPTIONS
    assert "Tue 16 Jun" in (await ana.say("the second one")).text
    assert_card(await say_all(ana, "the 10:30 one on Monday", "1"), when="Mon 15 Jun, 10:30 am")
    assert "on Mon 15 Jun" in (await ana.say("afternoon instead")).text
    assert not await basic.bookings()


async def test_a_weekday_that_is_not_listed_can_be_looked_for_in_the_same_week(ana):
    assert "Thu 18 Jun" in (await say_all(ana, DENTIST, "Thursday afternoon", "2")).text


async def test_a_number_on_a_card_for_a_table_is_asked_about(ana):
    question = await say_all(ana, "dinner for 4 at Trattoria Finta tonight at 8", "yes but make it 7")
    assert (question.kind, ana.step.proposal) == (Kind.QUESTION, None)
    assert_card(await ana.say("the time"), time="7:00 pm", party="4")


async def test_another_kind_of_service_is_another_plan(ana):
    await say_all(ana, "I need a haircut on Saturday", "a plumber tomorrow morning")
    assert len(ana.plans) == 2


async def test_moving_a_booking_offers_a_new_one_on_the_same_day(basic, ana):
    await say_all(ana, "I need a haircut on Saturday", "the second one", "yes")
    assert "nothing like" in (await ana.say("cancel my massage")).text
    assert_card(await ana.say("Move my haircut to 4, and renew my passport"), when="Sat 13 Jun, 4:00 pm")
    assert 'I left out "renew my passport"' in heard(ana)
    assert len(await basic.bookings()) == 1


async def test_with_two_bookings_it_asks_which_is_meant(ana):
    await say_all(ana, "Get me home on Friday at 6pm", "yes", "cab to JFK on Friday at 9pm", "yes")
    *each, everything = (await ana.say("Cancel Friday")).choices
    assert (len(each), everything.label) == (2, "Cancel everything")
    assert_card(await say_all(ana, "move my ride to 8pm", "2"), dropoff="JFK", time="Fri 12 Jun, 8:00 pm")
