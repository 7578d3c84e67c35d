"""One request that has passed the guard."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from pydantic import JsonValue
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from sayso.channels.web.sessions import CHANNEL
from sayso.core.entries import FormSent, ToolCall
from sayso.resolve.times.zones import known_zones
from sayso.scaffold.deps import Deps
from sayso.scaffold.inbound import tool_calls
from sayso.scaffold.inbound.connection import Connection
from sayso.scaffold.inbound.inbox import Route
from sayso.store import AsyncStore, Store

_MOST_DIGITS = 15


class RefusedError(Exception):
    """The message says why, in a sentence for the user."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


def not_found() -> RefusedError:
    """Make a 404 that names nothing, so that another user's id reads like one that never existed."""
    return RefusedError(404, "There is nothing of yours at this address.")


def to_the_latest_message() -> Response:
    return RedirectResponse("/#latest", 303)


@dataclass(frozen=True)
class Visit:
    deps: Deps
    store: AsyncStore
    request: Request
    secret: str = ""
    user: str = ""
    """Empty only on a public route."""
    given: QueryParams = field(default_factory=QueryParams)
    """A POST's form, or a GET's query."""

    @property
    def connection(self) -> Connection:
        return Connection(self.store, self.user, Route(CHANNEL))

    @property
    def wants_a_page(self) -> bool:
        """Say whether the browser expects a page in answer. A request from our script does not."""
        return "text/html" in self.request.headers.get("accept", "")

    @property
    def browser_zone(self) -> str | None:
        """Return the time zone that our script has reported, in which a page says when things happened."""
        zone = self.request.cookies.get("sayso-zone")
        return zone if zone and zone in known_zones() else None

    @property
    def site(self) -> str:
        """Return the address at which this server is reached, with no slash at its end."""
        return (self.deps.public_url or str(self.request.base_url)).rstrip("/")

    def text(self, name: str) -> str:
        return self.given.get(name, "").replace("\r\n", "\n")

    def number(self, name: str) -> int:
        digits = self.text(name) or "0"
        if not (digits.isascii() and digits.isdecimal() and len(digits) <= _MOST_DIGITS):
            raise RefusedError(400, f'"{name}" must be a whole number.')
        return int(digits)

    async def call_tool(self, call: ToolCall, *, seconds: int, if_slow: str) -> dict[str, JsonValue]:
        """Make the tool call that a form stands for, and wait this long for its result."""
        try:
            async with asyncio.timeout(seconds):
                return await tool_calls.call_tool(self.connection.store, FormSent(host="the web app", call=call))
        except TimeoutError:
            raise RefusedError(504, if_slow) from None

    def back_to_the_chat(self) -> Response:
        return to_the_latest_message() if self.wants_a_page else Response(status_code=204)


Handler = Callable[[Visit], Awaitable[Response]]


def reading(page: Callable[[Store, Visit], Response]) -> Handler:
    """Make a handler of a page that only reads. It is read and drawn as one job, off the event loop."""
    return lambda visit: visit.store.read(page, visit)
