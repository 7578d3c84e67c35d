import json
import re
from datetime import date, timedelta

import pytest

from sayso.cli import flight_tables, output
from tests.cli.driving import complaint
from tests.flights.supplier import GATES, KEY, Supplier, found, offer, search, segment
from tests.rig import Rig, ride

OUT, BACK = (str(date.today() + timedelta(days)) for days in (30, 37))
SEARCH = ("search", "jfk", "LHR", OUT)


def test_with_no_key_the_sandbox_is_searched_and_the_trace_is_kept(sayso):
    table = sayso.run(*SEARCH, "--return", BACK, "--direct", "--max-results", "2")
    assert (table.returncode, table.stderr) == (0, "")
    assert "sandbox" in table.stdout
    assert table.stdout.count("non-stop") == 4
    trace = sayso.run("trace", re.search(r"sess_\w+", table.stdout)[0])
    assert "8 gates passed" in trace.stdout
    assert {file.name for file in sayso.home.iterdir()} <= {"events.jsonl", "events.jsonl.lock"}


def test_a_second_process_reads_back_a_fresh_trace(sayso):
    options = ("--json", "--events", "traces/run.jsonl")
    searched = sayso.run(*SEARCH, *options, "--adults", "2", "--child", "1", "--cabin", "business", "--sort", "arrival")
    result = json.loads(searched.stdout)
    assert "sandbox" in searched.stderr
    assert result["ok"]
    assert json.loads(sayso.run("trace", result["sessionId"], *options).stdout) == result["trace"]
    assert not sayso.home.exists()


def test_a_failure_is_one_sentence_and_still_json(sayso):
    assert "origin QQ9 is not a known" in complaint(sayso.run("search", "QQ9", "LHR", OUT))
    failed = sayso.run(*SEARCH, "--json", DUFFEL_API_KEY="sk_n0tF0rAnyEyes")
    assert "should start with duffel_test_" in complaint(failed)
    assert json.loads(failed.stdout)["failure"]["failureClass"] == "infra"
    assert json.loads(failed.stdout)["sessionId"] in (sayso.home / "events.jsonl").read_text()
    assert "n0tF0r" not in failed.stdout + failed.stderr + (sayso.home / "events.jsonl").read_text()


def test_the_key_is_the_environments_else_the_files_else_the_served_sandboxs(sayso):
    server = sayso.start("sandbox", "serve", "--port", "0")
    url = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline().decode())[0]
    assert "USD" in sayso.run(*SEARCH, SAYSO_SANDBOX_URL=url).stdout

    (sayso.home / "sayso.toml").write_text(f'[providers.duffel]\napi_key = "{KEY}"\nurl = "{url}/duffel"')
    rejected = sayso.run(*SEARCH, "--json")
    assert "The search failed" in complaint(rejected)
    assert KEY not in rejected.stdout + rejected.stderr
    assert "should start with" in complaint(sayso.run(*SEARCH, DUFFEL_API_KEY="malformed"))


def test_an_unknown_id_is_an_empty_trace(sayso):
    assert "is empty" in sayso.run("trace", "sess_unknown").stdout
    assert json.loads(sayso.run("trace", "pl_unknown", "--json").stdout)["outcome"] == "empty"
    assert not sayso.home.exists()


def test_a_corrupt_file_of_events_is_one_sentence(sayso, tmp_path):
    (tmp_path / "bad.jsonl").write_text("\nnonsense\n")
    assert "bad.jsonl, line 2" in complaint(sayso.run("trace", "sess_any", "--events", "bad.jsonl"))


async def test_a_plans_adapter_calls_have_the_same_view(sayso):
    async with Rig(sayso.home) as rig:
        ana = await rig.user("ana")
        await rig.user("ben")
        await ana.say("Home", ride(dropoff="home"))
        await ana.say("yes")
        plan = ana.plans[0].id
    trace = json.loads(sayso.run("trace", plan, "--user", "ana", "--json").stdout)
    runs = {run["agentId"]: run for run in trace["agentExecutions"]}
    assert (trace["sessionId"], trace["outcome"], trace["adapterHealth"][0]["adapterId"]) == (plan, "ok", "uber")
    assert {gate["gate"] for gate in runs["uber.book.send"]["gateResults"]} == set(GATES)
    assert "is empty" in sayso.run("trace", plan, "--user", "ben").stdout


@pytest.mark.parametrize("columns", [40, 80, 96, 200])
async def test_the_table_fits_and_a_suppliers_words_stay_text(columns, monkeypatch, capsys):
    flight = segment() | {"marketing_carrier": {"name": "[red]Air\x1b[2J\u202e"}}
    result = await search(Supplier(found(offer("a", "1234.50 USD", [flight]))).source)
    monkeypatch.setattr(output, "_UNWRAPPED", columns)
    flight_tables.print_offers(result.output, result.session_id, None)
    *table, command = capsys.readouterr().out.splitlines()
    assert max(map(len, table)) <= columns
    assert all(words in "\n".join(table) for words in ("1,234.50 USD", "09:00", "21:00", "7 h 00 min", "[red]Air"))
    assert not {"\x1b", "\u202e"} & set("".join(table))
    assert command.endswith(result.session_id)
