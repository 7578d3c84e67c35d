import asyncio
import json
import logging
import os
import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx2
import pytest

from sayso.flights import FileEventStore, duffel_source, run_availability_search
from tests.flights.supplier import (
    GATES,
    KEY,
    QUERY,
    Supplier,
    found,
    gates,
    ids,
    offer,
    refusal,
    search,
    source_of,
)

REAL_KEY = os.environ.get("SAYSO_TEST_DUFFEL_KEY", "")  # now, since a fixture clears it


async def test_a_search_passes_all_eight_gates(sandboxed):
    result = await search(sandboxed, return_date="2027-07-30", cabin_class="premium_economy", max_connections=5)
    assert (result.ok, result.failure, result.trace.outcome) == (True, None, "ok")
    assert result.output.offers
    assert list(gates(result).items()) == [(gate, True) for gate in GATES]
    assert result.event_store.query() == list(result.trace.events)


async def test_the_request_is_duffels_v2():
    supplier = Supplier()
    await search(supplier.source)
    (request,) = supplier.requests
    assert (request.method, request.url.raw_path) == ("POST", b"/air/offer_requests?return_offers=true")
    assert (request.headers["duffel-version"], request.headers["authorization"]) == ("v2", f"Bearer {KEY}")


async def test_no_flights_is_not_a_failure(sandboxed):
    result = await search(sandboxed, origin="PVD", destination="RAI")
    assert (result.ok, result.output.offers, result.trace.adapter_health[0].status) == (True, (), "healthy")


@pytest.mark.parametrize(
    "given", [{}, {"duffel_api_key": " "}, {"duffel_api_key": "sk_n0tF0rAnyEyes"}, {"adapter": []}]
)
async def test_a_missing_or_malformed_key_is_infra_before_any_gate(given):
    result = await run_availability_search(QUERY, **given)
    assert (result.failure.failure_class, gates(result), result.trace.adapter_health) == ("infra", {}, ())
    assert "n0tF0r" not in result.to_json()


async def test_a_malformed_address_is_not_blamed_on_the_key():
    result = await search(duffel_source("duffel_test_x", base_url="duffel.invalid"))
    assert "base_url should be" in result.failure.issues[0].message


async def test_the_key_in_the_environment_is_read_unless_an_adapter_is_passed(monkeypatch):
    monkeypatch.setenv("DUFFEL_API_KEY", "malformed")
    assert "should start with" in (await search(None)).failure.issues[0].message
    assert (await search(Supplier().source)).ok


@pytest.mark.parametrize(
    ("answer", "gate", "words"),
    [
        (refusal(503, "Back in an hour."), "execute", "Back in an hour."),
        (refusal(401, "The token has expired.", "expired_access_token"), "execute", "The token has expired."),
        (httpx2.ConnectError("refused"), "execute", "could not be reached"),
        (httpx2.ReadTimeout("slow"), "execute", "before it answered"),
        (TimeoutError(), "execute", "did not answer in time"),
        (httpx2.Response(200, text="<html>"), "execute", "could not be read"),
        (found({}, {}, offer("a")), "confidence", "could not be read"),
    ],
)
async def test_a_suppliers_failure_is_execution_in_its_own_words(answer, gate, words):
    result = await search(Supplier(answer).source)
    assert (result.failure.failure_class, result.output) == ("execution", None)
    assert words in result.failure.issues[0].message
    assert list(gates(result).items())[-1] == (gate, False)
    assert (result.trace.agent_executions[0].confidence, result.trace.adapter_health[0].status) == (0, "unhealthy")


async def test_sources_are_searched_at_once():
    both_asked = asyncio.Barrier(2)

    async def answer(request):
        await both_asked.wait()
        return found(offer("a"))

    result = await search([source_of(answer, "one"), source_of(answer, "two")])
    assert (result.output.total_raw_offers, [it.source for it in result.output.offers]) == (2, ["one"])


async def test_a_failing_source_loses_no_others_offers():
    down, up = Supplier(refusal(502, "Down."), "down"), Supplier(found(offer("a")), "up")
    result = await search([down.source, duffel_source("", name="keyless"), up.source])
    statuses = result.output.source_status
    assert (ids(result.output.offers), result.trace.outcome) == (["a"], "ok")
    assert ([it.success for it in statuses], statuses[0].error) == ([False, False, True], "Down.")
    assert [event.type for event in result.trace.events] == ["agent.executed"] + ["adapter.health"] * 3
    assert [it.status for it in result.trace.adapter_health] == ["unhealthy", "unhealthy", "healthy"]


async def test_a_run_fails_with_every_sources_words_when_all_fail():
    result = await search([Supplier(refusal(502, f"{name} is down."), name).source for name in "ab"])
    assert [issue.message for issue in result.failure.issues] == ["a: a is down.", "b: b is down."]


async def test_only_the_sources_named_are_asked():
    one, two = Supplier(name="one"), Supplier(name="two")
    await search([one.source, two.source], sources=["two"])
    assert (len(one.requests), len(two.requests)) == (0, 1)


@pytest.mark.parametrize(
    "answer",
    [
        found(offer(KEY)),
        refusal(401, f"{KEY} is not a token."),
        refusal(401, "x" * 580 + KEY),  # where a long message is cut
        httpx2.Response(401, text=json.dumps({"errors": [{"code": "x", "message": KEY}]}).replace("_", "\\u005f")),
        httpx2.Response(200, text=KEY),
        httpx2.ConnectError(KEY),
    ],
)
async def test_the_key_appears_nowhere_even_if_the_supplier_echoes_it(answer, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    source, path = Supplier(answer).source, tmp_path / "events.jsonl"
    result = await search(source, FileEventStore.open(path))
    assert result.session_id in path.read_text()
    assert "HTTP Request" in caplog.text or isinstance(answer, Exception)  # a request that fails is not logged
    assert "n0tF0r" not in "".join([result.to_json(), repr(result), repr(source), path.read_text(), caplog.text])


@pytest.mark.processes
def test_a_search_loads_no_database_server_or_model():
    script = """if True:
        import asyncio, sys
        from tests.flights.supplier import Supplier, search
        assert asyncio.run(search(Supplier().source)).ok
        heavy = {"sqlalchemy", "starlette", "pydantic_ai", "openai", "anthropic", "onnxruntime", "sayso.store"}
        assert not heavy & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[2])


@pytest.mark.processes
def test_the_manuals_example_runs(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "flight-search.md").read_text()
    (example,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    output = subprocess.check_output([sys.executable, "-c", example], cwd=tmp_path, text=True)
    assert (output.count("USD"), output.splitlines()[-1]) == (3, "ok")


@pytest.mark.skipif(
    not REAL_KEY.startswith("duffel_test_"), reason="calls Duffel: set SAYSO_TEST_DUFFEL_KEY to a duffel_test_ key"
)
async def test_duffels_real_test_mode_offers_flights():
    day = datetime.now(UTC).date() + timedelta(days=60)
    result = await run_availability_search(QUERY | {"departure_date": day}, duffel_api_key=REAL_KEY)
    assert result.ok, result.failure
    assert result.output.offers
    assert result.output.source_status[0].unreadable_count == 0
