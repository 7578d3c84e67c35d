"""A browser's cookie, and the token that shows a form to have come from our own page."""

import hmac
import secrets
from datetime import timedelta

from starlette.requests import Request
from starlette.responses import Response

from sayso.scaffold.deps import World

CHANNEL = "web"
LIFE = timedelta(days=30)


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def secret_in(world: World, request: Request) -> str:
    return request.cookies.get(_cookie(world), "")


def owner(world: World, secret: str) -> str | None:
    return world.store.identities.owner(CHANNEL, secret) if secret else None


def token_for(secret: str) -> str:
    return hmac.digest(secret.encode(errors="replace"), b"form", "sha256").hex()


def begin(world: World, user: str) -> str:
    secret = new_secret()
    world.store.identities.bind(CHANNEL, secret, user, LIFE)
    return secret


def end(world: World, secret: str) -> None:
    world.store.identities.take(CHANNEL, secret)


def set_cookie(world: World, response: Response, secret: str) -> Response:
    """An empty secret clears it."""
    seconds = int(LIFE.total_seconds()) if secret else 0
    response.set_cookie(_cookie(world), secret, seconds, secure=_is_https(world), httponly=True, samesite="lax")
    return response


def _cookie(world: World) -> str:
    return "__Host-sayso" if _is_https(world) else "sayso"  # the prefix keeps a sibling domain from planting one


def _is_https(world: World) -> bool:
    return (world.public_url or "").lower().startswith("https:")
