"""The store as the event loop uses it. Each job runs in another thread, so a lock holds up only its own caller."""

import asyncio
import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from queue import SimpleQueue
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, cast

from sayso.core.entries import Entry
from sayso.core.errors import StoreError
from sayso.store.changes import Changes
from sayso.store.store import Store

P = ParamSpec("P")
T = TypeVar("T")

DEADLINE_SECONDS = 20
"""Longer than either database waits for a lock, so that its own error, which names the cause, comes first."""
_LOCKED_OUT_SECONDS = 5
_MOST_THREADS = 32
_AT_ONCE_ON_A_SERVER = 8
_SLOW_SECONDS = 0.05

logger = logging.getLogger(__name__)


class Offload(Protocol):
    """Runs blocking jobs for the event loop. The simulation has its own, which uses no threads."""

    async def run(self, job: Callable[[], T], queue: str | None) -> T:
        """Run the job. Those that name the same queue run one at a time, in the order that they were asked for."""

    def close(self) -> None: ...


@dataclass(eq=False)
class _Job:
    call: Callable[[], object]
    queue: str | None
    loop: asyncio.AbstractEventLoop
    outcome: Future[Any] = field(default_factory=Future)
    over: asyncio.Event = field(default_factory=asyncio.Event)
    """Set once it has ended, or has missed its deadline."""

    def run(self) -> None:
        if self.outcome.set_running_or_notify_cancel():
            try:
                self.outcome.set_result(self.call())
            except BaseException as error:
                self.outcome.set_exception(error)

    def give_up(self) -> None:
        """Stop waiting for it. If it has begun it may still commit, which is as safe as a crash just after a commit."""
        self.outcome.cancel()
        self.over.set()


class Threads:
    """Runs one job at a time, and starts the next beside it only if it is slow, as when it waits for a lock.

    Jobs that run side by side fight over the interpreter's lock at every statement, which costs more than it saves.
    Only where each waits for a server are several begun `at_once`. The threads are plain ones, since an executor goes
    on working after it has woken the other side, and that fight cost a tenth of a booking's CPU.
    """

    def __init__(self, at_once: int = 1) -> None:
        self._at_once, self._threads, self._running = at_once, 0, 0
        self._queues: dict[str, deque[_Job]] = {}
        self._ready: deque[_Job] = deque()
        """The jobs that have none ahead of them in their queue, and have yet to begin."""
        self._prompt: dict[_Job, asyncio.TimerHandle] = {}
        """The jobs that have begun, each until its timer finds it slow."""
        self._for_a_thread: SimpleQueue[_Job | None] = SimpleQueue()

    async def run(self, job: Callable[[], T], queue: str | None) -> T:
        """A caller that is cancelled still waits for its job, so that what it does next cannot overtake it."""
        asked = _Job(job, queue, asyncio.get_running_loop())
        deadline = asked.loop.call_later(DEADLINE_SECONDS, asked.give_up)
        self._enqueue(asked)
        try:
            await asked.over.wait()
        except asyncio.CancelledError:
            asked.outcome.add_done_callback(_log_unheard_error)
            await asked.over.wait()
            raise
        finally:
            deadline.cancel()
        if asked.outcome.cancelled() or not asked.outcome.done():
            asked.outcome.add_done_callback(_log_unheard_error)
            raise StoreError(f"The database did not answer within {DEADLINE_SECONDS} seconds.")
        return cast(T, asked.outcome.result())

    def close(self) -> None:
        for _ in range(self._threads):
            self._for_a_thread.put(None)
        self._threads = 0

    def _enqueue(self, job: _Job) -> None:
        if job.queue is not None:
            self._queues.setdefault(job.queue, deque()).append(job)
        if job.queue is None or self._queues[job.queue][0] is job:
            self._ready.append(job)
            self._begin_the_ready()

    def _begin_the_ready(self) -> None:
        while self._ready and len(self._prompt) < self._at_once:
            job = self._ready.popleft()
            self._prompt[job] = job.loop.call_later(_SLOW_SECONDS, self._make_way, job)
            self._running += 1
            if self._threads < min(self._running, _MOST_THREADS):
                threading.Thread(target=self._work, name="sayso-store", daemon=True).start()
                self._threads += 1
            self._for_a_thread.put(job)

    def _work(self) -> None:
        """Run jobs until closed. This alone is not on the event loop."""
        while job := self._for_a_thread.get():
            job.run()
            with suppress(RuntimeError):  # the loop has closed
                job.loop.call_soon_threadsafe(self._end, job)

    def _end(self, job: _Job) -> None:
        self._running -= 1
        job.over.set()
        if job.queue is not None:
            (queue := self._queues[job.queue]).popleft()
            if queue:
                self._ready.append(queue[0])
            else:
                del self._queues[job.queue]
        self._make_way(job)

    def _make_way(self, job: _Job) -> None:
        if timer := self._prompt.pop(job, None):
            timer.cancel()
        self._begin_the_ready()


def _log_unheard_error(outcome: Future[Any]) -> None:
    """Log the database's error in a job whose caller has gone."""
    if not outcome.cancelled() and isinstance(error := outcome.exception(), StoreError):
        logger.error("%s", error)


class AsyncStore:
    """Runs jobs against a `Store`. A job is a plain function that takes the store, and costs one hop to a thread."""

    def __init__(self, store: Store, offload: Offload | None = None) -> None:
        self.blocking = store
        """For code that is already off the event loop."""
        self._offload = offload or Threads(_AT_ONCE_ON_A_SERVER if store.database.is_shared else 1)
        self.changes = Changes(store, self.read)
        self._writes_asked_at: deque[float] = deque()
        self._probe: asyncio.Task[bool] | None = None

    def close(self) -> None:
        self.changes.close()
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

    async def answers_within(self, seconds: float) -> bool:
        """Say whether a read works in time. Callers share one, so that a silent database gathers no more."""
        if self._probe is None or self._probe.done():
            self._probe = asyncio.create_task(self._try_a_read())
        await asyncio.wait([probe := self._probe], timeout=seconds)
        return probe.done() and probe.result()

    async def _try_a_read(self) -> bool:
        with suppress(StoreError):
            await self.read(Store.waiting_users)
            return True
        return False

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
