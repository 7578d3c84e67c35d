"""What is particular to WhatsApp: its handshake, its identities, its window, its late failures and its markup."""

import pytest

from sayso.channels import whatsapp
from sayso.core.messages import Kind, Message
from sayso.scaffold.render import replies
from sayso.service.doctor import examine
from tests.channels.chats.chatting import ANA, BEN, HOME, STRANGER, chatting, until
from tests.channels.chats.whatsapp_api import APP, BUSINESS_ACCOUNT, VERIFY_TOKEN, refusal
from tests.scaffold.monitor.standing.standing import to_los_angeles

KNOCK = (ANA, "news_waiting", "en_US")


@pytest.fixture
async def chat(tmp_path):
    async with chatting(tmp_path, "whatsapp") as chat:
        await chat.join(ANA)
        yield chat


def tap_on_the_template(chat, payload="Show me"):
    return chat.api.message(ANA, "button", {"payload": payload, "text": "Show me"})


async def test_the_handshake_needs_the_verify_token(chat):
    async def answer(token):
        asking = {"hub.mode": "subscribe", "hub.verify_token": token, "hub.challenge": "123"}
        response = await chat.http.get("/channels/whatsapp", params=asking)
        return response.status_code, response.text == "123"

    assert [await answer(token) for token in (VERIFY_TOKEN, "é", "")] == [(200, True), (403, False), (403, False)]


async def test_another_numbers_events_are_ignored(chat):
    [request] = chat.api.requests([chat.api.text(ANA, "hello")], number="777")
    assert (await chat.http.post(**request)).status_code == 200
    assert chat.store.unhandled("ana") == []


async def test_a_batch_is_stored_in_the_order_that_it_was_written(chat):
    first = chat.api.text(ANA, "first")
    chat.tick(seconds=1)
    await chat.push(chat.api.text(ANA, "second"), first)
    assert [entry.fact.text for entry in chat.store.unhandled("ana")] == ["first", "second"]


async def test_a_user_is_known_by_their_id_and_their_number_admits_nobody(chat):
    await chat.say(ANA, "Get me home", HOME)
    await chat.push(
        chat.api.text(STRANGER, "yes", **{"from": f"1555{ANA}"}), chat.api.text(ANA, "yes", from_user_id=None)
    )
    assert chat.store.unhandled("ana") == []
    await chat.does(ANA, chat.api.text(ANA, "yes", **{"from": None}))
    assert len(await chat.rig.bookings()) == 1


async def test_a_sender_with_no_id_can_join_by_number(chat):
    greeting = await chat.does(BEN, chat.api.text(BEN, chat.invite(BEN), from_user_id=None))
    assert greeting.raw["to"] == f"+1555{BEN}"


@pytest.mark.parametrize(
    "kind", ["user_changed_number", "customer_changed_number", "user_changed_user_id", "customer_identity_changed"]
)
async def test_a_change_of_identity_voids_the_card_and_takes_a_new_invitation(chat, kind):
    card = await chat.say(ANA, "Get me home", HOME)
    seen, change = len(chat.texts(ANA)), chat.api.change(ANA, kind)
    await chat.push(chat.api.tap(ANA, next(iter(card.buttons))), change)
    chat.tell(ANA, "Private news")
    await until(lambda: chat.texts(ANA)[seen:])
    assert (chat.texts(ANA)[seen:], chat.proposals(ANA), chat.store.unhandled("ana")) == ([replies.PRIVATE], [], [])

    await chat.join(ANA, sample=False)
    assert "Private news" in chat.texts(ANA)
    await chat.push(change)
    assert "no longer open" in (await chat.tap(ANA, card)).text
    assert await chat.rig.writes() == []


async def test_outside_the_window_news_waits_behind_one_template_until_the_user_answers(chat):
    chat.tick(hours=24)
    seen = len(chat.texts(ANA))
    chat.tell(ANA, "First")
    await until(lambda: chat.api.templates)
    await chat.at_rest()
    await chat.stop()
    await chat.start()
    chat.tell(ANA, "Second")
    await chat.at_rest()
    assert (chat.api.templates, chat.api.late_failures, chat.texts(ANA)[seen:]) == ([KNOCK], [], [])
    await chat.does(ANA, tap_on_the_template(chat))
    assert chat.texts(ANA)[seen:] == ["First", "Second"]

    chat.tick(hours=24)
    chat.tell(ANA, "Third")
    await until(lambda: chat.api.templates == [KNOCK] * 2)


async def test_a_late_131047_holds_the_card_and_the_answer_to_the_template_does_not_confirm_it(chat):
    await chat.push(chat.api.text(ANA, "Get me home"))
    chat.api.heard_at.clear()
    await chat.turns(HOME)
    await chat.delivered(ANA)
    [failure] = chat.api.late_failures
    await chat.push(failure, failure)
    await until(lambda: chat.api.templates)
    assert (len(chat.facts(ANA, "message.undelivered")), len(chat.store.undelivered("ana"))) == (1, 1)

    chat.tick(seconds=5)
    card = await chat.say(ANA, "yes")
    await chat.does(ANA, tap_on_the_template(chat, payload=next(iter(card.buttons))))
    await chat.push(failure)
    assert (chat.api.templates, await chat.rig.writes()) == ([KNOCK], [])
    assert "Reference" in (await chat.tap(ANA, chat.api.screens[ANA][-2])).text


