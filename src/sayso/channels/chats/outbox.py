"""Takes each user's outbox to a platform, in order. Every user has a lane of their own, so none waits for another.

No platform takes an idempotency key, so a message whose answer is lost may show twice. Both copies have the same
buttons, and the gate lets only one press count.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Protocol

from sayso.channels.chats import layout
from sayso.channels.chats.http import CallError
from sayso.channels.chats.rate_limit import Rate, RateLimiter, back_off_seconds, pause
from sayso.core import entries as facts
from sayso.core.entries import Entry
from sayso.core.messages import Message
from sayso.core.tracebacks import without_values
from sayso.scaffold.deps import Deps
from sayso.scaffold.inbound.connection import Connection
from sayso.store import StoreError

_TICK_SECONDS = 0.25  # for what other processes write; our own commits wake us at once
_REST = timedelta(seconds=15)
_LATE = timedelta(minutes=5)
_RETRIED_FOR = timedelta(days=1)
_HELD_FOR = timedelta(days=7)
_MOST_ERRANDS = 100

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Parcel:
    """One call's worth of a message."""

    fields: Mapping[str, Any]
    file: tuple[str, bytes, str] | None = None
    """Its name, content and type. A file is an extra, without which the message still counts as delivered."""


class HeldError(Exception):
    """The user cannot be written to until they do something. The message says why."""


class Platform(Protocol):
    name: str
    each_user: Rate
    overall: Rate

    def wrap(self, user: str, seq: int, message: Message) -> Sequence[Parcel]: ...

    async def clear_the_way(self, user: str, address: str) -> None:
        """Raises `HeldError`, or `CallError`."""

    async def send(self, user: str, address: str, parcel: Parcel) -> None:
        """Raises `CallError`."""

    async def say(self, address: str, text: str) -> None:
        """To someone who is not a user."""


