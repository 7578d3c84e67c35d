"""The things a phrase can say about a time, each on its own. A part that reads several ways holds every way."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta, tzinfo
from typing import Literal

HOUR = timedelta(hours=1)
DAY = timedelta(days=1)
WEEK = timedelta(weeks=1)


class Unreadable(Exception):
    """The phrase names no time. The message is a sentence for the user."""


@dataclass(frozen=True)
class Setting:
    """Where and when a phrase is said."""

    now: datetime  # in the user's zone
    zone: tzinfo  # of the place concerned
    day_first: bool | None
    since: datetime  # "Friday" is the first Friday from here: now, or the start of the range that it ends

    @property
    def today(self) -> date:
        return self.now.date()

    @property
    def small_hours(self) -> bool:
        """Whether the user may not have been to bed yet, and so may count the day from yesterday."""
        return self.now.hour < 4


@dataclass(frozen=True, order=True)
class Span:
    """Whole days, `end` excluded."""

    start: date
    end: date

    @classmethod
    def of(cls, start: date, days: int = 1) -> "Span":
        return cls(start, start + days * DAY)

    def __len__(self) -> int:
        return (self.end - self.start).days

    def days(self) -> list[date]:
        return [self.start + n * DAY for n in range(len(self))]


@dataclass(frozen=True)
class Days:
    options: tuple[Span, ...]
    assumed: bool = False
    problem: str | None = None
    any_month: bool = False  # "the 13th" named no month

    @classmethod
    def on(cls, *days: date, assumed: bool = False, problem: str | None = None) -> "Days":
        return cls(tuple(Span.of(day) for day in days), assumed, problem)


@dataclass(frozen=True)
class Weekday:
    number: int  # Monday is 0
    which: str | None = None  # "this", "next" or "last"; or "before" or "after" the days named beside it
    days: int = 1  # a weekend is two, from Saturday


@dataclass(frozen=True)
class Portion:
    """Some of the days of a week or a month, as in "early June" or "later next week"."""

    of_week: tuple[int, int]  # a slice of its days
    of_month: tuple[int, int]


@dataclass(frozen=True)
class Around:
    """The week or the weekend that goes with the day named beside it."""

    kind: Literal["week", "week from", "weekend", "long weekend"]


@dataclass(frozen=True)
class Slot:
    """A time of day, or with an end a window, by the wall clock since midnight. Past 24 hours is the next day."""

    start: timedelta
    end: timedelta | None = None


@dataclass(frozen=True)
class Hours:
    options: tuple[Slot, ...]


@dataclass(frozen=True)
class DayPart:
    """A word like "evening". Alone it means `window`; beside a clock time it picks the reading within `reach`."""

    name: str
    window: Slot
    reach: tuple[timedelta, timedelta]
    daily: bool = False

    def half(self, which: str) -> "DayPart":
        """The "early", "mid" or "late" one, split on the hour. Any other word leaves it whole."""
        opens, closes = self.window.start, self.window.end or DAY
        middle = (opens + closes) // (2 * HOUR) * HOUR
        halves = {"early": (opens, middle), "mid": (middle, middle + 2 * HOUR), "late": (middle, closes)}
        return replace(self, window=Slot(*halves[which])) if which in halves else self


@dataclass(frozen=True)
class Edge:
    """One end of the day named beside it, or of the part of that day: "early Friday", "late tomorrow afternoon"."""

    which: Literal["early", "late"]


@dataclass(frozen=True)
class Duration:
    months: int = 0
    days: int = 0
    working_days: int = 0
    elapsed: timedelta = timedelta(0)


@dataclass(frozen=True)
class Shift:
    """A move from now, or if `anchored` from the time that the rest of the phrase names."""

    by: Duration
    sign: Literal[1, -1] = 1
    anchored: bool = False
    assumed: bool = False


@dataclass(frozen=True)
class Length:
    """How long a period lasts from its start."""

    duration: Duration
    assumed: bool = False


@dataclass(frozen=True)
class Zone:
    zone: tzinfo
    abbreviation: str | None = None


@dataclass(frozen=True)
class Exact:
    """A moment that needs no calendar: a timestamp with an offset, or with `at` None, now."""

    at: datetime | None


Part = Days | Weekday | Portion | Around | Hours | DayPart | Edge | Shift | Length | Zone | Exact
