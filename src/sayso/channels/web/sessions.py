"""A browser's cookie, and the token that shows a form to have come from our own page."""

import hmac
import secrets
from datetime import timedelta

from starlette.requests import Request
from starlette.responses import Response

from sayso.scaffold.deps import Deps
from sayso.store import AsyncStore, Store

CHANNEL = "web"
LIFE = timedelta(days=30)
_COOKIE = "sayso"
_TIME_TO_TAP_AGAIN = timedelta(minutes=10)


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def secret_in(deps: Deps, request: Request) -> str:
    return cookie_in(deps, request, _COOKIE)


def cookie_in(deps: Deps, request: Request, name: str) -> str:
    return request.cookies.get(_prefixed(deps, name), "")


async def owner(store: AsyncStore, secret: str) -> str | None:
    return await store.read(lambda it: it.identities.owner(CHANNEL, secret)) if secret else None


def token_for(secret: str) -> str:
    return hmac.digest(secret.encode(errors="replace"), b"form", "sha256").hex()


def secret_for_link(store: Store, code: str, token: str) -> str:
    """Return the secret that an invitation gives the browser with this form token. Each tap gets the same one."""
    return store.identities.secret_from(f"{code} {token}")


def just_signed_in(store: Store, secret: str) -> str | None:
    """Return the user that a secret signs in, if it was made so lately that its browser may still be asking for it."""
    return store.identities.owner(CHANNEL, secret, lasting=LIFE - _TIME_TO_TAP_AGAIN)


def end(store: Store, secret: str) -> None:
    store.identities.take(CHANNEL, secret)


def set_secret(deps: Deps, response: Response, secret: str) -> Response:
    return set_cookie(deps, response, _COOKIE, secret, LIFE)


def set_cookie(deps: Deps, response: Response, name: str, value: str, life: timedelta = timedelta()) -> Response:
    """Set a cookie or, with an empty value, clear it."""
    seconds = int(life.total_seconds()) if value else 0
    response.set_cookie(_prefixed(deps, name), value, seconds, secure=_is_https(deps), httponly=True, samesite="lax")
    return response


def _prefixed(deps: Deps, name: str) -> str:
    return f"__Host-{name}" if _is_https(deps) else name  # the prefix keeps a sibling domain from planting one


def _is_https(deps: Deps) -> bool:
    return (deps.public_url or "").lower().startswith("https:")
