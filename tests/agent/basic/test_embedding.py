"""With the real embedding model, and without it."""

import json
import os
import socket
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from sayso.agent.basic import embedding
from sayso.domains.ride import RIDE
from sayso.service.settings.loading import DEFAULT_EMBEDDING_MODEL
from tests.agent.basic.talk import BUILT_IN, GROOMING, first_call, going_on, reasoner_for

_UNCLEAR = "my poodle could use a wash"
_ASK_AND_EXIT = """
import asyncio, sys
from sayso.agent.basic import embedding
embedding.LONGEST_WAIT_SECONDS = float(sys.argv[2])
asyncio.run(embedding.Embedder(sys.argv[1]).ready())
"""


@pytest.fixture(scope="module")
def folder():
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download(DEFAULT_EMBEDDING_MODEL, "onnx/model_quantized.onnx")
        return str(Path(hf_hub_download(DEFAULT_EMBEDDING_MODEL, "tokenizer.json")).parent)
    except Exception as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(f"{DEFAULT_EMBEDDING_MODEL} could not be downloaded: {error}")


@pytest.fixture
def patient(monkeypatch):
    monkeypatch.setattr(embedding, "LONGEST_WAIT_SECONDS", 60)


@pytest.mark.parametrize("local", [False, True])
async def test_meaning_routes_what_words_cannot(folder, patient, local):
    reasoner = reasoner_for(RIDE, GROOMING, embedding_model=folder if local else DEFAULT_EMBEDDING_MODEL)
    assert (await first_call(reasoner, _UNCLEAR)).name == "find_grooming"


@pytest.mark.processes
def test_the_runtime_makes_no_identifier_by_which_to_report_its_use(folder, tmp_path):
    environment = {"HOME": str(tmp_path), "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", _ASK_AND_EXIT, folder, "60"], env=environment, check=True)
    assert list(tmp_path.iterdir()) == []


async def test_a_request_worded_like_a_ride_is_not_taken_for_one(folder, patient):
    reasoner = reasoner_for(RIDE, embedding_model=folder)
    for text in ("find me a dentist", "book a flight to London", "flight to JFK", "renew my passport", "table for two"):
        assert (await first_call(reasoner, text)).name == "ask", text


async def test_a_model_on_disk_is_waited_for_longer_than_a_download(folder, monkeypatch):
    monkeypatch.setattr(embedding, "_LONGEST_WAIT_FOR_DOWNLOAD_SECONDS", 0)
    reasoner = reasoner_for(*BUILT_IN, embedding_model=DEFAULT_EMBEDDING_MODEL)
    call = await first_call(reasoner, "I need a neurologist on Monday")
    assert (call.name, call.arguments["specialty"]) == ("find_appointment", "neurologist")


async def test_requests_that_people_wrote_reach_their_domains(shared, folder, patient):
    if not (cases := shared / "cases" / "requests.jsonl").exists():
        pytest.skip(f"{cases} is missing")
    ours = dict(restaurant="table", hotel="stay", salon="service", dentist="appointment", doctor="appointment")  # noqa: C408
    reasoner, outcomes = reasoner_for(*BUILT_IN, embedding_model=folder), Counter()
    for row in map(json.loads, cases.read_text(encoding="utf-8").splitlines()):
        calls = (await going_on(reasoner, row["text"])).calls
        made = [call.name for call in calls if call.name not in ("note", "ask")]
        is_right = made == [f"find_{ours.get(row['domain'], row['domain'])}"]
        outcomes["right" if is_right else "wrong" if made else "asked"] += 1
    assert outcomes["right"] >= 0.95 * outcomes.total(), outcomes
    assert outcomes["wrong"] <= 0.02 * outcomes.total(), outcomes


async def test_a_model_that_cannot_be_loaded_leaves_the_menu(tmp_path):
    assert (await first_call(reasoner_for(GROOMING, embedding_model=str(tmp_path)), _UNCLEAR)).name == "ask"


@pytest.mark.processes
def test_where_words_decide_nothing_heavy_is_imported():
    script = """
import asyncio, sys
from sayso.domains.ride import RIDE
from tests.agent.basic.talk import first_call, reasoner_for
asyncio.run(first_call(reasoner_for(RIDE, embedding_model="some/model"), "Get me home"))
assert not {"onnxruntime", "tokenizers", "huggingface_hub"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[3])


@pytest.mark.parametrize("seconds", [0.05, 0.2])
@pytest.mark.processes
def test_the_process_exits_cleanly_in_the_middle_of_loading(folder, seconds):
    done = subprocess.run([sys.executable, "-c", _ASK_AND_EXIT, folder, str(seconds)], capture_output=True, timeout=60)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


@pytest.mark.processes
def test_the_process_exits_cleanly_while_a_download_hangs(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{silent.getsockname()[1]}", "HF_HUB_CACHE": str(tmp_path)}
        command = [sys.executable, "-c", _ASK_AND_EXIT, "some/model", "1"]
        done = subprocess.run(command, capture_output=True, timeout=60, env=os.environ | hub | {"no_proxy": "*"})
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
