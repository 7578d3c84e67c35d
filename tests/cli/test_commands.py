import json
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.cli.driving import PATIENCE_SECONDS, complaint
from tests.rig import Rig, ride

INTENT = "[red]Home[/red] \x1b[2J\u202eplease"


@pytest.fixture
async def history(sayso):
    """Ana has turned down one ride and booked another, and Ben has done nothing."""
    async with Rig(sayso.home) as rig:
        ana = await rig.user("ana")
        await rig.user("ben")
        await ana.say("To work", ride(dropoff="work"))
        await ana.say("no")
        await ana.say(INTENT, ride(dropoff="home"))
        await ana.say("yes")
        return ana.plans


@pytest.mark.processes
def test_help_loads_nothing_heavy():
    heavy = "{'pydantic', 'sqlalchemy', 'rich', 'httpx2', 'prompt_toolkit', 'asyncio'}"
    subprocess.run([sys.executable, "-c", f"import sys, sayso.cli; assert not {heavy} & set(sys.modules)"], check=True)


def test_the_version_is_printed(sayso):
    assert sayso.run("--version").stdout.startswith("sayso 0.")


def test_reading_before_any_chat_finds_nothing_and_creates_nothing(sayso):
    results = [sayso.run(*command.split()) for command in ("plans --json", "log export", "log verify")]
    assert [result.returncode for result in results] == [0, 0, 0]
    assert [result.stdout for result in results] == ["[]\n", "", "There is nothing in the log yet.\n"]
    assert not sayso.home.exists()


def test_plans_are_listed_newest_first(sayso, history):
    booked, declined = json.loads(sayso.run("plans", "--json", "--user", "ana").stdout)
    assert [booked["id"], declined["id"]] == [plan.id for plan in history]
    assert declined["steps"] == [{"domain": "ride", "state": "cancelled", "reference": None}]
    assert "no plans yet" in sayso.run("plans").stdout


def test_a_users_words_stay_text_in_reports(sayso, history):
    for command in (["plans"], ["why", history[0].id]):
        output = sayso.run(*command, "--user", "ana").stdout
        assert "[red]Home[/red]" in output
        assert not {"\x1b", "\u202e"} & set(output)


def test_an_unknown_user_and_another_users_plan_are_errors(sayso, history):
    assert "no user named 'cy'" in complaint(sayso.run("plans", "--user", "cy"))
    assert "has no plan" in complaint(sayso.run("why", history[0].id, "--user", "ben"))


def test_an_export_is_one_users_whole_log(sayso, history):
    entries = [json.loads(line) for line in sayso.run("log", "export", "--user", "ana").stdout.splitlines()]
    assert [(entry["user"], entry["seq"]) for entry in entries] == [("ana", n + 1) for n in range(len(entries))]
    assert list(entries[0]) == ["user", "seq", "at", "kind", "version", "actor", "plan", "cause", "body"]
    assert INTENT in [entry["body"].get("text") for entry in entries]


def test_verify_names_the_user_and_the_first_altered_entry(sayso, history):
    assert sayso.run("log", "verify").returncode == 0
    with closing(sqlite3.connect(sayso.home / "sayso.db")) as database:
        triggers = database.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall()
    sayso.sql("".join(f"DROP TRIGGER {name};" for (name,) in triggers))
    sayso.sql("UPDATE log SET at = at + 1 WHERE owner = 'ana' AND seq IN (5, 9)")
    result = sayso.run("log", "verify")
    assert "for ana, entry 5 was altered" in complaint(result)
    assert "ben: intact" in result.stdout


@pytest.mark.parametrize("name", ["", "a b", "x" * 65, "ana\n"])
def test_a_bad_user_name_is_refused(sayso, name):
    assert "1 to 64" in complaint(sayso.run("chat", "--user", name))
    assert not sayso.home.exists()


def test_a_bad_setting_is_named(sayso):
    assert "SAYSO_TIMEZONE" in complaint(sayso.run("chat", SAYSO_TIMEZONE="Mars/Olympus"))


def test_a_misspelt_variable_gets_a_warning_and_a_suggestion(sayso):
    result = sayso.run("plans", "--json", SAYSO_MODLE="x")
    assert (result.returncode, result.stdout) == (0, "[]\n")
    assert result.stderr == "sayso: SAYSO_MODLE is not a setting, so it is ignored. Did you mean SAYSO_MODEL?\n"


@pytest.mark.parametrize("command", ["chat", "log verify", "sandbox serve --port 0"])
def test_an_unusable_data_folder_is_one_sentence(sayso, tmp_path, command):
    (tmp_path / "file").touch()
    assert "as the data folder" in complaint(sayso.run(*command.split(), SAYSO_HOME=str(tmp_path / "file" / "home")))


def test_a_port_in_use_is_one_sentence(sayso):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in complaint(sayso.run("sandbox", "serve", "--port", str(taken.getsockname()[1])))


def test_the_sandbox_keeps_its_state_in_the_data_folder_and_stops_cleanly(sayso):
    server = sayso.start("sandbox", "serve", "--port", "0")
    assert b"http://127.0.0.1:" in server.stdout.readline()
    server.send_signal(signal.SIGTERM)
    assert server.communicate(timeout=PATIENCE_SECONDS) == (b"", b"")
    assert server.returncode == 0
    assert (sayso.home / "sandbox.db").exists()


SIGTERM_IN_A_FINALIZER = """
import signal, sys
from sayso.cli import main

class Garbage:
    def __del__(self):  # Python prints an exception from here, and carries on
        signal.raise_signal(signal.SIGTERM)

moments = [tuple(sys.argv.pop(1).split(":"))]

def interrupt(event, details):
    if moments and event == moments[0][0] and moments[0][1] in str(details[0]):
        moments.clear()
        print("interrupted", flush=True)
        Garbage()

sys.addaudithook(interrupt)
main()
"""


@pytest.mark.parametrize("moment", ["import:sqlalchemy", "sqlite3.connect:.db"])
@pytest.mark.parametrize("command", ["sandbox serve --port 0", "serve --port 0", "chat", "mcp"])
def test_sigterm_during_start_up_stops_it_cleanly(sayso, command, moment):
    sayso.command = (sys.executable, "-c", SIGTERM_IN_A_FINALIZER, moment)
    process = sayso.start(*command.split())
    assert process.wait(PATIENCE_SECONDS) == 0
    assert process.stdout.readline() == b"interrupted\n"
    assert [line for line in process.stderr if b'"level": "info"' not in line] == []
    assert [path for path in sayso.home.glob("*") if path.is_dir()] == []
