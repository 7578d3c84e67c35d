"""Cancelling a trip."""

from datetime import datetime

from sayso.kit import Attempt, Booking, Failure, Lookup, Offer, Offers, Price, Refusal, Term
from sayso.providers.uber import api, trips
from sayso.providers.uber.api import UberCall
from sayso.providers.uber.policy import Policy

_TOO_LATE = (
    "in_progress",
    "completed",
    "rider_canceled",
    "driver_canceled",
    "no_drivers_available",
    "failed",
    "expired",
)


async def search(call: UberCall) -> Offers:
    booking = await trips.track(call)
    if booking.status in _TOO_LATE:
        raise Refusal(Failure.INVALID, f"The ride can no longer be cancelled. {booking.summary}")
    offer = Offer(key="cancel", title="Cancel", price=None)
    if booking.private["policy"]:
        policy = Policy.model_validate(booking.private["policy"])
        fee = policy.fee_at(call.now, booking.starts_at, datetime.fromisoformat(str(booking.private["driverless_at"])))
        basis = Term(label="Fee based on", text=f"Uber's policy, as it gives no preview. {policy.describe()}")
        offer = offer.but(price=Price.exactly(fee), notes=(basis,))
    return Offers(items=(offer,))


async def send(call: UberCall, _offer: Offer, _attempt: Attempt) -> Booking:
    booking = call.booked
    await api.write(call, "DELETE", trips.path_of(booking.reference))
    cancelled = trips.as_booking(call, {"request_id": booking.reference, "status": "rider_canceled"}, booking.private)
    return await trips.with_charge(call, cancelled)


async def look_up(call: UberCall, _offer: Offer, _attempt: Attempt) -> Lookup:
    return Lookup.of_cancellation(await trips.track(call))
