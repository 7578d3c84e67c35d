"""The real Anthropic and OpenAI clients, against loopback stand-ins for their HTTP APIs."""

import json
import logging
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import stamina

from tests.rig import Rig


def anthropic_answer(arguments, cut):
    block = {"type": "tool_use", "id": "toolu_1", "name": "find_ride", "input": arguments}
    stop = "max_tokens" if cut else "tool_use"
    usage = {"input_tokens": 11, "output_tokens": 7}
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": [block],
        "stop_reason": stop,
        "usage": usage,
    }


def chat_answer(arguments, cut):
    called = {"id": "call_1", "type": "function", "function": {"name": "find_ride", "arguments": json.dumps(arguments)}}
    message = {"role": "assistant", "content": None, "tool_calls": [called]}
    choice = {"index": 0, "message": message, "finish_reason": "length" if cut else "tool_calls"}
    usage = {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18}
    return {"id": "c1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice], "usage": usage}


def responses_answer(arguments, cut):
    item = {
        "type": "function_call",
        "id": "fc_1",
        "call_id": "call_1",
        "name": "find_ride",
        "arguments": json.dumps(arguments),
    }
    ending = (
        {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
        if cut
        else {"status": "completed"}
    )
    usage = {"input_tokens": 11, "output_tokens": 7, "total_tokens": 18}
    return {"id": "r1", "object": "response", "created_at": 1, "model": "m", "output": [item], "usage": usage, **ending}


ANSWERS = {"/v1/messages": anthropic_answer, "/v1/chat/completions": chat_answer, "/v1/responses": responses_answer}


class Words(str):
    """A chat completion with no tool call."""


class StandIn(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.requests.append((self.headers, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
        fault = server.faults.popleft() if server.faults else None
        if fault == "silence":
            server.released.wait()
            return
        arguments = {"then": "propose", "dropoff": "work" if fault == "token limit" else "home"}
        answer = ANSWERS[self.path.partition("?")[0]](
            arguments | ({"bogus": 1} if fault == "bad call" else {}), fault == "token limit"
        )
        if fault == "huge":
            answer["padding"] = "x" * 1_000_000
        if isinstance(fault, Words):
            answer["choices"][0] |= {"message": {"role": "assistant", "content": fault}, "finish_reason": "stop"}
        if isinstance(fault, int):
            answer = {"type": "error", "error": {"type": "api_error", "message": "Bad key: key-for-the-stand-in"}}
        body = b"<html>hello" if fault == "rubbish" else json.dumps(answer).encode()
        self.send_response(fault if isinstance(fault, int) else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Set-Cookie", "visitor=1; Path=/")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault == "dropped" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    server = ThreadingHTTPServer(("127.0.0.1", 0), StandIn)
    server.requests, server.faults, server.released = [], deque(), threading.Event()
    server.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()


@pytest.fixture(autouse=True)
def no_pauses_between_tries():
    with stamina.set_testing(True, attempts=100, cap=True):  # a cap, so the product's own number of tries holds
        yield


@pytest.fixture(params=["anthropic", "openai", "compatible"])
async def ana(request, server, tmp_path, monkeypatch):
    for name, path in (("ANTHROPIC", ""), ("OPENAI", "/v1")):
        monkeypatch.setenv(f"{name}_BASE_URL", server.url + path)
        monkeypatch.setenv(f"{name}_API_KEY", "key-for-the-stand-in")
    settings = {
        "anthropic": {"model": "anthropic:claude-sonnet-5-5"},
        "openai": {"model": "openai:gpt-6.1-sol"},
        "compatible": {"model": "qwen3:8b", "model_url": f"{server.url}/v1"},
    }
    async with Rig(tmp_path, scripted=False, **settings[request.param]) as rig:
        yield await rig.user()


async def test_no_cookie_from_a_models_server_is_sent_back(ana, server):
    await ana.say("Get me home")
    await (await ana.rig.user("ben")).say("Get me home")
    assert [headers["Cookie"] for headers, _ in server.requests] == [None, None]


@pytest.mark.parametrize("faults", [[], [429, 500], ["dropped"], ["token limit"], ["rubbish"], ["bad call"]], ids=str)
async def test_a_booking_completes_through_passing_faults(ana, server, faults):
    server.faults.extend(faults)
    await ana.say("Get me home")
    assert [message.kind for message in ana.heard] == ["proposal"]
    await ana.say("yes")
    assert [booking["body"]["dropoff"]["address"] for booking in await ana.rig.bookings()] == [
        "12 Elm Street, New York"
    ]
    assert len(server.requests) == len(faults) + 1
    assert (ana.facts("model.answered")[-1].input_tokens, ana.facts("model.failed")) == (11, [])
    assert ("Extra inputs" in json.dumps(server.requests[-1][1])) == (faults == ["bad call"])


@pytest.mark.parametrize(
    ("faults", "cause"), [([500] * 3, "HTTP 500"), ([401], "check its key"), (["silence"], "did not answer within")]
)
async def test_retries_are_bounded_and_basic_mode_takes_over(ana, server, faults, cause):
    server.faults.extend(faults)
    if faults == ["silence"]:
        ana.rig.app.agent.model.timeout_seconds = 1
    await ana.say("Get me home")
    assert [message.kind for message in ana.heard] == ["notice", "proposal"]
    assert cause in ana.heard[0].text
    assert len(server.requests) <= len(faults)
    assert "key-for-the-stand-in" not in ana.log_text


@pytest.mark.parametrize("ana", ["compatible"], indirect=True)
async def test_an_answer_far_longer_than_was_asked_for_is_not_read(ana, server):
    server.faults.extend(["huge"] * 3)
    assert (await ana.say("get me home")).kind == "proposal"
    assert ana.facts("model.failed")


async def test_a_call_is_tried_three_times_and_no_retry_is_logged(ana, server, caplog):
    server.faults.extend([500] * 4)
    await ana.say("Get me home")
    logging.getLogger("stamina").warning("This is where a retry would be logged.")
    assert (len(server.requests), caplog.messages) == (3, ["This is where a retry would be logged."])


@pytest.mark.parametrize("ana", ["compatible"], indirect=True)
@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ([Words("Sure! Homes are nice."), Words("Pong.")], "cannot call tools"),
        (["bad call", Words('{"name": "book_ride", "arguments": {}}')], "answered in code"),
        (["bad call", Words("<tool_call>find_ride")], "answered in code"),
    ],
)
async def test_basic_mode_answers_for_a_model_whose_talk_leads_nowhere(ana, server, answers, cause):
    server.faults.extend(answers)
    await ana.say("Get me home")
    assert ([message.kind for message in ana.heard], cause in ana.heard[0].text) == (["notice", "proposal"], True)


@pytest.mark.parametrize("ana", ["compatible"], indirect=True)
async def test_a_model_that_has_once_called_a_tool_may_just_talk(ana, server):
    server.faults.extend([Words("Hello."), None, Words("I book things.")])
    said = [(await ana.say(words)).body.splitlines()[0] for words in ("Hi", "What are you?")]
    assert (said, len(server.requests)) == (["Hello.", "I book things."], 3)


@pytest.mark.parametrize("ana", ["anthropic"], indirect=True)
async def test_the_stable_prefix_is_marked_for_caching(ana, server):
    await ana.say("Get me home")
    [(_, body)] = server.requests
    assert "cache_control" in body["system"][-1]
    assert "Alex Sample" not in json.dumps([body["system"], body["tools"]])


@pytest.mark.parametrize("ana", ["compatible"], indirect=True)
async def test_a_compatible_server_is_never_sent_openais_key(ana, server):
    await ana.say("Get me home")
    assert server.requests[0][0]["Authorization"] == "Bearer none"
