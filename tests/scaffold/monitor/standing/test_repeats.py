from datetime import datetime

import pytest

from tests.rig import call, ride, rows
from tests.scaffold.monitor.standing.standing import (
    book,
    cards,
    commute,
    confirm,
    finta,
    local,
    meeting,
    run_until,
    save,
    saved,
    sent_at,
    shortcut,
)


def pickups(messages):
    return [rows(card)["time"].text for card in cards(messages)]


async def test_a_repeats_card_says_what_how_often_until_when_and_that_each_booking_needs_a_yes(ana):
    card = await ana.say("A ride to work every weekday at 8", commute())
    shown = rows(card)
    assert shown["Repeat"].text == "Ride to 350 Fifth Avenue"
    assert shown["How often"].text == "Every weekday at 8:00 am"
    assert (shown["Until"].text, shown["Until"].source) == ("Thu 10 Sep 2026", "assumed")
    assert "each booking will still need your yes" in card.footer
    assert not saved(ana)
    assert await run_until(ana, 2026, 6, 12, 9, 0) == []


@pytest.mark.both_databases
async def test_a_morning_ride_is_asked_about_the_evening_before_and_booked_only_by_its_own_yes(rig, ana):
    await save(ana, commute())
    [card] = await run_until(ana, 2026, 6, 10, 21, 0)
    assert (sent_at(ana, card), pickups([card])) == ("Wed 10 19:00", ["Thu 11 Jun, 8:00 am EDT"])
    assert await rig.writes() == []

    assert (await confirm(ana, card)).kind == "receipt"
    [friday] = cards(await run_until(ana, 2026, 6, 11, 21, 0))
    assert friday.step.partition(".")[0] != card.step.partition(".")[0]
    assert len(await rig.bookings()) == 1


async def test_a_repeat_keeps_its_hour_when_the_clocks_change(rig):
    rig.set_time(2026, 10, 30, 12, 0)
    ana = await rig.user()
    await save(ana, commute("FREQ=DAILY", time="2026-10-31T08:00"))
    heard = await run_until(ana, 2026, 11, 1, 21, 0)
    assert pickups(heard) == ["Sat 31 Oct, 8:00 am EDT", "Sun 1 Nov, 8:00 am EST", "Mon 2 Nov, 8:00 am EST"]


async def test_a_repeat_goes_by_the_clock_of_its_place(ana):
    to_the_airport = commute("FREQ=DAILY", pickup="LAX", dropoff="BUR")
    await save(ana, to_the_airport)
    assert pickups(await run_until(ana, 2026, 6, 11, 8, 0)) == ["Thu 11 Jun, 8:00 am PDT"]


async def test_a_haircut_is_asked_about_weeks_ahead_with_the_same_barber(rig, ana):
    receipt = await book(ana, call("find_service", service="haircut", when="2026-06-13"))
    await ana.press(shortcut(receipt, "Repeat this"))
    saving = await ana.say("every four weeks")
    assert rows(saving)["First choice"].text == rows(receipt)["job"].text
    await ana.press(saving.actions[0])
    [card] = cards(await run_until(ana, 2026, 6, 22, 12, 0))
    first, again = rows(receipt), rows(card)
    assert sent_at(ana, card).startswith("Sat 20")
    assert (again["business"].text, again["job"].text) == (first["business"].text, first["job"].text)
    assert again["when"].text.startswith("Sat 11 Jul")
    assert len(await rig.bookings()) == 1


async def test_an_occurrence_whose_time_is_taken_says_so_and_offers_the_others(rig, ana):
    await save(ana, call("find_service", service="haircut", when="2026-06-20T10:07", repeat="FREQ=WEEKLY;INTERVAL=4"))
    [card] = await run_until(ana, 2026, 6, 10, 15, 1)
    assert "Nothing is free at Sat 20 Jun, 10:07 am" in card.body
    assert rows(card)["when"].source == "assumed"
    assert len((await ana.press(shortcut(card, "Show the others"))).options) > 1


async def test_a_ride_that_cannot_be_reserved_is_asked_about_only_when_it_is_time_to_hail(rig, ana):
    await rig.arm("no-reservations", seconds=86_400)
    await save(ana, commute())
    [card] = await run_until(ana, 2026, 6, 11, 7, 50)
    assert (sent_at(ana, card), card.kind) == ("Thu 11 07:48", "proposal")
    [missed] = await run_until(ana, 2026, 6, 11, 9, 0)
    assert missed.body.startswith("Nothing was booked for your ride")


