"""Creating a trip, and finding it again. Uber has no idempotency key, so our attempt's key travels in the memo."""

from collections.abc import AsyncIterator
from datetime import timedelta
from typing import Any

from pydantic import JsonValue

from sayso.domains.ride import DROPOFF, NOTE, PICKUP, RIDER, STOPS
from sayso.kit import Attempt, Booking, Failure, Lookup, Offer, Place, ProviderError
from sayso.providers.uber import api, trips
from sayso.providers.uber.api import UberCall
from sayso.providers.uber.estimates import point, scheduling

_CLOCK_SKEW = timedelta(minutes=5)
_MOST_PAGES = 20


async def send(call: UberCall, offer: Offer, attempt: Attempt) -> Booking:
    rider = call.values[RIDER]
    body = {
        "guest": {"first_name": rider.given_name, "last_name": rider.family_name, "phone_number": rider.phone},
        "pickup": _stop(call.values[PICKUP]),
        "dropoff": _stop(call.values[DROPOFF]),
        "product_id": offer.key,
        "expense_memo": attempt.key,
        **({"fare_id": offer.private["fare_id"]} if offer.private["fare_id"] else {}),
        **scheduling(call),
    }
    details = {"stops": [*map(_stop, call.values[STOPS])], "note_for_driver": call.values.get(NOTE)}
    body |= {name: it for name, it in details.items() if it}
    response = await api.write(call, "POST", "/trips", body)
    return trips.as_booking(call, response.json(), _kept(offer, attempt))


async def look_up(call: UberCall, offer: Offer, attempt: Attempt) -> Lookup:
    found, all_have_memos = {}, True
    # In this order, so that a trip which ends between the two lists is in one of them.
    for status in ("ACTIVE", "PAST"):
        async for row in _recent_trips(call, status, attempt):
            trip = row if row.get("expense_memo") else await api.read_anyones(call, trips.path_of(row["request_id"]))
            all_have_memos &= bool(trip.get("expense_memo"))
            if trip.get("expense_memo") == attempt.key:
                found[trip["request_id"]] = trips.as_booking(call, trip, _kept(offer, attempt))
    # Uber promises neither to give the memo back, nor to list a trip that is still only scheduled.
    return Lookup(found=tuple(found.values()), conclusive=all_have_memos and not scheduling(call))


async def _recent_trips(call: UberCall, status: str, attempt: Attempt) -> AsyncIterator[dict[str, Any]]:
    since = (attempt.started_at - _CLOCK_SKEW).timestamp() * 1000
    query = {"trip_status": status, "limit": "50"}
    for _ in range(_MOST_PAGES):
        page = await api.read_anyones(call, "/trips", query)
        recent = [row for row in page["trips"] if (row.get("request_time") or since) >= since]
        for row in recent:
            yield row
        # Active trips are read to the end, since nothing says how scheduled ones are ordered.
        if not page.get("next_key") or (status == "PAST" and not recent):
            return
        query = query | {"start_key": str(page["next_key"])}
    raise ProviderError(Failure.UNREADABLE, "its trip list is too long to search")


def _stop(place: Place) -> dict[str, Any]:
    return point(place) | {"address": place.address}


def _kept(offer: Offer, attempt: Attempt) -> dict[str, JsonValue]:
    return {"policy": offer.private["policy"], "driverless_at": attempt.started_at.isoformat()}
