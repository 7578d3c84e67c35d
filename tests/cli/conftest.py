import re
from contextlib import closing

import pytest

from tests.cli.driving import Sandbox, Sayso


@pytest.fixture
def sayso(tmp_path):
    command = Sayso(tmp_path / "home")
    yield command
    command.stop_all()


@pytest.fixture(scope="session")
def sandbox_url(tmp_path_factory):
    command = Sayso(tmp_path_factory.mktemp("sandbox"))
    server = command.start("sandbox", "serve", "--port", "0")
    yield re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline().decode())[0]
    command.stop_all()


@pytest.fixture
def sandbox(sayso, sandbox_url):
    """A sandbox on a socket, which `sayso` then uses."""
    sayso.env |= {"SAYSO_SANDBOX_URL": sandbox_url, "NO_PROXY": "127.0.0.1"}
    with closing(Sandbox(sandbox_url)) as sandbox:
        yield sandbox
