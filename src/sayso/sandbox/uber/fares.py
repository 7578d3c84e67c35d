"""Estimates, and whether an order may have the fare it names."""

from itertools import chain, pairwise, starmap
from typing import Any

from starlette.responses import JSONResponse, Response

from sayso.sandbox import faults, geo, quotes
from sayso.sandbox.calls import Call, Refusal, invalid
from sayso.sandbox.faults import Fault
from sayso.sandbox.quotes import Quote
from sayso.sandbox.uber import products
from sayso.sandbox.uber.auth import authenticate
from sayso.sandbox.uber.products import PRODUCTS, Product
from sayso.sandbox.uber.shapes import Estimate, Journey, Order

FARE_TTL_SECONDS = 120
MAX_MILES = 200
MIN_AHEAD_SECONDS = 5 * 60
MAX_AHEAD_SECONDS = 30 * 86_400
SMALLEST_EPOCH_MS = 10**11  # as milliseconds this is 1973, and as seconds the year 5138


def estimate(call: Call) -> Response:
    authenticate(call)
    journey = call.json(Estimate)
    miles = check_journey(call, journey)
    prices = {_terms(journey, product): product.list_price_cents(miles) for product in PRODUCTS.values()}
    fares = quotes.issue(call, prices, FARE_TTL_SECONDS)
    schedulable = not faults.strike(call, Fault.NO_RESERVATIONS)
    booking_type = advance_booking_type(call, journey) if schedulable else None
    estimates = [
        _product_estimate(product, fare, miles, schedulable, booking_type)
        for product, fare in zip(PRODUCTS.values(), fares, strict=True)
    ]
    return JSONResponse({"etas_unavailable": False, "fares_unavailable": False, "product_estimates": estimates})


def check_journey(call: Call, journey: Journey) -> float:
    """Refuse a journey that Uber would not drive, and return the length in miles of one it would."""
    if journey.scheduling:
        if journey.scheduling.pickup_time < SMALLEST_EPOCH_MS:
            raise invalid("scheduling.pickup_time must be in epoch milliseconds, not seconds.")
        if not MIN_AHEAD_SECONDS <= journey.scheduling.pickup_time / 1000 - call.now <= MAX_AHEAD_SECONDS:
            raise invalid("The pickup time must be between 5 minutes and 30 days from now.")
    miles = round(sum(starmap(geo.road_miles, pairwise(journey.route))), 2)
    if miles == 0:
        raise Refusal(422, "same_pickup_dropoff", "The pickup and the drop-off are the same place.")
    if miles > MAX_MILES:
        raise Refusal(400, "distance_exceeded", f"The trip is longer than {MAX_MILES} miles.")
    return miles


def advance_booking_type(call: Call, journey: Journey) -> str | None:
    if journey.pickup_at is None:
        return None
    return "RESERVE" if journey.pickup_at - call.now >= products.RESERVE_AHEAD_MINUTES * 60 else "SCHEDULED"


def price_cents(call: Call, order: Order, product: Product, miles: float) -> int:
    """The fare the order has locked or, if it names none, whatever the ride costs now."""
    surge = quotes.surge(call)
    if order.fare_id is None:
        return round(product.list_price_cents(miles) * surge)
    fare = quotes.find(call, order.fare_id)
    if fare is None or fare.terms != _terms(order, product):
        raise Refusal(422, "invalid_fare_id", "That fare was not issued for this product, route and time.")
    if call.now >= fare.expires_at:
        raise expired()
    if surge > fare.surge:
        raise Refusal(409, "surge", "Prices have risen since that fare was issued.")
    return fare.amount_minor


def expired() -> Refusal:
    return Refusal(409, "fare_expired", "The fare has expired.")


def _terms(journey: Journey, product: Product) -> str:
    return repr((product.id, *chain(*journey.route), journey.pickup_at))


def _product_estimate(
    product: Product, fare: Quote, miles: float, schedulable: bool, booking_type: str | None
) -> dict[str, Any]:
    about: dict[str, Any] = {
        "product_id": product.id,
        "display_name": product.name,
        "description": product.description,
        "capacity": product.seats,
        "upfront_fare_enabled": True,
        "scheduling_enabled": schedulable,
        "cancellation": {
            "min_cancellation_fee": products.CANCELLATION_FEE_CENTS / 100,
            "cancellation_grace_period_threshold_sec": products.GRACE_SECONDS,
        },
    }
    booking_fee = min(products.BOOKING_FEE_CENTS, fare.amount_minor)
    info: dict[str, Any] = {
        "fare_id": fare.id,
        "fare": {
            "fare_id": fare.id,
            "value": fare.amount_minor / 100,
            "currency_code": "USD",
            "display": products.display(fare.amount_minor),
            "expires_at": fare.expires_at,
            "fare_breakdown": [
                {"type": "base_fare", "name": "Base Fare", "value": (fare.amount_minor - booking_fee) / 100},
                {"type": "booking_fee", "name": "Booking Fee", "value": booking_fee / 100},
            ],
        },
        "pickup_estimate": product.wait_minutes,
        "trip": {"distance_estimate": miles, "distance_unit": "mile", "duration_estimate": geo.drive_seconds(miles)},
    }
    entry = {"product": about, "estimate_info": info, "fulfillment_indicator": "GREEN"}
    if fare.surge > 1:
        info["pricing_explanation"] = "Fares are higher because demand is high."
    if booking_type:
        about["advance_booking_type"] = booking_type
    if booking_type == "RESERVE":
        about["reserve_info"] = {
            "enabled": True,
            "scheduled_threshold_minutes": products.RESERVE_AHEAD_MINUTES,
            "free_cancellation_threshold_minutes": products.RESERVE_FREE_UNTIL_MINUTES,
        }
        entry["fulfillment_indicators"] = {"request_blocker": {"block_type": "NONE"}}
    return entry
