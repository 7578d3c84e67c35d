"""The offers that a search yields, and what they cost."""

from dataclasses import replace
from itertools import product
from random import Random

from sayso.sandbox import quotes
from sayso.sandbox.calls import Call
from sayso.sandbox.duffel import records
from sayso.sandbox.duffel.airports import airports, km
from sayso.sandbox.duffel.errors import not_found, refuse
from sayso.sandbox.duffel.flights import scripted
from sayso.sandbox.duffel.flights.airlines import AIRLINES, Airline, Fare
from sayso.sandbox.duffel.flights.itineraries import itineraries
from sayso.sandbox.duffel.flights.model import INFANT, ExtraBag, Offer, Search, Slice, Ticket
from sayso.sandbox.duffel.flights.schedules import Journey
from sayso.sandbox.duffel.wire import child_id, parent_of

FLAT_CENTS = 5500
CENTS_PER_KM = 6.0
CONNECTION_FACTOR = 0.85
CABIN_FACTORS = {"economy": 1.0, "premium_economy": 1.8, "business": 3.9, "first": 6.5}
PASSENGER_FACTORS = {"adult": 1.0, "child": 0.75, INFANT: 0.1}
INTERCONTINENTAL_KM = 3500
BAG_CENTS = 3500
MAX_EXTRA_BAGS = 2
HOLD_SECONDS = 2 * 86_400


def offers_of(search: Search) -> list[Offer]:
    if search.route == scripted.NO_OFFERS:
        return []
    choices = [
        (AIRLINES[service.airline], fare, journeys)
        for service, journeys in itineraries(search.asked.slices, search.created_at, search.asked.max_connections)
        for fare in AIRLINES[service.airline].fares
    ]
    return [_offer(child_id("off", search.id, index), search, *choice) for index, choice in enumerate(choices)]


def current_search(call: Call, search_id: str) -> Search:
    """The search at current prices. It keeps a surge that has ended, so that a price once read can still be paid."""
    search = records.get(call, Search, search_id)
    surge = quotes.fare_factor(call)
    return records.save(call, replace(search, surge=surge)) if surge not in (1, search.surge) else search


def find(call: Call, offer_id: str) -> Offer:
    search_id, _ = parent_of(offer_id, "off", "orq")
    for offer in offers_of(current_search(call, search_id)):
        if offer.id == offer_id:
            return offer
    raise not_found()


def check_available(call: Call, offer: Offer) -> None:
    if call.now >= offer.search.expires_at:
        raise refuse("offer_expired", "The offer has expired. Search again.")
    if offer.search.route == scripted.OFFER_GONE:
        raise refuse("offer_no_longer_available", "The airline has withdrawn the offer. Search again.")


def bags_for_sale(offer: Offer) -> list[ExtraBag]:
    if offer.search.route in (scripted.NO_SERVICES, scripted.NO_BAGS):
        return []
    seated = [passenger for passenger in offer.ticket.passengers if passenger.type != INFANT]
    by_leg = AIRLINES[offer.ticket.airline].sells_bags_by_leg
    covers = [(leg,) for leg in range(len(offer.ticket.slices))] if by_leg else [None]
    return [
        ExtraBag(child_id("ase", offer.id, index), passenger.id, legs=legs)
        for index, (passenger, legs) in enumerate(product(seated, covers))
    ]


def held_until(ticket: Ticket, since: float) -> float:
    return min(since + HOLD_SECONDS, ticket.slices[0].departs_at)


def _offer(offer_id: str, search: Search, airline: Airline, fare: Fare, journeys: list[Journey]) -> Offer:
    cabin = search.asked.cabin_class or "economy"
    seats = sum(PASSENGER_FACTORS[passenger.type] for passenger in search.passengers)
    factor = seats * CABIN_FACTORS[cabin] * airline.price_factor * fare.price_factor * search.surge
    cents = round(factor * sum(map(_list_price_cents, journeys))) + search.markups_cents.get(offer_id, 0)
    if offer_id in search.worsened:
        fare = replace(fare, checked_bags=0, refundable=False)
    if search.route == scripted.NO_BAGS:
        fare = replace(fare, checked_bags=None)
    slices = tuple(Slice(child_id("sli", offer_id, index), cabin, journey) for index, journey in enumerate(journeys))
    ticket = Ticket(airline.code, fare, search.passengers, slices, cents)
    return Offer(offer_id, search, ticket, airline.wants_passports and any(map(_is_intercontinental, journeys)))


def _list_price_cents(journey: Journey) -> float:
    origin, destination = journey[0].origin, journey[-1].destination
    demand = Random(f"{origin}{destination} {journey[0].departs_at}").uniform(0.9, 1.15)
    return (FLAT_CENTS + CENTS_PER_KM * km(origin, destination)) * demand * CONNECTION_FACTOR ** (len(journey) - 1)


def _is_intercontinental(journey: Journey) -> bool:
    origin, destination = journey[0].origin, journey[-1].destination
    abroad = airports()[origin].country != airports()[destination].country
    return abroad and km(origin, destination) > INTERCONTINENTAL_KM
