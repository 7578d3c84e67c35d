"""Signing in by OAuth: what is refused, and what ends a connection."""

import asyncio
from datetime import timedelta

import pytest
from sqlalchemy import func, select

from sayso.channels.mcp import issue_token
from sayso.channels.mcp.oauth import tokens
from sayso.cli import backup, key
from sayso.scaffold.inbound import invitations
from sayso.store import tables
from tests.channels.mcp.connecting import CALLBACK, Assistant, connector, error_in, query_of
from tests.channels.web.site import Visitor, words
from tests.rig import Rig

BAD_GRANT = (400, "invalid_grant")


@pytest.fixture
async def site(rig):
    async with connector(rig) as site:
        yield site


@pytest.fixture
async def ana(site):
    return await site.user(sample=False)


@pytest.fixture
def host(site):
    return Assistant(site)


def rows_in(store):
    return [store.database.read(select(func.count()).select_from(table)) for table in tables.metadata.sorted_tables]


@pytest.mark.parametrize("public_url", [None, "https://sayso.example"])
async def test_a_refusal_leads_to_the_metadata_and_that_to_every_route(tmp_path, public_url):
    async with Rig(tmp_path, public_url=public_url) as rig, connector(rig) as site:
        http = Assistant(site).http
        challenge = (await http.post("/mcp")).headers["www-authenticate"]
        resource = (await http.get(challenge.partition('resource_metadata="')[2].rstrip('"'))).json()
        assert (resource["resource"], resource["authorization_servers"]) == (f"{site.url}/mcp", [site.url])
        server = (await http.get("/.well-known/oauth-authorization-server")).json()
        assert (server["issuer"], server["code_challenge_methods_supported"]) == (site.url, ["S256"])
        for name in ("authorization", "token", "registration", "revocation"):
            assert (await http.post(server[f"{name}_endpoint"], data={"a": "b"})).status_code in (400, 401)
            assert (await http.post(server[f"{name}_endpoint"], headers={"Host": "other.example"})).status_code == 421


@pytest.mark.parametrize("public_url", ["http://sayso.example", "https://sayso.example/concierge"])
async def test_an_address_that_oauth_cannot_use_is_explained_and_fixed_tokens_still_work(tmp_path, public_url):
    async with Rig(tmp_path, public_url=public_url) as rig, connector(rig) as site:
        site.url, _ = public_url.removesuffix("/concierge"), site.invitation()
        host = Assistant(site)
        assert "resource_metadata" not in (await host.http.post("/mcp")).headers["www-authenticate"]
        assert "SAYSO_PUBLIC_URL must be" in (await host.register()).text
        assert await host.gets_in(issue_token(rig.store, "ana"))


async def test_a_bad_registration_is_refused(host):
    for redirects in (
        ["http://assistant.example/callback"],
        ["http://localhost.assistant.example/"],
        ["javascript:alert(1)"],
        ["helper://callback"],
        ["https://claude.ai@assistant.example/"],
        [CALLBACK, f"{CALLBACK}#"],
        [CALLBACK] * 11,
        [CALLBACK + "a" * 1000],
        None,
    ):
        assert error_in(await host.register(redirect_uris=redirects)) == (400, "invalid_redirect_uri"), redirects
    assert error_in(await host.register(client_name="a" * 81)) == (400, "invalid_client_metadata")
    assert error_in(await host.register(software_id="a" * 20_000)) == (413, "invalid_client_metadata")
    for body in (b"", b"\xff", b"[" * 9000):
        assert error_in(await host.http.post("/register", content=body)) == (400, "invalid_client_metadata")


async def test_a_flood_of_strangers_stores_nothing_and_shuts_nobody_out(site, ana, host):
    await host.connect(ana)
    waiting, before = Assistant(site), rows_in(site.store)
    await waiting.register()
    for _ in range(50):
        assert (await Assistant(site).authorize()).status_code == 302
    assert rows_in(site.store) == before
    assert [await host.gets_in(), await (await waiting.connect(ana)).gets_in()] == [True, True]


async def test_a_redirect_with_no_path_matches_itself(host):
    await host.register(redirect_uris=["https://assistant.example"])
    assert (await host.authorize(redirect_uri="https://assistant.example")).status_code == 302


async def test_a_bad_request_for_consent_goes_back_only_to_a_registered_redirect(site, host):
    for changes in (
        {"client_id": "nobody"},
        {"client_id": "é\0"},
        {"redirect_uri": "https://other.example/callback"},
        {"redirect_uri": "https://assistant.example:8443/callback"},
        {"redirect_uri": f"{CALLBACK}/more"},
    ):
        assert error_in(await host.authorize(**changes)) == (400, "invalid_request"), changes
    for changes, error in (
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
        ({"resource": f"{host.resource}/more"}, "invalid_target"),
        ({"code_challenge": None}, "invalid_request"),
        ({"code_challenge": "short"}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"state": "a" * 1501}, "invalid_request"),
        ({"response_type": "token"}, "unsupported_response_type"),
    ):
        back = await host.consent_page(**changes)
        assert (back.startswith(CALLBACK), query_of(back)["error"], query_of(back)["iss"]) == (True, error, site.url), (
            changes
        )


