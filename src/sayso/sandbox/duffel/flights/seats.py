"""The seats of each flight: how they are laid out, what they cost, and which are taken."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from random import Random

from sayso.sandbox.calls import Call
from sayso.sandbox.duffel import records, wire
from sayso.sandbox.duffel.flights import scripted
from sayso.sandbox.duffel.flights.airlines import AIRLINES, Fare
from sayso.sandbox.duffel.flights.model import INFANT, ChosenSeat, LostSeats, Offer, Order, Ticket
from sayso.sandbox.duffel.flights.schedules import Flight
from sayso.sandbox.duffel.flights.shapes import Cabin

ROWS = {"first": range(1, 3), "business": range(3, 7), "premium_economy": range(7, 10), "economy": range(10, 23)}
EXIT_ROW = 16
EXIT_ROW_CENTS = 4500
SEAT_CENTS = 1500
TAKEN_SHARE = 0.3
EXIT_DISCLOSURES = ("Not for children, or anyone carrying an infant", "You must be able to help in an evacuation")


@dataclass(frozen=True)
class Place:
    """One flight of a ticket."""

    leg: int
    segment: int
    flight: Flight
    cabin: Cabin

    @property
    def sections(self) -> tuple[str, ...]:
        """Return the letters of a row's seats, with an aisle between each run."""
        if self.cabin in ("business", "first"):
            return ("A", "DG", "K") if self.flight.is_wide_body else ("AC", "DF")
        return ("ABC", "DEF", "HJK") if self.flight.is_wide_body else ("ABC", "DEF")

    @property
    def seats(self) -> list[tuple[int, str]]:
        return [(row, letter) for row in ROWS[self.cabin] for letter in "".join(self.sections)]

    def key(self, designator: str) -> str:
        """Name a seat in a way that every search and order for this flight shares."""
        return f"{self.flight.number} {self.flight.origin} {self.flight.departs_at} {designator}"


def places(ticket: Ticket) -> list[Place]:
    return [
        Place(leg, segment, flight, piece.cabin)
        for leg, piece in enumerate(ticket.slices)
        for segment, flight in enumerate(piece.flights)
    ]


def mapped(offer: Offer) -> list[Place]:
    """Return the flights that have a seat map. A partner's has none."""
    if offer.search.route == scripted.NO_SERVICES:
        return []
    has_a_partner = AIRLINES[offer.ticket.airline].partner is not None
    return [it for it in places(offer.ticket) if not (has_a_partner and it.flight.is_onward)]


def for_sale(call: Call, offer: Offer) -> Iterator[ChosenSeat]:
    """Yield a service for each free seat and each passenger who could sit in it."""
    gone = _gone(call)
    for place in mapped(offer):
        for row, letter in place.seats:
            designator = f"{row}{letter}"
            if place.key(designator) in gone or Random(place.key(designator)).random() < TAKEN_SHARE:
                continue
            cents = _price_cents(place, row, letter, offer.ticket.fare)
            for number, passenger in enumerate(offer.ticket.passengers):
                if passenger.type != INFANT:
                    service = f"{wire.child_id('ase', offer.id, number)}{place.leg}{place.segment}{designator}"
                    yield ChosenSeat(service, passenger.id, place.leg, place.segment, designator, cents)


def is_in_exit_row(designator: str) -> bool:
    return designator[:-1] == str(EXIT_ROW)


def keys_of(ticket: Ticket, seats: Iterable[ChosenSeat]) -> Iterator[str]:
    by_position = {(it.leg, it.segment): it for it in places(ticket)}
    return (by_position[seat.leg, seat.segment].key(seat.designator) for seat in seats)


def lose(call: Call, keys: Iterable[str]) -> None:
    """Let strangers take these seats."""
    records.add(call, LostSeats(wire.new_id("lst"), call.now, tuple(keys)))


def all_but_the_back(offer: Offer) -> Iterator[str]:
    for place in mapped(offer):
        back = ROWS[place.cabin][-2:]
        yield from (place.key(f"{row}{letter}") for row, letter in place.seats if row not in back)


def _gone(call: Call) -> set[str]:
    """Count only the caller's own scope, so that one user's trials do not fill another's flight."""
    orders = (it for it in records.newest_in_scope(call, Order, call.scope) if it.seats and it.cancelled_at is None)
    sold = {key for order in orders for key in keys_of(order.ticket, order.seats)}
    return sold.union(*(it.keys for it in records.newest_in_scope(call, LostSeats, call.scope)))


def _price_cents(place: Place, row: int, letter: str, fare: Fare) -> int:
    if row == EXIT_ROW:
        return EXIT_ROW_CENTS
    return 0 if place.cabin != "economy" or fare.free_seats or letter in "BEJ" else SEAT_CENTS