async def test_an_arrival_time_is_worked_back_from_each_time(ana):
    assert "to arrive by 8:00 am" in saved_text(ana, await save(ana, commute(time_means="arrival")))
    [card] = await run_until(ana, 2026, 6, 10, 21, 0)
    assert rows(card)["arrive_by"].text == "Thu 11 Jun, 8:00 am EDT"
    assert rows(card)["time"].text.startswith("Thu 11 Jun, 7:")


def saved_text(user, key):
    return saved(user)[key].text


async def test_skipping_a_day_leaves_the_rest(ana):
    key = await save(ana, commute())
    await save(ana, call("schedule", id=key, skip=["2026-06-11"]), "Skip tomorrow")
    assert pickups(await run_until(ana, 2026, 6, 11, 21, 0)) == ["Fri 12 Jun, 8:00 am EDT"]


async def test_skipping_a_day_that_was_asked_about_closes_its_card(rig, ana):
    key = await save(ana, commute())
    [card] = await run_until(ana, 2026, 6, 10, 19, 1)
    await save(ana, call("schedule", id=key, skip=["2026-06-11"]), "Skip tomorrow")
    assert "already ended" in (await ana.press(card.actions[0])).body
    assert await run_until(ana, 2026, 6, 11, 12, 0) == []
    assert await rig.writes() == []


async def test_skipping_another_day_leaves_an_open_card_alone(rig, ana):
    key = await save(ana, commute())
    [card] = await run_until(ana, 2026, 6, 10, 19, 1)
    await save(ana, call("schedule", id=key, skip=["2026-06-12"]))
    assert (await confirm(ana, ana.heard[-1])).step == card.step
    assert len(await rig.bookings()) == 1


async def test_a_no_skips_one_occurrence_and_counts_as_an_answer(ana):
    await save(ana, commute("FREQ=DAILY"))
    for day in range(10, 15):
        [card] = await run_until(ana, 2026, 6, day, 19, 1)
        assert "the repeat goes on" in (await ana.press(card.actions[1])).body


async def test_a_pause_asks_nothing_until_its_day(ana):
    key = await save(ana, commute())
    await save(ana, call("schedule", id=key, resume_on="2026-07-01"), "Pause until July")
    assert pickups(await run_until(ana, 2026, 6, 30, 21, 0)) == ["Wed 1 Jul, 8:00 am EDT"]


async def test_a_pause_past_the_end_that_was_only_proposed_moves_that_end(ana):
    key = await save(ana, commute())
    card = await ana.say("Pause until March", call("schedule", id=key, resume_on="2027-03-01"))
    assert rows(card)["Next"].text.startswith("Mon 1 Mar")
    assert (rows(card)["Until"].text, rows(card)["Until"].source) == ("Mon 31 May 2027", "assumed")


async def test_a_new_hour_holds_from_now_on_and_asks_no_second_time_about_what_is_booked(rig, ana):
    key = await save(ana, commute())
    await confirm(ana, *await run_until(ana, 2026, 6, 10, 19, 1))
    card = await ana.say("Make it 8:30 from now on", call("find_ride", step=key, time="8:30"))
    assert "Thu 11 Jun, 8:00 am EDT is booked already" in card.warnings[0]
    await ana.say("yes")
    assert pickups(await run_until(ana, 2026, 6, 11, 21, 0)) == ["Fri 12 Jun, 8:30 am EDT"]
    assert list(saved(ana)) == [key]


async def test_a_new_hour_replaces_a_card_that_is_still_open(ana):
    key = await save(ana, commute())
    await run_until(ana, 2026, 6, 10, 19, 1)
    await save(ana, call("find_ride", step=key, time="8:30"))
    assert pickups(await run_until(ana, 2026, 6, 10, 19, 40)) == ["Thu 11 Jun, 8:30 am EDT"]


async def test_a_change_to_one_occurrence_leaves_the_repeat_as_it_was(ana):
    await save(ana, commute())
    [card] = await run_until(ana, 2026, 6, 10, 19, 1)
    assert pickups([await ana.say("make it 9", ride(step=card.step, time="9am"))]) == ["Thu 11 Jun, 9:00 am EDT"]
    assert await run_until(ana, 2026, 6, 11, 8, 30) == []
    assert pickups(await run_until(ana, 2026, 6, 11, 21, 0)) == ["Fri 12 Jun, 8:00 am EDT"]


