"""The operator's commands about users."""

import csv
import json
import sqlite3
from contextlib import closing

import pytest

from tests.cli.driving import complaint
from tests.rig import Rig, ride

SECRETS = ("Wisteria", "Zelda", "Quarrington", "2125550166")


def chat(sayso, user, *lines):
    result = sayso.run(
        "chat", "--json", f"--user={user}", input="".join(json.dumps({"text": line}) + "\n" for line in lines)
    )
    return [message for message in map(json.loads, result.stdout.splitlines()) if message["kind"] != "idle"]


def test_an_erased_user_leaves_no_text_or_key_in_any_file_and_the_log_still_verifies(sayso):
    chat(sayso, "ben", "/sample", "Get me home", "yes")
    told = chat(sayso, "ana", "cab from Penn Station to 77 Wisteria Lane", "Zelda Quarrington 212 555 0166", "yes")
    assert "receipt" in [message["kind"] for message in told]
    exported = json.loads(sayso.run("user", "export", "ana").stdout)
    assert all(secret in json.dumps(exported[part]) for secret in SECRETS for part in ("plans", "log"))
    assert "Elm" not in json.dumps(exported)
    # An open connection, as a running Sayso has, keeps the write-ahead log from being tidied away.
    with closing(sqlite3.connect(sayso.home / "sayso.db")) as held:
        [(key,)] = held.execute("SELECT wrapped_key FROM users WHERE name = 'ana'")

        assert any(key in path.read_bytes() for path in sayso.home.iterdir())
        unconfirmed = sayso.run("user", "erase", "ana")
        assert unconfirmed.returncode != 0
        assert "is open" in unconfirmed.stderr
        assert sayso.run("user", "erase", "ana", "--yes").returncode == 0
        stored = b"".join(path.read_bytes() for path in sayso.home.iterdir())
    assert b"ben" in stored
    assert not any(secret in stored for secret in (key, *map(str.encode, SECRETS)))
    assert sayso.run("log", "verify").returncode == 0
    assert "no user named" in complaint(sayso.run("user", "export", "ana"))
    assert len(json.loads(sayso.run("plans", "--user", "ben", "--json").stdout)) == 1

    assert "saved nothing" in chat(sayso, "ana", "/memory")[-1]["text"]
    afresh = sayso.run("user", "export", "ana").stdout
    assert "/memory" in afresh
    assert "Wisteria" not in afresh
    assert sayso.run("log", "verify").returncode == 0


async def test_a_user_is_not_erased_while_an_outcome_is_unknown(sayso):
    async with Rig(sayso.home) as rig:
        ana = await rig.user()
        await ana.say("home", ride(dropoff="home"))
        await rig.arm("lost-request")
        await ana.say("yes")
        assert "is unknown" in sayso.run("user", "erase", "ana", "--yes").stderr
        assert ana.plans[0].state == "recovery"


def test_spending_is_totalled_and_limited_and_a_name_stays_text_in_a_spreadsheet(sayso):
    chat(sayso, "@ana", "/sample", "Get me home", "yes")
    assert list(csv.reader(sayso.run("spend", "--csv").stdout.splitlines())) == [
        ["user", "domain", "mode", "currency", "total"],
        ["'@ana", "ride", "sandbox", "USD", "22.63"],
    ]
    assert "$22.63" in sayso.run("spend", "--user", "@ana").stdout
    assert "Nothing has been spent" in sayso.run("spend", "--since", "2999-01-01").stdout

    assert "At most $25.00 a month" in sayso.run("user", "limit", "@ana", "25").stdout
    assert "no confirmation can" in chat(sayso, "@ana", "Take me to work")[-1]["text"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["user", "limit", "ana", "-5"], "more than zero"), (["spend", "--since", "May"], "takes a date")],
)
async def test_a_bad_argument_is_named(sayso, arguments, cause):
    async with Rig(sayso.home) as rig:
        await rig.user()
    assert cause in complaint(sayso.run(*arguments))
