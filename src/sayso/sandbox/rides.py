"""The course of a ride, whoever sells it.

A ride is stored as the times at which things will happen to it, so its stage is a function of the clock and nothing
runs in the background. The course is compressed to two minutes so that a person can watch it.
"""

import json
import sqlite3
import uuid
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

from sayso.sandbox import faults
from sayso.sandbox.calls import EVERYONE, Call
from sayso.sandbox.faults import Fault

SCHEMA = """
CREATE TABLE IF NOT EXISTS rides (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, account TEXT NOT NULL, scope TEXT NOT NULL,
    requested_at REAL NOT NULL, listed_at REAL NOT NULL, dispatched_at REAL NOT NULL, arrives_at REAL NOT NULL,
    ends_at REAL NOT NULL, ending TEXT NOT NULL, charge_minor INTEGER NOT NULL, details TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS rides_by_number ON rides (account, number);
CREATE INDEX IF NOT EXISTS rides_by_end ON rides (account, ends_at);
CREATE INDEX IF NOT EXISTS rides_by_arrival ON rides (arrives_at);
"""

ACCEPT_SECONDS = 4  # this and the next two count from dispatch
GIVE_UP_SECONDS = 14
ARRIVE_SECONDS = 35
BOARD_SECONDS = 20
DRIVE_SECONDS = 60


class Stage(StrEnum):
    SCHEDULED = auto()
    MATCHING = auto()
    ACCEPTED = auto()
    ARRIVING = auto()
    RIDING = auto()
    COMPLETED = auto()
    RIDER_CANCELLED = auto()
    DRIVER_CANCELLED = auto()


@dataclass(frozen=True)
class Ride:
    number: int
    id: str
    account: str  # who may see it; unique across providers
    scope: str
    requested_at: float
    listed_at: float
    dispatched_at: float
    arrives_at: float
    ends_at: float
    ending: Stage
    charge_minor: int  # owed once it has ended
    details: dict[str, Any]  # the stand-in's own

    @property
    def accepted_at(self) -> float:
        return self.dispatched_at + ACCEPT_SECONDS

    @property
    def boards_at(self) -> float:
        return self.arrives_at + BOARD_SECONDS

    def stage(self, now: float) -> Stage:
        latest_first = (
            (self.ends_at, self.ending),
            (self.boards_at, Stage.RIDING),
            (self.arrives_at, Stage.ARRIVING),
            (self.accepted_at, Stage.ACCEPTED),
            (self.dispatched_at, Stage.MATCHING),
        )
        return next((stage for since, stage in latest_first if now >= since), Stage.SCHEDULED)


def book(call: Call, account: str, pickup_at: float | None, fare_minor: int, details: dict[str, Any]) -> Ride:
    lag, late = faults.strike(call, Fault.LIST_LAG), faults.strike(call, Fault.LATE_DRIVER)
    dispatched_at = call.now if pickup_at is None else pickup_at - ARRIVE_SECONDS
    arrives_at = dispatched_at + ARRIVE_SECONDS + (late.seconds if late else 0)
    row = {
        "id": str(uuid.uuid4()),
        "account": account,
        "scope": call.scope,
        "requested_at": call.now,
        "listed_at": call.now + (lag.seconds if lag else 0),
        "dispatched_at": dispatched_at,
        "arrives_at": arrives_at,
        "ends_at": arrives_at + BOARD_SECONDS + DRIVE_SECONDS,
        "ending": Stage.COMPLETED,
        "charge_minor": fare_minor,
        "details": json.dumps(details),
    }
    inserted = call.db.execute(f"INSERT INTO rides ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
    _let_drivers_cancel(call)
    return _ride(call.db.execute("SELECT * FROM rides WHERE number = ?", (inserted.lastrowid,)).fetchone())


def find(call: Call, account: str, ride_id: str) -> Ride | None:
    _let_drivers_cancel(call)
    row = call.db.execute("SELECT * FROM rides WHERE id = ? AND account = ?", (ride_id, account)).fetchone()
    return _ride(row) if row else None


def newest(call: Call, account: str, *, ended: bool, limit: int, from_number: int | None) -> list[Ride]:
    _let_drivers_cancel(call)
    # Most of history has ended, so each question has the index that lets it stop early.
    index, comparison = ("rides_by_number", "<=") if ended else ("rides_by_end", ">")
    rows = call.db.execute(
        f"""SELECT * FROM rides INDEXED BY {index}
            WHERE account = :account AND ends_at {comparison} :now AND listed_at <= :now AND number <= :number
            ORDER BY number DESC LIMIT :limit""",
        {"account": account, "now": call.now, "number": from_number or 2**63 - 1, "limit": limit},
    )
    return [_ride(row) for row in rows]


def cancel(call: Call, ride: Ride, fee_minor: int) -> None:
    _end(call, ride.id, call.now, Stage.RIDER_CANCELLED, fee_minor)


def _let_drivers_cancel(call: Call) -> None:
    """Spend each driver-cancels fault on the first ride in its scope to wait for a driver since it was armed.

    This runs before any ride is shown, so nobody sees a course that is later rewritten.
    """
    for fault in faults.in_any_scope(call, Fault.DRIVER_CANCELS):
        waiting = call.db.execute(
            """SELECT id, max(dispatched_at + :give_up, :armed_at) AS gives_up_at FROM rides
               WHERE arrives_at > :armed_at - :board AND dispatched_at <= :now AND ending = :completed
               AND :scope IN (scope, :everyone) ORDER BY dispatched_at LIMIT :times""",
            {
                "armed_at": fault.started_at,
                "scope": fault.scope,
                "times": fault.times,
                "now": call.now,
                "give_up": GIVE_UP_SECONDS,
                "board": BOARD_SECONDS,
                "completed": Stage.COMPLETED,
                "everyone": EVERYONE,
            },
        ).fetchall()
        for ride_id, gives_up_at in waiting:
            _end(call, ride_id, gives_up_at, Stage.DRIVER_CANCELLED, 0)
            faults.spend(call, fault)


def _end(call: Call, ride_id: str, at: float, ending: Stage, charge_minor: int) -> None:
    call.db.execute(
        "UPDATE rides SET ends_at = ?, ending = ?, charge_minor = ? WHERE id = ?", (at, ending, charge_minor, ride_id)
    )


def _ride(row: sqlite3.Row) -> Ride:
    return Ride(**{**row, "ending": Stage(row["ending"]), "details": json.loads(row["details"])})