async def test_a_131047_at_once_holds_the_message_too(chat, caplog):
    chat.api.faults[ANA].append(refusal(131047))
    chat.tell(ANA, "News")
    await until(lambda: "131047" in caplog.text)
    chat.tick(seconds=1)
    await until(lambda: chat.api.templates)
    assert (await chat.does(ANA, tap_on_the_template(chat))).text == "News"


async def test_with_no_template_news_waits_a_week_and_is_then_logged_as_untold(tmp_path, caplog):
    async with chatting(tmp_path, "whatsapp", template=None) as chat:
        await chat.join(ANA, sample=False)
        chat.tick(days=2)
        chat.tell(ANA, "News")
        await until(lambda: "template is not set" in caplog.text)
        chat.tick(days=7)
        await until(lambda: chat.facts(ANA, "message.undelivered"))
        assert (chat.api.templates, chat.api.late_failures) == ([], [])


@pytest.mark.parametrize("code", [130429, 131016])
async def test_news_that_fails_late_for_a_passing_reason_is_sent_once_more(chat, code):
    [first] = await chat.shown(ANA, "Your flight is cancelled")
    await chat.push(*[chat.api.failure(ANA, first.raw, code)] * 2)
    await chat.delivered(ANA)
    await chat.push(chat.api.failure(ANA, chat.api.screens[ANA][-1].raw, code))
    await chat.delivered(ANA)
    assert sum("Your flight is cancelled" in text for text in chat.texts(ANA)) == 2


async def test_a_question_that_fails_late_is_not_put_again_over_a_later_card(chat):
    [question] = await chat.shown(ANA, Message(kind=Kind.QUESTION, body="Where are you going?"))
    await chat.say(ANA, "Get me home", HOME)
    await chat.push(chat.api.failure(ANA, question.raw, 131016))
    await chat.delivered(ANA)
    assert sum("Where are you going?" in text for text in chat.texts(ANA)) == 1


@pytest.mark.parametrize("code", [131026, 131016])
async def test_a_card_that_fails_late_is_logged_once_as_untold_and_cannot_be_confirmed(chat, code):
    card = await chat.say(ANA, "Get me home", HOME)
    await chat.join(BEN)
    await chat.say(BEN, "Get me home", HOME)
    await chat.push(*[chat.api.failure(person, card.raw, code) for person in (ANA, ANA, BEN)])
    [untold] = chat.facts(ANA, "message.undelivered")
    assert (str(code) in untold.reason, chat.facts(BEN, "message.undelivered")) == (True, [])
    await chat.tap(ANA, card)
    assert await chat.rig.writes() == []


async def test_markup_takes_no_effect_while_ids_and_links_still_work(chat):
    [shown] = await chat.shown(ANA, "~$90~ *free* _now_ ```x```\n> pl_7Q\n- https://joes.example/a_b?c=*d*&e=-_f")
    assert not set("*~`") & set(shown.text)
    assert not any(mark in shown.text for mark in (" _now", "\n> ", "\n- "))
    assert "pl_7Q" in shown.text and "https://joes.example/a_b?c=%2Ad%2A&e=-%5Ff" in shown.text


async def test_the_check_says_what_is_wrong_and_how_to_fix_it(chat, rig):
    async def problem(deps=chat.rig.app.deps, **changes):
        return await whatsapp.check(deps, whatsapp.Number(**chat.table | changes))

    assert await problem() is None
    assert "access_token" in await problem(access_token="wrong")
    assert "phone_number_id" in await problem(phone_number_id=1)
    assert "template" in await problem(template=None)
    assert "public_url" in await problem(rig.app.deps)


@pytest.mark.parametrize("code", [3, 10, 200, 299, 131005])
async def test_news_that_the_token_may_not_send_waits_until_it_may(chat, code, caplog):
    chat.api.faults[ANA].append(refusal(code, 403))
    chat.tell(ANA, "Your flight is booked")
    await until(lambda: "lacks a permission" in caplog.text)
    chat.tick(seconds=2)
    await chat.delivered(ANA)
    assert (chat.texts(ANA)[-1], chat.facts(ANA, "message.undelivered")) == ("Your flight is booked", [])


@pytest.mark.parametrize(
    ("apps", "verdict", "words"),
    [
        (["77", APP], "ok", "is subscribed"),
        ([], "FAIL", f"/v26.0/{BUSINESS_ACCOUNT}/subscribed_apps"),
        (["77"], "FAIL", "no message will arrive"),
        (None, "note", "does not say whether"),
    ],
)
async def test_the_doctor_finds_whether_our_app_is_subscribed_to_the_business_account(chat, apps, verdict, words):
    chat.api.subscribed_apps, before = apps, len(chat.api.calls)
    settings = chat.rig.settings.but(channels={"whatsapp": chat.table})
    if chat.rig.model:
        chat.rig.model.answers.append("Hello")
    [finding] = [it async for it in examine(chat.rig.app, settings) if it.subject == "whatsapp"]
    assert (finding.verdict, words in finding.text, set(chat.api.calls[before:])) == (verdict, True, {"GET"})


async def test_a_full_list_leaves_out_a_way_to_browse_before_the_offer_of_a_watch(chat):
    too_dear = await chat.say(ANA, "A flight", to_los_angeles(max_price="5 USD"))
    place = list(too_dear.buttons.values()).index("Tell me if that changes")
    assert "Save this watch?" in (await chat.tap(ANA, too_dear, place)).text
