import socket
import subprocess
import sys
import time
import uuid

import httpx2
import pytest

from tests.calendars.files import calendar
from tests.rig import Rig

PASSWORD = "Pa55-S3cr3t"


class Diary:
    """One calendar on the server."""

    def __init__(self, port):
        path = f"127.0.0.1:{port}/ana/{uuid.uuid4().hex}/"
        self.address = f"http://ana:{PASSWORD}@{path}"
        self._url = f"http://{path}"
        self._send("MKCALENDAR")

    def add(self, *events):
        for event in events:
            self.put(calendar(event))

    def put(self, file):
        self._send("PUT", f"{uuid.uuid4().hex}.ics", file)

    def delete(self):
        self._send("DELETE")

    def _send(self, method, name="", content=None):
        answer = httpx2.request(
            method, self._url + name, content=content, auth=("ana", PASSWORD), trust_env=False, timeout=60
        )
        answer.raise_for_status()


@pytest.fixture(scope="session")
def radicale(tmp_path_factory):
    """The port of a real CalDAV server on loopback."""
    folder = tmp_path_factory.mktemp("radicale")
    (folder / "users").write_text(f"ana:{PASSWORD}\n")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    options = {
        "config": "",
        "server-hosts": f"127.0.0.1:{port}",
        "auth-type": "htpasswd",
        "auth-htpasswd-filename": folder / "users",
        "auth-htpasswd-encryption": "plain",
        "auth-delay": "0",
        "storage-filesystem-folder": folder / "calendars",
    }
    command = [sys.executable, "-m", "radicale", *(f"--{name}={value}" for name, value in options.items())]
    log = folder / "log"
    with log.open("w") as output, subprocess.Popen(command, stderr=output) as server:
        try:
            give_up = time.monotonic() + 60
            while "server ready" not in log.read_text():
                assert server.poll() is None and time.monotonic() < give_up, log.read_text()
                time.sleep(0.05)
            yield port
        finally:
            server.kill()


@pytest.fixture
def diary(radicale):
    return Diary(radicale)


@pytest.fixture
async def rig(tmp_path):
    async with Rig(tmp_path / "home", allow_private_calendars=True) as rig:
        yield rig
