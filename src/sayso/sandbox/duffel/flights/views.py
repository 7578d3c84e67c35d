"""Searches, offers and their parts, as Duffel shows them."""

from sayso.sandbox.duffel.airports import City, airports, cities, city_of, km
from sayso.sandbox.duffel.flights import offers, scripted, seats
from sayso.sandbox.duffel.flights.airlines import AIRLINES, CHANGE_PENALTY_CENTS, Fare
from sayso.sandbox.duffel.flights.model import INFANT, ExtraBag, Offer, Passenger, Search, Slice, Ticket
from sayso.sandbox.duffel.flights.schedules import STOP_SECONDS, Flight, flying_seconds
from sayso.sandbox.duffel.flights.shapes import Cabin, Leg
from sayso.sandbox.duffel.wire import Json, child_id, duration, instant, money

TAX_SHARE = 0.18
NARROW_BODY = {"id": "arc_320", "iata_code": "320", "name": "Airbus A320"}
WIDE_BODY = {"id": "arc_789", "iata_code": "789", "name": "Boeing 787-9"}


def search(found: Search) -> Json:
    return {
        "id": found.id,
        "live_mode": False,
        "created_at": instant(found.created_at),
        "cabin_class": found.asked.cabin_class,
        "client_key": None,
        "slices": [leg(asked) for asked in found.asked.slices],
        "passengers": [_passenger(passenger) for passenger in found.passengers],
    }


def offer(found: Offer, *, with_services: bool = False) -> Json:
    ticket, created_at = found.ticket, found.search.created_at
    pay_by = offers.held_until(ticket, created_at) if found.search.route == scripted.HOLDABLE else None
    services = [
        bag(it, ticket, offers.BAG_CENTS) | {"maximum_quantity": offers.MAX_EXTRA_BAGS}
        for it in offers.bags_for_sale(found)
        if with_services
    ]
    return {
        "id": found.id,
        "live_mode": False,
        "partial": False,
        "created_at": instant(created_at),
        "updated_at": instant(created_at, 3),
        "expires_at": instant(found.search.expires_at, 3 * (int(found.id[-2:]) % 3)),  # Duffel's precision varies
        **terms(ticket),
        "passengers": [_passenger(passenger) for passenger in ticket.passengers],
        "payment_requirements": {
            "requires_instant_payment": pay_by is None,
            "payment_required_by": instant(pay_by, 0),
            "price_guarantee_expires_at": instant(pay_by, 0),
        },
        "passenger_identity_documents_required": found.needs_passports,
        "supported_passenger_identity_document_types": ["passport"] if found.needs_passports else [],
        "supported_loyalty_programmes": list(AIRLINES[ticket.airline].loyalty_programmes),
        "private_fares": [],
        "total_emissions_kg": None,
        "available_services": services if with_services else None,
    }


def terms(ticket: Ticket) -> Json:
    """The fields that an offer and an order share."""
    tax_cents = round(ticket.total_cents * TAX_SHARE)
    return {
        **money("total", ticket.total_cents),
        **money("base", ticket.total_cents - tax_cents),
        **money("tax", tax_cents),
        "owner": _airline(ticket.airline),
        "slices": slices(ticket.slices, ticket),
        "conditions": {
            "refund_before_departure": _condition(ticket.fare.refundable, ticket.fare.refund_penalty_cents),
            "change_before_departure": _change_condition(ticket.fare),
        },
    }


def slices(pieces: tuple[Slice, ...], ticket: Ticket) -> list[Json]:
    return [
        {
            "id": piece.id,
            **_ends(piece.flights[0].origin, piece.flights[-1].destination),
            "duration": duration(piece.arrives_at - piece.departs_at),
            "fare_brand_name": ticket.fare.brand,
            "comparison_key": f"{ticket.airline}{piece.flights[0].number}@{piece.departs_at:x}",
            "conditions": {"change_before_departure": _change_condition(ticket.fare)},
            "segments": [
                _segment(child_id("seg", piece.id, index), flight, piece.cabin, ticket)
                for index, flight in enumerate(piece.flights)
            ],
        }
        for piece in pieces
    ]


def leg(asked: Leg) -> Json:
    return _ends(asked.origin, asked.destination) | {"departure_date": asked.departure_date.isoformat()}


def bag(extra: ExtraBag, ticket: Ticket, cents: int) -> Json:
    covered = [ticket.slices[leg] for leg in extra.legs_of(ticket)]
    sizes = dict.fromkeys(("maximum_height_cm", "maximum_length_cm", "maximum_depth_cm"))
    return {
        "id": extra.id,
        "type": "baggage",
        **money("total", cents),
        "passenger_ids": [extra.passenger_id],
        "segment_ids": [child_id("seg", it.id, index) for it in covered for index in range(len(it.flights))],
        "metadata": {"type": "checked", "maximum_weight_kg": 23, **sizes},
    }


