"""The official MCP client signs in to a real server, and the user does their part in Chromium."""

import asyncio
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import httpx2
import pytest
from mcp import Client
from mcp.client.oauth import InMemoryOAuthStore, OAuthApp, issuer_hash
from mcp.client.streamable_http import streamable_http_client
from playwright.async_api import expect

from sayso.channels.mcp.oauth.tokens import ACCESS_LIFE
from sayso.scaffold.inbound import invitations
from tests.channels.mcp.connecting import connector
from tests.channels.web.browsing import PHONE, faults_of, signed_in

NAME = "<b>Helper</b> \u202e" + "W" * 60


@pytest.fixture
async def site(rig):
    async with connector(rig) as site:
        yield site


@asynccontextmanager
async def another_site():
    """Serve an assistant's pages. To a browser, localhost and 127.0.0.1 are different sites."""
    pages = {}

    async def answer(reader, writer):
        path = (await reader.read(65536)).decode().partition(" ")[2].partition(" ")[0].partition("?")[0]
        writer.write(f"HTTP/1.0 {pages.get(path, '404 -')}\r\n\r\n".encode())
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
        yield server.sockets[0].getsockname()[1], pages


def html(body):
    return f"200 OK\r\nContent-Type: text/html\r\n\r\n{body}"


@pytest.mark.parametrize("is_signed_in", [True, False])
async def test_the_official_client_signs_in_and_proposes_a_ride_that_only_a_press_books(served, browser, is_signed_in):
    rig, faults, url = served.rig, [], f"{served.url}/mcp"
    page = await (signed_in(served, browser) if is_signed_in else browser.new_page(viewport=PHONE))
    ana = await rig.user(sample=False)
    await ana.connection.send("/sample")
    await ana.listen()

    async def sign_in_and_allow(auth, challenge):
        pending = await auth.start_authorization(session_id="tab", challenge=challenge)
        pages["/"] = html(f'<a href="{pending.url}">Connect</a>')
        await page.goto(f"http://localhost:{port}/")
        await page.get_by_role("link", name="Connect").click()
        if not is_signed_in:
            await expect(page.get_by_role("heading")).to_have_text("Sign in to connect your assistant")
            faults.extend(await faults_of(page))
            await page.goto(f"{served.url}/join/{invitations.sign_in_code(served.store, 'ana')}")
            await page.get_by_role("button", name="Sign in as ana").click()
        await expect(page.get_by_role("main")).to_contain_text(NAME.replace("\u202e", ""))
        await expect(page.get_by_role("main")).to_contain_text(f"You will be sent to {callback}")
        faults.extend(await faults_of(page))
        async with page.expect_request(f"{callback}?*") as returned:
            await page.get_by_role("button", name="Allow").click()
        await expect(page.get_by_role("heading")).to_have_text("Connected")
        await app.finish_authorization((await returned.value).url, user_id="ana", session_id="tab")

    async with another_site() as (port, pages):
        callback = f"http://localhost:{port}/callback/{issuer_hash(served.url)}"
        pages[urlsplit(callback).path] = f"302 -\r\nLocation: http://127.0.0.1:{port}/done"
        pages["/done"] = html("<h1>Connected</h1>")
        pattern = f"http://localhost:{port}/callback/{{issuer_hash}}"
        app = OAuthApp(NAME, store=InMemoryOAuthStore(), redirect_uri=pattern, authorization_handler=sign_in_and_allow)
        async with (
            httpx2.AsyncClient(auth=app.auth(url, user_id="ana"), trust_env=False, timeout=60) as http,
            Client(streamable_http_client(url, http_client=http)) as client,
        ):
            step = (await client.call_tool("find_ride", {"then": "propose", "dropoff": "home"})).structured_content
            pages["/"] = html(f'<a href="{step["awaiting_user"]["url"]}">Your card</a>')
            await page.goto(f"http://localhost:{port}/")
            await page.get_by_role("link", name="Your card").click()
            await expect(page.locator("button.confirm")).to_be_visible()
            faults += await faults_of(page)
            assert await rig.bookings() == []

            await page.locator("button.confirm").click()
            await expect(page.get_by_text("You confirmed this card")).to_be_visible()
            reference = ana.step.booking.reference
            rig.now += ACCESS_LIFE  # the client must refresh its token
            status = (await client.call_tool("status", {})).structured_content
            await expect(page.get_by_role("main")).to_contain_text(reference)
            assert reference in str(status)
            assert (len(await rig.bookings()), served.store.state("ana").chat.channel) == (1, "test")
            faults += await faults_of(page)

    await page.goto(f"{served.url}/connections")
    faults += await faults_of(page)
    await page.get_by_role("button", name="Revoke").click()
    await expect(page.get_by_text("No assistant is connected")).to_be_visible()
    assert faults == []
