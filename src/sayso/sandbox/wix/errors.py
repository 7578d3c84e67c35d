"""Wix's error envelope."""

from starlette.responses import JSONResponse, Response

from sayso.sandbox.calls import Refusal
from sayso.sandbox.documents import Json


def envelope(refusal: Refusal) -> Response:
    details: Json = {"applicationError": {"code": refusal.code.upper(), "description": refusal.message}}
    if refusal.status == 400:
        violation = {"field": refusal.message.partition(":")[0], "description": refusal.message}
        details = {"validationError": {"fieldViolations": [violation]}}
    return JSONResponse({"message": refusal.message, "details": details}, refusal.status)
