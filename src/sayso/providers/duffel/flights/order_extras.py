"""The seats, extra bags and loyalty numbers that an order holds, as Duffel reports them."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from sayso.domains.flight import LOYALTY
from sayso.kit import Money, Term
from sayso.providers.duffel.flights import party, schemas, wording


def terms(order: schemas.Order) -> Iterator[Term]:
    every_leg = range(len(order.slices))
    yield from seats(order, every_leg)
    yield from bags(order, every_leg)
    passengers = order.passengers or []
    numbers = [
        (_name(order, it.id), " and ".join(f"{one.airline_iata_code} {one.account_number}" for one in accounts))
        for it in passengers
        if (accounts := it.loyalty_programme_accounts)
    ]
    if numbers:
        yield Term(label=f"{LOYALTY.label} on the ticket", text=wording.by_traveller(numbers, len(passengers)))


def seats(order: schemas.Order, legs: Collection[int]) -> Iterator[Term]:
    """Yield a row for each flight of these legs. A seat may be on its segment, among the services, or both."""
    wanted = [segment for leg in legs for segment in order.slices[leg].segments]
    for name, segment in wording.flights_by_name(order.slices).items():
        held = {
            service.passenger_ids[0]: service.metadata.designator
            for service in order.services or ()
            if segment.id in service.segment_ids
            and service.passenger_ids
            and service.metadata
            and service.metadata.designator
        }
        held |= {
            it.passenger_id or "": it.seat.designator
            for it in segment.passengers or ()
            if it.seat and it.seat.designator
        }
        if held and segment in wanted:
            text = wording.by_traveller([(_name(order, who), seat) for who, seat in held.items()], _seated(order))
            yield Term(label=wording.seats_label(name, len(held)), text=text)


def bags(order: schemas.Order, legs: Collection[int]) -> Iterator[Term]:
    """Yield the extra bags on these legs, with a row for each stretch that some were bought for."""
    by_legs: dict[tuple[int, ...], list[tuple[str, schemas.Service, int]]] = defaultdict(list)
    for service in (it for it in order.services or () if it.is_a_checked_bag):
        covered = (leg for leg in legs if any(it.id in service.segment_ids for it in order.slices[leg].segments))
        by_legs[tuple(covered)] += [(_name(order, who), service, service.quantity) for who in service.passenger_ids]
    for covered_legs, bought in sorted(by_legs.items()):
        if covered_legs:
            label = wording.bags_label(covered_legs, wording.leg_names(order.slices))
            yield Term(label=label, text=wording.bags_bought(bought, _seated(order)))


def paid_for_seats(order: schemas.Order, legs: Collection[int]) -> Money | None:
    """Add up what the seats on these legs cost, unless they were free."""
    flights = {segment.id for leg in legs for segment in order.slices[leg].segments}
    bought = [it for it in order.services or () if it.type == "seat" and flights.intersection(it.segment_ids)]
    total = sum(it.total_amount for it in bought)
    return Money.of(total, bought[0].total_currency) if total else None


def _name(order: schemas.Order, passenger: str) -> str:
    return next((it.given_name for it in order.passengers or () if it.id == passenger), None) or "a traveller"


def _seated(order: schemas.Order) -> int:
    return sum(it.type != party.LAP_INFANT for it in order.passengers or ())
