"""A step that waits its turn, or its time, is never lost."""

import pytest

from sayso.scaffold.planning import ordering
from tests.rig import call, ride
from tests.scaffold.planning.trips import AT_SEVEN, CAR, DEFERRED_CAR, FLIGHT, HOTEL, confirm, said, steps

A_WEEK = 24 * 7 + 2


async def test_a_deferred_step_does_not_hold_up_the_next(rig, ana):
    await ana.say("Chicago", [FLIGHT, DEFERRED_CAR, HOTEL])
    assert (await confirm(ana, await ana.say("1"))).domain == "stay"


async def test_a_crash_after_a_receipt_is_not_reported_as_nothing_booked(rig, ana):
    await ana.say("Chicago", [FLIGHT, CAR])
    card = await ana.say("1")

    async def crash(request, forward):
        if request.url.path.endswith("/estimates"):
            raise KeyboardInterrupt
        return await forward(request)

    rig.network.meddle = crash
    with pytest.raises(KeyboardInterrupt):
        await confirm(ana, card)
    rig.network.meddle = None
    await rig.restart()
    await ana.handled()
    assert len(await rig.bookings()) == 1
    assert "booked nothing" not in said(ana.heard)


async def test_the_next_step_is_still_brought_up_after_a_crash_between_steps(rig, ana, monkeypatch):
    await ana.say("Chicago", [FLIGHT, CAR])
    card = await ana.say("1")

    async def crash(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(ordering, "carry_on", crash)
        with pytest.raises(KeyboardInterrupt):
            await confirm(ana, card)
    await rig.restart()
    await ana.handled()
    heard = list(ana.heard)
    await rig.wait(hours=A_WEEK)
    assert "ride" in [message.domain for message in heard + await ana.listen()]


async def test_the_next_step_is_brought_up_when_a_booking_thought_absent_turns_up(rig, ana):
    back = ride(pickup="home", dropoff="work", time="11pm", time_means="departure", plan="same")
    card = await ana.say("there and back", [AT_SEVEN, back])
    await rig.arm("lost-answer")
    await rig.arm("list-lag", seconds=900)
    await confirm(ana, card)
    await rig.wait(minutes=40)
    await rig.wait(hours=9)
    assert steps(ana)[1].state != "queued"


async def test_the_same_words_on_another_day_do_not_replace_a_deferred_ride(rig, ana):
    words = ride(pickup="JFK", dropoff="LGA", time="8am tomorrow", time_means="departure", provider="lyft")
    await ana.say("tomorrow at 8", words)
    rig.set_time(2026, 6, 11, 6, 30)
    await ana.say("/sample")
    await ana.say("and tomorrow at 8", words)
    await rig.wait(hours=2)
    assert "time to book" in said(await ana.listen())


async def test_a_ride_already_woken_is_deferred_again_when_its_flight_is_delayed(rig, ana):
    await ana.say("Chicago", [FLIGHT, DEFERRED_CAR])
    await confirm(ana, await ana.say("1"))
    rig.now = steps(ana)[1].deferral.wakes_at
    await rig.wait(5)
    await rig.arm("schedule-change")
    await ana.say("status", call("query", step=steps(ana)[0].id))
    await rig.wait(minutes=30)
    await ana.listen()
    await rig.wait(hours=4)
    assert "time to book" in said(await ana.listen())


async def test_a_deferred_ride_survives_an_outage_as_it_follows_its_flight(rig, ana):
    await ana.say("Chicago", [FLIGHT, DEFERRED_CAR])
    await confirm(ana, await ana.say("1"))
    await rig.arm("schedule-change")
    await ana.say("status", call("query", step=steps(ana)[0].id))
    await rig.arm("outage", seconds=30)
    await rig.wait(60)
    await ana.listen()
    await rig.wait(hours=24 * 9)
    assert "ride" in [message.domain for message in await ana.listen()]


async def test_a_deferred_ride_that_could_not_be_offered_in_time_is_reported_as_missed(rig, ana):
    await rig.arm("no-reservations", seconds=86400)
    await ana.say("at 7", ride(dropoff="home", time="7pm", time_means="departure", payment="work"))
    await rig.wait(hours=3, minutes=45)
    await rig.arm("outage", provider="uber", seconds=600)
    await rig.wait(hours=1)
    assert "missed" in said(await ana.listen())


async def test_forgetting_something_leaves_a_deferred_ride_standing(rig, ana):
    await ana.say("remember", call("remember", what="place", name="gym"))
    await ana.say("yes")
    await ana.say("at 7", ride(dropoff="home", time="7pm", time_means="departure", provider="lyft"))
    await ana.say("forget my gym", call("forget", ids=["place:gym"]))
    await ana.say("yes")
    await rig.wait(hours=5)
    assert "time to book" in said(await ana.listen())


async def test_abandoning_a_trip_asks_about_each_booking_once(rig, ana):
    await ana.say("Chicago", [FLIGHT, CAR])
    await confirm(ana, await confirm(ana, await ana.say("1")))
    await confirm(ana, await ana.say("cancel the trip", call("plan", drop=ana.plans[0].id)))
    await rig.wait(2)
    assert await ana.listen() == []


async def test_a_wish_for_the_cheapest_outlasts_a_wait_and_a_question(rig, ana):
    hotel = call("find_stay", then="cheapest", plan="same", near="Chicago", check_in="@flight.end")
    await ana.say("Chicago", [FLIGHT, hotel])
    await confirm(ana, await ana.say("1"))
    card = await ana.say("two nights")
    assert card.card.price.amount == min(offer.price.high.amount for offer in steps(ana)[1].search.offers)
    assert len(await rig.bookings()) == 1
