"""What a phrase can turn out to mean, and how a moment is shown."""

from dataclasses import dataclass
from datetime import date, datetime, time

from .tokens import MONTHS, WEEKDAYS


@dataclass(frozen=True)
class Now:
    """As soon as possible, whenever that turns out to be."""


@dataclass(frozen=True, eq=False)
class Instant:
    """One moment. Unlike their datetimes, the two 1:30s of a night when the clocks go back compare unequal."""

    at: datetime

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Instant) and self.at.timestamp() == other.at.timestamp()

    def __hash__(self) -> int:
        return hash(self.at.timestamp())


@dataclass(frozen=True)
class Period:
    """From `start` up to but excluding `end`. A period already under way starts now.

    `hours` narrows each of its days to a window. One that runs to midnight ends at `time.max`; one that runs past
    midnight ends earlier than it starts.
    """

    start: datetime
    end: datetime
    hours: tuple[time, time] | None = None


Reading = Now | Instant | Period


@dataclass(frozen=True)
class Readings:
    """One option is an answer and several are a question, soonest first.

    `assumed` says that a convention chose for the user, who should see that marked. With a `problem`, the options are
    only suggestions to offer.
    """

    options: tuple[Reading, ...]
    assumed: bool = False
    problem: str | None = None


def describe(moment: datetime) -> str:
    """A moment as people write it, in any locale: "Thu 11 Jun, 6:10 am EDT"."""
    return f"{describe_day(moment)}, {describe_clock(moment)} {_zone_name(moment)}".rstrip()


def describe_day(day: date) -> str:
    return f"{WEEKDAYS[day.weekday()][:3].title()} {day.day} {MONTHS[day.month - 1][:3].title()}"


def describe_clock(moment: datetime) -> str:
    return f"{moment.hour % 12 or 12}:{moment.minute:02} {'am' if moment.hour < 12 else 'pm'}"


def _zone_name(moment: datetime) -> str:
    name = moment.tzname() or ""
    if name.isalpha() or moment.tzinfo is None:
        return name
    offset = f"{moment:%z}"
    return f"UTC{offset[:3]}:{offset[3:5]}"
