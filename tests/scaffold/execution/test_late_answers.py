"""A write's answer is logged and used by whoever gets it, and an unknown outcome can always be ended."""

import asyncio

import pytest

from sayso.service.plugins import plug_ins, usable
from tests.rig import Rig, call, ride
from tests.store.damage import faults

HOME = ride(dropoff="home")


async def paused_with_the_answer(rig, user, path):
    """Confirm on a worker that stalls once the provider has answered, and is replaced. Returns how to wake it."""
    paused, woken = asyncio.Event(), asyncio.Event()

    async def pause(request, forward):
        if paused.is_set() and not woken.is_set():
            request.url = request.url.copy_with(path="/nowhere")  # so that no look-up finds the booking
        response = await forward(request)
        if request.method != "GET" and request.url.path.endswith(path) and not paused.is_set():
            paused.set()
            await woken.wait()
        return response

    async def wake():
        woken.set()
        await worker
        return await user.listen()

    rig.network.meddle = pause
    await user.connection.send("yes")
    worker = asyncio.create_task(rig.app.handle_inbox(user.name))
    await paused.wait()
    await user.handled()
    assert user.plans[0].state == "recovery"
    return wake


@pytest.mark.both_databases
async def test_a_replaced_worker_settles_its_claim_with_the_answer_that_it_got(rig):
    ana = await rig.user()
    await ana.say("home", HOME)
    wake = await paused_with_the_answer(rig, ana, "/trips")
    assert [message.kind for message in await wake()] == ["receipt"]
    [booking] = await rig.bookings()
    assert (ana.step.booking.reference, len(ana.facts("turn.ended")), faults(rig)) == (booking["id"], 3, [])


@pytest.mark.parametrize("word", ["did not go through", "it worked"])
async def test_an_answer_that_comes_after_the_users_word_is_followed_from_then_on(rig, word):
    ana = await rig.user()
    await ana.say("home", HOME)
    wake = await paused_with_the_answer(rig, ana, "/trips")
    await rig.wait(minutes=10)
    await ana.listen()
    await ana.say(word)
    await wake()
    await rig.wait(minutes=5)
    [booking] = await rig.bookings()
    assert (ana.step.booking.reference, ana.step.state, ana.step.history.doubts) == (booking["id"], "completed", ())


async def test_a_replaced_worker_logs_the_answer_to_a_hold_and_writes_no_more(rig):
    ana = await rig.user()
    await ana.say("a table", call("find_table", then="propose", time="Friday 7pm", party=2, cuisine="italian"))
    await ana.say("1")
    wake = await paused_with_the_answer(rig, ana, "/hold")
    await wake()
    [sent] = [fact for fact in ana.facts("provider.called") if fact.function == "book.send"]
    assert ("HELD" in sent.exchanges[-1].answer, len(await rig.writes())) == (True, 1)


@pytest.mark.parametrize("gone", [{"uber"}, {"uber", "lyft", "uber-app"}], ids=["its provider", "its whole domain"])
@pytest.mark.parametrize("choice", [1, 2])
async def test_the_user_can_settle_an_outcome_whose_provider_is_gone_and_then_be_erased(tmp_path, gone, choice):
    async with Rig(tmp_path) as rig:
        ana = await rig.user()
        await ana.say("home", HOME)
        await rig.arm("lost-request")
        await ana.say("yes")
        rig.adapters = [adapter for adapter in usable(plug_ins()) if adapter.name not in gone]
        await rig.restart()
        await rig.wait(minutes=2)
        assert ["Please check with them" in message.text for message in await ana.listen()] == [True]
        await ana.say("Keep looking")
        await rig.wait(hours=24 * 40)
        await ana.press((await ana.say("/plans")).actions[choice])
        assert ana.plans[0].state != "recovery"
        assert len(ana.facts("provider.called")) < 400
        rig.store.erase("ana")
        assert rig.store.users() == []
