"""Estimates, as offers."""

import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

from sayso.domains.ride import ACCESS, DROPOFF, PASSENGERS, PICKUP, PRODUCT, STOPS, TIME, TIME_TO_HAIL
from sayso.kit import Failure, Money, Offer, Offers, Place, Price, Refusal
from sayso.providers.shared.offers import stated
from sayso.providers.shared.rides import ride_facts, ride_notes, same_product
from sayso.providers.shared.rows import read_each
from sayso.providers.uber import api
from sayso.providers.uber.api import UberCall
from sayso.providers.uber.policy import Policy

# Uber gives products no class, only a name.
_NAMES = {
    "standard": r"^uber ?x$",
    "comfort": r"comfort",
    "xl": r"xl\b|suv",
    "premium": r"black|lux|exec|premier",
    "wheelchair": r"\bwav\b|wheelchair|access",
}


async def search(call: UberCall) -> Offers:
    offers = await _estimates(call, scheduling(call))
    if scheduling(call) and not (offers.items or offers.unreadable):  # it takes no reservations here
        offers = await _estimates(call, {})
        offers = offers.but(items=tuple(offer.but(ask_before=TIME_TO_HAIL) for offer in offers.items))
    kinds = [kind for kind in (call.values.get(PRODUCT), call.values.get(ACCESS)) if kind]
    riders = call.values[PASSENGERS]
    fitting = [offer for offer in offers.items if _seats(offer) >= riders and all(_is(offer, kind) for kind in kinds)]
    if offers.items and not fitting:
        wanted, others = " ".join([*kinds, "car"]), ", ".join(offer.title for offer in offers.items)
        raise Refusal(Failure.UNAVAILABLE, f"it has no {wanted} for {riders} here, only {others}")
    if not fitting and not offers.unreadable:
        raise Refusal(Failure.UNAVAILABLE, "it has no cars for that pickup")
    return offers.but(items=tuple(sorted(fitting, key=_cheapest_first)))


async def quote(call: UberCall, offer: Offer) -> Offer:
    return same_product(await _estimates(call, scheduling(call)), offer)


def point(place: Place) -> dict[str, Any]:
    return {"latitude": place.latitude, "longitude": place.longitude}


def scheduling(call: UberCall) -> dict[str, Any]:
    at = call.values[TIME].at
    return {"scheduling": {"pickup_time": round(at.timestamp() * 1000)}} if at else {}


async def _estimates(call: UberCall, when: dict[str, Any]) -> Offers:
    body = {"pickup": point(call.values[PICKUP]), "dropoff": point(call.values[DROPOFF]), **when}
    body |= {"waypoints": [*map(point, stops)]} if (stops := call.values[STOPS]) else {}
    answer = await api.read(call, "POST", "/trips/estimates", body)

    def read(estimate: dict[str, Any]) -> Offer | None:
        return _offer(call, estimate, scheduled=bool(when)) if _can_be_had(estimate, scheduled=bool(when)) else None

    offers, unreadable = read_each(answer["product_estimates"], read)
    return Offers(items=tuple(filter(None, offers)), unreadable=unreadable)


def _can_be_had(estimate: dict[str, Any], *, scheduled: bool) -> bool:
    info = estimate.get("estimate_info")
    blocker = (estimate.get("fulfillment_indicators") or {}).get("request_blocker") or {}
    if not info or info.get("no_cars_available") or blocker.get("block_type") == "BLOCK":
        return False
    return not scheduled or estimate["product"].get("scheduling_enabled") is not False


def _offer(call: UberCall, estimate: dict[str, Any], *, scheduled: bool) -> Offer:
    product, info = estimate["product"], estimate["estimate_info"]
    fare = info.get("fare") or {}
    fare_id = info.get("fare_id") or fare.get("fare_id")
    # Without a fare id the price is not locked, so no figure could be promised.
    price = Money.of(fare["value"], fare["currency_code"]) if fare_id and "value" in fare else None
    policy = Policy.of(product, fare.get("currency_code"), scheduled=scheduled)
    seconds = (info.get("trip") or {}).get("duration_estimate")
    journey = timedelta(seconds=seconds) if seconds else None
    wait = timedelta(minutes=info["pickup_estimate"]) if info.get("pickup_estimate") and not scheduled else None
    seats, explanation = product.get("capacity"), stated({"Note": info.get("pricing_explanation")})
    return Offer(
        key=product["product_id"],
        title=product["display_name"],
        price=Price.exactly(price) if price else None,
        charged_after=True,
        cancellation=policy.describe() if policy else None,
        refundable=True if policy else None,
        notes=(*ride_notes(wait=wait, journey=journey, seats=seats), *explanation),
        facts=ride_facts(call.values, wait=wait, journey=journey, seats=seats),
        journey=journey,
        wait=wait,
        expires_at=datetime.fromtimestamp(fare["expires_at"], UTC) if fare.get("expires_at") else None,
        private={
            "fare_id": fare_id,
            "seats": seats,
            "policy": policy and policy.model_dump(mode="json"),
        },
    )


def _seats(offer: Offer) -> int:
    seats = offer.private["seats"]
    return seats if isinstance(seats, int) else 1


def _is(offer: Offer, kind: str) -> bool:
    return bool(re.search(_NAMES[kind], offer.title, re.IGNORECASE))


def _cheapest_first(offer: Offer) -> tuple[bool, bool, Decimal]:
    # Accessible cars are scarce, so they go last unless one was asked for.
    return _is(offer, "wheelchair"), offer.price is None, offer.price.high.amount if offer.price else Decimal()
