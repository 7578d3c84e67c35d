"""Wix's paths."""

from starlette.routing import Route

from sayso.sandbox.gateway import Provider, read, write
from sayso.sandbox.wix import auth, errors, reservations, tables

WIX = Provider("wix", errors.envelope)
LOCATIONS = "/table-reservations/reservation-locations/v1/reservation-locations"
RESERVATIONS = "/table-reservations/reservations/v1/reservations"

ROUTES = [
    Route("/oauth2/token", read(WIX, auth.issue_token), methods=["POST"]),
    Route(LOCATIONS, read(WIX, tables.list_locations), methods=["GET"]),
    Route(LOCATIONS + "/{id}", read(WIX, tables.read_location), methods=["GET"]),
    Route("/table-reservations/reservations/v1/time-slots", read(WIX, tables.time_slots), methods=["POST"]),
    Route(RESERVATIONS, read(WIX, reservations.refuse_list), methods=["GET"]),
    Route(RESERVATIONS + "/hold", write(WIX, "hold", reservations.hold), methods=["POST"]),
    Route(RESERVATIONS + "/{id}", read(WIX, reservations.read), methods=["GET"]),
    Route(RESERVATIONS + "/{id}", write(WIX, "release", reservations.release), methods=["DELETE"]),
    Route(RESERVATIONS + "/{id}/reserve", write(WIX, "create", reservations.reserve), methods=["POST"]),
    Route(RESERVATIONS + "/{id}/cancel", write(WIX, "cancel", reservations.cancel), methods=["POST"]),
]
