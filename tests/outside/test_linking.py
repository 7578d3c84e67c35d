"""Each user signs in to a server that wants OAuth. The server, and its sign-in, are the SDK's."""

import re
import secrets
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx2
import pytest
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import AccessToken, AuthorizationCode, RefreshToken, construct_redirect_uri
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.server.mcpserver import MCPServer
from mcp.shared.auth import OAuthToken

from sayso.kit import Failure, ProviderError, Refusal
from sayso.store.secrets import NEVER
from tests.channels.web.site import Site
from tests.outside.serving import on_loopback
from tests.rig import Rig, call
from tests.scaffold.inbound.test_access import LIVE


class Gym:
    """It signs in whoever `at_the_keyboard` names."""

    def __init__(self):
        self.clients, self.codes, self.access, self.refresh = {}, {}, {}, {}
        self.at_the_keyboard, self.calls = None, 0

    def app_at(self, url):
        auth = AuthSettings(
            issuer_url=url,
            resource_server_url=f"{url}/mcp",
            validate_token_resource=True,
            client_registration_options=ClientRegistrationOptions(enabled=True),
            revocation_options=RevocationOptions(enabled=True),
        )
        server = MCPServer("gym", auth_server_provider=self, auth=auth)

        @server.tool()
        def member() -> str:
            self.calls += 1
            return f"{get_access_token().subject} {get_access_token().token}"

        return server.streamable_http_app()

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client):
        self.clients[client.client_id] = client

    async def authorize(self, client, params):
        code = secrets.token_hex()
        given = params.model_dump(exclude={"state", "scopes"}) | {"subject": self.at_the_keyboard}
        self.codes[code] = AuthorizationCode(
            code=code, scopes=[], expires_at=2**40, client_id=client.client_id, **given
        )
        return construct_redirect_uri(str(params.redirect_uri), code=code, state=params.state)

    async def load_authorization_code(self, client, code):
        return self.codes.pop(code, None)

    async def load_refresh_token(self, client, token):
        return self.refresh.pop(token, None)

    async def load_access_token(self, token):
        return self.access.get(token)

    async def exchange_authorization_code(self, client, grant, *_):
        access, refresh = secrets.token_hex(), secrets.token_hex()
        whose = grant.model_dump(include={"client_id", "scopes", "resource", "subject"})
        self.access[access] = AccessToken(token=access, **whose)
        self.refresh[refresh] = RefreshToken(token=refresh, **whose)
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=3600)

    exchange_refresh_token = exchange_authorization_code

    async def revoke_token(self, token):
        self.access = {key: it for key, it in self.access.items() if it.subject != token.subject}


@pytest.fixture
async def world(tmp_path, database_url):
    gym = Gym()
    async with on_loopback(gym.app_at) as url:
        tools = {"gym": {"url": f"{url}/mcp", "users": ["ana", "ben"]}}
        settings = {"tools": tools, "public_url": "https://sayso.example", "database_url": database_url}
        async with Rig(tmp_path / "home", **settings) as rig:
            people = {name: await rig.user(name, sample=False) for name in ("ana", "ben", "eve")}
            async with httpx2.AsyncClient(mounts={"https://sayso.example": Site(rig).transport}) as browser:
                yield SimpleNamespace(gym=gym, rig=rig, servers=rig.app.deps.tool_servers, browser=browser, **people)


async def sign_in(world, asker, as_member):
    """Ask for a link and open it. Return the page that it ends on."""
    link = (await asker.say("/link Gym")).body.split()[-1]
    world.gym.at_the_keyboard = as_member
    return await world.browser.get(link, follow_redirects=True)


def command_on(page):
    return re.search(r"/link \w+", page.text)[0]


async def link(world, user):
    done = await user.say(command_on(await sign_in(world, user, user.name.title())))
    assert done.body == "Your gym account is linked."


async def member(world, user):
    return (await world.servers.call("gym", user, "member", {})).text


async def assert_unlinked(world, user):
    with pytest.raises(Refusal, match="/link gym") as raised:
        await world.servers.tools("gym", user)
    assert raised.value.failure is Failure.UNLINKED


