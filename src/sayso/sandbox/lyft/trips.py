"""Create, read, list and cancel rides. Only a ride still under way stops the same order from making another."""

import math
import secrets

from starlette.responses import JSONResponse, Response

from sayso.sandbox import faults, quotes, rides
from sayso.sandbox.calls import Call, Refusal
from sayso.sandbox.faults import Fault
from sayso.sandbox.ledger import Effect
from sayso.sandbox.lyft import estimates, fees, products, views
from sayso.sandbox.lyft.auth import authenticate, on_behalf
from sayso.sandbox.lyft.shapes import Cancellation, Listing, Nothing, Order
from sayso.sandbox.rides import Ride


def create(call: Call) -> tuple[Response, Effect]:
    rider = authenticate(call, "rides.request")
    call.query(Nothing)
    order = call.json(Order)
    product = products.named(order.ride_type)
    miles = estimates.check_journey(order.origin.point, order.destination.point)
    if rides.any_live(call, rider.account):
        raise Refusal(409, "user_already_in_ride", "The rider has a ride that has not ended.")
    cents, surge = estimates.price(call, order, product, miles)

    if order.cost_token and faults.strike(call, Fault.FARE_EXPIRED):
        raise estimates.stale()
    if faults.strike(call, Fault.DECLINED_PAYMENT):
        raise Refusal(403, "user_payment_required", "The rider's card was declined.")
    if faults.strike(call, Fault.NO_CARS):
        raise Refusal(409, "no_drivers_available", "No drivers are available.")

    details = order.model_dump(exclude_unset=True, exclude={"cost_token"})
    details.update(miles=miles, surge=surge, fee_key=secrets.token_hex(16))
    _, most = products.range_cents(cents)
    ride = rides.book(on_behalf(call, rider), rider.account, None, cents, details, ceiling_minor=most)
    quotes.mark_decided(call)
    return JSONResponse(views.summary(ride, call.now), 201), Effect(ride.id, products.dollars(most))


def read(call: Call) -> Response:
    return JSONResponse(views.detail(call, _named_ride(call, "rides.read")))


def history(call: Call) -> Response:
    rider = authenticate(call, "rides.read")
    asked = call.query(Listing)
    end = asked.end_time.timestamp() if asked.end_time else math.inf
    found = rides.requested_between(call, rider.account, asked.start_time.timestamp(), end, asked.limit)
    return JSONResponse({"ride_history": [views.detail(call, ride) for ride in found]})


def cancel(call: Call) -> tuple[Response, Effect]:
    ride = _named_ride(call, "rides.request")
    asked = call.json(Cancellation) if call.body else Cancellation()
    if ride.stage(call.now) not in views.CANCELLABLE:
        raise Refusal(409, "ride_not_cancelable", "The ride is under way or has ended.")
    fee_cents = fees.accepted_cents(ride, call.now, asked.cancel_confirmation_token)
    rides.cancel(call, ride, fee_cents)
    return Response(status_code=204), Effect(ride.id, products.dollars(fee_cents))


def receipt(call: Call) -> Response:
    ride = _named_ride(call, "rides.read")
    if call.now < ride.billed_at:
        raise Refusal(404, "not_found", "There is no receipt until the ride has ended and been billed.")
    return JSONResponse(views.receipt(ride))


def _named_ride(call: Call, permission: str) -> Ride:
    rider = authenticate(call, permission)
    call.query(Nothing)
    ride = rides.find(call, rider.account, call.request.path_params["id"])
    if ride is None:
        raise Refusal(404, "not_found", "There is no such ride.")
    return ride
