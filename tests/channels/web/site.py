"""The web app over the rig, with the real runner, and a visitor who uses it as a browser without scripts would."""

import asyncio
import html
import json
import re
import secrets
import socket
from contextlib import asynccontextmanager

import httpx2
import uvicorn

from sayso.channels import web
from sayso.scaffold.inbound import invitations
from sayso.service.runner import runner_for
from sayso.service.server import create_server
from tests.rig import NEW_YORK


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.005)


class Site:
    def __init__(self, rig):
        self.rig, self.store = rig, rig.store
        self.runner = runner_for(rig.app, rig.settings)
        self.runner.scheduler = rig.scheduler
        self.service = web.service(rig.app.deps, rig.app.store)
        self.server = create_server(rig.app, self.runner, [self.service])
        self.url = rig.settings.public_url or "http://127.0.0.1:8800"
        self.transport = httpx2.ASGITransport(self.server)

    @asynccontextmanager
    async def on_a_socket(self):
        """For streams and browsers, which the in-process transport cannot serve."""
        server = uvicorn.Server(uvicorn.Config(self.server, log_config=None, timeout_graceful_shutdown=1))
        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.url, self.transport = f"http://127.0.0.1:{listener.getsockname()[1]}", httpx2.AsyncHTTPTransport()
            serving = asyncio.create_task(server.serve([listener]))
            await until(lambda: server.started)
            self.connections = server.server_state.connections
            try:
                yield self
            finally:
                await self.transport.aclose()
                server.should_exit = True
                await serving

    def invitation(self, name="ana"):
        self.store.ensure_user(name, NEW_YORK.key)
        return f"/join/{invitations.invite(self.store, name)}"

    async def user(self, name="ana", *, sample=True):
        visitor, link = Visitor(self, name), self.invitation(name)
        await visitor.open(link)
        assert (await visitor.post(link)).status_code == 303
        await visitor.open()
        if sample:
            await visitor.say("/sample")
        return visitor


class Visitor:
    def __init__(self, site, name=None):
        self.site, self.name, self.token, self.shown, self.page = site, name, "", "0", ""
        headers = {"Origin": site.url, "Accept": "text/html"}
        self.http = httpx2.AsyncClient(transport=site.transport, base_url=site.url, headers=headers, timeout=60)

    async def open(self, path="/"):
        response = await self.http.get(path)
        self.page = response.text
        self.token = next(iter(re.findall(r'name="token" value="(\w+)"', self.page)), self.token)
        self.shown = next(iter(re.findall(r'name="shown" value="(\d+)"', self.page)[-1:]), self.shown)
        return response

    async def post(self, path, **fields):
        return await self.http.post(
            path, data={"token": self.token, "key": secrets.token_hex(8), "shown": self.shown, **fields}
        )

    async def settle(self):
        """Wait for the answer, load the chat, and return its last message as HTML."""
        await until(lambda: not self.site.store.unhandled(self.name))
        await self.open()
        return self.items[-1]

    async def say(self, text, *answers, **fields):
        if answers:
            self.site.rig.model.answers.extend(answers)
        assert (await self.post("/send", text=text, **fields)).status_code == 303
        return await self.settle()

    async def press(self, action):
        assert (await self.post("/press", action=action)).status_code == 303
        return await self.settle()

    async def confirm(self):
        return await self.press(buttons(await self.settle())[0])

    @asynccontextmanager
    async def listening(self, after=0):
        """Gives a function that waits for an update that passes a test."""
        async with self.http.stream("GET", f"/events?after={after}") as response:
            lines = response.aiter_lines()

            async def heard(wanted=lambda update: True):
                async for line in lines:
                    if line and wanted(update := json.loads(line.removeprefix("data: "))):
                        return update
                return None

            async with asyncio.timeout(30):
                yield heard

    @property
    def items(self):
        return re.findall(r'<li id="m\d+".*?\n</li>', self.page, re.DOTALL)

    @property
    def chat(self):
        return self.site.store.state(self.name).chat

    @property
    def plans(self):
        return list(self.site.store.plans(self.name))

    def facts(self, kind):
        return [entry.fact for entry in self.site.store.log(self.name) if entry.fact.kind == kind]


def buttons(item):
    return re.findall(r'name="action" value="([^"]+)"', item)


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())
