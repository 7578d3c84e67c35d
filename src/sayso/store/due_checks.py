"""The checks that the monitor owes, across users, and when each is due."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import bindparam, case, func, or_, select, true

from sayso.core import schedule
from sayso.core.entries import Held
from sayso.core.lifecycle import UNRESOLVED
from sayso.core.plans import Step
from sayso.core.standing_requests.schedule import LOOK
from sayso.core.standing_requests.schedule import checks as standing_checks
from sayso.core.state import UserState
from sayso.store.database import Database
from sayso.store.keys import Ring
from sayso.store.tables import checks

HELD_NOTICES = "notices"
"""Stands in place of a step, on the check that sends a user's held notices."""
_MOST_LISTED, _MOST_LOOKS_LISTED = 1000, 32


class Check(NamedTuple):
    owner: str
    step: str
    due_at: datetime
    stale_at: datetime | None
    provider: str | None
    urgent: bool
    behind: bool
    held_up_by: int | None = None
    """The rate limit that has kept it past its bound. Running it then only logs that."""

    @property
    def is_a_look(self) -> bool:
        """Say whether it is a watch's search, which goes behind all else."""
        return self.step.startswith(LOOK)


class Tally(NamedTuple):
    provider: str | None
    watched: int
    stale: int
    unresolved: int
    stalest_since: datetime | None


_NOW = bindparam("now", type_=checks.c.due_at.type)
_IS_DUE = or_(checks.c.due_at <= _NOW, checks.c.read_at > bindparam("ahead", type_=checks.c.read_at.type))
_IS_A_LOOK = checks.c.step.like(f"{LOOK}%").label("is_a_look")
_PLACE = func.row_number().over(
    partition_by=(checks.c.provider, _IS_A_LOOK), order_by=(checks.c.urgent.desc(), checks.c.due_at)
)
_RANKED = select(checks, _IS_A_LOOK, _PLACE.label("place")).where(_IS_DUE).subquery()
_DUE = (
    select(*(_RANKED.c[name] for name in Check._fields if name in checks.c))
    .where(_RANKED.c.place <= case((_RANKED.c.is_a_look, _MOST_LOOKS_LISTED), else_=_MOST_LISTED))
    .order_by(_RANKED.c.due_at)
)
_OF_BOOKING = select(checks.c.owner, checks.c.step).where(checks.c.booking == bindparam("mac"))
_UNRESOLVED = select(checks.c.owner, checks.c.step).where(checks.c.unresolved == true()).order_by(checks.c.owner)
_TALLIES = select(
    checks.c.provider,
    func.count(checks.c.stale_at).label("watched"),
    func.count(case((checks.c.stale_at < _NOW, 1))).label("stale"),
    func.count(case((checks.c.unresolved == true(), 1))).label("unresolved"),
    func.min(checks.c.stale_at).label("stalest_since"),
).group_by(checks.c.provider)


def row_for(step: Step, ring: Ring) -> dict[str, Any] | None:
    if (due := schedule.next_due(step)) is None:
        return None
    booking, venue = step.booking, step.venue
    return {
        "due_at": due.at,
        "read_at": schedule.last_read_at(step, due),
        "stale_at": schedule.stale_at(step),
        "provider": due.reads.provider if due.reads else None,
        "urgent": bool(step.tracking.signal or step.attempt),
        "behind": step.tracking.behind,
        "unresolved": step.state in UNRESOLVED,
        "booking": _fingerprint(ring, venue.provider, booking.id or booking.reference) if booking and venue else None,
    }


def row_for_notices(held: Iterable[Held]) -> dict[str, Any] | None:
    if (due_at := min((notice.until for notice in held), default=None)) is None:
        return None
    return _plain_row(due_at, None)


def rows_for_standing_requests(state: UserState) -> dict[str, dict[str, Any]]:
    return {name: _plain_row(due.at, due.reads) for name, due in standing_checks(state).items()}


def _plain_row(due_at: datetime, provider: str | None) -> dict[str, Any]:
    flags = dict.fromkeys(("urgent", "behind", "unresolved"), False)
    return {"due_at": due_at, "read_at": None, "stale_at": None, "provider": provider, "booking": None, **flags}


class DueChecks:
    def __init__(self, database: Database, ring: Ring, clock: Callable[[], datetime]) -> None:
        self._database = database
        self._ring = ring
        self._clock = clock

    def due(self) -> list[Check]:
        """Return the checks that are due, the longest due first, up to a limit for each provider."""
        now = self._clock()
        return [Check(**row) for row in self._database.read(_DUE, now=now, ahead=now + schedule.CLOCK_JITTER)]

    def watching(self, provider: str, booking: str) -> list[tuple[str, str]]:
        """Return the owner and the step of each plan that holds this booking."""
        rows = self._database.read(_OF_BOOKING, mac=_fingerprint(self._ring, provider, booking))
        return [(row["owner"], row["step"]) for row in rows]

    def unresolved(self) -> list[tuple[str, str]]:
        return [(row["owner"], row["step"]) for row in self._database.read(_UNRESOLVED)]

    def tallies(self) -> list[Tally]:
        return [Tally(**row) for row in self._database.read(_TALLIES, now=self._clock())]


def _fingerprint(ring: Ring, provider: str, booking: str) -> bytes:
    return ring.fingerprint(f"{provider} {booking}".encode(errors="replace"))
