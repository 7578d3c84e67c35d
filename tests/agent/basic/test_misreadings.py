"""What could be misread is read rightly or asked about."""

import pytest

from tests.agent.basic.talk import BUILT_IN, assert_card, first_call, first_thought, reasoner_for, say_all

REASONER = reasoner_for(*BUILT_IN)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("What would I pay for a taxi to Newark", "how much is a taxi to Newark"),
        ("don't spend over $30 on any single taxi", "cap taxis at $30 per booking"),
        ("I need a flight to Rome that I can get my money back on", "I need a refundable flight to Rome"),
        ("two first class seats from JFK to LAX with my wife", "fly first class from JFK to LAX for two"),
    ],
)
async def test_other_words_for_the_same_thing_do_the_same(text, meant):
    made, wanted = await first_call(REASONER, text), await first_call(REASONER, meant)
    values = {name: it for name, it in made.arguments.items() if name != "left_out"}
    assert (made.name, values) == (wanted.name, wanted.arguments)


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


@pytest.mark.parametrize(
    "text",
    [
        "fly to Rome on July 3, no wait, the 5th",
        "table for two on Friday at 7pm, sorry, on Saturday",
        "table on Friday at 7pm for 4, actually make it 5",
        "cab to JFK, I mean LaGuardia",
        "fly to Rome in economy, or rather business",
    ],
)
async def test_a_message_that_corrects_itself_is_asked_for_again(text):
    assert (await first_call(REASONER, text)).name == "ask"


async def test_a_request_beside_a_remark_still_counts():
    assert (await first_call(REASONER, "I booked a flight yesterday and need a hotel in Boston")).name == "find_stay"


async def test_company_that_was_not_counted_is_asked_about(ana):
    assert "How many people" in (await say_all(ana, "cab to JFK with my parents and two brothers")).text
    assert_card(await say_all(ana, "5"), passengers="5")
    assert_card(await say_all(ana, "let me see that card again"), passengers="5")


async def test_a_hint_at_a_need_is_asked_about(ana):
    assert 'You mentioned "ramp"' in (await say_all(ana, "cab home, it must have a ramp")).text
    assert_card(await say_all(ana, "yes"), access="wheelchair")


async def test_a_time_that_hangs_on_something_else_is_asked_about(ana):
    assert "When do you want" in (await say_all(ana, "cab to JFK in time for my flight")).text
