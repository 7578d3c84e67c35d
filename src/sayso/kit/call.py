"""What an adapter is handed for one call. It holds nothing between calls."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic, Protocol, TypeVar

from pydantic import JsonValue

from sayso.kit.domain import Values
from sayso.kit.errors import Failure, Refusal
from sayso.kit.offers import Booking

A = TypeVar("A")

OWN_KEY = "own key"
"""The name in a user's vault of the key that they gave for a provider."""

LARGE_BYTES = 250_000
"""From this size, what comes from outside is read in a thread."""


def read_json(text: bytes) -> Any:
    """Parse JSON. If it is large, the parser calls back into Python as it goes, which lets other threads run."""
    if len(text) < LARGE_BYTES:
        return json.loads(text)
    return json.loads(text, object_hook=lambda it: it, parse_int=lambda it: int(it), parse_float=lambda it: float(it))


@dataclass(frozen=True)
class Request:
    method: str
    url: str
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    query: Mapping[str, str] = field(default_factory=dict)
    json: Any = None
    form: Mapping[str, str] | None = field(default=None, repr=False)
    confidential: bool = False
    """The answer may hold a secret or other users' data, so it is never logged, even as an error."""
    logged_as: str | None = None
    """What to log in place of a URL that may itself name another user's booking."""
    prepares: bool = False
    """A write that books, changes and cancels nothing by itself, such as a hold. A `Refusal` may still follow it."""


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    content: bytes = field(repr=False)

    @classmethod
    def of(cls, body: Any, status: int = 200) -> "Response":
        """A JSON answer, for a stand-in."""
        return cls(status, {"content-type": "application/json"}, json.dumps(body).encode())

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    def json(self) -> Any:
        return read_json(self.content)


class Http(Protocol):
    """Logs every exchange, and never retries. Raises `ProviderError` when no answer comes."""

    async def read(self, request: Request) -> Response:
        """Send a request that changes nothing, whatever its method."""

    async def write(self, request: Request) -> Response:
        """Send a request that changes something. Refused outside a confirmed `Mutation.send`."""


class Vault(Protocol):
    """Encrypted storage for tokens. What is in it is scrubbed from the log."""

    def get(self, name: str) -> str | None: ...

    def put(self, name: str, secret: str, expires_at: datetime) -> None: ...


@dataclass(frozen=True)
class Call(Generic[A]):
    account: A
    values: Values
    http: Http
    vault: Vault
    """The provider account's, shared by all users."""
    users_vault: Vault
    """The calling user's own."""
    now: datetime
    booking: Booking | None = None
    """The booking that the call is about, once there is one."""

    @property
    def own_key(self) -> str | None:
        """The user's own key for the provider, if they have given one."""
        return self.users_vault.get(OWN_KEY)

    @property
    def booked(self) -> Booking:
        if self.booking is None:
            raise Refusal(Failure.INVALID, "Nothing is booked")
        return self.booking


@dataclass(frozen=True)
class Attempt:
    """One confirmed try at a write."""

    key: str
    """Unique and opaque. Give it to the provider, so that the write can be found again."""
    started_at: datetime
    checkpoints: Mapping[str, JsonValue]
    checkpoint: Callable[[str, JsonValue], None]
    """Durably note progress between two writes, for `Mutation.look_up` to start from."""
