"""Turns a second from 1, 2 and 4 workers on one PostgreSQL database: python -m bench.scaling

Each worker is a process that takes 8 turns at once, and the model answers in 4 seconds, so two a second is the most
that each could do. Every user has a request waiting from the start.
"""

import asyncio
import multiprocessing
import tempfile
from datetime import timedelta
from multiprocessing.synchronize import Barrier
from pathlib import Path

from bench.stage import Model, sample_user, stage
from sayso.core.entries import TurnEnded
from sayso.service.runner import runner_for
from sayso.service.settings import Settings
from tests.postgres import cluster

AT_ONCE, MODEL_SECONDS, ROUNDS = 8, 4, 10
SPAWN = multiprocessing.get_context("spawn")


def work(home: Path, url: str, all_ready: Barrier) -> None:
    async def run() -> None:
        async with stage(home, url=url, model=Model(MODEL_SECONDS)) as app:
            all_ready.wait()
            async with runner_for(app, Settings(home=home, turns_at_once=AT_ONCE)).running():
                await asyncio.Event().wait()

    asyncio.run(run())


async def turns_a_second(home: Path, url: str, count: int) -> float:
    async with stage(home, url=url) as app:
        store, all_ready = app.store.blocking, SPAWN.Barrier(count + 1)
        for number in range(count * AT_ONCE * ROUNDS):
            await (await sample_user(app, f"user{number}")).send("Get me home from work")
        workers = [SPAWN.Process(target=work, args=(home, url, all_ready), daemon=True) for _ in range(count)]
        for worker in workers:
            worker.start()
        all_ready.wait()
        began = store.clock()
        while store.waiting_users():  # noqa: ASYNC110 - other processes do the work
            await asyncio.sleep(1)
        for worker in workers:
            worker.kill()
        ends = [store.latest(user, 1, kinds=[TurnEnded.kind])[0].at for user in store.users()]
        return len(ends) / ((max(ends) - began) / timedelta(seconds=1))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, cluster(durable=True) as postgres:
        rates = {}
        for count in (1, 2, 4):
            rates[count] = asyncio.run(turns_a_second(Path(folder, f"{count}"), postgres.new_database(), count))
            print(f"{count}: {rates[count]:.2f} turns a second, {rates[count] / count / rates[1]:.0%} of linear")
