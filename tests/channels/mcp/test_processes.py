"""As real processes."""

import json
import signal
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

import sayso
from tests.cli.driving import PATIENCE_SECONDS, Sayso

pytestmark = pytest.mark.processes

SERVE = """
from sayso.cli import mcp, process
with process.well_behaved():
    mcp.serve_stdio("ana")
"""


async def test_a_host_on_stdio_proposes_and_the_user_confirms_from_another_process(tmp_path, monkeypatch):
    monkeypatch.setenv("SAYSO_EMBEDDING_MODEL", "off")
    command = StdioServerParameters(command=sys.executable, args=["-c", SERVE], env=Sayso(tmp_path).env)
    async with Client(command, read_timeout_seconds=PATIENCE_SECONDS) as client, sayso.Sayso(tmp_path) as app:
        chat = await app.conversation("ana")
        await chat.send("/sample")
        await client.call_tool("find_ride", {"then": "propose", "dropoff": "home"})
        async for message in chat.messages(until_idle=True):
            if message.proposal:
                await chat.press(message.actions[0].id)
        (plan,) = (await client.call_tool("status", {})).structured_content["plans"]
        assert plan["steps"][0]["booking"]["reference"]


def test_stdout_holds_only_answers_and_a_signal_ends_it_quietly(tmp_path):
    command = Sayso(tmp_path)
    command.command = (sys.executable, "-c", SERVE)
    server = command.start()
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    try:
        request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})
        server.stdin.write(b"\xff\n" + b"x" * 1_000_000 + b"\n" + request.encode() + b"\n")
        server.stdin.flush()
        answer = next(answer for answer in map(json.loads, server.stdout) if answer.get("id") == 1)
        assert answer["result"]["serverInfo"]["name"] == "sayso"
        server.send_signal(signal.SIGTERM)
        assert (server.wait(PATIENCE_SECONDS), server.stdout.read(), server.stderr.read()) == (0, b"", b"")
    finally:
        command.stop_all()


def test_the_sdk_is_not_loaded_to_turn_a_stranger_away(tmp_path):
    script = """
import asyncio, pathlib, sys, httpx2
from sayso.service import channels, runner, server, settings, wiring

async def main():
    chosen = settings.Settings(home=pathlib.Path(sys.argv[1]), embedding_model="off")
    async with wiring.open_app(chosen) as app:
        work = runner.runner_for(app, chosen)
        served = server.create_server(app, work, channels.services_for(app, chosen))
        web = httpx2.AsyncClient(transport=httpx2.ASGITransport(served), headers={"Authorization": "Bearer wrong"})
        assert (await web.post("http://localhost/mcp")).status_code == 401

asyncio.run(main())
assert "mcp" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True, timeout=PATIENCE_SECONDS)
