"""Decides when the handlers run. Each user has a lane for their turns, and each due step has one of its own."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from sayso.core.entries import Entry, HostCalled, Received
from sayso.core.tracebacks import without_values
from sayso.scaffold.monitor.scheduler import Scheduler
from sayso.service.ownership import MONITOR, PLATFORMS, ownership_of
from sayso.service.wiring import App
from sayso.store import Check, Store, StoreError

T = TypeVar("T")

_TICK_SECONDS = 0.25
_PAUSE_AFTER_FAILURE_SECONDS = 2
_CATCH_UP_SECONDS = 5
_STALLED_SECONDS = 30
_SHUTDOWN_SECONDS = 3

logger = logging.getLogger(__name__)


def log_failure(_user: str | None, error: Exception) -> None:
    logger.error("%s", explain(error), exc_info=None if isinstance(error, StoreError) else without_values(error))


def explain(error: Exception) -> str:
    """Say why work has stopped. Of a bug only the type is given, as its message may quote a user."""
    cause = error if isinstance(error, StoreError) else f"{type(error).__name__}."
    return f"{cause} Nothing is sent until it can be logged."


class Runner:
    def __init__(
        self,
        app: App,
        home: Path,
        on_failure: Callable[[str | None, Exception], None] = log_failure,
        *,
        serving: bool = False,
    ) -> None:
        """`on_failure` hears whose work could not be done. It stays in the store, and is tried again."""
        self.scheduler = Scheduler(app.deps, app.store)
        self._dispatched_at = time.monotonic()
        self._on_failure = on_failure
        self._app = app
        self._ownership = ownership_of(app.store.blocking, home, [MONITOR, PLATFORMS] if serving else [MONITOR])
        self._lanes: dict[tuple[str, str], asyncio.Task[None]] = {}
        self._written_in: set[str] = set()
        """The users from whom a message has come since their lane began."""
        self._woken = asyncio.Event()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Run the handlers. This enters once whatever was left waiting is done, unless a provider is slow."""
        loops = []
        try:
            with self._app.store.listening(self._wake):
                await self._start_turns()
                await self._start_checks()
                # Two loops, since the monitor's may have to wait to write.
                loops.append(asyncio.create_task(self._repeat(self._start_turns, self._woken)))
                loops.append(asyncio.create_task(self._repeat(self._start_checks, asyncio.Event())))
                await self._lanes_done(_CATCH_UP_SECONDS)
                yield
        finally:
            for loop in loops:
                loop.cancel()
            await self._lanes_done(_SHUTDOWN_SECONDS)
            # Whatever is cut short here is safe to run again, as after a crash.
            for lane in (unfinished := list(self._lanes.values())):
                lane.cancel()
            await asyncio.gather(*loops, *unfinished, return_exceptions=True)
            with suppress(StoreError):  # then the leases lapse
                await self._of_ownership(self._ownership.give_up)

    async def _repeat(self, dispatch: Callable[[], Awaitable[None]], woken: asyncio.Event) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(_TICK_SECONDS):
                    await woken.wait()
            woken.clear()
            try:
                await dispatch()
            except Exception as error:
                await self._report(None, error)

    async def _start_turns(self) -> None:
        await self._of_ownership(self._ownership.keep_up)
        for user in await self._app.store.read(Store.waiting_users):
            if ("turns", user) not in self._lanes:
                self._start("turns", user, partial(self._take_turns, user))
        self._dispatched_at = time.monotonic()

    async def _start_checks(self) -> None:
        for check in await self.scheduler.take() if self.owns_the_work else ():
            self._start(check.step, check.owner, partial(self.scheduler.run, check))
            self._lanes[check.step, check.owner].add_done_callback(partial(self._release, check))

    @property
    def owns_the_work(self) -> bool:
        return self._ownership.holds(MONITOR)

    def speaks_on_platforms(self) -> bool:
        return self._ownership.holds(PLATFORMS)

    @property
    def is_stalled(self) -> bool:
        return time.monotonic() - self._dispatched_at > _STALLED_SECONDS

    async def _take_turns(self, user: str) -> None:
        if not await self._of_ownership(partial(self._ownership.take_turns_of, user)):
            return
        try:
            self._written_in.discard(user)
            await self._app.handle_inbox(user)
        finally:
            await self._of_ownership(partial(self._ownership.leave_turns_of, user))
        if user in self._written_in:  # perhaps just after the inbox was last read
            self._woken.set()

    async def _of_ownership(self, call: Callable[[], T]) -> T:
        """Call the ownership. Leases are in the database, and file locks never wait."""
        store = self._app.store
        return await store.write("the leases", lambda _: call()) if store.blocking.database.is_shared else call()

    def _start(self, lane: str, user: str, job: Callable[[], Awaitable[None]]) -> None:
        if (lane, user) not in self._lanes:
            self._lanes[lane, user] = asyncio.create_task(self._in_lane(lane, user, job))

    async def _in_lane(self, lane: str, user: str, job: Callable[[], Awaitable[None]]) -> None:
        try:
            await job()
        except Exception as error:
            await self._report(user, error)
        finally:
            del self._lanes[lane, user]

    def _release(self, check: Check, _lane: object) -> None:
        self.scheduler.release(check)

    async def _lanes_done(self, seconds: float) -> None:
        if self._lanes:
            await asyncio.wait(self._lanes.values(), timeout=seconds)

    def _wake(self, user: str, entries: list[Entry]) -> None:
        if any(isinstance(entry.fact, Received | HostCalled) for entry in entries):
            self._written_in.add(user)
            self._woken.set()

    async def _report(self, user: str | None, error: Exception) -> None:
        self._on_failure(user, error)
        await asyncio.sleep(_PAUSE_AFTER_FAILURE_SECONDS)