async def test_what_hosts_spell_differently_is_taken(ana, host):
    await host.register(redirect_uris=[CALLBACK, "http://localhost/done?as=me"], scope="anything")
    for changes in ({"resource": None}, {"resource": host.resource.replace("http", "HTTP") + "/"}, {"scope": "other"}):
        assert (await host.exchange(await host.code_from(ana, **changes), **changes)).status_code == 200, changes
    assert (await host.refresh(scope="other")).status_code == 200
    loopback = {"redirect_uri": "http://localhost:51234/done?as=me"}
    back = (await host.answered(ana, **loopback)).headers["location"]
    assert (back.startswith(f"{loopback['redirect_uri']}&code="), query_of(back)["state"]) == (True, "a b&c")
    assert (await host.exchange(query_of(back)["code"], **loopback)).status_code == 200
    for other in ("http://localhost:51234/else?as=me", "http://me@localhost:1/done?as=me"):
        assert error_in(await host.authorize(redirect_uri=other)) == (400, "invalid_request")


async def test_a_denial_or_a_stale_request_connects_nothing(site, ana, host):
    back = (await host.answered(ana, "deny")).headers["location"]
    assert query_of(back) == {"error": "access_denied", "state": "a b&c", "iss": site.url}
    ticket = query_of(await host.consent_page())["request"]
    assert (await ana.post("/connect", answer="allow", request=ticket[:-2])).status_code == 400
    assert (await ana.post("/connect", answer="allow", request=host.credentials["client_id"])).status_code == 400
    site.rig.now += timedelta(minutes=30)
    assert (await ana.post("/connect", answer="allow", request=ticket)).status_code == 400
    assert ana.facts("host.connected") == []


async def test_a_bad_exchange_gets_the_standard_error_and_spends_nothing(site, ana, host):
    await host.register(redirect_uris=[CALLBACK, f"{CALLBACK}2"])
    code, other = await host.code_from(ana), Assistant(site)
    await other.register()
    for changes, error in (
        ({"code_verifier": "a" * 43}, BAD_GRANT),
        ({"code_verifier": None}, (400, "invalid_request")),
        ({"redirect_uri": f"{CALLBACK}2"}, BAD_GRANT),
        ({"redirect_uri": "no address"}, (400, "invalid_request")),
        ({"resource": "https://other.example/mcp"}, (400, "invalid_target")),
        ({"resource": [host.resource, "https://other.example/mcp"]}, (400, "invalid_request")),
        (other.credentials, BAD_GRANT),
        ({"client_id": "nobody"}, (401, "invalid_client")),
    ):
        assert error_in(await host.exchange(code, **changes)) == error, changes
    for wrong in (code[:-1], f"{code}!", "sayso_code_é", "\0"):
        assert error_in(await host.exchange(wrong)) == BAD_GRANT
    assert error_in(await host.http.post("/token", json={"code": code})) == (400, "invalid_request")
    assert not await host.gets_in(code)
    assert (await host.exchange(code)).headers["cache-control"] == "no-store"
    assert [await host.gets_in(), await host.gets_in(host.tokens["refresh_token"])] == [True, False]


async def test_a_client_with_a_secret_must_give_it(ana, host):
    await host.register(token_endpoint_auth_method=None)
    code = await host.code_from(ana)
    for secret in (None, "0" * 64):
        assert error_in(await host.exchange(code, client_secret=secret)) == (401, "invalid_client")
    assert (await host.exchange(code)).status_code == 200


async def test_a_code_works_once_and_for_five_minutes(site, ana, host):
    code, late = await host.code_from(ana), await host.code_from(ana)
    await host.exchange(code)
    assert (error_in(await host.exchange(code)), await host.gets_in()) == (BAD_GRANT, False)
    site.rig.now += tokens.CODE_LIFE
    assert error_in(await host.exchange(late)) == BAD_GRANT


async def test_tokens_rotate_and_a_replayed_one_ends_that_connection_alone(site, ana, host):
    first, other = (await host.connect(ana)).tokens, await Assistant(site).connect(ana)
    assert error_in(await host.refresh(resource="https://other.example/mcp")) == (400, "invalid_target")
    assert error_in(await host.refresh(refresh_token=first["refresh_token"][:-1])) == BAD_GRANT
    assert error_in(await other.refresh(refresh_token=first["refresh_token"])) == BAD_GRANT
    for _ in range(2):
        assert (await host.refresh()).status_code == 200
    assert [await host.gets_in(), await host.gets_in(first["access_token"])] == [True, False]
    assert error_in(await host.refresh(refresh_token=first["refresh_token"])) == BAD_GRANT
    assert (await host.gets_in(), error_in(await host.refresh()), await other.gets_in()) == (False, BAD_GRANT, True)


