"""A Duffel that answers what a test tells it to, and the makings of its answers."""

import json
from datetime import UTC, datetime

import httpx2

from sayso.flights import duffel_source, run_availability_search

KEY = "duffel_test_n0tF0rAnyEyes"
NOW = datetime(2027, 3, 1, 12, tzinfo=UTC)
QUERY = {
    "origin": "JFK",
    "destination": "LHR",
    "departure_date": "2027-07-23",
    "passengers": [{"type": "ADT", "count": 1}],
}
GATES = [
    "intent_lock",
    "schema_in",
    "semantic_in",
    "cross_agent",
    "execute",
    "schema_out",
    "confidence",
    "action_class",
]
ZONES = {"JFK": "America/New_York", "LHR": "Europe/London", "LAX": "America/Los_Angeles", "SIN": "Asia/Singapore"}


def segment(route="JFK LHR", departs="2027-07-23T09:00", arrives="2027-07-23T21:00", number="1", cabin="economy"):
    origin, destination = ({"iata_code": code, "time_zone": ZONES[code]} for code in route.split())
    return {
        "origin": origin,
        "destination": destination,
        "departing_at": f"{departs}:00",
        "arriving_at": f"{arrives}:00",
        "marketing_carrier": {"iata_code": "ZZ"},
        "marketing_carrier_flight_number": number,
        "passengers": [{"cabin_class": cabin}],
    }


def offer(name, total="100.00 USD", *legs, **more):
    amount, currency = total.split()
    return {
        "id": name,
        "total_amount": amount,
        "total_currency": currency,
        "owner": {"name": "Duffel Airways"},
        "slices": [{"segments": segments} for segments in legs or [[segment(number=name)]]],
        "passengers": [{"id": "pas_1", "type": "adult"}],
        **more,
    }


def found(*offers):
    return httpx2.Response(201, json={"data": {"offers": offers}})


def refusal(status, words, code="airline_unknown"):
    return httpx2.Response(status, json={"errors": [{"code": code, "message": words}]})


class Supplier:
    """`answer` is a response, or an error to raise."""

    def __init__(self, answer=None, name="duffel"):
        self.answer = answer or found()
        self.requests = []
        self.source = source_of(self._handle, name)

    @property
    def asked(self):
        return json.loads(self.requests[-1].content)["data"]

    def _handle(self, request):
        self.requests.append(request)
        if isinstance(self.answer, Exception):
            raise self.answer
        return self.answer


def source_of(handler, name="duffel"):
    return duffel_source(KEY, name=name, base_url="http://duffel.invalid", transport=httpx2.MockTransport(handler))


async def search(adapter, store=None, now=NOW, **fields):
    return await run_availability_search(QUERY | fields, adapter=adapter, event_store=store, now=now)


async def offers_from(*offers, **fields):
    return (await search(Supplier(found(*offers)).source, **fields)).output.offers


def ids(offers):
    return [offer.offer_id for offer in offers]


def gates(result):
    (execution,) = result.trace.agent_executions
    return {gate.gate: gate.passed for gate in execution.gate_results}
