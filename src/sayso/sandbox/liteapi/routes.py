"""LiteAPI's paths, each behind its key."""

from collections.abc import Callable
from typing import TypeVar

from starlette.responses import Response
from starlette.routing import Route

from sayso.sandbox import gateway
from sayso.sandbox.calls import Call
from sayso.sandbox.liteapi import bookings, errors, searches

LITEAPI = gateway.Provider("liteapi", errors.envelope)
KEY = "sand_sandbox"

Answer = TypeVar("Answer")


def _keyed(handler: Callable[[Call], Answer]) -> Callable[[Call], Answer]:
    def handle(call: Call) -> Answer:
        if call.request.headers.get("x-api-key") != KEY:
            raise errors.refuse(401, "Unauthorized")
        return handler(call)

    return handle


def _unknown(call: Call) -> Response:
    raise errors.refuse(404, "there is no such path")


ROUTES = [
    Route("/v3.0/hotels/rates", gateway.read(LITEAPI, _keyed(searches.search)), methods=["POST"]),
    Route("/v3.0/rates/prebook", gateway.read(LITEAPI, _keyed(searches.prebook)), methods=["POST"]),
    Route("/v3.0/rates/book", gateway.write(LITEAPI, "create", _keyed(bookings.create)), methods=["POST"]),
    Route("/v3.0/bookings", gateway.read(LITEAPI, _keyed(bookings.list_by_reference)), methods=["GET"]),
    Route("/v3.0/bookings/{id}", gateway.read(LITEAPI, _keyed(bookings.read)), methods=["GET"]),
    Route("/v3.0/bookings/{id}", gateway.write(LITEAPI, "cancel", _keyed(bookings.cancel)), methods=["PUT"]),
    Route("/{path:path}", gateway.read(LITEAPI, _keyed(_unknown)), methods=["GET", "POST", "PUT", "PATCH", "DELETE"]),
]
