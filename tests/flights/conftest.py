import httpx2
import pytest

from sayso import sandbox
from sayso.flights import duffel_source
from tests.cli.driving import Sayso
from tests.flights.supplier import NOW


@pytest.fixture(autouse=True)
def no_real_key(monkeypatch):
    monkeypatch.delenv("DUFFEL_API_KEY", raising=False)


@pytest.fixture
def sandboxed():
    transport = httpx2.ASGITransport(sandbox.create_app(clock=lambda: NOW))
    return duffel_source("duffel_test_sandbox", base_url="http://sandbox.invalid/duffel", transport=transport)


@pytest.fixture
def sayso(tmp_path, no_real_key):
    command = Sayso(tmp_path / "home")
    command.env["NO_PROXY"] = "127.0.0.1"
    yield command
    command.stop_all()
