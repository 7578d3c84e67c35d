"""Book a prebook, read bookings, and cancel one. A prebook can be booked again and again."""

import secrets
from datetime import UTC, datetime
from decimal import Decimal

from starlette.responses import JSONResponse, Response

from sayso.sandbox import documents, faults, quotes
from sayso.sandbox.calls import Call, Refusal
from sayso.sandbox.documents import Json
from sayso.sandbox.faults import Fault
from sayso.sandbox.ledger import Effect
from sayso.sandbox.liteapi import offers, views
from sayso.sandbox.liteapi.errors import envelope, refuse
from sayso.sandbox.liteapi.shapes import Listing, NewBooking

CONFIRMED = "CONFIRMED"
HOTEL_CONFIRMS_SECONDS = 3600  # somebody at LiteAPI has to ask the hotel for its code


def create(call: Call) -> tuple[Response, Effect]:
    asked = call.json(NewBooking)
    if asked.client_reference and _with_reference(call, asked.client_reference):
        raise refuse(4005, "that clientReference has been used")
    prebook = documents.get(call, "liteapi", "prebook", asked.prebook_id)
    if prebook is None or call.now >= prebook["expires_at"] or faults.strike(call, Fault.FARE_EXPIRED):
        raise refuse(4002, "invalid prebookId, rate not found")
    offer = offers.with_id(prebook["offer"])
    if sorted(guest.occupancy_number for guest in asked.guests) != list(range(1, len(offer.stay.occupancies) + 1)):
        raise refuse(4002, "guests must hold one guest for each room, numbered from 1")
    if faults.strike(call, Fault.DECLINED_PAYMENT):
        raise refuse(5000, "payment failed")
    if faults.strike(call, Fault.SOLD_OUT):
        raise refuse(2013, "booking not confirmed")

    lag = faults.strike(call, Fault.LIST_LAG)
    booking: Json = {
        "id": secrets.token_hex(5).upper(),
        "status": CONFIRMED,
        "offer": offer.id,
        "asked": asked.model_dump(),
        "created_at": call.now,
        "listed_at": call.now + (lag.seconds if lag else 0),
    }
    documents.put(call, "liteapi", "booking", booking["id"], booking)
    quotes.mark_decided(call)
    response: Response = JSONResponse({"data": _view(call, booking, "bookedRooms"), "sandbox": True})
    if faults.strike(call, Fault.MAY_EXIST):
        response = envelope(refuse(2014, "booking data was not updated"))
    return response, Effect(booking["id"], Decimal(offer.cents).scaleb(-2))


def read(call: Call) -> Response:
    return JSONResponse({"data": _view(call, _named(call), "bookedRooms")})


def list_by_reference(call: Call) -> Response:
    found = _with_reference(call, call.query(Listing).client_reference)
    return JSONResponse({"data": [_view(call, it, "rooms") for it in found if it["listed_at"] <= call.now]})


def cancel(call: Call) -> tuple[Response, Effect]:
    booking = _named(call)
    if booking["status"] != CONFIRMED:
        raise Refusal(304, "304", "unable to process request")
    offer = offers.with_id(booking["offer"])
    fee = offer.fee_cents(call.now)
    booking["status"] = "CANCELLED_WITH_CHARGES" if fee else "CANCELLED"
    documents.put(call, "liteapi", "booking", booking["id"], booking)
    data = {
        "bookingId": booking["id"],
        "status": booking["status"],
        "cancellation_fee": fee / 100,
        "refund_amount": (offer.cents - fee) / 100,
        "currency": offer.stay.currency,
    }
    return JSONResponse({"data": data}), Effect(booking["id"], Decimal(offer.cents - fee).scaleb(-2))


def _named(call: Call) -> Json:
    if booking := documents.get(call, "liteapi", "booking", call.request.path_params["id"]):
        return booking
    raise Refusal(204, "204", "booking id not found")


def _with_reference(call: Call, reference: str) -> list[Json]:
    return [it for it in documents.listed(call, "liteapi", "booking") if it["asked"]["clientReference"] == reference]


def _view(call: Call, booking: Json, rooms_key: str) -> Json:
    offer, asked = offers.with_id(booking["offer"]), booking["asked"]
    hotel_has_confirmed = call.now >= booking["created_at"] + HOTEL_CONFIRMS_SECONDS
    rooms = [
        {
            "roomType": {"name": offer.plan.room},
            "boardType": offer.plan.board,
            "adults": room.adults,
            "childrenAges": room.children,
            "occupancy_number": number,
            "amount": offer.room_cents(room) / 100,
            "currency": offer.stay.currency,
            "guests": [guest for guest in asked["guests"] if guest["occupancyNumber"] == number],
        }
        for number, room in enumerate(offer.stay.occupancies, start=1)
    ]
    return {
        "bookingId": booking["id"],
        "status": booking["status"],
        "hotelConfirmationCode": f"H-{booking['id'][:6]}" if hotel_has_confirmed else "",
        **{name: asked[name] for name in ("clientReference", "prebookId", "holder")},
        **offer.stay.model_dump(mode="json", include={"checkin", "checkout", "currency"}),
        "hotel": {"hotelId": offer.hotel_id, "name": offer.hotel.design.name},
        rooms_key: rooms,
        "createdAt": datetime.fromtimestamp(booking["created_at"], UTC).isoformat(timespec="seconds"),
        "cancellationPolicies": views.policy(offer, offer.stay.occupancies),
        "price": offer.cents / 100,
        "nationality": offer.stay.guest_nationality,
    }
