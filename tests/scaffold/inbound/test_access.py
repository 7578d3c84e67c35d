"""Invitations, limits and moving between channels, whatever the channel."""

import json
import logging
from datetime import timedelta

import pytest

from sayso.agent.reasoner import ReasonerError
from sayso.cli import doctor, invite, users
from sayso.cli.process import CommandError
from sayso.scaffold.inbound import inbox, invitations
from sayso.scaffold.inbound.inbox import BadMessageError, FloodError
from sayso.service import logs
from sayso.service.doctor import examine
from tests.rig import Rig, call, ride, rows
from tests.scaffold.booking import ACCOUNTS, browser

HOME = ride(dropoff="home")
LIVE = ACCOUNTS["uber"] | {"mode": "live", "url": "http://sandbox.invalid/uber"}


async def test_an_invitation_links_one_channel_once_and_only_while_fresh(rig):
    await rig.user(sample=False)
    replaced, code = invitations.invite(rig.store, "ana"), invitations.invite(rig.store, "ana")
    joins = [
        invitations.join(rig.store, rig.app.deps, it, "chat", address)
        for it, address in ((replaced, "1"), (code, "2"), (code, "3"))
    ]
    assert (joins, rig.store.identities.owner("chat", "2")) == ([None, "ana", None], "ana")
    code = invitations.invite(rig.store, "ana")
    rig.now += timedelta(days=8)
    assert invitations.join(rig.store, rig.app.deps, code, "chat", "4") is None


async def test_moving_to_another_channel_is_logged_and_voids_the_open_card(rig):
    ana = await rig.user()
    card = await ana.say("home", HOME)
    ana.connection = rig.connection("ana", "chat", "1")
    await ana.press(card.actions[0])
    assert (ana.facts("client.attached")[-1].channel, "closed the open card" in ana.heard[0].text) == ("chat", True)
    assert await rig.writes() == []


async def test_a_late_message_moves_nothing_and_a_forwarded_command_runs_nothing(rig):
    ana = await rig.user()
    await ana.say("home", HOME)
    await rig.connection("ana", "chat", "1").receive(inbox.words("Get me a cab", rig.now - timedelta(days=2)))
    await ana.connection.receive(inbox.words("/new", direct=False))
    await ana.handled("That is a forward.")
    assert ("only just reached me" in ana.heard[0].text, ana.plans[0].state) == (True, "proposed")


async def test_a_disabled_user_is_shut_out_and_their_card_is_void(rig):
    ana = await rig.user()
    await ana.say("home", HOME)
    rig.store.identities.bind("chat", "1", "ana")
    invitations.disable(rig.store, "ana")
    with pytest.raises(BadMessageError, match="disabled"):
        await ana.connection.send("yes")
    assert (rig.store.identities.kinds("ana"), ana.step.proposal) == ([], None)


async def test_a_flood_is_refused_until_the_minute_is_up(rig):
    await rig.user(sample=False)
    connection = rig.connection("ana", "chat", "1")
    with pytest.raises(FloodError):
        for _ in range(31):
            await connection.send("/plans")
    rig.now += timedelta(minutes=1)
    await connection.send("/plans")
    assert len(rig.store.unhandled("ana")) == 31


async def test_a_pin_answers_the_question_of_where(rig):
    ana = await rig.user(sample=False)
    await ana.say("to JFK", ride(dropoff="JFK", rider="Ana Silva, +1 212 555 0123"))
    await ana.connection.receive(inbox.location(40.7484, -73.9857, "Empire State"))
    assert rows(await ana.handled())["pickup"].text == "Empire State"


async def test_with_a_live_provider_an_invited_user_starts_with_a_hard_limit(tmp_path, monkeypatch):
    monkeypatch.setenv("SAYSO_HOME", str(tmp_path))
    trip = ride(pickup="JFK", dropoff="EWR", rider="Ana Silva, +1 212 555 0123")
    async with Rig(tmp_path, providers={"uber": LIVE}, invited_limit="20 USD") as rig:
        invite.add("ana", None)
        ana, operator = await rig.user(sample=False), await rig.user("local", sample=False)
        assert "no confirmation can" in (await ana.say("go", trip)).text
        assert (await operator.say("go", trip)).kind == "proposal"
        users.limit("ana", "none", "month")
        assert (await ana.say("go", trip)).kind == "proposal"


