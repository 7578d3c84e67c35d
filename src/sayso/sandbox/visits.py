"""The course of an appointment or a table, whoever sells it.

A visit is stored with the stage it will reach next, and when. Each call first catches up with the clock, so nothing
runs in the background.
"""

import json
import sqlite3
import uuid
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import Any

from sayso.sandbox import faults
from sayso.sandbox.calls import ANY_PROVIDER, EVERYONE, Call
from sayso.sandbox.documents import Json
from sayso.sandbox.faults import Fault

SCHEMA = """
CREATE TABLE IF NOT EXISTS visits (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, provider TEXT NOT NULL, business TEXT NOT NULL,
    scope TEXT NOT NULL, resource TEXT NOT NULL, starts_at REAL NOT NULL, ends_at REAL NOT NULL,
    created_at REAL NOT NULL, updated_at REAL NOT NULL, listed_at REAL NOT NULL, revision INTEGER NOT NULL,
    stage TEXT NOT NULL, next_stage TEXT, next_at REAL, details TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS visits_by_resource ON visits (resource, ends_at);
CREATE INDEX IF NOT EXISTS visits_by_business ON visits (business, starts_at);
CREATE INDEX IF NOT EXISTS visits_due ON visits (next_at) WHERE next_at IS NOT NULL;
"""

DECISION_SECONDS = 60
DECLINE_REASON = "We are short of staff at that time."


class Stage(StrEnum):
    HELD = auto()
    UNPAID = auto()
    REQUESTED = auto()
    CONFIRMED = auto()
    DECLINED = auto()
    LAPSED = auto()
    CUSTOMER_CANCELLED = auto()
    BUSINESS_CANCELLED = auto()
    SNATCHED = auto()  # a stranger's, made by the slot-taken fault


OCCUPYING = (Stage.HELD, Stage.UNPAID, Stage.REQUESTED, Stage.CONFIRMED, Stage.SNATCHED)


@dataclass(frozen=True)
class Place:
    """A stretch of time with one practitioner, team member or dining room."""

    resource: str
    starts_at: float
    ends_at: float


@dataclass(frozen=True)
class Visit:
    id: str
    place: Place
    created_at: float
    updated_at: float
    revision: int
    stage: Stage
    details: Json
    next_stage: Stage | None = None
    next_at: float | None = None


def add(call: Call, business: str, place: Place, stage: Stage, details: Json, lapses_at: float | None = None) -> Visit:
    visit = Visit(str(uuid.uuid4()), place, call.now, call.now, 1, stage, details)
    if stage is Stage.REQUESTED:
        visit = awaiting_decision(call, visit)
    elif lapses_at is not None:
        visit = replace(visit, next_stage=Stage.LAPSED, next_at=lapses_at)
    lag = faults.strike(call, Fault.LIST_LAG) if stage in (Stage.REQUESTED, Stage.CONFIRMED) else None
    owner = {"provider": call.provider, "business": business, "scope": call.scope}
    call.db.execute(
        """INSERT INTO visits VALUES (NULL, :id, :provider, :business, :scope, :resource, :starts_at, :ends_at,
           :created_at, :updated_at, :listed_at, :revision, :stage, :next_stage, :next_at, :details)""",
        _columns(visit) | owner | {"listed_at": call.now + (lag.seconds if lag else 0)},
    )
    return visit


def save(call: Call, visit: Visit) -> Visit:
    """Keep a changed visit as its next revision."""
    visit = replace(visit, revision=visit.revision + 1, updated_at=call.now)
    call.db.execute(
        """UPDATE visits SET resource = :resource, starts_at = :starts_at, ends_at = :ends_at, updated_at = :updated_at,
           revision = :revision, stage = :stage, next_stage = :next_stage, next_at = :next_at, details = :details
           WHERE id = :id""",
        _columns(visit),
    )
    return visit


def settled(visit: Visit, stage: Stage) -> Visit:
    return replace(visit, stage=stage, next_stage=None, next_at=None)


def awaiting_decision(call: Call, visit: Visit) -> Visit:
    decision = Stage.DECLINED if faults.strike(call, Fault.DECLINED) else Stage.CONFIRMED
    return replace(visit, stage=Stage.REQUESTED, next_stage=decision, next_at=call.now + DECISION_SECONDS)


def snatch_if_armed(call: Call, business: str, place: Place) -> bool:
    if not faults.strike(call, Fault.SLOT_TAKEN):
        return False
    add(call, business, place, Stage.SNATCHED, {})
    return True


def find(call: Call, business: str, visit_id: str) -> Visit | None:
    row = call.db.execute("SELECT * FROM visits WHERE business = ? AND id = ?", (business, visit_id)).fetchone()
    return _visit(row) if row else None


def listed(call: Call, business: str, *, lagging_too: bool = False) -> list[Visit]:
    """A business's visits, earliest first."""
    rows = call.db.execute(
        "SELECT * FROM visits WHERE business = ? AND stage != ? AND (listed_at <= ? OR ?) ORDER BY starts_at, number",
        (business, Stage.SNATCHED, call.now, lagging_too),
    )
    return [_visit(row) for row in rows]


def occupying(call: Call, place: Place) -> list[Visit]:
    rows = call.db.execute(
        "SELECT * FROM visits WHERE resource = :resource AND ends_at > :starts_at AND starts_at < :ends_at", vars(place)
    )
    return [_visit(row) for row in rows if row["stage"] in OCCUPYING]


def catch_up(call: Call) -> None:
    call.db.execute(
        """UPDATE visits SET stage = next_stage, updated_at = next_at, revision = revision + 1, next_stage = NULL,
           next_at = NULL WHERE next_at <= ?""",
        (call.now,),
    )
    # The newest visit may be at another provider than the one being called.
    for fault in faults.in_any_scope(call, Fault.BUSINESS_CANCELS):
        row = call.db.execute(
            """SELECT * FROM visits WHERE ? IN (scope, ?) AND ? IN (provider, ?) AND stage IN (?, ?) AND starts_at > ?
               ORDER BY number DESC""",
            (fault.scope, EVERYONE, fault.provider, ANY_PROVIDER, Stage.REQUESTED, Stage.CONFIRMED, call.now),
        ).fetchone()
        if row:
            save(call, settled(_visit(row), Stage.BUSINESS_CANCELLED))
            faults.spend(call, fault)


def _columns(visit: Visit) -> dict[str, Any]:
    return vars(visit) | vars(visit.place) | {"details": json.dumps(visit.details)}


def _visit(row: sqlite3.Row) -> Visit:
    return Visit(
        row["id"],
        Place(row["resource"], row["starts_at"], row["ends_at"]),
        row["created_at"],
        row["updated_at"],
        row["revision"],
        Stage(row["stage"]),
        json.loads(row["details"]),
        Stage(row["next_stage"]) if row["next_stage"] else None,
        row["next_at"],
    )
