"""Cal.com's paths."""

from starlette.routing import Route

from sayso.sandbox.calcom import bookings, errors, pages, slots
from sayso.sandbox.gateway import Provider, read, write

CALCOM = Provider("calcom", errors.envelope)

ROUTES = [
    Route("/v2/event-types", read(CALCOM, pages.search), methods=["GET"]),
    Route("/v2/slots", read(CALCOM, slots.search), methods=["GET"]),
    Route("/v2/bookings", write(CALCOM, "create", bookings.create), methods=["POST"]),
    Route("/v2/bookings", read(CALCOM, bookings.list_all), methods=["GET"]),
    Route("/v2/bookings/{id}", read(CALCOM, bookings.read), methods=["GET"]),
    Route("/v2/bookings/{id}/reschedule", write(CALCOM, "change", bookings.reschedule), methods=["POST"]),
    Route("/v2/bookings/{id}/cancel", write(CALCOM, "cancel", bookings.cancel), methods=["POST"]),
]
