"""Medplum's FHIR engine on a loopback port, as a plain store that we did not write.

Import the `medplum` fixture into a test module. It takes any token, validates what is written and starts empty.
"""

import atexit
import os
import shutil
import subprocess
import uuid
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

NODE_PROJECT = Path(__file__).parent / "node"


@dataclass(frozen=True)
class Medplum:
    """The base URLs of two separate stores. Neither undoes a failed transaction."""

    url: str  # answers one with 200, and a status for each entry
    transactions_url: str  # answers one with the failed entry's status


@pytest.fixture
def medplum():
    origin, name = _serve(), uuid.uuid4().hex
    return Medplum(f"{origin}/{name}", f"{origin}/transactions-{name}")


@cache
def _serve():
    """One server for the whole run, as it is slow to start. Without it the test is skipped, or in CI fails."""
    node = shutil.which("node")
    if not node or not (NODE_PROJECT / "node_modules/@medplum/fhir-router").is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Node and `npm ci --prefix tests/node`")
    server = subprocess.Popen([node, "medplum.js"], cwd=NODE_PROJECT, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    atexit.register(server.communicate)  # closing its input ends it
    port = server.stdout.readline().strip()
    if not port.isdigit():
        pytest.fail("Medplum did not start")
    return f"http://127.0.0.1:{int(port)}"
