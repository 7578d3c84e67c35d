"""Cancelling a reservation. Wix neither previews nor reports a fee, so it is worked out from the policy."""

from datetime import datetime

from sayso.domains.table import GUEST
from sayso.kit import Attempt, Booking, Failure, Lookup, Offer, Offers, Price, Refusal
from sayso.providers.wix import api, policy, reservations
from sayso.providers.wix.account import WixCall


async def search(call: WixCall) -> Offers:
    restaurant = reservations.restaurant_of(call)
    found = await reservations.read(call, restaurant, call.booked.reference)
    start = datetime.fromisoformat(found["details"]["startDate"])
    if found["status"] not in ("REQUESTED", "RESERVED"):
        standing = reservations.as_it_stands(call, found).summary
        raise Refusal(Failure.INVALID, f"it has nothing that I can cancel. {standing}")
    if start <= call.now:
        raise Refusal(Failure.INVALID, "it takes no cancellation online once the time has come, so contact them")
    terms = await policy.of(call, restaurant, found["details"]["partySize"])
    fee = terms.fee(start, call.now)
    price, private = fee and Price.exactly(fee), {"revision": found["revision"]}
    key = f"cancel {api.instant(start)}"
    return Offers(items=(Offer(key=key, title="Cancel", price=price, terms=terms.terms, private=private),))


async def send(call: WixCall, offer: Offer, _: Attempt) -> Booking:
    path = f"{api.reservation_path(call.booked.reference)}/cancel"
    body = {"revision": offer.private["revision"], "phone": call.values[GUEST].phone}
    answer = await api.write(call, reservations.restaurant_of(call), "POST", path, body)
    return reservations.as_it_stands(call, answer.json()["reservation"], cancelling=True)


async def look_up(call: WixCall, _offer: Offer, _attempt: Attempt) -> Lookup:
    found = await reservations.read(call, reservations.restaurant_of(call), call.booked.reference)
    return Lookup.of_cancellation(reservations.as_it_stands(call, found, cancelling=True))
