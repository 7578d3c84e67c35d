"""Square's error envelope."""

from starlette.responses import JSONResponse, Response

from sayso.sandbox.calls import Refusal

CATEGORIES = {401: "AUTHENTICATION_ERROR", 429: "RATE_LIMIT_ERROR", 503: "API_ERROR"}


class BadField(Refusal):
    def __init__(self, field: str, message: str, code: str = "BAD_REQUEST", status: int = 400) -> None:
        super().__init__(status, code, message)
        self.field = field


def envelope(refusal: Refusal) -> Response:
    error = {
        "category": CATEGORIES.get(refusal.status, "INVALID_REQUEST_ERROR"),
        "code": "BAD_REQUEST" if refusal.code == "validation_failed" else refusal.code.upper(),
        "detail": refusal.message,
    }
    if isinstance(refusal, BadField):
        error["field"] = refusal.field
    return JSONResponse({"errors": [error]}, refusal.status)
