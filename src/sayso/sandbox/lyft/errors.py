"""Lyft's error envelope."""

from typing import Any

from starlette.responses import JSONResponse, Response

from sayso.sandbox.calls import Refusal


class Unconfirmed(Refusal):
    """A refusal that names a charge, with a token by which to accept it."""

    def __init__(self, code: str, message: str, terms: dict[str, Any]) -> None:
        super().__init__(400, code, message)
        self.terms = terms


def envelope(refusal: Refusal) -> Response:
    code = "bad_parameter" if refusal.code == "validation_failed" else refusal.code
    terms = refusal.terms if isinstance(refusal, Unconfirmed) else {}
    return JSONResponse({"error": code, "error_description": refusal.message} | terms, refusal.status)
