"""A host that signs in by OAuth one request at a time, so that a test can get any of them wrong."""

import base64
import hashlib
import secrets
from contextlib import asynccontextmanager
from urllib.parse import parse_qsl, urlsplit

import httpx2

from sayso.channels import mcp
from sayso.service.server import create_server
from tests.channels.mcp.hosts import LIST_TOOLS
from tests.channels.web.site import Site

CALLBACK = "https://assistant.example/callback"


@asynccontextmanager
async def connector(rig):
    """Give the web app and /mcp on one server, with the real runner."""
    site = Site(rig)
    service = mcp.service(rig.app.deps, rig.app.store, rig.app.agent.toolbox.tools)
    site.server = create_server(rig.app, site.runner, [site.service, service])
    site.transport = httpx2.ASGITransport(site.server)
    async with site.runner.running():
        yield site


def query_of(address):
    return dict(parse_qsl(urlsplit(address).query))


def error_in(response):
    return response.status_code, response.json()["error"]


class Assistant:
    def __init__(self, site):
        self.at(site)
        self.verifier, self.credentials, self.tokens = secrets.token_urlsafe(32), {}, {}

    def at(self, site):
        self.http = httpx2.AsyncClient(transport=site.transport, base_url=site.url, timeout=60)
        self.resource = f"{site.url}/mcp"
        return self

    async def register(self, **changes):
        metadata = {"client_name": "Helper", "redirect_uris": [CALLBACK], "token_endpoint_auth_method": "none"}
        response = await self.http.post("/register", json=metadata | changes)
        if response.status_code == 201:
            self.credentials = {
                name: it for name, it in response.json().items() if name in ("client_id", "client_secret")
            }
        return response

    async def authorize(self, **changes):
        if not self.credentials:
            await self.register()
        challenge = base64.urlsafe_b64encode(hashlib.sha256(self.verifier.encode()).digest()).decode().rstrip("=")
        asked = {
            "client_id": self.credentials["client_id"],
            "response_type": "code",
            "redirect_uri": CALLBACK,
            "code_challenge": challenge,
            "code_challenge_method": "S256",
            "state": "a b&c",
            "resource": self.resource,
        }
        return await self.http.get("/authorize", params={k: v for k, v in (asked | changes).items() if v is not None})

    async def consent_page(self, **changes):
        return (await self.authorize(**changes)).headers["location"]

    async def answered(self, visitor, answer="allow", **changes):
        page = await self.consent_page(**changes)
        assert (await visitor.open(page)).status_code == 200
        return await visitor.post("/connect", answer=answer, **query_of(page))

    async def code_from(self, visitor, **changes):
        return query_of((await self.answered(visitor, **changes)).headers["location"])["code"]

    async def exchange(self, code, **changes):
        form = {"code": code, "code_verifier": self.verifier, "redirect_uri": CALLBACK}
        return await self._token("authorization_code", form | changes)

    async def connect(self, visitor):
        assert (await self.exchange(await self.code_from(visitor))).status_code == 200
        return self

    async def refresh(self, **changes):
        return await self._token("refresh_token", {"refresh_token": self.tokens["refresh_token"]} | changes)

    async def revoke(self, token):
        return await self.http.post("/revoke", data={"token": token, **self.credentials})

    async def post(self, message, token=None):
        headers = {"Accept": "application/json, text/event-stream"}
        headers["Authorization"] = f"Bearer {token or self.tokens['access_token']}"
        return await self.http.post("/mcp", json=message, headers=headers)

    async def gets_in(self, token=None):
        return {200: True, 401: False}[(await self.post(LIST_TOOLS, token)).status_code]

    async def call(self, name, /, **arguments):
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        return (await self.post(message)).json()["result"]["structuredContent"]

    async def _token(self, grant, form):
        form = {"grant_type": grant, "resource": self.resource, **self.credentials, **form}
        response = await self.http.post("/token", data={name: it for name, it in form.items() if it is not None})
        if response.status_code == 200:
            self.tokens = response.json()
        return response
