"""Several workers on one PostgreSQL database. `make simulate` does the same to real processes, with real kills."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import timedelta

import httpx2
import pytest
from sqlalchemy import text

from sayso.core import entries as facts
from sayso.core.messages import Kind, Message
from sayso.scaffold.inbound import invitations
from sayso.scaffold.inbound.connection import Connection
from sayso.service.channels import services_for
from sayso.service.runner import runner_for
from sayso.service.server import create_server
from sayso.store import StoreError
from tests.channels.chats.telegram_api import TelegramApi
from tests.channels.web.site import Site
from tests.link import link_to
from tests.postgres import cluster
from tests.rig import NEW_YORK, Rig, ride

HOME = ride(dropoff="home")


@pytest.fixture(autouse=True)
def in_a_hurry(monkeypatch):
    monkeypatch.setattr("sayso.service.runner.cluster._UPKEEP_SECONDS", 0.1)
    monkeypatch.setattr("sayso.service.runner.base._PAUSE_AFTER_FAILURE_SECONDS", 0.1)


@pytest.fixture
async def pair(postgres, tmp_path):
    """Two applications, with nothing in common but the database, the key and the sandbox."""
    url = postgres.new_database()
    async with AsyncExitStack() as stack:
        one = await stack.enter_async_context(Rig(tmp_path, database_url=url))
        other = Rig(tmp_path, database_url=url)
        other.network, other.control = one.network, one.control
        yield one, await stack.enter_async_context(other)


def sql(rig, statement):
    with rig.store.database.writing() as session:
        return session.run(text(statement))


def take_as_another_worker(rig, queue):
    """Register a worker that never does anything, and fetch a job for it."""
    [worker] = sql(rig, "SELECT * FROM procrastinate_register_worker_v1()")
    sql(rig, f"SELECT procrastinate_fetch_job_v2('{{{queue}}}', {worker['worker_id']})")
    return worker["worker_id"]


def holder_of(rig, lock):
    held = sql(rig, f"SELECT worker_id FROM procrastinate_jobs WHERE status = 'doing' AND lock = '{lock}'")
    return held[0]["worker_id"] if held else None


@asynccontextmanager
async def working(rig, *couriers, **settings):
    runner = runner_for(rig.app, rig.settings.but(**settings))
    async with runner.running(couriers):
        yield runner


async def health(rig, runner):
    async with httpx2.AsyncClient(transport=httpx2.ASGITransport(create_server(rig.app, runner))) as http:
        return await http.get("http://sayso/healthz")


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.02)


async def test_a_message_taken_by_one_worker_is_answered_through_another(pair):
    one, other = pair
    await one.user()
    other.model.answers.append(HOME)
    async with working(other):
        connection = await Connection.held(one.app.store, "ana", "test")
        for said, kind in (("home", "proposal"), ("yes", "receipt")):
            await connection.send(said)
            assert [message.kind async for message in connection.deliveries(until_idle=True)] == [kind]
    assert len(await one.bookings()) == 1


async def test_a_job_commits_with_its_message_or_not_at_all_and_holds_only_the_users_name(pair):
    rig, _ = pair
    ana = await rig.user(sample=False)
    with pytest.raises(LookupError), rig.store.edit("ana") as tx:
        tx.append(facts.Received(text="never mind"))
        raise LookupError
    await ana.connection.send("my secret plans")
    assert sql(rig, "SELECT args FROM procrastinate_jobs") == [{"args": {"user": "ana"}}]


async def test_a_message_whose_job_cannot_be_deferred_is_refused_with_the_cause(pair):
    rig, _ = pair
    ana = await rig.user(sample=False)
    sql(rig, "ALTER TABLE procrastinate_jobs ADD CONSTRAINT full_up CHECK (false)")
    with pytest.raises(StoreError, match=r"Cannot write to the database .*full_up"):
        await ana.connection.send("hello")
    assert not ana.busy


async def test_a_worker_takes_no_more_turns_than_its_limit_and_another_takes_the_rest(pair):
    one, other = pair
    users, thinking, may_answer = [await one.user(f"user{n}", sample=False) for n in range(5)], [], asyncio.Event()
    for rig in pair:

        async def think(prompt, rig=rig, think=rig.model.think):
            thinking.append(rig)
            await may_answer.wait()
            return await think(prompt)

        rig.model.think = think
        rig.model.answers += ["Hello."] * 5
    async with working(one, turns_at_once=2) as first, working(other, turns_at_once=2) as second:
        assert first.owns_the_work and second.owns_the_work
        for user in users:
            await user.connection.send("hello")
        await until(lambda: len(thinking) == 4)
        await asyncio.sleep(0.3)
        assert (thinking.count(one), thinking.count(other)) == (2, 2)
        may_answer.set()
        await until(lambda: not one.store.waiting_users())
    assert len(thinking) == 5


async def test_one_users_turns_stay_in_order_over_two_workers(pair):
    one, other = pair
    ana = await one.user()
    async with working(one), working(other):
        for _ in range(12):
            await ana.connection.send("/plans")
        await until(lambda: not ana.busy)
    turns = [it.fact for it in one.store.log("ana") if isinstance(it.fact, facts.TurnBegan | facts.TurnEnded)]
    assert [type(it) for it in turns] == [facts.TurnBegan, facts.TurnEnded] * 13
    assert [it.message for it in turns] == sorted(it.message for it in turns)


async def test_due_checks_go_on_when_the_worker_that_shared_them_out_leaves(pair):
    one, other = pair
    ana = await one.user()
    await ana.say("home", HOME)
    await ana.say("yes")
    async with AsyncExitStack() as leaving:
        await leaving.enter_async_context(working(one))
        await until(lambda: holder_of(one, "role in checks"))
        async with working(other) as runner:
            await leaving.aclose()
            one.now = other.now = one.now + timedelta(seconds=10)
            await until(lambda: runner.scheduler.reads)
    assert "driver is on the way" in (await ana.listen())[-1].text


async def test_a_dead_workers_turn_is_taken_once_its_heartbeat_has_stopped(pair):
    one, other = pair
    ana = await one.user()
    sql(one, "DELETE FROM procrastinate_jobs")
    await ana.connection.send("/plans")
    dead = take_as_another_worker(one, "turns")
    sql(one, f"UPDATE procrastinate_workers SET last_heartbeat = now() + '1 hour' WHERE id = {dead}")
    async with working(other):
        await asyncio.sleep(0.5)
        assert ana.busy
        sql(one, f"UPDATE procrastinate_workers SET last_heartbeat = now() - interval '9 seconds' WHERE id = {dead}")
        await until(lambda: not ana.busy)


async def test_a_message_whose_job_was_lost_is_still_answered(pair):
    one, other = pair
    ana = await one.user()
    await ana.connection.send("/plans")
    sql(one, "DELETE FROM procrastinate_jobs")
    async with working(other):
        await until(lambda: not ana.busy)


async def test_one_worker_polls_telegram_any_delivers_and_the_polling_passes_on(pair):
    one, other = pair
    one.store.ensure_user("ana", NEW_YORK.key)
    async with TelegramApi(lambda: one.now, by_webhook=False) as api, AsyncExitStack() as leaving:
        first, second = (
            services_for(rig.app, rig.settings.but(channels={"telegram": api.settings}))[0].courier for rig in pair
        )
        await leaving.enter_async_context(working(one, first))
        await until(lambda: api.holds_a_poll)
        async with working(other, second):
            api.queue(api.text(1001, invitations.invite(one.store, "ana")))
            await until(lambda: api.screens[1001] and not one.store.undelivered("ana"))
            assert api.calls.count("deleteWebhook") == 1  # with which each poller begins
            await leaving.aclose()
            shown, other.now = len(api.screens[1001]), other.now + timedelta(minutes=1)
            one.now = other.now
            api.queue(api.text(1001, "/plans"))
            await until(lambda: len(api.screens[1001]) > shown)
        assert (api.violations, api.calls.count("deleteWebhook")) == ([], 2)


async def test_news_whose_delivery_was_lost_is_still_sent(pair):
    rig, _ = pair
    rig.store.ensure_user("ana", NEW_YORK.key)
    invitations.join(rig.store, rig.app.deps, invitations.invite(rig.store, "ana"), "telegram", "1001")
    with rig.store.edit("ana") as tx:
        tx.append(facts.Sent(message=Message(kind=Kind.NOTICE, body="News")))
    sql(rig, "DELETE FROM procrastinate_jobs")
    async with TelegramApi(lambda: rig.now, by_webhook=False) as api:
        async with working(
            rig, services_for(rig.app, rig.settings.but(channels={"telegram": api.settings}))[0].courier
        ):
            await until(lambda: not rig.store.undelivered("ana"))
        assert api.screens[1001][-1].text == "News"


async def test_a_worker_that_was_taken_for_dead_gives_up_its_role(pair):
    rig, _ = pair
    async with working(rig) as runner:
        await until(lambda: holder_of(rig, "role in checks") and runner._ousted)
        with rig.store.database.writing() as session:  # in one step, so that it cannot take the role again
            session.run(text("DELETE FROM procrastinate_jobs"))
            session.run(text("INSERT INTO procrastinate_workers OVERRIDING SYSTEM VALUE VALUES (999, 'infinity')"))
            session.run(
                text(
                    "INSERT INTO procrastinate_jobs (queue_name, task_name, lock, status, worker_id)"
                    " VALUES ('checks', 'role', 'role in checks', 'doing', 999)"
                )
            )
        await until(lambda: not runner._ousted)


async def test_health_fails_while_a_turn_finds_no_worker_and_mends_with_it(pair, monkeypatch):
    monkeypatch.setattr("sayso.service.runner.base.STALLED_SECONDS", 1)
    rig, _ = pair
    ana, ben, may_answer = await rig.user(), await rig.user("ben"), asyncio.Event()

    async def think(prompt, think=rig.model.think):
        await may_answer.wait()
        return await think(prompt)

    rig.model.think = think
    rig.model.answers += ["Hello."] * 2
    async with working(rig, turns_at_once=1) as runner:
        await ana.connection.send("hello")
        await ben.connection.send("hello")
        await until(lambda: runner.is_stalled)
        assert (await health(rig, runner)).json() == {"status": "stalled"}
        may_answer.set()
        await until(lambda: not runner.is_stalled)
        assert (await health(rig, runner)).json() == {"status": "ok", "owns_the_work": True}


async def test_silent_connections_are_replaced_and_the_yes_books_once(postgres, tmp_path, monkeypatch):
    for kind in ("Connection", "AsyncConnection"):
        monkeypatch.setattr(f"sayso.store.postgres.{kind}.patience_seconds", 1)
    url, failures = postgres.new_database(), []
    with link_to(url) as link:
        async with Rig(tmp_path, database_url=url) as direct, Rig(tmp_path, database_url=link.url) as worker:
            worker.network.direct = direct.network.direct
            ana = await direct.user()
            await ana.say("home", HOME)
            async with runner_for(worker.app, worker.settings, lambda _, error: failures.append(error)).running():
                link.silence()
                await ana.connection.send("yes")
                assert [message.kind for message in await ana.listen()] == ["receipt"]
            assert len(await direct.bookings()) == 1
    assert any("did not answer within 1 seconds" in str(error) for error in failures)


async def test_an_idle_tab_asks_nothing_and_hears_of_another_workers_commit(postgres, tmp_path):
    url = postgres.new_database()
    with link_to(url) as link:
        link.asked = []
        async with (
            Rig(tmp_path, database_url=url) as other,
            Rig(tmp_path, database_url=link.url) as rig,
            Site(rig).on_a_socket() as site,
        ):
            ana = await site.user(sample=False)
            async with ana.listening() as heard:
                await heard()
                await until(lambda: any(b"LISTEN" in it for it in link.asked))
                await asyncio.sleep(0.6)
                link.asked.clear()
                await asyncio.sleep(1.5)
                assert [it for it in link.asked if len(it) > len(b"Q\0\0\0\5\0")] == []  # but for a ping
                with other.store.edit("ana") as tx:
                    tx.append(facts.Sent(message=Message(kind=Kind.NOTICE, body="News")))
                await heard(lambda update: "News" in "".join(update["items"]))
                other.store.identities.revoke("ana")
                assert await heard(lambda _: False) is None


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
async def test_the_service_rides_out_a_database_crash(tmp_path):
    with cluster() as database:
        async with Rig(tmp_path, database_url=database.new_database()) as rig:
            ana, failures = await rig.user(), []
            await ana.say("home", HOME)
            has_crashed = asyncio.Event()

            async def wait_for_the_crash(request, forward):
                await has_crashed.wait()
                return await forward(request)

            rig.network.meddle = wait_for_the_crash
            async with runner_for(rig.app, rig.settings, lambda _, error: failures.append(error)).running():
                await ana.connection.send("yes")
                database.crash()
                has_crashed.set()
                with pytest.raises(StoreError, match="Cannot"):
                    await ana.connection.send("not acknowledged")
                await until(lambda: failures)
                database.start()
                assert [message.kind for message in await ana.listen()] == ["receipt"]
            assert len(await rig.bookings()) == 1
