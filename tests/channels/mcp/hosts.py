"""A host: the official client, talking HTTP to the real server over the rig."""

import asyncio
import json
from contextlib import asynccontextmanager

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from sayso.channels import mcp
from sayso.service.runner import runner_for
from sayso.service.server import create_server

GENERATIONS = {"auto": "2026-07-28", "legacy": "2025-11-25"}
LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


def http(rig, token=None, url="http://127.0.0.1:8800"):
    service = mcp.service(rig.app.deps, rig.app.store, rig.app.agent.toolbox.tools)
    server = create_server(rig.app, runner_for(rig.app, rig.settings), [service])
    headers = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    return httpx2.AsyncClient(transport=httpx2.ASGITransport(server), base_url=url, headers=headers)


@asynccontextmanager
async def host_of(rig, user, mode="auto"):
    async with (
        http(rig, mcp.issue_token(rig.store, user)) as web,
        Client(streamable_http_client("http://127.0.0.1:8800/mcp", http_client=web), mode=mode) as client,
    ):
        assert client.protocol_version == GENERATIONS[mode]
        yield Host(rig, user, client)


class Host:
    def __init__(self, rig, user, client):
        self.rig, self.user, self.client = rig, user, client
        self.heard = ""
        """Every result so far."""

    async def call(self, name, /, **arguments):
        result = await working(self.rig, self.user, self.client.call_tool(name, arguments))
        self.heard += result.model_dump_json()
        assert json.loads(result.content[0].text) == result.structured_content
        assert result.is_error == ("error" in result.structured_content)
        return result.structured_content

    async def steps(self):
        return [step for plan in (await self.call("status")).get("plans", []) for step in plan["steps"]]


async def working(rig, user, request):
    """Takes the user's turns, as a runner would, until the request has its answer."""
    answer = asyncio.ensure_future(request)
    async with asyncio.timeout(60):
        while not (await asyncio.wait([answer], timeout=0.002))[0]:
            await rig.app.handle_inbox(user)
    return answer.result()
