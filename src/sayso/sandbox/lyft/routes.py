"""Lyft's paths."""

from starlette.routing import Route

from sayso.sandbox.gateway import Provider, read, write
from sayso.sandbox.lyft import auth, errors, estimates, trips

LYFT = Provider("lyft", errors.envelope)

ROUTES = [
    Route("/oauth/authorize", read(LYFT, auth.authorize), methods=["GET"]),
    Route("/oauth/token", read(LYFT, auth.issue_token), methods=["POST"]),
    Route("/v1/cost", read(LYFT, estimates.cost), methods=["GET"]),
    Route("/v1/eta", read(LYFT, estimates.eta), methods=["GET"]),
    Route("/v1/ridetypes", read(LYFT, estimates.ride_types), methods=["GET"]),
    Route("/v1/rides", write(LYFT, "create", trips.create), methods=["POST"]),
    Route("/v1/rides", read(LYFT, trips.history), methods=["GET"]),
    Route("/v1/rides/{id}", read(LYFT, trips.read), methods=["GET"]),
    Route("/v1/rides/{id}/cancel", write(LYFT, "cancel", trips.cancel), methods=["POST"]),
    Route("/v1/rides/{id}/receipt", read(LYFT, trips.receipt), methods=["GET"]),
]
