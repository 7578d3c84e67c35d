"""Listing and removing standing requests, and what is refused."""

from datetime import timedelta

import pytest

from sayso.core.entries import Admitted
from sayso.reports.agenda import item_as_json
from tests.rig import call
from tests.scaffold.monitor.standing.standing import (
    book,
    commute,
    finta,
    run_until,
    save,
    saved,
    shortcut,
    to_los_angeles,
)


async def refusal(user, answer):
    """What the model is told, or else the user."""
    told = []

    def repeat_it(prompt):
        told.append(prompt.rounds[0].results[0]["error"])
        return "Sorry."

    await user.connection.send("please")
    message = await user.handled(answer, repeat_it, asked=False)
    user.rig.model.answers.clear()
    assert not message.confirm
    return told[0] if told else message.body


async def one_of_each(ana):
    receipt = await book(ana, finta())
    wishes = (commute(), to_los_angeles(then="watch", max_price="90 USD"), call("remind", step=receipt.step))
    return [await save(ana, wish) for wish in wishes]


async def test_each_kind_is_in_the_agenda_at_its_time(ana):
    await one_of_each(ana)
    listed = [item_as_json(it) for it in (await ana.say("/agenda")).agenda]
    assert [(it["starts_at"][5:16], it["standing"]) for it in listed] == [
        ("06-11T08:00", "to_be_booked_later"),
        ("06-12T18:30", "reminder"),
        ("06-12T19:30", "booked"),
        ("06-20T00:00", "watching"),
    ]


async def test_the_agenda_of_some_days_has_each_occurrence_in_them(ana):
    await save(ana, commute())
    agenda = (await ana.say("next week?", call("look", what="agenda", first="2026-06-15", last="2026-06-21"))).agenda
    assert [it.occasion.local_start.day for it in agenda] == [15, 16, 17, 18, 19]


async def test_they_are_listed_apart_from_the_rules_and_each_is_removed_through_a_card(basic):
    ana = await basic.user()
    await ana.say("Get me home")
    await ana.press(shortcut(await ana.say("yes"), "Repeat this"))
    await ana.say("every day")
    await ana.say("yes")
    assert (await ana.say("/rules")).body == "You have no rules."
    assert "every day at 3:0" in (await ana.say("/standing")).rows[0].text
    assert (await ana.say("1")).title == "Remove this repeat?"
    assert saved(ana)
    assert "Removed your repeat" in (await ana.say("yes")).body
    assert (await ana.say("/standing")).body == "You have no watches, repeats or reminders."


async def test_the_model_sees_them_by_id_and_can_ask_to_remove_one(rig, ana):
    keys = await one_of_each(ana)
    await ana.press((await ana.say("stop the rides", call("forget", ids=keys[:1]))).actions[0])
    assert list(rig.model.prompts[-1].snapshot.user.standing) == keys
    assert list(saved(ana)) == keys[1:]
    assert await run_until(ana, 2026, 6, 11, 12, 0) == []


@pytest.mark.both_databases
async def test_they_survive_a_restart_and_a_rebuild_and_go_with_the_user(rig, ana):
    await one_of_each(ana)
    await run_until(ana, 2026, 6, 11, 9, 0)
    rig.now += timedelta(days=30)
    due = rig.store.due_checks.due()
    await rig.restart()
    rig.store.rebuild("ana")
    assert sorted(rig.store.due_checks.due()) == sorted(due)
    assert len([it for it in due if ":" in it.step]) == 4
    rig.store.erase("ana")
    assert rig.store.due_checks.due() == []


async def test_nothing_fires_for_a_user_who_is_shut_out(rig, ana):
    await save(ana, commute())
    with rig.store.edit("ana") as tx:
        tx.append(Admitted(welcome=False))
    rig.now += timedelta(days=1)
    assert rig.store.due_checks.due() == []


