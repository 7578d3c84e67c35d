"""The protocol, in both its generations. It imports the SDK, and so is loaded late."""

import json
from collections.abc import AsyncIterator, Sequence
from functools import cache
from importlib import metadata, resources
from typing import Any, BinaryIO, cast

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from sayso.agent import guide
from sayso.agent.reasoner import Tool
from sayso.channels.mcp import calls
from sayso.channels.pipe.reading import next_line
from sayso.scaffold.deps import Deps
from sayso.store import AsyncStore

_READ_ONLY = frozenset({"status", "look", "recall", "resolve_place"})
_NO_PROVIDER = frozenset({"status", "look", "recall", "forget"})


async def answer_request(server: Server[Any], scope: Scope, receive: Receive, send: Send) -> None:
    """Each request has a server of its own, so nothing in the SDK is shared between users."""
    manager = StreamableHTTPSessionManager(server, stateless=True, json_response=True)
    async with manager.run():
        await manager.handle_request(scope, receive, send)


async def answer_stdio(deps: Deps, store: AsyncStore, tools: Sequence[Tool], user: str, source: BinaryIO) -> None:
    """Until the input ends."""
    server = server_for(deps, store, tools, user, deps.public_url)
    # The SDK only iterates over its input. Its own reader takes lines of any length, and cannot be cancelled.
    async with stdio_server(stdin=cast(Any, _lines(source))) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def server_for(deps: Deps, store: AsyncStore, tools: Sequence[Tool], user: str, site: str | None) -> Server[Any]:
    """Make one user's server. Its results link to cards at `site`, the web app's address, if that is known."""

    async def list_tools(_context: object, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(tool) for tool in calls.offered(tools)])

    async def call_tool(_context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        result = await calls.answer(deps, store, tools, user, params.name, params.arguments or {}, site)
        text = types.TextContent(type="text", text=json.dumps(result, ensure_ascii=False))
        return types.CallToolResult(content=[text], structured_content=result, is_error="error" in result)

    return Server(
        "sayso", version=_version(), instructions=_instructions(), on_list_tools=list_tools, on_call_tool=call_tool
    )


def _listed(tool: Tool) -> types.Tool:
    """No tool can book, cancel or delete, since each of those takes the user's own confirmation."""
    tool = guide.explained(tool)
    hints = types.ToolAnnotations(
        read_only_hint=tool.name in _READ_ONLY, destructive_hint=False, open_world_hint=tool.name not in _NO_PROVIDER
    )
    return types.Tool(name=tool.name, description=tool.description, input_schema=tool.parameters, annotations=hints)


async def _lines(source: BinaryIO) -> AsyncIterator[str]:
    while line := await next_line(source):
        yield line.decode(errors="replace")


@cache
def _version() -> str:
    return metadata.version("sayso")


@cache
def _instructions() -> str:
    return resources.files("sayso.channels.mcp").joinpath("instructions.md").read_text(encoding="utf-8")
