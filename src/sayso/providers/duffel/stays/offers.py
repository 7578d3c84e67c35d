"""Duffel's hotels and rates, as offers."""

from datetime import datetime

import msgspec

from sayso.domains.stay import CHILDREN, ROOMS
from sayso.kit import Money, Offer, Question, Term
from sayso.providers.duffel.api import DuffelCall
from sayso.providers.duffel.stays import schemas
from sayso.providers.shared.offers import stated
from sayso.providers.shared.stays import offers

_BOARDS = {
    "room_only": "room only",
    "breakfast": "breakfast included",
    "half_board": "half board",
    "full_board": "full board",
    "all_inclusive": "all inclusive",
}
_UNASSIGNED = Term(label="Who is in which room", text="Up to the hotel, as Duffel takes only the whole party")


def as_offer(
    call: DuffelCall, hotel: schemas.Hotel, room: schemas.Room, listed: schemas.Rate, expires_at: datetime | None
) -> Offer:
    rate = as_rate(room, listed)
    offer = offers.as_offer(call, _as_hotel(hotel), rate)
    is_split = call.values[ROOMS] > 1 and call.values[CHILDREN]
    return offer.but(
        terms=(*offer.terms, _UNASSIGNED) if is_split else offer.terms,
        notes=(*on_arrival(hotel.check_in_information, hotel.key_collection), *offer.notes),
        questions=(_membership(listed),) if listed.loyalty_programme_required else (),
        expires_at=listed.expires_at or expires_at,
        private={
            "rate": listed.id,
            "room": offer.title,
            "paid": rate.total.model_dump(mode="json"),
            "timeline": msgspec.to_builtins(rate.timeline),
            "conditions": list(rate.conditions),
        },
    )


def as_rate(room: schemas.Room, rate: schemas.Rate) -> offers.Rate:
    due, currency = rate.due_at_accommodation_amount, rate.due_at_accommodation_currency or rate.total_currency
    return offers.Rate(
        room=f"{room.name} ({_programme(rate)} members only)" if rate.loyalty_programme_required else room.name,
        meals=_BOARDS.get(rate.board_type or ""),
        has_breakfast=rate.board_type in _BOARDS.keys() - {"room_only"},
        total=Money.of(rate.total_amount, rate.total_currency),
        due_at_the_hotel="unknown" if due is None else Money.of(due, currency),
        timeline=rate.cancellation_timeline or [],
        conditions=[f"{it.title}: {it.description}" if it.description else it.title for it in rate.conditions or ()],
    )


def on_arrival(times: schemas.Times | None, keys: schemas.KeyCollection | None) -> tuple[Term, ...]:
    times = times or schemas.Times()
    hours = (
        times.check_in_after_time and f"check in from {times.check_in_after_time}",
        times.check_out_before_time and f"check out by {times.check_out_before_time}",
    )
    return stated({"Hours": ", ".join(filter(None, hours)).capitalize(), "Keys": keys and keys.instructions})


def _as_hotel(hotel: schemas.Hotel) -> offers.Hotel:
    location = hotel.location or schemas.Location()
    address, point = location.address or schemas.Address(), location.geographic_coordinates
    return offers.Hotel(
        id=hotel.id,
        name=hotel.name,
        street_address=", ".join(filter(None, (address.line_one, address.city_name))),
        point=(point.latitude, point.longitude) if point else None,
        country=address.country_code,
        stars=hotel.rating,
        description=hotel.description or "",
        phone=hotel.phone_number,
    )


def _membership(rate: schemas.Rate) -> Question:
    """Name the question for its programme, so that a number never carries over to another."""
    return Question(name=f"member_{rate.supported_loyalty_programme}", text=f"{_programme(rate)} membership number")


def _programme(rate: schemas.Rate) -> str:
    return (rate.supported_loyalty_programme or "loyalty programme").replace("_", " ").title()