@pytest.mark.parametrize(
    ("rule", "why"),
    [
        ("FREQ=MINUTELY;INTERVAL=30", "hourly at most"),
        ("FREQ=SECONDLY", "hourly at most"),
        ("FREQ=DAILY;BYHOUR=8;BYMINUTE=0,30", "hourly at most"),
        ("FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30", "never fires"),
        ("FREQ=DAILY;INTERVAL=0", "never fires"),
        ("FREQ=DAILY;COUNT=0", "never fires"),
        ("FREQ=WEEKLY;BYDAY=MO;UNTIL=20260612", "would never fire before its end on Fri 12 Jun 2026"),
        ("FREQ=DAILY;UNTIL=20260101", "Thu 1 Jan 2026, which has passed"),
        ("FREQ=DAILY;UNTIL=20261341", "no date"),
        ("FREQ=DAILY;UNTIL=20310101", "two years at most"),
        ("FREQ=DAILY;UNTIL=99991231T235959Z", "two years at most"),
        ("FREQ=WEEKLY;COUNT=5000", "two years at most"),
        ("every weekday", "A rule is like"),
        ("FREQ=DAILY;BYEASTER=1", "BYEASTER"),
    ],
)
async def test_a_rule_that_cannot_be_followed_is_refused_with_the_reason(ana, rule, why):
    assert why in await refusal(ana, commute(rule))
    assert not saved(ana)


async def test_a_saved_skip_is_listed_with_its_repeat(ana):
    repeat, *_ = await one_of_each(ana)
    await save(ana, call("schedule", id=repeat, skip=["2026-06-18"]))
    assert "It skips Thu 18 Jun" in (await ana.say("/standing")).text


async def test_what_cannot_be_done_to_a_saved_request_is_refused_with_the_reason(ana):
    repeat, watch, reminder = await one_of_each(ana)
    assert "nothing to skip on Sat 13 Jun" in await refusal(ana, call("schedule", id=repeat, skip=["2026-06-13"]))
    assert "has passed" in await refusal(ana, call("schedule", id=watch, until="2026-06-01"))
    assert "Only a repeat can" in await refusal(ana, call("schedule", id=watch, resume_on="2026-06-15"))
    assert "never saved" in await refusal(ana, call("schedule", id="repeat:NONE", until="2026-07-01"))
    assert "too late to remind you 1 week" in await refusal(ana, call("remind", step=reminder, minutes_before=10_080))
    assert "cannot repeat" in await refusal(ana, finta(then="watch", repeat="FREQ=WEEKLY"))
    assert "is no table" in await refusal(ana, finta(step=repeat))
    assert "no open step" in await refusal(ana, call("remind", step="pl_NONE.1"))
    assert "no step" in await refusal(ana, finta(then="watch", step="pl_NONE.1"))
    assert "like" in await refusal(ana, call("rule", kind="quiet", value="at night"))


async def test_the_twenty_first_is_refused_even_if_its_card_came_in_time(rig, ana):
    receipt = await book(ana, finta())
    early = await ana.say("and this", commute(dropoff="gym"))
    for minute in range(20):
        rig.now += timedelta(seconds=10)
        key = await save(ana, commute(time=f"2026-06-11T09:{minute:02}"))
    assert "You have 20 watches, repeats and reminders" in await refusal(ana, commute())
    assert "which is the limit" in (await ana.press(shortcut(receipt, "Remind me"))).body
    assert "which is the limit" in (await ana.press(early.actions[0])).body
    await save(ana, call("find_ride", step=key, time="10am"))
    assert len(saved(ana)) == 20


async def test_a_watch_whose_time_passed_while_its_card_waited_is_not_saved(rig, ana):
    card = await ana.say("watch it", finta(then="watch", time="2026-06-10T19:30"))
    rig.set_time(2026, 6, 10, 21, 0)
    assert "too late to save your watch" in (await ana.press(card.actions[0])).body
    assert not saved(ana)


async def test_a_reminder_whose_booking_was_cancelled_while_its_card_waited_is_not_saved(ana):
    receipt = await book(ana, finta())
    card = await ana.say("remind me", call("remind", step=receipt.step))
    await ana.press(
        (await ana.say("cancel the table", call("propose", step=receipt.step, operation="cancel"))).actions[0]
    )
    assert "only of something that is booked" in (await ana.press(card.actions[0])).body
    assert len(ana.facts("profile.edited")) == 0
