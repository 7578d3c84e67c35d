"""A host's request on its way to the user, and their answer on its way back. The web app draws the page between."""

from datetime import datetime, timedelta
from urllib.parse import urlencode, urlsplit

from pydantic import AwareDatetime

from sayso.channels.mcp.oauth import tokens
from sayso.core.host_connections import HostRequest
from sayso.kit import Frozen
from sayso.scaffold.deps import Deps
from sayso.store import Store, tickets
from sayso.store.keys import Key

PATH = "/connect"

_LIFE = timedelta(minutes=30)
_PURPOSE = "a request for consent"


class Asking(Frozen):
    request: HostRequest
    state: str | None
    """The host's own value, which goes back to it with the answer."""
    issuer: str
    expires_at: AwareDatetime


def page_for(key: Key, request: HostRequest, state: str | None, issuer: str, now: datetime) -> str:
    """Return the path of the consent page. It holds the request as a ticket, which names no user."""
    asking = Asking(request=request, state=state, issuer=issuer, expires_at=now + _LIFE)
    return f"{PATH}?request={tickets.issue(key, _PURPOSE, asking.model_dump_json())}"


def asked_in(store: Store, ticket: str, now: datetime) -> Asking | None:
    held = tickets.read(tickets.key_of(store), _PURPOSE, ticket)
    asking = Asking.model_validate_json(held) if held else None
    return asking if asking and now < asking.expires_at else None


def allow(store: Store, deps: Deps, user: str, asking: Asking) -> str:
    """Connect the host, and return the address that takes it its code. Raises `tokens.TooManyError`."""
    return _answer(asking, code=tokens.connect(store, deps, user, asking.request))


def deny(asking: Asking) -> str:
    return _answer(asking, error="access_denied")


def _answer(asking: Asking, **answer: str) -> str:
    redirect = urlsplit(asking.request.redirect)
    state = {} if asking.state is None else {"state": asking.state}
    added = urlencode(answer | state | {"iss": asking.issuer})
    return redirect._replace(query=f"{redirect.query}&{added}" if redirect.query else added).geturl()
