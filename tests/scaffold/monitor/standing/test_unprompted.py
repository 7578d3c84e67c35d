"""When a card that the user did not ask for is sent, and that a crash neither loses it nor sends it twice."""

from datetime import timedelta
from itertools import count

import pytest

from tests.rig import Rig, call, ride
from tests.scaffold.monitor.standing.standing import (
    book,
    cards,
    commute,
    finta,
    meeting,
    run_until,
    save,
    sent_at,
)
from tests.simulation.run import Crash


async def asked_at(user, *until):
    return [sent_at(user, it) for it in cards(await run_until(user, *until))]


async def test_a_card_due_in_quiet_hours_waits_for_the_morning(ana):
    await save(ana, commute(time="2026-06-11T17:30"))
    assert await asked_at(ana, 2026, 6, 11, 12, 0) == ["Thu 11 07:00"]


async def test_a_card_comes_in_quiet_hours_if_the_morning_would_be_too_late(ana):
    await save(ana, commute("FREQ=HOURLY;INTERVAL=4;COUNT=1", time="2026-06-11T05:00"))
    assert await asked_at(ana, 2026, 6, 11, 4, 0) == ["Thu 11 02:00"]


@pytest.mark.parametrize(("hours", "asked"), [("23:00-9:30", "Thu 11 09:30"), ("none", "Thu 11 04:30")])
async def test_the_user_can_change_their_quiet_hours(ana, hours, asked):
    await save(ana, call("rule", kind="quiet", value="21:00-06:00"))
    await save(ana, call("rule", kind="quiet", value=hours))
    await save(ana, commute(time="2026-06-11T17:30"))
    assert await asked_at(ana, 2026, 6, 11, 12, 0) == [asked]


async def test_a_watch_does_not_search_or_ask_at_night(rig, ana):
    await rig.arm("fully-booked", seconds=8 * 3600)
    await save(ana, finta(then="watch"))
    assert await asked_at(ana, 2026, 6, 11, 12, 0) == ["Thu 11 07:00"]


async def test_a_user_who_is_up_is_not_kept_waiting_for_the_morning(rig):
    rig.set_time(2026, 6, 10, 23, 0)
    ana = await rig.user()
    await save(ana, commute(time="2026-06-11T10:00"))
    assert await asked_at(ana, 2026, 6, 10, 23, 1) == ["Wed 10 23:00"]


async def test_word_of_a_missed_occurrence_waits_for_the_morning(ana):
    await save(ana, commute(time="2026-06-11T05:00"))
    _, missed = await run_until(ana, 2026, 6, 11, 12, 0)
    assert sent_at(ana, missed) == "Thu 11 07:00"


async def test_a_card_waits_up_to_ten_minutes_behind_a_question(rig, ana):
    await save(ana, commute())
    for minute in (55, 59):
        rig.set_time(2026, 6, 10, 18, minute)
        assert (await ana.say("a table", call("find_table", near="Boston", cuisine=f"thai {minute}"))).asks
    await run_until(ana, 2026, 6, 10, 19, 8)
    assert (await ana.say("a taxi", call("find_ride"))).asks
    assert await asked_at(ana, 2026, 6, 10, 19, 30) == ["Wed 10 19:10"]


async def test_a_card_comes_as_soon_as_the_one_before_it_is_answered(rig, ana):
    await save(ana, commute())
    rig.set_time(2026, 6, 10, 18, 59)
    await ana.say("/sample")
    card = await ana.say("a table", finta())
    assert await run_until(ana, 2026, 6, 10, 19, 3) == []
    assert (await ana.say("yes")).step == card.step
    assert await asked_at(ana, 2026, 6, 10, 19, 4) == ["Wed 10 19:03"]


async def test_of_two_cards_due_at_once_the_second_waits_for_the_first(ana):
    await save(ana, commute())
    await save(ana, commute(dropoff="gym"))
    assert await asked_at(ana, 2026, 6, 10, 20, 0) == ["Wed 10 19:00", "Wed 10 19:10"]


async def test_a_press_on_an_expired_card_gets_a_fresh_one_and_books_nothing(rig, ana):
    await save(ana, commute())
    [card] = await run_until(ana, 2026, 6, 11, 7, 0)
    fresh = await ana.press(card.actions[0])
    assert fresh.confirm.proposal != card.confirm.proposal
    assert await rig.writes() == []


async def test_a_yes_typed_just_as_the_card_arrives_books_nothing(rig, ana):
    await save(ana, commute())
    await run_until(ana, 2026, 6, 10, 19, 0)
    assert "just as this card appeared" in (await ana.say("yes")).body
    assert await rig.writes() == []


async def test_on_whatsapp_with_no_template_the_card_says_that_it_may_not_get_through(tmp_path):
    async def warnings(name, table, channel):
        async with Rig(tmp_path / name, channels={"whatsapp": table}) as rig:
            ana = await rig.user()
            ana.connection = rig.connection("ana", channel, "15550100")
            return (await ana.say("every weekday", commute())).warnings

    assert "only within 24 hours of your last message" in (await warnings("none", {}, "whatsapp"))[0]
    assert await warnings("set", {"template": "news"}, "whatsapp") == ()
    assert await warnings("other", {}, "telegram") == ()


async def a_repeat(ana):
    await save(ana, commute())


async def a_watch(ana):
    await save(ana, finta(then="watch"))


async def an_earlier_slot(ana):
    receipt = await book(ana, meeting(when="2026-06-18"))
    await save(ana, meeting(step=receipt.step, then="watch"))


@pytest.mark.parametrize("made", [a_repeat, a_watch, an_earlier_slot])
async def test_a_kill_after_any_commit_or_during_any_search_neither_loses_a_card_nor_sends_two(tmp_path, made):
    for point in count():
        async with Rig(tmp_path / str(point)) as rig:
            await made(ana := await rig.user())
            rig.set_time(2026, 6, 10, 19, 0)
            passed = count()

            def die(*_, passed=passed, point=point):
                if next(passed) == point:
                    raise Crash

            async def meddle(request, forward, die=die):
                die()
                return await forward(request)

            rig.store.listeners.append(die)
            rig.network.meddle = meddle
            try:
                heard = await run_until(ana, 2026, 6, 10, 19, 0)
            except Crash:
                rig.network.meddle, rig.now = None, rig.now + timedelta(seconds=30)
                await rig.restart()
                await run_until(ana, 2026, 6, 10, 19, 30)
                assert len(cards(it.message for it in ana.facts("message.sent") if not it.prompted)) == 1, point
                assert len(ana.facts("standing.fired")) == 1
            else:
                assert len(cards(heard)) == 1
                break
    assert point >= 5


async def test_an_occurrence_that_a_crash_left_unshown_past_its_time_is_not_asked_about(rig, ana):
    await save(ana, commute())
    rig.set_time(2026, 6, 10, 19, 0)
    [check] = await rig.scheduler.take()
    await rig.scheduler.run(check)
    rig.set_time(2026, 6, 11, 9, 0)
    await rig.restart()
    [notice] = await run_until(ana, 2026, 6, 11, 9, 1)
    assert "Sayso was not running" in notice.body


async def test_an_ordinary_ride_is_untouched_by_a_repeat_of_the_same_one(ana):
    await save(ana, commute())
    once = await ana.say("and one now", ride(pickup="home", dropoff="work"))
    assert once.card.operation == "book"
