"""What is said of the user's own calendar: how it stands, and what clashes with it."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from sayso.calendars.reader import HORIZON, Reading
from sayso.core import free_times
from sayso.core.busy import Busy, Spans
from sayso.core.message_parts import Row
from sayso.core.messages import Message
from sayso.core.plans import Step
from sayso.core.proposal import Proposal
from sayso.kit import Offer, Term, describe_clock, describe_day, describe_time, describe_zone
from sayso.scaffold.render.text import error, lines, plain

NONE = plain(
    "I don't have your calendar. Send /calendar ADDRESS, in one message, with its private iCalendar (.ics) address."
    " I'll then warn you of clashes. I read only when you are busy, and never change it."
)
DROPPED = plain("I no longer have your calendar's address, and won't check it.")
TOO_FAR_AHEAD = f"I read only {HORIZON.days} days ahead"
_SUMMED_UP_DAYS = 30
_MOST_NAMED = 3


def saved(reading: Reading, now: datetime, *, is_encrypted: bool) -> Message:
    done = f"I've saved your calendar's address, and will warn you of clashes. {_summary(reading, now)}"
    warning = "" if is_encrypted else "It is an http address, so others on the network could read it."
    return plain(lines(done, warning, "I keep only when you are busy, never what for. /calendar off drops it."))


def not_saved(problem: str, *, has_another: bool) -> Message:
    kept = "I've kept the one that I had" if has_another else "I haven't saved it"
    return error(f"I couldn't read that calendar, so {kept}: {problem}.")


def standing(reading: Reading, now: datetime) -> Message:
    if reading.problem:
        advice = "Send /calendar with a new address, or /calendar off."
        return error(f"I have your calendar's address, but can't read it now: {reading.problem}. {advice}")
    return plain(f"I check your calendar for clashes. {_summary(reading, now)} /calendar off drops it.")


def warnings(step: Step, proposal: Proposal) -> Iterator[str]:
    """Warn on a card of a clash, or that there may be one. A clash with another booking has a warning of its own."""
    check = step.search.calendar
    if check is None or proposal.operation not in free_times.CHECKED_OPERATIONS:
        return
    if busy := [it for it in free_times.clashes(step, proposal.operation, proposal.offer) if it.step is None]:
        yield f"This clashes with your calendar: you are busy {_times(busy, check.zone, proposal.offer, dated=True)}."
    elif check.problem:
        yield footnote(step)


def rows(step: Step, proposal: Proposal) -> Iterator[Row]:
    """Say in a card's small print that the calendar is clear, so that silence is not taken for that."""
    check = step.search.calendar
    if check is None or check.problem or proposal.operation not in free_times.CHECKED_OPERATIONS:
        return
    if not free_times.clashes(step, proposal.operation, proposal.offer):
        yield Row(
            label="Your calendar", text=f"No clash, but it has {_unread(check.unread)}" if check.unread else "No clash"
        )


def footnote(step: Step) -> str:
    """Say whether a step's offers were checked, if the user has a calendar."""
    check = step.search.calendar
    if check is None:
        return ""
    if check.problem:
        return f"Your calendar could not be checked: {check.problem}."
    return "Checked against your calendar" + (f", which has {_unread(check.unread)}." if check.unread else ".")


def clash(step: Step, operation: str, offer: Offer) -> Term | None:
    """Mark an option that clashes, for a list or a model."""
    check, busy = step.search.calendar, free_times.clashes(step, operation, offer)
    if not (check and busy):
        return None
    return Term(
        label="Your calendar", text=f"Clash: busy {_times(busy, check.zone, offer, dated=len(offer.itinerary) > 1)}"
    )


def _times(busy: list[Busy], own_zone: str, offer: Offer, *, dated: bool) -> str:
    named = [_period(it, own_zone, offer, dated=dated) for it in busy[:_MOST_NAMED]]
    return "; ".join([*dict.fromkeys(named), *(["and more"] if busy[_MOST_NAMED:] else ())])


def _period(busy: Busy, own_zone: str, offer: Offer, *, dated: bool) -> str:
    """Word a busy time on the clock that the offer is shown by. Whole days are the user's own."""
    zone = ZoneInfo(offer.itinerary[0].zone if offer.itinerary and not busy.all_day else own_zone)
    start, end = busy.starts_at.astimezone(zone), busy.ends_at.astimezone(zone)
    if busy.all_day:
        days = dict.fromkeys(map(describe_day, (start, end - timedelta(days=1))))
        return f"all day {' to '.join(days)}" if dated else "all day"
    if start.date() != end.date():
        return f"{describe_time(start)} to {describe_time(end)}"
    hours = " to ".join(dict.fromkeys(map(describe_clock, (start, end))))
    return f"{describe_day(start)}, {hours} {describe_zone(end)}" if dated else hours


def _summary(reading: Reading, now: datetime) -> str:
    count = len(reading.during(Spans([(now.timestamp(), (now + timedelta(days=_SUMMED_UP_DAYS)).timestamp())])))
    busy = f"It has {count or 'no'} busy {'time' if count == 1 else 'times'} in the next {_SUMMED_UP_DAYS} days"
    return f"{busy}, and {_unread(reading.unread)}." if reading.unread else f"{busy}."


def _unread(count: int) -> str:
    return f"{count} {'event' if count == 1 else 'events'} that I couldn't read"
