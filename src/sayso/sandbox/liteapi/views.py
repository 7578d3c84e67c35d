"""Hotels, rates and policies, as LiteAPI shows them."""

from datetime import UTC, datetime

from sayso.sandbox.documents import Json
from sayso.sandbox.liteapi.offers import BOARDS, Offer, hotel_with_id
from sayso.sandbox.liteapi.shapes import Occupancy

TAX_SHARE = 0.12
DEPOSIT = "<p>A deposit of USD 200 is taken at check&#8209;in.</p><br/>Guests must be 21 or over."
"""What the hotel of five stars discloses only in a prebook."""


def hotel(hotel_id: str) -> Json:
    it = hotel_with_id(hotel_id)
    return {
        "id": hotel_id,
        "name": it.design.name,
        "address": f"{it.house_number} {it.design.street}",
        "city_name": it.town.city_name,
        "country_code": it.town.country.lower(),
        "latitude": it.point.lat,
        "longitude": it.point.lon,
        "stars": it.design.stars,
        "rating": it.review_score,
        "story": it.design.description,
    }


def room_type(offer: Offer) -> Json:
    return {
        "offerId": offer.id,
        "supplier": "nuitee",
        "rates": rates(offer, prebooked=False),
        "offerRetailRate": [_money(offer, offer.cents)],
    }


def rates(offer: Offer, *, prebooked: bool) -> list[Json]:
    plan, board = offer.plan, BOARDS[offer.plan.board]
    return [
        {
            "occupancyNumber": number,
            "name": f"{plan.room} - {board.capitalize()}" if prebooked else plan.room,
            "adultCount": room.adults,
            "childCount": len(room.children),
            "childrenAges": room.children,
            "boardType": plan.board,
            "boardName": board,
            "remarks": DEPOSIT if prebooked and offer.hotel.design.stars == 5 else "",
            "retailRate": _retail_rate(offer, offer.room_cents(room)),
            "cancellationPolicies": policy(offer, [room]),
            "paymentTypes": ["NUITEE_PAY"],
        }
        for number, room in enumerate(offer.stay.occupancies, start=1)
    ]


def policy(offer: Offer, rooms: list[Occupancy]) -> Json:
    penalties = [
        {"cancelTime": f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%d %H:%M:%S}", "type": "amount", "timezone": "GMT"}
        | _money(offer, cents)
        for moment, cents in offer.penalties(rooms).items()
    ]
    return {"cancelPolicyInfos": penalties, "hotelRemarks": [], "refundableTag": "RFN" if offer.refundable else "NRFN"}


def _retail_rate(offer: Offer, cents: int) -> Json:
    total, due = {"total": [_money(offer, cents)]}, offer.hotel.design.due_nightly_cents
    if due is None:
        return total
    fees = [{"included": True, "description": "Sales tax"} | _money(offer, round(cents * TAX_SHARE))]
    if due:
        fees.append({"included": False, "description": "Facility fee"} | _money(offer, offer.for_the_stay(due)))
    return total | {"taxesAndFees": fees}


def _money(offer: Offer, cents: int) -> Json:
    return {"amount": cents / 100, "currency": offer.stay.currency}
