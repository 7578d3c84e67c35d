"""What basic mode does not follow is said on the card or asked about, and there is always a next thing to say."""

import pytest

from sayso.core.messages import Kind
from tests.agent.basic.talk import assert_card, heard, say_all
from tests.rig import call

STAY = ("hotel in Boston July 3 to 5", "1", "yes")
FLIGHT = ("flight to Chicago on July 8", "1")
MARCUS = (
    "flight to Chicago on July 8 for Marcus Oyelaran",
    "2",
    "1",
    "Mr, male, born 3 March 1971, 917 555 0142, marcus@example.com",
    "yes",
)
CALL = ("book https://cal.com/sample/intro on Tuesday", "1", "yes")


def labels(message):
    return [it.label for it in message.choices]


async def test_what_was_left_out_is_on_the_card_until_it_is_given(ana):
    card = await say_all(ana, "flight to Chicago on July 8, aisle seat", "1")
    assert 'I left out "aisle seat"' in card.warnings[0]
    assert '"seat: ..."' in (await say_all(ana, "I want an aisle seat")).text
    card = await say_all(ana, "seat: aisle")
    assert_card(card, seat="aisle")
    assert not card.warnings


@pytest.mark.parametrize("wish", ["we need to sit together", "he would like a quiet row"])
async def test_a_wish_among_a_persons_details_is_said_to_be_left_out(ana, wish):
    card = await say_all(ana, *MARCUS[:3], f"{MARCUS[3]}. oh and {wish}")
    assert_card(card, traveller="Marcus Oyelaran")
    assert f'I left out "oh and {wish}"' in card.warnings[0]


async def test_the_answer_to_a_question_about_a_detail_goes_to_that_detail(ana):
    assert "two-letter code" in (await say_all(ana, *FLIGHT, "loyalty: ZZ4471902")).text
    assert_card(await say_all(ana, "ZZ 4471902"), loyalty="4471902", traveller="Alex Sample")


@pytest.mark.parametrize(
    "said",
    [
        ["a hotel in Boston July 3 to 5 for the three of us"],
        ["a flight to Boston on July 3 for 4 people"],
        ["a hotel in Boston July 3 to 5 for 3 adults", "1", "not 3 adults, its me and the two kids"],
    ],
)
async def test_a_count_that_may_take_in_children_is_asked_about(ana, said):
    assert "How many adults" in (await say_all(ana, *said)).text


async def test_a_person_picked_after_a_second_request_was_set_aside_is_the_one_booked_for(ana):
    await say_all(ana, *MARCUS, "dentist checkups on Tuesday for Marcus and Leo back to back")
    await say_all(ana, "Patient: Marcus Oyelaran")
    assert "Patient" not in heard(ana).partition("I left out")[2].partition("\n")[0]
    assert "Marcus" in ana.step.label


async def test_a_detail_is_read_after_its_label(ana):
    assert_card(await say_all(ana, *FLIGHT, "loyalty number: ZZ 4471902"), loyalty="4471902")


@pytest.mark.parametrize("number", ["1", "2"])
async def test_a_card_shows_the_visit_that_was_asked_for_or_says_that_it_was_left_out(ana, number):
    card = await say_all(ana, "Book a dentist checkup on Tuesday at 4pm", number)
    assert card.kind is Kind.PROPOSAL
    assert ("Dental check-up" in card.text) != ('I left out "checkup"' in card.text)


async def test_a_time_on_the_list_picks_that_option(ana):
    listed = await say_all(ana, *CALL, "move it to 18 June")
    start = listed.options[1].legs[0].local_start
    card = await say_all(ana, f"{start:%-I:%M%p}".lower())
    assert card.kind is Kind.PROPOSAL
    assert f"Thu 18 Jun, {start:%-I:%M}" in card.text


async def test_a_time_that_is_not_on_the_list_is_on_the_list_s_day(ana):
    assert "Thu 18 Jun, 6:10 am" in (await say_all(ana, *CALL, "move it to 18 June", "6:10am")).text


