"""Flights and their terms, as a list and a card show them. What Duffel leaves null is shown as unknown."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import zip_longest

from sayso.domains.fares import Leg, Segment
from sayso.domains.flight import routes
from sayso.kit import Money, Refund, Term, Values, describe_clock, describe_day, describe_zone
from sayso.providers.duffel.api import TO_THE_BALANCE
from sayso.providers.duffel.flights import schemas
from sayso.providers.duffel.flights.party import Member

_REFUND_FORMS = {
    "balance": TO_THE_BALANCE,
    "card": "in cash, to the card that paid",
    "original_form_of_payment": "in cash, to whatever paid",
    "arc_bsp_cash": "in cash, through the agency's settlement",
    "airline_credits": "as airline credit, not cash",
    "voucher": "as a voucher, not cash",
}


def directions(values: Values) -> tuple[str, ...]:
    return tuple(route.label for route in routes(values))


def leg_terms(legs: tuple[Leg, ...], names: Sequence[str]) -> Iterator[Term]:
    """Yield a row for each flight number. An airline may have added legs beyond those named."""
    for place, leg in enumerate(legs):
        name = names[place] if place < len(names) else f"Leg {place + 1}"
        stem = f"{name}, flight" if " " in name else name
        for number, (segment, onward) in enumerate(zip_longest(leg.segments, leg.segments[1:]), start=1):
            yield Term(label=f"{stem} {number}" if leg.connections else name, text=_segment(segment, onward))


def with_operators(title: str, legs: tuple[Leg, ...], seller: str | None = None) -> str:
    """Add the name of each airline but the seller that flies some of it, which the law wants shown from the first."""
    operators = [it.operating_carrier_name or it.carrier_name for leg in legs for it in leg.segments]
    others = " and ".join(dict.fromkeys(name for name in operators if name and name != seller))
    if not others:
        return title
    return f"{title}, {'partly ' if seller and seller in operators else ''}flown by {others}"


def baby_terms(members: Sequence[Member]) -> Iterator[Term]:
    for it in members:
        if it.is_a_baby:
            where = "On an adult's lap, with no seat" if it.is_on_a_lap else "In a seat of their own"
            yield Term(label=f"Traveller {it.number} (aged {it.age})", text=where)


def leg_names(slices: list[schemas.Slice]) -> list[str]:
    return _names([(part.segments[0], part.segments[-1]) for part in slices])


def flights_by_name(slices: list[schemas.Slice]) -> dict[str, schemas.Segment]:
    segments = [segment for part in slices for segment in part.segments]
    return dict(zip(_names([(it, it) for it in segments]), segments, strict=True))


def seats_label(flight: str, seats: int) -> str:
    return f"{'Seat' if seats == 1 else 'Seats'}, {flight}"


def bags_label(legs: Sequence[int], names: Sequence[str]) -> str:
    return "Extra bags, " + ("all flights" if len(legs) == len(names) > 1 else " and ".join(names[it] for it in legs))


def bags_bought(bought: Sequence[tuple[str, schemas.Service, int]], travellers: int) -> str:
    """Describe the bags of one stretch, given as whose they are, of which kind, and how many."""
    texts = []
    for name, service, quantity in bought:
        kg = service.metadata and service.metadata.maximum_weight_kg
        texts.append(
            (name, f"{quantity} {'bag' if quantity == 1 else 'bags'}" + (f" of up to {kg:g} kg" if kg else ""))
        )
    return by_traveller(texts, travellers)


def by_traveller(texts: Sequence[tuple[str, str]], travellers: int) -> str:
    """Join what each traveller has, with their names unless there is only one."""
    return ", ".join(text if travellers <= 1 else f"{text} for {name}" for name, text in texts)


def cabin_terms(legs: tuple[Leg, ...], wanted: str) -> tuple[Term, ...]:
    """Name the flights that are not in the cabin searched for, which Duffel takes as a wish."""
    others = [
        f"{it.origin} to {it.destination} is in {cabin}" for it, cabin in _cabins(legs, wanted) if cabin != wanted
    ]
    return (Term(label=f"Not in {wanted}", text=", ".join(others)),) if others else ()


def cabin_fact(legs: tuple[Leg, ...], wanted: str) -> Term:
    cabins = dict.fromkeys(cabin for _, cabin in _cabins(legs, wanted))
    return Term(label="Cabin", text=" and ".join(cabins).capitalize())


def bags_fact(slices: list[schemas.Slice]) -> Term:
    count = checked_bags(slices)
    few = {None: "Checked bags unknown", 0: "No checked bag", 1: "1 checked bag"}
    return Term(label="Bags", text=few.get(count, f"{count} checked bags"))


def refunds_fact(terms: schemas.Condition | None) -> Term:
    if terms is None or not terms.allowed:
        return Term(label="Refunds", text="Non-refundable" if terms else "Refunds unknown")
    penalty = _penalty(terms)
    is_free = penalty is not None and not penalty.amount
    return Term(label="Refunds", text="Refundable" if is_free else f"Refundable less {penalty or 'an unknown fee'}")


def changes_fact(terms: schemas.Condition | None) -> Term:
    if terms is None or not terms.allowed:
        return Term(label="Changes", text="No changes" if terms else "Changes unknown")
    penalty = _penalty(terms)
    is_free = penalty is not None and not penalty.amount
    return Term(label="Changes", text="No change fee" if is_free else f"Change fee {penalty or 'unknown'}")


def is_refundable(terms: schemas.Condition | None, total: Money) -> bool | None:
    """A penalty as large as the fare leaves nothing to give back."""
    if terms is None:
        return None
    penalty = _penalty(terms)
    return terms.allowed and not (penalty and total.within(penalty))


def checked_bags(slices: list[schemas.Slice]) -> int | None:
    return _fewest(slices, "checked")


def bags(slices: list[schemas.Slice]) -> str:
    """For the whole trip, so the fewest that any flight allows."""
    counts = {"checked": checked_bags(slices), "carry-on": _fewest(slices, "carry_on")}
    return ", ".join(
        f"{kind} unknown" if count is None else f"{count or 'no'} {kind}" for kind, count in counts.items()
    )


def condition(terms: schemas.Condition | None, allowed: str, forbidden: str) -> str | None:
    if terms is None:
        return None
    if not terms.allowed:
        return forbidden
    if (penalty := _penalty(terms)) is None:
        return f"{allowed} before departure, for an unknown penalty"
    return f"{allowed} before departure, {f'for a penalty of {penalty}' if penalty.amount else 'with no penalty'}"


def refund(amount: Decimal | None, currency: str | None, to: str | None) -> Refund:
    money = Money.of(amount, currency) if amount is not None and currency else None
    form = _REFUND_FORMS.get(to or "", "in a form that I don't know")
    return Refund(amount=money, form=form, cash=form.startswith("in cash"))


def _penalty(terms: schemas.Condition) -> Money | None:
    if terms.penalty_amount is None or terms.penalty_currency is None:
        return None
    return Money.of(terms.penalty_amount, terms.penalty_currency)


def _cabins(legs: tuple[Leg, ...], wanted: str) -> Iterator[tuple[Segment, str]]:
    return ((it, (it.cabin or wanted).replace("_", " ")) for leg in legs for it in leg.segments)


def _segment(segment: Segment, onward: Segment | None) -> str:
    day, departs = _day_and_clock(segment.departs)
    last_day, arrives = _day_and_clock(segment.arrives)
    route = f"{segment.origin} {departs} to {segment.destination} {arrives}"
    parts = [segment.flight_number, day, route if last_day == day else f"{route} on {last_day}"]
    if segment.operating_carrier_name not in (None, segment.carrier_name):  # a regional partner may share the code
        parts.append(f"flown by {segment.operating_carrier_name}")
    if segment.stops:
        parts.append(f"{segment.stops} {'stop' if segment.stops == 1 else 'stops'} on the way")
    if onward:
        hours, minutes = divmod(schemas.between(segment.arrives, onward.departs) // timedelta(minutes=1), 60)
        parts.append(f"then {hours} h {minutes:02} min to connect")
    return " · ".join(parts)


def _names(stretches: list[tuple[schemas.Segment, schemas.Segment]]) -> list[str]:
    """Name each by its first and last airport, and by its time too if a ticket flies that way twice."""
    names = [f"{first.origin.iata_code} to {last.destination.iata_code}" for first, last in stretches]
    times = (f"{describe_day(it.departing_at)}, {describe_clock(it.departing_at)}" for it, _ in stretches)
    return [name if names.count(name) == 1 else f"{name} ({at})" for name, at in zip(names, times, strict=True)]


def _day_and_clock(moment: datetime) -> tuple[str, str]:
    return describe_day(moment), f"{describe_clock(moment)} {describe_zone(moment)}"


def _fewest(slices: list[schemas.Slice], kind: str) -> int | None:
    seats = (segment.seat for part in slices for segment in part.segments)
    counts = [next((bags.quantity for bags in seat.baggages or () if bags.type == kind), None) for seat in seats]
    known = [count for count in counts if count is not None]
    return min(known) if len(known) == len(counts) or 0 in known else None
