"""Cal.com's envelopes, and the checks that come before any handler: the version header and the key."""

from http import HTTPStatus
from typing import Any

from starlette.responses import JSONResponse, Response

from sayso.sandbox import visits
from sayso.sandbox.calls import Call, Refusal

KEY = "cal_sandbox_key"
KEY_HOLDER = "alex.sample@example.com"


def success(data: Any, status: int = 200, **more: Any) -> Response:
    return JSONResponse({"status": "success", "data": data, **more}, status)


def envelope(refusal: Refusal) -> Response:
    code = f"{HTTPStatus(refusal.status).phrase.replace(' ', '')}Exception"
    return JSONResponse({"status": "error", "error": {"code": code, "message": refusal.message}}, refusal.status)


def refusal(status: int, message: str) -> Refusal:
    return Refusal(status, "", message)


def enter(call: Call, *versions: str, needs_key: bool = False) -> None:
    """Admit a call, and bring the bookings up to date. A key that is sent must be good, even where none is needed."""
    if call.request.headers.get("cal-api-version") not in versions:
        raise refusal(404, f"Nothing is here without cal-api-version: {' or '.join(versions)}.")
    sent = call.request.headers.get("authorization")
    if (sent or needs_key) and sent != f"Bearer {KEY}":
        raise refusal(401, "The API key is missing or not valid.")
    visits.catch_up(call)
