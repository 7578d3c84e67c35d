"""When the user's own calendar says that they are busy, and what runs into that. It holds times, and nothing else."""

from collections.abc import Iterable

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

    def overlaps(self, occasions: Iterable[Occasion]) -> bool:
        """Say whether any occasion runs into this. One may begin as the other ends, but not as it begins."""
        return any(
            (it.starts_at < self.ends_at and self.starts_at < it.ends_at) or it.starts_at == self.starts_at
            for it in occasions
        )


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

    def clashes(self, occasions: tuple[Occasion, ...]) -> list[Busy]:
        return [it for it in self.busy if it.overlaps(occasions)]
