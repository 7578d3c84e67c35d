"""Cost estimates, as offers."""

from datetime import timedelta
from typing import Any

from sayso.domains.ride import ACCESS, DROPOFF, PASSENGERS, PICKUP, PRODUCT, TIME_TO_HAIL
from sayso.kit import Failure, Offer, Offers, Price, Refusal, Term
from sayso.providers.lyft import api
from sayso.providers.lyft.api import LyftCall
from sayso.providers.shared.offers import stated
from sayso.providers.shared.rides import ride_facts, ride_notes, same_product
from sayso.providers.shared.rows import read_each

# A shared ride, lyft_line, is left out: nobody asked to share.
_KINDS = {
    "lyft": ("standard",),
    "lyft_plus": ("xl",),
    "lyft_premier": ("comfort", "premium"),
    "lyft_lux": ("premium",),
    "lyft_luxsuv": ("premium", "xl"),
}
_NOT_LOCKED = Term(label="Fare", text="Lyft's estimate, which it does not guarantee. It charges for the ride as driven")


async def search(call: LyftCall) -> Offers:
    if need := call.values.get(ACCESS):
        raise Refusal(Failure.UNAVAILABLE, f"it offers no {need} cars through Sayso")
    offers, kind, riders = await _estimates(call, public=True), call.values.get(PRODUCT), call.values[PASSENGERS]
    fitting = [
        offer
        for offer in offers.items
        if int(str(offer.private["seats"])) >= riders and kind in (None, *_KINDS[offer.key])
    ]
    if not fitting and not offers.unreadable:
        raise Refusal(Failure.UNAVAILABLE, f"it has no {f'{kind} ' if kind else ''}car for {riders} here")
    cheapest_first = sorted(fitting, key=lambda offer: (offer.price is None, offer.price and offer.price.high.amount))
    return offers.but(items=tuple(cheapest_first))


async def quote(call: LyftCall, offer: Offer) -> Offer:
    """Asked as the rider, which proves their token before the write needs it."""
    return same_product(await _estimates(call, public=False), offer)


async def _estimates(call: LyftCall, *, public: bool) -> Offers:
    start, end = call.values[PICKUP], call.values[DROPOFF]
    trip = {
        "start_lat": start.latitude,
        "start_lng": start.longitude,
        "end_lat": end.latitude,
        "end_lng": end.longitude,
    }
    here = {"lat": start.latitude, "lng": start.longitude}
    costs = _by_type((await api.read(call, "/cost", trip, public=public))["cost_estimates"])
    types = _by_type((await api.read(call, "/ridetypes", here, public=public))["ride_types"])
    waits = _by_type((await api.read(call, "/eta", here, public=public))["eta_estimates"])

    def read(name: str) -> Offer:
        return _offer(call, costs[name], types[name], waits.get(name, {}).get("eta_seconds"))

    offers, unreadable = read_each([name for name in costs if name in _KINDS], read)
    return Offers(items=tuple(offers), unreadable=unreadable)


def _by_type(rows: list[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    return {row["ride_type"]: row for row in rows}


def _offer(call: LyftCall, cost: dict[str, Any], ride_type: dict[str, Any], wait_seconds: int | None) -> Offer:
    price = None
    if cost.get("is_valid_estimate") is not False:
        low, high = (api.cents(cost[f"estimated_cost_cents_{end}"], cost["currency"]) for end in ("min", "max"))
        price = Price(low=low, high=high)
    pricing, seconds = ride_type.get("pricing_details") or {}, cost.get("estimated_duration_seconds")
    fee = (
        api.cents(pricing["cancel_penalty_amount"], pricing["currency"]) if "cancel_penalty_amount" in pricing else None
    )
    terms, prime_time = [_NOT_LOCKED], cost.get("primetime_percentage") or "0%"
    if prime_time != "0%" and price is None:  # its token accepts the rise, and no ceiling would catch that
        terms.append(Term(label="Prime Time", text=f"{prime_time} on top of the usual fare"))
    journey, wait = (timedelta(seconds=it) if it else None for it in (seconds, wait_seconds))
    fare = "Estimated fare" if prime_time == "0%" else f"Estimate with {prime_time} Prime Time"
    surge = stated({"Prime Time": prime_time != "0%" and price and f"{prime_time}, which the price includes"})
    return Offer(
        key=cost["ride_type"],
        title=cost["display_name"],
        price=price,
        charged_after=True,
        cancellation=fee and f"Free at first, then {fee}. You'd see the fee before cancelling",
        refundable=True if fee else None,
        terms=tuple(terms),
        notes=(*ride_notes(wait=wait, journey=journey, seats=ride_type["seats"]), *surge),
        facts=(
            *ride_facts(call.values, wait=wait, journey=journey, seats=ride_type["seats"]),
            Term(label="Fare", text=fare),
        ),
        journey=journey,
        wait=wait,
        ask_before=TIME_TO_HAIL,
        private={"cost_token": cost.get("cost_token"), "seats": int(ride_type["seats"])},
    )
