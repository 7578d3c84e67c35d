from datetime import UTC, datetime, timedelta

import httpx2
import pytest

from sayso.sandbox import create_app
from tests.sandbox.duffel_client import Duffel
from tests.sandbox.lyft_client import Lyft

CREDENTIALS = {
    "grant_type": "client_credentials",
    "client_id": "sandbox",
    "client_secret": "sandbox-secret",
    "scope": "guests.trips",
}
MIDTOWN = {"latitude": 40.7549, "longitude": -73.9840}
JFK = {"latitude": 40.6398, "longitude": -73.7789}


class Clock:
    def __init__(self) -> None:
        self.now = datetime(2027, 1, 5, 15, tzinfo=UTC)

    def __call__(self) -> datetime:
        return self.now

    def advance(self, **delta: float) -> None:
        self.now += timedelta(**delta)

    def ms_in(self, **delta):
        return int((self.now + timedelta(**delta)).timestamp() * 1000)


class Caller:
    """A client of the sandbox that asks for an UberX from Midtown to JFK unless told otherwise."""

    def __init__(self, app, headers):
        self.app = app
        self.http = httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url="http://sandbox", headers=headers)

    def with_headers(self, headers):
        return Caller(self.app, {**self.http.headers, **headers})

    def scoped(self, scope):
        return self.with_headers({"x-sandbox-scope": scope})

    async def token(self, **changes):
        return await self.http.post("/uber/oauth/v2/token", data=CREDENTIALS | changes)

    async def estimate(self, **changes):
        return await self.http.post(
            "/uber/v1/guests/trips/estimates", json={"pickup": MIDTOWN, "dropoff": JFK} | changes
        )

    async def offers(self, **changes):
        return (await self.estimate(**changes)).raise_for_status().json()["product_estimates"]

    async def price(self):
        return (await self.offers())[0]["estimate_info"]["fare"]["value"]

    async def order(self, **journey):
        offer = (await self.offers(**journey))[0]
        return {
            "guest": {"first_name": "Ada", "last_name": "Sample", "phone_number": "+12025550143"},
            "pickup": MIDTOWN | {"address": "Midtown"},
            "dropoff": JFK | {"address": "JFK"},
            "product_id": offer["product"]["product_id"],
            "fare_id": offer["estimate_info"]["fare_id"],
            "expense_memo": "attempt-1",
        } | journey

    async def create(self, order=None):
        return await self.http.post("/uber/v1/guests/trips", json=order or await self.order())

    async def book(self, **journey):
        return (await self.create(await self.order(**journey))).raise_for_status().json()["request_id"]

    async def get(self, path="", **params):
        return await self.http.get(f"/uber/v1/guests/trips/{path}".rstrip("/"), params=params)

    async def status(self, trip):
        return (await self.get(trip)).json()["status"]

    async def charged(self, trip):
        return (await self.get(f"{trip}/receipt")).json()["total_charged"]

    async def listed(self, **params):
        return [trip["request_id"] for trip in (await self.get(**params)).json()["trips"]]

    async def cancel(self, trip):
        return await self.http.delete(f"/uber/v1/guests/trips/{trip}")

    async def arm(self, name, **options):
        return (await self.http.post("/control/faults", json={"name": name, **options})).raise_for_status().json()

    async def armed(self):
        return [fault["name"] for fault in (await self.http.get("/control/faults")).json()["faults"] if fault["armed"]]

    async def ledger(self):
        return (await self.http.get("/control/ledger")).json()["writes"]


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def start(clock):
    """Start a sandbox and sign in to its Personal organisation, or carry on with another caller's headers."""

    async def start(state=None, headers=None):
        caller = Caller(create_app(state, clock), headers)
        if headers:
            return caller
        token = (await caller.token()).json()["access_token"]
        return caller.with_headers(
            {"authorization": f"Bearer {token}", "x-uber-organizationuuid": "11111111-1111-4111-8111-111111111111"}
        )

    return start


@pytest.fixture
async def uber(start):
    return await start()


@pytest.fixture
async def lyft(uber):
    """A linked rider, in the same sandbox as `uber`."""
    return await Lyft(uber.app, "ada").link()


@pytest.fixture
def duffel(clock: Clock) -> Duffel:
    return Duffel(create_app(None, clock))