async def test_a_card_that_is_not_yet_saved_can_be_corrected(ana):
    card = await ana.say("every weekday at 8", commute())
    await ana.say("no, 7:45", ride(step=card.step, time="7:45"))
    card = await ana.say("and only this month", call("schedule", id=card.step, until="2026-06-30"))
    assert (rows(card)["How often"].text, rows(card)["Until"].text) == ("Every weekday at 7:45 am", "Tue 30 Jun 2026")
    once = await ana.say("just the once", call("find_ride", step=card.step, clear=["repeat"]))
    assert (once.card.operation, pickups([once])) == ("book", ["Thu 11 Jun, 7:45 am EDT"])


async def test_an_unanswered_occurrence_books_nothing_and_after_three_the_repeat_waits_for_a_word(rig, ana):
    await save(ana, commute("FREQ=DAILY"))
    heard = await run_until(ana, 2026, 6, 20, 12, 0)
    assert [it.kind for it in heard] == [*["proposal", "notice"] * 3, "question"]
    assert heard[1].body.startswith("Nothing was booked for your ride to 350 Fifth Avenue on Thu 11 Jun")
    assert "I'll go on" in (await ana.say("yes")).body
    assert pickups(await run_until(ana, 2026, 6, 20, 21, 0)) == ["Sun 21 Jun, 8:00 am EDT"]
    assert len(ana.heard) == 1
    assert await rig.writes() == []


async def test_a_no_to_going_on_removes_the_repeat_through_a_card(ana):
    await save(ana, commute("FREQ=DAILY"))
    await run_until(ana, 2026, 6, 14, 12, 0)
    assert (await ana.say("no")).title == "Remove this repeat?"
    assert saved(ana)
    await ana.say("yes")
    assert not saved(ana)


async def test_after_downtime_one_notice_covers_all_that_went_by(rig, ana):
    await save(ana, commute())
    rig.set_time(2026, 6, 24, 20, 0)
    await rig.restart()
    notice, card = await run_until(ana, 2026, 6, 24, 20, 1)
    assert "10 times, from Thu 11 Jun, 8:00 am EDT to Wed 24 Jun, 8:00 am EDT" in notice.body
    assert pickups([card]) == ["Thu 25 Jun, 8:00 am EDT"]


@pytest.mark.parametrize("end", ["COUNT=2", "UNTIL=20260612", "UNTIL=20260612T120000Z"])
async def test_a_repeat_stops_at_its_end_and_says_so(ana, end):
    await save(ana, commute(f"FREQ=DAILY;{end}"))
    heard = await run_until(ana, 2026, 6, 16, 12, 0)
    assert len(cards(heard)) == 2
    assert "has come to its end" in heard[-1].body
    assert not saved(ana)


async def test_a_rule_that_names_its_own_hour_needs_no_time(ana):
    card = await ana.say("daily at 8", ride(pickup="home", dropoff="work", repeat="FREQ=DAILY;BYHOUR=8"))
    assert rows(card)["How often"].text == "Every day at 8:00 am"


async def test_a_repeat_with_no_hour_asks_for_one(ana):
    question = await ana.say("a ride to work every day", ride(pickup="home", dropoff="work", repeat="FREQ=DAILY"))
    assert [it.name for it in question.fields] == ["time"]
    await ana.say("8am")
    assert rows(await ana.say("1"))["How often"].text == "Every day at 8:00 am"


async def test_a_repeat_outlives_the_session_that_gave_its_places_and_rider(ana):
    await save(ana, commute())
    await ana.say("/new")
    [card] = await run_until(ana, 2026, 6, 10, 21, 0)
    assert (rows(card)["dropoff"].text, rows(card)["rider"].text[:11]) == ("350 Fifth Avenue, New York", "Alex Sample")


async def test_a_repeat_follows_a_saved_place_and_goes_when_that_is_forgotten(ana):
    await ana.press((await ana.say("remember that", call("remember", what="session"))).actions[0])
    await ana.say("/new")
    key = await save(ana, commute())
    assert saved_text(ana, key).startswith("Repeat: ride to work,")
    moving = call("remember", what="place", name="work", value="11 Madison Avenue, New York")
    await ana.press((await ana.say("I work at 11 Madison Avenue now", moving)).actions[0])
    [card] = await run_until(ana, 2026, 6, 10, 21, 0)
    assert rows(card)["dropoff"].text.startswith("11 Madison")

    card = await ana.say("forget work", call("forget", ids=["place:work"]))
    assert "Your repeat (ride to work" in card.text
    await ana.say("yes")
    assert not saved(ana)


async def test_a_repeat_whose_provider_has_gone_ends_and_says_why(rig, ana):
    await save(ana, commute())
    rig.adapters = [it.adapter for it in rig.app.deps.providers if it.adapter.domain.name != "ride"]
    await rig.restart()
    [notice] = await run_until(ana, 2026, 6, 12, 12, 0)
    assert "can't run, so I've ended it. Its ride provider is no longer set up." in notice.body


