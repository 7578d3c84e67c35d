"""When the user's own calendar says that they are busy. It holds times, and nothing else."""

from bisect import bisect_left
from collections.abc import Iterable
from datetime import timedelta
from itertools import accumulate
from typing import Self

from pydantic import AwareDatetime

from sayso.kit import Frozen, Occasion

CALENDAR = "calendar"
"""The name in a user's vault of their calendar's address."""


class Busy(Frozen):
    starts_at: AwareDatetime
    ends_at: AwareDatetime
    all_day: bool = False
    step: str | None = None
    """Set if the event came from a calendar file or feed of Sayso's: the booking that it is."""


class CalendarCheck(Frozen):
    """What the user's calendar said of a step's offers."""

    busy: tuple[Busy, ...] = ()
    """The busy times that are at or near any of them, in order."""
    zone: str
    """The user's, in which whole days were counted."""
    problem: str | None = None
    """Why it could not be checked, as a clause."""
    unread: int = 0
    """How many of its events could not be read."""


class Spans:
    """Stretches of Unix time, searched by bisection. One of no length lasts a second, so that it can be run into."""

    def __init__(self, spans: Iterable[tuple[float, float]]) -> None:
        in_order = sorted(spans)
        self._starts = [start for start, _ in in_order]
        self._latest_ends = list(accumulate((max(end, start + 1) for start, end in in_order), max))

    @classmethod
    def of(cls, times: Iterable[Busy | Occasion], margin: timedelta = timedelta()) -> Self:
        seconds = margin.total_seconds()
        return cls((it.starts_at.timestamp() - seconds, it.ends_at.timestamp() + seconds) for it in times)

    def overlap(self, start: float, end: float) -> bool:
        begun = bisect_left(self._starts, max(end, start + 1))
        return begun > 0 and self._latest_ends[begun - 1] > start

    def meet(self, *times: Busy | Occasion) -> bool:
        """Say whether any of these overlaps a span. Beginning as one ends is no overlap."""
        return any(self.overlap(it.starts_at.timestamp(), it.ends_at.timestamp()) for it in times)
