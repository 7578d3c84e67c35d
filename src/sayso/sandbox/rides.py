"""The course of a ride, whoever sells it.

A ride is stored as the times at which things will happen to it, so its stage is a function of the clock and nothing
runs in the background. The course is compressed to two minutes so that a person can watch it.
"""

import json
import math
import sqlite3
import uuid
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

from sayso.sandbox import faults, geo
from sayso.sandbox.calls import ANY_PROVIDER, EVERYONE, Call
from sayso.sandbox.faults import Fault
from sayso.sandbox.geo import Point

SCHEMA = """
CREATE TABLE IF NOT EXISTS rides (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, account TEXT NOT NULL, scope TEXT NOT NULL,
    requested_at REAL NOT NULL, listed_at REAL NOT NULL, dispatched_at REAL NOT NULL, arrives_at REAL NOT NULL,
    ends_at REAL NOT NULL, ending TEXT NOT NULL, charge_minor INTEGER NOT NULL, details TEXT NOT NULL,
    provider TEXT NOT NULL, finds_driver INTEGER NOT NULL, receipt_lag_seconds REAL NOT NULL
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

DRIVERS = ("Sam Sample", "Dana Demo", "Eli Example", "Tess Tester", "Pat Placeholder")
COLOURS = ("black", "silver", "white", "blue")
DRIVER_START_DEGREES = 0.004  # how far north of the pickup a driver accepts

# Which rides a driver may drop, and when: those waiting for their driver, or those booked ahead and nearly due.
WAITING = ("arrives_at > :armed_at - :board AND dispatched_at <= :now", "max(dispatched_at + :give_up, :armed_at)")
NEARLY_DUE = (
    "dispatched_at > requested_at AND dispatched_at + :arrive BETWEEN :armed_at AND :now + :seconds",
    "max(dispatched_at + :arrive - :seconds, requested_at, :armed_at)",
)


class Stage(StrEnum):
    SCHEDULED = auto()
    MATCHING = auto()
    ACCEPTED = auto()
    ARRIVING = auto()
    RIDING = auto()
    COMPLETED = auto()
    RIDER_CANCELLED = auto()
    DRIVER_CANCELLED = auto()
    NO_DRIVER = auto()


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
    provider: str
    finds_driver: bool
    receipt_lag_seconds: float

    @property
    def accepted_at(self) -> float:
        return self.dispatched_at + ACCEPT_SECONDS if self.finds_driver else math.inf

    @property
    def boards_at(self) -> float:
        return self.arrives_at + BOARD_SECONDS

    @property
    def billed_at(self) -> float:
        return self.ends_at + self.receipt_lag_seconds

    @property
    def toll_minor(self) -> int:
        """The part of the charge that no estimate foresaw."""
        return self.details.get("toll_minor", 0) if self.ending is Stage.COMPLETED else 0

    @property
    def driver_name(self) -> str:
        return DRIVERS[(self.number - 1) % len(DRIVERS)]

    @property
    def driver_phone(self) -> str:
        return f"+121255501{(self.number - 1) % 100:02}"  # 555-0100 to 555-0199 are reserved for fiction

    @property
    def plate(self) -> str:
        return f"DEMO{self.number % 1000:03}"

    @property
    def colour(self) -> str:
        return COLOURS[(self.number - 1) % len(COLOURS)]

    def whereabouts(self, pickup: Point, dropoff: Point, now: float) -> Point:
        if now < self.arrives_at:
            start = Point(pickup.lat + DRIVER_START_DEGREES, pickup.lon)
            return geo.along(start, pickup, (now - self.accepted_at) / (self.arrives_at - self.accepted_at))
        return geo.along(pickup, dropoff, max(now - self.boards_at, 0) / DRIVE_SECONDS)

    def stage(self, now: float) -> Stage:
        latest_first = (
            (self.ends_at, self.ending),
            (self.boards_at, Stage.RIDING),
            (self.arrives_at, Stage.ARRIVING),
            (self.accepted_at, Stage.ACCEPTED),
            (self.dispatched_at, Stage.MATCHING),
        )
        return next((stage for since, stage in latest_first if now >= since), Stage.SCHEDULED)


def book(
    call: Call,
    account: str,
    pickup_at: float | None,
    fare_minor: int,
    details: dict[str, Any],
    ceiling_minor: int | None = None,
) -> Ride:
    """Start a ride. `ceiling_minor` is the most the rider was told to expect, where that is not the fare itself."""
    lag, late = faults.strike(call, Fault.LIST_LAG), faults.strike(call, Fault.LATE_DRIVER)
    no_driver, late_receipt = faults.strike(call, Fault.NO_DRIVER_FOUND), faults.strike(call, Fault.LATE_RECEIPT)
    if dearer := faults.strike(call, Fault.DEARER_RIDE):
        charge_minor = round((ceiling_minor or fare_minor) * dearer.factor)
        fare_minor, details = charge_minor, details | {"toll_minor": max(charge_minor - fare_minor, 0)}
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
        "provider": call.provider,
        "finds_driver": not no_driver,
        "receipt_lag_seconds": late_receipt.seconds if late_receipt else 0,
    }
    if no_driver:
        row |= {"ends_at": dispatched_at + GIVE_UP_SECONDS, "ending": Stage.NO_DRIVER, "charge_minor": 0}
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


def requested_between(call: Call, account: str, start: float, end: float, limit: int) -> list[Ride]:
    _let_drivers_cancel(call)
    rows = call.db.execute(
        """SELECT * FROM rides WHERE account = ? AND requested_at >= ? AND requested_at < ? AND listed_at <= ?
           ORDER BY number DESC LIMIT ?""",
        (account, start, end, call.now, limit),
    )
    return [_ride(row) for row in rows]


def any_live(call: Call, account: str) -> bool:
    """Whether the account has a ride that has not ended, listed yet or not."""
    _let_drivers_cancel(call)
    row = call.db.execute("SELECT 1 FROM rides WHERE account = ? AND ends_at > ?", (account, call.now)).fetchone()
    return row is not None


def cancel(call: Call, ride: Ride, fee_minor: int) -> None:
    _end(call, ride.id, call.now, Stage.RIDER_CANCELLED, fee_minor)


def _let_drivers_cancel(call: Call) -> None:
    """Spend each driver-cancels fault on the first ride in its scope that a driver could drop since it was armed.

    This runs before any ride is shown, so nobody sees a course that is later rewritten.
    """
    for fault in faults.in_any_scope(call, Fault.DRIVER_CANCELS):
        which, when = NEARLY_DUE if fault.seconds else WAITING
        waiting = call.db.execute(
            f"""SELECT id, {when} FROM rides WHERE {which} AND ending = :completed
                AND :scope IN (scope, :everyone) AND :provider IN (provider, :any_provider)
                ORDER BY dispatched_at LIMIT :times""",
            {
                "armed_at": fault.started_at,
                "scope": fault.scope,
                "provider": fault.provider,
                "seconds": fault.seconds,
                "times": fault.times,
                "now": call.now,
                "give_up": GIVE_UP_SECONDS,
                "arrive": ARRIVE_SECONDS,
                "board": BOARD_SECONDS,
                "completed": Stage.COMPLETED,
                "everyone": EVERYONE,
                "any_provider": ANY_PROVIDER,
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
    decoded = {
        "ending": Stage(row["ending"]),
        "details": json.loads(row["details"]),
        "finds_driver": bool(row["finds_driver"]),
    }
    return Ride(**{**row, **decoded})
