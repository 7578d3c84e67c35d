"""Uber's paths and its error envelope."""

from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from sayso.sandbox.calls import Refusal
from sayso.sandbox.gateway import Provider, read, write
from sayso.sandbox.uber import auth, fares, trips


def _envelope(refusal: Refusal) -> Response:
    return JSONResponse({"code": refusal.code, "message": refusal.message}, refusal.status)


UBER = Provider("uber", _envelope, auth.ORGANISATION_HEADER)

ROUTES = [
    Route("/oauth/v2/token", read(UBER, auth.issue_token), methods=["POST"]),
    Route("/v1/guests/trips/estimates", read(UBER, fares.estimate), methods=["POST"]),
    Route("/v1/guests/trips", write(UBER, "create", trips.create), methods=["POST"]),
    Route("/v1/guests/trips", read(UBER, trips.list_page), methods=["GET"]),
    Route("/v1/guests/trips/{id}", read(UBER, trips.read), methods=["GET"]),
    Route("/v1/guests/trips/{id}", write(UBER, "cancel", trips.cancel), methods=["DELETE"]),
    Route("/v1/guests/trips/{id}/receipt", read(UBER, trips.receipt), methods=["GET"]),
]
