"""Start-up, and a server at rest: python -m bench.starting

Times are the medians of five interleaved rounds. PEER_PYTHON adds LangGraph's imports, as in bench.booking.
"""

import os
import subprocess
import tempfile
import time
from collections import defaultdict
from statistics import median

from bench.processes import SAYSO, peak_megabytes, sample, start

ROUNDS = 5
IDLE_SECONDS = 20
LANGGRAPH = "import langchain_core.messages, langgraph.checkpoint.sqlite, langgraph.graph, langgraph.prebuilt"


def seconds_until(mark: str, command: list[str], environment: dict[str, str]) -> float:
    """Until it prints a line with the mark in it."""
    began, pipes = time.perf_counter(), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=os.environ | environment, text=True, **pipes) as process:
        if not any(mark in line for line in process.stdout):
            raise SystemExit(f"{command} never printed {mark!r}")
        taken = time.perf_counter() - began
        process.communicate()
    return taken


def main(home: str) -> None:
    environment, figures = {"SAYSO_HOME": home}, defaultdict(list)
    commands = {"sayso --help": ("Usage", [*SAYSO, "--help"]), "chat ready": ('"idle"', [*SAYSO, "chat", "--json"])}
    if peer := os.environ.get("PEER_PYTHON"):
        commands["LangGraph's imports"] = ("done", [peer, "-c", f"{LANGGRAPH}; print('done', flush=True)"])
    print(f"chat ready, with the database to create: {seconds_until(*commands['chat ready'], environment):.2f} s")
    for _ in range(ROUNDS):
        for name, (mark, command) in commands.items():
            figures[name].append(seconds_until(mark, command, environment))
    for name, values in figures.items():
        print(f"{name}: {median(values):.2f} s")

    server, url = start(environment, "serve")
    try:
        time.sleep(3)
        before = sample(url)["process_cpu_seconds_total"]
        time.sleep(IDLE_SECONDS)
        spent = sample(url)["process_cpu_seconds_total"] - before
        print(f"an idle server: {spent / IDLE_SECONDS:.1%} of a core, {peak_megabytes(server.pid)} MB")
    finally:
        server.kill()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
