"""A request's values as the rows of a card, each with the mark that says whose it is."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from sayso.core import itinerary
from sayso.core.listing import leg_in_words
from sayso.core.message_parts import Row, Section
from sayso.core.plans import Step
from sayso.core.proposal import BOOK, CANCEL, CHANGE, Proposal
from sayso.core.request import Resolved, Source
from sayso.kit import (
    Field,
    Occasion,
    Offer,
    Person,
    PersonField,
    Place,
    When,
    Window,
    describe_day,
    describe_time,
)
from sayso.scaffold.deps import Deps
from sayso.scaffold.render import details, people
from sayso.scaffold.render.questions import quoted
from sayso.scaffold.render.text import listed


def of_values(fields: Mapping[str, Field[Any]], values: Mapping[str, Resolved], now: datetime) -> Iterator[Row]:
    for name, item in values.items():
        label = fields[name].label if name in fields else name
        row = Row(label=label, text=str(item.value), name=name, source=item.source, basis=_basis(item))
        if not isinstance(when := item.value, When):
            yield row.but(value=_iso(when.start, when.zone)) if isinstance(when, Window) else row
            field = fields.get(name)
            if isinstance(field, PersonField) and field.on_a_ticket and isinstance(item.value, Person):
                yield people.on_a_ticket(field, item.value)
            continue
        yield row.but(value=_iso(when.at or now, when.zone))
        if when.arrive_by:
            spare = when.buffer_minutes or 0
            margin = f"{spare} min to spare" if spare >= 0 else f"so about {-spare} min LATE"
            allowing = f"{when.journey_minutes} min journey, {margin}"
            row = row.but(label="Arrive by", name="arrive_by", value=_iso(when.arrive_by, when.zone))
            text = describe_time(when.arrive_by, when.zone)
            yield row.but(text=text, note=allowing) if spare >= 0 else row.but(text=f"{text} ({allowing})")


def unmarked(row: Row) -> Row:
    return row.but(source=None, basis="")


def _basis(item: Resolved) -> str:
    if item.unsaid:
        return f": {listed([people.PARTS[part] for part in item.unsaid])}"
    return f" from {quoted(item.heard)}" if item.heard else ""


def of_proposal(deps: Deps, step: Step, proposal: Proposal, now: datetime) -> Iterator[Row]:
    """Yield what a card is for, and its values. What it is and when come first, and lead the card."""
    if step.is_a_tool_call:  # whose arguments are its offer's terms
        return
    fields, domain = deps.fields(step.domain, step.purchase.offer, proposal.offer), deps.domains.get(step.domain)
    option = domain.option if domain else "option"
    values = {name: item for name, item in proposal.values.items() if name != option}
    is_cancelling = proposal.operation == CANCEL
    taken = step.purchase.offer if is_cancelling else proposal.offer
    if domain and domain.seller and taken and taken.seller:
        values = as_visited(fields, values, domain.seller, taken, proposal.offer_source)
    if proposal.operation != BOOK:
        booked = step.request.values
        kept = {name for name, item in values.items() if name in booked and item.value == booked[name].value}
        values |= {name: item for name, item in as_departing(step, booked).items() if name in kept}
    moves_a_visit = proposal.operation == CHANGE and itinerary.is_a_slot(proposal.offer)  # so its new time leads
    if taken:
        source = None if is_cancelling else proposal.offer_source
        label = "Change to" if proposal.operation == CHANGE and not moves_a_visit else option.capitalize()
        section = Section.TERMS if moves_a_visit else Section.LEAD
        yield Row(label=label, text=taken.title, name=option, source=source, section=section)
    occasions = itinerary.of_step(step) if is_cancelling else proposal.offer.itinerary
    legs = [] if taken and taken.seller else [leg for leg in occasions if leg.is_a_journey and not _has(values, leg)]
    for leg in legs:
        yield Row(label=describe_day(leg.local_start), text=leg_in_words(leg), leg=leg, section=Section.LEAD)
    what_and_when = _what_and_when(fields, values, domain.seller if domain and not moves_a_visit else None)
    if legs:
        what_and_when |= {name for name, item in values.items() if isinstance(item.value, Place)}
    ticketed = {name for name, it in fields.items() if isinstance(it, PersonField) and it.on_a_ticket}
    for_now = {name for name, item in values.items() if isinstance(item.value, When) and item.value.at is None}
    for row in of_values(fields, values, now):
        if proposal.operation == BOOK or row.name not in for_now:  # on a booking, "now" is history
            section = _section(row, values, is_key=row.name in what_and_when, has_legs=bool(legs))
            if proposal.operation == BOOK and row.name in ticketed:  # a wrong name is as bad as a wrong day
                section = Section.LEAD
            yield details.with_what_is_left_out(deps, step, proposal, row.but(section=section))
    comes_to_them = any(isinstance(item.value, Place) for item in values.values())
    if taken and taken.where and not comes_to_them:
        yield Row(label="Address", text=str(taken.where).removeprefix(f"{taken.seller}, "))


def _section(row: Row, values: Mapping[str, Resolved], *, is_key: bool, has_legs: bool) -> Section:
    """Give little weight to a default, and to a time or place that the legs above have made exact."""
    if is_key and not has_legs:
        return Section.LEAD
    is_a_person = any(name == row.name and isinstance(it.value, Person) for name, it in values.items())
    is_lesser = is_key or (row.source is Source.DEFAULT and not is_a_person)
    return Section.SMALL_PRINT if is_lesser and row.source is not Source.ASSUMED else Section.TERMS


def _has(values: Mapping[str, Resolved], leg: Occasion) -> bool:
    """Say whether the values give this leg's own time, so that a row for it would only repeat them."""
    return any(isinstance(item.value, When) and item.value.at in (None, leg.starts_at) for item in values.values())


