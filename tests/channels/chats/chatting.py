"""A channel as `sayso serve` runs it, between the rig and a stand-in for its platform."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import timedelta
from unittest.mock import patch

import httpx2

from sayso.channels.chats import outbox, rate_limit
from sayso.core import entries as facts
from sayso.core.messages import Kind, Message
from sayso.scaffold.inbound import invitations
from sayso.service.channels import services_for
from sayso.service.runner import runner_for
from sayso.service.runner.deliveries import Deliveries
from sayso.service.server import create_server
from tests.channels.chats.telegram_api import TelegramApi
from tests.channels.chats.whatsapp_api import WhatsAppApi
from tests.rig import NEW_YORK, Rig, ride

HOME = ride(dropoff="home")
ANA, BEN, STRANGER = 1001, 1002, 1999
NAMES = {ANA: "ana", BEN: "ben"}


async def until(holds):
    async with asyncio.timeout(60):
        while not holds():
            await asyncio.sleep(0.003)


async def cancel(task):
    task.cancel()
    await asyncio.wait([task])


@asynccontextmanager
async def chatting(home, way, database_url=None, **settings):
    async with Rig(home, public_url="https://sayso.example", database_url=database_url) as rig:

        def clock():
            return rig.now

        api = WhatsAppApi(clock) if way == "whatsapp" else TelegramApi(clock, by_webhook=way == "telegram webhook")
        async with api:
            chat = Chat(rig, api, settings)
            await chat.start()
            try:
                yield chat
            finally:
                await chat.stop()
        assert api.violations == []


class Chat:
    def __init__(self, rig, api, settings):
        self.rig, self.api, self.store = rig, api, rig.store
        self.table = api.settings | settings
        self._stack = AsyncExitStack()
        self._paused_until = {}

    async def start(self):
        settings = self.rig.settings.but(channels={self.api.channel: self.table})
        service = self.service = services_for(self.rig.app, settings)[0]
        server = create_server(self.rig.app, runner_for(self.rig.app, settings), [service])
        self.http = httpx2.AsyncClient(transport=httpx2.ASGITransport(server), base_url="https://sayso.example")
        for module in (outbox, rate_limit):
            self._stack.enter_context(patch.object(module, "pause", self._pause))
        self._stack.enter_context(patch.object(rate_limit, "_LONGEST_NAP_SECONDS", 0.003))
        tasks = asyncio.all_tasks()
        await self._stack.enter_async_context(service.running())
        self._outbox, self._deliveries = service.running.__self__, Deliveries(self.rig.app.store, service.courier)
        self._stack.push_async_callback(cancel, asyncio.create_task(self._deliveries.run()))
        await asyncio.sleep(0)
        self.loops = asyncio.all_tasks() - tasks

    async def _pause(self, clock, seconds, pause=rate_limit.pause):
        """The real pause, with a note of which task waits for what time."""
        self._paused_until[asyncio.current_task()] = clock() + timedelta(seconds=seconds)
        await pause(clock, seconds)

    def _needs_time_to_pass(self, task):
        return self._paused_until.get(task, self.rig.now) > self.rig.now

    async def at_rest(self):
        """Wait until all that can be sent has been, so that only the clock or a new message could bring more."""
        box = self._deliveries
        for _ in range(2):  # the second round begins only once the first has ended
            box._wake("nobody")
            await until(lambda: not box._woken.is_set())
        await until(lambda: all(map(self._needs_time_to_pass, [*box._lanes.values(), *self._outbox._errands])))

    async def stop(self):
        await self._stack.aclose()

    def tick(self, **span):
        self.rig.now += timedelta(**span)

    def invite(self, person):
        self.store.ensure_user(NAMES[person], NEW_YORK.key)
        return invitations.invite(self.store, NAMES[person])

    async def join(self, person, *, sample=True):
        await self.say(person, self.invite(person))
        if sample:
            await self.say(person, "/sample")

    async def push(self, *updates):
        """Returns once the channel has acknowledged them."""
        if self.api.by_webhook:
            for request in self.api.requests(updates):
                assert (await self.http.post(**request)).status_code == 200
        else:
            self.api.queue(*updates)
            await until(lambda: not self.api.waiting)

    async def turns(self, *answers):
        self.rig.model.answers.extend(answers)
        for user in self.store.waiting_users():
            await self.rig.app.handle_inbox(user)
        assert not self.rig.model.answers

    async def delivered(self, person):
        """Time passes only for a rate limit or a back-off, so a slow machine sees the same times as a quick one."""
        name, box = NAMES[person], self._deliveries
        async with asyncio.timeout(60):
            while self.store.undelivered(name):
                await asyncio.sleep(0.002)
                if self._needs_time_to_pass(box._lanes.get(name)) or name in box._resting:
                    self.tick(seconds=0.2)

    async def does(self, person, update, *answers):
        """Returns the last thing that the person is then shown, if anything."""
        before = len(self.api.screens[person])
        await self.push(update)
        await self.turns(*answers)
        await self.delivered(person)
        self.tick(seconds=3)
        return next(reversed(self.api.screens[person][before:]), None)

    async def say(self, person, text, *answers):
        return await self.does(person, self.api.text(person, text), *answers)

    async def tap(self, person, shown, place=0):
        return await self.does(person, self.api.tap(person, list(shown.buttons)[place]))

    def tell(self, person, *messages):
        """News, as from the monitor."""
        with self.store.edit(NAMES[person]) as tx:
            for it in messages:
                tx.append(facts.Sent(message=Message(kind=Kind.NOTICE, body=it) if isinstance(it, str) else it))

    async def shown(self, person, *messages):
        before = len(self.api.screens[person])
        self.tell(person, *messages)
        await self.delivered(person)
        return self.api.screens[person][before:]

    def texts(self, person):
        return [shown.text for shown in self.api.screens[person]]

    def facts(self, person, kind=None):
        return [entry.fact for entry in self.store.log(NAMES[person]) if kind in (None, entry.fact.kind)]

    def proposals(self, person):
        return [step.proposal for step in self.store.state(NAMES[person]).open_steps() if step.proposal]

    async def destinations(self):
        """Of the bookings that the provider holds."""
        return [booking["body"]["dropoff"]["address"].partition(",")[0] for booking in await self.rig.bookings()]
