"""A message's parts as lines of text, for `Message.text` and for the channels that can show nothing else."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sayso.core import listing
from sayso.core.listing import Listing
from sayso.core.message_parts import AgendaItem, Option, Row, Section, Standing, TrackedStep, Tracker
from sayso.core.text import one_line
from sayso.kit import describe_clock

SIGNS = {"good": "✓", "waiting": "…", "off": "✗", "open": "○"}


class Line(NamedTuple):
    """One line, which no text from outside can break in two."""

    text: str = ""
    indent: int = 0
    is_strong: bool = False

    def __str__(self) -> str:
        return f"{' ' * self.indent}{self.text}" if self.text else ""


GAP = Line()


def of_rows(rows: Sequence[Row]) -> Iterator[Line]:
    for place, (_, block) in enumerate(listing.blocks(rows)):
        if place:
            yield GAP
        yield from (Line(row.line, is_strong=row.section in (Section.TOTAL, Section.CAUTION)) for row in block)


def of_options(options: Sequence[Option]) -> Iterator[Line]:
    arranged = Listing.of(options)
    yield Line(one_line(arranged.in_common))
    for day, run in arranged.days:
        if day:
            yield from (GAP, Line(day, is_strong=True))
        for option in run:
            yield from _slot(option) if option.is_slot else _option(option)
    yield GAP


def _slot(option: Option) -> Iterator[Line]:
    start = describe_clock(option.legs[0].local_start)
    yield Line(_numbered(option, f"{start}, {option.title}" if option.title else start, _details(option)), 2)


def _option(option: Option) -> Iterator[Line]:
    yield from (GAP, Line(_numbered(option, option.title), 2, is_strong=True))
    yield from (Line(one_line(listing.leg_in_words(leg)), 5) for leg in option.journeys)
    if details := _details(option):
        yield Line(details, 5)


def _numbered(option: Option, name: str, details: str = "") -> str:
    cost = f"{option.cost}, over your budget" if option.over_budget else option.cost
    named = ": ".join(filter(None, (name, " · ".join(filter(None, (cost, details))))))
    return one_line(f"{option.number}. {named}" if option.number else named)


def _details(option: Option) -> str:
    return one_line(" · ".join(filter(None, (option.cost_note, *(fact.text for fact in option.facts)))))


def of_tracker(tracker: Tracker) -> Iterator[Line]:
    yield Line(tracker.title, is_strong=True)
    for step in tracker.steps:
        facts = (step.standing.label.lower(), *details_of_step(step))
        yield Line(one_line(f"{SIGNS[step.standing.tone]} {step.title} ({', '.join(facts)})"), 2)
    if tracker.left_out:
        yield Line(f"and {tracker.left_out} more", 2)
    yield from (Line(f"{total.label}: {total.text}", 2) for total in tracker.totals)


def details_of_step(step: TrackedStep) -> list[str]:
    return [part for part in (step.cost, step.note, step.reference and f"reference {step.reference}") if part]


def of_agenda(items: Iterable[AgendaItem]) -> Iterator[Line]:
    for day, run in listing.by_day(items):
        yield from (GAP, Line(day, is_strong=True))
        for item in run:
            yield Line(one_line(f"{listing.start_of(item.occasion)}: {item.title}"), 2)
            if details := " · ".join(details_of(item)):
                yield Line(one_line(details), 4)


def details_of(item: AgendaItem) -> list[str]:
    parts = (
        "" if item.standing is Standing.BOOKED else item.standing.label,
        *listing.whereabouts(item),
        item.reference and f"reference {item.reference}",
    )
    return [part for part in parts if part]


def tidied(lines: Iterable[Line]) -> list[Line]:
    """Drop the gaps that are at either end, or next to another."""
    kept: list[Line] = []
    for line in lines:
        if line.text or (kept and kept[-1].text):
            kept.append(line)
    return kept[:-1] if kept and not kept[-1].text else kept