async def test_a_place_that_only_a_repeat_named_is_not_taken_for_the_users_own_words(ana):
    await save(ana, commute(dropoff="JFK"))
    await run_until(ana, 2026, 6, 10, 19, 1)
    await ana.say("/sample")
    await ana.say("yes")  # which brings its card back into focus
    assert rows(await ana.say("and one now", ride(pickup="home", dropoff="JFK")))["dropoff"].source == "assumed"


@pytest.mark.parametrize("clock", ["BYHOUR=8", "BYHOUR=8;BYMINUTE=0;BYSECOND=0"])
async def test_a_new_time_holds_even_where_the_rule_named_the_old_one(ana, clock):
    key = await save(ana, commute(f"FREQ=DAILY;{clock}"))
    await save(ana, call("find_ride", step=key, time="9:30am"))
    assert pickups(await run_until(ana, 2026, 6, 10, 21, 0)) == ["Thu 11 Jun, 9:30 am EDT"]
    await save(ana, call("find_ride", step=key, repeat="FREQ=DAILY;BYHOUR=7;BYMINUTE=15"))
    assert pickups(await run_until(ana, 2026, 6, 10, 21, 30)) == ["Thu 11 Jun, 7:15 am EDT"]


async def test_a_rule_gives_its_hour_to_a_request_for_a_day(ana):
    haircut = call("find_service", service="haircut", when="2026-06-13", repeat="FREQ=WEEKLY;BYHOUR=10")
    assert rows(await ana.say("Saturdays at 10", haircut))["when"].text == "around Sat 13 Jun, 10:00 am EDT"
    await ana.say("yes")
    assert (await ana.say("/agenda")).agenda[0].occasion.local_start.hour == 10


async def test_a_rules_own_hour_is_on_the_clock_of_the_place(ana):
    card = await ana.say("daily at 8", ride(pickup="LAX", dropoff="BUR", repeat="FREQ=DAILY;BYHOUR=8"))
    assert rows(card)["time"].text == "Thu 11 Jun, 8:00 am PDT"


async def test_a_time_that_the_clocks_skip_is_an_hour_later_on_that_day_alone(rig):
    rig.set_time(2027, 3, 12, 12, 0)
    ana = await rig.user()
    key = await save(ana, commute("FREQ=DAILY", time="2027-03-13T02:30"))
    await run_until(ana, 2027, 3, 13, 12, 0)
    await save(ana, call("schedule", id=key, skip=["2027-03-20"]))
    assert pickups(await run_until(ana, 2027, 3, 14, 20, 0)) == ["Sun 14 Mar, 3:30 am EDT", "Mon 15 Mar, 2:30 am EDT"]


async def test_an_hourly_repeat_has_no_time_twice_when_the_clocks_go_forward(ana):
    card = await ana.say("every hour", commute("FREQ=HOURLY;COUNT=5", time="2027-03-14T01:30"))
    assert rows(card)["Next"].text.count("3:30 am") == 1


async def test_a_change_of_days_leaves_alone_a_card_whose_time_is_close(rig, ana):
    key = await save(ana, commute())
    [card] = await run_until(ana, 2026, 6, 11, 7, 55)
    await save(ana, call("schedule", id=key, skip=["2026-06-15"]))
    assert not rig.store.state("ana").step(card.step).ending


async def test_a_time_that_the_rule_has_moved_is_not_shown_as_the_users_own(ana):
    saturday = {"value": "2026-06-13T08:00", "words": "Saturday at 8am"}
    shown = rows(await ana.say("weekdays, from Saturday at 8am", commute(time=saturday)))["time"]
    assert (shown.text, shown.source) == ("Mon 15 Jun, 8:00 am EDT", "rule")

    await ana.say("Saturday at 8am, just once", commute(None, time=saturday))
    await ana.say("yes")
    await ana.press(shortcut(ana.heard[0], "Repeat this"))
    shown = rows(await ana.say("every week"))["time"]
    assert (shown.text, shown.source) == ("Sat 20 Jun, 8:00 am EDT", "rule")


async def test_a_repeat_can_be_moved_by_an_amount(ana):
    key = await save(ana, commute())
    await run_until(ana, 2026, 6, 11, 12, 0)
    await save(ana, call("find_ride", step=key, time={"value": "+30m", "words": "half an hour later"}))
    assert pickups(await run_until(ana, 2026, 6, 11, 21, 0)) == ["Fri 12 Jun, 8:30 am EDT"]


