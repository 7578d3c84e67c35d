"""From every source's fares to the offers asked for. Only those that are kept pay for being converted."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from datetime import datetime, timedelta, timezone
from decimal import Decimal

from sayso.domains import fares
from sayso.domains.fares import Fare
from sayso.flights.query import Query
from sayso.flights.results import Itinerary, Price, SearchOffer, SearchOutput, Segment, SourceStatus
from sayso.flights.sources import Answer

_Found = tuple[Fare, str]
"""With its source's name."""

_MINUTE = timedelta(minutes=1)
_SORT_KEYS: dict[str, Callable[[Fare], Decimal | float]] = {
    "price": lambda fare: fare.total,
    "duration": lambda fare: sum(leg.duration // _MINUTE for leg in fare.legs),
    "departure": lambda fare: fare.legs[0].departs.timestamp(),
    "arrival": lambda fare: fare.legs[-1].arrives.timestamp(),
    "connections": lambda fare: _connections(fare),
}


def output_of(answers: Sequence[Answer], query: Query) -> SearchOutput:
    found = [(fare, answer.source) for answer in answers for fare in answer.fares]
    ranked = _sorted(_cheapest_of_each(one for one in found if _fits(one[0], query)), query)
    return SearchOutput(
        offers=tuple(_offer(*one) for one in ranked[: query.max_results]),
        total_raw_offers=len(found),
        source_status=tuple(map(_status, answers)),
        truncated=len(ranked) > query.max_results,
    )


def _connections(fare: Fare) -> int:
    return max(leg.connections for leg in fare.legs)


def _fits(fare: Fare, query: Query) -> bool:
    if query.most_connections is not None and _connections(fare) > query.most_connections:
        return False
    # One flight in the cabin is enough, since a short feeder often has no other than economy.
    cabins = (segment.cabin for leg in fare.legs for segment in leg.segments)
    return query.cabin_class is None or any(cabin in (query.cabin_class, None) for cabin in cabins)


def _cheapest_of_each(found: Iterable[_Found]) -> Iterable[_Found]:
    cheapest: dict[Hashable, _Found] = {}
    for one in found:
        fare = one[0]
        flights = [
            (it.carrier, it.number.lstrip("0"), it.departs, it.cabin) for leg in fare.legs for it in leg.segments
        ]
        key = (fare.currency, *flights)
        if fare.total < cheapest.setdefault(key, one)[0].total:
            cheapest[key] = one
    return cheapest.values()


def _sorted(found: Iterable[_Found], query: Query) -> list[_Found]:
    key = _SORT_KEYS[query.sort_by]
    ranked = sorted(found, key=lambda one: key(one[0]), reverse=query.sort_order == "desc")
    if query.sort_by == "price":  # there are no exchange rates here, so each currency is ranked apart
        ranked.sort(key=lambda one: (one[0].currency != query.currency, one[0].currency))
    return ranked


def _offer(fare: Fare, source: str) -> SearchOffer:
    minutes = tuple(leg.duration // _MINUTE for leg in fare.legs)
    itinerary = Itinerary(
        source_id=fare.id,
        source=source,
        segments=tuple(_segment(segment, index) for index, leg in enumerate(fare.legs) for segment in leg.segments),
        leg_duration_minutes=minutes,
        total_duration_minutes=sum(minutes),
        connection_count=_connections(fare),
    )
    return SearchOffer(
        offer_id=fare.id,
        source=source,
        itinerary=itinerary,
        price=Price(base_fare=_known(fare.base), taxes=_known(fare.taxes), total=fare.total, currency=fare.currency),
        fare_basis=tuple(it.fare_basis for leg in fare.legs for it in leg.segments if it.fare_basis) or None,
        expires_at=fare.expires_at,
    )


def _segment(segment: fares.Segment, leg: int) -> Segment:
    return Segment(
        leg=leg,
        carrier=segment.carrier,
        flight_number=segment.number,
        operating_carrier=segment.operating_carrier,
        origin=segment.origin,
        destination=segment.destination,
        departure_time=_at_its_offset(segment.departs),
        arrival_time=_at_its_offset(segment.arrives),
        duration_minutes=segment.duration // _MINUTE,
        aircraft=segment.aircraft,
        cabin_class=segment.cabin,
        stops=segment.stops,
    )


def _known(amount: Decimal | None) -> Decimal | None:
    return amount if amount is not None and amount.is_finite() else None


def _at_its_offset(local: datetime) -> datetime:
    """Python subtracts two times in one named zone by the wall clock, which is wrong when the clocks change."""
    return local.replace(tzinfo=timezone(local.utcoffset() or timedelta()))


def _status(answer: Answer) -> SourceStatus:
    return SourceStatus(
        source=answer.source,
        success=answer.error is None,
        offer_count=len(answer.fares),
        unreadable_count=answer.unreadable,
        error=answer.error,
        response_time_ms=answer.took_ms,
    )
