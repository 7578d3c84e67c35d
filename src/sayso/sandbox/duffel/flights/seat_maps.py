"""An offer's seat maps. They are the only place where a seat's service is listed."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from starlette.responses import Response

from sayso.sandbox import faults
from sayso.sandbox.calls import Call
from sayso.sandbox.duffel import incoming, records, wire
from sayso.sandbox.duffel.flights import offers, seats, views
from sayso.sandbox.duffel.flights.model import Offer
from sayso.sandbox.duffel.flights.shapes import SeatMapListing
from sayso.sandbox.duffel.wire import Json
from sayso.sandbox.faults import Fault

Services = dict[tuple[int, int, str], list[Json]]  # by leg, segment and designator


def list_all(call: Call) -> Response:
    offer = offers.find(call, incoming.query(call, SeatMapListing).offer_id)
    offers.check_available(call, offer)
    if offer.id not in offer.search.mapped:
        records.save(call, replace(offer.search, mapped=offer.search.mapped | {offer.id}))
    elif faults.strike(call, Fault.SEATS_GO):
        seats.lose(call, seats.all_but_the_back(offer))

    services: Services = defaultdict(list)
    for it in seats.for_sale(call, offer):
        service = {"id": it.id, "passenger_id": it.passenger_id, **wire.money("total", it.cents)}
        services[it.leg, it.segment, it.designator].append(service)
    return wire.answer([_map(offer, place, services) for place in seats.mapped(offer)])


def _map(offer: Offer, place: seats.Place, services: Services) -> Json:
    slice_id = offer.ticket.slices[place.leg].id
    cabin = {"deck": 0, "cabin_class": place.cabin, "wings": None, "aisles": len(place.sections) - 1}
    return {
        "id": wire.child_id("sea", slice_id, place.segment),
        "slice_id": slice_id,
        "segment_id": wire.child_id("seg", slice_id, place.segment),
        "cabins": [cabin | {"rows": [_row(sections) for sections in _rows(place, services)]}],
    }


def _rows(place: seats.Place, services: Services) -> Iterator[list[list[Json]]]:
    def seat(designator: str) -> Json:
        available = services[place.leg, place.segment, designator]
        return {"type": "seat", **views.seat_details(designator), "available_services": available}

    for row in seats.ROWS[place.cabin]:
        if row == seats.EXIT_ROW:
            yield [[{"type": "exit_row"}] for _ in place.sections]
        yield [[seat(f"{row}{letter}") for letter in letters] for letters in place.sections]
    yield [[{"type": "galley" if number else "lavatory"}] for number in range(len(place.sections))]


def _row(sections: list[list[Json]]) -> Json:
    return {"sections": [{"elements": elements} for elements in sections]}
