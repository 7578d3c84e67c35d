"""Typos, changes of mind and answers out of turn lead somewhere. The phrases are model-written."""

import pytest

from sayso.core.messages import Kind
from tests.agent.basic.talk import BUILT_IN, HOME, assert_card, first_call, going_on, heard, reasoner_for, say_all

REASONER = reasoner_for(*BUILT_IN)


@pytest.mark.parametrize(
    ("text", "field"),
    [
        ("hotel in Boston on Friday, under 200 a night", "check_out"),
        ("I need a cab, I came to the wrong station", "dropoff"),
    ],
)
async def test_words_that_only_look_like_a_value_fill_nothing(text, field):
    assert field not in (await first_call(REASONER, text)).arguments


@pytest.mark.parametrize("text", ["cab home on wensday at 6pm", "haircut on fridy at 4pm"])
async def test_a_misspelt_day_is_asked_about_and_not_repaired_or_passed_over(ana, text):
    assert (await ana.say(text)).kind is Kind.QUESTION


async def test_going_to_the_dentist_is_no_ride():
    assert (await first_call(REASONER, "I want to go to the dentist on Monday at 10")).name == "find_appointment"


async def test_news_of_the_users_own_car_is_no_request_for_one():
    assert (await first_call(REASONER, "my car is making a strange noise")).name == "ask"


async def test_a_misspelt_city_is_offered_and_not_assumed(ana):
    question = await ana.say("fly to chicgo on Friday")
    assert question.kind is Kind.QUESTION and "Chicago" in question.choices[0].label


async def test_no_longer_going_offers_to_drop_the_request(ana):
    await say_all(ana, "fly to Chicago on Friday", "I'm not flying to Chicago after all", "1")
    assert ana.step.ending


async def test_another_day_keeps_the_hour(ana):
    card = await say_all(ana, "cab home tomorrow at 6pm", "make it Friday")
    assert_card(card, time="Fri 12 Jun, 6:00 pm", dropoff=HOME)


async def test_make_it_names_the_new_time_of_a_booking(ana):
    card = await say_all(ana, "cab home tomorrow at 6pm", "yes", "make it 7pm to Penn Station")
    assert_card(card, time="Thu 11 Jun, 7:00 pm", dropoff="Penn")


async def test_a_weekday_beside_a_date_that_is_weeks_away_is_asked_about(ana):
    reply = await say_all(ana, "fly to Chicago on July 9", "Saturday instead", "11 Jul")
    assert "Sat 11 Jul" in reply.text


async def test_the_parts_of_a_trip_take_what_they_lack_from_its_flight(ana):
    await ana.say("I need a hotel for 2 nights and a flight to Chicago on Friday")
    assert "stay near Chicago on Fri 12 Jun until Sun 14 Jun" in (await say_all(ana, "1", "yes")).text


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
    assert reply.text == "What's the phone number for Sam Park?"


async def test_a_place_that_was_asked_for_may_hold_another_domains_word(ana):
    assert_card(await say_all(ana, "I need a cab", "Times Square"), dropoff="Times Square")


async def test_a_question_about_a_person_says_each_thing_once(newcomer):
    reply = await newcomer.say("Italian table for 4 tonight at 8")
    assert reply.text == "What name and phone number should the restaurant have?"
    reply = await say_all(newcomer, "no", "fly from JFK to LAX on Friday", "1")
    assert reply.text.startswith("Who is flying? I need the ")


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
    assert "Cancelling that one: Free until 60 min before pickup, then from $5.00." in card.text


async def test_a_price_says_from_which_option_on_a_cap_would_be_passed(ana):
    prices = await say_all(ana, "cap rides at $25 a booking", "yes", "how much is a cab home?")
    assert "Mind your cap with Comfort or anything dearer." in prices.text
    assert "cap" not in (await ana.say("how much is a cab to work?")).text


async def test_basic_modes_own_words_need_no_status_beneath_them(ana):
    for text in ("cab home with a zither", "make it 2", "thanks"):
        await ana.say(text)
        assert "Not booked" not in heard(ana)


