"""Square's paths."""

from starlette.routing import Route

from sayso.sandbox.gateway import Provider, read, write
from sayso.sandbox.square import auth, availability, bookings, business, customers, errors
from sayso.sandbox.square.answers import once
from sayso.sandbox.square.shapes import Cancellation, Creation, NewCustomer

SQUARE = Provider("square", errors.envelope)

ROUTES = [
    Route("/oauth2/token", read(SQUARE, auth.renew), methods=["POST"]),
    Route("/oauth2/token/status", read(SQUARE, auth.status), methods=["POST"]),
    Route("/v2/locations", read(SQUARE, business.locations), methods=["GET"]),
    Route("/v2/catalog/search-catalog-items", read(SQUARE, business.search_catalog), methods=["POST"]),
    Route("/v2/customers", write(SQUARE, "customer", once(NewCustomer, customers.create)), methods=["POST"]),
    Route("/v2/bookings/business-booking-profile", read(SQUARE, business.profile), methods=["GET"]),
    Route("/v2/bookings/team-member-booking-profiles", read(SQUARE, business.team), methods=["GET"]),
    Route("/v2/bookings/availability/search", read(SQUARE, availability.search), methods=["POST"]),
    Route("/v2/bookings", write(SQUARE, "create", once(Creation, bookings.create)), methods=["POST"]),
    Route("/v2/bookings", read(SQUARE, bookings.list_all), methods=["GET"]),
    Route("/v2/bookings/{id}", read(SQUARE, bookings.read), methods=["GET"]),
    Route("/v2/bookings/{id}/cancel", write(SQUARE, "cancel", once(Cancellation, bookings.cancel)), methods=["POST"]),
]