def _what_and_when(fields: Mapping[str, Field[Any]], values: Mapping[str, Resolved], seller: str | None) -> set[str]:
    times = {name for name, item in values.items() if isinstance(item.value, When | Window)}
    ends = {name for name in values if getattr(fields.get(name), "role", None) in ("origin", "destination")}
    return {*times, *ends, seller or "", "arrive_by"}


def as_visited(
    fields: Mapping[str, Field[Any]], values: dict[str, Resolved], seller: str, offer: Offer, picked: Source
) -> dict[str, Resolved]:
    """Put the business and the time that the offer settles in place of the search that found it."""
    source = values[seller].source if seller in values else picked
    if source is Source.ASSUMED and picked is Source.SAID:  # they chose it from a list
        source = picked
    shown = {seller: Resolved(value=offer.seller or "", source=source)}
    for name, item in values.items():
        if isinstance(item.value, When | Window) and offer.itinerary:
            start = When(at=offer.itinerary[0].starts_at, zone=offer.itinerary[0].zone)
            named = item.value.at if isinstance(item.value, When) else item.value.around
            shown[name] = item.but(value=start) if named == start.at else Resolved(value=start, source=picked)
        elif name != seller and getattr(fields.get(name), "role", None) != "area":
            shown[name] = item
    return shown


def as_departing(step: Step, values: Mapping[str, Resolved]) -> dict[str, Resolved]:
    """Put the time of each booked journey in place of the hours within which it was searched for."""
    windows = {name: item.value for name, item in values.items() if isinstance(item.value, Window)}
    legs = [leg for leg in itinerary.of_step(step) if leg.is_a_journey]
    pairs = zip(windows.items(), legs, strict=True) if len(windows) == len(legs) else ()
    return {
        name: values[name].but(value=itinerary.start_time(leg))
        for (name, window), leg in pairs
        if not window.is_whole_day
    }


def _iso(moment: datetime, zone: str) -> str:
    return moment.astimezone(ZoneInfo(zone)).isoformat(timespec="seconds")
