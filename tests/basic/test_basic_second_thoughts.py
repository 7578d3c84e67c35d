"""Typos, changes of mind and answers out of turn lead somewhere. The phrases are model-written."""

import pytest

from sayso.core.messages import Kind
from tests.basic.talk import BUILT_IN, HOME, assert_card, first_call, heard, reasoner_for, say_all

REASONER = reasoner_for(*BUILT_IN)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("haircut on wensday", "haircut on wednesday"),
        ("haircut on fridy mroning", "haircut on friday morning"),
        ("hotel in Boston on Friday for 2 nites", "hotel in Boston on Friday for 2 nights"),
        ("table for two tomorrow at 7ish", "table for two tomorrow around 7"),
        ("a dentist, whenever they can", "a dentist asap"),
    ],
)
async def test_loose_spelling_does_the_same(text, meant):
    assert await first_call(REASONER, text) == await first_call(REASONER, meant)


@pytest.mark.parametrize(
    ("text", "field"),
    [
        ("a sturdy cab to JFK", "time"),
        ("hotel in Boston on Friday, under 200 a night", "check_out"),
        ("I need a cab, I came to the wrong station", "dropoff"),
    ],
)
async def test_words_that_only_look_like_a_value_fill_nothing(text, field):
    assert field not in (await first_call(REASONER, text)).arguments


async def test_news_of_the_users_own_car_is_no_request_for_one():
    assert (await first_call(REASONER, "my car is making a strange noise")).name == "ask"


async def test_a_misspelt_city_is_offered_and_not_assumed(ana):
    question = await ana.say("fly to chicgo on Friday")
    assert question.kind is Kind.QUESTION and "Chicago" in question.choices[0].label


async def test_one_thing_can_be_swapped_for_another_in_one_breath(ana):
    reply = await say_all(ana, "get me home", "forget the cab, I need a haircut tomorrow")
    assert reply.kind is Kind.OPTIONS and reply.domain == "service"
    assert "dropped the ride" in heard(ana)


async def test_no_longer_going_drops_the_request(ana):
    await say_all(ana, "fly to Chicago on Friday", "I'm not flying to Chicago after all")
    assert ana.step.ending


async def test_another_day_keeps_the_hour(ana):
    card = await say_all(ana, "cab home tomorrow at 6pm", "make it Friday")
    assert_card(card, time="Fri 12 Jun, 6:00 pm", dropoff=HOME)


async def test_make_it_names_the_new_time_of_a_booking(ana):
    card = await say_all(ana, "cab home tomorrow at 6pm", "yes", "make it 7pm to Penn Station")
    assert_card(card, time="Thu 11 Jun, 7:00 pm", dropoff="Penn")


async def test_a_weekday_stays_near_a_date_that_is_weeks_away(ana):
    reply = await say_all(ana, "fly to Chicago on July 9", "Saturday instead")
    assert "Sat 11 Jul" in reply.text


async def test_the_parts_of_a_trip_lend_each_other_what_they_lack(ana):
    await ana.say("I need a hotel for 2 nights and a flight to Chicago on Friday")
    assert "Chicago (CHI) on Fri 12 Jun until Sun 14 Jun" in ana.step.label


async def test_asking_for_a_moment_changes_nothing(ana):
    reply = await say_all(ana, "get me home", "hang on")
    assert reply.body == "Take your time." and ana.step.proposal


async def test_a_message_for_the_driver_is_not_a_new_request(ana):
    reply = await say_all(ana, "get me home", "yes", "tell the driver I'm at the side door")
    assert "can't pass on messages" in reply.text and len(ana.plans) == 1


async def test_a_yes_to_a_list_asks_which(ana):
    reply = await say_all(ana, "haircut on Saturday", "yes")
    assert "Which one?" in heard(ana) and reply.kind is Kind.OPTIONS


async def test_a_number_still_picks_after_something_that_was_not_understood(ana):
    card = await say_all(ana, "haircut on Saturday", "blorp the snarf", "2")
    assert_card(card, when="Sat 13 Jun, 10:00 am")


async def test_a_surname_that_is_also_a_landmark_answers_who(newcomer):
    reply = await say_all(newcomer, "haircut on Saturday", "1", "Sam Park")
    assert reply.body == "What's the phone number for Sam Park?"


async def test_a_place_that_was_asked_for_may_hold_another_domains_word(ana):
    assert_card(await say_all(ana, "I need a cab", "Times Square"), dropoff="Times Square")


async def test_a_question_about_a_person_says_each_thing_once(newcomer):
    reply = await newcomer.say("Italian table for 4 tonight at 8")
    assert reply.body == "What name and phone number should the restaurant have?"
    reply = await say_all(newcomer, "no", "fly from JFK to LAX on Friday", "1")
    assert reply.body.startswith("Who is flying? I need the ")


async def test_a_day_with_nothing_free_offers_the_next_free_times(ana):
    setback = await ana.say("dentist on Sunday")
    reply = await ana.press(next(it for it in setback.actions if it.label == "Show the next free times"))
    assert reply.kind is Kind.OPTIONS and "Mon 15 Jun" in reply.text


async def test_options_with_one_name_have_buttons_that_differ(ana):
    reply = await ana.say("fly to Chicago on Friday")
    assert len({it.label for it in reply.choices}) > len({it.label.partition(",")[0] for it in reply.choices})


async def test_how_long_it_takes_is_answered_from_the_card(ana):
    reply = await say_all(ana, "cab home tomorrow at 6pm", "how long does it take?")
    assert "Journey" in reply.body and "Pickup time" not in reply.body


async def test_a_replacement_shows_what_cancelling_the_old_booking_costs(ana):
    card = await say_all(ana, "cab home tomorrow at 6pm", "yes", "move my ride to 7pm")
    assert "Cancelling that one: Free until 60 min before pickup, then from $5.00." in card.footer
