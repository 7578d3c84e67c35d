import json
import re
import signal
import subprocess
from datetime import datetime

from tests.cli.driving import PATIENCE_SECONDS, button, only

BAD_LINES = [
    (b"", "empty"),
    (b"Get me home", "not valid JSON"),
    (b'["text"]', "not a JSON object"),
    (b"{}", "either"),
    (b'{"text": "yes", "press": "1-a"}', "not both"),
    (b'{"text": 7}', '"text" must be a string'),
    (b'{"press": null}', '"press" must be a string'),
    (b'{"text": "yes", "id": true}', '"id" must be'),
    (b'{"text": "yes", "id": 1.5}', '"id" must be'),
    (b'{"text": "yes", "id": "' + b"x" * 300 + b'"}', "id is over"),
    (b'{"text": "yes", "id": ' + b"1" * 9000 + b"}", "number too long"),
    (b'{"text": "yes\xff"}', "UTF-8"),
    ('{"text": "yes"}'.encode("utf-16-be"), "UTF-16 does: send UTF-8"),
    (b"[" * 100_000, "nested too deeply"),
    (b'{"text": "' + b"y" * 20_000_000 + b'"}', "too long"),
    (b'{"text": "  "}', "empty"),
    (b'{"text": "' + b"y" * 8001 + b'"}', "8,001 characters"),
    (b'{"press": "1-unknown"}', "button"),
]


def answers(messages):
    """Without a ride's progress, which comes when it will."""
    return [message for message in messages if message["kind"] != "notice"]


def test_a_script_books_by_pressing_the_card_and_hears_of_progress_unasked(sayso, sandbox):
    chat = sayso.chat()
    assert chat.opening == []
    card = chat.card()
    proposal = card["proposal"]
    fields = {field["name"]: field for field in proposal["fields"]}
    assert (card["domain"], proposal["provider"], proposal["operation"]) == ("ride", "uber", "book")
    assert re.fullmatch(r"\d+\.\d\d", proposal["price"]["amount"])
    assert (proposal["ceiling"]["currency"], proposal["over_cap"]) == ("USD", False)
    assert fields["dropoff"]["value"] == "12 Elm Street, New York"
    assert datetime.fromisoformat(fields["time"]["value"]).tzinfo
    assert [action["role"] for action in card["actions"]] == ["confirm", "decline"]
    assert sandbox.bookings() == []

    assert only(chat.send({"press": button(card)}), "receipt")["plan"] == card["plan"]
    progress = chat.next()
    assert (progress["kind"], progress["plan"]) == ("notice", card["plan"])
    assert answers(chat.finish()) == []
    assert len(sandbox.bookings()) == 1


def test_each_bad_line_gets_one_error_and_leaves_the_card_open(sayso, sandbox):
    chat = sayso.chat()
    card = chat.card()
    for line, cause in BAD_LINES:
        (answer,) = chat.send(line)
        assert answer["kind"] == "error"
        assert cause in answer["text"]
    assert sandbox.bookings() == []
    only(chat.send({"press": button(card)}), "receipt")
    assert answers(chat.finish()) == []


def test_a_repeated_id_is_ignored_even_after_a_restart(sayso, sandbox):
    chat = sayso.chat()
    chat.card()
    only(chat.say("yes", id=0), "receipt")
    assert answers(chat.say("yes", id=0)) == []
    only(chat.say("Get me home", id="again"), "proposal")
    chat.finish()

    chat = sayso.chat()
    assert answers(chat.say("yes", id=0) + chat.say("Get me home", id="again")) == []
    assert len(sandbox.bookings()) == 1


def test_a_file_is_taken_a_line_at_a_time_and_its_last_needs_no_newline(sayso, tmp_path):
    script = tmp_path / "script"
    script.write_bytes(b'\xef\xbb\xbf{"text": "Get me home"}\r\n{"text": "/help"}')
    with script.open() as lines:
        process = sayso.start("chat", "--json", stdin=lines)
    output, errors = process.communicate(timeout=PATIENCE_SECONDS)
    messages = answers(map(json.loads, output.splitlines()))
    assert [message["kind"] for message in messages] == ["idle", "question", "idle", "text", "idle"]
    assert set(messages[1]["fields"][0]) == {"name", "type", "text", "parts"}
    assert (process.returncode, errors) == (0, b"")


def test_no_input_gets_one_idle(sayso):
    process = sayso.start("chat", "--json", stdin=subprocess.DEVNULL)
    assert process.communicate(timeout=PATIENCE_SECONDS) == (b'{"kind": "idle"}\n', b"")
    assert process.returncode == 0


def test_plain_chat_on_a_pipe_reads_as_a_transcript(sayso, sandbox):
    result = sayso.run("chat", input="/sample\n/\x1b[2J\u202e\nGet me home\n/confirm\n/quit\n/help\n", FORCE_COLOR="1")
    assert (result.returncode, result.stderr) == (0, "")
    assert re.search(r"> Get me home\n.*\[SANDBOX\].*Type yes .*> /confirm\n.*Reference: ", result.stdout, re.DOTALL)
    assert not {"\x1b", "\u202e"} & set(result.stdout)
    assert "> /help" not in result.stdout
    assert len(sandbox.bookings()) == 1


def test_signals_end_the_chat_without_a_traceback(sayso):
    for sent, status in ((signal.SIGTERM, 0), (signal.SIGINT, 130)):
        chat = sayso.chat()
        chat.process.send_signal(sent)
        assert chat.ending() == (status, [], "")


def test_a_reader_that_goes_away_causes_no_traceback_and_loses_no_message(sayso):
    process = sayso.start("chat", "--json")
    process.stdout.readline()
    process.stdout.close()
    _, errors = process.communicate(b'{"text": "/help"}\n', timeout=PATIENCE_SECONDS)
    assert errors == b""
    assert "/plans" in only(sayso.chat().opening, "text")["text"]
