"""The store as the event loop uses it. Each job runs in another thread, so a lock holds up only its own caller."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from typing import Concatenate, ParamSpec, Protocol, TypeVar
from weakref import WeakValueDictionary

from sayso.core.entries import Entry
from sayso.core.errors import StoreError
from sayso.store.store import Store

P = ParamSpec("P")
T = TypeVar("T")

DEADLINE_SECONDS = 20
"""Longer than either database waits for a lock, so that its own error, which names the cause, comes first."""
_LOCKED_OUT_SECONDS = 5
_MOST_THREADS = 32
_SLOW_SECONDS = 0.05

logger = logging.getLogger(__name__)


class Offload(Protocol):
    """Runs blocking jobs for the event loop. The simulation has its own, which uses no threads."""

    async def run(self, job: Callable[[], T], queue: str | None) -> T:
        """Run the job. Those that name the same queue run one at a time, in the order that they were asked for."""

    def close(self) -> None: ...


class Threads:
    """Runs one job at a time, and starts the next beside it only if it is slow, as when it waits for a lock.

    Jobs that run side by side fight over the interpreter's lock at every statement, which costs more than it saves.
    """

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(_MOST_THREADS, "sayso-store")
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._turn = asyncio.Lock()

    async def run(self, job: Callable[[], T], queue: str | None) -> T:
        """A caller that is cancelled still waits for its job, so that what it does next cannot overtake it."""
        deadline = time.monotonic() + DEADLINE_SECONDS
        running = asyncio.create_task(self._in_turn(partial(_unless_overdue, job, deadline), queue))
        try:
            await asyncio.wait([running], timeout=DEADLINE_SECONDS)
        except asyncio.CancelledError:
            running.add_done_callback(_log_unheard_error)
            await asyncio.wait([running], timeout=deadline - time.monotonic())
            raise
        if not running.done():  # a job that has begun may still commit, which is as safe as a crash just after a commit
            running.add_done_callback(_log_unheard_error)
            raise _overdue()
        return running.result().result()

    async def _in_turn(self, job: Callable[[], T], queue: str | None) -> asyncio.Future[T]:
        """Run the job when its turn comes, and return its finished future."""
        async with nullcontext() if queue is None else self._queues.setdefault(queue, asyncio.Lock()):
            async with self._turn:
                outcome = asyncio.get_running_loop().run_in_executor(self._pool, job)
                _, slow = await asyncio.wait([outcome], timeout=_SLOW_SECONDS)
            if slow:
                await asyncio.wait(slow)
        return outcome

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)


def _unless_overdue(job: Callable[[], T], deadline: float) -> T:
    if time.monotonic() > deadline:
        raise _overdue()
    return job()


def _overdue() -> StoreError:
    return StoreError(f"The database did not answer within {DEADLINE_SECONDS} seconds.")


def _log_unheard_error(running: asyncio.Task[asyncio.Future[T]]) -> None:
    """Log the database's error in a job whose caller has gone."""
    with suppress(asyncio.CancelledError):
        if isinstance(error := running.exception() or running.result().exception(), StoreError):
            logger.error("%s", error)


class AsyncStore:
    """Runs jobs against a `Store`. A job is a plain function that takes the store, and costs one hop to a thread."""

    def __init__(self, store: Store, offload: Offload | None = None) -> None:
        self.blocking = store
        """For code that is already off the event loop."""
        self._offload = offload or Threads()
        self._writes_asked_at: deque[float] = deque()

    def close(self) -> None:
        self._offload.close()
        self.blocking.close()

    async def read(self, job: Callable[Concatenate[Store, P], T], /, *args: P.args, **named: P.kwargs) -> T:
        """Run a job that only reads. It waits for no write, and must not return a lazy iterator."""
        return await self._offload.run(partial(job, self.blocking, *args, **named), None)

    async def write(
        self, queue: str, job: Callable[Concatenate[Store, P], T], /, *args: P.args, **named: P.kwargs
    ) -> T:
        """Run a job that writes, after those already in its queue. A queue is usually a user's name.

        SQLite has one lock, and so one queue. On PostgreSQL a locked row holds up one queue and one connection.
        """
        self._writes_asked_at.append(asked_at := time.monotonic())
        try:
            shared_queue = queue if self.blocking.database.is_shared else ""
            return await self._offload.run(partial(job, self.blocking, *args, **named), shared_queue)
        finally:
            self._writes_asked_at.remove(asked_at)

    @property
    def is_locked_out(self) -> bool:
        """Say whether writes to SQLite have stopped getting through, as when another program holds its lock."""
        waited = time.monotonic() - self._writes_asked_at[0] if self._writes_asked_at else 0
        return waited > _LOCKED_OUT_SECONDS and not self.blocking.database.is_shared

    @contextmanager
    def listening(self, listener: Callable[[str, list[Entry]], object], user: str | None = None) -> Iterator[None]:
        """Call the listener on the event loop after each commit by this process, or each for one user."""
        loop = asyncio.get_running_loop()

        def relay(whose: str, entries: list[Entry]) -> None:
            if user in (None, whose):
                loop.call_soon_threadsafe(listener, whose, entries)

        self.blocking.listeners.append(relay)
        try:
            yield
        finally:
            self.blocking.listeners.remove(relay)
