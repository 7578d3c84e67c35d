"""The embedded runner: decides when the handlers run, on one machine.

One process owns the work, by a file lock. Any other attaches through the inbox and outbox, and takes over when the
owner exits. Each user has a lane for their turns, and each due step has one of its own.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from sayso.scaffold import turns
from sayso.scaffold.sweep import Sweep
from sayso.service.wiring import App
from sayso.store import Check, StoreError

_TICK_SECONDS = 0.25
_PAUSE_AFTER_FAILURE_SECONDS = 5
_CATCH_UP_SECONDS = 5
_STALLED_SECONDS = 30
_SHUTDOWN_SECONDS = 3

logger = logging.getLogger(__name__)


def log_failure(_user: str | None, error: Exception) -> None:
    logger.error("%s", explain(error))


def explain(error: Exception) -> str:
    return f"{error if isinstance(error, StoreError) else type(error).__name__ + '.'} Nothing is sent until it can be logged."


class Runner:
    def __init__(self, app: App, home: Path, on_failure: Callable[[str | None, Exception], None] = log_failure) -> None:
        """`on_failure` hears whose work could not be done. It stays in the store, and is tried again."""
        self.sweep = Sweep(app.world)
        self._swept_at = 0.0
        self._on_failure = on_failure
        self._app = app
        self._lock = FileLock(home / "sayso.lock", blocking=False, thread_local=False)
        self._lanes: dict[tuple[str, str], asyncio.Task[None]] = {}
        self._woken = asyncio.Event()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Enters once whatever was left waiting has been caught up with, unless a provider is slow."""
        listeners = self._app.world.store.listeners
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
            self._lock.release()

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
        if not self._take_the_work():
            return
        world = self._app.world
        for user in world.store.waiting_users():
            self._start("turns", user, partial(turns.handle_inbox, world, self._app.agent, user))
        if time.monotonic() - self._swept_at >= _TICK_SECONDS * 0.9:  # every commit wakes us, and few make work due
            self._swept_at = time.monotonic()
            for check in self.sweep.take():
                self._start(check.step, check.owner, partial(self.sweep.run, check))
                self._lanes[check.step, check.owner].add_done_callback(partial(self._release, check))

    @property
    def owns_the_work(self) -> bool:
        return self._lock.is_locked

    @property
    def is_stalled(self) -> bool:
        return self.owns_the_work and time.monotonic() - self._swept_at > _STALLED_SECONDS

    def _take_the_work(self) -> bool:
        with suppress(Timeout):
            if not self._lock.is_locked:
                self._lock.acquire()
        return self._lock.is_locked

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
        self.sweep.release(check)

    async def _lanes_done(self, seconds: float) -> None:
        if self._lanes:
            await asyncio.wait(self._lanes.values(), timeout=seconds)

    def _wake(self, _user: str, _entries: object) -> None:
        self._woken.set()

    async def _report(self, user: str | None, error: Exception) -> None:
        self._on_failure(user, error)
        await asyncio.sleep(_PAUSE_AFTER_FAILURE_SECONDS)
