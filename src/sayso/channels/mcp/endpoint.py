"""Who may reach /mcp. All of it is checked before the SDK is loaded or the body is read."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import Receive, Scope, Send

from sayso.agent.reasoner import Tool
from sayso.channels.bodies import read_body, replaying
from sayso.channels.mcp import addresses, tokens
from sayso.scaffold.deps import Deps
from sayso.store import AsyncStore

LARGEST_REQUEST_BYTES = 256 * 1024


@dataclass(frozen=True)
class Endpoint:
    deps: Deps
    store: AsyncStore
    tools: Sequence[Tool]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        site = addresses.site_of(self.deps.public_url, request.headers)
        user = await self._admit(request.headers, site) if site else PlainTextResponse(addresses.WRONG_HOST, 421)
        if isinstance(user, Response):
            await user(scope, receive, send)
            return
        body = await read_body(request, LARGEST_REQUEST_BYTES)
        # The SDK takes a second to load, which must not hold up bookings.
        await asyncio.to_thread(import_module, "sayso.channels.mcp.server")
        from sayso.channels.mcp import server

        answering = server.server_for(self.deps, self.store, self.tools, user, site)
        await server.answer_request(answering, scope, replaying(body, receive), send)

    async def _admit(self, headers: Headers, site: str) -> str | Response:
        if not all(addresses.is_ours(origin, self.deps.public_url) for origin in headers.getlist("origin")):
            return PlainTextResponse("Pages from that origin may not call Sayso.", 403)
        authorization = headers.get("authorization", "")
        user = await self.store.read(tokens.bearer, authorization, site, self.deps.clock())
        return user or _challenge(site, had_a_token=bool(authorization))


def _challenge(site: str, *, had_a_token: bool) -> Response:
    """Refuse a request, and tell the host where it can sign in."""
    parts = ['realm="sayso"']
    if had_a_token:
        parts.append('error="invalid_token"')
    if addresses.has_oauth(site):
        parts.append(f'resource_metadata="{site}{addresses.RESOURCE_METADATA}"')
    header = {"WWW-Authenticate": f"Bearer {', '.join(parts)}"}
    return PlainTextResponse("Send a current token, as Authorization: Bearer TOKEN.", 401, header)
