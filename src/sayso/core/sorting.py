"""The orders that a list of offers can be put in."""

from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal

from sayso.core import free_times
from sayso.core.costs import all_in
from sayso.core.messages import Order
from sayso.core.plans import Step
from sayso.core.request import places_in
from sayso.kit import Offer

Key = tuple[bool, str, Decimal | float]
_UNKNOWN: Key = (True, "", 0)


def places_in_order(step: Step, by: Order, *, free_first: bool = False) -> tuple[int, ...]:
    """Return the present place of each offer, in the order asked for. Those that cannot be compared go last."""
    keys = [
        (free_first and bool(free_times.clashes(step, step.search.operation, offer)), _KEYS[by](step, offer))
        for offer in step.search.offers
    ]
    return tuple(sorted(range(len(keys)), key=keys.__getitem__))


def worthwhile(step: Step) -> list[Order]:
    """List the orders that would change the list."""
    as_it_is = tuple(range(len(step.search.offers)))
    return [by for by in _KEYS if places_in_order(step, by) != as_it_is]


def distance_km(step: Step, offer: Offer) -> float | None:
    """Return how far an offer is from the one place that the request names."""
    places = places_in(step.request.values)
    return places[0].km_to(offer.where.latitude, offer.where.longitude) if offer.where and len(places) == 1 else None


def _price(_: Step, offer: Offer) -> Key:
    known = all_in(offer).amounts
    return (False, known[0].currency, known[0].amount) if offer.price else _UNKNOWN


def _start(_: Step, offer: Offer) -> Key:
    return (False, "", offer.itinerary[0].starts_at.timestamp()) if offer.itinerary else _UNKNOWN


def _duration(_: Step, offer: Offer) -> Key:
    seconds = sum(leg.ends_at.timestamp() - leg.starts_at.timestamp() for leg in offer.itinerary if leg.is_a_journey)
    if offer.journey and not seconds:
        seconds = (offer.journey + (offer.wait or timedelta())).total_seconds()
    return (False, "", seconds) if seconds else _UNKNOWN


def _distance(step: Step, offer: Offer) -> Key:
    km = distance_km(step, offer)
    return _UNKNOWN if km is None else (False, "", km)


_KEYS: dict[Order, Callable[[Step, Offer], Key]] = {
    "price": _price,
    "start": _start,
    "duration": _duration,
    "distance": _distance,
}
