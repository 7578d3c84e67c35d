"""Duffel's error codes and the envelope they come in."""

import secrets
from dataclasses import dataclass
from email.utils import formatdate
from math import ceil
from typing import Any

from starlette.responses import JSONResponse, Response

from sayso.sandbox.calls import Refusal, Throttled

CALLS_PER_MINUTE = 4000

KINDS = {
    (400, "invalid_request_error"): (
        "missing_version_header",
        "unsupported_version",
        "invalid_content_type_header",
        "malformed_data_param",
        "missing_data_param",
    ),
    (401, "authentication_error"): ("missing_authorization_header", "access_token_not_found"),
    (404, "invalid_request_error"): ("not_found",),
    (422, "validation_error"): (
        "validation_required",
        "validation_format",
        "validation_length",
        "validation_inclusion",
        "invalid_passenger_name",
        "invalid_phone_number",
        "invalid_email_address",
        "duplicate_passenger_names",
        "order_passengers_incompatible_with_offer",
        "invalid_order_create_type",
        "payment_amount_does_not_match_order_amount",
        "payment_currency_does_not_match_order_currency",
    ),
    (422, "invalid_state_error"): (
        "offer_expired",
        "offer_request_already_booked",
        "order_creation_already_attempted",
        "insufficient_balance",
        "payment_declined",
        "already_cancelled",
        "order_not_cancellable",
        "order_cancellation_stale",
        "order_cancellation_expired",
        "order_not_changeable",
        "order_change_already_actioned",
        "stale_airline_initiated_change_accept",
        "result_no_longer_available",
        "rate_unavailable",
        "booking_already_attempted",
        "booking_already_confirmed",
        "booking_not_cancellable",
    ),
    (422, "airline_error"): ("offer_no_longer_available", "ancillary_service_not_available", "price_changed"),
    (429, "rate_limit_error"): ("rate_limit_exceeded",),
    (502, "airline_error"): ("airline_unknown",),
    (503, "api_error"): ("service_unavailable",),
    (504, "api_error"): ("gateway_timeout_error",),
}
STATUS = {code: status for (status, _), codes in KINDS.items() for code in codes}
TYPE = {code: kind for (_, kind), codes in KINDS.items() for code in codes}


@dataclass(frozen=True)
class Problem:
    code: str
    message: str
    pointer: str | None = None  # such as /slices/0/origin


class Problems(Refusal):
    def __init__(self, first: Problem, *others: Problem) -> None:
        super().__init__(STATUS[first.code], first.code, first.message)
        self.problems = (first, *others)


def refuse(code: str, message: str, pointer: str | None = None) -> Refusal:
    return Problems(Problem(code, message, pointer))


def not_found() -> Refusal:
    return refuse("not_found", "There is no such resource.")


def request_id() -> str:
    return secrets.token_urlsafe(15)


def envelope(refusal: Refusal) -> Response:
    headers = {"x-request-id": request_id()}
    if isinstance(refusal, Throttled):
        headers["ratelimit-limit"] = str(CALLS_PER_MINUTE)
        headers["ratelimit-remaining"] = "0"
        headers["ratelimit-reset"] = formatdate(ceil(refusal.until), usegmt=True)
        refusal = refuse("rate_limit_exceeded", refusal.message)
    problems = refusal.problems if isinstance(refusal, Problems) else (Problem(refusal.code, refusal.message),)
    meta = {"status": refusal.status, "request_id": headers["x-request-id"]}
    return JSONResponse({"errors": [_error(problem) for problem in problems], "meta": meta}, refusal.status, headers)


def _error(problem: Problem) -> dict[str, Any]:
    error: dict[str, Any] = {
        "type": TYPE[problem.code],
        "code": problem.code,
        "title": problem.code.replace("_", " ").capitalize(),
        "message": problem.message,
        "documentation_url": "https://duffel.com/docs/api/overview/errors",
    }
    if problem.pointer:
        field = next(part for part in reversed(problem.pointer.split("/")) if not part.isdigit())
        error["source"] = {"field": field, "pointer": problem.pointer}
    return error
