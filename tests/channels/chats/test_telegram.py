"""What is particular to Telegram."""

import logging
from dataclasses import replace

import pytest

from sayso.channels import telegram
from sayso.service.settings.loading import SettingsError, validated
from tests.channels.chats.chatting import ANA, BEN, HOME, chatting, until
from tests.channels.chats.telegram_api import SECRET, TOKEN, refusal


@pytest.fixture
async def chat(tmp_path):
    async with chatting(tmp_path, "telegram") as chat:
        yield chat


async def test_a_receipt_brings_its_calendar_file_and_a_tap_is_answered(chat):
    await chat.join(ANA)
    await chat.tap(ANA, await chat.say(ANA, "Get me home", HOME))
    await until(lambda: chat.api.files and chat.api.answered)
    [(person, file)] = chat.api.files
    assert (person, "BEGIN:VEVENT" in file) == (ANA, True)


async def test_markup_is_sent_as_it_is_with_no_parse_mode(chat):
    await chat.join(ANA, sample=False)
    words = "<b>*Joe's*</b> [x](https://joes.example) & _co"
    assert [shown.text for shown in await chat.shown(ANA, words)] == [words]


async def test_opening_the_chat_again_shows_the_help(chat):
    await chat.join(ANA, sample=False)
    assert "Commands" in (await chat.say(ANA, "/start")).text


async def test_a_tap_in_a_group_is_not_heard(chat):
    await chat.join(ANA)
    card = await chat.say(ANA, "Get me home", HOME)
    tap = chat.api.tap(ANA, next(iter(card.buttons)))
    tap["callback_query"]["message"] = {"chat": {"id": -5, "type": "group"}}
    assert (await chat.does(ANA, tap), await chat.rig.writes()) == (None, [])


async def test_a_429_is_waited_out_for_as_long_as_it_asks(chat, caplog):
    await chat.join(ANA, sample=False)
    chat.api.faults[ANA].append(refusal(429, "Too Many Requests", retry_after=30))
    chat.tell(ANA, "News")
    await until(lambda: "429" in caplog.text)
    chat.tick(seconds=29)
    await chat.at_rest()
    assert "News" not in chat.texts(ANA)
    chat.tick(seconds=1)
    await until(lambda: "News" in chat.texts(ANA))


async def test_a_second_poller_is_reported_and_polling_resumes(chat, caplog):
    await chat.join(ANA, sample=False)
    chat.api.poll_faults.append(refusal(409, "Conflict"))
    chat.api.queue(chat.api.text(ANA, "one"))
    await until(lambda: "another program" in caplog.text)
    chat.tick(seconds=1)
    await chat.push(chat.api.text(ANA, "two"))
    assert [fact.text for fact in chat.facts(ANA, "message.received")] == ["one", "two"]


@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
async def test_a_sender_whose_row_is_locked_holds_up_nobody_else_in_the_batch(tmp_path, database_url):
    async with chatting(tmp_path, "telegram", database_url) as chat:
        await chat.join(ANA, sample=False)
        await chat.join(BEN, sample=False)
        with chat.store.edit("ana"):
            chat.api.queue(chat.api.text(ANA, "hello"), chat.api.text(BEN, "stop"))
            await until(lambda: chat.store.unhandled("ben"))
        await until(lambda: not chat.api.waiting)
        assert [it.fact.text for name in ("ana", "ben") for it in chat.store.unhandled(name)] == ["hello", "stop"]


async def test_update_ids_may_start_again_lower(chat):
    await chat.join(ANA, sample=False)
    for number in (5000, 70):
        await chat.push(chat.api.text(ANA, f"{number}") | {"update_id": number})
    assert [fact.text for fact in chat.facts(ANA, "message.received")] == ["5000", "70"]


async def test_a_polling_bot_has_no_webhook_to_post_to(chat):
    assert (await chat.http.post(**chat.api.request(b"{}"))).status_code == 404


async def test_a_webhook_is_registered_and_nothing_is_polled(tmp_path):
    async with chatting(tmp_path, "telegram webhook") as chat:
        await until(lambda: any(loop.done() for loop in chat.loops))  # the one that would poll
        await chat.at_rest()
        webhook = chat.api.webhook
        assert (webhook["url"], webhook["secret_token"]) == ("https://sayso.example/channels/telegram", SECRET)
        assert chat.api.calls == ["setWebhook"]


async def test_the_token_reaches_no_log_and_no_error(chat, caplog):
    caplog.set_level(logging.DEBUG)
    await chat.join(ANA, sample=False)
    chat.api.faults[ANA].append(refusal(400, f"No good: /bot{TOKEN}/sendMessage"))
    await chat.shown(ANA, "News")
    with pytest.raises(SettingsError, match="BotFather") as error:
        validated(telegram.Bot, {"token": f"{TOKEN}/"}, within="channels.telegram")
    [untold] = chat.facts(ANA, "message.undelivered")
    assert "HTTP Request" in caplog.text
    assert TOKEN[5:] not in f"{caplog.text} {untold.reason} {error.value} {telegram.Bot(token=TOKEN)!r}"


@pytest.mark.parametrize(("port", "is_fine"), [("", True), (":8443", True), (":8800", False)])
async def test_the_check_knows_which_ports_telegram_will_call(chat, port, is_fine):
    deps = replace(chat.rig.app.deps, public_url=f"https://sayso.example{port}")
    assert (await telegram.check(deps, telegram.Bot(**chat.table | {"webhook_secret": SECRET})) is None) == is_fine


async def test_the_check_says_what_is_wrong_and_how_to_fix_it(rig, chat):
    async def problem(**changes):
        return await telegram.check(rig.app.deps, telegram.Bot(**chat.table | changes))

    assert await problem() is None
    assert "@BotFather" in await problem(token="1:wrong")
    assert "public_url" in await problem(webhook_secret=SECRET)
    chat.api.is_down = True
    assert "could not be reached" in (unreachable := await problem()) and TOKEN[5:] not in unreachable
