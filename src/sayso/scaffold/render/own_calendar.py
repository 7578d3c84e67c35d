"""What is said of the user's own calendar: how it stands, and what clashes with it."""

from datetime import datetime, timedelta

from sayso.calendars.reader import Reading
from sayso.core.messages import Message
from sayso.scaffold.render.text import error, lines, plain

NONE = plain(
    "I don't have your calendar. Send /calendar and then its private iCalendar (.ics) address, and I'll warn you of"
    " clashes. I read only when you are busy, and never change it."
)
DROPPED = plain("I no longer have your calendar's address, and won't check it.")
_SUMMED_UP_DAYS = 30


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


def _summary(reading: Reading, now: datetime) -> str:
    count = len(reading.between(now, now + timedelta(days=_SUMMED_UP_DAYS)))
    busy = f"It has {count or 'no'} busy {'time' if count == 1 else 'times'} in the next {_SUMMED_UP_DAYS} days"
    return f"{busy}, and {_unread(reading.unread)}." if reading.unread else f"{busy}."


def _unread(count: int) -> str:
    return f"{count} {'event' if count == 1 else 'events'} that I couldn't read"
