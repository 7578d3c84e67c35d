"""What the user hears of, and what it cost in the end."""

from datetime import timedelta

import pytest

from tests.rig import call
from tests.scaffold.booking import book, browser, configured, signed, uber_event


def wish(event, value="silent"):
    return call("rule", kind="notices", field=event, value=value)


async def test_everything_is_logged_and_only_what_is_wanted_is_told_once_even_after_a_restart(tmp_path):
    async with configured(tmp_path) as rig:
        ana = await rig.user()
        card = await ana.say("Stop telling me when the driver arrives", wish("the driver arrives"))
        assert "say nothing when the driver arrives" in card.text
        await ana.say("yes")
        await rig.restart()
        await book(ana)
        await rig.wait(20)
        await ana.listen()
        arriving = uber_event(ana, 2, status="arriving")
        for event in (uber_event(ana, 1, "driver_location"), arriving, arriving):
            await browser(rig).post(**signed("uber", event))
        await rig.wait(28)
        await rig.arm("driver-cancels")
        await rig.wait(20)
        [told] = await ana.listen()
        assert ("driver cancelled" in told.text, told.kind) == (True, "proposal")
        assert [fact.booking.status for fact in ana.facts("booking.changed")][-2:] == ["arriving", "driver_canceled"]
        assert [fact.worth_a_read for fact in ana.facts("provider.signalled")] == [False, True]


@pytest.mark.parametrize("provider", ["uber", "lyft"])
async def test_a_silent_event_can_be_asked_for_with_any_provider(rig, ana, provider):
    await ana.say("keep me posted", wish("location updates", "notify"))
    await ana.say("yes")
    await rig.arm("late-driver", seconds=200)
    await book(ana, provider=provider)
    await rig.wait(150)
    assert sum("min away" in message.text for message in await ana.listen()) >= 3


async def test_an_offer_can_be_turned_down_to_a_plain_notice(rig, ana):
    await ana.say("just tell me", wish("the driver cancels", "notify"))
    await ana.say("yes")
    await rig.arm("driver-cancels")
    await book(ana)
    await rig.wait(40)
    assert [message.kind for message in await ana.listen() if "cancelled" in message.text] == ["notice"]


async def test_an_override_takes_a_confirmation(rig, ana):
    await ana.say("hush", wish("the driver arrives"))
    await ana.say("no")
    await book(ana)
    await rig.wait(50)
    assert any("arriving" in message.text for message in await ana.listen())


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Stop telling me when the driver arrives.", "say nothing when the driver arrives"),
        ("don't notify me about flight delays", "say nothing when the airline changes it"),
        ("always tell me when the car's location changes", "just tell me when the car's location changes"),
        ("stop telling me about the weather", "Which news do you mean?"),
    ],
)
async def test_basic_mode_reads_an_override(basic, said, expected):
    ana = await basic.user(sample=False)
    assert expected in (await ana.say(said)).text


@pytest.mark.parametrize("provider", ["uber", "lyft"])
async def test_a_final_charge_that_comes_late_is_recorded_and_a_difference_is_pointed_out(rig, ana, provider):
    await rig.arm("dearer-ride")
    await rig.arm("late-receipt", seconds=600)
    await book(ana, provider=provider)
    quoted = ana.step.purchase.offer.price.high.amount
    await rig.wait(minutes=3)
    assert ana.plans[0].state == "completed"
    await ana.listen()
    await rig.wait(hours=1)
    [notice] = await ana.listen()
    [charge] = rig.store.charges("ana", rig.now - timedelta(1))
    assert f"${charge.amount.amount - quoted} more than" in notice.text
    assert "Toll $" in notice.text.partition("The receipt lists:")[2]
    assert (charge.final, rig.store.due_checks.tallies()) == (True, [])


async def test_a_charge_inside_the_range_is_no_difference(rig, ana):
    await book(ana, provider="lyft")
    await rig.wait(minutes=3)
    last = (await ana.listen())[-1]
    assert ("Charged: $" in last.text, "than" in last.text) == (True, False)


async def test_a_flight_that_the_airline_moves_can_be_accepted_through_the_gate(rig, ana):
    await ana.say("fly", call("find_flight", then="cheapest", destination="ORD", depart="Friday"))
    await ana.say("yes")
    await rig.arm("schedule-change")
    await rig.wait(hours=6)
    [notice] = await ana.listen()
    assert [action.label for action in notice.actions] == ["Accept it", "Cancel it"]
    card = await ana.say("accept it")
    assert (card.card.operation, len(await rig.writes())) == ("accept", 1)
    await rig.arm("lost-answer")
    await ana.say("yes")
    assert ([write["operation"] for write in await rig.writes()], ana.step.booking.status) == (
        ["create", "accept"],
        "confirmed",
    )
