"""Keeps the queue of jobs true to the store. Every worker does this, so it goes on while any is alive."""

import time
from collections.abc import Collection, Iterable
from contextlib import suppress

import procrastinate
from procrastinate.exceptions import AlreadyEnqueued, ConnectorException
from procrastinate.jobs import Job as Queued
from procrastinate.jobs import Status

from sayso.service.runner.base import DELIVERY_REST
from sayso.store import AsyncStore, Store, jobs

_MOST_DEFERRED = 100
_UNSERVED_SECONDS = 60


class Upkeep:
    def __init__(self, store: AsyncStore, queue: procrastinate.App, served: Collection[str]) -> None:
        self._store, self._queue, self._served = store, queue, served
        self._manager = queue.job_manager
        self._free_since: dict[int | None, float] = {}
        """For each job that waits for a worker and for no lock, when it was first seen to."""

    async def mend(self, roles: Iterable[jobs.Job]) -> list[Queued]:
        """Drop dead workers' jobs, and defer whatever has none. Return the jobs that there were."""
        for dead in await self._manager.get_stalled_jobs(seconds_since_heartbeat=jobs.SILENT_WORKER_SECONDS):
            with suppress(ConnectorException):  # another worker has just done it
                await self._manager.finish_job(dead, Status.ABORTED, delete_job=True)
        waiting = await self._store.read(Store.waiting_users)
        queued = list(await self._manager.list_jobs_async())
        locks = {job.lock for job in queued}
        await _defer_some(self._queue, [job for job in map(jobs.turns_of, waiting) if job.lock not in locks])
        for role in roles:  # one job does the work, and the next waits for its lock
            if not any(job.lock == role.lock and job.status == Status.TODO.value for job in queued):
                with suppress(AlreadyEnqueued):
                    await role.deferrer(self._queue, queueing_lock=role.lock, priority=1).defer_async()
        await self._note_the_free(queued)
        return queued

    def waiting_since(self, queued: Iterable[Queued], queues: Collection[str]) -> float:
        """Return when the longest wait for a worker began in these queues, or the time now if nothing waits."""
        now = time.monotonic()
        return min((self._free_since.get(job.id, now) for job in queued if job.queue in queues), default=now)

    async def _note_the_free(self, queued: list[Queued]) -> None:
        """Deliveries pile up while no server runs their platform. They are dropped, and deferred once one does."""
        now, held = time.monotonic(), {job.lock for job in queued if job.lock and job.status == Status.DOING.value}
        free = [job for job in queued if job.status == Status.TODO.value and job.lock not in held]
        self._free_since = {job.id: self._free_since.get(job.id, now) for job in free}
        for job in free:
            if job.id and job.queue not in self._served and now - self._free_since[job.id] > _UNSERVED_SECONDS:
                await self._manager.cancel_job_by_id_async(job.id, delete_job=True)


class Redelivery:
    """Defers a platform's deliveries that were lost or held back. The worker that listens to that platform does it."""

    def __init__(self, store: AsyncStore, queue: procrastinate.App, channel: str) -> None:
        self._store, self._queue, self._channel = store, queue, channel
        self._rests_until: dict[str | None, float] = {}

    async def mend(self) -> None:
        """Defer those that have rested and have no job, the longest rested first."""
        users = await self._store.read(Store.awaiting_news, self._channel)
        waiting = [jobs.delivery_to(user, self._channel) for user in users]
        locks = {job.lock for job in await self._queue.job_manager.list_jobs_async(queue=self._channel)}
        now = time.monotonic()
        until = self._rests_until = {job.lock: self._rests_until.get(job.lock, now) for job in waiting}
        rested = (job for job in waiting if job.lock not in locks and until[job.lock] <= now)
        for job in await _defer_some(self._queue, sorted(rested, key=lambda job: until[job.lock])):
            until[job.lock] = now + DELIVERY_REST.total_seconds()


async def _defer_some(queue: procrastinate.App, due: list[jobs.Job]) -> list[jobs.Job]:
    for job in (batch := due[:_MOST_DEFERRED]):
        await job.deferrer(queue).defer_async()
    return batch
