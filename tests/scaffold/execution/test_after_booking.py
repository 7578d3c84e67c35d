"""Following a booking, and cancelling it."""

import httpx2
import pytest

from tests.rig import call, ride


@pytest.fixture
async def ana(rig):
    return await rig.user()


async def book(ana, **fields):
    card = await ana.say("a ride", ride(**{"dropoff": "home", **fields}))
    await ana.say("yes")
    return card.step


def cancel(step):
    return call("propose", step=step, operation="cancel")


async def operations(rig):
    return [(write["operation"], write["amount"]) for write in await rig.writes()][1:]


async def test_cancelling_has_its_own_card_with_the_fee(rig, ana):
    card = await ana.say("Cancel my ride", cancel(await book(ana)))
    assert "Fee: $0.00" in card.text
    assert (await operations(rig), ana.plans[0].state) == ([], "executed")
    assert (await ana.say("yes, cancel it")).title.startswith("Cancelled")
    assert (await operations(rig), ana.plans[0].state) == ([("cancel", "0.00")], "cancelled")


async def test_cancel_it_after_a_receipt_is_a_request_and_not_an_answer_to_the_old_card(rig, ana):
    step = await book(ana)
    assert (await ana.say("cancel it", cancel(step))).card.operation == "cancel"
    assert await operations(rig) == []


async def test_saying_no_to_a_cancel_card_keeps_the_booking(rig, ana):
    step = await book(ana)
    await ana.say("Cancel my ride", cancel(step))
    assert "stands" in (await ana.say("no")).text
    assert "Reference" in (await ana.say("how's it going", call("query", step=step))).text
    await rig.wait(minutes=3)
    assert (await operations(rig), ana.plans[0].state) == ([], "completed")


async def test_a_fee_that_appears_before_the_yes_is_asked_about_again(rig, ana):
    await rig.arm("late-driver")
    step = await book(ana)
    await rig.wait(60)
    await ana.say("Cancel my ride", cancel(step))
    await rig.wait(90)
    again = await ana.say("yes")
    assert "Fee: it was $0.00, and is now $5.00" in again.text
    assert await operations(rig) == []
    assert "Fee: $5.00" in (await ana.press(again.actions[0])).text
    assert await operations(rig) == [("cancel", "5.00")]


async def test_a_reservation_costs_a_fee_only_in_its_last_hour(rig, ana):
    step = await book(ana, time="7pm", time_means="departure")
    preview = call("query", step=step, operation="cancel")
    fees = []
    for hours in (2.5, 1):
        await rig.wait(hours=hours)
        await ana.say("what would cancelling cost?", preview, "That much.")
        fees.append(rig.model.prompts[-1].rounds[0].results[0]["offers"][0]["price"])
    assert fees == ["$0.00", "$5.00"]
    assert ana.step.proposal is None


async def test_a_ride_under_way_cannot_be_cancelled(rig, ana):
    step = await book(ana)
    card = await ana.say("Cancel my ride", cancel(step))
    await rig.wait(70)
    assert "can no longer be cancelled" in (await ana.press(card.actions[0])).text
    assert await operations(rig) == []


@pytest.mark.parametrize(("fault", "state"), [("lost-answer", "cancelled"), ("lost-request", "executed")])
async def test_a_plan_is_cancelled_only_when_the_provider_says_so(rig, ana, fault, state):
    step = await book(ana, time="7pm", time_means="departure")
    await ana.say("Cancel my ride", cancel(step))
    await rig.arm(fault)
    await ana.say("yes")
    await rig.wait(minutes=2)
    assert (len(await operations(rig)), ana.plans[0].state) == (1, state)


async def test_a_driver_who_cancels_leads_to_a_new_card_and_never_a_new_booking(rig, ana):
    await rig.arm("driver-cancels")
    await book(ana)
    await rig.wait(40)
    *_, card = await ana.listen()
    assert "driver cancelled" in card.text
    assert (card.kind, len(await rig.bookings())) == ("proposal", 1)
    await ana.press(card.actions[0])
    await rig.wait(minutes=3)
    assert (len(await rig.bookings()), [plan.state for plan in ana.plans]) == (2, ["completed"])


async def test_each_change_is_logged_before_its_notice_and_an_unchanged_poll_is_one_entry(rig, ana):
    await book(ana)
    start = rig.store.state("ana").seq
    await rig.wait(minutes=3)
    kinds = [entry.fact.kind for entry in rig.store.log("ana")][start:]
    news = [kind for kind in kinds if kind in ("booking.changed", "message.sent")]
    assert news == ["booking.changed", "message.sent"] * 4
    assert set(kinds) - set(news) == {"provider.called", "step.ended", "session.changed"}


async def test_watching_carries_on_after_a_restart_and_an_outage(rig, ana):
    await book(ana)
    await rig.arm("outage", seconds=600)
    await rig.restart()
    await rig.wait(minutes=9)
    assert ana.plans[0].state == "recovery"
    assert len([fact for fact in ana.facts("provider.called") if fact.error]) < 10  # it backs off
    await rig.wait(minutes=6)
    assert ana.plans[0].state == "completed"


async def test_an_unknown_status_is_shown_and_never_guessed_at(rig, ana):
    await book(ana)

    async def novel(request, forward):
        return httpx2.Response(200, json={"request_id": ana.step.booking.reference, "status": "teleporting"})

    rig.network.meddle = novel
    await rig.wait(minutes=5)
    assert ['"teleporting"' in message.text for message in await ana.listen()] == [True]
    assert ana.plans[0].state == "executed"


async def test_a_distant_reservation_is_polled_seldom(rig, ana):
    await book(ana, time="Friday 7pm", time_means="departure")
    await rig.wait(hours=24)
    assert 24 <= len([fact for fact in ana.facts("provider.called") if fact.function == "track"]) <= 32


async def test_a_ride_is_still_followed_while_its_cancellation_is_in_doubt(rig, ana):
    await ana.say("Cancel my ride", cancel(await book(ana)))
    await rig.arm("lost-request")
    await ana.say("yes")
    await rig.wait(15)
    assert "Plate" in (await ana.listen())[-1].text
    assert ana.plans[0].state == "recovery"


async def test_a_provider_that_stays_silent_is_mentioned_once(rig, ana):
    await book(ana)
    await rig.arm("outage", seconds=7200)
    await rig.wait(hours=1)
    assert ["no news" in message.text for message in await ana.listen()] == [True]


async def test_a_slow_reading_does_not_undo_a_later_one(rig, ana):
    step = await book(ana)
    await rig.wait(45)

    async def overtaken(request, forward):
        rig.network.meddle = None
        stale = await forward(request)
        rig.set_time(2026, 6, 10, 15, 1)
        await ana.say("where are we?", call("query", step=step))
        return stale

    rig.network.meddle = overtaken
    await rig.wait(10)
    assert [fact.booking.status for fact in ana.facts("booking.changed")] == ["accepted", "arriving", "in_progress"]
