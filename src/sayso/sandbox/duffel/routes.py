"""Duffel's paths, and what happens before any of them is served."""

from collections.abc import Callable
from typing import TypeVar

from starlette.responses import Response
from starlette.routing import Route

from sayso.sandbox import gateway
from sayso.sandbox.calls import Call
from sayso.sandbox.duffel import errors, incoming
from sayso.sandbox.duffel.flights import airline_changes, cancellations, changes, orders, searches, seat_maps
from sayso.sandbox.duffel.stays import bookings
from sayso.sandbox.duffel.stays import searches as stay_searches
from sayso.sandbox.gateway import Endpoint, Provider, Reader, Writer

DUFFEL = Provider("duffel", errors.envelope)

Answer = TypeVar("Answer")


def _prepared(handler: Callable[[Call], Answer]) -> Callable[[Call], Answer]:
    def handle(call: Call) -> Answer:
        incoming.check_headers(call)
        airline_changes.catch_up(call)
        return handler(call)

    return handle


def _read(handler: Reader) -> Endpoint:
    return gateway.read(DUFFEL, _prepared(handler))


def _write(operation: str, handler: Writer) -> Endpoint:
    return gateway.write(DUFFEL, operation, _prepared(handler))


def _unknown(call: Call) -> Response:
    raise errors.not_found()


ENDPOINTS = (
    ("POST", "/air/offer_requests", _read(searches.create)),
    ("GET", "/air/offers", _read(searches.list_offers)),
    ("GET", "/air/offers/{id}", _read(searches.read_offer)),
    ("GET", "/air/seat_maps", _read(seat_maps.list_all)),
    ("POST", "/air/orders", _write("create", orders.create)),
    ("GET", "/air/orders", _read(orders.list_page)),
    ("GET", "/air/orders/{id}", _read(orders.read)),
    ("POST", "/air/order_cancellations", _read(cancellations.create)),
    ("GET", "/air/order_cancellations", _read(cancellations.list_page)),
    ("GET", "/air/order_cancellations/{id}", _read(cancellations.read)),
    ("POST", "/air/order_cancellations/{id}/actions/confirm", _write("cancel", cancellations.confirm)),
    ("POST", "/air/order_change_requests", _read(changes.create_request)),
    ("GET", "/air/order_change_requests/{id}", _read(changes.read_request)),
    ("GET", "/air/order_change_offers", _read(changes.list_offers)),
    ("GET", "/air/order_change_offers/{id}", _read(changes.read_offer)),
    ("POST", "/air/order_changes", _read(changes.create)),
    ("GET", "/air/order_changes/{id}", _read(changes.read)),
    ("POST", "/air/order_changes/{id}/actions/confirm", _write("change", changes.confirm)),
    ("GET", "/air/airline_initiated_changes", _read(airline_changes.list_page)),
    ("POST", "/air/airline_initiated_changes/{id}/actions/accept", _write("accept", airline_changes.accept)),
    ("POST", "/stays/search", _read(stay_searches.create)),
    ("POST", "/stays/search_results/{id}/actions/fetch_all_rates", _read(stay_searches.fetch_all_rates)),
    ("POST", "/stays/quotes", _read(stay_searches.create_quote)),
    ("GET", "/stays/quotes/{id}", _read(stay_searches.read_quote)),
    ("POST", "/stays/bookings", _write("create", bookings.create)),
    ("GET", "/stays/bookings", _read(bookings.list_page)),
    ("GET", "/stays/bookings/{id}", _read(bookings.read)),
    ("POST", "/stays/bookings/{id}/actions/cancel", _write("cancel", bookings.cancel)),
)

# Duffel's own SDK ends some paths with a slash, and must not be redirected.
ROUTES = [
    *(Route(path + end, endpoint, methods=[method]) for method, path, endpoint in ENDPOINTS for end in ("", "/")),
    Route("/{path:path}", _read(_unknown), methods=["GET", "POST", "PUT", "PATCH", "DELETE"]),
]
