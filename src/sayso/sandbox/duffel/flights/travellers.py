"""Whether the people named on an order are the ones its offer was priced for."""

from datetime import date

from sayso.sandbox.calls import Refusal
from sayso.sandbox.duffel.errors import refuse
from sayso.sandbox.duffel.flights.model import INFANT, Offer, Passenger
from sayso.sandbox.duffel.flights.shapes import Traveller

ADULT_AGE = 18


def check(travellers: list[Traveller], offer: Offer) -> None:
    passengers = {passenger.id: passenger for passenger in offer.ticket.passengers}
    if sorted(traveller.id for traveller in travellers) != sorted(passengers):
        raise _incompatible("Name each of the offer's passengers once, by id.", "/passengers")
    if len({(it.given_name.casefold(), it.family_name.casefold()) for it in travellers}) < len(travellers):
        raise refuse("duplicate_passenger_names", "Two passengers have the same name.", "/passengers")

    for index, traveller in enumerate(travellers):
        if not _fits(traveller.born_on, passengers[traveller.id], offer.search.last_day):
            raise _incompatible("The birth date does not fit the age searched for.", f"/passengers/{index}/born_on")
        if traveller.infant_passenger_id and passengers[traveller.id].type != "adult":
            raise _incompatible("Only an adult can carry an infant.", f"/passengers/{index}/infant_passenger_id")
        if offer.needs_passports:
            _check_passport(traveller, offer.search.last_day, f"/passengers/{index}/identity_documents")

    carried = sorted(traveller.infant_passenger_id for traveller in travellers if traveller.infant_passenger_id)
    if carried != sorted(passenger.id for passenger in passengers.values() if passenger.type == INFANT):
        raise _incompatible("Each infant, and nobody else, must be one adult's infant_passenger_id.", "/passengers")


def _fits(born_on: date, passenger: Passenger, day: date) -> bool:
    age = day.year - born_on.year - ((day.month, day.day) < (born_on.month, born_on.day))
    return age >= ADULT_AGE if passenger.age is None else age == passenger.age


def _check_passport(traveller: Traveller, last_day: date, pointer: str) -> None:
    passports = [document for document in traveller.identity_documents if document.type == "passport"]
    if not passports:
        raise refuse("validation_required", "This airline needs a passport for each passenger.", pointer)
    if all(passport.expires_on < last_day for passport in passports):
        raise refuse("validation_format", "The passport expires before the last flight.", pointer)


def _incompatible(message: str, pointer: str) -> Refusal:
    return refuse("order_passengers_incompatible_with_offer", message, pointer)
