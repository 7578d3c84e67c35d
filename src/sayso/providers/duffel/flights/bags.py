"""Working out which checked bags to buy: for each traveller and leg, what the fare leaves them short of."""

from collections import Counter
from typing import NamedTuple

from sayso.providers.duffel.flights import schemas


class Purchase(NamedTuple):
    service: schemas.Service
    quantity: int
    legs: tuple[int, ...]
    """An airline sells a bag for one leg, or for all."""


def included(part: schemas.Slice, passenger: str) -> int:
    """Count the checked bags that every flight of a leg allows someone. Where none is listed, none is counted on."""
    seats = (next((it for it in one.passengers or () if it.passenger_id == passenger), None) for one in part.segments)
    return min(sum(it.quantity for it in (seat and seat.baggages) or () if it.type == "checked") for seat in seats)


def to_buy(offer: schemas.Offer, passenger: str, wanted: int) -> tuple[list[Purchase], list[int]]:
    """Return the cheapest bags to make up the number wanted, and how many the traveller then has on each leg."""
    has = [included(part, passenger) for part in offer.slices]
    on_sale = [it for it in offer.available_services or () if _is_a_bag_for(it, passenger, offer.total_currency)]
    covers = {it.id: _legs_covered(it, offer) for it in on_sale}
    bought: Counter[str] = Counter()
    while True:
        gains = {it.id: sum(has[leg] < wanted for leg in covers[it.id]) for it in on_sale}
        of_use = [it for it in on_sale if gains[it.id] and bought[it.id] < it.maximum_quantity]
        if not of_use:
            return [Purchase(it, bought[it.id], covers[it.id]) for it in on_sale if bought[it.id]], has
        _, _, best = min((it.total_amount / gains[it.id], place, it.id) for place, it in enumerate(of_use))
        bought[best] += 1
        has = [count + (leg in covers[best]) for leg, count in enumerate(has)]


def _is_a_bag_for(service: schemas.Service, passenger: str, currency: str) -> bool:
    return service.is_a_checked_bag and service.passenger_ids == [passenger] and service.total_currency == currency


def _legs_covered(service: schemas.Service, offer: schemas.Offer) -> tuple[int, ...]:
    covered = set(service.segment_ids)
    return tuple(leg for leg, part in enumerate(offer.slices) if all(it.id in covered for it in part.segments))
