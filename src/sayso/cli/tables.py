"""Reports, for people. Every word goes in as `Text`, never as a string, which Rich would read as markup."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from zoneinfo import ZoneInfo

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from sayso.cli.output import show, width
from sayso.core import costs
from sayso.core.message_parts import Standing
from sayso.core.plans import Plan
from sayso.core.standing import standing_of
from sayso.core.text import one_line
from sayso.kit import Money, describe_time
from sayso.reports.plan_summary import Summary
from sayso.reports.plans import describe_step
from sayso.reports.spending import Total
from sayso.reports.why import Event, Story

_NARROW = 60
_PAGE = 100


def print_plans(plans: Iterator[Plan], zone: str) -> None:
    """A page at a time, in columns of fixed width, so that a long history is never held whole."""
    is_first = True
    while page := list(islice(plans, _PAGE)):
        table = Table(
            Column("Plan", no_wrap=True, min_width=len(page[0].id)),
            Column("State", no_wrap=True, min_width=max(len(it.label) for it in Standing)),
            Column("Request", overflow="fold"),
            box=None,
            pad_edge=False,
            show_header=is_first,
        )
        for plan in page:
            steps = (Text(one_line(describe_step(step))) for step in plan.steps.values())
            asked = Text(f"Asked {describe_time(plan.opened_at, zone)}", "dim")
            request = Group(Text(one_line(plan.intent), "bold"), *steps, *_cost_of(plan), asked)
            table.add_row(Text(plan.id, "cyan"), Text(_standings_of(plan)), request)
        show(table)
        is_first = False


def print_spending(rows: Iterable[Total]) -> None:
    table = Table("User", "Domain", "Mode", Column("Total", justify="right"), box=None, pad_edge=False)
    for row in rows:
        total = "unknown" if row.total is None else str(Money(amount=row.total, currency=row.currency))
        table.add_row(*(Text(one_line(cell)) for cell in (row.user, row.domain, row.mode, total)))
    show(table)


def print_rows(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(one_line(cell)) for cell in row))
    show(table)


def print_story(story: Story, zone: str) -> None:
    plan, here = story.plan, ZoneInfo(zone)
    parts: list[RenderableType] = [
        Text(one_line(f'{plan.id} ({plan.state}): "{plan.intent}"'), "bold"),
        *(Text(one_line(describe_step(step))) for step in plan.steps.values()),
        *_cost_of(plan),
    ]
    for day, events in groupby(story.events, lambda event: f"{event.at.astimezone(here):%A %d %B %Y, %Z}"):
        parts += [Text(), Text(day, "bold"), _timeline(events, here)]
    show(Group(*parts))


def _standings_of(plan: Plan) -> str:
    return "\n".join(dict.fromkeys(standing_of(step).label for step in Summary(plan).steps))


def _cost_of(plan: Plan) -> list[Text]:
    cost = costs.of_steps(plan.steps.values())
    sums = {"paid": cost.paid, "refunded": cost.refunded, "credit": cost.credit, "lost": cost.lost, "due": cost.due}
    parts = [f"{name} {amount}" for name, amount in sums.items() if amount]
    if cost.total == cost.paid and len(parts) == 1:
        return [Text(f"Total: {cost.total}")]
    return [Text(f"Total: {cost.total} ({', '.join(parts)})")] if parts else []


def _timeline(events: Iterable[Event], here: ZoneInfo) -> Table:
    narrow = width() < _NARROW
    headings = [Column(no_wrap=True) for _ in range(1 if narrow else 2)]
    table = Table.grid(*headings, Column(overflow="fold"), padding=(0, 2))
    for event in events:
        time = Text(f"{event.at.astimezone(here):%H:%M:%S}", "dim")
        what = Text(f"! {event.what}", "bold red") if event.trouble else Text(event.what, "cyan")
        repeats = f" ({event.times} times, until {event.until.astimezone(here):%H:%M:%S})" if event.until else ""
        details = (Padding(Text(one_line(detail)), (0, 0, 0, 2)) for detail in event.details)
        text = Group(Text(one_line(event.text) + repeats), *details)
        table.add_row(time, *([Group(what, text)] if narrow else [what, text]))
    return table
