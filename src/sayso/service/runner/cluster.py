"""The runner on PostgreSQL. Every process takes turns, due checks and deliveries from Procrastinate's queue.

Two kinds of work need one process at a time: sharing out the due checks, and listening to a chat platform. Each is a
role, which is a job that runs for as long as its worker does, under a lock.
"""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

import procrastinate
from procrastinate import JobContext
from pydantic import TypeAdapter

from sayso.channels.racing import first_of
from sayso.channels.serving import Courier
from sayso.scaffold.monitor.scheduler import Scheduler
from sayso.service.runner.base import CATCH_UP_SECONDS, TICK_SECONDS, OnFailure, Runner
from sayso.service.runner.upkeep import Redelivery, Upkeep
from sayso.service.runner.workers import Queue, Tasks, Worker, queue_errors
from sayso.service.settings import Settings
from sayso.service.wiring import App
from sayso.store import Check, jobs, postgres

_UPKEEP_SECONDS = 2
_TURN_POLL_SECONDS = 0.1
_MOST_CHECKS_AT_ONCE = 256  # for each provider, over all workers
_READS_IN_A_JOB = 16
_DELIVERIES_AT_ONCE = 256
_BATCH = TypeAdapter(list[Check])


class Cluster(Runner):
    def __init__(self, app: App, settings: Settings, on_failure: OnFailure) -> None:
        super().__init__(app, Scheduler(app.deps, app.store, _MOST_CHECKS_AT_ONCE), on_failure)
        self._turns_at_once = settings.turns_at_once
        self._couriers: dict[str, Courier] = {}
        self._workers: list[Worker] = []
        self._ousted: dict[int | None, asyncio.Event] = {}
        """For each role or delivery that this process is at, what makes it stop."""

    @asynccontextmanager
    async def running(self, couriers: Sequence[Courier] = ()) -> AsyncIterator[None]:
        """This enters once the process takes jobs, unless the database is slow."""
        self._couriers = {courier.channel: courier for courier in couriers}
        self._pool, queues = postgres.queue_pool(self._app.store.blocking.database.address), self._queues()
        self._queue = procrastinate.App(connector=procrastinate.PsycopgConnector())
        self._upkeep = Upkeep(self._app.store, self._queue, [queue.name for queue in queues])
        self._workers = [Worker(self._pool, queue) for queue in queues]
        async with self._pool, self._queue.open_async(self._pool):
            loops = [asyncio.create_task(self._repeat(worker.run, TICK_SECONDS)) for worker in self._workers]
            loops.append(asyncio.create_task(self._repeat(self._keep_up, _UPKEEP_SECONDS)))
            try:
                with suppress(TimeoutError):
                    async with asyncio.timeout(CATCH_UP_SECONDS):
                        await asyncio.gather(*(worker.is_taking_jobs.wait() for worker in self._workers))
                yield
            finally:
                for loop in loops:
                    loop.cancel()
                for ousted in self._ousted.values():
                    ousted.set()
                await asyncio.gather(*loops, return_exceptions=True)

    @property
    def owns_the_work(self) -> bool:
        return bool(self._workers) and all(worker.is_taking_jobs.is_set() for worker in self._workers)

    def _queues(self) -> list[Queue]:
        """Each has a worker of its own, so that slow work of one kind leaves room for the others."""
        most_checks = _MOST_CHECKS_AT_ONCE * (len(self._app.deps.providers) + 2)  # the monitor never defers as many
        on_a_platform: Tasks = {jobs.DELIVER: self._deliver, jobs.ROLE: self._listen}
        return [
            Queue(jobs.TURNS, {jobs.TURNS: self._take_turns}, self._turns_at_once, _TURN_POLL_SECONDS),
            Queue(jobs.CHECKS, {jobs.CHECKS: self._check, jobs.ROLE: self._monitor}, most_checks),
            *(Queue(channel, on_a_platform, _DELIVERIES_AT_ONCE) for channel in self._couriers),
        ]

    async def _keep_up(self) -> None:
        ours = dict(self._ousted)  # taken first, so that each is in the list unless it has been dropped
        async with queue_errors(self._pool):
            queued = await self._upkeep.mend(map(jobs.role_in, (jobs.CHECKS, *self._couriers)))
        for dropped in ours.keys() - {job.id for job in queued}:
            ours[dropped].set()
        self._in_order_at = self._upkeep.waiting_since(queued, (jobs.TURNS, jobs.CHECKS))

    async def _take_turns(self, _: JobContext, user: str) -> None:
        await self._attempt(user, self._app.handle_inbox(user))

    async def _check(self, _: JobContext, batch: object) -> None:
        await asyncio.gather(*(self._attempt(it.owner, self.scheduler.run(it)) for it in _BATCH.validate_python(batch)))

    async def _deliver(self, context: JobContext, user: str) -> None:
        await self._until_ousted(context, self._couriers[context.job.queue].deliver(user))

    async def _monitor(self, context: JobContext) -> None:
        try:
            await self._until_ousted(context, self._on_the_queue(self._share_out_checks, TICK_SECONDS))
        finally:
            self.scheduler.held_up = {}

    async def _listen(self, context: JobContext) -> None:
        courier = self._couriers[context.job.queue]

        async def work() -> None:
            mending = self._on_the_queue(
                Redelivery(self._app.store, self._queue, courier.channel).mend, _UPKEEP_SECONDS
            )
            await asyncio.gather(mending, *([courier.listen()] if courier.listen else []))

        await self._until_ousted(context, work())

    async def _share_out_checks(self) -> None:
        """Defer the checks that are due and have no job. Reads go in batches, and other work, being long, alone."""
        queued = await self._queue.job_manager.list_jobs_async(task=jobs.CHECKS)
        running = [check for job in queued for check in _BATCH.validate_python(job.task_kwargs["batch"])]
        reads: dict[str, list[Check]] = defaultdict(list)
        batches = []
        for check in await self.scheduler.take(running):
            if check.provider and not check.is_a_look:
                reads[check.provider].append(check)
            else:
                batches.append([check])
        batches += (
            due[at : at + _READS_IN_A_JOB] for due in reads.values() for at in range(0, len(due), _READS_IN_A_JOB)
        )
        if batches:
            arguments = [{"batch": _BATCH.dump_python(batch, mode="json")} for batch in batches]
            await self._queue.configure_task(jobs.CHECKS, queue=jobs.CHECKS).batch_defer_async(*arguments)

    async def _on_the_queue(self, work: Callable[[], Awaitable[None]], every_seconds: float) -> None:
        await self._repeat(queue_errors(self._pool)(work), every_seconds)

    async def _until_ousted(self, context: JobContext, work: Coroutine[Any, Any, object]) -> None:
        """Do the work until this process stops, or finds that it was taken for dead and another has the job's lock."""
        ousted = self._ousted[context.job.id] = asyncio.Event()
        try:
            await first_of(work, ousted.wait())
        finally:
            del self._ousted[context.job.id]
