"""Decides when the handlers run. Each user has a lane for their turns, and each due step has one of its own."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from sayso.core.entries import Entry, HostCalled, Received
from sayso.core.tracebacks import without_values
from sayso.scaffold.monitor.scheduler import Scheduler
from sayso.scaffold.turns import router
from sayso.service.ownership import MONITOR, PLATFORMS, ownership_of
from sayso.service.wiring import App
from sayso.store import Check, StoreError

_TICK_SECONDS = 0.25
_PAUSE_AFTER_FAILURE_SECONDS = 2
_CATCH_UP_SECONDS = 5
_STALLED_SECONDS = 30
_SHUTDOWN_SECONDS = 3

logger = logging.getLogger(__name__)


def log_failure(_user: str | None, error: Exception) -> None:
    logger.error("%s", explain(error), exc_info=None if isinstance(error, StoreError) else without_values(error))


def explain(error: Exception) -> str:
    """Of any other error only the type is given, as its message may quote a user."""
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
        self.scheduler = Scheduler(app.deps)
        self._swept_at, self._dispatched_at = 0.0, time.monotonic()
        self._on_failure = on_failure
        self._app = app
        self._ownership = ownership_of(app.deps.store, home, [MONITOR, PLATFORMS] if serving else [MONITOR])
        self._lanes: dict[tuple[str, str], asyncio.Task[None]] = {}
        self._woken = asyncio.Event()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Enters once whatever was left waiting has been caught up with, unless a provider is slow."""
        listeners = self._app.deps.store.listeners
        listeners.append(self._wake)
        self._dispatch()
        loop = asyncio.create_task(self._run())
        try:
            await self._lanes_done(_CATCH_UP_SECONDS)
            yield
        finally:
            listeners.remove(self._wake)
            loop.cancel()
            await self._lanes_done(_SHUTDOWN_SECONDS)
            # Whatever is cut short here is safe to run again, as after a crash.
            for lane in (unfinished := list(self._lanes.values())):
                lane.cancel()
            await asyncio.gather(loop, *unfinished, return_exceptions=True)
            self._ownership.give_up()

    async def _run(self) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(_TICK_SECONDS):
                    await self._woken.wait()
            self._woken.clear()
            try:
                self._dispatch()
            except Exception as error:
                await self._report(None, error)

    def _dispatch(self) -> None:
        self._ownership.keep_up()
        deps = self._app.deps
        for user in deps.store.waiting_users():
            if ("turns", user) not in self._lanes and self._ownership.take_turns_of(user):
                self._start("turns", user, partial(self._take_turns, user))
        if self.owns_the_work and time.monotonic() - self._swept_at >= _TICK_SECONDS * 0.9:
            self._swept_at = time.monotonic()
            for check in self.scheduler.take():
                self._start(check.step, check.owner, partial(self.scheduler.run, check))
                self._lanes[check.step, check.owner].add_done_callback(partial(self._release, check))
        self._dispatched_at = time.monotonic()

    @property
    def owns_the_work(self) -> bool:
        return self._ownership.holds(MONITOR)

    def speaks_on_platforms(self) -> bool:
        return self._ownership.holds(PLATFORMS)

    @property
    def is_stalled(self) -> bool:
        return time.monotonic() - self._dispatched_at > _STALLED_SECONDS

    async def _take_turns(self, user: str) -> None:
        try:
            await router.handle_inbox(self._app.deps, self._app.agent, user)
        finally:
            self._ownership.leave_turns_of(user)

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

    def _wake(self, _user: str, entries: list[Entry]) -> None:
        if any(isinstance(entry.fact, Received | HostCalled) for entry in entries):
            self._woken.set()

    async def _report(self, user: str | None, error: Exception) -> None:
        self._on_failure(user, error)
        await asyncio.sleep(_PAUSE_AFTER_FAILURE_SECONDS)
