"""How rows, options, legs and agenda items are arranged and worded, so that every channel shows them alike."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC
from itertools import groupby
from typing import Self

from sayso.core.message_parts import AgendaItem, Option, Row, Section
from sayso.kit import Occasion, Place, describe_clock, describe_day, describe_time, describe_zone

_BLOCKS = {it: it for it in Section} | {Section.PRICE: Section.TOTAL, Section.SMALL_PRINT: Section.TERMS}


@dataclass(frozen=True)
class Listing:
    """A list of options, with what they all share taken out and said once."""

    place: str
    """The business, if all are slots at one."""
    cost: str
    """What each costs, if all are slots at one price."""
    shared: tuple[str, ...]
    columns: tuple[str, ...]
    """The labels of the facts that differ."""
    days: tuple[tuple[str, tuple[Option, ...]], ...]
    """Runs of options, each under its heading. Only slots have one."""

    @classmethod
    def of(cls, options: Sequence[Option]) -> Self:
        first, are_several = options[0], len(options) > 1
        common = [fact for fact in first.facts if are_several and all(fact in it.facts for it in options)]
        own = [it.but(facts=tuple(fact for fact in it.facts if fact not in common)) for it in options]
        are_slots, place, cost = are_several and all(it.is_slot for it in options), "", ""
        if are_slots and all(it.title == first.title for it in options):
            place, own = first.title, [it.but(title="") for it in own]
        if are_slots and all((it.cost, it.cost_note) == (first.cost, first.cost_note) for it in options):
            cost = ", ".join(
                filter(None, (first.cost, first.cost_note, "over your budget" if first.over_budget else ""))
            )
            own = [it.but(cost="", cost_note="", over_budget=False) for it in own]
        columns = tuple(dict.fromkeys(fact.label for it in own for fact in it.facts))
        days = tuple((day, tuple(run)) for day, run in groupby(own, _day_of))
        return cls(place, cost, tuple(fact.text for fact in common), columns, days)

    @property
    def in_common(self) -> str:
        """Return what they all share, as a line of text."""
        parts = " · ".join(filter(None, (self.place, self.cost, *self.shared)))
        return parts if self.place or not parts else f"All of them: {parts}"


def blocks(rows: Iterable[Row]) -> list[tuple[Section, list[Row]]]:
    """Cut a card's rows into the runs that are set apart from each other."""
    return [(block, list(run)) for block, run in groupby(rows, lambda row: _BLOCKS[row.section])]


def by_day(items: Iterable[AgendaItem]) -> list[tuple[str, list[AgendaItem]]]:
    return [(day, list(run)) for day, run in groupby(items, lambda it: describe_day(it.occasion.local_start))]


def start_of(occasion: Occasion) -> str:
    """Return the hour at which something starts, with its zone, for use under the heading of its day."""
    if occasion.is_whole_days:
        return "All day"
    return f"{describe_clock(occasion.local_start)} {describe_zone(occasion.local_start)}"


def whereabouts(item: AgendaItem) -> list[str]:
    """Say where something is or, of a journey, where it starts and when it arrives."""
    if not item.occasion.is_a_journey:
        name, _, address = item.place.partition(", ")
        until = f"until {describe_day(item.occasion.local_end)}" if item.occasion.is_whole_days else ""
        return [part for part in (address if address and name in item.title else item.place, until) if part]
    end = item.occasion.local_end
    arrival = describe_time(end) if days_later(item.occasion) else f"{describe_clock(end)} {describe_zone(end)}"
    has_an_end = item.occasion.ends_at > item.occasion.starts_at and not item.occasion.is_whole_days
    return [f"From {item.place}", *([f"arrives {arrival}"] if has_an_end else ())]


def days_later(leg: Occasion) -> int:
    return (leg.local_end.date() - leg.local_start.date()).days


def length_of(leg: Occasion) -> str:
    seconds = (leg.ends_at.astimezone(UTC) - leg.starts_at.astimezone(UTC)).total_seconds()
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min"


def short_name(place: Place | str | None) -> str:
    return place.airport or place.address.partition(",")[0] if isinstance(place, Place) else place or ""


def leg_in_words(leg: Occasion) -> str:
    """Describe a journey, as in "JFK 9:10 pm to LHR 9:05 am (+1 day), 6 h 55 min, Non-stop"."""
    days = days_later(leg)
    later = f" ({days:+} {'day' if abs(days) == 1 else 'days'})" if days else ""
    start, end = (
        f"{short_name(place)} {describe_clock(at)}"
        for place, at in ((leg.origin, leg.local_start), (leg.destination, leg.local_end))
    )
    return " · ".join(filter(None, (f"{start} to {end}{later}", length_of(leg), leg.note)))


def _day_of(option: Option) -> str:
    start = option.legs[0].local_start if option.is_slot else None
    return f"{describe_day(start)} ({describe_zone(start)})" if start else ""
