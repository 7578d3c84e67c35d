"""A lock in the database holds up only those who need it, and never the event loop."""

import asyncio
import threading

import pytest

from sayso.store import Store, StoreError, UserStore, awaited
from tests.rig import ride
from tests.scaffold.booking import browser

HOME = ride(dropoff="home")


async def writing_behind_a_lock(user):
    """Return a task that has asked to store a message, and is waiting."""
    writing = asyncio.create_task(user.connection.send("/plans"))
    await asyncio.sleep(0)
    return writing


async def test_while_sqlite_is_locked_reads_go_on_and_health_fails_and_no_message_is_lost(rig, monkeypatch):
    monkeypatch.setattr(awaited, "_LOCKED_OUT_SECONDS", 0)
    ana, client = await rig.user(), browser(rig)
    with rig.store.database.writing():
        writing = await writing_behind_a_lock(ana)
        assert (await ana.connection.store.state()).chat.session.person.given_name == "Alex"
        assert ((await client.get("/healthz")).status_code, writing.done()) == (503, False)
    await writing
    assert (ana.busy, (await client.get("/healthz")).status_code) == (True, 200)


@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
async def test_on_postgres_a_user_whose_row_is_locked_holds_up_nobody_else(rig):
    ana, ben = await rig.user(), await rig.user("ben")
    with rig.store.edit("ana"):
        writing = await writing_behind_a_lock(ana)
        await ben.say("home", HOME)
        assert ((await ben.say("yes")).kind, writing.done()) == ("receipt", False)
    await writing
    assert ana.busy


@pytest.mark.both_databases
async def test_a_job_that_misses_its_deadline_is_an_error_that_says_so(rig, monkeypatch):
    ana = await rig.user()
    monkeypatch.setattr(awaited, "DEADLINE_SECONDS", 0.05)
    with rig.store.edit("ana"), pytest.raises(StoreError, match="did not answer within"):
        await ana.connection.send("/plans")


@pytest.mark.both_databases
async def test_a_users_messages_are_stored_in_the_order_that_they_were_sent(rig):
    ana, texts = await rig.user(), [f"message {number}" for number in range(20)]
    await asyncio.gather(*map(ana.connection.send, texts))
    assert [entry.fact.text for entry in rig.store.unhandled("ana")] == texts


async def test_a_caller_that_is_cancelled_does_not_overtake_its_own_job(rig):
    begun, may_end, ended = threading.Event(), threading.Event(), []

    def job(_):
        begun.set()
        ended.append(may_end.wait(60))

    caller = asyncio.create_task(rig.app.store.write("ana", job))
    await asyncio.to_thread(begun.wait, 60)
    caller.cancel()
    await rig.app.store.read(Store.users)
    was_done = caller.done()
    may_end.set()
    await asyncio.wait([caller])
    assert (was_done, caller.cancelled(), ended) == (False, True, [True])


async def test_no_part_of_a_booking_uses_the_database_on_the_event_loop(rig, monkeypatch):
    ana, threads, session = await rig.user(), set(), rig.store.database._session

    def noting_the_thread(*arguments):
        threads.add(threading.current_thread())
        return session(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(rig.store.database, "_session", noting_the_thread)
        await ana.say("home", HOME)
        await ana.say("yes")
        await rig.wait(minutes=3)
    assert ana.step.state == "completed"
    assert threads and threading.current_thread() not in threads


async def test_a_users_store_finds_nothing_of_anothers(rig):
    ana, _ = await rig.user(), await rig.user("ben", sample=False)
    button, plan = (await ana.say("home", HOME)).actions[0].id, ana.plans[0].id
    hers, his = (UserStore(rig.app.store, name) for name in ("ana", "ben"))
    assert await hers.plan(plan) and await hers.pressed(button)
    assert (await his.plan(plan), await his.pressed(button)) == (None, None)


async def test_a_database_error_is_logged_if_its_caller_was_cancelled(rig, caplog):
    may_end = threading.Event()

    def job(_):
        may_end.wait(60)
        raise StoreError("The disk is full.")

    caller = asyncio.create_task(rig.app.store.write("ana", job))
    await asyncio.sleep(0)
    caller.cancel()
    await asyncio.sleep(0)
    may_end.set()
    await asyncio.wait([caller])
    assert (caller.cancelled(), "The disk is full." in caplog.text) == (True, True)


async def test_a_read_that_a_write_overtakes_does_not_set_the_known_state_back(rig, monkeypatch):
    await rig.user()
    store, read = rig.store, rig.store.database.read
    store._cache.clear()

    def overtaken(statement, **values):
        rows = read(statement, **values)
        rig.move("ana", "web")
        return rows

    monkeypatch.setattr(store.database, "read", overtaken)
    assert (store.state("ana").chat.channel, store.last_known("ana").chat.channel) == ("test", "web")


async def test_a_write_that_was_given_up_on_before_it_began_never_runs(rig, monkeypatch):
    may_end, ran = threading.Event(), []
    ahead = asyncio.create_task(rig.app.store.write("ana", lambda _: may_end.wait(60)))
    await asyncio.sleep(0)
    with monkeypatch.context() as patch, pytest.raises(StoreError, match="did not answer within"):
        patch.setattr(awaited, "DEADLINE_SECONDS", 0.01)
        await rig.app.store.write("ana", lambda _: ran.append("overdue"))
    may_end.set()
    await asyncio.gather(ahead, rig.app.store.write("ana", lambda _: ran.append("next")))
    assert ran == ["next"]
