"""What OpenAI-compatible servers really send: loose answers, text that is not for the user, errors and cut prompts."""

import json
import logging
from dataclasses import replace

import pytest
import stamina

from sayso.agent import hosted
from sayso.agent.reasoner import ReasonerError, Round, Tool, first_prompt
from sayso.scaffold.inbound import invitations
from sayso.service import logs
from sayso.service.doctor import examine
from tests.agent.model_server import HOME, completion, failure, model_server, ride_home
from tests.rig import Rig

KEY = "open sesame"
TOOLS = tuple(Tool(name, "", {"type": "object", "properties": {}}) for name in ("find_ride", "plan"))
PROMPT = first_prompt("Book things.", TOOLS, "Get me home")
ARGUMENTS = json.dumps(HOME)
CALL = json.dumps({"name": "find_ride", "arguments": HOME})


@pytest.fixture
def server():
    with model_server() as server, stamina.set_testing(True, attempts=100, cap=True):
        yield server


@pytest.fixture
def model(server):
    return hosted.connect("qwen3:8b", server.url, KEY, 60)


@pytest.fixture
async def rig(server, tmp_path):
    async with Rig(tmp_path, scripted=False, model="qwen3:8b", model_url=server.url, model_key=KEY) as rig:
        yield rig


async def thought_of(model, server, *answers):
    server.answers.extend(answers)
    return await model.think(PROMPT)


async def error_of(model, server, *answers):
    with pytest.raises(ReasonerError) as raised:
        await thought_of(model, server, *answers)
    return raised.value


async def findings_of(rig):
    return [(it.verdict, it.text) async for it in examine(rig.app, rig.settings) if it.subject == "model"]


def calls_in(thought):
    return [(call.name, json.loads(call.arguments)) for call in thought.calls]


async def test_an_answer_needs_only_its_calls_and_their_arguments_may_be_objects(model, server):
    calls = [{"function": {"name": "find_ride", "arguments": HOME}}, {"id": None, "function": {"name": "plan"}}]
    bare = {"choices": [{"message": {"tool_calls": calls}}], "usage": {"prompt_tokens": 40}}
    thought = await thought_of(model, server, bare)
    assert (calls_in(thought), thought.input_tokens) == ([("find_ride", HOME), ("plan", {})], 40)
    await model.think(replace(PROMPT, rounds=(Round(thought, ({}, {})),)))
    *_, asked, first, second = server.requests[-1]["messages"]
    assert [call["id"] for call in asked["tool_calls"]] == [first["tool_call_id"], second["tool_call_id"]]
    assert first["tool_call_id"] != second["tool_call_id"]


async def test_reasoning_is_never_among_the_words(model, server):
    for text in (
        "They want a car.\n</think>\n\nWhere to?",
        "<think>They want a car.</think>Where to?",
        "A car.</think>Or a cab.</think> Where to?",
        "Where to? <think>They may want",
        "<thinking>A car.</thinking>Where to?",
        "A car.</seed:think>Where to?",
        "[THINK]A car.[/THINK]Where to?",
        "<|channel|>analysis<|message|>A car.<|end|><|start|>assistant<|channel|>final<|message|>Where to?",
    ):
        assert (await thought_of(model, server, completion(text, [("plan", {})]))).text == "Where to?", text


async def test_a_whole_call_that_comes_as_text_is_run(model, server):
    for text in (
        CALL,
        f"```json\n[{CALL}]\n```",
        f"<tool_call>\n{CALL}\n</tool_call>",
        f'I might write {{"name": "plan", "arguments": {{}}}}.</think><tool_call>{CALL}',
        f'<|python_tag|>{{"name": "find_ride", "parameters": {ARGUMENTS}}}',
        json.dumps({"type": "function", "function": {"name": "find_ride", "arguments": ARGUMENTS}}),
        f"[TOOL_CALLS]find_ride[ARGS]{ARGUMENTS}",
        f"<function=find_ride>{ARGUMENTS}</function>",
        "<function=find_ride>\n<parameter=then>\npropose\n</parameter><parameter=dropoff>home</parameter></function>",
        "[find_ride(then='propose', dropoff=\"home\")]",
    ):
        thought = await thought_of(model, server, completion(text))
        assert (thought.text, calls_in(thought)) == ("", [("find_ride", HOME)]), text


