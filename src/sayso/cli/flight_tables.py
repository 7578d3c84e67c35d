"""A search's offers and a trace, for people. As in `tables`, every word goes in as `Text`."""

import shlex
from collections.abc import Iterator
from datetime import UTC
from pathlib import Path

from rich.console import Group
from rich.table import Column, Table
from rich.text import Text

from sayso.cli.output import show, width
from sayso.core.text import one_line
from sayso.flights import AdapterHealth, AgentExecuted, Event, RunTrace, SearchOffer, SearchOutput
from sayso.kit import describe_day

_HEADINGS = ("Leaves", "Arrives", "Takes", "Stops", "Flights")
_WIDE = 96


def print_offers(output: SearchOutput, session_id: str, events: Path | None) -> None:
    if output.offers:
        show(_as_rows(output.offers) if width() >= _WIDE else _as_blocks(output.offers))
    show(Group(*map(_text, _notes(output))))
    in_file = f" --events {shlex.quote(str(events))}" if events else ""
    print(one_line(f"Its trace: sayso trace {session_id}{in_file}"))


def print_trace(trace: RunTrace) -> None:
    table = Table.grid(Column(no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for event in trace.events:
        table.add_row(_text(f"{event.timestamp.astimezone(UTC):%H:%M:%S}", "dim"), _event(event))
    since = f"From {trace.events[0].timestamp.astimezone(UTC):%A %d %B %Y}, in UTC"
    show(Group(_text(f"{trace.session_id}: {trace.outcome}", "bold"), _text(since), table))


def _as_rows(offers: tuple[SearchOffer, ...]) -> Table:
    price = Column("Price", justify="right", overflow="fold")
    table = Table(price, *(Column(heading, overflow="fold") for heading in _HEADINGS), box=None, pad_edge=False)
    for offer in offers:
        for number, cells in enumerate(_legs(offer)):
            table.add_row(_text("back", "dim") if number else _price(offer), *map(_text, cells))
    return table


def _as_blocks(offers: tuple[SearchOffer, ...]) -> Group:
    lines = []
    for offer in offers:
        lines.append(_price(offer))
        for leaves, arrives, *rest in _legs(offer):
            lines += [_text(f"{leaves} to {arrives}"), _text(", ".join(rest), "dim")]
        lines.append(Text())
    return Group(*lines)


def _price(offer: SearchOffer) -> Text:
    return _text(f"{offer.price.total:,} {offer.price.currency}", "bold")


def _legs(offer: SearchOffer) -> Iterator[tuple[str, ...]]:
    """A cell for each heading, in each direction. Times are local."""
    for leg, minutes in enumerate(offer.itinerary.leg_duration_minutes):
        segments = [segment for segment in offer.itinerary.segments if segment.leg == leg]
        first, last = segments[0], segments[-1]
        days = (last.arrival_time.date() - first.departure_time.date()).days
        stops = len(segments) - 1 + sum(segment.stops for segment in segments)
        via = f" via {' '.join(segment.origin for segment in segments[1:])}" if segments[1:] else ""
        yield (
            f"{first.origin} {describe_day(first.departure_time)} {first.departure_time:%H:%M}",
            f"{last.destination} {last.arrival_time:%H:%M}" + (f" {days:+}d" if days else ""),
            f"{minutes // 60} h {minutes % 60:02} min",
            {0: "non-stop", 1: "1 stop"}.get(stops, f"{stops} stops") + via,
            " ".join(f"{segment.carrier}{segment.flight_number.lstrip('0')}" for segment in segments),
        )


def _notes(output: SearchOutput) -> Iterator[str]:
    if not output.offers:
        yield "No flights fit that search."
    else:
        yield "Times are local, and each price is for everyone."
    if output.truncated:
        yield "There are more: raise --max-results to see them."
    if unreadable := sum(status.unreadable_count for status in output.source_status):
        yield f"Offers left out because they could not be read: {unreadable}."


def _event(event: Event) -> Text:
    match event:
        case AgentExecuted(success=True):
            gates = f"{len(event.gate_results)} gates passed, confidence {event.confidence:.2g}"
            return _text(f"{event.agent_id} ok in {event.duration_ms} ms: {gates}")
        case AgentExecuted():
            failed = next((f"at {it.gate}" for it in event.gate_results if not it.passed), "before any gate")
            return _text(f"{event.agent_id} failed {failed}, in {event.duration_ms} ms", "bold red")
        case AdapterHealth():
            latency = "" if event.latency_ms is None else f" ({event.latency_ms} ms)"
            return _text(f"{event.adapter_id} {event.status}{latency}", "dim" if event.status == "healthy" else "red")
        case _:
            return _text(event.type, "dim")


def _text(words: str, style: str = "") -> Text:
    return Text(one_line(words), style)
