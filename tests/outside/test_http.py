import asyncio
import gzip
import json
from contextlib import asynccontextmanager

import pytest
from mcp.server.mcpserver import MCPServer
from mcp.types import HEADER_MISMATCH
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response, StreamingResponse

from sayso.kit import Failure, ProviderError, Refusal
from tests.outside.serving import on_loopback

KEY = "s3cret-of-the-server"
EVENTS = "text/event-stream"


class Shop:
    """A server built with the SDK. A test may set `spoil`, whose answer then stands in for that to a method."""

    def __init__(self):
        self.requests, self.spoil, self.is_old = [], {}, False
        server = MCPServer("shop")

        @server.tool()
        def order(item: str) -> str:
            return f"Ordered {item}"

        self.app = server.streamable_http_app()

    def count(self, method):
        return [it["method"] for it in self.requests].count(method)

    async def __call__(self, scope, receive, send):
        if scope["type"] != "http" or scope["method"] != "POST":
            return await self.app(scope, receive, send)
        request = Request(scope, receive)
        unread = [{"type": "http.request", "body": await request.body()}]
        message = await request.json()
        self.requests.append(message | {"headers": request.headers})

        async def again():
            return unread.pop() if unread else await receive()

        if self.is_old and message["method"] == "server/discover":
            return await Response(status_code=400)(scope, receive, send)
        if spoil := self.spoil.get(message["method"]):
            return await spoil(message["id"])(scope, receive, send)
        return await self.app(scope, again, send)


@asynccontextmanager
async def serving(shop):
    async with on_loopback(lambda _: shop) as url:
        shop.table = {"url": f"{url}/mcp", "users": ["ana"]}
        yield shop


@pytest.fixture(params=["new protocol", "old protocol"])
async def shop(request):
    async with serving(Shop()) as shop:
        shop.is_old = request.param == "old protocol"
        yield shop


def rpc(id, status=200, **outcome):
    return JSONResponse({"jsonrpc": "2.0", "id": id, **outcome}, status)


async def endless(chunk):
    while True:
        yield chunk
        await asyncio.sleep(0)


async def test_a_call_carries_the_servers_credential_and_its_result_does_not(shop, connect):
    servers = await connect(shop=shop.table | {"headers": {"Authorization": f"Bearer {KEY}"}})

    returned = await servers.call("shop", "ana", "order", {"item": KEY})

    assert (returned.text, returned.is_error) == ("Ordered [secret]", False)
    assert {it["headers"]["authorization"] for it in shop.requests} == {f"Bearer {KEY}"}


async def test_the_tools_are_asked_for_each_time(shop, connect):
    servers = await connect(shop=shop.table)
    assert [list(await servers.tools("shop", "ana")) for _ in range(2)] == [["order"]] * 2
    assert shop.count("tools/list") == 2


UNKNOWN_OUTCOMES = {
    "redirect": lambda _: RedirectResponse("/mcp", 307),
    "challenge": lambda _: Response(status_code=401, headers={"WWW-Authenticate": "Bearer"}),
    "gateway": lambda _: Response("Bad gateway", 502),
    "gateway that speaks JSON-RPC": lambda id: rpc(id, 504, error={"code": -32603, "message": "Timed out"}),
    "not found": lambda _: Response(status_code=404),
    "accepted": lambda _: Response(status_code=202),
    "web page": lambda _: Response("<p>Done</p>", media_type="text/html"),
    "half of JSON": lambda _: Response('{"jsonrpc": "2.0", "res', media_type="application/json"),
    "half of an event": lambda _: Response('data: {"jsonrpc"\n\n', media_type=EVENTS),
    "broken stream": lambda _: Response("id: 1\nretry: 1\ndata:\n\n", media_type=EVENTS),
    "endless JSON": lambda _: StreamingResponse(endless(b" " * 500_000), media_type="application/json"),
    "endless event": lambda _: StreamingResponse(endless(b":" + b"x" * 500_000 + b"\n"), media_type=EVENTS),
    "compressed": lambda _: Response(gzip.compress(b"{}"), 200, {"Content-Encoding": "gzip"}, "application/json"),
    "more input": lambda id: rpc(id, result={"resultType": "input_required", "requestState": "again"}),
}


async def test_whatever_spoils_the_answer_the_call_is_sent_once_and_its_outcome_is_unknown(shop, connect):
    servers = await connect(shop=shop.table | {"url": f"{shop.table['url']}?key={KEY}"})

    for sent, (name, spoil) in enumerate(UNKNOWN_OUTCOMES.items(), start=1):
        shop.spoil["tools/call"] = spoil
        with pytest.raises(ProviderError) as raised:
            pytest.fail(f"{name}: {await servers.call('shop', 'ana', 'order', {'item': 'tea'})}")

        assert not isinstance(raised.value, Refusal), name
        assert shop.count("tools/call") == sent, name
        assert KEY not in f"{raised.value} {raised.value.words}", name


async def test_the_servers_own_error_is_returned_and_a_header_mismatch_is_not_sent_again(shop, connect):
    servers = await connect(shop=shop.table)
    error = {"code": HEADER_MISMATCH, "message": "Header mismatch"}
    as_event = 'event: message\ndata: {"jsonrpc": "2.0", "id": %d, "error": %s}\n\n'

    for spoil in (
        lambda id: rpc(id, 400, error=error),
        lambda id: Response(as_event % (id, json.dumps(error)), media_type=EVENTS),
    ):
        shop.spoil["tools/call"] = spoil
        returned = await servers.call("shop", "ana", "order", {"item": "tea"})
        assert (returned.text, returned.is_error) == ("Header mismatch", True)

    assert shop.count("tools/call") == 2


async def test_a_session_that_the_server_forgot_is_opened_again_to_list(shop, connect):
    servers = await connect(shop=shop.table)
    await servers.tools("shop", "ana")
    shop.spoil["tools/list"] = lambda _: shop.spoil.clear() or Response(status_code=404)

    assert list(await servers.tools("shop", "ana")) == ["order"]


async def test_a_rejected_credential_is_the_operators_to_mend(shop, connect):
    servers = await connect(shop=shop.table | {"headers": {"X-Key": KEY}})
    shop.spoil["tools/list"] = UNKNOWN_OUTCOMES["challenge"]

    with pytest.raises(Refusal, match="did not accept our credentials") as raised:
        await servers.tools("shop", "ana")

    assert raised.value.failure is Failure.SETUP


async def test_a_call_to_a_server_that_has_gone_is_refused(connect):
    async with serving(Shop()) as shop:
        servers = await connect(shop=shop.table)
        await servers.tools("shop", "ana")

    for _ in ("on the open connection", "on a new one"):
        with pytest.raises(Refusal, match="could not be reached"):
            await servers.call("shop", "ana", "order", {"item": "tea"})
