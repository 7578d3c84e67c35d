"""After a yes: setbacks, status and cancelling."""

import pytest

from sayso.core.lifecycle import State
from sayso.core.messages import Kind
from tests.agent.basic.talk import HOME, JFK, assert_card, heard, say_all


async def test_a_declined_payment_is_never_swapped_silently(basic, ana):
    await basic.arm("declined-payment")
    assert_card(await say_all(ana, "Get me home", "yes"), payment="Work")
    assert not await basic.bookings()


@pytest.mark.parametrize("text", ["just try again", "yes"])
async def test_trying_again_after_a_setback_makes_a_new_card(basic, ana, text):
    await basic.arm("outage", seconds=5)
    assert (await ana.say("Get me home")).kind == "error"
    await basic.wait(6)
    assert_card(await ana.say(text), dropoff=HOME)
    assert len(ana.plans) == 1


async def test_trying_again_while_the_outcome_is_unknown_books_nothing_more(basic, ana):
    await basic.arm("lost-answer")
    await basic.arm("list-lag")
    assert "unknown" in (await say_all(ana, "Get me home", "yes", "just try again")).text
    await basic.wait(minutes=3)
    assert len(await basic.bookings()) == len(ana.plans) == 1


async def test_what_is_booked_comes_from_the_log(ana):
    assert "Booked" not in (await say_all(ana, "Get me home", "what have I got booked?")).text
    assert "driver" in (await say_all(ana, "yes", "yes", "where is my driver?")).text


async def test_cancelling_gets_its_own_card(basic, ana):
    card = await say_all(ana, "Get me home", "yes", "Cancel my ride")
    assert card.card.operation == "cancel"
    assert len(await basic.writes()) == 1
    await ana.say("yes")
    assert ana.step.state is State.CANCELLED


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["how much to cancel?"], "$0.00"),
        (["cancel my ride", "actually don't cancel my ride"], "stands"),
        (["cancel my dentist appointment"], "nothing like"),
        (["change my ride"], "What should change?"),
        (["what's the plate number?"], "DEMO"),
        (["how much was it?"], "Price: $"),
        (["never mind"], "cancel it"),
    ],
)
async def test_talk_about_a_booking_leaves_it_standing(basic, ana, texts, expected):
    await say_all(ana, "Get me home", "yes", *texts)
    assert expected in heard(ana)
    assert ana.step.proposal is None
    assert len(await basic.writes()) == 1


@pytest.mark.parametrize(("answer", "place"), [("the airport one", JFK), ("Elm Street", HOME), ("2", JFK)])
async def test_with_several_bookings_it_asks_which_to_cancel(ana, answer, place):
    question = await say_all(ana, "Get me home at 6pm", "yes", "cab to JFK at 9pm", "yes", "cancel my ride")
    assert question.kind is Kind.QUESTION
    card = await ana.say(answer)
    assert_card(card, dropoff=place)
    assert card.card.operation == "cancel"


async def test_two_bookings_that_look_alike_can_be_told_apart(ana):
    card = await say_all(ana, *["Get me home at 6pm", "yes"] * 2, "cancel my ride", "2")
    assert ana.step.booking.reference in card.text


async def test_cancelling_what_was_never_booked_drops_it(basic, ana):
    assert "Nothing was booked" in (await say_all(ana, "I need a taxi", "I don't need a taxi any more")).text
    assert not await basic.writes()
