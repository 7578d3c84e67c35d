"""What is known about searches and orders. Offers are worked out from their search, and never stored."""

from dataclasses import dataclass, field
from datetime import date

from sayso.sandbox.duffel.flights.airlines import Fare
from sayso.sandbox.duffel.flights.schedules import Journey
from sayso.sandbox.duffel.flights.shapes import Cabin, NewSearch, SliceChanges, Traveller
from sayso.sandbox.duffel.records import Record

OFFER_TTL_SECONDS = 30 * 60
CANCELLATION_TTL_SECONDS = 3600
INFANT = "infant_without_seat"
INFANT_WITH_SEAT = "contract_bulk_infant_with_seat"  # the one fare type that seats a baby


@dataclass(frozen=True)
class Passenger:
    id: str
    age: int | None
    fare_type: str | None = None

    @property
    def type(self) -> str:
        if self.age is None or self.age >= 12:
            return "adult"
        return "child" if self.age >= 2 or self.fare_type == INFANT_WITH_SEAT else INFANT


@dataclass(frozen=True)
class Slice:
    id: str
    cabin: Cabin
    flights: Journey

    @property
    def departs_at(self) -> int:
        return self.flights[0].departs_at

    @property
    def arrives_at(self) -> int:
        return self.flights[-1].arrives_at


@dataclass(frozen=True)
class Ticket:
    """What an offer sells and an order holds."""

    airline: str
    fare: Fare
    passengers: tuple[Passenger, ...]
    slices: tuple[Slice, ...]
    total_cents: int


@dataclass(frozen=True)
class Search(Record):
    asked: NewSearch
    passengers: tuple[Passenger, ...]
    surge: float
    booked: bool = False
    worsened: frozenset[str] = frozenset()  # offer ids, as are the keys below
    markups_cents: dict[str, int] = field(default_factory=dict)
    mapped: frozenset[str] = frozenset()  # those whose seat maps have been read

    @property
    def route(self) -> str:
        return f"{self.asked.slices[0].origin}-{self.asked.slices[0].destination}"

    @property
    def last_day(self) -> date:
        return self.asked.slices[-1].departure_date

    @property
    def expires_at(self) -> int:
        return int(self.created_at) + OFFER_TTL_SECONDS


@dataclass(frozen=True)
class Offer:
    id: str
    search: Search
    ticket: Ticket
    needs_passports: bool


@dataclass(frozen=True)
class ExtraBag:
    id: str
    passenger_id: str
    quantity: int = 1
    legs: tuple[int, ...] | None = None  # positions among the ticket's slices, or None for all

    def legs_of(self, ticket: Ticket) -> tuple[int, ...]:
        return tuple(range(len(ticket.slices))) if self.legs is None else self.legs


@dataclass(frozen=True)
class ChosenSeat:
    id: str
    passenger_id: str
    leg: int
    segment: int
    designator: str
    cents: int


@dataclass(frozen=True)
class LostSeats(Record):
    """Seats that a fault has given to strangers."""

    keys: tuple[str, ...]


@dataclass(frozen=True)
class Order(Record):
    offer_id: str
    route: str
    booking_reference: str
    ticket: Ticket
    travellers: tuple[Traveller, ...]
    bags: tuple[ExtraBag, ...]
    metadata: dict[str, str] | None
    awaiting_payment: bool
    cancellation_id: str | None = None  # the one quote that can be, or was, confirmed
    cancelled_at: float | None = None
    seats: tuple[ChosenSeat, ...] = ()

    def is_live(self, now: float) -> bool:
        return self.cancelled_at is None and now < self.ticket.slices[0].departs_at

    def is_changeable(self, now: float) -> bool:
        return self.cancelled_at is None and not self.awaiting_payment and now < self.ticket.slices[-1].departs_at


@dataclass(frozen=True)
class Cancellation(Record):
    order_id: str
    refund_cents: int | None
    refund_to: str
    confirmed_at: float | None = None

    @property
    def expires_at(self) -> int:
        return int(self.created_at) + CANCELLATION_TTL_SECONDS


@dataclass(frozen=True)
class Swap:
    """Slices to take off an order and slices to put on it."""

    removed: tuple[Slice, ...]
    added: tuple[Slice, ...]

    def applied_to(self, slices: tuple[Slice, ...]) -> tuple[Slice, ...]:
        if len(self.added) == len(self.removed):  # each takes its predecessor's place, so an outbound stays first
            successors = dict(zip(self.removed, self.added, strict=True))
            return tuple(successors.get(piece, piece) for piece in slices)
        kept = [piece for piece in slices if piece not in self.removed]
        return tuple(sorted([*kept, *self.added], key=lambda piece: piece.departs_at))


@dataclass(frozen=True)
class ChangeRequest(Record):
    order_id: str
    asked: SliceChanges
    swaps: tuple[Swap, ...]
    new_total_cents: int
    expires_at: int


@dataclass(frozen=True)
class Change(Record):
    order_id: str
    swap: Swap
    new_total_cents: int
    expires_at: int
    confirmed_at: float | None = None


@dataclass(frozen=True)
class AirlineChange(Record):
    order_id: str
    swap: Swap
    action_taken: str | None = None
    action_taken_at: float | None = None

    def is_open(self, order: Order) -> bool:
        """Whether it awaits an answer and has not been overtaken by a later change."""
        return self.action_taken is None and self.swap.added[0] in order.ticket.slices
