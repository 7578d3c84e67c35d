"""The OAuth routes, which anyone may call. A request's host and size are checked before the SDK is loaded."""

import asyncio
from dataclasses import dataclass
from importlib import import_module

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from sayso.channels.bodies import BodyError, read_body, replaying
from sayso.channels.mcp import addresses
from sayso.scaffold.deps import Deps
from sayso.store import AsyncStore

LARGEST_REQUEST_BYTES = 16 * 1024

_MOST_FIELDS = 50
_NO_OAUTH = "To sign in by OAuth, SAYSO_PUBLIC_URL must be an https:// address with no path."


def routes(deps: Deps, store: AsyncStore) -> list[Route]:
    methods = {
        addresses.RESOURCE_METADATA: ["GET", "OPTIONS"],
        addresses.SERVER_METADATA: ["GET", "OPTIONS"],
        "/authorize": ["GET", "POST"],
        **{path: ["POST", "OPTIONS"] for path in ("/register", "/token", "/revoke")},
    }
    return [Route(path, _Endpoint(deps, store, path), methods=allowed) for path, allowed in methods.items()]


@dataclass(frozen=True)
class _Endpoint:
    deps: Deps
    store: AsyncStore
    path: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        site = addresses.site_of(self.deps.public_url, request.headers)
        if site is None or not addresses.has_oauth(site):
            refusal = PlainTextResponse(_NO_OAUTH, 404) if site else PlainTextResponse(addresses.WRONG_HOST, 421)
            await refusal(scope, receive, send)
            return
        try:
            body = await read_body(request, LARGEST_REQUEST_BYTES)
            form = self._form_in(request, body)
        except BodyError as error:
            await self._refusal(error)(scope, receive, send)
            return
        # The SDK takes a second to load, which must not hold up bookings.
        await asyncio.to_thread(import_module, "sayso.channels.mcp.oauth.sdk_routes")
        from sayso.channels.mcp.oauth import provider, sdk_routes

        app = sdk_routes.app_at(self.path, provider.Provider(self.deps, self.store, site, form))
        await app(scope, replaying(body, receive), send)

    def _form_in(self, request: Request, body: bytes) -> QueryParams:
        """Take only a form that we and the SDK are sure to read alike."""
        if request.method != "POST" or self.path == "/register":
            return QueryParams()
        kind = request.headers.get("content-type", "").partition(";")[0].strip()
        if kind != "application/x-www-form-urlencoded" or not body.isascii() or b";" in body:
            raise BodyError(400, "The body must be a URL-encoded form.")
        form = QueryParams(body)
        if len(form) > _MOST_FIELDS or len(form) != len(form.multi_items()):
            raise BodyError(400, f"A form has at most {_MOST_FIELDS} parameters, and none twice.")
        return form

    def _refusal(self, error: BodyError) -> Response:
        code = "invalid_client_metadata" if self.path == "/register" else "invalid_request"
        return JSONResponse({"error": code, "error_description": str(error)}, error.status)
