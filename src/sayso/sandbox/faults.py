"""The faults that can be armed, and for whom.

A fault with `times` is spent by the calls it strikes. One without lasts for its `seconds`.
"""

from dataclasses import dataclass
from enum import StrEnum

from sayso.sandbox.calls import ANY_PROVIDER, EVERYONE, Call

SCHEMA = """
CREATE TABLE IF NOT EXISTS armed_faults (
    name TEXT NOT NULL, scope TEXT NOT NULL, provider TEXT NOT NULL, times INTEGER, seconds REAL NOT NULL,
    factor REAL NOT NULL, started_at REAL, operation TEXT NOT NULL, PRIMARY KEY (name, scope, provider, operation)
);
"""
LIVE_FOR_CALLER = """SELECT * FROM armed_faults WHERE name = ? AND scope IN (?, ?)
    AND (times IS NOT NULL OR started_at IS NULL OR started_at + seconds > ?)"""

UNAIMED = ""
SIDE_OPERATIONS = ("customer", "slot", "hold", "release")  # writes around a booking, struck only when aimed at


class Fault(StrEnum):
    SURGE = "surge"
    NO_CARS = "no-cars"
    DECLINED_PAYMENT = "declined-payment"
    SLOW = "slow"
    LOST_ANSWER = "lost-answer"
    LOST_REQUEST = "lost-request"
    HANG = "hang"
    OUTAGE = "outage"
    RATE_LIMIT = "rate-limit"
    LIST_LAG = "list-lag"
    DRIVER_CANCELS = "driver-cancels"
    LATE_DRIVER = "late-driver"
    NO_DRIVER_FOUND = "no-driver-found"
    ODD_STATUS = "odd-status"
    DEARER_RIDE = "dearer-ride"
    LATE_RECEIPT = "late-receipt"
    NO_RESERVATIONS = "no-reservations"
    REVOKED_LINK = "revoked-link"
    FARE_EXPIRED = "fare-expired"
    WORSE_TERMS = "worse-terms"
    OFFER_VANISHES = "offer-vanishes"
    SOLD_OUT = "sold-out"
    SEATS_GO = "seats-go"
    SEAT_TAKEN = "seat-taken"
    OTHER_ROOM = "other-room"
    NO_STAYS = "no-stays"
    MAY_EXIST = "may-exist"
    SCHEDULE_CHANGE = "schedule-change"
    CREDIT_REFUND = "credit-refund"
    SLOT_TAKEN = "slot-taken"
    FULLY_BOOKED = "fully-booked"
    FARE_SALE = "fare-sale"
    DECLINED = "declined"
    BUSINESS_CANCELS = "business-cancels"


AIMABLE = (Fault.LOST_ANSWER, Fault.LOST_REQUEST, Fault.HANG)


@dataclass(frozen=True)
class Preset:
    description: str
    times: int | None = 1
    seconds: float = 0
    factor: float = 1


