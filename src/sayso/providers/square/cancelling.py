"""Cancelling a booking. Square neither previews nor reports a fee, so it is worked out from the seller's policy."""

from datetime import datetime

from sayso.kit import Attempt, Booking, Failure, Lookup, Offer, Offers, Price, Refusal
from sayso.providers.shared.visits import in_utc
from sayso.providers.square import api, policy, visits
from sayso.providers.square.account import Seller, SquareCall
from sayso.providers.square.api import Json
from sayso.providers.square.policy import Policy


async def search(call: SquareCall) -> Offers:
    seller = visits.seller_of(call)
    visit, terms = await visits.read(call), await policy.of(call, seller)
    start = datetime.fromisoformat(visit["start_at"])
    if obstacle := _obstacle(call, seller, visit, terms):
        raise Refusal(Failure.INVALID, obstacle)
    fee = terms.fee(start, call.now, await _currency(call, seller))
    price, private = fee and Price.exactly(fee), {"version": visit["version"]}
    key = f"cancel {in_utc(start)}"
    return Offers(items=(Offer(key=key, title="Cancel", price=price, terms=terms.terms, private=private),))


async def send(call: SquareCall, offer: Offer, attempt: Attempt) -> Booking:
    body = {"idempotency_key": attempt.key, "booking_version": offer.private["version"]}
    answer = await api.write(call, visits.seller_of(call), f"{visits.path_of(call)}/cancel", body)
    return visits.as_it_stands(call, answer["booking"])


async def look_up(call: SquareCall, _offer: Offer, _attempt: Attempt) -> Lookup:
    return Lookup.of_cancellation(await visits.track(call))


def _obstacle(call: SquareCall, seller: Seller, visit: Json, terms: Policy) -> str | None:
    instead = f"Call them on {seller.phone}" if seller.phone else "Contact them"
    if visit["status"] == "PENDING":
        return f"it has yet to accept the request, which until then cannot be cancelled from here. {instead}"
    if visit["status"] != "ACCEPTED":
        return f"it has nothing that I can cancel. {visits.as_it_stands(call, visit).summary}"
    if not terms.lets_you_cancel or datetime.fromisoformat(visit["start_at"]) <= call.now:
        return f"it does not let this visit be cancelled online. {instead}"
    return None


async def _currency(call: SquareCall, seller: Seller) -> str:
    """Even no fee has one, and a seller with no fixed prices states it nowhere else."""
    locations = (await api.read(call, seller, "GET", "/locations"))["locations"]
    return str({it["id"]: it for it in locations}[seller.location_id]["currency"])
