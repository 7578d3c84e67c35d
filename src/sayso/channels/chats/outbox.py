"""Takes a user's outbox to a platform, in order.

No platform takes an idempotency key, so a message whose answer is lost may show twice. Both copies have the same
buttons, and the gate lets only one press count.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Protocol
from weakref import WeakValueDictionary

from sayso.channels.chats import layout
from sayso.channels.chats.http import CallError
from sayso.channels.chats.rate_limit import Rate, RateLimiter, back_off_seconds, pause
from sayso.core import entries as facts
from sayso.core.entries import Entry
from sayso.core.messages import Message
from sayso.core.tracebacks import without_values
from sayso.scaffold.deps import Deps
from sayso.scaffold.inbound import invitations
from sayso.scaffold.inbound.connection import Connection
from sayso.scaffold.inbound.inbox import Route
from sayso.scaffold.render import access
from sayso.store import AsyncStore, Store, StoreError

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
    def __init__(self, deps: Deps, store: AsyncStore, platform: Platform) -> None:
        self.platform = platform
        self._store = store
        self._clock = deps.clock
        self._public_url = deps.public_url
        self._limiter = RateLimiter(deps.clock, platform.each_user, platform.overall)
        self._errands: set[asyncio.Task[None]] = set()
        self._unlogged: dict[str, int] = {}
        """Sent, but not yet logged as delivered. A full disk must not become a stream of repeats."""
        self._receiving: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Drop the errands that are left at the end."""
        try:
            yield
        finally:
            for errand in (errands := list(self._errands)):
                errand.cancel()
            await asyncio.gather(*errands, return_exceptions=True)

    def receiving(self, address: str) -> asyncio.Lock:
        """Return a lock to hold while storing what came from an address. No reply to it is sent meanwhile."""
        return self._receiving.setdefault(address, asyncio.Lock())

    @property
    def takes_errands(self) -> bool:
        return len(self._errands) < _MOST_ERRANDS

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

    async def deliver(self, user: str) -> bool:
        """Send what waits for this user, and say whether that was all."""
        try:
            while True:
                address, waiting = await self._store.read(self._waiting_for, user)
                if not (address and waiting):
                    return True
                await self._deliver(user, address, waiting[0])
        except Exception as error:
            if not isinstance(error, HeldError):
                logger.error("Cannot send on %s: %s", self.platform.name, explained(error), exc_info=if_a_bug(error))
            return False

    async def _deliver(self, user: str, address: str, entry: Entry) -> None:
        connection = Connection(self._store, user, Route(self.platform.name, address))
        try:
            parcels = () if self._unlogged.get(user) == entry.seq else await self._wrap(user, entry)
            for parcel in parcels:
                if not parcel.file and not await self._send(user, address, entry, parcel):
                    return
        except (HeldError, CallError) as error:
            if isinstance(error, HeldError) and self._clock() - entry.at < _HELD_FOR:
                raise
            not_told = facts.NotTold(message=entry.seq, reason=str(error))
            await connection.store.edit(lambda tx: tx.append(not_told))
            logger.warning("%s was not told something: %s.", user, error)
            return
        self._unlogged[user] = entry.seq
        await connection.delivered(entry.seq)
        del self._unlogged[user]
        for parcel in parcels:
            if parcel.file:
                await self._limiter.turn(address)
                with suppress(CallError):
                    if await self._store.read(self._reaches, user, address):
                        await self.platform.send(user, address, parcel)

    async def _wrap(self, user: str, entry: Entry) -> Sequence[Parcel]:
        if not isinstance(entry.fact, facts.Sent):
            return ()
        message = entry.fact.message
        if message.signs_in and self._public_url:
            code = await self._store.write(user, invitations.sign_in_code, user)
            message = access.with_the_link(message, f"{self._public_url}/join/{code}", invitations.SIGN_IN_LIFE)
        if self._clock() - entry.at > _LATE:
            message = layout.dated(message, entry.at, (await self._store.read(Store.state, user)).chat.local_zone)
        return self.platform.wrap(user, entry.seq, message)

    async def _send(self, user: str, address: str, entry: Entry, parcel: Parcel) -> bool:
        """False if, during a wait, the message stopped being ours to send there."""
        began, failures = self._clock(), 0
        while await self._is_next(user, address, entry):
            try:
                await self.platform.clear_the_way(user, address)
                await self._limiter.turn(address)
                if not await self._is_next(user, address, entry):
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

    async def _is_next(self, user: str, address: str, entry: Entry) -> bool:
        def is_next(store: Store) -> bool:
            where, waiting = self._waiting_for(store, user)
            if where == address and not self._reaches(store, user, address):
                raise HeldError("their chat is no longer linked")
            return where == address and any(it.seq == entry.seq for it in waiting)

        async with self.receiving(address):
            return await self._store.read(is_next)

    def _waiting_for(self, store: Store, user: str) -> tuple[str | None, list[Entry]]:
        return self._address_of(store, user), store.undelivered(user)

    def _reaches(self, store: Store, user: str, address: str) -> bool:
        return self._address_of(store, user) == address and store.identities.owner(self.platform.name, address) == user

    def _address_of(self, store: Store, user: str) -> str | None:
        chat = store.state(user).chat
        return chat.address if chat.channel == self.platform.name else None


def explained(error: Exception) -> str:
    """Only our own errors are known to quote no token, and none of a user's words."""
    return f"a bug ({type(error).__name__})" if if_a_bug(error) else str(error)


def if_a_bug(error: Exception) -> BaseException | None:
    """The error's frames, for `exc_info`, unless it is one that is to be expected."""
    return None if isinstance(error, StoreError | CallError) else without_values(error)
