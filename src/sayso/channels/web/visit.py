"""One request that has passed the guard."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from sayso.channels.web.sessions import CHANNEL
from sayso.resolve.times.zones import known_zones
from sayso.scaffold.deps import Deps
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
    """It names nothing, so that another user's id reads like one that never existed."""
    return RefusedError(404, "There is nothing of yours at this address.")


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
        """Our script does not."""
        return "text/html" in self.request.headers.get("accept", "")

    @property
    def browser_zone(self) -> str | None:
        """Return the time zone that our script has reported, in which a page says when things happened."""
        zone = self.request.cookies.get("sayso-zone")
        return zone if zone and zone in known_zones() else None

    def text(self, name: str) -> str:
        return self.given.get(name, "").replace("\r\n", "\n")

    def number(self, name: str) -> int:
        digits = self.text(name) or "0"
        if not (digits.isascii() and digits.isdecimal() and len(digits) <= _MOST_DIGITS):
            raise RefusedError(400, f'"{name}" must be a whole number.')
        return int(digits)

    def back_to_the_chat(self) -> Response:
        return RedirectResponse("/#latest", 303) if self.wants_a_page else Response(status_code=204)


Handler = Callable[[Visit], Awaitable[Response]]


def reading(page: Callable[[Store, Visit], Response]) -> Handler:
    """Make a handler of a page that only reads. It is read and drawn as one job, off the event loop."""
    return lambda visit: visit.store.read(page, visit)
