"""Duffel's own JavaScript SDK as a client that we did not write."""

import json
import os
import shutil
import socket
import subprocess
import threading
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

import pytest
import uvicorn

from sayso.sandbox import create_app
from tests.sandbox.conftest import Clock
from tests.sandbox.duffel_client import DAY, Json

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


def seen_by(node: str, script: str, port: int) -> Json:
    run = subprocess.run([node, script, str(port), DAY], cwd=NODE_PROJECT, capture_output=True, text=True, timeout=60)
    assert run.returncode == 0, run.stderr
    return dict(json.loads(run.stdout))


def test_the_official_sdk_books_a_seat_and_a_bag(node: str, port: int) -> None:
    saw = seen_by(node, "seat_and_bag.js", port)
    order, number = saw["order"], saw["seat"]["designator"]

    assert saw["underpaid"] == "payment_amount_does_not_match_order_amount"
    assert Decimal(order["total_amount"]) == Decimal(saw["offer"]["total_amount"]) + 15 + 35
    assert [(it["type"], it["total_amount"]) for it in order["services"]] == [("baggage", "35.00"), ("seat", "15.00")]
    assert order["slices"][0]["segments"][0]["passengers"][0]["seat"]["designator"] == number
    assert order["passengers"][0]["loyalty_programme_accounts"][0]["account_number"] == "12345678"
    assert saw["afterwards"]["available_services"] == []


def test_the_official_sdk_searches_orders_and_cancels(node: str, port: int) -> None:
    saw = seen_by(node, "book_and_cancel.js", port)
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
