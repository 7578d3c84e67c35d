"""While a card is open."""

import pytest

from sayso.core.lifecycle import State
from sayso.core.messages import Kind
from tests.agent.basic.talk import GYM, HOME, JFK, WORK, assert_card, say_all


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("no wait the gym", {"dropoff": GYM}),
        ("actually take me to Times Square instead", {"dropoff": "Times Square"}),
        ("no JFK", {"dropoff": JFK}),
        ("make it XL", {"product": "XL"}),
        ("I need a bigger car", {"product": "XL"}),
        ("yes but make it 8pm", {"time": "8:00 pm"}),
        ("actually from work", {"pickup": WORK}),
        ("change the pickup to Penn Station", {"pickup": "Penn Station"}),
        ("use the work account", {"payment": "Work"}),
        ("use the other card", {"payment": "Work"}),
        ("can you make it 3 people?", {"passengers": "3"}),
    ],
)
async def test_a_correction_changes_the_same_plan_and_books_nothing(basic, ana, text, expected):
    assert_card(await say_all(ana, "Get me home", text), **{"dropoff": HOME, **expected})
    assert len(ana.plans) == 1
    assert not await basic.bookings()


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("1", {"time": "6:00 pm"}),
        ("the time", {"time": "6:00 pm"}),
        ("2", {"passengers": "6"}),
        ("people", {"passengers": "6"}),
    ],
)
async def test_a_number_that_reads_two_ways_withdraws_the_card_and_is_asked_about(basic, ana, answer, expected):
    assert (await say_all(ana, "Get me home at 7pm", "yes but make it 6")).kind is Kind.QUESTION
    assert ana.step.proposal is None
    assert_card(await ana.say(answer), **expected)
    assert not await basic.bookings()


async def test_a_shift_in_time_is_not_counted_from_now(ana):
    await say_all(ana, "Get me home at 7pm", "20 minutes later")
    assert "7:20 pm" in ana.step.label


async def test_a_whole_new_request_is_a_new_plan_and_the_first_can_be_gone_back_to(basic, ana):
    assert "Also waiting" in (await say_all(ana, "cab to JFK", "Take me to work")).text
    assert_card(await ana.say("the airport one"), dropoff=JFK)
    await ana.say("yes")
    assert JFK in ana.heard[0].title
    assert len(await basic.bookings()) == 1


@pytest.mark.parametrize(("pick", "product"), [("the cheapest", "UberX"), ("I'll take the comfort one", "Comfort")])
async def test_options_are_listed_in_full_and_picked_by_price_or_name(ana, pick, product):
    options = await say_all(ana, "XL to work", "show me other cars")
    assert options.kind is Kind.OPTIONS
    assert len(options.choices) > 2
    assert_card(await ana.say(pick))
    assert ana.step.proposal.offer.title == product


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("ok and is it refundable?", "Free until"),
        ("can I cancel for free?", "Free until"),
        ("how much is it?", "at most"),
        ("how long will it take?", "Journey"),
        ("yes if it has wifi", "don't say"),
    ],
)
async def test_a_question_is_answered_from_the_terms_and_leaves_the_card_alone(basic, ana, question, answer):
    await ana.say("Get me home")
    card = ana.step.proposal
    assert answer in (await ana.say(question)).text
    assert ana.step.proposal == card
    assert not await basic.bookings()


async def test_a_correction_still_lands_after_a_question(ana):
    assert_card(await say_all(ana, "Get me home", "is there wifi?", "make it XL"), dropoff=HOME, product="XL")


async def test_a_changed_mind_ends_the_plan_for_good(basic, ana):
    await say_all(ana, "Take me to work", "actually forget it, I'll walk")
    assert ana.step.state is State.CANCELLED
    assert "Nothing is waiting" in (await ana.say("yes")).text
    assert not await basic.bookings()


async def test_a_yes_an_hour_later_gets_a_fresh_card(basic, ana):
    await ana.say("Get me home")
    await basic.wait(minutes=65)
    assert_card(await ana.say("yes"), dropoff=HOME)
    assert not await basic.bookings()


async def test_yes_twice_books_once(basic, ana):
    await ana.say("Get me home")
    await ana.say("yes", key="first")
    await ana.say("yes")
    await ana.say("cab to JFK")
    await ana.say("yes", key="first")
    assert len(await basic.bookings()) == 1


async def test_a_price_that_moves_needs_a_new_yes(basic, ana):
    await ana.say("Get me home")
    await basic.arm("surge")
    assert "and is now" in (await say_all(ana, "yes")).text
    assert not await basic.bookings()


async def test_a_burst_leaves_one_card_and_its_yes_confirms_nothing(basic, ana):
    for text in ("cab to the office", "no wait the gym", "yes"):
        await ana.connection.send(text)
    assert_card(await ana.handled(), dropoff=GYM)
    assert len(ana.plans) == 1
    assert not await basic.bookings()