async def test_an_invited_user_sees_the_limit_that_they_start_with_among_their_rules(tmp_path, monkeypatch):
    monkeypatch.setenv("SAYSO_HOME", str(tmp_path))
    async with Rig(tmp_path, providers={"uber": LIVE}, invited_limit="20 USD") as rig:
        invite.add("ana", None)
        ana, operator = await rig.user(sample=False), await rig.user("local", sample=False)
        listed = (await ana.say("/rules")).text
        assert "At most $20.00 a month" in listed and "$20.00 left" in listed
        assert (await operator.say("/rules")).text == "You have no rules."
        users.limit("ana", "none", "month")
        assert (await ana.say("/rules")).text == "You have no rules."


def test_the_operator_adds_invites_lists_and_disables(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SAYSO_HOME", str(tmp_path))
    monkeypatch.setenv("SAYSO_PUBLIC_URL", "https://sayso.example")
    invite.add("ana", "Europe/Lisbon")
    with pytest.raises(CommandError, match="already"):
        invite.add("ana", None)
    invite.invite("ana")
    assert "https://sayso.example/join/sayso-" in capsys.readouterr().out
    invite.disable("ana")
    invite.list_users()
    assert capsys.readouterr().out.splitlines()[-1].split()[:2] == ["ana", "disabled"]
    with pytest.raises(CommandError, match="no user named 'ben'"):
        invite.invite("ben")


async def test_metrics_and_logs_count_what_happened_and_quote_nobody(rig, caplog):
    client, ana = browser(rig), await rig.user()
    with caplog.at_level(logging.INFO, "sayso"):
        card = await ana.say("to Elm Street please", call("find_ride", then="propose", dropoff="home"))
        await ana.press("1-NOSUCH")
        await ana.press(card.actions[0])
        await rig.wait(30)
    metrics, lines = (await client.get("/metrics")).text, [logs.JsonLines().format(it) for it in caplog.records]
    assert 'sayso_gate_refusals_total{reason="the action id was unknown"} 1.0' in metrics
    assert ("sayso_turn_seconds_count 4.0" in metrics, 'sayso_outbox_age_seconds{channel="test"} ' in metrics) == (
        True,
        True,
    )
    assert {"gate.claimed", "attempt.succeeded"} <= {json.loads(line)["event"] for line in lines}
    assert not any(word in metrics + "".join(lines) for word in ("Elm", "Sample", "secret"))


async def test_the_doctor_names_what_is_wrong_and_how_to_fix_it(tmp_path):
    lyft = ACCOUNTS["lyft"] | {"mode": "test", "url": "http://sandbox.invalid/lyft"}
    providers = {"uber": LIVE | {"client_secret": "mistyped"}, "lyft": lyft, "duffel": {"api_key": "duffel_test_x"}}
    async with Rig(tmp_path, providers=providers) as rig:
        rig.model.answers.append(ReasonerError("cannot call tools"))
        found = [finding async for finding in examine(rig.app, rig.settings)]
        assert await rig.writes() == []
    failed = {it.subject: it.text for it in found if it.verdict == "FAIL"}
    assert failed.keys() == {"model", "uber", "duffel"}
    assert ("client_secret" in failed["uber"], "payments" in failed["duffel"], "mistyped" in str(found)) == (
        True,
        True,
        False,
    )
    assert any("SAYSO_PUBLIC_URL" in it.text for it in found if it.subject == "lyft")


def test_the_doctor_passes_a_fresh_install_and_reports_a_bad_setting(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SAYSO_HOME", str(tmp_path))
    doctor.doctor()
    (tmp_path / "sayso.toml").write_text('modle = "x"')
    with pytest.raises(CommandError, match="1 check failed"):
        doctor.doctor()
    assert "Did you mean model?" in capsys.readouterr().out
