"""python -m tests.simulation [RUNS] [FIRST_SEED]. A failure replays from its seed, as in: 1 4711"""

import asyncio
import os
import sys
from concurrent.futures import ProcessPoolExecutor

from tests.simulation.run import simulate


def run(seed):
    return asyncio.run(simulate(seed))


def main(runs=100, first=0):
    outcomes = []
    jobs = int(os.environ.get("JOBS") or os.cpu_count())
    with ProcessPoolExecutor(jobs) as pool:
        for outcome in (pool.map if jobs > 1 else map)(run, range(first, first + runs)):
            outcomes.append(outcome)
            for violation in outcome.violations:
                print(f"seed {outcome.seed}: {violation}", flush=True)
    totals = {
        part: sum(getattr(it, part) for it in outcomes) for part in ("confirmations", "writes", "crashes", "fired")
    }
    failed = sum(bool(outcome.violations) for outcome in outcomes)
    print(
        f"{runs:,} runs, {failed} with a violation:", ", ".join(f"{count:,} {part}" for part, count in totals.items())
    )
    return failed > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
