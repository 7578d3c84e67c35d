"""One `sayso serve` watches 10,000 plans, 200 of them at 10-second staleness: python bench/watching.py [SECONDS]

The plans belong to 2,000 users. One user books through the real gate, and their plans' entries are appended to every
other user's log. The provider is the sandbox, on a socket in a process of its own. 200 rides wait for a late driver.
The rest are reserved for tomorrow, at an hour's staleness, and were last read over the past 43 minutes, so that they
come due at a steady rate.
"""

import asyncio
import os
import re
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx2
from prometheus_client.parser import text_string_to_metric_families

from sayso.agent.reasoner import Prompt, Thought
from sayso.core.entries import ToolCall
from sayso.scaffold import turns
from sayso.scaffold.line import Line
from sayso.service.settings import Settings
from sayso.service.wiring import App, open_app

USERS, PLANS_EACH, UNDER_WAY = 2000, 5, 200
SPREAD = timedelta(minutes=43)
WARM_UP_SECONDS = 45


class Model:
    name = "scripted"

    async def think(self, prompt: Prompt) -> Thought:
        when = {"time": prompt.message, "time_means": "departure"} if prompt.message != "now" else {}
        return Thought(calls=(ToolCall(name="find_ride", arguments={"dropoff": "home", **when}),))


async def say(app: App, line: Line, *texts: str) -> None:
    for text in texts:
        line.send(text)
        await turns.handle_inbox(app.world, app.agent, line.user)
        async for _ in line.deliveries(until_idle=True):
            pass


async def book_all(home: Path) -> None:
    now = begun = datetime.now(UTC)
    async with open_app(Settings(home=home, embedding_model="off"), clock=lambda: now, model=Model()) as app:
        store = app.world.store
        store.ensure_user("first", "America/New_York")
        line = Line.held(store, "first", "bench")
        await say(app, line, "/sample", "/sandbox late-driver", "now", "yes")
        for place in range(PLANS_EACH):
            await say(app, line, f"in {20 + place} hours", "yes")
        *reserved, under_way = (
            [entry.fact for entry in store.plan_entries("first", plan.id)] for plan in store.plans("first")
        )
        store.erase("first")
        for number in range(USERS):
            store.ensure_user(f"user{number}", "America/New_York")
            plans = [under_way, *reserved[1:]] if number < UNDER_WAY else reserved
            for place, plan in enumerate(plans):
                now = begun - SPREAD * (number * PLANS_EACH + place) / (USERS * PLANS_EACH)
                with store.edit(f"user{number}") as tx:
                    for fact in plan:
                        tx.append(fact)


def start(environment: dict[str, str], *command: str) -> tuple[subprocess.Popen[str], str]:
    arguments = [sys.executable, "-m", "sayso", *command, "--port", "0"]
    process = subprocess.Popen(arguments, env=os.environ | environment, stdout=subprocess.PIPE, text=True)
    url = re.search(r"http://[\d.:]+", process.stdout.readline() if process.stdout else "")
    if url is None:
        raise SystemExit(f"{command} did not start")
    return process, url[0]


def sample(url: str) -> dict[str, float]:
    totals: dict[str, float] = {}
    for family in text_string_to_metric_families(httpx2.get(f"{url}/metrics", trust_env=False).text):
        for one in family.samples:
            name = one.labels.get("result", one.name)
            totals[name] = totals.get(name, 0) + one.value
    return totals


def main(seconds: float) -> None:
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(book_all(Path(folder)))
        sandbox, sandbox_url = start({"SAYSO_HOME": folder}, "sandbox", "serve")
        server, url = start({"SAYSO_HOME": folder, "SAYSO_SANDBOX_URL": sandbox_url, "NO_PROXY": "127.0.0.1"}, "serve")
        try:
            time.sleep(WARM_UP_SECONDS)
            before = sample(url)
            time.sleep(seconds)
            after = sample(url)
            peak = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{server.pid}/status").read_text())
        finally:
            server.kill()
            sandbox.kill()
    grown = {name: total - before.get(name, 0) for name, total in after.items()}
    reads = sum(grown.get(result, 0) for result in ("in_bound", "late", "failed"))
    print(f"{after['sayso_watched_bookings']:,.0f} watched, {reads / seconds:.1f} reads a second")
    print(f"{grown['in_bound'] / reads:.2%} inside their bound, {after['sayso_stale_bookings']:.0f} stale at the end")
    megabytes = int(peak[1]) // 1024 if peak else "?"
    print(f"{grown['process_cpu_seconds_total'] / seconds:.1%} of a core, {megabytes} MB at most")


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 120)
