"""Duffel's own JavaScript SDK as a client that we did not write."""

import json
import os
import shutil
import socket
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path

import pytest
import uvicorn

from sayso.sandbox import create_app
from tests.sandbox.conftest import Clock
from tests.sandbox.duffel_client import DAY

NODE_PROJECT = Path(__file__).parents[1] / "node"


@pytest.fixture
def node() -> str:
    found = shutil.which("node")
    if found and (NODE_PROJECT / "node_modules").is_dir():
        return found
    reason = "needs Node and `npm ci --prefix tests/node`"
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture
def port(clock: Clock) -> Iterator[int]:
    server = uvicorn.Server(uvicorn.Config(create_app(None, clock), log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:  # already listening, so a client need not wait
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield listener.getsockname()[1]
        server.should_exit = True
        thread.join()


def test_the_official_sdk_searches_orders_and_cancels(node: str, port: int) -> None:
    command = [node, "book_and_cancel.js", str(port), DAY]
    run = subprocess.run(command, cwd=NODE_PROJECT, capture_output=True, text=True, timeout=60)
    assert run.returncode == 0, run.stderr
    saw = json.loads(run.stdout)
    offer, order, cancellation = saw["offer"], saw["order"], saw["cancellation"]

    segment = order["slices"][0]["segments"][0]
    assert (segment["origin"]["iata_code"], segment["departing_at"][:10]) == ("JFK", DAY)
    assert (order["total_amount"], order["metadata"]) == (offer["total_amount"], {"attempt": "sdk-1"})
    assert len(order["booking_reference"]) == 6
    assert (saw["repeat"]["meta"]["status"], saw["repeat"]["errors"][0]["code"]) == (
        422,
        "offer_request_already_booked",
    )
    assert (saw["quote"]["confirmed_at"], cancellation["confirmed_at"]) == (None, "2027-01-05T15:00:00.000Z")
    assert (cancellation["refund_amount"], cancellation["refund_to"]) == (order["total_amount"], "balance")
    assert [(it["id"], it["cancellation"]) for it in saw["listed"]] == [(order["id"], cancellation)]
