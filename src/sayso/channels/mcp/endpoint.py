"""Who may reach /mcp. All of it is checked before the SDK is loaded or the body is read."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import Message, Receive, Scope, Send

from sayso.agent.reasoner import Tool
from sayso.channels.bodies import read_body
from sayso.channels.mcp import tokens
from sayso.scaffold.deps import Deps
from sayso.store import AsyncStore

LARGEST_REQUEST_BYTES = 256 * 1024

_ORIGIN = re.compile(r"(https?)://([^/:@\[\]]+|\[[0-9a-f:.]+\])(?::([0-9]{1,5}))?")
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_DEFAULT_PORTS = {"http": 80, "https": 443}
_CHALLENGE = {"WWW-Authenticate": 'Bearer realm="sayso"'}


@dataclass(frozen=True)
class Endpoint:
    deps: Deps
    store: AsyncStore
    tools: Sequence[Tool]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        user = await self._admit(request.headers)
        if isinstance(user, Response):
            await user(scope, receive, send)
            return
        body = await read_body(request, LARGEST_REQUEST_BYTES)
        # The SDK takes a second to load, which must not hold up bookings.
        await asyncio.to_thread(import_module, "sayso.channels.mcp.server")
        from sayso.channels.mcp import server

        await server.answer_request(self.deps, self.store, self.tools, user, scope, _replaying(body, receive), send)

    async def _admit(self, headers: Headers) -> str | Response:
        public = "/".join((self.deps.public_url or "").split("/")[:3])
        scheme = public.partition(":")[0] or "http"
        hosts = headers.getlist("host")
        if len(hosts) != 1 or not _is_ours(f"{scheme}://{hosts[0]}", public):
            return PlainTextResponse("Sayso answers only at loopback and at SAYSO_PUBLIC_URL.", 421)
        if not all(_is_ours(origin, public) for origin in headers.getlist("origin")):
            return PlainTextResponse("Pages from that origin may not call Sayso.", 403)
        user = await self.store.read(tokens.bearer, headers.get("authorization", ""))
        return user or PlainTextResponse("Send a current token, as Authorization: Bearer TOKEN.", 401, _CHALLENGE)


def _is_ours(origin: str, public: str) -> bool:
    parts = _parts(origin)
    return parts is not None and (parts[1] in _LOOPBACK or parts == _parts(public))


def _parts(origin: str) -> tuple[str, str, int] | None:
    found = _ORIGIN.fullmatch(origin.lower())
    return (found[1], found[2], int(found[3] or _DEFAULT_PORTS[found[1]])) if found else None


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