async def test_the_same_time_on_another_day_is_the_booked_one(ana):
    start = (await say_all(ana, CALL[0])).options[0].legs[0].local_start
    reply = await say_all(ana, *CALL[1:], "move it to 18 June same time")
    assert f"When: Thu 18 Jun, {start:%-I:%M}" in reply.text or f"free at Thu 18 Jun, {start:%-I:%M}" in reply.text


async def test_a_pick_by_time_survives_words_that_are_left_out(ana):
    start = (await say_all(ana, FLIGHT[0])).options[0].legs[0].local_start
    reply = await say_all(ana, f"the {start:%-I:%M} one, seats together please")
    card = reply if reply.kind is Kind.PROPOSAL else await say_all(ana, "1")
    assert f"{start:%-I:%M}" in card.text
    assert 'I left out "seats together"' in card.text


async def test_hours_alone_are_not_taken_for_today_s(ana):
    assert "On which day?" in (await say_all(ana, "book https://cal.com/sample/intro", "not before 11am")).text
    starts = [it.legs[0].local_start for it in (await say_all(ana, "2")).options]
    assert {(it.day, it.hour >= 11) for it in starts} == {(11, True)}


async def test_a_shift_counts_from_the_booking_and_not_from_its_unconfirmed_replacement(ana):
    await say_all(ana, *STAY, "move the hotel check-in one day later")
    assert_card(await say_all(ana, "move the hotel one day later", "1"), check_in="Sat 4 Jul", check_out="Mon 6 Jul")


async def test_separate_bookings_move_together_each_on_its_own_card(ana):
    await say_all(ana, *FLIGHT, "yes", *STAY, "move the whole trip one day later", "all of them")
    assert ana.heard[-1].kind in (Kind.PROPOSAL, Kind.OPTIONS)
    assert "Thu 9 Jul" in heard(ana)
    assert "Sat 4 Jul" in heard(ana)


async def test_a_shift_with_one_reading_is_not_asked_about(ana):
    assert "Thu 9 Jul" in (await say_all(ana, *FLIGHT, "yes", *STAY, "move the whole trip one day later", "1")).text


@pytest.mark.parametrize(
    "text", ["then fly him from Chicago to Denver", "Fly Marcus from Chicago to Denver", "flight to Denver for my boss"]
)
async def test_someone_already_known_is_offered(ana, text):
    assert "Traveller: Marcus Oyelaran" in labels(await say_all(ana, *MARCUS, f"{text} on July 10"))
    assert_card(await say_all(ana, "1", "1"), traveller="marcus@example.com")


@pytest.mark.parametrize("text", ["no, it's for Marcus", "the guest is Marcus Oyelaran", "book it for Marcus Oyelaran"])
async def test_a_card_can_be_given_to_someone_known(ana, text):
    assert "Who is it for?" in (await say_all(ana, *MARCUS, *STAY[:2], text)).text
    assert_card(await say_all(ana, "1"), lead_guest="Marcus Oyelaran")


async def test_a_day_of_a_repeat_can_be_skipped(ana):
    receipt = await say_all(ana, "cab to work tomorrow at 8am", "yes")
    assert "changed nothing" in (await say_all(ana, "skip the ride on June 18")).text
    await ana.press(next(it for it in receipt.actions if it.label == "Repeat this"))
    assert "Skips: Thu 18 Jun" in (await say_all(ana, "Every weekday", "yes", "skip the ride on June 18")).text


async def test_several_places_are_to_be_asked_for_one_at_a_time(ana):
    assert "one booking at a time" in (await say_all(ana, "Fly to Chicago on July 8, then to Denver on July 10")).text


async def test_another_time_beside_a_day_is_said_to_be_left_out(ana):
    await say_all(ana, "table for 2 on saturday at 6pm", "what about sunday, or any other time?")
    assert 'I left out "any other time"' in heard(ana)


async def test_a_model_cannot_put_words_on_a_card_as_left_out(rig):
    card = await (await rig.user()).say("Get me home", call("find_ride", dropoff="home", left_out=["all the fees"]))
    assert card.kind is Kind.PROPOSAL
    assert "all the fees" not in card.text
