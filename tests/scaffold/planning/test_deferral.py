"""What cannot be reserved is kept, and asked about when its time nears."""

import pytest

from tests.rig import call, ride, rows

AT_SEVEN = {"dropoff": "home", "time": "7pm", "time_means": "departure"}


@pytest.mark.parametrize("provider", ["lyft", "uber"])
async def test_it_is_quoted_and_asked_about_at_the_right_time_and_never_booked_unasked(rig, ana, provider):
    await rig.arm("no-reservations", seconds=86400)
    told = await ana.say("at 7", ride(**AT_SEVEN, provider=provider))
    assert ("can't reserve ahead" in told.text, "6:48 pm" in told.text, told.actions) == (True, True, ())
    await ana.say("yes")
    await ana.say("/new")
    await rig.restart()
    await rig.wait(hours=3, minutes=47)
    assert await ana.listen() == []
    await rig.wait(70)
    [card] = await ana.listen()
    assert (card.card.provider, rows(card)["time"].text, await rig.writes()) == (provider, "Now", [])
    await ana.press(card.actions[0])
    await rig.wait(minutes=30)
    assert (len(await rig.bookings()), ana.plans[0].state, ana.facts("step.missed")) == (1, "completed", [])


async def test_a_window_that_goes_by_unconfirmed_is_reported_once(rig, ana):
    await ana.say("at 7", ride(**AT_SEVEN, provider="lyft"))
    await rig.wait(hours=6)
    card, missed = await ana.listen()
    assert "was missed: it was not confirmed in time" in missed.text
    await ana.press(card.actions[0])
    assert await rig.writes() == []


async def test_a_window_that_went_by_while_sayso_was_down_is_reported_with_no_card(rig, ana):
    await ana.say("at 7", ride(**AT_SEVEN, provider="lyft"))
    rig.set_time(2026, 6, 10, 20, 0)
    await rig.wait(60)
    [missed] = await ana.listen()
    assert (missed.kind, "was not running" in missed.text) == ("error", True)


async def test_waking_a_little_late_still_offers_it(rig, ana):
    await ana.say("at 7", ride(**AT_SEVEN, provider="lyft"))
    rig.set_time(2026, 6, 10, 19, 5)
    await rig.wait(5)
    assert [message.kind for message in await ana.listen()] == ["proposal"]


async def test_an_arrival_time_wakes_it_early_enough_for_the_journey(rig, ana):
    await ana.say("by 9", ride(dropoff="JFK", time="9pm", time_means="arrival", provider="lyft"))
    rig.now = ana.step.deferral.wakes_at
    await rig.wait(2)
    [card] = await ana.listen()
    assert "min to spare" in rows(card)["arrive_by"].line


async def test_it_can_be_moved_or_dropped_while_it_waits(rig, ana):
    told = await ana.say("at 7", ride(**AT_SEVEN, provider="lyft"))
    assert "7:48 pm" in (await ana.say("make it 8", call("find_ride", step=told.step, time="8pm"))).text
    await ana.say("forget it", call("plan", drop=told.step))
    await rig.wait(hours=6)
    assert (await ana.listen(), ana.plans[0].state) == ([], "cancelled")
