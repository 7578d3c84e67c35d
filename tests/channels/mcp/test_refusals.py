"""What /mcp turns away, and that the user can carry on afterwards."""

import json
from datetime import timedelta

import pytest

from sayso.channels.mcp import calls, issue_token
from sayso.channels.mcp.endpoint import LARGEST_REQUEST_BYTES
from sayso.core.conversation import MOST_A_MINUTE
from sayso.core.entries import Admitted
from sayso.scaffold.inbound import invitations
from sayso.store import StoreError
from tests.channels.mcp.hosts import GENERATIONS, LIST_TOOLS, host_of, http, working
from tests.rig import Rig


async def listing(rig, token, **headers):
    async with http(rig, token) as web:
        return await web.post("/mcp", json=LIST_TOOLS, headers=headers)


async def test_only_a_users_latest_token_gets_in(rig):
    await rig.user(sample=False)
    old, new = issue_token(rig.store, "ana"), issue_token(rig.store, "ana")
    for token in (None, "wrong", old, new[:-1], invitations.invite(rig.store, "ana")):
        refusal = await listing(rig, token)
        assert (refusal.status_code, refusal.headers["www-authenticate"].split()[0]) == (401, "Bearer")
    assert (await listing(rig, None, authorization=f"Basic {new}")).status_code == 401
    answer = await listing(rig, new)
    assert answer.json()["result"]["tools"]
    assert "mcp-session-id" not in answer.headers


async def test_a_disabled_user_loses_their_token_and_gets_no_other(rig):
    await rig.user(sample=False)
    token = issue_token(rig.store, "ana")
    invitations.disable(rig.store, "ana")
    assert (await listing(rig, token)).status_code == 401
    for name in ("ana", "nobody"):
        with pytest.raises(StoreError):
            issue_token(rig.store, name)


async def test_a_disabled_user_is_refused_even_where_no_token_stands_in_the_way(rig):
    await rig.user(sample=False)
    async with host_of(rig, "ana") as host:
        with rig.store.edit("ana") as tx:
            tx.append(Admitted(welcome=False))
        assert await host.call("status") == {"error": "This user has been disabled."}


async def test_host_and_origin_must_be_loopback_or_the_public_url(tmp_path):
    async with Rig(tmp_path, public_url="https://sayso.example/concierge") as rig:
        await rig.user(sample=False)
        token = issue_token(rig.store, "ana")
        for header, status, values in [
            ("host", 200, ["localhost", "[::1]:9", "sayso.example", "Sayso.Example:443"]),
            ("host", 421, ["other.example", "sayso.example:8", "localhost.other.example", "x@localhost", "[", ""]),
            ("origin", 200, ["https://sayso.example", "http://localhost:6274"]),
            ("origin", 403, ["http://sayso.example", "https://sayso.example.other.example", "null", ""]),
        ]:
            for value in values:
                assert (await listing(rig, token, **{header: value})).status_code == status, value


async def test_bodies_are_bounded_and_must_be_requests(rig):
    await rig.user(sample=False)

    async def undeclared():
        while True:
            yield b" " * 65536

    async with http(rig, issue_token(rig.store, "ana")) as web:
        assert (await web.post("/mcp", content=b" " * (LARGEST_REQUEST_BYTES + 1))).status_code == 413
        assert (await web.post("/mcp", content=undeclared())).status_code == 413
        assert (await web.get("/mcp")).status_code == 405
        for version in GENERATIONS.values():
            for body in (b"", b"{", b"[]", b"\xff", b"[" * 100_000):
                answer = await web.post("/mcp", content=body, headers={"mcp-protocol-version": version})
                assert answer.status_code == 400


@pytest.mark.parametrize("mode", GENERATIONS)
async def test_bad_arguments_are_explained(rig, mode):
    ana = await rig.user()
    async with host_of(rig, "ana", mode) as host:
        for name, arguments, explanation in [
            ("propose", {}, "step: Field required"),
            ("find_ride", {"then": "book"}, "then:"),
            ("find_ride", {"dropoff": ["home"]}, "dropoff:"),
            ("find_ride", {"user": "ben"}, "user:"),
            ("find_ride", {"dropoff": "x" * 9000}, "the limit is 8,000"),
            ("find_ride", {"dropoff": json.loads("[" * 20 + "]" * 20)}, "nested too deeply"),
            ("status", {"user": "ben"}, "no arguments"),
            ("x" * 100, {}, "There is no tool"),
        ]:
            assert explanation in (await host.call(name, **arguments))["error"]
    assert (ana.plans, await ana.listen()) == ([], [])


async def test_arguments_that_no_client_would_write_leave_the_log_readable(rig):
    ana = await rig.user()
    async with http(rig, issue_token(rig.store, "ana")) as web:
        for value in (r'"\ud800"', "NaN", "1e999", "9" * 4000, *("[" * n + "]" * n for n in range(194, 202))):
            params = f'{{"name": "find_ride", "arguments": {{"step": {value}}}}}'
            body = f'{{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {params}}}'
            assert (await working(rig, "ana", web.post("/mcp", content=body))).status_code in (200, 400)
    assert not ana.facts("scaffold.faulted")


async def test_a_flood_is_refused_unlogged_for_that_user_and_that_minute(rig):
    ana, _ = await rig.user(sample=False), await rig.user("ben", sample=False)
    async with host_of(rig, "ana") as host, host_of(rig, "ben") as other:
        answers = [await host.call("status") for _ in range(MOST_A_MINUTE + 3)]
        taken = sum("error" not in answer for answer in answers)
        assert 0 < taken == len(ana.facts("host.called")) <= MOST_A_MINUTE
        assert "in a minute" in answers[-1]["error"]
        assert "error" not in await other.call("status")
        rig.now += timedelta(minutes=1)
        assert "error" not in await host.call("status")


async def test_a_call_that_nothing_takes_up_is_not_waited_for_for_ever(rig, monkeypatch):
    await rig.user(sample=False)
    monkeypatch.setattr(calls, "_PATIENCE_SECONDS", 0.01)
    async with host_of(rig, "ana") as host:
        assert "may yet be done" in (await host.client.call_tool("look", {})).structured_content["error"]
