"""Search for flights, list a search's offers, and read one again."""

from collections.abc import Callable
from dataclasses import replace

from starlette.responses import Response

from sayso.sandbox import faults, quotes
from sayso.sandbox.calls import Call
from sayso.sandbox.duffel import incoming, records, wire
from sayso.sandbox.duffel.errors import not_found, refuse
from sayso.sandbox.duffel.flights import offers, scripted, views
from sayso.sandbox.duffel.flights.itineraries import check_legs
from sayso.sandbox.duffel.flights.model import INFANT, OFFER_TTL_SECONDS, Offer, Passenger, Search
from sayso.sandbox.duffel.flights.shapes import NewSearch, OfferListing, OfferOptions, SearchOptions
from sayso.sandbox.faults import Fault

SORT_KEYS: dict[str, Callable[[Offer], int]] = {
    "total_amount": lambda offer: offer.ticket.total_cents,
    "total_duration": lambda offer: sum(piece.arrives_at - piece.departs_at for piece in offer.ticket.slices),
}


def create(call: Call) -> Response:
    options, asked = incoming.query(call, SearchOptions), incoming.body(call, NewSearch)
    check_legs(asked.slices, call.now, "/slices")
    passengers = tuple(Passenger(wire.new_id("pas"), it.age, it.fare_type) for it in asked.passengers)
    types = [passenger.type for passenger in passengers]
    if types.count(INFANT) > types.count("adult"):
        raise refuse("validation_format", "Each infant needs an adult of their own.", "/passengers")

    search = Search(wire.new_id("orq"), call.now, asked, passengers, quotes.fare_factor(call))
    if search.route == scripted.SEARCH_TIMES_OUT:
        raise refuse("gateway_timeout_error", "The airlines took too long to answer.")
    records.add(call, search, expires_at=search.expires_at)
    quotes.note_shown(call, OFFER_TTL_SECONDS)
    found = {"offers": [views.offer(offer) for offer in offers.offers_of(search)]} if options.return_offers else {}
    return wire.answer(views.search(search) | found, 201)


def list_offers(call: Call) -> Response:
    asked = incoming.query(call, OfferListing)
    found = [
        offer
        for offer in offers.offers_of(records.get(call, Search, asked.offer_request_id))
        if all(len(piece.flights) <= asked.max_connections + 1 for piece in offer.ticket.slices)
    ]
    if asked.sort:
        found.sort(key=SORT_KEYS[asked.sort.lstrip("-")], reverse=asked.sort.startswith("-"))
    return wire.page_of([views.offer(offer) for offer in found], asked)


def read_offer(call: Call) -> Response:
    options = incoming.query(call, OfferOptions)
    offer = offers.find(call, incoming.path_id(call))
    offers.check_available(call, offer)
    if faults.strike(call, Fault.OFFER_VANISHES):
        raise not_found()

    search = offer.search
    if faults.strike(call, Fault.WORSE_TERMS):
        search = replace(search, worsened=search.worsened | {offer.id})
    if search.route == scripted.PRICE_CREEPS:
        markup = search.markups_cents.get(offer.id, 0) + scripted.CREEP_CENTS
        search = replace(search, markups_cents=search.markups_cents | {offer.id: markup})
    if search != offer.search:
        records.save(call, search)
        offer = offers.find(call, offer.id)
    return wire.answer(views.offer(offer, with_services=options.return_available_services))
