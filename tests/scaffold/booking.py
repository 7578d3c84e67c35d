"""What the tests of watching share."""

import base64
import hmac
import json

import httpx2

from sayso.service.runner import runner_for
from sayso.service.server import create_server
from tests.rig import Rig, ride

SECRET = "a-signing-key"
EVERYONE = [{"id": "11111111-1111-4111-8111-111111111111", "label": "Personal account", "users": ["*"]}]
ACCOUNTS = {
    "uber": {"client_id": "sandbox", "client_secret": "sandbox-secret", "payments": EVERYONE},
    "lyft": {"client_id": "sandbox", "client_secret": "SANDBOX-sandbox-secret"},
    "duffel": {"api_key": "duffel_test_sandbox", "payments": EVERYONE},
}


def configured(home, *, public_url=None, **uber):
    """Every provider in the sandbox, but with settings of its own."""
    shared = {"mode": "sandbox", "webhook_secret": SECRET, "reads_per_hour": None}
    tables = {name: shared | {"url": f"http://sandbox.invalid/{name}"} | it for name, it in ACCOUNTS.items()}
    tables["uber"] |= uber
    return Rig(home, providers=tables, public_url=public_url)


def browser(rig):
    server = create_server(rig.app, runner := runner_for(rig.app, rig.settings))
    runner.scheduler = rig.scheduler
    return httpx2.AsyncClient(transport=httpx2.ASGITransport(server), base_url="https://sayso.example")


async def book(user, **fields):
    card = await user.say("a ride", ride(**{"dropoff": "home", **fields}))
    assert (await user.say("yes")).kind == "receipt"
    return card.step


def signed(provider, event, secret=SECRET):
    body = json.dumps(event).encode()
    mac = hmac.digest(secret.encode(), b"1700000000." + body if provider == "duffel" else body, "sha256")
    headers = {
        "uber": {"X-Uber-Signature": mac.hex()},
        "lyft": {"X-Lyft-Signature": f"sha256={base64.b64encode(mac).decode()}"},
        "duffel": {"X-Duffel-Signature": f"t=1700000000,v1={mac.hex()}"},
    }
    return {"url": f"/webhooks/{provider}", "content": body, "headers": headers[provider]}


def uber_event(user, number=1, kind="status_changed", status="completed"):
    meta = {"resource_id": user.step.booking.reference, "status": status}
    event = {"event_id": f"e{number}", "event_type": f"guests.trips.{kind}", "meta": meta}
    return event | {"resource_href": "http://sandbox.invalid/elsewhere"}


def reads(user):
    return [fact for fact in user.facts("provider.called") if fact.function == "track"]
