"""What every request must pass, and the headers on every answer. No route is made any other way."""

import hmac
import re
from dataclasses import replace
from ipaddress import ip_address
from urllib.parse import parse_qsl, urlsplit

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from sayso.channels.bodies import BodyError, read_body
from sayso.channels.web import pages, sessions
from sayso.channels.web.visit import Handler, RefusedError, Visit
from sayso.scaffold.deps import Deps
from sayso.scaffold.inbound.inbox import BadMessageError, FloodError
from sayso.store import AsyncStore, StoreError

_LARGEST_FORM_BYTES = 100_000  # the longest message, at twelve bytes for each escaped character
_MOST_FIELDS = 100  # nine travellers, with eight details each
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::[0-9]{1,5})?", re.ASCII)
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": f"{_POLICY}; form-action 'self'",
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",  # under no-referrer, browsers send our own forms with a null Origin
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
# Browsers hold every redirect after a form to `form-action`, even the other site's own. That site may also have opened
# us in a pop-up, which must keep its opener.
_LEADING_AWAY = _HEADERS | {"Content-Security-Policy": _POLICY, "Cross-Origin-Opener-Policy": "unsafe-none"}


def guarded(
    deps: Deps,
    store: AsyncStore,
    method: str,
    path: str,
    handler: Handler,
    *,
    public: bool = False,
    checks_its_token: bool = False,
    may_lead_away: bool = False,
) -> Route:
    """Make a route. A handler that `checks_its_token` must call `require_token` before it changes anything.

    A route `may_lead_away` if it is a step in connecting an assistant, which ends at the assistant's own site.
    """

    async def endpoint(request: Request) -> Response:
        visit = Visit(deps, store, request)
        try:
            visit = await _identified(visit)
            if not (visit.user or public):
                raise RefusedError(401, "You are not signed in.")
            visit = replace(visit, given=await _form(visit) if method == "POST" else request.query_params)
            if method == "POST" and not checks_its_token:
                require_token(visit)
            response = await handler(visit)
        except (RefusedError, BodyError) as error:
            response = pages.refusal(visit, error.status, str(error))
        except FloodError as error:
            response = pages.refusal(visit, 429, str(error))
            response.headers["Retry-After"] = "60"
        except BadMessageError as error:
            response = pages.refusal(visit, 400, str(error))
        except StoreError:
            response = pages.refusal(visit, 503, "Sayso cannot use its database just now.")
        response.headers.update(_LEADING_AWAY if may_lead_away else _HEADERS)
        return response

    return Route(path, endpoint, methods=[method])


def require_token(visit: Visit) -> None:
    """Refuse a form that was not drawn for this browser's cookie."""
    expected = sessions.token_for(visit.secret).encode()
    if not (visit.secret and hmac.compare_digest(visit.text("token").encode(), expected)):
        raise RefusedError(403, "That page is out of date, so I did nothing. Reload it, with cookies allowed.")


async def _identified(visit: Visit) -> Visit:
    if not _is_our_host(visit.deps, visit.request.headers.get("host", "")):
        raise RefusedError(421, "Sayso does not answer to this name. To use it, set SAYSO_PUBLIC_URL.")
    secret = sessions.secret_in(visit.deps, visit.request)
    return replace(visit, secret=secret, user=await sessions.owner(visit.store, secret) or "")


def _is_our_host(deps: Deps, host: str) -> bool:
    """Say whether we answer to this host. Any bare address will do, since DNS rebinding needs a name."""
    if not (parts := _HOST.fullmatch(host.lower())):
        return False
    name = parts[1] or parts[2]
    try:
        ip_address(name)
    except ValueError:
        return name in ("localhost", urlsplit(deps.public_url or "").hostname)
    return True


def _is_our_origin(visit: Visit) -> bool:
    # Behind a proxy, the host and scheme that we see may not be the browser's.
    ours = [f"{visit.request.scope['scheme']}://{visit.request.headers['host']}".lower()]
    if visit.deps.public_url:
        public = urlsplit(visit.deps.public_url.lower())
        ours.append(f"{public.scheme}://{public.netloc.removesuffix(':443' if public.scheme == 'https' else ':80')}")
    return visit.request.headers.get("origin") in ours


async def _form(visit: Visit) -> QueryParams:
    if not _is_our_origin(visit):
        raise RefusedError(403, "That did not come from Sayso's own page, so I did nothing.")
    # Only flat forms are read, so there is no nesting to bound.
    if not visit.request.headers.get("content-type", "").startswith("application/x-www-form-urlencoded"):
        raise RefusedError(415, "Only a URL-encoded form is accepted.")
    body = await read_body(visit.request, _LARGEST_FORM_BYTES)
    try:
        return QueryParams(parse_qsl(body.decode(), errors="strict", max_num_fields=_MOST_FIELDS))
    except ValueError:
        raise RefusedError(400, "That form cannot be read.") from None
