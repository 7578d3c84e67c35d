"""Where a booking cannot be changed, a new one is made and then the old one is cancelled."""

from datetime import timedelta

from tests.rig import call, ride
from tests.scaffold.planning.trips import AT_SEVEN, CAR, FLIGHT, confirm, said, steps


async def ask_for_nine(user):
    await confirm(user, await user.say("at 7", AT_SEVEN))
    return await user.say("make it 9", call("find_ride", step=user.step.id, time="9pm"))


async def test_a_replacement_that_must_wait_says_that_the_old_booking_stands(rig, ana):
    await confirm(ana, await ana.say("at 7", AT_SEVEN))
    await rig.arm("no-reservations", seconds=86400)
    told = await ana.say("make it 9", call("find_ride", step=ana.step.id, time="9pm"))
    assert "7:00 pm" in told.text


async def test_a_replaced_booking_that_falls_through_is_not_offered_again(rig, ana):
    await confirm(ana, await ask_for_nine(ana))
    await rig.wait(hours=3, minutes=40)
    await rig.arm("driver-cancels", seconds=3600)
    await rig.wait(minutes=22)
    assert [message for message in await ana.listen() if message.card and message.card.operation == "book"] == []


async def test_a_replacement_that_turns_up_late_is_reported_as_a_second_booking(rig, ana):
    card = await ask_for_nine(ana)
    await rig.arm("lost-answer")
    await rig.arm("list-lag", seconds=900)
    await confirm(ana, card)
    await rig.wait(minutes=40)
    assert "both" in said(await ana.listen())
    assert [step.state for step in steps(ana)] == ["executed", "executed"]


async def test_a_later_step_can_be_tied_to_a_replacement(rig, ana):
    await confirm(ana, await confirm(ana, await ask_for_nine(ana)))
    back = ride(pickup="home", dropoff="work", time=f"@{steps(ana)[1].id}.end +1h")
    assert "1 h after the end of your ride" in (await ana.say("and back an hour later", back)).text


async def test_once_the_old_booking_is_cancelled_no_card_says_that_it_stands(rig, ana):
    await ana.say("Chicago", [FLIGHT, CAR])
    await confirm(ana, await confirm(ana, await ana.say("1")))
    card = await ana.say("an XL", call("find_ride", step=steps(ana)[1].id, product="xl"))
    await confirm(ana, await confirm(ana, card))
    rig.now = steps(ana)[2].booking.starts_at - timedelta(minutes=15)
    await rig.arm("driver-cancels", seconds=3600)
    await rig.wait(minutes=17)
    again = (await ana.listen())[-1]
    assert (again.card.operation, "stands until" in again.text) == ("book", False)


async def test_moving_what_the_user_booked_themselves_counts_its_cost_once(rig, ana):
    await ana.say("a massage", call("find_service", then="propose", service="massage", when="Monday"))
    for text in ("I booked it", "3pm", "$80"):
        await ana.say(text)
    await ana.say("I moved it to Tuesday", call("find_service", step=ana.step.id, when="Tuesday"))
    assert (await ana.say("I booked it")).kind == "question"
    await rig.wait(hours=24 * 7)
    assert sum(charge.amount.amount for charge in rig.store.charges("ana", rig.now.replace(year=2000))) == 80
