"""Real faults: python -m tests.simulation.cluster [KILLS]

Three `sayso serve` workers share PostgreSQL and a sandbox on a socket, while users book and cancel without a break.
Workers are killed, and paused until they are taken for dead. Their connections go silent, and the database is crashed
and restarted. One worker's clock is five minutes fast, and another's five minutes slow.
"""

import asyncio
import logging
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from sayso.core import entries as facts
from sayso.core.lifecycle import UNRESOLVED
from sayso.scaffold.inbound.connection import Connection
from sayso.scaffold.inbound.inbox import BadMessageError, Route
from sayso.store import AsyncStore, Store, StoreError
from sayso.store.jobs import SILENT_WORKER_SECONDS
from tests.cli.driving import Sandbox, Sayso
from tests.link import link_to
from tests.postgres import cluster
from tests.simulation import promises
from tests.skew import skewed_by

USERS = 40
SKEWS_IN_MINUTES = (0, 5, -5)
WISHES = ("Get me home", "Take me to work", "Take me to the gym", "Cancel my ride")


class Trial:
    def __init__(self, sayso, database, url, links):
        self.sayso, self.database, self.links, self.rng = sayso, database, links, random.Random(1)
        self.store = Store.open(sayso.home, url=url)
        self.awaited = AsyncStore(self.store)
        self.workers, self.acknowledged, self.done = [*map(self.worker, range(len(links)))], [], False
        self.paused, self.kills, self.pauses, self.restarts, self.silences = {}, 0, 0, 0, 0

    def worker(self, place):
        command = [*self.sayso.command, "serve", "--port", "0"]
        env = self.sayso.env | skewed_by(SKEWS_IN_MINUTES[place]) | {"SAYSO_DATABASE_URL": self.links[place].url}
        return subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    async def be(self, name):
        connection, last = Connection(self.awaited, name, Route("trial")), None
        await self.send(connection, connection.send, "/sample")
        while not self.done:
            with suppress(StoreError):
                if not await connection.store.unhandled():
                    for entry in await self.awaited.read(Store.undelivered, name):
                        last = entry.fact.message if entry.fact.message.kind != "notice" else last
                        await connection.delivered(entry.seq)
                    if last and last.asks and last.actions:
                        for _ in range(self.rng.choice((1, 1, 2))):
                            await self.send(connection, connection.press, last.actions[0].id)
                    else:
                        await self.send(connection, connection.send, self.rng.choice(WISHES))
                    last = None
            await asyncio.sleep(self.rng.uniform(0.5, 3))

    async def send(self, connection, how, what):
        """As a platform would: again with the same id until it is acknowledged."""
        key = f"{self.rng.random()}"
        while True:
            try:
                await how(what, key)
            except (StoreError, BadMessageError):
                await asyncio.sleep(1)
            else:
                self.acknowledged.append((connection.user, key))
                return

    async def strike(self, kills):
        while self.kills < kills:
            await asyncio.sleep(self.rng.uniform(0.5, 3))
            for place in [place for place, until in self.paused.items() if until < time.monotonic()]:
                self.workers[place].send_signal(signal.SIGCONT)
                del self.paused[place]
            place = await self.a_busy_worker()
            if self.kills % 25 == 1 and not self.paused and self.pauses <= self.kills // 25:
                self.workers[place].send_signal(signal.SIGSTOP)
                self.paused[place], self.pauses = time.monotonic() + SILENT_WORKER_SECONDS + 10, self.pauses + 1
            elif self.kills % 20 == 10 and not self.paused and self.silences <= self.kills // 20:
                self.links[place].silence()  # and it is spared for long enough to find that out
                self.paused[place], self.silences = time.monotonic() + 25, self.silences + 1
            elif self.kills % 50 == 2 and self.restarts <= self.kills // 50:
                self.database.crash()
                await asyncio.to_thread(self.database.start)
                self.restarts += 1
            else:
                self.workers[place].kill()
                self.workers[place].wait()
                self.workers[place], self.kills = self.worker(place), self.kills + 1
        for place in self.paused:
            self.workers[place].send_signal(signal.SIGCONT)
        self.done = True

    async def a_busy_worker(self):
        """One that is up, and is connected to the database, so that a kill cuts real work short."""
        while True:
            for place, worker in enumerate(self.workers):
                if worker.poll() is not None:  # it started while the database was down
                    self.workers[place] = self.worker(place)
            up = [place for place, it in enumerate(self.workers) if place not in self.paused and is_serving(it.pid)]
            if len(up) + len(self.paused) == len(self.workers):
                return self.rng.choice(up)
            await asyncio.sleep(0.1)

    async def drain(self, names):
        """Returns how long the work of the last worker to be killed took to be taken over."""
        began = time.monotonic()
        while time.monotonic() - began < 120:
            with suppress(StoreError):
                if not self.store.waiting_users():
                    break
            await asyncio.sleep(0.2)
        taken = time.monotonic() - began
        while time.monotonic() - began < 300 and any(self.is_unresolved(name) for name in names):
            await asyncio.sleep(1)
        return taken

    def is_unresolved(self, name):
        return any(step.state in UNRESOLVED for step in self.store.state(name).open_steps())


