"""`sayso serve` follows 10,000 plans, 200 of them every 10 s: python -m bench.watching [--help]

Each user has five plans. One user books through the real gate, and their plans' entries are appended to every other
user's log. The provider is the sandbox, on a socket in a process of its own. Some rides wait for a late driver. The
rest are reserved for tomorrow, at an hour's staleness, and were last read over the past 43 minutes, so that they come
due at a steady rate. Any watches are for a fare that never comes, at the same provider, and are all due at once.
"""

import argparse
import asyncio
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bench.processes import peak_megabytes, sample, start
from bench.stage import Model, say
from sayso.service.settings import Settings
from sayso.service.wiring import open_app
from tests.postgres import cluster

PLANS_EACH = 5
SPREAD = timedelta(minutes=43)
WARM_UP_SECONDS = 45
TIME_TO_ADD_A_USER = timedelta(milliseconds=25)


async def book_all(settings: Settings, users: int, live: int, watches: int) -> None:
    now = begun = datetime.now(UTC) + TIME_TO_ADD_A_USER * users
    async with open_app(settings, clock=lambda: now, model=Model()) as app:
        store = app.store.blocking
        connection = await app.hold("first", "America/New_York", "bench")
        await say(app, connection, "/sample", "/sandbox late-driver", "now", "yes")
        for place in range(PLANS_EACH):
            await say(app, connection, f"in {20 + place} hours", "yes")
        *reserved, under_way = (
            [entry.fact for entry in store.plan_entries("first", plan.id)] for plan in store.plans("first")
        )
        await say(app, connection, "no quiet hours", "yes")
        for place in range(watches // users):
            await say(app, connection, f"in {2 + place} hours for a dollar", "yes")
        edits = [plan for plan in store.plans("first") if plan.incidental]
        standing = [entry.fact for plan in reversed(edits) for entry in store.plan_entries("first", plan.id)]
        store.erase("first")
        for number in range(users):
            store.ensure_user(f"user{number}", "America/New_York")
            with store.edit(f"user{number}") as tx:
                tx.extend(standing if watches else ())
                for place, plan in enumerate([under_way, *reserved[1:]] if number < live else reserved):
                    tx.now = begun - SPREAD * (number * PLANS_EACH + place) / (users * PLANS_EACH)
                    tx.extend(plan)
    await asyncio.sleep((begun - datetime.now(UTC)).total_seconds())


def main(seconds: int, plans: int, live: int, watches: int, workers: int | None) -> None:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        database = stack.enter_context(cluster(durable=True)).new_database() if workers else None
        settings = Settings(home=Path(folder), embedding_model="off", database_url=database)
        asyncio.run(book_all(settings, plans // PLANS_EACH, live, watches))
        sandbox, sandbox_url = start({"SAYSO_HOME": folder}, "sandbox", "serve")
        stack.callback(sandbox.kill)
        environment = {"SAYSO_HOME": folder, "SAYSO_SANDBOX_URL": sandbox_url, "NO_PROXY": "127.0.0.1"}
        environment |= {"SAYSO_DATABASE_URL": database} if database else {}
        servers = [start(environment, "serve") for _ in range(workers or 1)]
        for server, _ in servers:
            stack.callback(server.kill)
        time.sleep(WARM_UP_SECONDS)
        before = [Counter(sample(url)) for _, url in servers]
        time.sleep(seconds)
        after = [Counter(sample(url)) for _, url in servers]
        megabytes = max(peak_megabytes(server.pid) for server, _ in servers)
    each = [end - beginning for beginning, end in zip(before, after, strict=True)]
    reads = [grown["in_bound"] + grown["late"] + grown["failed"] for grown in each]
    grown, watched, stale = sum(each, Counter()), after[0]["sayso_watched_bookings"], after[0]["sayso_stale_bookings"]
    print(f"{watched:,.0f} watched, {' + '.join(f'{count / seconds:.1f}' for count in reads)} reads a second")
    print(f"{grown['in_bound'] / sum(reads):.2%} inside their bound, {stale:.0f} stale at the end")
    if watches:
        print(f"{watches:,} watches made {grown['for_a_watch'] / seconds:.1f} searches a second")
    print(f"{grown['process_cpu_seconds_total'] / seconds:.1%} of a core in all, {megabytes} MB at most in a worker")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--plans", type=int, default=10_000)
    parser.add_argument("--live", type=int, default=200, help="how many are read every 10 s")
    parser.add_argument("--watches", type=int, default=0)
    parser.add_argument("--workers", type=int, help="run this many on PostgreSQL, in place of one on SQLite")
    main(**vars(parser.parse_args()))
