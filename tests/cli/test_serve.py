"""`sayso serve`, as a real process."""

import json
import re
import signal

import httpx2
import pytest

from tests.cli.driving import PATIENCE_SECONDS, complaint, only, wait_until


def serve(sayso):
    server = sayso.start("serve", "--port", "0")
    url = re.search(r"http://\S+", server.stdout.readline().decode())[0]
    return server, httpx2.Client(base_url=url, trust_env=False, timeout=PATIENCE_SECONDS)


@pytest.fixture
def sandbox_url(sayso):
    """One of its own: in the shared one, a fault could fall on an earlier test's ride."""
    return re.search(r"http://\S+", sayso.start("sandbox", "serve", "--port", "0").stdout.readline().decode())[0]


def test_killed_mid_ride_and_restarted_with_no_chat_open_it_logs_a_cancellation_and_tells_it_once(sayso, sandbox):
    first, client = serve(sayso)
    assert client.get("/healthz").json() == {"status": "ok", "owns_the_work": True}
    chat = sayso.chat()
    chat.card()
    sandbox.arm("driver-cancels")
    only(chat.say("yes"), "receipt")
    chat.finish()
    assert 'sayso_watched_bookings{provider="uber"} 1.0' in client.get("/metrics").text
    first.kill()

    second, client = serve(sayso)
    wait_until(lambda: 'sayso_watched_bookings{provider="uber"} 0.0' in client.get("/metrics").text)
    second.send_signal(signal.SIGTERM)
    assert second.wait(30) == 0
    assert {json.loads(line)["level"] for line in second.stderr} == {"info"}
    assert sayso.run("log", "export").stdout.count('"status": "driver_canceled"') == 1
    chat = sayso.chat()
    assert sum("driver cancelled" in message["text"] for message in chat.opening + chat.finish()) == 1
    assert len(sandbox.bookings()) == 1


def test_a_port_in_use_is_named(sayso, sandbox_url):
    assert "already in use" in complaint(sayso.run("serve", "--port", sandbox_url.rpartition(":")[2]))