class Outbox:
    def __init__(self, deps: Deps, platform: Platform, owns_the_work: Callable[[], bool]) -> None:
        self.platform = platform
        self._store = deps.store
        self._clock = deps.clock
        self._owns_the_work = owns_the_work
        self._limiter = RateLimiter(deps.clock, platform.each_user, platform.overall)
        self._lanes: dict[str, asyncio.Task[None]] = {}
        self._errands: set[asyncio.Task[None]] = set()
        self._resting: dict[str, datetime] = {}
        self._unlogged: dict[str, int] = {}
        """Sent, but not yet logged as delivered. A full disk must not become a stream of repeats."""
        self._woken = asyncio.Event()

    @asynccontextmanager
    async def running(self, *beside: Callable[[], Coroutine[Any, Any, None]]) -> AsyncIterator[None]:
        self._store.listeners.append(self.wake)
        loops = [asyncio.create_task(job()) for job in (self._run, *beside)]
        try:
            yield
        finally:
            self._store.listeners.remove(self.wake)
            for task in (tasks := [*loops, *self._lanes.values(), *self._errands]):
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def wake(self, user: str, _entries: object = None) -> None:
        self._resting.pop(user, None)
        self._woken.set()

    @property
    def takes_errands(self) -> bool:
        return self._owns_the_work() and len(self._errands) < _MOST_ERRANDS

    def errand(self, call: Callable[[], Awaitable[object]]) -> None:
        """A courtesy that nothing waits for. It is tried once, or not at all."""

        async def run() -> None:
            with suppress(CallError):
                await call()

        if self.takes_errands:
            self._errands.add(task := asyncio.create_task(run()))
            task.add_done_callback(self._errands.discard)

    def tell_stranger(self, address: str, text: str) -> None:
        async def tell() -> None:
            await self._limiter.turn(address)
            await self.platform.say(address, text)

        self.errand(tell)

    async def _run(self) -> None:
        while True:
            self._woken.clear()
            try:
                self._dispatch()
            except StoreError as error:
                logger.error("%s", error)
            with suppress(TimeoutError):
                async with asyncio.timeout(_TICK_SECONDS):
                    await self._woken.wait()

    def _dispatch(self) -> None:
        if not self._owns_the_work():
            return
        now = self._clock()
        self._limiter.forget_the_idle()
        self._resting = {user: until for user, until in self._resting.items() if until > now}
        for user in self._store.awaiting_news(self.platform.name):
            if user not in self._lanes and user not in self._resting:
                self._lanes[user] = asyncio.create_task(self._in_lane(user))

    async def _in_lane(self, user: str) -> None:
        try:
            while (address := self._address_of(user)) and (waiting := self._store.undelivered(user)):
                await self._deliver(user, address, waiting[0])
        except HeldError:
            self._resting[user] = self._clock() + _REST
        except Exception as error:
            self._resting[user] = self._clock() + _REST
            logger.error("Cannot send on %s: %s", self.platform.name, explained(error), exc_info=if_a_bug(error))
        finally:
            del self._lanes[user]

    async def _deliver(self, user: str, address: str, entry: Entry) -> None:
        connection = Connection(self._store, user, self.platform.name, address)
        try:
            parcels = () if self._unlogged.get(user) == entry.seq else self._wrap(user, entry)
            for parcel in parcels:
                if not parcel.file and not await self._send(user, address, entry, parcel):
                    return
        except (HeldError, CallError) as error:
            if isinstance(error, HeldError) and self._clock() - entry.at < _HELD_FOR:
                raise
            connection.not_told(entry.seq, str(error))
            logger.warning("%s was not told something: %s.", user, error)
            return
        self._unlogged[user] = entry.seq
        connection.delivered(entry.seq)
        del self._unlogged[user]
        for parcel in parcels:
            if parcel.file:
                await self._limiter.turn(address)
                with suppress(CallError):
                    if self._address_of(user) == address and self._is_linked(user, address):
                        await self.platform.send(user, address, parcel)

    def _wrap(self, user: str, entry: Entry) -> Sequence[Parcel]:
        if not isinstance(entry.fact, facts.Sent):
            return ()
        message = entry.fact.message
        if self._clock() - entry.at > _LATE:
            message = layout.dated(message, entry.at, self._store.last_known(user).chat.local_zone)
        return self.platform.wrap(user, entry.seq, message)

    async def _send(self, user: str, address: str, entry: Entry, parcel: Parcel) -> bool:
        """False if, during a wait, the message stopped being ours to send there."""
        began, failures = self._clock(), 0
        while self._is_next(user, address, entry):
            try:
                await self.platform.clear_the_way(user, address)
                await self._limiter.turn(address)
                if not self._is_next(user, address, entry):
                    break
                await self.platform.send(user, address, parcel)
                return True
            except CallError as error:
                if not error.passing or self._clock() - began > _RETRIED_FOR:
                    raise
                failures += 1
                logger.warning("%s. Messages wait, and are tried again.", error)
                await pause(self._clock, max(error.wait_seconds, back_off_seconds(failures)))
        return False

    def _is_next(self, user: str, address: str, entry: Entry) -> bool:
        if self._address_of(user) != address:
            return False
        if not self._is_linked(user, address):
            raise HeldError("their chat is no longer linked")
        return any(it.seq == entry.seq for it in self._store.undelivered(user))

    def _is_linked(self, user: str, address: str) -> bool:
        return self._store.identities.owner(self.platform.name, address) == user

    def _address_of(self, user: str) -> str | None:
        chat = self._store.state(user).chat
        return chat.address if chat.channel == self.platform.name and self._owns_the_work() else None


def explained(error: Exception) -> str:
    """Only our own errors are known to quote no token, and none of a user's words."""
    return f"a bug ({type(error).__name__})" if if_a_bug(error) else str(error)


def if_a_bug(error: Exception) -> BaseException | None:
    """The error's frames, for `exc_info`, unless it is one that is to be expected."""
    return None if isinstance(error, StoreError | CallError) else without_values(error)