async def test_an_access_token_lasts_an_hour_and_a_connection_as_long_as_it_is_used(site, ana, host):
    await host.connect(ana)
    site.rig.now += tokens.ACCESS_LIFE
    assert not await host.gets_in()
    for _ in range(2):
        site.rig.now += timedelta(days=29)
        assert ((await host.refresh()).status_code, await host.gets_in()) == (200, True)
    site.rig.now += tokens.UNUSED_LIFE
    assert error_in(await host.refresh()) == BAD_GRANT


async def test_a_token_is_good_only_at_the_address_that_it_was_issued_for(site, ana, host):
    await host.connect(ana)
    site.url = "http://localhost:9000"
    assert (await host.at(site).gets_in(), error_in(await host.refresh())) == (False, BAD_GRANT)


@pytest.mark.parametrize("ending", ["access_token", "refresh_token", "the page", "the chat", "disable", "erase"])
async def test_a_connection_is_ended_by(site, ana, host, ending):
    await host.connect(ana)
    bens = await Assistant(site).connect(ben := await site.user("ben", sample=False))
    code = ana.facts("host.connected")[0].connection
    await bens.revoke(host.tokens["refresh_token"])
    await ben.post("/connections/revoke", id=code)
    assert "Nothing was disconnected" in await ben.say(f"/disconnect {code}")
    assert await host.gets_in()
    match ending:
        case "the page":
            assert code in (await ana.open("/connections")).text
            await ana.post("/connections/revoke", id=code)
        case "the chat":
            assert f"{code} “Helper” at assistant.example" in words(await ana.say("/connections"))
            assert "Disconnected “Helper”" in await ana.say(f"/disconnect {code}")
        case "disable":
            invitations.disable(site.store, "ana")
            site.invitation("ana")
        case "erase":
            site.store.erase("ana")
            site.invitation("ana")
        case _:
            assert (await host.revoke(host.tokens[ending])).status_code == 200
    assert (await host.gets_in(), error_in(await host.refresh()), await bens.gets_in()) == (False, BAD_GRANT, True)


async def test_a_users_connections_are_bounded_and_none_is_dropped_to_make_room(ana, host):
    await host.connect(ana)
    answers = [await host.answered(ana) for _ in range(tokens.MOST_CONNECTIONS)]
    assert [it.status_code for it in answers[-2:]] == [303, 409]
    assert ("Revoke one" in answers[-1].text, await host.gets_in()) == (True, True)
    await ana.say("/disconnect all")
    assert (await host.gets_in(), (await host.answered(ana)).status_code) == (False, 303)


async def test_no_token_is_kept_in_the_log_or_the_vault(site, ana, host):
    await host.register(token_endpoint_auth_method="client_secret_post")
    await host.exchange(code := await host.code_from(ana))
    kept = str([*site.store.log("ana"), site.store.secrets_of("ana").under(""), site.store.secrets.under("ticket")])
    given = (code, host.tokens["access_token"], host.tokens["refresh_token"], host.credentials["client_secret"])
    assert ("Helper" in kept, [it for it in given if it[-20:] in kept]) == (True, [])
    assert "You connected “Helper”" in words((await ana.open("/log")).text)


@pytest.mark.both_databases
async def test_of_two_workers_given_one_refresh_token_only_one_answers(site, ana, host, database_url):
    await host.connect(ana)
    async with Rig(site.rig.settings.home, database_url=database_url) as rig, connector(rig) as second:
        twin = Assistant(second)
        twin.credentials, twin.tokens = host.credentials, host.tokens
        assert await twin.gets_in()
        assert sorted(it.status_code for it in await asyncio.gather(host.refresh(), twin.refresh())) == [200, 400]
        assert [await host.gets_in(), await twin.gets_in()] == [False, False]


async def test_a_connection_outlives_a_key_rotation_but_a_restore_revives_none(tmp_path, monkeypatch):
    monkeypatch.setenv("SAYSO_HOME", str(home := tmp_path / "home"))
    async with Rig(home) as rig, connector(rig) as site:
        host = await Assistant(site).connect(await site.user(sample=False))
    key.rotate()
    async with Rig(home) as rig, connector(rig) as site:
        assert (await host.at(site).gets_in(), (await host.refresh()).status_code) == (True, 200)
        rig.now += timedelta(days=36500)  # a restore goes by the real clock
        await host.connect(await site.user(sample=False))
        link = f"/join/{invitations.sign_in_code(rig.store, 'ana')}"
        backup.backup(tmp_path / "saved")
        await host.revoke(host.tokens["refresh_token"])
    for file in home.glob("sayso.db*"):
        file.unlink()
    backup.restore(tmp_path / "saved")
    async with Rig(home) as rig, connector(rig) as site:
        assert (await host.at(site).gets_in(), error_in(await host.refresh())) == (False, BAD_GRANT)
        assert (await Visitor(site).open(link)).status_code == 404
        assert await (await host.connect(await site.user(sample=False))).gets_in()
