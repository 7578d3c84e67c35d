"""What could be misread is read rightly or asked about."""

import pytest

from sayso.scaffold.agent_api.snapshot import BookingView, PlanView, StepView
from tests.agent.basic.talk import BUILT_IN, assert_card, first_call, first_thought, reasoner_for, say_all

REASONER = reasoner_for(*BUILT_IN)


def booked(domain, label):
    booking = BookingView(reference="R", status="booked")
    step = StepView(id=f"{domain}.1", domain=domain, label=label, state="booked", booking=booking)
    return PlanView(id=domain, intent="", steps=(step,))


PLANS = (booked("service", "haircut on Sat 13 Jun"), booked("ride", "ride to Penn Station"))


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("fly to Rome on July 3, no wait, the 5th", "fly to Rome on July 5th"),
        ("table for two on Friday at 7pm, sorry, on Saturday", "table for two on Saturday at 7pm"),
        ("table on Friday at 7pm for 4, actually make it 5", "table on Friday at 7pm for 5"),
        ("cab to JFK, I mean LaGuardia", "cab to LaGuardia"),
        ("fly to Rome in economy, or rather business", "fly to Rome in business"),
        ("what would a cab home run me?", "how much is a cab home?"),
        ("What would I pay for a taxi to Newark", "how much is a taxi to Newark"),
        ("don't spend over $30 on any single taxi", "cap taxis at $30 per booking"),
        ("I need a flight to Rome that I can get my money back on", "I need a refundable flight to Rome"),
        ("two first class seats from JFK to LAX with my wife", "fly first class from JFK to LAX for two"),
    ],
)
async def test_other_words_for_the_same_thing_do_the_same(text, meant):
    assert await first_call(REASONER, text) == await first_call(REASONER, meant)


@pytest.mark.parametrize("text", ["fly on June 18 to Miami, sorry, the 20th", "cab to JFK at 5pm, oops, to Newark"])
async def test_a_correction_that_cannot_be_placed_is_asked_about(text):
    assert (await first_call(REASONER, text)).name == "ask"


@pytest.mark.parametrize(
    "text",
    [
        "I won't be needing a cab to work",
        "We took a taxi to JFK on Monday",
        "Did I book a cab?",
        "Do you book flights?",
    ],
)
async def test_mentioning_a_thing_starts_nothing(text):
    assert not (await first_thought(REASONER, text)).calls


async def test_a_request_beside_a_remark_still_counts():
    assert (await first_call(REASONER, "I booked a flight yesterday and need a hotel in Boston")).name == "find_stay"


@pytest.mark.parametrize(
    "text",
    [
        "keep the cab but call off the other one",
        "cancel everything but the ride",
        "don't cancel the taxi, cancel the haircut",
        "cancel the haircut, not the ride",
    ],
)
async def test_what_is_to_be_kept_is_not_cancelled(text):
    calls = (await first_thought(REASONER, text, PLANS)).calls
    assert [it.arguments for it in calls] == [{"step": "service.1", "operation": "cancel"}]


@pytest.mark.parametrize(
    ("text", "choice"),
    [
        ("I won't be able to make Saturday", "Cancel the haircut on Sat 13 Jun"),
        ("I have to get to Penn Station", "Show my plans"),
    ],
)
async def test_talk_of_a_booking_is_not_a_new_request(text, choice):
    [question] = (await first_thought(REASONER, text, PLANS)).calls[0].arguments["questions"]
    assert question["choices"][0] == choice


async def test_company_that_was_not_counted_is_asked_about(ana):
    assert "How many people" in (await say_all(ana, "cab to JFK with my parents and two brothers")).text
    assert_card(await say_all(ana, "5"), passengers="5")
    assert_card(await say_all(ana, "let me see that card again"), passengers="5")


async def test_a_hint_at_a_need_is_asked_about(ana):
    assert 'You mentioned "ramp"' in (await say_all(ana, "cab home, it must have a ramp")).text
    assert_card(await say_all(ana, "yes"), access="wheelchair")


async def test_a_time_that_hangs_on_something_else_is_asked_about(ana):
    assert "When do you want" in (await say_all(ana, "cab to JFK in time for my flight")).text
