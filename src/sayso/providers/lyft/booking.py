"""Requesting a ride, and finding it again. Lyft keeps nothing of ours with it, so finding it is a guess."""

from datetime import datetime, timedelta
from typing import Any

from sayso.domains.ride import DROPOFF, PICKUP, TIME
from sayso.kit import Attempt, Booking, Failure, Lookup, Offer, Place, Refusal
from sayso.providers.lyft import api, rides
from sayso.providers.lyft.api import LyftCall

_CLOCK_SKEW = timedelta(seconds=30)
_LATEST = timedelta(minutes=2)
_SAME_SPOT_KM = 0.1


async def send(call: LyftCall, offer: Offer, _: Attempt) -> Booking:
    if call.values[TIME].at:
        raise Refusal(Failure.INVALID, "it cannot reserve ahead")
    body = {
        "ride_type": offer.key,
        "origin": _stop(call.values[PICKUP]),
        "destination": _stop(call.values[DROPOFF]),
        # It accepts the Prime Time of the estimate that was re-validated, and no other.
        **({"cost_token": offer.private["cost_token"]} if offer.private["cost_token"] else {}),
    }
    return rides.as_booking((await api.write(call, "/rides", body)).json())


async def look_up(call: LyftCall, offer: Offer, attempt: Attempt) -> Lookup:
    start, end = attempt.started_at - _CLOCK_SKEW, attempt.started_at + _LATEST
    query = {
        "start_time": start.isoformat(timespec="seconds"),
        "end_time": end.isoformat(timespec="seconds"),
        "limit": 50,
    }
    alike = (
        ride
        for ride in (await api.read(call, "/rides", query))["ride_history"]
        if ride["ride_type"] == offer.key
        and ride.get("canceled_by") != "passenger"
        and start <= datetime.fromisoformat(ride["requested_at"]) <= end
        and _is_at(ride["origin"], call.values[PICKUP])
        and _is_at(ride.get("destination"), call.values[DROPOFF])
    )
    return Lookup(found=tuple(map(rides.as_booking, alike)), guessed=True, conclusive=False)


def _stop(place: Place) -> dict[str, Any]:
    return {"lat": place.latitude, "lng": place.longitude, "address": place.address}


def _is_at(stop: dict[str, Any] | None, place: Place) -> bool:
    return stop is not None and place.km_to(stop["lat"], stop["lng"]) < _SAME_SPOT_KM
