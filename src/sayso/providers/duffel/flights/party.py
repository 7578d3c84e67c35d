"""An offer's passengers, matched with the travellers of the request."""

from typing import NamedTuple

from sayso.domains.flight import LAP_AGE, TRAVELLERS
from sayso.kit import Values
from sayso.providers.duffel.flights import schemas

LAP_INFANT = "infant_without_seat"
INFANT_WITH_SEAT = "contract_bulk_infant_with_seat"
"""Duffel has no passenger type for a baby in a seat, and only this fare type."""


class Member(NamedTuple):
    id: str
    number: int
    """Their place among the request's travellers, from 1."""
    name: str
    age: int | None
    is_on_a_lap: bool
    carries_an_infant: bool

    @property
    def is_a_baby(self) -> bool:
        return self.age is not None and self.age < LAP_AGE

    @property
    def may_sit_by_an_exit(self) -> bool:
        return self.age is None and not self.carries_an_infant


def of(offer: schemas.Offer, values: Values) -> list[Member]:
    """List them adults first, as they were asked for. The first adults carry the infants."""
    passengers = sorted(offer.passengers, key=lambda passenger: passenger.age is not None)
    laps = sum(map(_is_on_a_lap, passengers))
    return [
        Member(it.id, number, _name(values, number), it.age, _is_on_a_lap(it), carries_an_infant=number <= laps)
        for number, it in enumerate(passengers, start=1)
    ]


def _is_on_a_lap(passenger: schemas.Passenger) -> bool:
    """It is the airline that says who is an infant. Where it does not, the age does."""
    if passenger.type is not None:
        return passenger.type == LAP_INFANT
    return passenger.age is not None and passenger.age < LAP_AGE and passenger.fare_type != INFANT_WITH_SEAT


def _name(values: Values, number: int) -> str:
    person = values.get(TRAVELLERS.nth(number))
    return (person and person.given_name) or f"traveller {number}"
