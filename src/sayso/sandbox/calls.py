"""What a handler is given, and how it says no."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.requests import Request

from sayso.sandbox import store

EVERYONE = ""  # the scope of a request that names none
ANY_PROVIDER = ""


class Refusal(Exception):
    """An error answer, which each stand-in puts in its own envelope. Raise it before changing a booking."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.message = message


class Throttled(Refusal):
    def __init__(self, until: float) -> None:
        super().__init__(429, "rate_limited", "Too many requests.")
        self.until = until


class Strict(BaseModel):
    """A request shape that allows no unknown fields and coerces no types."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)


Shape = TypeVar("Shape", bound=Strict)


@dataclass(frozen=True)
class Call:
    """One request, inside one transaction, at one instant."""

    request: Request
    body: bytes
    db: sqlite3.Connection
    now: float
    scope: str
    provider: str

    def json(self, shape: type[Shape]) -> Shape:
        if self.media_type != "application/json":
            raise invalid("Content-Type must be application/json.")
        try:
            return shape.model_validate_json(self.body)
        except ValidationError as error:
            raise invalid(explain(error)) from None

    def query(self, shape: type[Shape]) -> Shape:
        try:
            return shape.model_validate(dict(self.request.query_params), strict=False)
        except ValidationError as error:
            raise invalid(explain(error)) from None

    @property
    def media_type(self) -> str:
        return self.request.headers.get("content-type", "").partition(";")[0].strip().lower()


@contextmanager
def begin(request: Request, body: bytes, provider: str = ANY_PROVIDER) -> Iterator[Call]:
    state, scope = request.app.state, request.headers.get("x-sandbox-scope", EVERYONE)
    with store.transaction(state.db):
        yield Call(request, body, state.db, state.clock().timestamp(), scope, provider)


def invalid(message: str) -> Refusal:
    return Refusal(400, "validation_failed", message)


def explain(error: ValidationError) -> str:
    return "; ".join(f"{'.'.join(map(str, issue['loc'])) or 'request'}: {issue['msg']}" for issue in error.errors())
