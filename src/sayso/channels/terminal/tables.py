"""The typed parts of a message, as tables whose columns line up."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, Group, RenderResult
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from sayso.core import listing, message_text
from sayso.core.listing import Listing
from sayso.core.message_parts import AgendaItem, Option, Row, Section, Tracker
from sayso.core.request import Source
from sayso.core.text import one_line
from sayso.kit import Occasion, describe_clock

_WIDEST_LABEL = 16
_NARROWEST_FOR_COLUMNS = 64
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


@dataclass(frozen=True)
class Options:
    """A list with a column for each thing to compare or, in a narrow window, a few lines for each option."""

    options: Sequence[Option]

    def __rich_console__(self, _: Console, room: ConsoleOptions) -> RenderResult:
        arranged = Listing.of(self.options)
        if room.max_width < _NARROWEST_FOR_COLUMNS:
            for line in message_text.of_options(self.options):
                yield Padding(Text(line.text, "bold" if line.is_strong else ""), (0, 0, 0, line.indent), expand=False)
            return
        if arranged.shared:
            yield _text(f"All: {' · '.join(arranged.shared)}", "dim")
        yield Padding(_columns(arranged), (1, 0), expand=False)


def _columns(arranged: Listing) -> Table:
    """Give each option a row, and leave out the columns that none of them fills."""
    rows = [_cells(option, day if option is run[0] else "", arranged) for day, run in arranged.days for option in run]
    filled = [name for name in rows[0] if any(row[name] for row in rows)]
    columns = (
        Column(
            justify="right" if name in ("number", "time", "cost") else "left", no_wrap=name != "name", overflow="fold"
        )
        for name in filled
    )
    table = Table.grid(*columns, padding=(0, 2))
    for place, row in enumerate(rows):
        if place and (row["day"] or row["legs"]):
            table.add_row()
        table.add_row(*(row[name] for name in filled))
    return table


def _cells(option: Option, day: str, arranged: Listing) -> dict[str, Text]:
    name = _text("" if arranged.only_times_differ else option.title, "" if option.is_slot else "bold")
    notes = (_text(" · ".join(fact.text for fact in option.facts), "dim"), _text(option.cost_note, "dim"))
    return {
        "day": _text(day, "bold"),
        "number": _text(f"{option.number}." if option.number else "", "bold cyan"),
        "time": _text(describe_clock(option.legs[0].local_start) if option.is_slot else "", "bold"),
        "name": Text("\n").join(filter(None, (name, *notes))),
        "legs": Text("\n").join(map(_leg, option.journeys)),
        "lengths": Text("\n").join(_text(f"{listing.length_of(leg)}") for leg in option.journeys),
        "stops": Text("\n").join(_text(leg.note) for leg in option.journeys),
        "cost": Text("\n").join(
            filter(None, (_text(option.cost, "bold"), _text("over budget" if option.over_budget else "", "red")))
        ),
    }


def _leg(leg: Occasion) -> Text:
    start, end = (one_line(listing.short_name(place)) for place in (leg.origin, leg.destination))
    later = f"{listing.days_later(leg):+}" if listing.days_later(leg) else ""
    times = f"{start} {describe_clock(leg.local_start):>8} → {end} {describe_clock(leg.local_end):>8}"
    return Text.assemble(times, (later, "red"))


def of_tracker(tracker: Tracker) -> Group:
    table = Table.grid(Column(no_wrap=True), Column(overflow="fold"), padding=(0, 1))
    for step in tracker.steps:
        tone = _TONES[step.standing.tone]
        facts = " · ".join(filter(None, (step.cost, step.reference and f"reference {step.reference}")))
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
