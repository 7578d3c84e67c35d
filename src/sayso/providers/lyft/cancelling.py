"""Cancelling a ride. A free one goes at the first call, so the fee is read from the ride and never probed for."""

from sayso.kit import Attempt, Booking, Failure, Lookup, Offer, Offers, Price, Refusal
from sayso.providers.lyft import api, rides
from sayso.providers.lyft.api import LyftCall


async def search(call: LyftCall) -> Offers:
    ride = await api.read(call, rides.path_of(call.booked.reference))
    if "passenger" not in ride.get("can_cancel", ["passenger"]):
        raise Refusal(Failure.INVALID, f"The ride can no longer be cancelled. {rides.as_booking(ride).summary}")
    fee = ride.get("cancellation_price") or {"amount": 0, "currency": "USD"}
    price = Price.exactly(api.cents(fee["amount"], fee["currency"]))
    return Offers(items=(Offer(key="cancel", title="Cancel", price=price, private={"token": fee.get("token")}),))


async def send(call: LyftCall, offer: Offer, _: Attempt) -> Booking:
    reference, token = call.booked.reference, offer.private["token"]
    await api.write(call, f"{rides.path_of(reference)}/cancel", {"cancel_confirmation_token": token} if token else {})
    cancelled = rides.as_booking({"ride_id": reference, "status": "canceled", "canceled_by": "passenger"})
    return cancelled.but(charged=offer.price.high if offer.price else None, charge_follows=False)


async def look_up(call: LyftCall, _offer: Offer, _attempt: Attempt) -> Lookup:
    return Lookup.of_cancellation(await rides.track(call))
