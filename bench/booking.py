"""The scaffold's CPU and storage for a booking, beside the peers if they are there: python -m bench.booking

A booking is two turns, from the request to the receipt. Each figure is the median of five interleaved rounds.
To include the peers, put their scripts in ../shared/peers, and name a Python that has their libraries in PEER_PYTHON.
"""

import asyncio
import os
import re
import sqlite3
import subprocess
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

from bench.stage import Model, sample_user, say, stage
from sayso.scaffold.inbound.connection import Connection
from sayso.scaffold.monitor import checks
from sayso.service.wiring import App

PEERS = Path(__file__).resolve().parents[2] / "shared/peers"
ROUNDS = 5


class Clock:
    def __init__(self) -> None:
        self.now = datetime.now(UTC)

    def __call__(self) -> datetime:
        return self.now


async def book(app: App, connection: Connection, clock: Clock) -> float:
    """CPU milliseconds. The ride is then followed to its end, which is stored but not timed."""
    began = time.process_time()
    receipt = await say(app, connection, "Get me home", "yes")
    spent = (time.process_time() - began) * 1000
    if receipt.kind != "receipt":
        raise SystemExit(f"Nothing was booked: {receipt.text}")
    clock.now += timedelta(seconds=12)
    await checks.check_step(app.deps, connection.store, receipt.step or "")
    await say(app, connection, "/sample")  # which also puts them back where they started
    return spent


def stored_bytes(home: Path) -> int:
    with closing(sqlite3.connect(home / "sayso.db")) as database:
        pages, free, size = (
            database.execute(f"PRAGMA {it}").fetchone()[0] for it in ("page_count", "freelist_count", "page_size")
        )
    return int((pages - free) * size)


def peer(script: Path, test: str) -> str:
    return subprocess.run([os.environ["PEER_PYTHON"], script, test], capture_output=True, text=True, check=True).stdout


def peers_round(figures: dict[str, list[float]]) -> None:
    for script in sorted(PEERS.glob("peer_*.py")) if os.environ.get("PEER_PYTHON") else ():
        name = script.stem.removeprefix("peer_")
        for test, label in (("fresh", "new user"), ("growth", "after 100")):
            cpu, size = re.findall(r"([\d.]+) CPU ms \(medians\), (-?\d+) B", peer(script, test))[-1]
            figures[f"{name}, {label}, CPU ms"].append(float(cpu))
        figures[f"{name}, after 100, kB stored"].append(int(size) / 1000)


async def main(home: Path) -> None:
    clock, model, figures = Clock(), Model(), defaultdict(list)
    async with (
        stage(home / "plain", clock=clock, model=model) as app,
        stage(home / "uber", plain=False, clock=clock, model=model) as whole,
    ):
        regulars = {count: await sample_user(app, f"regular{count}") for count in (100, 1000)}
        for count, connection in regulars.items():
            for _ in range(count):
                await book(app, connection, clock)
        for number in range(ROUNDS):
            for name, it, count in (("new user", app, 30), ("new user, Uber's adapter and the sandbox too", whole, 10)):
                lines = [await sample_user(it, f"new{number}-{place}") for place in range(count)]
                figures[f"sayso, {name}, CPU ms"].append(
                    median([await book(it, connection, clock) for connection in lines])
                )
            for count, connection in regulars.items():
                await say(app, connection, "/sample", "/sample")
                before = stored_bytes(home / "plain")
                figures[f"sayso, after {count:,}, CPU ms"].append(
                    median([await book(app, connection, clock) for _ in range(10)])
                )
                figures[f"sayso, after {count:,}, kB stored"].append((stored_bytes(home / "plain") - before) / 10_000)
            peers_round(figures)

        connection, before = await sample_user(whole, "counted"), model.calls
        await say(whole, connection, "Get me home", "yes")
        print(f"model calls from request to receipt: {model.calls - before}")
        await say(whole, connection, "Show me options")
        before = model.calls
        await say(whole, connection, "the second one", "yes")
        print(f"model calls to choose from a list and confirm: {model.calls - before}")
    for name, values in figures.items():
        print(f"{name}: {median(values):.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder)))
