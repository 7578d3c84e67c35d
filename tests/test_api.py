"""The public Python API, on the real clock and runner."""

import asyncio
import dataclasses
import re
import subprocess
import sys
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pytest

import sayso
from sayso.channels.pipe.json_lines import message_as_json
from sayso.store import Store

DOC = (Path(__file__).parents[1] / "docs" / "python.md").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, no_keys_or_settings_from_the_environment):
    monkeypatch.setenv("SAYSO_HOME", str(tmp_path))
    monkeypatch.setenv("SAYSO_EMBEDDING_MODEL", "off")
    monkeypatch.setenv("SAYSO_TIMEZONE", "America/New_York")
    return tmp_path


async def answers(chat):
    async with asyncio.timeout(60):
        return [message async for message in chat.messages(until_idle=True)]


def as_json(part):
    """Fails on any type that is not public."""
    if dataclasses.is_dataclass(part):
        assert type(part).__name__ in sayso.__all__
        return {name: as_json(value) for name, value in vars(part).items()}
    assert type(part) in (tuple, str, bool, Decimal, type(None))
    return list(map(as_json, part)) if type(part) is tuple else str(part) if type(part) is Decimal else part


@pytest.mark.processes
def test_the_example_in_the_doc_books_a_ride(home):
    (example,) = re.findall(r"```python\n(.*?)```", DOC, re.DOTALL)
    typed = "y\n" + "n\n" * 3  # the receipt has buttons too
    run = subprocess.run([sys.executable, "-c", example], input=typed, capture_output=True, text=True, timeout=60)
    assert (run.returncode, run.stderr) == (0, "")
    with closing(Store.open(home)) as store:
        (step,) = store.state("ana").open_steps()
    assert step.booking.reference in run.stdout


@pytest.mark.processes
def test_importing_sayso_loads_nothing_and_flights_loads_no_engine():
    script = """
import sys, sayso
assert [name for name in sys.modules if name.startswith(("sayso.", "pydantic", "asyncio"))] == []
assert "Sayso" in dir(sayso) and not hasattr(sayso, "Connection")
from sayso import flights
assert not {"sayso.api", "sayso.service", "sayso.store"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_every_public_name_is_documented():
    for name in sayso.__all__:
        assert re.search(rf"`[^`]*\b{getattr(sayso, name).__name__}\b[^`]*`", DOC)


async def test_messages_are_frozen_and_hold_what_the_chats_json_does(home):
    async with sayso.Sayso() as app:
        chat = await app.conversation("ana")
        for text in ("/sample", "Get me a ride", "home"):
            await chat.send(text)
        heard = await answers(chat)
        for _ in range(2):
            await chat.press(heard[-1].actions[0].id)
        heard += await answers(chat)
    assert [message.kind for message in heard].count("receipt") == 1
    assert {"question", "proposal"} <= {message.kind for message in heard}
    with closing(Store.open(home)) as store:
        sent = [message_as_json(it.fact.message) for it in store.log("ana") if it.fact.kind == "message.sent"]
    for message, expected in zip(heard, sent, strict=False):
        assert {name: value for name, value in as_json(message).items() if value} == expected
    with pytest.raises(dataclasses.FrozenInstanceError):
        heard[0].text = ""


async def test_a_repeat_is_ignored_and_what_was_not_shown_comes_again_after_a_restart(home):
    async with sayso.Sayso(home / "other") as app:
        chat = await app.conversation("ana")
        for _ in range(2):
            await chat.send("/help", id="m1")
        first = await anext(chat.messages())
    async with sayso.Sayso(str(home / "other")) as app:
        assert await answers(await app.conversation("ben")) == []
        assert await answers(await app.conversation("ana")) == [first]
    assert not Store.exists(home)


async def test_a_reader_outlives_asking_for_the_conversation_again_and_ends_when_sayso_closes():
    heard = asyncio.Queue()

    async def read(chat):
        async for message in chat.messages():
            heard.put_nowait(message)

    async with asyncio.timeout(60):
        async with sayso.Sayso() as app:
            reader = asyncio.create_task(read(chat := await app.conversation("ana")))
            await (await app.conversation("ana")).send("/rules")
            assert (await heard.get()).text == "You have no rules."
        await reader
    for too_late in (chat.send("hello"), chat.press("1-x"), answers(chat), app.conversation("ana")):
        with pytest.raises(sayso.SaysoError):
            await too_late


async def test_a_conversation_that_was_taken_over_says_so_and_can_be_taken_back():
    async with sayso.Sayso() as app, sayso.Sayso() as other:
        chat = await app.conversation("ana")
        await other.conversation("ana")
        for stale in (chat.send("hello"), answers(chat)):
            with pytest.raises(sayso.SaysoError, match="moved"):
                await stale
        await (await app.conversation("ana")).send("/help")


async def test_bad_input_and_bad_settings_raise_public_errors(home):
    async with sayso.Sayso() as app:
        with pytest.raises(sayso.SaysoError, match="already open"):
            await app.__aenter__()
        with pytest.raises(sayso.SaysoError, match="name"):
            await app.conversation("ana silva")
        chat = await app.conversation("ana")
        for bad in (chat.send(" "), chat.send("x" * 8001), chat.send("hello", id="x" * 257)):
            with pytest.raises(sayso.RefusedError):
                await bad
        await chat.press("no such action")
        assert [message.kind for message in await answers(chat)] == ["error"]
    (home / "sayso.toml").write_text("timezone = [")
    for folder, complaint in ((home, "not valid TOML"), (home / "sayso.toml", "sayso.toml")):
        with pytest.raises(sayso.SaysoError, match=complaint):
            async with sayso.Sayso(folder):
                pass
