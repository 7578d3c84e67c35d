"""Time and memory of the commands that read a whole log: python -m bench.history [ENTRIES ...]

One ride is booked through the real gate and followed to its end. Its plan's entries are then appended again and again,
under new ids.
"""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from bench.booking import Clock, book
from bench.processes import SAYSO, peak_megabytes
from bench.stage import Model, sample_user, stage
from sayso.core.entries import Claimed

COMMANDS = ("log verify", "log export", "plans", "plans --json")
PLANS_A_COMMIT = 20


def measure(home: Path, command: str) -> str:
    began, megabytes = time.perf_counter(), 0
    environment = os.environ | {"SAYSO_HOME": str(home)}
    with subprocess.Popen([*SAYSO, *command.split()], env=environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(IndexError):  # it has just exited
                megabytes = peak_megabytes(process.pid)
            time.sleep(0.05)
    if process.returncode:
        raise SystemExit(f"{command} failed")
    return f"{command}: {time.perf_counter() - began:.1f} s, {megabytes} MB"


async def main(home: Path, sizes: list[int]) -> None:
    clock = Clock()
    async with stage(home, clock=clock, model=Model()) as app:
        store = app.store.blocking
        await book(app, await sample_user(app, "local"), clock)
        [plan] = store.plans("local")
        story = [(type(entry.fact), entry.fact.model_dump_json()) for entry in store.plan_entries("local", plan.id)]
        [key] = (entry.fact.claim.key for entry in store.log("local") if isinstance(entry.fact, Claimed))
        plans = 1
        for size in sizes:
            while plans * len(story) < size:
                with store.edit("local") as tx:
                    for number in range(plans, plans := plans + PLANS_A_COMMIT):
                        for kind, body in story:
                            renamed = body.replace(plan.id, f"pl_{number:08}").replace(key, f"key{number}")
                            tx.append(kind.model_validate_json(renamed))
            print(f"{plans * len(story):,} entries, {plans:,} plans")
            for command in COMMANDS:
                print(" ", measure(home, command), flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder), [*map(int, sys.argv[1:])] or [100_000, 1_000_000]))