async def test_calls_that_came_as_text_go_back_as_calls(model, server):
    thought = await thought_of(model, server, completion("Two cars." + f"<tool_call>{CALL}</tool_call>" * 2))
    await model.think(replace(PROMPT, rounds=(Round(thought, ({}, {})),)))
    asked = server.requests[-1]["messages"][-3]
    assert (thought.text, asked["content"], len(asked["tool_calls"])) == ("Two cars.", "Two cars.", 2)


async def test_any_other_call_in_the_text_is_neither_run_nor_shown(model, server):
    for text in (
        CALL[:-2],
        CALL.replace("find_ride", "confirm"),
        f"You could try {CALL}",
        f"<tool_call>{CALL}</tool_call> It is booked!",
        f'<tool_call>{CALL}</tool_call><tool_call>{{"name": "plan"',
        '{"name": "find_ride", "arguments": "[1]"}',
        "<function=find_ride><parameter=dropoff>home</function>",
        "I will call find_ride(dropoff='home') now.",
        "find_ride('home')",
        '{"a":' * 5000,
    ):
        assert str(await error_of(model, server, completion(text))) == "answered in code", text
        beside_a_call = await thought_of(model, server, completion(text, [("plan", {})]))
        assert (beside_a_call.text, calls_in(beside_a_call)) == ("", [("plan", {})]), text


async def test_ordinary_words_are_left_alone(model, server):
    for text in ("Which plan(s)?", "I think it is <5 km [roughly].", "2", '"Home" is not saved.', "plan", "[]"):
        assert (await thought_of(model, server, completion(text), ride_home())).text == text
        server.answers.clear()


async def test_the_output_cap_is_max_tokens_until_a_server_asks_for_the_other(model, server):
    await thought_of(model, server)
    await thought_of(model, server, failure(400, "'max_tokens' is not for this model: use 'max_completion_tokens'."))
    await thought_of(model, server)
    caps = [{name: cap for name, cap in request.items() if name.startswith("max_")} for request in server.requests]
    assert caps == [{"max_tokens": 4096}] * 2 + [{"max_completion_tokens": 4096}] * 2


async def test_an_answer_that_was_cut_off_is_asked_for_once_more_with_no_reasoning(model, server):
    cut_off = completion("Let me see", finish="length")
    assert calls_in(await thought_of(model, server, cut_off)) == [("find_ride", HOME)]
    first, second = server.requests
    assert (first.get("reasoning_effort"), second["reasoning_effort"]) == (None, "none")
    assert "too long" in second["messages"][0]["content"]
    for then in (cut_off, failure(400, "No such effort.")):
        assert str(await error_of(model, server, cut_off, then)) == "was cut off"
    assert len(server.requests) == 6


async def test_a_servers_words_are_found_however_it_wraps_them(model, server):
    for body in ({"error": "No."}, {"message": "No."}, {"detail": [{"msg": "No."}]}, [{"error": "No."}], "No.\n"):
        assert (await error_of(model, server, (400, body))).said == "No.", body
    assert (await error_of(model, server, *[(200, {"error": "No."})] * 3)).said == "No."
    assert (await error_of(model, server, (403, "<html>No.</html>"))).said == ""


async def test_a_servers_words_are_one_short_line_with_no_secret(model, server, monkeypatch):
    monkeypatch.setenv("SOME_OTHER_TOKEN", "swordfish")
    for words, said in {
        f"{KEY} is\r\n\x1bnot swordfish": "[secret] is not [secret]",
        "Bad key: sk-proj-****wxyz.": "Bad key: [secret].",
        "Got Bearer ab12.cd34 and api_key=hunter2": "Got Bearer [secret] and api_key=[secret]",
        "Key x_0a1B2c3D4e5F6g7H8i-9 has ended": "Key [secret] has ended",
        "Key 00000000-1111-2222-3333-444444444444": "Key [secret]",
        "At https://ana:p@ss@llm.invalid/v1?sig=abc today": "At https://[secret]@llm.invalid/v1?[secret] today",
        "No meta-llama/Llama-3.1-8B-Instruct-20250101": "No meta-llama/Llama-3.1-8B-Instruct-20250101",
        "a " * 147 + KEY + " b" * 9000: "a " * 147 + "[secr…",
    }.items():
        assert (await error_of(model, server, failure(400, words))).said == said


