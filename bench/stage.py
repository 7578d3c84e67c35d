"""What the benchmarks share: the real scaffold, a scripted model, and a ride provider that is plain functions."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any

import httpx2

from sayso import kit
from sayso.agent.reasoner import Prompt, Thought
from sayso.core.entries import ToolCall
from sayso.core.messages import Message
from sayso.domains.ride import RIDE
from sayso.scaffold.inbound.connection import Connection
from sayso.service.settings import Settings
from sayso.service.wiring import App, open_app

ZONE = "America/New_York"


class Model:
    """Asks for a ride home: now, or at the time that the message gives."""

    name = "scripted"

    def __init__(self, seconds: float = 0) -> None:
        self.seconds, self.calls, self.last = seconds, 0, None

    async def think(self, prompt: Prompt) -> Thought:
        self.calls, self.last = self.calls + 1, prompt
        if self.seconds:
            await asyncio.sleep(self.seconds)
        when = {"time": prompt.message, "time_means": "departure"} if prompt.message.startswith("in ") else {}
        when |= {"pickup": "work"} if "from work" in prompt.message else {}
        if prompt.message == "no quiet hours":
            return Thought(calls=(ToolCall(name="rule", arguments={"kind": "quiet", "value": "none"}),))
        if "for a dollar" in prompt.message:
            when |= {"time": prompt.message.removesuffix(" for a dollar"), "max_price": "1 USD", "then": "watch"}
        goal = "list" if "options" in prompt.message else "propose"
        return Thought(calls=(ToolCall(name="find_ride", arguments={"then": goal, "dropoff": "home", **when}),))


async def _search(call: kit.Call[Any]) -> kit.Offers:
    offers = (
        kit.Offer(
            key=f"offer-{number}",
            title=f"Car {number}",
            price=kit.Price.exactly(kit.Money.of(42 + number, "USD")),
            expires_at=call.now + timedelta(minutes=2),
        )
        for number in range(3)
    )
    return kit.Offers(items=tuple(offers))


async def _quote(_: kit.Call[Any], offer: kit.Offer) -> kit.Offer:
    return offer


async def _send(call: kit.Call[Any], _: kit.Offer, attempt: kit.Attempt) -> kit.Booking:
    await call.http.write(kit.Request("POST", "http://sandbox.invalid/rides", json={"memo": attempt.key}))
    return kit.Booking(reference=attempt.key, status="booked", stage=kit.Stage.BOOKED, summary="It's booked.")


async def _look_up(*_: object) -> kit.Lookup:
    return kit.Lookup()


async def _track(call: kit.Call[Any]) -> kit.Booking:
    return call.booked.but(status="done", stage=kit.Stage.COMPLETED, summary="You've arrived.")


PLAIN = kit.Adapter(
    name="plain",
    title="Plain",
    domain=RIDE,
    account=kit.Account,
    sandbox=lambda _: kit.Account(mode=kit.Mode.SANDBOX, payments=(kit.Grant(id="card", label="Card", users=("*",)),)),
    mutations={
        "book": kit.Mutation(
            search=_search, quote=_quote, send=_send, look_up=_look_up, action_class=kit.ActionClass.REVERSIBLE
        )
    },
    track=_track,
    phases={"booked": kit.Phase(stale_after=timedelta(seconds=10))},
)


@asynccontextmanager
async def stage(home: Path, *, plain: bool = True, url: str | None = None, **options: Any) -> AsyncIterator[App]:
    """With `plain` the provider costs next to nothing, as the peers' does. Without, it is the bundled sandbox."""
    if plain:
        options |= {"adapters": [PLAIN], "sandbox_transport": httpx2.MockTransport(lambda _: httpx2.Response(200))}
    async with open_app(Settings(home=home, embedding_model="off", database_url=url), **options) as app:
        yield app


async def sample_user(app: App, name: str) -> Connection:
    connection = await app.hold(name, ZONE, "bench")
    await say(app, connection, "/sample")
    return connection


async def say(app: App, connection: Connection, *texts: str) -> Message:
    """Each through the inbox, a turn and the outbox. Returns the last reply."""
    for text in texts:
        await connection.send(text)
        await app.handle_inbox(connection.user)
        replies = [message async for message in connection.deliveries(until_idle=True)]
    return replies[-1]
