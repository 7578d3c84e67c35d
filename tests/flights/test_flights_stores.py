import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from sayso.flights import Event, EventStoreError, FileEventStore, InMemoryEventStore, get_run_trace
from sayso.reports.events import input_hash
from tests.flights.supplier import GATES, NOW, QUERY, search

WRITER = """if True:
    import sys
    from sayso.flights import Event, FileEventStore
    store = FileEventStore.open(sys.argv[1])
    for number in range(40):
        for name in ("shared", sys.argv[2]):
            store.append(Event(event_id=f"{name}{number}", type="x", timestamp="2027-01-01T00:00:00Z", pad="x" * 9000))
"""


def event(name, seconds=0, type="routing.outcome", **fields):
    return Event(event_id=name, type=type, timestamp=NOW + timedelta(seconds=seconds), **fields)


def line(name, **fields):
    return f"{event(name, **fields).to_json()}\n".encode()


def names(store, **conditions):
    return "".join(event.event_id for event in store.query(**conditions))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "events.jsonl"


@pytest.fixture(params=["memory", "file"])
def store(request, tmp_path):
    return InMemoryEventStore() if request.param == "memory" else FileEventStore.open(tmp_path / "new" / "events.jsonl")


def test_otaips_trace_projects_as_it_does_there(shared):
    path = shared / "spec" / "otaip-trace.jsonl"
    trace = get_run_trace(FileEventStore.open(path), "sess_mqqxj2pe_bsunoc")
    (run,), (health,) = trace.agent_executions, trace.adapter_health
    assert (trace.outcome, run.agent_id, run.duration_ms, run.confidence) == ("ok", "1.1", 2057, 1)
    assert [(gate.gate, gate.passed) for gate in run.gate_results] == [(gate, True) for gate in GATES]
    assert (health.adapter_id, health.status, health.latency_ms) == ("duffel", "healthy", 2054)
    assert [event.to_json() for event in trace.events] == path.read_text().splitlines()


def test_the_input_hash_is_otaips():
    options = {"cabin_class": "economy", "currency": "GBP", "max_results": 3, "sort_by": "price"}
    assert input_hash(QUERY | {"departure_date": "2026-07-23"} | options) == "6fcd2f57"
    assert input_hash("🛫") == f"{34 * 31**3 + 0xD83D * 31**2 + 0xDEEB * 31 + 34:08x}"


async def test_a_stored_trace_is_the_results_and_an_unknown_one_is_empty(store, sandboxed):
    result = await search(sandboxed, store, now=lambda: NOW + timedelta(microseconds=1500))
    assert get_run_trace(store, result.session_id) == result.trace
    assert get_run_trace(store, "sess_unknown").outcome == "empty"


def test_a_known_id_is_ignored(store):
    store.append(event("a"), event("a", 1))
    store.append(event("a", 2))
    assert store.query() == [event("a")]


def test_a_query_meets_every_condition_oldest_first(store):
    store.append(event("c", 2, agentId="x"), event("a", 0, "y", session_id="s"), event("b", 0, adapterId="d"))
    assert (names(store), names(store, limit=2), names(store, limit=-1)) == ("abc", "ab", "abc")
    assert (names(store, type="y"), names(store, type=["y", "routing.outcome"])) == ("a", "abc")
    assert (names(store, session_id="s"), names(store, agent_id="x"), names(store, adapter_id="d")) == ("a", "c", "b")
    assert names(store, window={"from": NOW, "to": "2027-03-01T12:00:02Z"}) == "ab"
    assert names(store, window={"from": "2027-03-01T12:00:02.000Z"}, type="y") == ""


def test_an_aggregate_interpolates_over_numbers_alone(store):
    store.append(*(event(str(n), n, latencyMs=value) for n, value in enumerate([40, 10, 30, 20, True, "5"])))
    spread = {"count": 4, "sum": 100, "avg": 25, "min": 10, "max": 40, "p50": 25, "p95": 38.5, "p99": 39.7}
    assert store.aggregate("latencyMs") == {"metric": "latencyMs", "window": None, **spread}
    assert store.aggregate("latency_ms", limit=1)["p99"] == 40
    assert store.aggregate("latencyMs", {"to": NOW}) == {"metric": "latencyMs", "window": {"to": NOW}, "count": 0}


