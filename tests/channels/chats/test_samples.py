"""Payloads that others wrote down are each read as what they are."""

import json
from datetime import UTC, datetime

import pytest

from tests.channels.chats.chatting import ANA, BEN, NAMES, chatting, until
from tests.channels.chats.loopback import RefusedError

TELEGRAM = {
    "text": ["message", "command-with-parameters"],
    "indirect text": ["message-forward-origin"],
    "press": ["callback-query", "callback-query-inaccessible-message", "callback-query-without-message"],
    "pin": ["location", "venue"],
    "unreadable": ["edited-message", "voice"],
    "nothing": ["message-reaction", "response-429"],
}
WHATSAPP = {
    "text": ["text", "derived-text-no-phone", "derived-batch"],
    "indirect text": ["text-forwarded", "text-reply-to"],
    "press": ["button-reply", "list-reply"],
    "pin": ["location-named", "location-pin"],
    "unreadable": ["unsupported", "voice-note"],
    "nothing": [
        *("reaction", "reaction-removed-absent", "reaction-removed-empty"),
        *("template-button", "template-button-no-context"),
        *("status-sent", "status-delivered", "status-read", "status-with-tracker", "status-failed"),
        "derived-status-window-closed",
    ],
    "unlinked": ["system-identity-changed", "system-number-changed"],
}


@pytest.fixture
def samples(shared):
    def read(platform):
        folder = shared / "providers" / "channel-samples" / platform
        return {path.stem: path.read_bytes() for path in folder.glob("*.json")}

    return read


async def reading_of(chat, body, joining):
    """What a sample does to a user who has just joined, and been greeted."""
    await chat.push(joining(chat.invite(ANA)))
    await chat.delivered(ANA)
    before = len(chat.facts(ANA, "message.received"))
    for _ in range(2):
        assert (await chat.http.post(**chat.api.request(body))).status_code == 200
    match chat.facts(ANA, "message.received")[before:]:
        case []:
            return "nothing" if chat.api.channel in chat.store.identities.kinds("ana") else "unlinked"
        case [received]:
            kind = next(name for name in ("text", "press", "pin", "unreadable") if getattr(received, name))
            return "indirect text" if kind == "text" and not received.saw else kind


async def test_every_telegram_sample_is_read_as_what_it_is(tmp_path, samples):
    async with chatting(tmp_path, "telegram webhook") as chat:
        chat.rig.now = datetime(2019, 1, 1, tzinfo=UTC)  # before any of them was written
        readings = {}
        for name, body in samples("telegram").items():
            chat.tick(seconds=10)
            readings[name] = await reading_of(chat, body, lambda code: chat.api.text(100000001, code))
        assert readings == {name: kind for kind, names in TELEGRAM.items() for name in names}

        chat.tick(seconds=10)
        chat.api.faults[100000001].append(RefusedError(429, json.loads(samples("telegram")["response-429"])))
        chat.tell(ANA, "News")
        await until(lambda: not chat.api.faults[100000001])
        await chat.at_rest()
        chat.tick(seconds=13)
        await chat.at_rest()
        assert chat.store.undelivered("ana")
        await chat.delivered(ANA)


async def test_every_whatsapp_sample_is_read_as_what_it_is(tmp_path, samples):
    async with chatting(tmp_path, "whatsapp", phone_number_id="1122334455667") as chat:
        chat.rig.now = datetime(2019, 1, 1, tzinfo=UTC)
        first, second = 10**19 + 1, 10**19 + 2
        requests = chat.api.requests
        chat.api.requests = lambda events: requests(events, number="1122334455667")
        await chat.push(chat.api.text(second, chat.invite(BEN), **{"from": "12025550103"}))
        readings = {}
        for name, body in samples("whatsapp").items():
            chat.tick(seconds=10)
            readings[name] = await reading_of(
                chat, body, lambda code: chat.api.text(first, code, **{"from": "12025550101"})
            )
        assert readings == {name: kind for kind, names in WHATSAPP.items() for name in names}
        assert len(chat.store.unhandled(NAMES[BEN])) == 1
