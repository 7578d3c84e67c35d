"""Orders and what happens to them, as Duffel shows them."""

import zlib
from datetime import UTC, datetime

from sayso.sandbox.calls import Call
from sayso.sandbox.duffel import records
from sayso.sandbox.duffel.flights import offers, views
from sayso.sandbox.duffel.flights.airlines import AIRLINES, CHANGE_PENALTY_CENTS, CHANGE_TOTAL_CENTS
from sayso.sandbox.duffel.flights.model import (
    AirlineChange,
    Cancellation,
    Change,
    ChangeRequest,
    ChosenSeat,
    Order,
    Swap,
)
from sayso.sandbox.duffel.wire import Json, child_id, instant, money


def order(call: Call, it: Order) -> Json:
    types = {passenger.id: passenger.type for passenger in it.ticket.passengers}
    pay_by = offers.held_until(it.ticket, it.created_at) if it.awaiting_payment else None
    cancelled_by = next((quote for quote in records.of_order(call, Cancellation, it.id) if quote.confirmed_at), None)
    terms = views.terms(it.ticket)
    _show_seats(terms["slices"], it.seats)
    return {
        "id": it.id,
        "live_mode": False,
        "type": "hold" if it.awaiting_payment else "instant",
        "content": "managed",
        "offer_id": it.offer_id,
        "booking_reference": it.booking_reference,
        "booking_references": [{"booking_reference": it.booking_reference, "carrier": terms["owner"]}],
        "created_at": instant(it.created_at),
        "synced_at": instant(call.now, 0),
        **terms,
        "passengers": [person.model_dump(mode="json") | {"type": types[person.id]} for person in it.travellers],
        "services": [
            *(
                views.bag(bag, it.ticket, offers.BAG_CENTS * bag.quantity) | {"quantity": bag.quantity}
                for bag in it.bags
            ),
            *(_seat_service(seat, it) for seat in it.seats),
        ],
        "documents": [] if it.awaiting_payment else [_electronic_ticket(person.id) for person in it.travellers],
        "metadata": it.metadata,
        "payment_status": {
            "awaiting_payment": it.awaiting_payment,
            "payment_required_by": instant(pay_by, 0),
            "price_guarantee_expires_at": instant(pay_by, 0),
            "paid_at": None if it.awaiting_payment else instant(it.created_at, 0),
        },
        "available_actions": _available_actions(it, call.now),
        "void_window_ends_at": None,
        "cancelled_at": instant(it.cancelled_at),
        "cancellation": cancellation(cancelled_by, it) if cancelled_by else None,
        "changes": [change(made, it) for made in records.of_order(call, Change, it.id) if made.confirmed_at],
        "airline_initiated_changes": [
            airline_change(made, it) for made in records.of_order(call, AirlineChange, it.id)
        ],
    }


def cancellation(quote: Cancellation, of: Order) -> Json:
    return {
        "id": quote.id,
        "live_mode": False,
        "order_id": quote.order_id,
        **money("refund", quote.refund_cents),
        "refund_to": quote.refund_to,
        "airline_credits": [_credit(quote, of)] if quote.refund_to == "airline_credits" else [],
        "created_at": instant(quote.created_at),
        "expires_at": instant(quote.expires_at, 0),
        "confirmed_at": instant(quote.confirmed_at, 3),
    }


def change_request(request: ChangeRequest, of: Order) -> Json:
    return {
        "id": request.id,
        "live_mode": False,
        "order_id": request.order_id,
        "created_at": instant(request.created_at),
        "updated_at": instant(request.created_at),
        "slices": {
            "remove": [removed.model_dump() for removed in request.asked.remove],
            "add": [views.leg(added) | {"cabin_class": added.cabin_class} for added in request.asked.add],
        },
        "order_change_offers": change_offers(request, of),
    }


def change_offers(request: ChangeRequest, of: Order) -> list[Json]:
    return [
        {"id": child_id("oco", request.id, index), "order_change_id": None, "updated_at": instant(request.created_at)}
        | _change_terms(request, swap, of)
        for index, swap in enumerate(request.swaps)
    ]


def change(made: Change, of: Order) -> Json:
    own = {"id": made.id, "order_id": made.order_id, "confirmed_at": instant(made.confirmed_at, 3)}
    return own | _change_terms(made, made.swap, of) | {"available_payment_types": ["balance"]}


def airline_change(made: AirlineChange, of: Order) -> Json:
    return {
        "id": made.id,
        "order_id": made.order_id,
        "removed": views.slices(made.swap.removed, of.ticket),
        "added": views.slices(made.swap.added, of.ticket),
        "action_taken": made.action_taken,
        "action_taken_at": instant(made.action_taken_at),
        "available_actions": ["accept", "cancel", "change"] if made.is_open(of) else [],
        "travel_agent_ticket": None,
        "created_at": instant(made.created_at),
        "updated_at": instant(made.action_taken_at or made.created_at),
    }


def _change_terms(source: ChangeRequest | Change, swap: Swap, of: Order) -> Json:
    return {
        "live_mode": False,
        **money("change_total", CHANGE_TOTAL_CENTS),
        **money("penalty_total", CHANGE_PENALTY_CENTS),
        **money("new_total", source.new_total_cents),
        "refund_to": "original_form_of_payment",
        "slices": {"remove": views.slices(swap.removed, of.ticket), "add": views.slices(swap.added, of.ticket)},
        "created_at": instant(source.created_at),
        "expires_at": instant(source.expires_at, 0),
    }


def _show_seats(slices: list[Json], seats: tuple[ChosenSeat, ...]) -> None:
    for seat in seats:
        passengers = slices[seat.leg]["segments"][seat.segment]["passengers"]
        holder = next(it for it in passengers if it["passenger_id"] == seat.passenger_id)
        holder["seat"] = views.seat_details(seat.designator)


def _seat_service(seat: ChosenSeat, of: Order) -> Json:
    return {
        "id": seat.id,
        "type": "seat",
        "quantity": 1,
        **money("total", seat.cents),
        "passenger_ids": [seat.passenger_id],
        "segment_ids": [child_id("seg", of.ticket.slices[seat.leg].id, seat.segment)],
        "metadata": views.seat_details(seat.designator),
    }


def _available_actions(it: Order, now: float) -> list[str]:
    allowed = {"cancel": it.is_live(now), "change": it.is_changeable(now)}
    return [action for action, is_allowed in allowed.items() if is_allowed]


def _electronic_ticket(passenger_id: str) -> Json:
    number = f"000{zlib.crc32(passenger_id.encode()):010}"
    return {"type": "electronic_ticket", "unique_identifier": number, "passenger_ids": [passenger_id]}


def _credit(quote: Cancellation, of: Order) -> Json:
    issued_on = datetime.fromtimestamp(quote.confirmed_at, UTC).date().isoformat() if quote.confirmed_at else None
    return {
        "id": child_id("acd", quote.id, 0),
        "passenger_id": of.travellers[0].id,
        "credit_name": f"{AIRLINES[of.ticket.airline].name} travel credit",
        "credit_code": f"CR{of.booking_reference}" if issued_on else None,
        **money("credit", quote.refund_cents),
        "issued_on": issued_on,
    }