@pytest.mark.both_databases
async def test_each_user_calls_as_themselves_and_their_tokens_are_under_their_own_key(world):
    await link(world, world.ana)
    assert await world.servers.names("gym", "ana") == ("member",)
    await assert_unlinked(world, "ben")
    await link(world, world.ben)

    assert [await member(world, user) for user in ("ana", "ben")] == ["Ana [secret]", "Ben [secret]"]
    store = world.rig.store
    for token in (*world.gym.access.values(), *world.gym.refresh.values()):
        owners = [it for it in ("ana", "ben") if token.token in str(store.secrets_of(it).under(""))]
        assert owners == [token.subject.lower()]
        assert token.token not in world.ana.log_text + world.ben.log_text
    assert "gym is linked." in (await world.ana.say("/link")).body


async def test_a_forwarded_link_ties_up_nobodys_account(world):
    page = await sign_in(world, world.ben, as_member="Ana")

    await assert_unlinked(world, "ben")
    assert "nor a live code of yours" in (await world.ana.say(command_on(page))).body
    assert (await world.browser.get(page.url)).status_code == 400
    assert world.gym.access == {}


async def test_a_user_who_is_not_named_cannot_link_it(world):
    assert "gym" not in (await world.eve.say("/link gym")).body
    assert world.gym.clients == {}


async def test_a_sign_in_that_comes_back_by_another_issuers_address_is_not_accepted(world):
    invitation = (await world.ana.say("/link gym")).body.split()[-1]
    back = (await world.browser.get(invitation)).headers["location"]

    page = await world.browser.get(re.sub(r"/gym/[^?]+", "/gym/another", back))

    assert "did not accept that sign-in" in (await world.ana.say(command_on(page))).body
    assert world.gym.access == {}


async def test_a_rejected_token_is_renewed_for_a_listing_but_a_call_is_never_sent_again(world):
    await link(world, world.ana)
    await world.servers.tools("gym", "ana")
    world.gym.access.clear()

    with pytest.raises(ProviderError) as raised:
        await member(world, "ana")
    assert (isinstance(raised.value, Refusal), world.gym.calls) == (False, 0)

    assert await member(world, "ana") == "Ana [secret]"


async def test_a_user_whose_tokens_were_revoked_is_asked_to_link_again(world):
    await link(world, world.ana)
    world.gym.access.clear()
    world.gym.refresh.clear()

    await assert_unlinked(world, "ana")
    await link(world, world.ana)
    assert await member(world, "ana") == "Ana [secret]"


async def test_unlinking_drops_the_tokens(world):
    await link(world, world.ana)
    await member(world, "ana")

    assert "dropped the keys to your gym account" in (await world.ana.say("/unlink gym")).body

    assert world.rig.store.secrets_of("ana").under("gym") == {}
    await assert_unlinked(world, "ana")


@pytest.mark.both_databases
async def test_of_workers_that_race_to_replace_a_token_only_one_does(rig):
    held = rig.store.secrets
    with ThreadPoolExecutor(4) as workers:
        for _ in range(5):
            old, offers = held.get("token"), [secrets.token_hex() for _ in range(4)]
            swaps = {new: workers.submit(held.swap, "token", old, new, NEVER) for new in offers}
            assert [new for new, swap in swaps.items() if swap.result()] == [held.get("token")]


async def test_a_write_waits_for_a_link_and_is_then_made_once_after_a_yes(world):
    await world.ana.say("Sign me up", call("gym__member"), "Link it first.")
    assert "/link gym" in world.rig.model.prompts[-1].rounds[-1].results[-1]["error"]
    await link(world, world.ana)

    card = await world.ana.say("Sign me up", call("gym__member"))
    assert world.gym.calls == 0
    world.gym.access.clear()  # it is renewed as the gate lists the tools
    await world.ana.press(card.actions[0], "Done.")

    assert ('It returned: "Ana [secret]"' in world.ana.heard[0].text, world.gym.calls) == (True, 1)


async def test_help_lists_linking_only_for_those_who_have_a_server_to_link(tmp_path):
    async with on_loopback(Gym().app_at) as url:
        tools = {"gym": {"url": f"{url}/mcp", "users": ["ana"]}}
        async with Rig(tmp_path / "home", tools=tools, providers={"uber": LIVE}) as rig:
            ana, eve = [await rig.user(name, sample=False) for name in ("ana", "eve")]
            hers, others = [{row.label for row in (await user.say("/help")).rows} for user in (ana, eve)]
            assert hers - others == {"/link", "/unlink"}
