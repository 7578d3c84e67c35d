"""One token for each restaurant that has installed the app."""

import re

from starlette.responses import JSONResponse, Response

from sayso.sandbox import visits
from sayso.sandbox.calls import Call, Refusal
from sayso.sandbox.hours import HOUR
from sayso.sandbox.wix.restaurants import RESTAURANTS, Restaurant
from sayso.sandbox.wix.shapes import Grant

CLIENT = ("sandbox", "sandbox-secret")
TOKEN_TTL_SECONDS = 4 * HOUR
TOKEN = re.compile(r"sandbox\.(?P<instance>[0-9a-f-]+)\.(?P<expires_at>[0-9]{1,12})")  # so nothing need be stored


def issue_token(call: Call) -> Response:
    grant = call.json(Grant)
    if (grant.client_id, grant.client_secret) != CLIENT or grant.instance_id not in RESTAURANTS:
        raise Refusal(401, "UNAUTHENTICATED", "The client id, secret or instance id is wrong.")
    token = f"sandbox.{grant.instance_id}.{call.now + TOKEN_TTL_SECONDS:.0f}"
    return JSONResponse({"access_token": token, "token_type": "Bearer", "expires_in": TOKEN_TTL_SECONDS})


def enter(call: Call) -> Restaurant:
    """The restaurant that the token is for, with its book brought up to date."""
    token = TOKEN.fullmatch(call.request.headers.get("authorization", ""))
    if not token or token["instance"] not in RESTAURANTS or int(token["expires_at"]) <= call.now:
        raise Refusal(401, "UNAUTHENTICATED", "Authorization must hold a live token, and nothing else.")
    visits.catch_up(call)
    return RESTAURANTS[token["instance"]]
