"""JSON to and from a platform."""

import asyncio
import hmac
import json
from collections.abc import Awaitable
from typing import Any, TypeVar

import httpx2
from pydantic import BaseModel, ConfigDict, SecretStr, ValidationError

from sayso.channels.bodies import BodyError
from sayso.channels.nesting import is_deeper

CALL_SECONDS = 20
_DEEPEST = 32

W = TypeVar("W", bound="Schema")


class Schema(BaseModel):
    """Platforms add fields without warning, so those that we don't know are ignored."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class CallError(Exception):
    """A call to a platform failed. Its words hold no secret, and are for the log."""

    def __init__(self, reason: str, *, passing: bool, code: int | None = None, wait_seconds: float = 0) -> None:
        super().__init__(reason)
        self.passing = passing
        self.code = code
        self.wait_seconds = wait_seconds


async def answer_to(request: Awaitable[httpx2.Response], title: str, seconds: float) -> tuple[int, object]:
    """The status, and the body if it is JSON."""
    try:
        async with asyncio.timeout(seconds):
            response = await request
    except (httpx2.HTTPError, httpx2.InvalidURL, TimeoutError) as error:
        # Only its type is kept, since the client's own words may quote a URL with a token in it.
        raise CallError(f"{title} could not be reached ({type(error).__name__})", passing=True) from None
    try:
        return response.status_code, json.loads(response.content)
    except (ValueError, RecursionError):
        return response.status_code, None


def read(model: type[W], raw: object) -> W | None:
    try:
        return model.model_validate(raw)
    except ValidationError:
        return None


def object_in(body: bytes) -> dict[str, Any]:
    """A webhook's body."""
    try:
        parsed = json.loads(body)
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict) or is_deeper(parsed, _DEEPEST):
        raise BodyError(400, f"The body is not a JSON object of at most {_DEEPEST} levels.")
    return parsed


def matches(given: str | None, secret: SecretStr) -> bool:
    return hmac.compare_digest((given or "").encode(errors="replace"), secret.get_secret_value().encode())
