"""500 users at random moments, with the monitor running, in one process: python -m bench.load [TURNS_A_SECOND ...]

Each user asks for a ride, which takes the model one second, and at their next turn says yes. The added wait runs from
when a message was due to be sent until its reply is delivered, less the model's second. The rate rises until the p95
passes 100 ms. The users run in the same process, so their work counts against Sayso. The last run is at 20 turns a
second, with 5 ms added to each round trip to PostgreSQL by a proxy in another process.
"""

import asyncio
import multiprocessing
import os
import random
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from multiprocessing.queues import SimpleQueue
from pathlib import Path
from statistics import median, quantiles

from bench.processes import peak_megabytes
from bench.stage import Model, sample_user, stage
from sayso.cli.process import collect_garbage_seldom
from sayso.scaffold.inbound.connection import Connection
from sayso.service.runner import runner_for
from sayso.service.settings import Settings
from tests.link import link_to
from tests.postgres import cluster

USERS, SECONDS, MODEL_SECONDS, BOUND_MS = 500, 20, 1, 100


class Crowd:
    def __init__(self, lines: list[Connection]) -> None:
        self._idle, self._deciding, self._random = lines, set[str](), random.Random(1)
        self.waits, self.booked = list[float](), 0

    async def arrive(self, rate: float) -> None:
        self.waits, self.booked = [], 0
        due = began = time.perf_counter()
        async with asyncio.TaskGroup() as turns:
            while (due := due + self._random.expovariate(rate)) < began + SECONDS and self._idle:
                await asyncio.sleep(due - time.perf_counter())
                turns.create_task(self._take_turn(self._idle.pop(self._random.randrange(len(self._idle))), due))

    async def _take_turn(self, connection: Connection, due: float) -> None:
        says_yes = connection.user in self._deciding
        await connection.send("yes" if says_yes else "Get me home from work")
        async for message in connection.deliveries(until_idle=True):
            self.booked += message.kind == "receipt"
            if message.kind != "notice":
                (self._deciding.add if message.card else self._deciding.discard)(connection.user)
        self.waits.append((time.perf_counter() - due - (0 if says_yes else MODEL_SECONDS)) * 1000)
        self._idle.append(connection)


async def ramp(name: str, home: Path, url: str | None, rates: Iterable[float]) -> None:
    async with stage(home, url=url, model=Model(MODEL_SECONDS)) as app:
        crowd = Crowd([await sample_user(app, f"user{number}") for number in range(USERS)])
        async with runner_for(app, Settings(home=home, turns_at_once=1000)).running():
            collect_garbage_seldom()
            await crowd.arrive(20)  # until a fair share of the turns are bookings
            for rate in rates:
                began = time.process_time()
                await crowd.arrive(rate)
                p95, busy = quantiles(crowd.waits, n=20)[-1], (time.process_time() - began) / SECONDS
                print(
                    f"{name}, {rate:.0f} turns a second: p50 {median(crowd.waits):.0f} ms, p95 {p95:.0f} ms,"
                    f" {busy:.0%} of a core, {peak_megabytes(os.getpid())} MB,"
                    f" {len(crowd.waits)} turns, {crowd.booked} bookings",
                    flush=True,
                )
                if p95 > BOUND_MS:
                    return


def relay_slowly(url: str, addresses: "SimpleQueue[str]") -> None:
    with link_to(url) as link:
        link.delay_seconds = 0.005
        addresses.put(link.url)
        time.sleep(3600)


@contextmanager
def far_away(url: str) -> Iterator[str]:
    """Yield the database's address by way of a slow link, whose own work is not Sayso's."""
    processes = multiprocessing.get_context("spawn")
    addresses = processes.SimpleQueue()
    (relay := processes.Process(target=relay_slowly, args=(url, addresses))).start()
    try:
        yield addresses.get()
    finally:
        relay.kill()


if __name__ == "__main__":
    rates = [*map(float, sys.argv[1:])] or [10, 20, 30, 40, 50, 60, 80, 100]
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(ramp("SQLite", Path(folder, "sqlite"), None, rates))
        with cluster(durable=True) as postgres:
            asyncio.run(ramp("PostgreSQL", Path(folder, "postgres"), postgres.new_database(), rates))
            with far_away(postgres.new_database()) as url:
                asyncio.run(ramp("PostgreSQL 5 ms away", Path(folder, "far"), url, [20]))
