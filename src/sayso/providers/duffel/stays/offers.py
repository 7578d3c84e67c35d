"""One rate for one room, as an offer."""

from datetime import datetime
from zoneinfo import ZoneInfo

import msgspec

from sayso.domains.stay import CHECK_IN, CHECK_OUT, NEAR
from sayso.kit import Money, Occasion, Offer, Place, Price, Term, Window, describe_day, describe_time
from sayso.providers.duffel.api import DuffelCall
from sayso.providers.duffel.stays import schemas
from sayso.providers.shared.offers import stated
from sayso.providers.shared.visits import is_invented

BOARDS = {
    "room_only": "room only",
    "breakfast": "breakfast included",
    "half_board": "half board",
    "full_board": "full board",
    "all_inclusive": "all inclusive",
}
_LONGEST_DESCRIPTION = 300
_NO_REFUND = "Non-refundable"


def as_offer(
    call: DuffelCall, hotel: schemas.Hotel, room: schemas.Room, rate: schemas.Rate, expires_at: datetime | None
) -> Offer:
    total, timeline = Money.of(rate.total_amount, rate.total_currency), rate.cancellation_timeline or []
    refunds = [step for step in timeline if step.before > call.now and step.refund_amount]
    amount, currency = rate.due_at_accommodation_amount, rate.due_at_accommodation_currency
    board = BOARDS.get(rate.board_type or "", "unknown")
    zone = call.values[NEAR].zone  # Duffel gives none, and the hotel is within a few kilometres of there
    title, place = f"{hotel.name}, {room.name}", _place(call, hotel, zone)
    conditions = [
        f"{term.title}: {term.description}" if term.description else term.title for term in rate.conditions or ()
    ]
    notes = {
        "Stars": hotel.rating and f"{hotel.rating:g}",
        "The hotel says": (hotel.description or "")[:_LONGEST_DESCRIPTION],
    }
    facts = {
        "Stars": _stars(hotel.rating),
        "Meals": "Meals unknown" if board == "unknown" else board.capitalize(),
        "Refunds": _refund_in_brief(refunds[0], total, zone) if refunds else _NO_REFUND,
    }
    return Offer(
        key=f"{hotel.id} {room.name} {board} {'refundable' if timeline else 'fixed'}",
        title=title,
        where=place,
        phone=hotel.phone_number,
        price=Price.exactly(total),
        due_later="unknown" if amount is None else Money.of(amount, currency or total.currency),
        cancellation=_cancellation(refunds, zone),
        refundable=bool(refunds),
        terms=(
            Term(label="Address", text=_street_address(hotel) or "unknown"),
            Term(label="Meals", text=board),
            *(Term(label=f"Condition {number}", text=text) for number, text in enumerate(conditions, start=1)),
        ),
        notes=stated(notes),
        facts=stated(facts),
        itinerary=(_occasion(call, hotel, place, zone),),
        expires_at=rate.expires_at or expires_at,
        private={
            "rate": rate.id,
            "room": title,
            "paid": total.model_dump(mode="json"),
            "timeline": msgspec.to_builtins(timeline),
        },
    )


def _place(call: DuffelCall, hotel: schemas.Hotel, zone: str) -> Place | None:
    location = hotel.location or schemas.Location()
    if (point := location.geographic_coordinates) is None:
        return None
    return Place(
        address=_name_and_address(hotel),
        latitude=point.latitude,
        longitude=point.longitude,
        zone=zone,
        country=location.address.country_code if location.address else None,
        invented=is_invented(call),
    )


def _occasion(call: DuffelCall, hotel: schemas.Hotel, place: Place | None, zone: str) -> Occasion:
    """Without coordinates the hotel is given in words, which are looked up if another step needs them."""
    start, end = (Window.whole(call.values[day].day, zone).start for day in (CHECK_IN, CHECK_OUT))
    there = place or _name_and_address(hotel)
    return Occasion(starts_at=start, ends_at=end, zone=zone, origin=there, destination=there, title=hotel.name)


def _name_and_address(hotel: schemas.Hotel) -> str:
    return ", ".join(filter(None, (hotel.name, _street_address(hotel))))


def _street_address(hotel: schemas.Hotel) -> str:
    address = (hotel.location and hotel.location.address) or schemas.Address()
    return ", ".join(filter(None, (address.line_one, address.city_name)))


def _stars(rating: float | None) -> str:
    if not rating:
        return "Stars unknown"
    return "1 star" if rating == 1 else f"{rating:g} stars"


def _cancellation(refunds: list[schemas.Deadline], zone: str) -> str:
    steps = [f"{Money.of(it.refund_amount, it.currency)} back until {describe_time(it.before, zone)}" for it in refunds]
    return ", then ".join([*steps, "nothing"]) if steps else _NO_REFUND


def _refund_in_brief(first: schemas.Deadline, total: Money, zone: str) -> str:
    back = Money.of(first.refund_amount, first.currency)
    how_much = "Refundable" if total.within(back) else f"Only {back} back"
    return f"{how_much} until {describe_day(first.before.astimezone(ZoneInfo(zone)))}"
