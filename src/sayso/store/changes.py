"""Wakes whoever is waiting for news of a user, such as a browser's tab. Waiting costs them no queries.

This process's own commits wake them at once. Another's are heard by notification on PostgreSQL. SQLite has none, so
there one query looks for all who wait.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import text

from sayso.core.entries import Entry
from sayso.core.errors import StoreError
from sayso.store.database import Row
from sayso.store.jobs import CHANGES, is_news
from sayso.store.store import Store

_POLL_SECONDS = 0.2
_RETRY_SECONDS = 1
_QUIET_SECONDS = 5
_HEADS = text(
    "SELECT name, seq, (SELECT group_concat(hex(fingerprint)) FROM identities WHERE owner = name) AS identities"
    " FROM users WHERE name IN (SELECT value FROM json_each(:names))"
)


class Wakeup(asyncio.Event):
    """An event that is cleared by waiting for it, so that wake-ups which come together count as one."""

    async def within(self, seconds: float | None) -> bool:
        """Wait for it, and say whether it came in time."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.wait()
        was_woken = self.is_set()
        self.clear()
        return was_woken


class Watcher:
    """Call it to wait until there may be something new since it last returned. It says whether that came in time."""

    def __init__(self, on_waiting: Callable[[], None]) -> None:
        self.seen = 0
        self._woken, self._on_waiting = Wakeup(), on_waiting

    async def __call__(self, seconds: float | None = None) -> bool:
        if not self._woken.is_set():
            self._on_waiting()
        return await self._woken.within(seconds)

    def wake(self, seq: int = 0) -> None:
        if not 0 < seq <= self.seen:
            self.seen = max(seq, self.seen)
            self._woken.set()


class Changes:
    def __init__(self, store: Store, read: Callable[..., Awaitable[list[Row]]]) -> None:
        self._store, self._read = store, read
        self._watchers: dict[str, list[Watcher]] = {}
        self._loop: asyncio.AbstractEventLoop | None = None
        self._hearing: asyncio.Task[None] | None = None
        store.listeners.append(self._on_commit)
        store.identities.on_revoking = self._wake_from_a_thread

    @contextmanager
    def watching(self, user: str) -> Iterator[Watcher]:
        self._loop = asyncio.get_running_loop()
        self._watchers.setdefault(user, []).append(watcher := Watcher(self._start_hearing))
        try:
            yield watcher
        finally:
            self._watchers[user].remove(watcher)
            if not self._watchers[user]:
                del self._watchers[user]

    def close(self) -> None:
        if self._hearing:
            self._hearing.cancel()

    def _on_commit(self, user: str, entries: list[Entry]) -> None:
        if is_news(entries):
            self._wake_from_a_thread(user, entries[-1].seq)

    def _wake_from_a_thread(self, user: str, seq: int = 0) -> None:
        if self._loop and user in self._watchers:
            self._loop.call_soon_threadsafe(self._wake, user, seq)

    def _wake(self, user: str, seq: int = 0) -> None:
        for watcher in self._watchers.get(user, ()):
            watcher.wake(seq)

    def _wake_all(self) -> None:
        for user in self._watchers:
            self._wake(user)

    def _start_hearing(self) -> None:
        if self._hearing is None or self._hearing.done():
            self._hearing = asyncio.create_task(self._listen() if self._store.database.is_shared else self._poll())

    async def _poll(self) -> None:
        identities: dict[str, str] = {}
        while self._watchers:
            await asyncio.sleep(_POLL_SECONDS)
            try:
                heads = await self._read(_heads_of, list(self._watchers))
            except StoreError:
                self._wake_all()  # so that each meets the error for itself
                continue
            for head in heads:
                self._wake(head["name"], head["seq"] if identities.get(head["name"]) == head["identities"] else 0)
            identities = {head["name"]: head["identities"] for head in heads}

    async def _listen(self) -> None:
        import psycopg  # an optional dependency

        from sayso.store import postgres

        while True:
            with suppress(psycopg.Error):
                options = {**self._store.database.address, **postgres.OPTIONS}
                async with await postgres.AsyncConnection.connect(autocommit=True, **options) as connection:
                    await connection.execute(f"LISTEN {CHANGES}")
                    self._wake_all()  # for whatever came before
                    while True:
                        async for notice in connection.notifies(timeout=_QUIET_SECONDS):
                            seq, _, user = notice.payload.partition(" ")
                            self._wake(user, int(seq))
                        await connection.execute("")  # which fails if the connection has gone silent
            await asyncio.sleep(_RETRY_SECONDS)
            self._wake_all()


def _heads_of(store: Store, users: list[str]) -> list[Row]:
    return store.database.read(_HEADS, names=json.dumps(users))