def is_serving(pid):
    with suppress(OSError):
        return sum("socket" in str(link.readlink()) for link in Path(f"/proc/{pid}/fd").iterdir()) >= 8
    return False


async def run(sayso, database, kills, stack):
    sandbox_url = re.search(r"http://\S+", sayso.start("sandbox", "serve", "--port", "0").stdout.readline().decode())[0]
    url, sandbox = database.new_database(), Sandbox(sandbox_url)
    sayso.env |= {"SAYSO_SANDBOX_URL": sandbox_url, "SAYSO_DATABASE_URL": url, "NO_PROXY": "127.0.0.1"}
    links = [stack.enter_context(link_to(url)) for _ in SKEWS_IN_MINUTES]
    trial, names = Trial(sayso, database, url, links), [f"user{number}" for number in range(USERS)]
    try:
        for name in names:
            trial.store.ensure_user(name, "America/New_York")
        sandbox.arm("hang", times=1_000_000, seconds=1)  # so that many kills land between a write and its answer
        await asyncio.gather(trial.strike(kills), *map(trial.be, names))
        takeover = await trial.drain(names)
    finally:
        for worker in trial.workers:
            worker.kill()
            worker.wait()
    logs, writes = {name: list(trial.store.log(name)) for name in names}, sandbox.writes()
    # The first two take days to keep. The third is for users who name no place, and these do.
    moot = (" was left ", " never asked ", " as the user's own")
    broken = [it for it in promises.broken(trial.store, logs, writes) if not any(map(it.count, moot))]
    for name, log in logs.items():
        handled = {entry.fact.message for entry in log if isinstance(entry.fact, facts.TurnEnded)}
        keys = {entry.fact.key for entry in log if entry.seq in handled}
        broken += (
            f"{name}: a message was lost" for user, key in trial.acknowledged if user == name and key not in keys
        )
    kinds = [entry.fact.kind for log in logs.values() for entry in log]
    print(f"{trial.kills} kills, {trial.pauses} pauses, {trial.silences} silences, {trial.restarts} database crashes")
    print(
        f"{len(trial.acknowledged):,} messages, {kinds.count('gate.claimed'):,} confirmations, {len(writes):,} writes"
    )
    print(f"{kinds.count('attempt.lost')} writes cut short; the last work was taken over in {takeover:.0f} s")
    print("\n".join(broken) or "No violation")
    return broken


def main(kills=200):
    logging.getLogger("psycopg.pool").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as folder, cluster(durable=True) as database, ExitStack() as stack:
        sayso = Sayso(Path(folder, "home"))
        try:
            return len(asyncio.run(run(sayso, database, kills, stack)))
        finally:
            sayso.stop_all()


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
