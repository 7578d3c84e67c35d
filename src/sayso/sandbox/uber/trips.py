"""Create, read, list and cancel trips. Like the real service, create has no idempotency of any kind."""

import uuid

from starlette.responses import JSONResponse, Response

from sayso.sandbox import faults, quotes, rides
from sayso.sandbox.calls import Call, Refusal, invalid
from sayso.sandbox.faults import Fault
from sayso.sandbox.ledger import Effect
from sayso.sandbox.rides import Ride
from sayso.sandbox.uber import fares, products, views
from sayso.sandbox.uber.auth import authenticate
from sayso.sandbox.uber.shapes import Listing, Order


def create(call: Call) -> tuple[Response, Effect]:
    organisation = authenticate(call)
    order = call.json(Order)
    product = products.PRODUCTS.get(order.product_id)
    if product is None:
        raise invalid("product_id names no product.")
    miles = fares.check_journey(call, order)
    if order.scheduling and faults.strike(call, Fault.NO_RESERVATIONS):
        raise invalid("This product cannot be scheduled here.")
    cents = fares.price_cents(call, order, product, miles)

    if faults.strike(call, Fault.FARE_EXPIRED):
        raise fares.expired()
    if faults.strike(call, Fault.DECLINED_PAYMENT):
        raise Refusal(400, "invalid_payment_method", "The organisation's payment method was declined.")
    if faults.strike(call, Fault.NO_CARS):
        raise Refusal(409, "no_drivers_available", "No drivers are available.")

    details = order.model_dump(exclude_none=True)
    details.update(miles=miles, reserved=fares.advance_booking_type(call, order) == "RESERVE")
    details["guest"]["guest_id"] = str(uuid.uuid5(uuid.UUID(organisation), order.guest.phone_number))
    ride = rides.book(call, organisation, order.pickup_at, cents, details)
    quotes.mark_decided(call)
    return JSONResponse(views.created(ride, call.now, quotes.surge(call))), Effect(ride.id, products.dollars(cents))


def read(call: Call) -> Response:
    return JSONResponse(views.trip(call, _named_ride(call)))


def list_page(call: Call) -> Response:
    organisation = authenticate(call)
    asked = call.query(Listing)
    if asked.trip_status == "EXPIRED":  # only flexible rides expire, and none are sold here
        return JSONResponse({"trips": [], "next_key": None})
    found = rides.newest(
        call, organisation, ended=asked.trip_status == "PAST", limit=asked.limit + 1, from_number=asked.start_key
    )
    next_key = str(found.pop().number) if len(found) > asked.limit else None
    return JSONResponse({"trips": [views.trip(call, ride) for ride in found], "next_key": next_key})


def cancel(call: Call) -> tuple[Response, Effect]:
    ride = _named_ride(call)
    if call.now >= ride.ends_at:
        raise invalid("The trip has already ended, so it cannot be cancelled.")
    if call.now >= ride.boards_at:
        raise invalid("The trip is in progress, so it cannot be cancelled.")
    fee_cents = products.CANCELLATION_FEE_CENTS if call.now > _free_to_cancel_until(ride) else 0
    rides.cancel(call, ride, fee_cents)
    return Response(status_code=204), Effect(ride.id, products.dollars(fee_cents))


def receipt(call: Call) -> Response:
    ride = _named_ride(call)
    if call.now < ride.billed_at:
        raise Refusal(404, "not_found", "There is no receipt until the trip has ended and been billed.")
    return JSONResponse(views.receipt(ride))


def _named_ride(call: Call) -> Ride:
    ride = rides.find(call, authenticate(call), call.request.path_params["id"])
    if ride is None:
        raise Refusal(404, "not_found", "There is no such trip.")
    return ride


def _free_to_cancel_until(ride: Ride) -> float:
    if ride.details["reserved"]:
        pickup_ms: int = ride.details["scheduling"]["pickup_time"]
        return pickup_ms / 1000 - products.RESERVE_FREE_UNTIL_MINUTES * 60
    return ride.accepted_at + products.GRACE_SECONDS