async def test_an_account_with_no_credit_is_not_asked_again(model, server):
    error = await error_of(model, server, failure(429, "Pay up.", code="insufficient_quota"))
    assert (error.for_the_operator, len(server.requests)) == ('refused the request (HTTP 429; it said "Pay up.")', 1)


async def test_the_operator_is_told_a_servers_words_and_an_invited_user_is_not(rig, server, caplog):
    caplog.set_level(logging.INFO, "sayso")
    operator, guest = await rig.user("ana"), await rig.user("ben")
    invitations.invite(rig.store, "ben")
    for user in (operator, guest):
        server.answers.append(failure(401, f'Acme owes on {KEY}, so no "Get me home": {{"to": "Elm Street"}}'))
        await user.say("Get me home")
    assert '(HTTP 401: check its key; it said "Acme owes on [secret], so' in operator.heard[0].text
    assert guest.heard[0].text == "The language model refused the request, so I'm answering in basic mode."
    assert ("Acme" in operator.log_text, "Acme" in guest.log_text, KEY in operator.log_text) == (True, False, False)
    lines = [json.loads(logs.JsonLines().format(record)) for record in caplog.records]
    assert [line["said"] for line in lines if "said" in line] == ['Acme owes on [secret], so no "[message]":'] * 2


@pytest.mark.parametrize(("context", "overflow"), [(4096, "cut"), (4096, "halve"), (16_384, "cut")])
async def test_a_prompt_that_was_cut_is_warned_of_once(model, server, caplog, context, overflow):
    server.context, server.overflow = context, overflow
    for _ in range(2):
        await model.think(replace(PROMPT, instructions="Book things. " * 1800))
    assert ["OLLAMA_CONTEXT_LENGTH=16384" in line for line in caplog.messages] == ([True] if context == 4096 else [])


async def test_a_round_that_was_read_as_shorter_than_the_last_is_warned_of(model, server, caplog):
    earlier = replace(await model.think(PROMPT), input_tokens=4000)
    await model.think(replace(PROMPT, instructions="Book things. " * 900, rounds=(Round(earlier, ({},)),)))
    assert "context seems too small" in caplog.text


async def test_the_doctor_sends_the_prompt_that_a_chat_would(rig, server):
    assert [verdict for verdict, _ in await findings_of(rig)] == ["ok", "ok"]
    await (await rig.user()).say("Get me home")
    *_, doctors, chats = server.requests
    assert (doctors["tools"], doctors["messages"][0]) == (chats["tools"], chats["messages"][0])


async def test_the_doctor_names_a_context_that_a_long_turn_would_overflow(rig, server):
    for server.context, server.overflow in (
        (2048, "cut"),
        (4096, "cut"),
        (4096, "halve"),
        (8192, "cut"),
        (8192, "halve"),
        (8192, "the request exceeds the available context size"),
        (2048, "This model's maximum context length is 2048 tokens."),
    ):
        [(verdict, text)] = await findings_of(rig)
        assert (verdict, "too small a context" in text, "OLLAMA_CONTEXT_LENGTH=16384" in text) == ("FAIL", True, True)


async def test_the_doctor_says_what_it_could_not_measure_and_what_the_server_said(rig, server):
    server.context = None
    [(passed, _), (noted, note)] = await findings_of(rig)
    assert (passed, noted, "not measured" in note) == ("ok", "note", True)
    server.answers.extend([failure(400, f"No credit on {KEY}.")] * 2)
    [(verdict, text)] = await findings_of(rig)
    assert (verdict, 'it said "No credit on [secret]."' in text) == ("FAIL", True)


async def test_the_doctor_fails_a_model_that_calls_a_tool_only_when_told_to(rig, server):
    server.answers.extend([completion("Homes are nice.")] * 3)
    (verdict, text), _ = await findings_of(rig)
    assert (verdict, "called none" in text) == ("FAIL", True)