async def test_the_time_of_something_else_is_never_taken_as_the_time_to_leave(ana):
    for text in ("taxi to JFK tomorrow, flight's at 9am", "cab to Penn Station to catch a train at 5pm"):
        assert "when you leave, or when you need to arrive" in (await ana.say(text)).text
    assert_card(await ana.say("cab home, pickup is at 9pm"), time="9:00 pm")


async def test_both_dates_of_a_return_are_read_with_nothing_between_them(ana):
    assert "Thu 25 Jun until Sun 28 Jun" in (await ana.say("fly to Denver on the 25th back on the 28th")).text


async def test_a_bare_number_for_a_day_is_a_date(ana):
    assert "on Thu 25 Jun" in (await say_all(ana, "fly to Denver", "25")).text


async def test_a_number_is_not_taken_as_an_hour_while_how_many_is_also_asked(ana):
    assert (await say_all(ana, "book a table", "for 3")).text == "For which day and time?"
    assert "Thu 11 Jun, 7:00 pm" in (await ana.say("thursday 7")).text


async def test_after_three_means_the_afternoon_at_a_clinic(ana):
    assert "Tue 16 Jun (EDT)\n  1. 3:00 pm" in (await ana.say("doctor on Tuesday after 3")).text


async def test_details_given_before_they_are_asked_for_are_no_place_or_date(newcomer):
    reply = await say_all(newcomer, "fly from JFK to Chicago on Friday", "Sam Park, 4 March 1990, male", "1")
    assert "for Sam Park?" in reply.text and "birth" not in reply.text
    assert "Chicago (CHI) on Fri 12 Jun" in newcomer.step.label


async def test_new_is_part_of_a_citys_name(newcomer):
    assert (await say_all(newcomer, "fly to Chicago on Friday", "new york")).kind is Kind.OPTIONS


async def test_a_yes_takes_the_only_place_offered(ana):
    assert "Flight to Chicago" in (await say_all(ana, "fly to chicgo on Friday", "yes")).text


async def test_a_yes_to_an_open_question_is_told_why_it_comes_again(ana):
    await say_all(ana, "I need a cab", "yes")
    assert "nothing to say yes to yet" in heard(ana)


async def test_the_users_own_places_are_offered_for_a_visit(ana):
    assert_card(await say_all(ana, "plumber tomorrow", "1", "1"), address=HOME)


async def test_a_place_that_holds_a_providers_name_picks_no_provider(newcomer):
    await say_all(newcomer, "Italian table for 4 tonight at 8", "Times Square")
    assert [step.domain for plan in newcomer.plans for step in plan.steps.values()] == ["table"]


@pytest.mark.parametrize("text", ["wait no home", "no wait, home", "no home"])
async def test_a_no_before_a_place_is_a_correction(ana, text):
    assert_card(await say_all(ana, "cab to work", text), dropoff=HOME)


async def test_a_question_about_the_booking_gets_its_status(ana):
    reply = await say_all(ana, "hotel in Miami July 3-6", "1", "yes", "whats my checkout date")
    assert "until Mon 6 Jul" in reply.text and "Reference" in reply.text


@pytest.mark.parametrize("texts", [["hotel in Miami July 3-6 for me and my wife"], ["cab home", "add one more person"]])
async def test_people_who_are_asked_about_are_not_also_called_left_out(ana, texts):
    assert (await say_all(ana, *texts)).text.startswith("How many")
    assert "left out" not in heard(ana)


async def test_a_wish_for_later_asks_for_the_time(ana):
    await say_all(ana, "haircut on Saturday", "anything later?")
    assert "Give me the new day, time" in heard(ana)


async def test_a_changed_term_that_is_a_sentence_reads_as_one(ana):
    card = await say_all(ana, "hotel in Miami July 3-6", "1", "the second one")
    assert "if you cancel, and is now not stated." in card.text


@pytest.mark.parametrize(
    ("before", "text", "expected"),
    [
        (["cab home tomorrow at 6pm"], "15 minutes earlier", {"time": "Thu 11 Jun, 5:45 pm"}),
        (["cab home tomorrow at 11:45pm", "yes"], "push my ride back half an hour", {"time": "Fri 12 Jun, 12:15 am"}),
        (["get me to work by 9am tomorrow"], "make it an hour later", {"arrive_by": "Thu 11 Jun, 10:00 am"}),
    ],
)
async def test_an_amount_earlier_or_later_counts_from_the_time_held(ana, before, text, expected):
    assert_card(await say_all(ana, *before, text), **expected)


