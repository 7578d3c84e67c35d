"""Whose token a call carries. Each seller has one that never expires, and a refresh token for others that do."""

import re

from starlette.responses import JSONResponse, Response

from sayso.sandbox import hours, visits
from sayso.sandbox.calls import Call, Refusal
from sayso.sandbox.square.sellers import BY_TOKEN, Seller
from sayso.sandbox.square.shapes import Renewal

CLIENT = ("sandbox", "sandbox-secret")
TOKEN_TTL_SECONDS = 30 * hours.DAY
SCOPES = (
    "APPOINTMENTS_READ", "APPOINTMENTS_WRITE", "APPOINTMENTS_BUSINESS_SETTINGS_READ", "ITEMS_READ", "CUSTOMERS_WRITE",
    "MERCHANT_PROFILE_READ",
)  # fmt: skip
BEARER = re.compile(r"Bearer (?P<token>[a-z-]+)(?:\.(?P<expires_at>[0-9]{1,12}))?")  # so nothing need be stored


def renew(call: Call) -> Response:
    asked = call.json(Renewal)
    seller = next((it for it in BY_TOKEN.values() if asked.refresh_token == f"refresh-{it.token}"), None)
    if (asked.client_id, asked.client_secret) != CLIENT or seller is None:
        raise Refusal(401, "UNAUTHORIZED", "The client id, secret or refresh token is wrong.")
    expires_at = int(call.now + TOKEN_TTL_SECONDS)
    tokens = {"access_token": f"{seller.token}.{expires_at}", "refresh_token": asked.refresh_token}
    return JSONResponse(tokens | {"token_type": "bearer", "expires_at": hours.in_utc(expires_at)})


def status(call: Call) -> Response:
    enter(call)
    return JSONResponse({"scopes": SCOPES, "client_id": CLIENT[0]})


def enter(call: Call) -> Seller:
    """The seller that the token is for, with their book brought up to date."""
    bearer = BEARER.fullmatch(call.request.headers.get("authorization", ""))
    if not bearer or bearer["token"] not in BY_TOKEN:
        raise Refusal(401, "UNAUTHORIZED", "The access token is missing or unknown.")
    if bearer["expires_at"] and int(bearer["expires_at"]) <= call.now:
        raise Refusal(401, "ACCESS_TOKEN_EXPIRED", "The access token has expired.")
    if not re.fullmatch(r"\d{4}-\d\d-\d\d", call.request.headers.get("square-version", "")):
        raise Refusal(400, "INVALID_SQUARE_VERSION_FORMAT", "Send Square-Version, as a date.")
    visits.catch_up(call)
    return BY_TOKEN[bearer["token"]]