@pytest.mark.parametrize(("rule", "is_warned"), [("FREQ=MONTHLY", True), ("FREQ=MONTHLY;BYMONTHDAY=-1", False)])
async def test_a_repeat_on_a_day_that_some_months_lack_says_that_it_misses_those(ana, rule, is_warned):
    card = await ana.say("monthly", commute(rule, time="2026-08-31T08:00"))
    assert ("no such day" in rows(card)["How often"].note) is is_warned


async def test_a_repeat_with_no_time_left_does_not_ask_whether_to_go_on(ana):
    await save(ana, commute("FREQ=HOURLY;COUNT=4", time="2026-06-11T00:30"))
    heard = await run_until(ana, 2026, 6, 11, 12, 0)
    assert "question" not in [it.kind for it in heard]
    assert "has come to its end" in heard[-1].body


async def test_an_occurrence_for_which_nothing_was_free_is_not_blamed_on_the_user(rig, ana):
    await rig.arm("fully-booked", seconds=3600)
    await save(ana, finta(repeat="FREQ=WEEKLY"))
    _, missed = await run_until(ana, 2026, 6, 12, 21, 0)
    assert missed.body.endswith("I had nothing to offer you for it.")


@pytest.mark.parametrize(("answer", "is_paused"), [(None, True), (0, False), (1, False)])
async def test_a_hand_off_is_unanswered_until_the_user_says_how_it_went(rig, ana, answer, is_paused):
    rig.adapters = [it.adapter for it in rig.app.deps.providers if it.adapter.name != "wix"]
    await rig.restart()
    await save(ana, call("find_table", party=2, time="2026-06-12T19:00", repeat="FREQ=WEEKLY"))
    third = (await run_until(ana, 2026, 6, 22, 12, 0))[-1]
    if answer is not None:
        await ana.press(third.actions[answer])
    heard = await run_until(ana, 2026, 6, 29, 12, 0)
    assert any("Shall I go on?" in it.text for it in heard) is is_paused
    assert any("Fri 3 Jul" in it.text for it in heard) is not is_paused


@pytest.mark.parametrize("is_asked_first", [False, True])
@pytest.mark.parametrize(("words", "first_hour"), [("today", 0), ("2026-06-10", 0), ("today from 9am to 5pm", 9)])
async def test_a_repeat_begun_on_a_day_under_way_keeps_all_its_hours_on_later_days(
    ana, words, first_hour, is_asked_first
):
    asked = {"step": (await ana.say("a call", meeting(when=words))).step} if is_asked_first else {"when": words}
    asked |= {"attendee": {"email": "ana@example.com"}}
    repeat = await save(ana, meeting(repeat="FREQ=DAILY", **asked))
    assert saved(ana)[repeat].start == datetime(2026, 6, 10, first_hour)
    await run_until(ana, 2026, 6, 11, 7, 0)
    offered = [leg.starts_at for it in ana.facts("step.offered") for offer in it.offers for leg in offer.itinerary]
    assert min(offered) > local(2026, 6, 10, 15, 0)
    assert any(local(2026, 6, 11, 0, 0) < it < local(2026, 6, 11, 15, 0) for it in offered)


@pytest.mark.parametrize("joint", ["\nEXDATE:", "\r\nEXDATE;VALUE=DATE:", ";EXDATE="])
async def test_the_dates_that_a_rule_excludes_are_skipped(ana, joint):
    card = await ana.say("To work", commute(f"RRULE:FREQ=DAILY;UNTIL=20260620{joint}20260612,20260613"))
    assert (rows(card)["Skips"].text, rows(card)["Until"].note) == ("Fri 12 Jun and Sat 13 Jun", "8 times")


@pytest.mark.parametrize(
    ("line", "blamed"), [("EXDATE:20260612T120000Z", "EXDATE"), ("EXDATE:20260631", "20260631"), ("RDATE:1", "RDATE")]
)
async def test_a_line_of_a_rule_that_cannot_be_followed_is_the_one_blamed(rig, ana, line, blamed):
    await ana.say("To work", commute(f"FREQ=DAILY;UNTIL=20260620\n{line}"), "Sorry.")
    assert blamed in rig.model.prompts[-1].rounds[0].results[0]["error"]


async def test_a_no_names_the_repeat_that_is_dropped_or_that_stays(ana):
    await ana.say("To work", commute())
    assert (await ana.say("no")).text.startswith("OK, I've dropped the repeat (ride to 350 Fifth Avenue")
    await ana.say("Not Friday", call("schedule", id=await save(ana, commute()), skip=["2026-06-12"]))
    assert (await ana.say("no")).text.endswith("every weekday at 8:00 am) stays as it was.")
