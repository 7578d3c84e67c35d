"""Times turning a 1,000-offer answer into a `RunSearchResult`, against `json.loads` of the same bytes.

The search takes its real path, from the HTTP client to the trace, with a transport that answers from memory.
Exits with 1 if a ratio is over the target.
"""

import asyncio
import gc
import json
import sys
import time
from datetime import UTC, date, datetime, timedelta
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

import httpx2

from sayso import sandbox
from sayso.flights import duffel_source, run_availability_search

OFFERS = 1000
ROUNDS = 31
TARGET = 2.5
KEY = "duffel_test_sandbox"
SAMPLE = Path(__file__).resolve().parents[2] / "shared/providers/duffel-samples/v2-offer-request-spirit-return.json"
NOW = datetime(2025, 7, 17, tzinfo=UTC)
OUT = date(2025, 10, 6)  # as in the sample, so that the adapter finds that every offer fits
BACK = OUT + timedelta(days=7)

Json = dict[str, Any]


async def from_the_sandbox(origin: str, destination: str) -> Json:
    slices = [
        {"origin": origin, "destination": destination, "departure_date": str(OUT)},
        {"origin": destination, "destination": origin, "departure_date": str(BACK)},
    ]
    async with httpx2.AsyncClient(transport=httpx2.ASGITransport(sandbox.create_app(clock=lambda: NOW))) as client:
        response = await client.post(
            "http://sandbox.invalid/duffel/air/offer_requests",
            headers={"Authorization": f"Bearer {KEY}", "Duffel-Version": "v2"},
            json={"data": {"slices": slices, "passengers": [{"type": "adult"}]}},
        )
    answer: Json = response.raise_for_status().json()
    return answer


def enlarged(answer: Json) -> bytes:
    """Each copy has its own flight number and price, so that none is merged away."""
    offers = [json.loads(json.dumps(offer)) for offer in islice(cycle(answer["data"]["offers"]), OFFERS)]
    for number, offer in enumerate(offers, start=1):
        offer["id"] += str(number)
        offer["total_amount"] = f"{150 + number * 7919 % 900}.{number % 100:02}"
        offer["slices"][0]["segments"][0]["marketing_carrier_flight_number"] = str(number)
    return json.dumps({"data": answer["data"] | {"offers": offers}}, separators=(",", ":")).encode()


async def ratio(label: str, body: bytes, origin: str, destination: str, max_results: int) -> float:
    transport = httpx2.MockTransport(lambda _: httpx2.Response(201, content=body))
    source = duffel_source(KEY, base_url="http://bench.invalid", transport=transport)
    query = {"origin": origin, "destination": destination, "departure_date": OUT, "return_date": BACK}
    query |= {"passengers": [{"type": "ADT", "count": 1}], "max_results": max_results}
    loading, searching = [], []
    for _ in range(ROUNDS):
        gc.collect()
        started = time.perf_counter()
        loaded = json.loads(body)
        loading.append(time.perf_counter() - started)
        del loaded  # off the clock, so that the baseline is not padded with freeing it

        gc.collect()
        started = time.perf_counter()
        result = await run_availability_search(query, adapter=source, now=NOW)
        searching.append(time.perf_counter() - started)
        if not result.output or (result.output.total_raw_offers, len(result.output.offers)) != (OFFERS, max_results):
            sys.exit(f"The search did not read every offer: {result.failure}")
    load, search = median(loading), median(searching)
    figures = f"json.loads {load * 1000:.1f} ms, search {search * 1000:.1f} ms, ratio {search / load:.2f}"
    print(f"{label}, {len(body) / 1e6:.1f} MB, {max_results} results: {figures}")
    return search / load


async def main() -> bool:
    cases = [("sandbox", enlarged(await from_the_sandbox("JFK", "LHR")), "JFK", "LHR")]
    if SAMPLE.exists():
        cases.append(("Duffel's v2 sample", enlarged(json.loads(SAMPLE.read_bytes())), "ATL", "FLL"))
    return max([await ratio(*case, max_results) for case in cases for max_results in (50, 200)]) <= TARGET


if __name__ == "__main__":
    sys.exit(0 if asyncio.run(main()) else f"A ratio is over the target of {TARGET}.")
