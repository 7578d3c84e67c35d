from tests.rig import call, ride, rows
from tests.scaffold.monitor.standing.standing import (
    book,
    confirm,
    finta,
    meeting,
    run_until,
    save,
    saved,
    sent_at,
    shortcut,
    to_los_angeles,
)


def reminders(user, messages):
    return [sent_at(user, it) for it in messages if "It starts on" in it.body]


async def test_it_is_time_to_leave_as_long_before_as_the_domain_declares_and_the_card_says_that_is_assumed(ana):
    receipt = await book(ana, finta())
    card = await ana.say("Remind me when it's time to leave", call("remind", step=receipt.step))
    assert (rows(card)["When"].text, rows(card)["How long before"].source) == ("Fri 12 Jun, 6:30 pm EDT", "assumed")
    await ana.say("yes")
    assert reminders(ana, await run_until(ana, 2026, 6, 13, 12, 0)) == ["Fri 12 18:30"]
    assert not saved(ana)


async def test_a_receipt_offers_a_reminder_and_still_waits_for_no_answer(basic):
    ana = await basic.user()
    await ana.say("Table for two at Trattoria Finta on Friday at 7:30pm")
    receipt = await ana.say("yes")
    assert (receipt.is_aside, receipt.asks, receipt.choices) == (True, False, ())
    assert (await ana.press(shortcut(receipt, "Remind me"))).title == "Save this reminder?"


async def test_a_ride_for_now_offers_no_reminder(ana):
    assert [it.label for it in (await book(ana, ride(dropoff="home"))).shortcuts] == ["Repeat this"]


async def test_a_reminder_follows_a_change_of_its_booking(ana):
    receipt = await book(ana, meeting(when="2026-06-12"))
    await save(ana, call("remind", step=receipt.step, minutes_before=24 * 60))
    moved = await book(ana, meeting(step=receipt.step, when="2026-06-18"))
    [reminded] = reminders(ana, await run_until(ana, 2026, 6, 21, 0, 0))
    assert reminded.startswith("Wed 17")
    assert moved.step == receipt.step


async def test_a_reminder_follows_a_booking_that_replaces_its_own(ana):
    later = {"dropoff": "home", "time_means": "departure"}
    receipt = await book(ana, ride(time="2026-06-11T09:00", **later))
    await save(ana, call("remind", step=receipt.step))
    cancelling = await confirm(ana, await ana.say("make it noon", ride(step=receipt.step, time="2026-06-11T12:00")))
    assert "reminder" not in (await ana.press(cancelling.actions[0])).text
    assert reminders(ana, await run_until(ana, 2026, 6, 11, 11, 55)) == ["Thu 11 11:50"]


async def test_a_reminder_follows_a_flight_that_the_airline_moves_and_comes_for_each_leg(rig, ana):
    receipt = await book(ana, to_los_angeles(depart="2026-06-12", return_on="2026-06-13"))
    card = await ana.say("remind me", call("remind", step=receipt.step))
    await ana.say("yes")
    assert len(rows(card)["When"].text.split("; ")) == 2
    before = (await ana.say("/agenda")).agenda[0].occasion.starts_at
    await rig.arm("schedule-change")
    await run_until(ana, 2026, 6, 11, 12, 0)
    assert ((await ana.say("/agenda")).agenda[0].occasion.starts_at - before).total_seconds() == 3.5 * 3600
    assert len(reminders(ana, await run_until(ana, 2026, 6, 14, 12, 0))) == 2


async def test_a_reminder_goes_when_its_booking_is_cancelled(ana):
    receipt = await book(ana, finta())
    await save(ana, call("remind", step=receipt.step))
    cancelled = await book(ana, call("propose", step=receipt.step, operation="cancel"))
    assert "That ends your reminder" in cancelled.footer
    assert await run_until(ana, 2026, 6, 13, 12, 0) == []
    assert not saved(ana)


async def test_a_reminder_comes_in_quiet_hours_since_its_time_was_confirmed(ana):
    receipt = await book(ana, ride(dropoff="JFK", time="2026-06-11T05:00", time_means="departure"))
    await save(ana, call("remind", step=receipt.step, minutes_before=45))
    assert reminders(ana, await run_until(ana, 2026, 6, 11, 4, 30)) == ["Thu 11 04:15"]


async def test_a_second_reminder_of_one_booking_replaces_the_first(ana):
    receipt = await book(ana, finta())
    key = await save(ana, call("remind", step=receipt.step))
    assert await save(ana, call("remind", step=key, minutes_before=20)) == key
    assert reminders(ana, await run_until(ana, 2026, 6, 13, 12, 0)) == ["Fri 12 19:10"]


async def test_a_reminder_that_downtime_has_overtaken_is_not_given_as_if_in_time(rig, ana):
    train = await ana.say("my train", call("elsewhere", what="train to Boston", starts="2026-06-11T09:00"))
    await ana.press(train.actions[0])
    await save(ana, call("remind", step=train.step))
    rig.set_time(2026, 6, 11, 9, 20)
    assert "was not running when it was time to remind you" in (await run_until(ana, 2026, 6, 11, 9, 21))[-1].body


async def test_a_reminder_that_is_late_for_the_first_leg_is_not_promised_for_the_past(ana):
    receipt = await book(ana, to_los_angeles(depart="2026-06-12", return_on="2026-06-30"))
    card = await ana.say("a week before", call("remind", step=receipt.step, minutes_before=7 * 24 * 60))
    assert rows(card)["When"].text.startswith("Wed 10 Jun, 3:00 pm EDT; Tue 23 Jun")
