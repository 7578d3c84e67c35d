"""Words about a booking change it or lead to a question, and never start a second one unasked."""

import pytest

from sayso.core.messages import Kind
from sayso.scaffold.agent_api.snapshot import BookingView, PlanView, StepView
from tests.agent.basic.talk import BUILT_IN, assert_card, choices_in, first_thought, reasoner_for, say_all

REASONER = reasoner_for(*BUILT_IN)
BOOK_A_TABLE = ("table for 4 at Trattoria Finta on Friday at 7:30pm", "yes")


def booked(domain, label, **fields):
    booking = BookingView(reference="R", status="booked")
    step = StepView(id=f"{domain}.1", domain=domain, label=label, state="booked", booking=booking, fields=fields)
    return PlanView(id=domain, intent="", steps=(step,))


FLIGHT = booked("flight", "flight to Rome on Thu 14 Jan until Wed 20 Jan", depart="Thu 14 Jan", return_on="Wed 20 Jan")
STAY = booked("stay", "stay near Rome on Thu 14 Jan until Wed 20 Jan", check_in="Thu 14 Jan", check_out="Wed 20 Jan")
TABLE = booked("table", "table at Finta on Fri 12 Jun, 7:30 pm EDT", time="Fri 12 Jun, 7:30 pm EDT", party="4")
PLANS = (FLIGHT, STAY, TABLE)


async def change_for(text, plans=PLANS):
    [made] = (await first_thought(REASONER, text, plans)).calls
    return made.arguments


async def choices_for(text, plans=PLANS):
    return choices_in(await first_thought(REASONER, text, plans))


async def test_a_return_that_moves_by_a_day_is_counted_from_the_booked_return(ana):
    trip = ("fly from JFK to ORD on January 14, back January 20", "1", "yes")
    reply = await say_all(ana, *trip, "Can we come back a day later?")
    assert "Thu 21 Jan" in reply.text and "booked: Wed 20 Jan" in reply.text


@pytest.mark.parametrize(
    ("text", "change"),
    [
        ("Move the return by a day", {"step": "flight.1", "return_on": "+1d"}),
        ("I'd like to return two days earlier", {"step": "flight.1", "return_on": "-2d"}),
        ("push the outbound flight back a week", {"step": "flight.1", "depart": "+7d"}),
        ("make the table half an hour later", {"step": "table.1", "time": "+30m"}),
        ("Actually, make the table 8pm", {"step": "table.1", "time": "8pm"}),
        ("make the table for 5", {"step": "table.1", "party": 5}),
        ("move my Friday dinner to 9pm", {"step": "table.1", "time": "9pm"}),
        ("move the table from 7:30 to 9pm", {"step": "table.1", "time": "9pm"}),
    ],
)
async def test_a_plain_change_goes_to_the_booking_and_field_that_it_names(text, change):
    assert await change_for(text) == change


@pytest.mark.parametrize(
    ("text", "count", "change"),
    [
        ("push my flight back a day", 3, {"step": "flight.1", "return_on": "+1d"}),
        ("move the return forward by a day", 2, {"step": "flight.1", "return_on": "-1d"}),
        ("stay an extra night", 6, {"step": "stay.1", "check_out": "-1d"}),
        ("make the table 5", 2, {"step": "table.1", "party": 5}),
        ("move the return to Friday", 2, {"step": "flight.1", "return_on": "22 Jan"}),
    ],
)
async def test_a_field_direction_or_date_in_doubt_gets_buttons_that_each_make_one_change(text, count, change):
    choices = await choices_for(text)
    assert (len(choices), await change_for(choices[-1])) == (count, change)


@pytest.mark.parametrize("text", ["move the table an hour and a half later", "make the table 1.5 hours later"])
async def test_an_amount_that_is_only_partly_read_is_asked_for(text):
    assert await choices_for(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "can the table be for 6?",
        "actually, table for 6",
        "we are 6 for dinner",
        "6 people instead",
        "my table, for 6",
    ],
)
async def test_words_that_may_be_about_a_booking_ask_before_anything_starts(text):
    change, *_ = await choices_for(text, (TABLE,))
    assert await change_for(change, (TABLE,)) == {"step": "table.1", "party": 6}


async def test_a_second_one_starts_when_it_is_plainly_asked_for_or_chosen():
    _, another, *_ = await choices_for("actually, table for 6")
    for text in (another, "I need a table for 6", "another table for 6"):
        assert await change_for(text) == {"then": "propose", "party": 6}


async def test_words_about_a_booking_leave_another_request_alone(ana):
    question = await say_all(ana, *BOOK_A_TABLE, "cab home", "the table should be for 5")
    assert question.kind is Kind.QUESTION
    assert_card(await ana.press(question.choices[0]), party="5", time="Fri 12 Jun, 7:30 pm")


async def test_a_yes_takes_the_change_and_declining_its_card_leaves_the_booking(ana):
    assert_card(await say_all(ana, *BOOK_A_TABLE, "there will be 6 of us", "yes"), party="6")
    assert "stands" in (await say_all(ana, "no")).text
    assert "stands" in (await say_all(ana, "Make it 6 people", "no")).text


@pytest.mark.parametrize("form", ["{0} and {1}", "{0}. {1}", "{1}, then {0}"])
@pytest.mark.parametrize("order", ["move my table to 9pm", "cancel my table", "don't let me spend over $9 today"])
async def test_an_order_beside_a_request_offers_each_by_itself(form, order):
    assert set(await choices_for(form.format(order, "get me a cab home"))) == {order, "get me a cab home"}


@pytest.mark.parametrize(
    "text",
    [
        "keep the hotel but call off the other one",
        "cancel everything but the table",
        "don't cancel the hotel, cancel the table",
        "cancel the table, not the hotel",
    ],
)
async def test_keeping_one_and_cancelling_another_asks_which(text):
    assert [it.split()[2] for it in await choices_for(text, (STAY, TABLE))] == ["stay", "table"]


async def test_dropping_out_offers_to_cancel():
    assert await choices_for("I won't be able to make Friday") == [f"Cancel the {TABLE.steps[0].label}", "Keep it"]


async def test_changing_what_is_not_there_starts_nothing():
    thought = await first_thought(REASONER, "move my haircut to 9", PLANS)
    assert (thought.calls, "nothing like that" in thought.text) == ((), True)


async def test_another_page_is_booked_as_well_and_not_instead_while_a_change_is_open(basic):
    ana = await basic.user()
    for words in ("Book https://cal.com/sample/intro on Monday", "1", "yes", "move my meeting to Tuesday"):
        await ana.say(words)
    asked = await ana.say("can i also do https://cal.com/sample/review on Friday")
    await ana.press(next(it for it in asked.actions if it.label.startswith("Another one")))
    card = await ana.say("1")
    assert ("sample/review" in card.title, ana.step.request.replaces, len(ana.plans)) == (True, None, 2)
