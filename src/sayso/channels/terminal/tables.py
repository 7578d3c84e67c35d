"""The typed parts of a message, as tables whose columns line up."""

from collections.abc import Iterable, Sequence

from rich.console import Group
from rich.table import Column, Table
from rich.text import Text

from sayso.core import listing, message_text
from sayso.core.listing import Listing
from sayso.core.message_parts import AgendaItem, Option, Row, Section, Tracker
from sayso.core.request import Source
from sayso.core.text import one_line
from sayso.kit import Occasion, describe_clock

_WIDEST_LABEL = 16
_ROW_STYLES = {Section.LEAD: "bold", Section.TOTAL: "bold", Section.CAUTION: "bold red", Section.SMALL_PRINT: "dim"}
_TONES = {"good": "green", "waiting": "yellow", "off": "dim", "open": "dim"}


def of_rows(rows: Sequence[Row]) -> Table:
    labels = Column(style="dim", max_width=_WIDEST_LABEL, overflow="fold")
    table = Table.grid(labels, Column(ratio=1, overflow="fold"), padding=(0, 2), expand=True)
    for place, (_, block) in enumerate(listing.blocks(rows)):
        if place:
            table.add_row()
        for row in block:
            value = _text(row.text, _ROW_STYLES.get(row.section, ""))
            note = _text(row.note and f"({row.note})", "dim")
            mark = _text(row.mark, "bold yellow" if row.source is Source.ASSUMED else "dim")
            table.add_row(_text(row.label), Text(" ").join(filter(None, (value, note, mark))))
    return table


def of_options(options: Sequence[Option]) -> Group:
    arranged = Listing.of(options)
    numbers, costs = Column(justify="right", no_wrap=True), Column(justify="right", max_width=17, overflow="fold")
    table = Table.grid(numbers, Column(ratio=1, overflow="fold"), costs, padding=(0, 2), expand=True)
    for day, run in arranged.days:
        if day:
            table.add_row(Text(), _text(day, "bold underline"))
        for option in run:
            number = _text(f"{option.number}." if option.number else "", "bold cyan")
            table.add_row(number, _described(option), _text(option.cost, "bold red" if option.over_budget else "bold"))
            if option.journeys and option is not run[-1]:
                table.add_row()
    return Group(*([_text(arranged.in_common), Text()] if arranged.in_common else ()), table)


def _described(option: Option) -> Text:
    over = "over your budget" if option.over_budget else ""
    details = _text(" · ".join(filter(None, (over, option.cost_note, *(fact.text for fact in option.facts)))), "dim")
    if not option.is_slot:
        return Text("\n").join(filter(None, (_text(option.title, "bold"), *map(_leg, option.journeys), details)))
    start = Text.assemble((f"{describe_clock(option.legs[0].local_start):>8}", "bold"), "  ", _text(option.title))
    return Text("\n" if option.title else "").join(filter(None, (start, details)))


def _leg(leg: Occasion) -> Text:
    start, end = (one_line(listing.short_name(place)) for place in (leg.origin, leg.destination))
    later = f"{listing.days_later(leg):+}" if listing.days_later(leg) else ""
    times = f"{start} {describe_clock(leg.local_start):>8} → {end} {describe_clock(leg.local_end):>8}"
    return Text.assemble(times, (f"{later:2}", "red"), f" {listing.length_of(leg):>11}  ", one_line(leg.note))


def of_tracker(tracker: Tracker) -> Group:
    table = Table.grid(Column(no_wrap=True), Column(overflow="fold"), padding=(0, 1))
    for step in tracker.steps:
        tone = _TONES[step.standing.tone]
        facts = " · ".join(message_text.details_of_step(step))
        parts = (_text(step.title), _text(step.standing.label, tone), _text(facts))
        table.add_row(Text(message_text.SIGNS[step.standing.tone], tone), Text(" · ").join(filter(None, parts)))
    ending = [f"and {tracker.left_out} more"] if tracker.left_out else []
    ending += (f"{total.label}: {total.text}" for total in tracker.totals)
    return Group(Text(tracker.title, "dim"), table, *([_text(" · ".join(ending))] if ending else ()))


def of_agenda(items: Iterable[AgendaItem]) -> Table:
    table = Table.grid(Column(no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for place, (day, run) in enumerate(listing.by_day(items)):
        if place:
            table.add_row()
        table.add_row(Text(day, "bold"))
        for item in run:
            details = _text(" · ".join(message_text.details_of(item)), "dim")
            table.add_row(Text(listing.start_of(item.occasion)), Text("\n").join((_text(item.title), details)))
    return table


def _text(words: str, style: str = "") -> Text:
    return Text.assemble((one_line(words), style))
