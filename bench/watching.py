"""One `sayso serve` follows 10,000 plans, 200 of them every 10 s: python -m bench.watching [SECONDS] [WATCHES]

The plans belong to 2,000 users. One user books through the real gate, and their plans' entries are appended to every
other user's log. The provider is the sandbox, on a socket in a process of its own. 200 rides wait for a late driver.
The rest are reserved for tomorrow, at an hour's staleness, and were last read over the past 43 minutes, so that they
come due at a steady rate. Any watches are for a fare that never comes, at the same provider, and are all due at once.
"""

import asyncio
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bench.processes import peak_megabytes, sample, start
from bench.stage import Model, say
from sayso.service.settings import Settings
from sayso.service.wiring import open_app

USERS, PLANS_EACH, UNDER_WAY = 2000, 5, 200
SPREAD = timedelta(minutes=43)
WARM_UP_SECONDS = 45


async def book_all(home: Path, watches: int) -> None:
    now = begun = datetime.now(UTC)
    async with open_app(Settings(home=home, embedding_model="off"), clock=lambda: now, model=Model()) as app:
        store = app.store.blocking
        connection = await app.hold("first", "America/New_York", "bench")
        await say(app, connection, "/sample", "/sandbox late-driver", "now", "yes")
        for place in range(PLANS_EACH):
            await say(app, connection, f"in {20 + place} hours", "yes")
        *reserved, under_way = (
            [entry.fact for entry in store.plan_entries("first", plan.id)] for plan in store.plans("first")
        )
        await say(app, connection, "no quiet hours", "yes")
        for place in range(watches // USERS):
            await say(app, connection, f"in {2 + place} hours for a dollar", "yes")
        edits = [plan for plan in store.plans("first") if plan.incidental]
        standing = [entry.fact for plan in reversed(edits) for entry in store.plan_entries("first", plan.id)]
        store.erase("first")
        for number in range(USERS):
            store.ensure_user(f"user{number}", "America/New_York")
            with store.edit(f"user{number}") as tx:
                tx.extend(standing if watches else ())
            plans = [under_way, *reserved[1:]] if number < UNDER_WAY else reserved
            for place, plan in enumerate(plans):
                now = begun - SPREAD * (number * PLANS_EACH + place) / (USERS * PLANS_EACH)
                with store.edit(f"user{number}") as tx:
                    for fact in plan:
                        tx.append(fact)


def main(seconds: float = 120, watches: int = 0) -> None:
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(book_all(Path(folder), watches))
        sandbox, sandbox_url = start({"SAYSO_HOME": folder}, "sandbox", "serve")
        server, url = start({"SAYSO_HOME": folder, "SAYSO_SANDBOX_URL": sandbox_url, "NO_PROXY": "127.0.0.1"}, "serve")
        try:
            time.sleep(WARM_UP_SECONDS)
            before = sample(url)
            time.sleep(seconds)
            after = sample(url)
            megabytes = peak_megabytes(server.pid)
        finally:
            server.kill()
            sandbox.kill()
    grown = {name: total - before.get(name, 0) for name, total in after.items()}
    reads = sum(grown.get(result, 0) for result in ("in_bound", "late", "failed"))
    print(f"{after['sayso_watched_bookings']:,.0f} watched, {reads / seconds:.1f} reads a second")
    print(f"{grown['in_bound'] / reads:.2%} inside their bound, {after['sayso_stale_bookings']:.0f} stale at the end")
    if watches:
        print(f"{watches:,} watches made {grown.get('for_a_watch', 0) / seconds:.1f} searches a second")
    print(f"{grown['process_cpu_seconds_total'] / seconds:.1%} of a core, {megabytes} MB at most")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
