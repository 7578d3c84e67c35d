"""A client of the Duffel stand-in that flies one adult from New York to London unless told otherwise."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import httpx2
from starlette.applications import Starlette

Json = dict[str, Any]

HEADERS = {"authorization": "Bearer duffel_test_sandbox", "duffel-version": "v2"}
DAY = "2027-02-11"
CONTACT = {"email": "ada@example.com", "phone_number": "+12025550143"}
ADA = {"title": "ms", "given_name": "Ada", "family_name": "Sample", "gender": "f", "born_on": "1990-04-01"} | CONTACT
STAY = {
    "check_in_date": DAY,
    "check_out_date": "2027-02-14",
    "rooms": 1,
    "guests": [{"type": "adult"}],
    "location": {"radius": 5, "geographic_coordinates": {"latitude": 51.5072, "longitude": -0.1276}},
}


def data(response: httpx2.Response) -> Any:
    assert response.is_success, response.text
    return response.json()["data"]


def refusal(response: httpx2.Response) -> tuple[int, str]:
    return response.status_code, response.json()["errors"][0]["code"]


def leg(route: str, day: str = DAY) -> Json:
    origin, destination = route.split("-")
    return {"origin": origin, "destination": destination, "departure_date": day}


def departure(segment: Json) -> float:
    return _instant(segment["departing_at"], segment["origin"])


def arrival(segment: Json) -> float:
    return _instant(segment["arriving_at"], segment["destination"])


def payment(amount: str) -> Json:
    return {"type": "balance", "amount": amount, "currency": "USD"}


def _instant(wall_clock: str, airport: Json) -> float:
    local = datetime.fromisoformat(wall_clock)
    assert local.tzinfo is None
    return local.replace(tzinfo=ZoneInfo(airport["time_zone"])).timestamp()


class Duffel:
    def __init__(self, app: Starlette, scope: str | None = None) -> None:
        self.app = app
        headers = HEADERS | ({"x-sandbox-scope": scope} if scope else {})
        self.http = httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url="http://sandbox", headers=headers)

    async def get(self, path: str, **params: Any) -> httpx2.Response:
        return await self.http.get(f"/duffel/{path}", params=params)

    async def post(self, path: str, body: Json | None = None, **params: Any) -> httpx2.Response:
        return await self.http.post(f"/duffel/{path}", json=None if body is None else {"data": body}, params=params)

    async def search(self, route: str = "JFK-LHR", day: str = DAY, **changes: Any) -> httpx2.Response:
        body = {"slices": [leg(route, day)], "passengers": [{"type": "adult"}]} | changes
        return await self.post("air/offer_requests", body)

    async def offers(self, route: str = "JFK-LHR", day: str = DAY, **changes: Any) -> list[Json]:
        return list(data(await self.search(route, day, **changes))["offers"])

    async def offer(self, route: str = "JFK-LHR", fare: str = "ZZ Flex", **changes: Any) -> Json:
        found = await self.offers(route, **changes)
        return next(it for it in found if f"{it['owner']['iata_code']} {it['slices'][0]['fare_brand_name']}" == fare)

    async def order(self, offer: Json, **changes: Any) -> httpx2.Response:
        body = {
            "type": "instant",
            "selected_offers": [offer["id"]],
            "passengers": [ADA | {"id": offer["passengers"][0]["id"]}],
            "payments": [payment(offer["total_amount"])],
        }
        return await self.post("air/orders", body | changes)

    async def book(self, route: str = "JFK-LHR", fare: str = "ZZ Flex", **changes: Any) -> Json:
        return dict(data(await self.order(await self.offer(route, fare, **changes))))

    async def reread(self, order: Json) -> Json:
        return dict(data(await self.get(f"air/orders/{order['id']}")))

    async def refund_quote(self, order: Json) -> Json:
        return dict(data(await self.post("air/order_cancellations", {"order_id": order["id"]})))

    async def cancel(self, quote: Json) -> httpx2.Response:
        return await self.post(f"air/order_cancellations/{quote['id']}/actions/confirm")

    async def hotels(self, **changes: Any) -> list[Json]:
        return list(data(await self.post("stays/search", STAY | changes))["results"])

    async def rates(self, result: Json) -> list[Json]:
        found = data(await self.post(f"stays/search_results/{result['id']}/actions/fetch_all_rates"))
        return [rate for room in found["accommodation"]["rooms"] for rate in room["rates"]]

    async def refundable_rate(self) -> Json:
        return next(rate for rate in await self.rates((await self.hotels())[0]) if rate["cancellation_timeline"])

    async def quote(self, rate: Json | None = None) -> Json:
        return dict(data(await self.post("stays/quotes", {"rate_id": (rate or await self.refundable_rate())["id"]})))

    async def stay(self, quote: Json | None = None, **changes: Any) -> httpx2.Response:
        body = {"quote_id": (quote or await self.quote())["id"], "guests": [{"given_name": "Ada", "family_name": "S"}]}
        return await self.post("stays/bookings", body | CONTACT | changes)

    async def arm(self, name: str, **options: float) -> None:
        (await self.http.post("/control/faults", json={"name": name, **options})).raise_for_status()

    async def ledger(self, *columns: str) -> list[tuple[Any, ...]]:
        writes = (await self.http.get("/control/ledger")).json()["writes"]
        return [tuple(write[column] for column in columns) for write in writes]
