"""Servers for the client to meet, on this machine."""

import asyncio
import json
import socket
import sys
from contextlib import asynccontextmanager

import uvicorn

from tests.channels.web.site import until
from tests.outside import odd_server


class Odd:
    """The folder of one `odd_server`."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        self.command = [sys.executable, "-S", odd_server.__file__, str(folder)]

    def table(self, **more):
        return {"command": self.command, "users": ["*"], **more}

    def lists(self, *tools):
        (self.folder / "tools.json").write_text(json.dumps(tools))

    def be(self, how):
        (self.folder / how).touch()

    @property
    def calls(self):
        noted = self.folder / "calls"
        return noted.read_text().split() if noted.exists() else []


@asynccontextmanager
async def on_loopback(app_at):
    """Serve the app that `app_at` builds for a base URL, and give that URL."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = uvicorn.Server(uvicorn.Config(app_at(url), log_config=None, timeout_graceful_shutdown=1))
        serving = asyncio.create_task(server.serve([listener]))
        await until(lambda: server.started)
        try:
            yield url
        finally:
            server.should_exit = True
            await serving


def write_settings(home, **tables):
    def value(it):
        if isinstance(it, dict):
            return "{" + ", ".join(f"{name} = {value(part)}" for name, part in it.items()) + "}"
        return json.dumps(it)

    home.mkdir(exist_ok=True)
    lines = []
    for server, table in tables.items():
        lines += [f"[tools.{server}]", *(f"{name} = {value(it)}" for name, it in table.items())]
    (home / "sayso.toml").write_text("\n".join(lines))
