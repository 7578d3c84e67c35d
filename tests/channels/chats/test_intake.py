"""Who gets in, and what becomes of a message that is forged, malformed or one too many."""

import logging

import pytest

from sayso.scaffold.inbound import invitations
from sayso.scaffold.render import replies
from sayso.store import StoreError
from tests.channels.chats.chatting import ANA, BEN, STRANGER, until

by_webhook = pytest.mark.parametrize("chat", ["telegram webhook", "whatsapp"], indirect=True)


async def test_a_stranger_is_refused_once_and_costs_no_model_call(chat):
    await chat.push(chat.api.text(STRANGER, "a cab"), chat.api.text(STRANGER, f"sayso-{'0' * 32}"))
    await until(lambda: chat.texts(STRANGER))
    await chat.push(chat.api.tap(STRANGER, "1-X"))
    await chat.at_rest()
    assert (chat.texts(STRANGER), chat.store.users(), chat.rig.model.prompts) == ([replies.PRIVATE], [], [])


async def test_an_invitation_links_one_chat_once_and_is_never_logged(chat, caplog):
    caplog.set_level(logging.DEBUG)
    code = chat.invite(ANA)
    joining = chat.api.text(ANA, f"/start {code.capitalize()}")
    assert "Tell me what you need" in (await chat.does(ANA, joining)).text
    assert await chat.does(ANA, joining) is None
    assert "used, expired or mistyped" in (await chat.say(ANA, f"here: {code}")).text
    await chat.push(chat.api.text(STRANGER, code))
    await until(lambda: chat.texts(STRANGER) == [replies.PRIVATE])
    assert "HTTP Request" in caplog.text
    assert chat.facts(ANA, "message.sent")
    assert code[6:] not in caplog.text + "".join(fact.model_dump_json() for fact in chat.facts(ANA))


async def test_a_disabled_user_is_neither_heard_nor_told(chat):
    await chat.join(ANA, sample=False)
    invitations.disable(chat.store, "ana")
    chat.tell(ANA, "News")
    await chat.push(chat.api.text(ANA, "hello"))
    await until(lambda: replies.PRIVATE in chat.texts(ANA))
    assert ("News" in chat.texts(ANA), chat.facts(ANA, "message.received")) == (False, [])


async def test_what_cannot_be_read_gets_a_helpful_reply_and_blocks_nothing(chat):
    await chat.join(ANA, sample=False)
    api = chat.api
    odd = api.garbled(ANA), {}, api.voice(ANA), api.pin(ANA, 91, 0), api.text(ANA, "x" * 8001), api.text(ANA, " ")
    await chat.push(*odd, api.text(ANA, "/help \ud800"))
    await chat.turns()
    await chat.delivered(ANA)
    *complaints, helped = chat.texts(ANA)[1:]
    assert [text.partition(".")[0].removeprefix("I can't act on ") for text in complaints] == [
        "a voice note",
        "that location",
        *["an empty or overlong message"] * 2,
    ]
    assert "Commands" in helped


async def test_a_flood_is_acknowledged_and_dropped_and_spares_other_users(chat):
    await chat.join(ANA, sample=False)
    await chat.join(BEN, sample=False)
    await chat.push(*(chat.api.text(ANA, f"{number}") for number in range(40)), chat.api.text(BEN, "hello"))
    assert [fact.text for fact in chat.facts(ANA, "message.received")] == [f"{number}" for number in range(30)]
    assert len(chat.facts(BEN, "message.received")) == 1


@by_webhook
async def test_a_forged_oversized_or_deeply_nested_body_is_refused(chat):
    await chat.join(ANA, sample=False)
    [genuine] = chat.api.requests([chat.api.text(ANA, "hello")])
    [header] = genuine["headers"]
    refused = [
        (401, genuine | {"headers": {}}),
        (401, genuine | {"headers": {header: b"\xe9"}}),
        (401, chat.api.request(genuine["content"], secret="another")),
        (413, chat.api.request(b" " * 4_000_001)),
        (400, chat.api.request(b"[" * 100_000)),
        (400, chat.api.request(b'{"a":' * 50 + b"1" + b"}" * 50)),
        (400, chat.api.request(b"[]")),
        (400, chat.api.request(b"\xff")),
    ]
    assert [(await chat.http.post(**request)).status_code for _, request in refused] == [it for it, _ in refused]
    assert chat.facts(ANA, "message.received") == []


@pytest.mark.parametrize("chat", ["telegram", "telegram webhook", "whatsapp"], indirect=True)
async def test_nothing_is_acknowledged_until_it_is_stored(chat, monkeypatch, caplog):
    await chat.join(ANA, sample=False)
    update = chat.api.text(ANA, "hello")

    def full(_user):
        raise StoreError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(chat.store, "edit", full)
        if chat.api.by_webhook:
            assert (await chat.http.post(**chat.api.requests([update])[0])).status_code == 503
        else:
            chat.api.queue(update)
            await until(lambda: "disk is full" in caplog.text)
            assert chat.api.waiting == [update]
    chat.tick(seconds=2)
    await chat.push(update)
    assert [fact.text for fact in chat.facts(ANA, "message.received")] == ["hello"]


async def test_a_secret_is_never_logged_and_the_app_is_said_to_keep_it(chat, caplog):
    caplog.set_level(logging.DEBUG)
    await chat.say(ANA, f"/start {chat.invite(ANA)}")
    for typed in ("/Calendar S3cr3t", "Mine is webcal://example.com/S3cr3t"):
        assert "history, so delete it there" in (await chat.say(ANA, typed)).text
    assert "S3cr3t" not in caplog.text + "".join(fact.model_dump_json() for fact in chat.facts(ANA))
