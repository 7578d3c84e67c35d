import asyncio
from datetime import timedelta

import pytest

from sayso.scaffold.inbound.inbox import BadMessageError
from sayso.service.runner import runner_for
from sayso.service.runner.embedded import owners_lock
from tests.channels.web.site import until
from tests.rig import ride

HOME = ride(dropoff="home")


async def next_message(user):
    async with asyncio.timeout(20):
        return await anext(user.connection.deliveries())


async def test_a_slow_provider_call_for_one_user_does_not_delay_another(rig):
    ana, ben = await rig.user(), await rig.user("ben")
    await ana.say("home", HOME)
    await ben.say("work", ride(dropoff="work"))
    ana_is_done = asyncio.Event()

    async def hold_bens_booking(request, forward):
        if b"Fifth Avenue" in request.content:
            await ana_is_done.wait()
        return await forward(request)

    rig.network.meddle = hold_bens_booking
    async with runner_for(rig.app, rig.settings).running():
        await ben.connection.send("yes")
        await ana.connection.send("yes")
        assert [message.kind for message in await ana.listen()] == ["receipt"]
        assert ben.busy
        ana_is_done.set()
        assert [message.kind for message in await ben.listen()] == ["receipt"]


async def test_waiting_messages_and_due_plans_are_taken_up_at_start(rig):
    ana = await rig.user()
    await ana.say("home", HOME)
    await ana.connection.send("yes")
    async with runner_for(rig.app, rig.settings).running():
        assert [message.kind for message in await ana.listen()] == ["receipt"]
        rig.now += timedelta(seconds=10)
        assert "driver is on the way" in (await next_message(ana)).text


async def test_one_runner_owns_the_work_and_another_takes_over_when_it_stops(rig):
    ana = await rig.user()
    first = runner_for(rig.app, rig.settings).running()
    await first.__aenter__()
    async with runner_for(rig.app, rig.settings).running():
        await ana.connection.send("/plans")
        assert len(await ana.listen()) == 1
        await first.__aexit__(None, None, None)
        await ana.connection.send("/plans")
        assert len(await ana.listen()) == 1


@pytest.mark.parametrize(("text", "cause"), [(" \n", "empty"), ("x" * 8001, "8,001 characters")], ids=["empty", "huge"])
async def test_a_message_that_cannot_be_taken_is_refused_with_the_cause(rig, text, cause):
    ana = await rig.user()
    with pytest.raises(BadMessageError, match=cause):
        await ana.connection.send(text)
    assert not ana.busy


async def test_a_process_is_stalled_when_the_one_that_holds_the_lock_does_no_work(rig, monkeypatch):
    monkeypatch.setattr("sayso.service.runner.base.STALLED_SECONDS", 1)
    waiting = runner_for(rig.app, rig.settings)
    (suspended := owners_lock(rig.settings.home)).acquire()
    async with waiting.running():
        await until(lambda: waiting.is_stalled)
        suspended.release()
        await until(lambda: waiting.owns_the_work and not waiting.is_stalled)
        async with (behind := runner_for(rig.app, rig.settings)).running():
            await asyncio.sleep(1.2)
            await until(lambda: not behind.is_stalled)
            assert not behind.owns_the_work


async def test_a_clock_that_steps_back_does_not_stop_the_watch(rig):
    ana = await rig.user()
    await rig.arm("late-driver")
    await ana.say("home", HOME)
    await ana.say("yes")
    await rig.wait(90)
    rig.now -= timedelta(minutes=1)
    before = rig.scheduler.reads.total()
    await rig.wait(30)
    assert 3 <= rig.scheduler.reads.total() - before <= 6