def test_an_append_is_synced_before_it_returns(path, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda _: synced.append(path.read_bytes()))
    FileEventStore.open(path).append(event("a"))
    assert synced == [line("a")] * 2  # the file, and its new name


def test_a_line_torn_at_any_byte_is_passed_over_and_then_replaced(path):
    torn = line("b", note="é\n\x01🛫", numbers=[-1.5e-7, 12], flags=[True, False, None])
    for tail in [torn[:cut] for cut in range(len(torn) - 1)] + [torn[:20] + b"\0" * 9, b"\0" * 9]:
        path.write_bytes(line("a") + tail)
        store = FileEventStore.open(path)
        assert names(store) == "a"
        store.append(event("c"))
        assert path.read_bytes() == line("a") + line("c")


def test_a_whole_last_line_without_its_newline_is_kept(path):
    path.write_bytes(line("a").rstrip())
    FileEventStore.open(path).append(event("a"), event("b"))
    assert path.read_bytes() == line("a") + line("b")


@pytest.mark.parametrize(
    "bad", [b'{"eventId":"b","ty', b"[]", b"{}", b'{"a":"\xff"}', line("b", type="agent.executed")]
)
def test_a_corrupt_line_is_reported_by_file_and_number(path, bad):
    path.write_bytes(line("a") + b"\n" + bad.rstrip() + b"\n" + line("c"))
    with pytest.raises(EventStoreError, match=r"events\.jsonl, line 3,"):
        FileEventStore.open(path)


@pytest.mark.parametrize(
    "content", [b"my notes", b'{"some": "settings"}', b"{a note", line("a").replace(b"\n", b"\r") * 2]
)
def test_a_file_of_something_else_is_never_cut(path, content):
    store = FileEventStore.open(path)
    path.write_bytes(content)
    with pytest.raises(EventStoreError, match="line 1"):
        store.append(event("b"))
    assert path.read_bytes() == content


def test_a_bom_crlf_blank_lines_and_unknown_types_are_read(path):
    path.write_bytes(b"\xef\xbb\xbf" + (line("a", channel="ndc") + b" \n" + line("b")).replace(b"\n", b"\r\n"))
    store = FileEventStore.open(path)
    store.append(event("c"))
    assert (names(store), store.query()[0].channel) == ("abc", "ndc")


def test_a_file_in_utf_16_is_read_but_not_added_to_until_it_is_saved_as_utf_8(path):
    text = (line("a") + line("b")).decode().replace("\n", "\r\n")
    path.write_bytes(text.encode("utf-16"))
    store = FileEventStore.open(path)
    with pytest.raises(EventStoreError, match="save it as UTF-8"):
        store.append(event("c"))
    assert (names(store), path.read_bytes()) == ("ab", text.encode("utf-16"))
    path.write_bytes(text.encode("utf-8-sig"))
    store.append(event("c"))
    assert names(store) == "abc"


def test_a_store_follows_its_file(path):
    reader = FileEventStore.open(path)
    FileEventStore.open(path).append(event("a"))
    assert names(reader) == "a"
    path.unlink()
    FileEventStore.open(path).append(event("b"), event("c"))
    assert names(reader) == "bc"


async def test_a_trace_that_cannot_be_saved_is_an_error_that_names_the_file(path, sandboxed):
    store = FileEventStore.open(path)
    path.mkdir()
    with pytest.raises(EventStoreError, match=r"events\.jsonl"):
        await search(sandboxed, store)


@pytest.mark.processes
def test_threads_and_processes_write_each_event_once(path):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, path, name]) for name in "pq"]
    stores = [FileEventStore.open(path) for _ in range(2)]
    with ThreadPoolExecutor(4) as threads:
        while any(writer.poll() is None for writer in writers):
            list(threads.map(lambda n: stores[n % 2].append(event(f"t{n // 2}")), range(40)))
    written = [json.loads(text)["eventId"] for text in path.read_text().splitlines()]
    assert [writer.returncode for writer in writers] == [0, 0]
    assert len(written) == len(set(written)) == len(stores[0].query()) == 3 * 40 + 20
