"""Costs, waits and ride types, and whether an order has accepted the current Prime Time."""

from typing import Any

from starlette.responses import JSONResponse, Response

from sayso.sandbox import geo, quotes
from sayso.sandbox.calls import Call, Refusal, invalid
from sayso.sandbox.geo import Point
from sayso.sandbox.lyft import products
from sayso.sandbox.lyft.auth import authenticate
from sayso.sandbox.lyft.errors import Unconfirmed
from sayso.sandbox.lyft.products import Product
from sayso.sandbox.lyft.shapes import Approach, Journey, Nearby, Order
from sayso.sandbox.quotes import Quote

COST_TOKEN_TTL_SECONDS = 120
MAX_MILES = 200


def cost(call: Call) -> Response:
    authenticate(call)
    asked = call.query(Journey)
    start, end = Point(asked.start_lat, asked.start_lng), Point(asked.end_lat, asked.end_lng)
    miles, offered = check_journey(start, end), products.matching(asked.ride_type)
    prices = {_terms(product, start, end): product.list_price_cents(miles) for product in offered}
    issued = quotes.issue(call, prices, COST_TOKEN_TTL_SECONDS)
    estimates = [_cost_estimate(product, quote, miles) for product, quote in zip(offered, issued, strict=True)]
    return JSONResponse({"cost_estimates": estimates})


def eta(call: Call) -> Response:
    authenticate(call)
    estimates = [
        _label(product) | {"eta_seconds": product.wait_seconds, "is_valid_estimate": True}
        for product in products.matching(call.query(Approach).ride_type)
    ]
    return JSONResponse({"eta_estimates": estimates})


def ride_types(call: Call) -> Response:
    authenticate(call)
    return JSONResponse({"ride_types": [_ride_type(it) for it in products.matching(call.query(Nearby).ride_type)]})


def check_journey(start: Point, end: Point) -> float:
    """Refuse a journey that Lyft would not drive, and return the length in miles of one it would."""
    miles = geo.road_miles(start, end)
    if miles == 0:
        raise invalid("The origin and the destination are the same place.")
    if miles > MAX_MILES:
        raise invalid(f"The ride is longer than {MAX_MILES} miles.")
    return miles


def price(call: Call, order: Order, product: Product, miles: float) -> tuple[int, float]:
    """The price in cents and the surge in it. Under Prime Time, the order needs a token that accepts as much."""
    terms, surge = _terms(product, order.origin.point, order.destination.point), quotes.surge(call)
    list_cents = product.list_price_cents(miles)
    if order.cost_token:
        quote = quotes.find(call, order.cost_token)
        if quote is None or quote.terms != terms or call.now >= quote.expires_at:
            raise stale()
        if surge <= max(quote.surge, 1):
            return quote.amount_minor, quote.surge
    elif surge <= 1:
        return round(list_cents * surge), surge
    (offer,) = quotes.issue(call, {terms: list_cents}, COST_TOKEN_TTL_SECONDS)
    raise Unconfirmed(
        "primetime_confirmation_required",
        "Prime Time applies. Send the order again with this cost_token to accept it.",
        {
            "primetime_percentage": products.primetime_percentage(offer.surge),
            "primetime_multiplier": offer.surge,
            "cost_token": offer.id,
            "token_duration": str(COST_TOKEN_TTL_SECONDS),
        },
    )


def stale() -> Refusal:
    return Refusal(400, "invalid_primetime_confirmation", "The cost_token has expired, or is for another ride.")


def _terms(product: Product, start: Point, end: Point) -> str:
    return repr((product.id, *start, *end))


def _label(product: Product) -> dict[str, Any]:
    return {"ride_type": product.id, "display_name": product.name}


def _cost_estimate(product: Product, quote: Quote, miles: float) -> dict[str, Any]:
    least, most = products.range_cents(quote.amount_minor)
    return _label(product) | {
        "currency": "USD",
        "estimated_cost_cents_min": least,
        "estimated_cost_cents_max": most,
        "estimated_distance_miles": miles,
        "estimated_duration_seconds": geo.drive_seconds(miles),
        "is_valid_estimate": True,
        "primetime_percentage": products.primetime_percentage(quote.surge),
        "cost_token": quote.id,
    }


def _ride_type(product: Product) -> dict[str, Any]:
    pricing = {
        "currency": "USD",
        "base_charge": product.list_price_cents(0),
        "cost_minimum": product.list_price_cents(0),
        "cost_per_mile": round(products.CENTS_PER_MILE * product.premium),
        "cost_per_minute": 0,
        "trust_and_service": 0,
        "cancel_penalty_amount": products.CANCELLATION_FEE_CENTS,
    }
    return _label(product) | {"seats": product.seats, "image_url": products.IMAGE_URL, "pricing_details": pricing}
