"""Medplum's FHIR engine on a loopback port, as a plain store that we did not write.

Import the `medplum` fixture into a test module. It takes any token, validates what is written and starts empty.
"""

import atexit
import os
import shutil
import subprocess
import uuid
from functools import cache
from pathlib import Path

import pytest

NODE_PROJECT = Path(__file__).parent / "node"


@pytest.fixture
def medplum():
    """A store's base URL."""
    return f"{_serve()}/{uuid.uuid4().hex}"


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
