"""Several workers on one PostgreSQL database. `make simulate` does the same to real processes, with real kills."""

import asyncio
from contextlib import AsyncExitStack
from datetime import timedelta

import pytest
from sqlalchemy import text

from sayso.scaffold.inbound.connection import Connection
from sayso.service.runner import Runner
from sayso.store import StoreError
from sayso.store.leases import Leases
from tests.postgres import cluster
from tests.rig import Rig, ride

HOME = ride(dropoff="home")


@pytest.fixture
async def pair(postgres, tmp_path):
    """Two applications, with nothing in common but the database, the key and the sandbox."""
    url = postgres.new_database()
    async with AsyncExitStack() as stack:
        one = await stack.enter_async_context(Rig(tmp_path, database_url=url))
        other = Rig(tmp_path, database_url=url)
        other.network, other.control = one.network, one.control
        yield one, await stack.enter_async_context(other)


def lapse_all(rig):
    with rig.store.database.writing() as session:
        session.run(text("UPDATE leases SET expires_at = 0"))


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.02)


async def test_a_message_taken_by_one_worker_is_answered_through_another(pair):
    one, other = pair
    await one.user()
    other.model.answers.append(HOME)
    async with Runner(other.app, other.settings.home).running():
        connection = await Connection.held(one.app.store, "ana", "test")
        for said, kind in (("home", "proposal"), ("yes", "receipt")):
            await connection.send(said)
            assert [message.kind async for message in connection.deliveries(until_idle=True)] == [kind]
    assert len(await one.bookings()) == 1


async def test_one_worker_leads_and_another_takes_over_as_soon_as_it_leaves(pair, monkeypatch):
    monkeypatch.setattr("sayso.service.ownership._HEARTBEAT_SECONDS", 0.1)
    first, second = (Runner(rig.app, rig.settings.home) for rig in pair)
    async with AsyncExitStack() as leaving:
        await leaving.enter_async_context(first.running())
        async with second.running():
            assert (first.owns_the_work, second.owns_the_work) == (True, False)
            await leaving.aclose()
            await until(lambda: second.owns_the_work)


async def test_a_dead_workers_turn_waits_for_its_lease_to_lapse_and_is_then_taken(pair):
    one, other = pair
    ana = await one.user()
    assert Leases(one.store.database, "dead").take("turns of ana")
    await ana.connection.send("/plans")
    async with Runner(other.app, other.settings.home).running():
        assert ana.busy
        lapse_all(one)
        await until(lambda: not ana.busy)


@pytest.mark.parametrize("paused_at", ["/estimates", "/trips"])
async def test_a_paused_worker_that_wakes_after_being_replaced_sends_and_says_nothing_more(pair, paused_at):
    one, other = pair
    ana = await one.user()
    await ana.say("home", HOME)
    paused, woken = asyncio.Event(), asyncio.Event()

    async def pause(request, forward):
        response = await forward(request)
        if request.url.path.endswith(paused_at) and not paused.is_set():
            paused.set()
            await woken.wait()
        return response

    one.network.meddle = pause
    await ana.connection.send("yes")
    sleeper = asyncio.create_task(one.app.handle_inbox("ana"))
    await paused.wait()
    one.now = other.now = one.now + timedelta(seconds=20)
    await other.app.handle_inbox("ana")
    before = one.store.state("ana").seq
    woken.set()
    await sleeper
    later = [(entry.fact.kind, entry.fact.function) for entry in one.store.log("ana", after=before)]
    assert (later, len(await one.writes())) == ([("provider.called", "book.send")] * (paused_at == "/trips"), 1)
    assert [message.kind for message in await ana.listen()] == ["receipt"]


async def test_a_rate_limit_is_one_for_all_workers(pair):
    each, ahead = timedelta(seconds=10), timedelta(minutes=1)
    assert [rig.store.rate_budget.take_reads("uber", 4, each, ahead) for rig in pair * 2] == [4, 2, 0, 0]


@pytest.mark.processes
async def test_the_service_rides_out_a_database_crash(tmp_path, monkeypatch):
    monkeypatch.setattr("sayso.service.runner._PAUSE_AFTER_FAILURE_SECONDS", 0.1)
    with cluster() as database:
        async with Rig(tmp_path, database_url=database.new_database()) as rig:
            ana, failures = await rig.user(), []
            await ana.say("home", HOME)
            async with Runner(rig.app, tmp_path, lambda _, error: failures.append(error)).running():
                await ana.connection.send("yes")
                database.crash()
                with pytest.raises(StoreError, match="Cannot"):
                    await ana.connection.send("not acknowledged")
                await until(lambda: failures)
                database.start()
                assert [message.kind for message in await ana.listen()] == ["receipt"]
            assert len(await rig.bookings()) == 1
