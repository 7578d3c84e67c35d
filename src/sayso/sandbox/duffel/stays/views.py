"""Hotels, rates, quotes and bookings, as Duffel shows them."""

from itertools import groupby

from sayso.sandbox.duffel.stays.model import Rate, Result, StayBooking, StayQuote
from sayso.sandbox.duffel.wire import CURRENCY, Json, dollars, instant, money

TAX_SHARE = 0.12
AMENITIES = (
    ("wifi", "Wi-Fi"),
    ("24_hour_front_desk", "24-hour desk"),
    ("gym", "Gym"),
    ("pool", "Pool"),
    ("spa", "Spa"),
)
KEY_COLLECTION = {"instructions": "Collect your key at the front desk."}


def result(it: Result, rates: list[Rate], *, with_rooms: bool) -> Json:
    cheapest = min(rates, key=lambda rate: rate.total_cents)
    return {
        "id": it.id,
        **_stay(it, rates if with_rooms else []),
        "guests": _guests(it),
        "expires_at": instant(it.search.expires_at, 0),
        "cheapest_rate_total_amount": str(dollars(cheapest.total_cents)),
        "cheapest_rate_currency": CURRENCY,
        **money("cheapest_rate_due_at_accommodation", cheapest.due_cents),
    }


def quote(it: StayQuote) -> Json:
    return {
        "id": it.id,
        **_stay(it.result, [it.rate]),
        "guests": _guests(it.result),
        **_amounts(it.rate),
        **money("deposit", 0),
        "supported_loyalty_programme": it.rate.programme,
    }


def booking(it: StayBooking) -> Json:
    return {
        "id": it.id,
        "status": "confirmed" if it.cancelled_at is None else "cancelled",
        "reference": it.reference,
        "confirmed_at": instant(it.created_at),
        "cancelled_at": instant(it.cancelled_at, 3),
        **_stay(it.result, [it.rate]),
        **it.asked.model_dump(exclude={"quote_id"}),
        "key_collection": KEY_COLLECTION,
        "supported_loyalty_programme": it.rate.programme,
    }


def _stay(it: Result, rates: list[Rate]) -> Json:
    dates_and_rooms = it.search.asked.model_dump(mode="json", include={"check_in_date", "check_out_date", "rooms"})
    return dates_and_rooms | {"accommodation": _accommodation(it, rates)}


def _guests(it: Result) -> list[Json]:
    return [guest.model_dump(exclude_none=True) for guest in it.search.asked.guests]


def _accommodation(it: Result, rates: list[Rate]) -> Json:
    hotel, design = it.hotel, it.hotel.design
    return {
        "id": hotel.id,
        "name": design.name,
        "description": design.description,
        "rating": design.stars,
        "review_score": hotel.review_score,
        "location": {
            "address": {
                "line_one": f"{hotel.house_number} {design.street}",
                "city_name": hotel.town.city_name,
                "postal_code": f"{hotel.house_number:05}",
                "country_code": hotel.town.country,
            },
            "geographic_coordinates": {"latitude": hotel.point.lat, "longitude": hotel.point.lon},
        },
        "check_in_information": {"check_in_after_time": "15:00", "check_out_before_time": "11:00"},
        "key_collection": KEY_COLLECTION,
        "amenities": [{"type": kind, "description": words} for kind, words in AMENITIES[: design.stars]],
        "photos": [],
        "phone_number": f"+1202555{100 + hotel.house_number % 100:04}",  # a range kept for fiction
        **dict.fromkeys(("chain", "brand", "email", "ratings", "review_count")),
        "rooms": [
            {"name": room, "beds": [{"type": bed, "count": 1}], "photos": [], "rates": [_rate(it, r) for r in of_room]}
            for (room, bed), of_room in groupby(rates, key=lambda rate: (rate.room, rate.bed))
        ],
    }


def _rate(of: Result, rate: Rate) -> Json:
    return {
        "id": rate.id,
        **_amounts(rate),
        "board_type": rate.board_type,
        "payment_type": "pay_now",
        "available_payment_methods": ["balance", "card"],
        "cancellation_timeline": [
            {"before": instant(refund.before, 0), "refund_amount": str(dollars(refund.cents)), "currency": CURRENCY}
            for refund in rate.refunds
        ],
        "conditions": _conditions(rate),
        "expires_at": instant(of.search.expires_at, 0),
        "quantity_available": of.search.asked.rooms + 2,
        "loyalty_programme_required": rate.programme is not None,
        "supported_loyalty_programme": rate.programme,
        **dict.fromkeys(("code", "name", "description")),
    }


def _amounts(rate: Rate) -> Json:
    tax_cents = round(rate.total_cents * TAX_SHARE)
    return {
        **money("total", rate.total_cents),
        **money("base", rate.total_cents - tax_cents),
        **money("tax", tax_cents),
        **money("fee", 0),
        **money("due_at_accommodation", rate.due_cents),
    }


def _conditions(rate: Rate) -> list[Json]:
    conditions = {"Check-in": "The lead guest must be 18 or over and show photo ID."}
    if rate.due_cents:
        conditions["Local charges"] = "A nightly charge for each room is collected at the hotel."
    if not rate.refunds:
        conditions["Cancellation"] = "Nothing is refunded if you cancel."
    return [{"title": title, "description": description} for title, description in conditions.items()]
