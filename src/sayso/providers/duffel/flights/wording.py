"""Flights and their terms, as a card shows them. What Duffel leaves null is shown as unknown."""

from collections.abc import Iterator
from datetime import timedelta
from decimal import Decimal

from sayso.domains.flight import Leg, Segment
from sayso.kit import Money, Refund, Term, describe_clock, describe_time
from sayso.providers.duffel.flights import schemas
from sayso.providers.duffel.refunds import TO_THE_BALANCE

DIRECTIONS = ("Outbound", "Return")

_REFUND_FORMS = {
    "balance": TO_THE_BALANCE,
    "card": "in cash, to the card that paid",
    "original_form_of_payment": "in cash, to whatever paid",
    "arc_bsp_cash": "in cash, through the agency's settlement",
    "airline_credits": "as airline credit, not cash",
    "voucher": "as a voucher, not cash",
}


def leg_terms(legs: tuple[Leg, ...], directions: tuple[str, ...] = DIRECTIONS) -> Iterator[Term]:
    for direction, leg in zip(directions, legs, strict=False):
        for number, segment in enumerate(leg.segments, start=1):
            label = f"{direction} {number}" if leg.connections else direction
            in_all = f" ({length(leg.duration)} in all)" if leg.connections and number == len(leg.segments) else ""
            yield Term(label=label, text=f"{_segment(segment)}{in_all}")


def cabins(legs: tuple[Leg, ...], wanted: str) -> str:
    """The flights that are not in the cabin searched for, which Duffel takes as a wish."""
    cabin_of = ((it, (it.cabin or wanted).replace("_", " ")) for leg in legs for it in leg.segments)
    return ", ".join(f"{it.origin} to {it.destination} is in {cabin}" for it, cabin in cabin_of if cabin != wanted)


def cabin_terms(legs: tuple[Leg, ...], wanted: str) -> tuple[Term, ...]:
    return (Term(label=f"Not in {wanted}", text=others),) if (others := cabins(legs, wanted)) else ()


def in_brief(leg: Leg) -> str:
    first, last = leg.segments[0], leg.segments[-1]
    days = (leg.arrives.date() - leg.departs.date()).days
    arrival = describe_clock(leg.arrives) + (f" ({days:+} day)" if days else "")
    stops = {0: "non-stop", 1: "1 stop"}.get(leg.stops, f"{leg.stops} stops")
    return (
        f"{first.origin} {describe_clock(leg.departs)} to {last.destination} {arrival}, {length(leg.duration)}, {stops}"
    )


def length(duration: timedelta) -> str:
    hours, minutes = divmod(duration // timedelta(minutes=1), 60)
    return f"{hours} h {minutes:02} min"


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
    if terms.penalty_amount is None or terms.penalty_currency is None:
        return f"{allowed} before departure, for an unknown penalty"
    penalty = f"for a penalty of {Money.of(terms.penalty_amount, terms.penalty_currency)}"
    return f"{allowed} before departure, {penalty if terms.penalty_amount else 'with no penalty'}"


def refund_in_brief(terms: schemas.Condition | None) -> str:
    if terms is None or not terms.allowed:
        return "non-refundable" if terms else "refund unknown"
    if terms.penalty_amount is None or terms.penalty_currency is None:
        return "refundable less an unknown penalty"
    penalty = Money.of(terms.penalty_amount, terms.penalty_currency)
    return f"refundable less {penalty}" if penalty.amount else "refundable"


def refund(amount: Decimal | None, currency: str | None, to: str | None) -> Refund:
    money = Money.of(amount, currency) if amount is not None and currency else None
    form = _REFUND_FORMS.get(to or "", f"in a form that I don't know ({to})")
    return Refund(amount=money, form=form, cash=form.startswith("in cash"))


def _segment(segment: Segment) -> str:
    route = (
        f"{segment.origin} {describe_time(segment.departs)} to {segment.destination} {describe_time(segment.arrives)}"
    )
    flown_by = segment.operating_carrier if segment.operating_carrier != segment.carrier else None
    extras = (flown_by and f"flown by {flown_by}", segment.stops and f"{segment.stops} stop on the way")
    flight = f"{segment.carrier} {segment.number.lstrip('0')}"
    return ", ".join(str(part) for part in (route, flight, length(segment.duration), *extras) if part)


def _fewest(slices: list[schemas.Slice], kind: str) -> int | None:
    seats = (segment.seat for part in slices for segment in part.segments)
    counts = [next((bags.quantity for bags in seat.baggages or () if bags.type == kind), None) for seat in seats]
    known = [count for count in counts if count is not None]
    return min(known) if len(known) == len(counts) or 0 in known else None