PRESETS = {
    Fault.SURGE: Preset(
        "Prices will jump after you see a quote: ask for one, then confirm it.", times=None, seconds=300, factor=1.6
    ),
    Fault.NO_CARS: Preset("No driver will be available for your next booking: confirm a ride."),
    Fault.DECLINED_PAYMENT: Preset("The payment for your next booking will be declined: confirm one."),
    Fault.SLOW: Preset("The next few provider calls will be slow: ask for a price.", times=3, seconds=4),
    Fault.LOST_ANSWER: Preset("Your next booking or cancellation will work, but its answer gets lost: confirm one."),
    Fault.LOST_REQUEST: Preset("Your next booking or cancellation will get lost on its way: confirm one."),
    Fault.HANG: Preset(
        "Your next booking or cancellation will work, but its answer hangs: confirm one, then quit and restart.",
        seconds=60,
    ),
    Fault.OUTAGE: Preset("The provider will be down for a short while: ask for a price.", times=None, seconds=30),
    Fault.RATE_LIMIT: Preset(
        "The provider will turn calls away as too frequent for a short while: ask for a price.", times=None, seconds=30
    ),
    Fault.LIST_LAG: Preset(
        "Your next booking will be slow to show in the provider's lists: add lost-answer, then confirm one.",
        seconds=45,
    ),
    Fault.DRIVER_CANCELS: Preset("Your driver will cancel soon after accepting: book a ride and wait."),
    Fault.LATE_DRIVER: Preset(
        "Your next driver will run late: book a ride, wait three minutes, then cancel to see the fee.", seconds=600
    ),
    Fault.NO_DRIVER_FOUND: Preset("Your next ride will be booked, but no driver will take it: book one and wait."),
    Fault.ODD_STATUS: Preset(
        "Rides will show an undocumented status for a while: check on one.", times=None, seconds=60
    ),
    Fault.DEARER_RIDE: Preset("Your next ride will cost more than you agreed: book one and wait.", factor=1.25),
    Fault.LATE_RECEIPT: Preset("Your next ride's receipt will come late: book one and wait.", seconds=60),
    Fault.NO_RESERVATIONS: Preset(
        "Uber will take no rides for later for a while: ask for one.", times=None, seconds=300
    ),
    Fault.REVOKED_LINK: Preset("Your Lyft account will be unlinked until you link it again: book a Lyft."),
    Fault.FARE_EXPIRED: Preset("The fare for your next booking will have expired: confirm one."),
    Fault.WORSE_TERMS: Preset("The flight or room you picked will keep its price but lose its refund and bag."),
    Fault.OFFER_VANISHES: Preset("The flight you picked will be gone when it is next checked: confirm one."),
    Fault.SOLD_OUT: Preset("Your next flight or room will sell out as you book it: confirm one."),
    Fault.SEATS_GO: Preset("Most seats will go while you read a flight's card: ask for a window seat, then confirm."),
    Fault.SEAT_TAKEN: Preset("Someone will take your seat as you book it: confirm a flight with a window seat."),
    Fault.OTHER_ROOM: Preset("LiteAPI will put another room in place of the one you picked: confirm one there."),
    Fault.NO_STAYS: Preset(
        "The Duffel account will have no access to hotels for a while: ask for one.", times=None, seconds=300
    ),
    Fault.MAY_EXIST: Preset("Your next flight or room will be booked, but the answer is an error: confirm one."),
    Fault.SCHEDULE_CHANGE: Preset("The airline will move your latest flight 3.5 hours later: book one and wait."),
    Fault.CREDIT_REFUND: Preset("Your next flight refund will be 40%, as airline credit: cancel a flight."),
    Fault.SLOT_TAKEN: Preset("Someone will take your table or appointment as you book it: confirm one."),
    Fault.FULLY_BOOKED: Preset(
        "Nothing will be free in the coming week, for ten minutes: ask for a table, and watch for one.",
        times=None,
        seconds=600,
    ),
    Fault.FARE_SALE: Preset(
        "Flights will get cheaper in ten minutes, for a day: watch for a fare.", times=None, seconds=86_400, factor=0.4
    ),
    Fault.DECLINED: Preset("The next business that must accept your booking will decline it: book one and wait."),
    Fault.BUSINESS_CANCELS: Preset("The business will cancel your latest table or appointment: book one and wait."),
}


@dataclass(frozen=True)
class Armed:
    name: Fault
    scope: str
    provider: str
    times: int | None
    seconds: float
    factor: float
    started_at: float | None  # None while it waits for a cue
    operation: str = UNAIMED


def arm(call: Call, fault: Armed) -> None:
    """Arm a fault, replacing any of the same name, scope, provider and operation."""
    call.db.execute(
        """REPLACE INTO armed_faults
           VALUES (:name, :scope, :provider, :times, :seconds, :factor, :started_at, :operation)""",
        vars(fault),
    )


def find(call: Call, name: Fault, operation: str = UNAIMED) -> Armed | None:
    """The fault as it applies to the caller, whose own comes before one armed for everyone."""
    fallback = operation if operation in SIDE_OPERATIONS else UNAIMED
    row = call.db.execute(
        f"""{LIVE_FOR_CALLER} AND provider IN (?, ?) AND operation IN (?, ?)
            ORDER BY scope DESC, provider DESC, operation DESC""",
        (name, call.scope, EVERYONE, call.now, call.provider, ANY_PROVIDER, operation, fallback),
    ).fetchone()
    return Armed(**row) if row else None


def is_armed(call: Call, name: Fault) -> bool:
    """Whether the fault awaits the caller at any provider."""
    return call.db.execute(LIVE_FOR_CALLER, (name, call.scope, EVERYONE, call.now)).fetchone() is not None


def in_any_scope(call: Call, name: Fault) -> list[Armed]:
    rows = call.db.execute(
        "SELECT * FROM armed_faults WHERE name = ? AND provider IN (?, ?)", (name, call.provider, ANY_PROVIDER)
    )
    return [Armed(**row) for row in rows]


def strike(call: Call, name: Fault, operation: str = UNAIMED) -> Armed | None:
    """Find the fault and, if it is counted, spend one of its times."""
    if fault := find(call, name, operation):
        spend(call, fault)
    return fault


def spend(call: Call, fault: Armed) -> None:
    if fault.times is not None:
        this = "name = :name AND scope = :scope AND provider = :provider AND operation = :operation"
        call.db.execute(f"UPDATE armed_faults SET times = times - 1 WHERE {this}", vars(fault))
        call.db.execute(f"DELETE FROM armed_faults WHERE {this} AND times = 0", vars(fault))


def clear(call: Call) -> None:
    """Disarm the caller's own faults or, for a caller with no scope, all of them."""
    call.db.execute("DELETE FROM armed_faults WHERE ? IN (scope, ?)", (call.scope, EVERYONE))
