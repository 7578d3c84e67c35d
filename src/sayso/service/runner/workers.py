"""A Procrastinate worker that is replaced after any failure of the database.

Procrastinate goes on fetching after its heartbeat or its listener has died. And a job whose fetch was never answered
stays locked for as long as its worker is registered. A new worker mends all three.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

import procrastinate
from procrastinate.exceptions import ConnectorException
from psycopg_pool import AsyncConnectionPool

from sayso.channels.racing import first_of
from sayso.service.runner.base import SHUTDOWN_SECONDS, TICK_SECONDS
from sayso.store.database import cannot

_HEARTBEAT_SECONDS = 2

Tasks = Mapping[str, Callable[..., Awaitable[None]]]
"""By name. Each is given the job's context, and then its arguments."""

logging.getLogger("procrastinate").addHandler(logging.NullHandler())  # its failures are reported as ours


class Queue(NamedTuple):
    name: str
    tasks: Tasks
    concurrency: int
    poll_seconds: float = TICK_SECONDS
    """A new job is announced, but a freed lock is not."""


@asynccontextmanager
async def queue_errors(pool: AsyncConnectionPool[Any]) -> AsyncIterator[None]:
    try:
        yield
    except ConnectorException as error:
        await pool.drain()  # whatever broke one connection may have broken them all
        raise cannot("use", "the database's queue of jobs", error.__cause__ or error) from error


class Worker:
    def __init__(self, pool: AsyncConnectionPool[Any], queue: Queue) -> None:
        self.is_taking_jobs = asyncio.Event()
        self._pool, self._queue = pool, queue

    async def run(self) -> None:
        """Take jobs until cancelled, or until the database fails, which raises `StoreError`."""
        queue, app = self._queue, procrastinate.App(connector=(connector := _Connector(self.is_taking_jobs.set)))
        for name, task in queue.tasks.items():
            app.task(name=name, pass_context=True)(task)
        try:
            async with queue_errors(self._pool), app.open_async(self._pool):
                working = app.run_worker_async(
                    queues=[queue.name],
                    concurrency=queue.concurrency,
                    fetch_job_polling_interval=queue.poll_seconds,
                    update_heartbeat_interval=_HEARTBEAT_SECONDS,
                    shutdown_graceful_timeout=SHUTDOWN_SECONDS,
                    delete_jobs="always",
                    install_signal_handlers=False,
                )
                await first_of(working, connector.fail())
        finally:
            self.is_taking_jobs.clear()


class _Connector(procrastinate.PsycopgConnector):
    def __init__(self, on_listening: Callable[[], None]) -> None:
        super().__init__()
        self._on_listening = on_listening
        self._failures: asyncio.Queue[ConnectorException] = asyncio.Queue()

    async def fail(self) -> None:
        """Wait for a failure in one of the worker's own tasks, and raise it."""
        raise await self._failures.get()

    async def execute_query_async(self, query: Any, **arguments: Any) -> None:
        """Run a heartbeat, or the end of a job or of the worker. Nothing awaits these."""
        async with self._reporting():
            await super().execute_query_async(query, **arguments)

    async def listen_notify(self, *arguments: Any, **named: Any) -> None:
        self._on_listening()
        async with self._reporting():
            await super().listen_notify(*arguments, **named)

    @asynccontextmanager
    async def _reporting(self) -> AsyncIterator[None]:
        try:
            yield
        except ConnectorException as error:
            self._failures.put_nowait(error)
