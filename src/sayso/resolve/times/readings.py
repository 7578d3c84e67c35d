"""What a phrase can turn out to mean."""

from dataclasses import dataclass
from datetime import datetime, time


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


@dataclass(frozen=True, eq=False)
class Period:
    """From `start` up to but excluding `end`. A period already under way starts now.

    `hours` narrows each of its days to a window. One that runs to midnight ends at `time.max`; one that runs past
    midnight ends earlier than it starts.
    """

    start: datetime
    end: datetime
    hours: tuple[time, time] | None = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Period) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[object, ...]:
        """Compare by real moments, as `Instant` does."""
        return self.start.timestamp(), self.end.timestamp(), self.hours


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