def seat_details(designator: str) -> Json:
    if seats.is_in_exit_row(designator):
        return {"designator": designator, "name": "Exit row seat", "disclosures": list(seats.EXIT_DISCLOSURES)}
    return {"designator": designator, "name": "", "disclosures": []}


def _segment(segment_id: str, flight: Flight, cabin: Cabin, ticket: Ticket) -> Json:
    distance, partner = km(flight.origin, flight.destination), AIRLINES[ticket.airline].partner
    return {
        "id": segment_id,
        "origin": _place(flight.origin),
        "destination": _place(flight.destination),
        "origin_terminal": None,
        "destination_terminal": None,
        "departing_at": _wall_clock(flight.origin, flight.departs_at),
        "arriving_at": _wall_clock(flight.destination, flight.arrives_at),
        "duration": duration(flight.arrives_at - flight.departs_at),
        "distance": f"{distance:.1f}",
        "marketing_carrier": _airline(ticket.airline),
        "marketing_carrier_flight_number": flight.number,
        "operating_carrier": _airline(*partner) if partner and flight.is_onward else _airline(ticket.airline),
        "operating_carrier_flight_number": flight.number,
        "aircraft": WIDE_BODY if flight.is_wide_body else NARROW_BODY,
        "stops": [_stop(child_id("sto", segment_id, 0), flight, flight.stop)] if flight.stop else [],
        "passengers": [_seat(passenger, cabin, ticket.fare) for passenger in ticket.passengers],
    }


def _stop(stop_id: str, flight: Flight, airport: str) -> Json:
    lands_at = flight.departs_at + flying_seconds(flight.origin, airport)
    return {
        "id": stop_id,
        "airport": _place(airport),
        "arriving_at": _wall_clock(airport, lands_at),
        "departing_at": _wall_clock(airport, lands_at + STOP_SECONDS),
        "duration": duration(STOP_SECONDS),
    }


def _seat(passenger: Passenger, cabin: Cabin, fare: Fare) -> Json:
    allowance = {"checked": fare.checked_bags, "carry_on": 1}
    baggages = [{"type": kind, "quantity": 0 if passenger.type == INFANT else n} for kind, n in allowance.items()]
    marketing_name = cabin.replace("_", " ").title()
    return {
        "passenger_id": passenger.id,
        "cabin_class": cabin,
        "cabin_class_marketing_name": marketing_name,
        "cabin": {"name": cabin, "marketing_name": marketing_name, "amenities": None},
        "fare_basis_code": f"{cabin[0]}{fare.brand[:3]}01".upper(),
        "baggages": [] if fare.checked_bags is None else baggages,
    }


def _passenger(passenger: Passenger) -> Json:
    unnamed: Json = {"given_name": None, "family_name": None, "loyalty_programme_accounts": []}
    return {
        "id": passenger.id,
        "type": passenger.type,
        "age": passenger.age,
        "fare_type": passenger.fare_type,
    } | unnamed


def _change_condition(fare: Fare) -> Json | None:
    return _condition(True, CHANGE_PENALTY_CENTS) if fare.states_change_terms else None


def _condition(allowed: bool | None, penalty_cents: int) -> Json | None:
    if allowed is None:
        return None
    penalty = money("penalty", penalty_cents) if allowed else {"penalty_amount": None, "penalty_currency": None}
    return {"allowed": allowed} | penalty


def _airline(code: str, name: str = "") -> Json:
    links = dict.fromkeys(("logo_symbol_url", "logo_lockup_url", "conditions_of_carriage_url"))
    return {"id": f"arl_{code.lower()}", "iata_code": code, "name": name or AIRLINES[code].name, **links}


def _ends(origin: str, destination: str) -> Json:
    start, end = _place(origin), _place(destination)
    return {"origin": start, "origin_type": start["type"], "destination": end, "destination_type": end["type"]}


def _place(code: str) -> Json:
    if code not in airports():
        return _city(cities()[code]) | {"airports": [_place(member) for member in cities()[code].airports]}
    airport, city = airports()[code], city_of(code)
    return {
        "id": f"arp_{code}_{airport.country}".lower(),
        "type": "airport",
        "name": airport.name,
        "iata_code": code,
        "icao_code": airport.icao,
        "iata_city_code": city.code,
        "iata_country_code": airport.country,
        "city_name": city.name,
        "city": _city(city),
        "latitude": airport.point.lat,
        "longitude": airport.point.lon,
        "time_zone": airport.zone,
    }


def _city(city: City) -> Json:
    return {
        "id": f"cit_{city.code}_{city.country}".lower(),
        "type": "city",
        "name": city.name,
        "iata_code": city.code,
        "iata_city_code": city.code,
        "iata_country_code": city.country,
        **dict.fromkeys(("icao_code", "city_name", "latitude", "longitude", "time_zone")),
    }


def _wall_clock(airport: str, at: int) -> str:
    return f"{airports()[airport].local(at):%Y-%m-%dT%H:%M:%S}"