@pytest.mark.parametrize("text", ["options", "show me the list again"])
async def test_a_card_can_be_left_for_its_list(ana, text):
    assert (await say_all(ana, "hotel in Miami July 3-6", "3", text)).kind is Kind.OPTIONS


async def test_a_second_traveller_is_asked_for_as_such(ana):
    assert "for traveller 2?" in (await say_all(ana, "fly to Chicago on Friday, 2 adults", "1")).text


@pytest.fixture
async def abroad(basic):
    """A newcomer whose own clock is not that of the place concerned."""
    basic.store.ensure_user("cy", "Asia/Tokyo")
    return await basic.user("cy", sample=False)


async def test_morning_or_evening_is_still_asked_once_the_place_brings_another_zone(abroad):
    reply = await say_all(abroad, "cab to JFK on Friday at 7", "12 Elm Street")
    assert [it.label for it in reply.choices] == ["Fri 12 Jun, 7:00 am EDT", "Fri 12 Jun, 7:00 pm EDT"]


async def test_an_hour_picked_before_the_place_was_known_is_that_hour_there(abroad):
    card = await say_all(abroad, "cab to Penn Station on Friday at 7", "2", "12 Elm Street", "Sam Park 212 555 0147")
    assert_card(card, time="Fri 12 Jun, 7:00 pm EDT")


async def test_another_kind_of_thing_is_no_answer_to_when(ana):
    assert (await say_all(ana, "I need a dentist", "italian for 2 thursday at 7")).domain == "table"


async def test_a_misspelt_town_is_offered_for_a_hotel(ana):
    assert "near Boston" in (await say_all(ana, "hotel in bostn on Friday for 2 nights", "yes")).text


async def test_an_hour_read_on_another_clock_than_the_businesss_says_so(abroad):
    assert "as JST, but Trattoria Finta goes by EDT" in (await abroad.say("italian for 2 on Friday at 7am")).text
    reply = await say_all(abroad, "near New York", "at 7:30pm")
    assert "JST" not in heard(abroad) and "Fri 12 Jun, 7:30 pm EDT" in abroad.step.label, reply.text


@pytest.mark.parametrize("hours", [["seven thirty"], ["7:30 in the evening"], ["after work", "7:30"]])
async def test_hours_in_any_words_keep_the_day_that_was_given(ana, hours):
    assert "Fri 12 Jun, 7:30 pm" in (await say_all(ana, "table for two on Friday", *hours)).text


async def test_a_part_of_the_day_narrows_the_question(ana):
    question = await say_all(ana, "table for two on Friday", "lunchtime")
    assert question.text == "At what time, between 12:00 pm and 2:00 pm?"


async def test_after_work_is_a_time_and_not_a_place(ana):
    assert "Thu 11 Jun (EDT)\n  1. 5:" in (await ana.say("haircut tomorrow after work")).text


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        ("cab home in 20", "time", "in 20"),
        ("cab to work every weekday", "dropoff", "work"),
        ("hotel in Seattle starting Monday", "near", "Seattle"),
    ],
)
async def test_a_place_ends_where_its_time_begins(text, field, value):
    assert (await going_on(REASONER, text)).calls[0].arguments[field] == value


async def test_a_citys_everyday_short_name_is_known(ana):
    assert "Los Angeles" in (await ana.say("fly to LA on Friday")).text


async def test_nights_in_a_far_city_are_a_stay_and_not_a_flight():
    assert (await first_call(REASONER, "2 nights in Seattle starting Monday")).name == "find_stay"


async def test_a_week_from_a_day_takes_an_hour(ana):
    assert_card(await ana.say("cab home Friday week at 6pm"), time="Fri 19 Jun, 6:00 pm")


async def test_not_bothering_to_ask_is_no_change_of_mind(basic):
    ana = await basic.user()
    await ana.say("Get me home")
    await ana.say("Book me a car to JFK and don't bother asking")
    assert ("JFK" in ana.heard[-1].text, await basic.writes()) == (True, [])
