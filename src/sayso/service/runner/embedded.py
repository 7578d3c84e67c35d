"""The runner on SQLite. The process that holds a file lock does all the work, as asyncio tasks.

Any other attaches through the inbox and the outbox, and takes over when the owner exits.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from sayso.channels.serving import Courier
from sayso.core.entries import Entry
from sayso.scaffold.monitor.scheduler import Scheduler
from sayso.service.runner.base import CATCH_UP_SECONDS, SHUTDOWN_SECONDS, TICK_SECONDS, OnFailure, Runner
from sayso.service.runner.deliveries import Deliveries
from sayso.service.settings import Settings
from sayso.service.wiring import App
from sayso.store import Check, Store, jobs


def owners_lock(home: Path, name: str = "sayso") -> FileLock:
    return FileLock(home / f"{name}.lock", blocking=False, thread_local=False)


def is_taken_by_us(lock: FileLock) -> bool:
    """Take the lock if it is free, and say whether this process holds it."""
    with suppress(Timeout):
        if not lock.is_locked:
            lock.acquire()
    return lock.is_locked


class Embedded(Runner):
    """Each user has a lane for their turns, and each due step has one of its own."""

    def __init__(self, app: App, settings: Settings, on_failure: OnFailure) -> None:
        super().__init__(app, Scheduler(app.deps, app.store), on_failure)
        self._turns_at_once = asyncio.Semaphore(settings.turns_at_once)
        self._lock, self._platforms_lock = owners_lock(settings.home), owners_lock(settings.home, "platforms")
        self._heartbeat, self._last_beat = settings.home / "heartbeat.lock", 0
        self._lanes: dict[tuple[str, str], asyncio.Task[None]] = {}
        self._checks: set[Check] = set()
        self._written_in: set[str] = set()
        """The users from whom a message has come since their lane began."""
        self._is_running = False

    @asynccontextmanager
    async def running(self, couriers: Sequence[Courier] = ()) -> AsyncIterator[None]:
        """This enters once whatever was left waiting is done, unless a provider is slow."""
        loops, self._is_running = [], True
        try:
            with self._app.store.listening(self._wake):
                await self._start_turns()
                await self._start_checks()
                # Two loops, since the monitor's may have to wait to write.
                for start in (self._start_turns, self._start_checks):
                    loops.append(asyncio.create_task(self._repeat(start, TICK_SECONDS)))
                await self._lanes_done(CATCH_UP_SECONDS)
                loops += (asyncio.create_task(self._speak_on(courier)) for courier in couriers)
                yield
        finally:
            self._is_running = False
            for loop in loops:
                loop.cancel()
            await self._lanes_done(SHUTDOWN_SECONDS)
            for lane in (unfinished := list(self._lanes.values())):
                lane.cancel()
            await asyncio.gather(*loops, *unfinished, return_exceptions=True)
            self._lock.release()
            self._platforms_lock.release()

    @property
    def owns_the_work(self) -> bool:
        return self._lock.is_locked

    async def _start_turns(self) -> None:
        """Start on the messages that no wake-up told of, such as another process's."""
        if is_taken_by_us(self._lock):
            for user in await self._app.store.read(Store.waiting_users):
                self._start("turns", user, partial(self._take_turns, user))
        self._share_a_heartbeat()

    def _share_a_heartbeat(self) -> None:
        """The owner touches a file and the others watch it, since one that is suspended keeps its lock."""
        with suppress(OSError):
            if self.owns_the_work:
                self._in_order_at = time.monotonic()
                self._heartbeat.touch(0o600)
            elif (beat := self._heartbeat.stat().st_mtime_ns) != self._last_beat:
                self._in_order_at, self._last_beat = time.monotonic(), beat

    async def _start_checks(self) -> None:
        for check in await self.scheduler.take(tuple(self._checks)) if self.owns_the_work else ():
            if lane := self._start(check.step, check.owner, partial(self.scheduler.run, check)):
                self._checks.add(check)
                lane.add_done_callback(partial(self._forget, check))

    async def _take_turns(self, user: str) -> None:
        self._written_in.add(user)
        while user in self._written_in and self._is_running:  # one may come just after the inbox was last read
            async with self._turns_at_once:
                self._written_in.discard(user)
                await self._app.handle_inbox(user)

    async def _speak_on(self, courier: Courier) -> None:
        while not is_taken_by_us(self._platforms_lock):  # noqa: ASYNC110 - a file lock wakes nobody
            await asyncio.sleep(TICK_SECONDS)
        await Deliveries(self._app.store, courier).run()

    def _start(self, lane: str, user: str, job: Callable[[], Awaitable[None]]) -> asyncio.Task[None] | None:
        if (lane, user) in self._lanes:
            return None
        task = self._lanes[lane, user] = asyncio.create_task(self._in_lane(lane, user, job))
        return task

    async def _in_lane(self, lane: str, user: str, job: Callable[[], Awaitable[None]]) -> None:
        try:
            await self._attempt(user, job())
        finally:
            del self._lanes[lane, user]

    def _forget(self, check: Check, _lane: object) -> None:
        self._checks.discard(check)

    async def _lanes_done(self, seconds: float) -> None:
        if self._lanes:
            await asyncio.wait(self._lanes.values(), timeout=seconds)

    def _wake(self, user: str, entries: list[Entry]) -> None:
        if self._is_running and self.owns_the_work and jobs.has_an_arrival(entries):
            self._written_in.add(user)
            self._start("turns", user, partial(self._take_turns, user))
