"""The real application on a virtual clock, with a real database and the sandbox over HTTP. Only the model is played."""

import asyncio
import tempfile
from collections import deque
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo

import httpx2

from sayso.agent.reasoner import Thought
from sayso.core.entries import ToolCall
from sayso.sandbox import create_app
from sayso.scaffold.deps import random_id
from sayso.scaffold.inbound.connection import Connection
from sayso.scaffold.inbound.inbox import Route
from sayso.scaffold.monitor.scheduler import Scheduler
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.service.settings import Settings
from sayso.service.wiring import open_app
from sayso.store import Store, UserStore

NEW_YORK = ZoneInfo("America/New_York")
WEDNESDAY_AFTERNOON = datetime(2026, 6, 10, 15, 0, tzinfo=NEW_YORK)


def call(name, /, **arguments):
    return ToolCall(id=f"call_{name}", name=name, arguments=arguments)


def ride(then="propose", **fields):
    return call("find_ride", then=then, **fields)


class ScriptedModel:
    """Gives the answers it was handed, in order.

    An answer is words, a call, a list of those, an error to raise, or a function of the prompt that gives one.
    """

    name = "scripted"

    def __init__(self):
        self.answers = deque()
        self.prompts = []

    async def think(self, prompt):
        self.prompts.append(prompt)
        answer = self.answers.popleft()
        answer = answer(prompt) if callable(answer) else answer
        if isinstance(answer, Exception):
            raise answer
        parts = answer if isinstance(answer, list) else [answer]
        text = "".join(part for part in parts if isinstance(part, str))
        return Thought(text, tuple(part for part in parts if isinstance(part, ToolCall)))


class Network(httpx2.AsyncBaseTransport):
    """The way to the sandbox. A test may set `meddle` to stand between a request and its answer."""

    def __init__(self, app):
        self.direct = httpx2.ASGITransport(app)
        self.meddle = None

    async def handle_async_request(self, request):
        if self.meddle:
            return await self.meddle(request, self.direct.handle_async_request)
        return await self.direct.handle_async_request(request)


def neck_and_neck(racers):
    """Return a `meddle` that holds the first requests until that many are under way, which makes a race certain."""
    arrived, all_here = [], asyncio.Event()

    async def hold(request, forward):
        arrived.append(request)
        if len(arrived) == racers:
            all_here.set()
        async with asyncio.timeout(60):
            await all_here.wait()
        return await forward(request)

    return hold


@cache
def empty_database():
    """Migrated once, since that takes longer than most tests."""
    with tempfile.TemporaryDirectory() as folder:
        Store.open(Path(folder), datetime.now).close()
        return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


class Rig:
    def __init__(self, home, *, scripted=True, adapters=None, sandbox_file=None, tool_servers=None, **settings):
        if not (Store.exists(home) or settings.get("database_url")):
            home.mkdir(exist_ok=True)
            for name, content in empty_database().items():
                (home / name).touch(0o600)
                (home / name).write_bytes(content)
        self.now = WEDNESDAY_AFTERNOON.astimezone(UTC)
        self.model = ScriptedModel() if scripted else None
        self.settings = Settings(home=home, **{"embedding_model": "off", **settings})
        self.adapters, self.new_id, self.offload = adapters, random_id, None
        self.network = Network(create_app(sandbox_file, lambda: self.now))
        self.control = httpx2.AsyncClient(transport=self.network.direct, base_url="http://sandbox/control")
        self.tool_servers, self.people = tool_servers, {}
        self._stack = AsyncExitStack()

    async def __aenter__(self):
        opening = open_app(
            self.settings,
            clock=lambda: self.now,
            new_id=self.new_id,
            model=self.model,
            adapters=self.adapters,
            sandbox_transport=self.network,
            offload=self.offload,
            tool_servers=self.tool_servers,
        )
        self.app = await self._stack.enter_async_context(opening)
        self.store, self.scheduler = self.app.store.blocking, Scheduler(self.app.deps, self.app.store)
        for person in self.people.values():
            person.connection = await self.app.hold(person.name, NEW_YORK.key, "test")
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()

    async def restart(self):
        await self.__aexit__()
        await self.__aenter__()

    async def user(self, name="ana", *, sample=True):
        person = self.people[name] = User(self, name, await self.app.hold(name, NEW_YORK.key, "test"))
        if sample:
            await person.say("/sample")
        return person

    def connection(self, user, channel, address=None):
        """As a network channel has, which takes the conversation over only when a message comes by it."""
        return Connection(self.app.store, user, Route(channel, address))

    def move(self, user, channel, address=None):
        with self.store.edit(user) as tx:
            Route(channel, address).enter(tx)

    def work(self, user):
        return UnitOfWork(self.app.deps, UserStore(self.app.store, user), known=self.store.state(user))

    def set_time(self, *local):
        self.now = datetime(*local, tzinfo=NEW_YORK).astimezone(UTC)

    async def wait(self, seconds=0, *, minutes=0, hours=0):
        """Let time pass, with the monitor running."""
        span = timedelta(seconds=seconds, minutes=minutes, hours=hours)
        until, tick = self.now + span, max(span / 300, timedelta(seconds=1))
        while self.now < until:
            self.now = min(self.now + tick, until)
            for check in await self.scheduler.take():
                await self.scheduler.run(check)

    async def arm(self, fault, **details):
        (await self.control.post("/faults", json={"name": fault, **details})).raise_for_status()

    async def writes(self):
        """Every state-changing call that the provider received."""
        return (await self.control.get("/ledger")).json()["writes"]

    async def bookings(self):
        return [write for write in await self.writes() if write["operation"] == "create" and write["took_effect"]]


class User:
    def __init__(self, rig, name, connection):
        self.rig, self.name, self.connection = rig, name, connection
        self.heard = []
        """What the last `say`, `press` or `listen` delivered."""

    async def say(self, text, *answers, key=None):
        """Send a message and return the last reply. `answers` are what a scripted model gives, and it must be asked."""
        await self.connection.send(text, key)
        return await self.handled(*answers)

    async def press(self, action, *answers):
        await self.connection.press(action if isinstance(action, str) else action.id)
        return await self.handled(*answers)

    async def handled(self, *answers, asked=True):
        """Without `asked`, the model's answers may be left unused."""
        if self.rig.model:
            self.rig.model.answers.extend(answers)
        await self.rig.app.handle_inbox(self.name)
        assert not (asked and self.rig.model and self.rig.model.answers)
        await self.listen()
        if any("went wrong on my side" in message.body for message in self.heard):
            raise AssertionError(self.facts("scaffold.faulted")[-1].error)
        return self.heard[-1] if self.heard else None

    async def listen(self):
        self.heard = [message async for message in self.connection.deliveries(until_idle=True)]
        return self.heard

    @property
    def busy(self):
        return bool(self.rig.store.unhandled(self.name))

    @property
    def plans(self):
        """Newest first."""
        return list(self.rig.store.plans(self.name))

    @property
    def step(self):
        """The newest plan's first step."""
        return next(iter(self.plans[0].steps.values()))

    @property
    def log_text(self):
        return "".join(entry.fact.model_dump_json() for entry in self.rig.store.log(self.name))

    def facts(self, kind):
        return [entry.fact for entry in self.rig.store.log(self.name) if entry.fact.kind == kind]


def rows(message):
    """A card's values, by field name."""
    return {row.name or row.label: row for row in message.rows}
