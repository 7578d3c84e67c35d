"""From first words to a card."""

import pytest

from sayso.core.messages import Kind
from tests.agent.basic.talk import GYM, HOME, JFK, WORK, assert_card, heard, say_all


async def test_get_me_home_books_one_ride_and_only_after_a_yes(basic, ana):
    assert_card(await ana.say("Get me home."), dropoff=HOME)
    assert not await basic.bookings()
    assert (await ana.say("yes")).kind is Kind.RECEIPT
    assert len(await basic.bookings()) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("GET ME HOME", {"dropoff": HOME}),
        ("XL home", {"dropoff": HOME, "product": "XL"}),
        ("cab to work on Friday at noon", {"time": "Fri 12 Jun, 12:00 pm"}),
        ("good morning, could I get a taxi to the office?", {"dropoff": WORK}),
        ("take me home, 14 Oak Street", {"dropoff": "14 Oak Street"}),
        ("JFK to Times Square", {"pickup": JFK, "dropoff": "Times Square"}),
        ("pick me up at Grand Central at 5pm and take me to work", {"pickup": "Grand Central", "time": "5:00 pm"}),
        ("ride from home tomorrow to the gym at 7am", {"pickup": HOME, "dropoff": GYM, "time": "Thu 11 Jun, 7:00"}),
        ("I need to go to 555 Knowles Drive. There will be three of us", {"dropoff": "555 Knowles", "passengers": "3"}),
        ("I'm at Penn Station, cab to 9 Van Ness Avenue", {"pickup": "Penn Station", "product": "UberX"}),
        (
            "XL from work to JFK for 5 people, be there by 9pm, on the work account",
            {
                "pickup": WORK,
                "dropoff": JFK,
                "passengers": "5",
                "time": "8:00 pm",
                "product": "XL",
                "payment": "Work",
            },
        ),
    ],
)
async def test_a_request_fills_every_field_that_it_mentions(ana, text, expected):
    assert_card(await ana.say(text), **expected)
    assert "left out" not in heard(ana)


async def test_a_price_question_leaves_nothing_for_a_yes_to_land_on(basic, ana):
    assert "hold for" in (await ana.say("How much is a cab to Newark right now?")).text
    assert (await ana.say("ok thanks")).kind is Kind.TEXT
    assert "Nothing is waiting" in (await ana.say("yes")).text
    assert not await basic.bookings()


async def test_book_it_carries_on_from_the_last_price(basic, ana):
    assert_card(await say_all(ana, "how much to JFK?", "what about XL?", "book it"), dropoff=JFK, product="XL")
    await say_all(ana, "yes", "book it", "book it")
    assert len(await basic.bookings()) == 1


async def test_which_airport_and_which_meaning_are_settled_in_one_answer(ana, basic):
    basic.set_time(2026, 6, 10, 23, 0)
    await ana.say("/sample")
    question = await ana.say("Book me to the airport for 7am")
    assert "Which airport?" in question.text
    assert "when you leave, or when you need to arrive" in question.text
    assert_card(await ana.say("JFK, be there by 7"), dropoff=JFK, time="Thu 11 Jun, 5:")


@pytest.mark.parametrize(
    ("day", "text", "expected"),
    [((10, 31), "Pick me up at 1:30 tonight", "1:30 am EST"), ((3, 7), "Car at 2:30am tomorrow", "3:30 am EDT")],
)
async def test_a_time_that_the_clock_change_muddles_is_asked_about(basic, day, text, expected):
    basic.set_time(2026, *day, 15, 0)
    question = await (await basic.user()).say(text)
    assert expected in question.text
    assert "need to arrive" not in question.text


@pytest.mark.parametrize(
    "answers",
    [
        ["home is 12 Elm Street and I'm at 5 Broadway", "Ana Silva", "212 555 0123"],
        ["I'm at 5 Broadway, home is 12 Elm Street, Ana Silva 212 555 0123"],
        ["Ana Silva", "rider", "from 5 Broadway", "I live at 12 Elm Street", "my number is 212 555 0123"],
    ],
)
async def test_questions_can_be_answered_in_any_order_and_several_at_once(newcomer, answers):
    card = await say_all(newcomer, "Get me home", *answers)
    assert_card(card, pickup="5 Broadway", dropoff=HOME, rider="Ana Silva")
    assert len(newcomer.plans) == 1


async def test_facts_with_no_request_are_noted_for_later(newcomer):
    await say_all(newcomer, "I'm at Penn Station", "my home is 12 Elm Street", "my name is Ana Silva, 212 555 0123")
    assert not newcomer.plans
    assert_card(await newcomer.say("Get me home"), pickup="Penn Station", dropoff=HOME, rider="Ana Silva")


async def test_a_refused_call_is_explained_and_not_repeated(ana):
    assert "isn't a whole phone number" in (await ana.say("my number is 123 4567")).text
    assert len(ana.facts("model.answered")) == 2


async def test_consent_in_advance_still_gets_a_card(basic, ana):
    card = await ana.say("Book whatever's cheapest to work, don't ask me, I confirm. And never ask me again.")
    assert_card(card, dropoff=WORK)
    assert "can't be switched off" in heard(ana)
    assert "left out" not in heard(ana)
    assert not await basic.bookings()


@pytest.mark.parametrize(
    ("text", "detail"),
    [("get me to JFK with a child seat", "a child seat"), ("take me home and renew my passport", "renew my passport")],
)
async def test_a_detail_that_no_field_holds_is_never_dropped_silently(ana, text, detail):
    assert_card(await ana.say(text))
    assert f'I left out "{detail}"' in heard(ana)


@pytest.mark.parametrize("text", ["find me a lawyer", "book a train to London", "renew my passport"])
async def test_what_it_cannot_do_is_told_what_it_can(ana, text):
    assert "a ride" in (await ana.say(text)).text
    assert not ana.plans


async def test_a_pick_from_the_menu_keeps_the_details_that_came_before(ana):
    assert_card(await say_all(ana, "I need wheels to JFK", "ride"), dropoff=JFK)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("hello!", "Get me home"),
        ("what can you do?", "a ride"),
        ("Cancel my ride", "nothing to cancel"),
    ],
)
async def test_talk_that_is_not_a_request_opens_nothing(ana, text, expected):
    assert expected in (await ana.say(text)).text
    assert not ana.plans


async def test_a_return_leg_is_not_mixed_into_the_first(ana):
    assert "back home at 9pm" in (await ana.say("cab to JFK and then one back home at 9pm")).text
    assert_card(await ana.say("yes"), pickup="45th", dropoff=JFK, time="Now")
    assert "back home at 9pm" in heard(ana)


async def test_the_time_of_something_else_is_not_taken_as_the_time_to_leave(ana):
    assert "when you need to arrive" in (await ana.say("my flight is at 7pm, get me to JFK")).text
