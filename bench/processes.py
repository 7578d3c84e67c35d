"""Sayso's commands as real processes, measured from outside. It needs Linux."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx2
from prometheus_client.parser import text_string_to_metric_families

SAYSO = (sys.executable, "-m", "sayso")


def start(environment: dict[str, str], *command: str) -> tuple[subprocess.Popen[str], str]:
    arguments, environment = [*SAYSO, *command, "--port", "0"], os.environ | environment
    with tempfile.TemporaryFile("w+") as log:  # which would bury the figures
        process = subprocess.Popen(arguments, env=environment, stdout=subprocess.PIPE, stderr=log, text=True)
        url = re.search(r"http://[\d.:]+", process.stdout.readline() if process.stdout else "")
        if url is None:
            log.seek(0)
            raise SystemExit(f"{command} did not start: {log.read()[-2000:]}")
    return process, url[0]


def sample(url: str) -> dict[str, float]:
    totals: dict[str, float] = {}
    for family in text_string_to_metric_families(httpx2.get(f"{url}/metrics", trust_env=False).text):
        for one in family.samples:
            name = one.labels.get("result", one.name)
            totals[name] = totals.get(name, 0) + one.value
    return totals


def peak_megabytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) // 1024
