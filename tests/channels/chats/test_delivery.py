"""The outbox reaches each user whole and in order, or the log says that it did not."""

import asyncio
import re

import pytest

from sayso.channels.chats import layout
from sayso.core.message_parts import Row
from sayso.core.messages import Action, Confirm, Decline, Kind, Message, Say
from sayso.scaffold.inbound.connection import Connection
from sayso.service.runner import runner_for
from sayso.service.runner.embedded import owners_lock
from sayso.store import StoreError
from tests.channels.chats.chatting import ANA, BEN, HOME, until
from tests.channels.chats.loopback import HANG, HANG_UP


@pytest.fixture
async def chat_with_ana(chat):
    await chat.join(ANA, sample=False)
    chat.api.screens.clear()
    return chat


def long_card(label="Book for $5.00"):
    confirm = Confirm(step="pl_X.1", proposal="p", operation="book", digest="d")
    actions = (
        Action(id="9-YES", label=label, command=confirm),
        Action(id="9-NO", label="No", command=Decline(step="pl_X.1")),
    )
    rows = tuple(Row(label=f"Term {number}", text="🚕 small print " * 9) for number in range(50))
    return Message(kind=Kind.PROPOSAL, title="Book this?", rows=rows, footer="The end.", actions=actions)


async def test_a_long_card_is_split_with_its_buttons_last_and_its_price_whole(chat_with_ana):
    card = long_card("Go over my cap: Book for $1,234,567.89")
    *leading, last = parts = await chat_with_ana.shown(ANA, card)
    whole = "\n".join(re.sub(r"^\(\d/\d\)\n", "", part.text) for part in parts)
    assert leading and whole.replace("*", "").startswith(card.text)  # WhatsApp's marks for bold
    assert ([part.buttons for part in leading], list(last.buttons)) == ([{}] * len(leading), ["9-YES", "9-NO"])
    assert card.actions[0].label in last.text + last.buttons["9-YES"]


@pytest.mark.parametrize("text", ["x" * 9000, "🚕" * 3000, "a b" * 400, "line\n" * 900, "a\n" + "x" * 1015 + "\n" * 20])
def test_splitting_loses_nothing_whatever_the_text(text):
    parts = layout.split(text, 4096, 1024)
    assert max(map(layout.size, parts)) <= 4096 and layout.size(parts[-1]) <= 1024
    assert "".join(part.partition("\n")[2] for part in parts).replace("\n", "") == text.replace("\n", "")


async def test_every_choice_can_be_tapped_however_many_long_or_alike(chat_with_ana):
    for labels in (["Same"] * 2, ["A long way of putting it " * 9] * 3, [f"Option {n}" for n in range(101)]):
        actions = tuple(Action(id=f"9-{n}", label=it, command=Say(words=it)) for n, it in enumerate(labels))
        parts = await chat_with_ana.shown(ANA, Message(kind=Kind.QUESTION, body="Which?", actions=actions))
        assert [id for part in parts for id in part.buttons] == [action.id for action in actions]


async def test_a_card_whose_first_part_is_refused_gets_no_buttons_and_is_logged_as_untold(chat_with_ana):
    chat = chat_with_ana
    chat.api.faults[ANA].append(chat.api.final_fault())
    assert [shown.text for shown in await chat.shown(ANA, long_card(), "Next")] == ["Next"]
    [untold] = chat.facts(ANA, "message.undelivered")
    assert re.search("403|131026", untold.reason)


async def test_a_passing_failure_is_retried_later_and_nothing_overtakes_it(chat_with_ana, caplog):
    chat = chat_with_ana
    chat.api.faults[ANA].extend([chat.api.passing_fault()] * 2)
    chat.tell(ANA, "First", "Second")
    for failures, seconds in ((1, 1), (2, 3)):
        await until(lambda failures=failures: caplog.text.count("tried again") == failures)
        chat.tick(seconds=seconds)
    await chat.at_rest()
    assert chat.texts(ANA) == []
    await chat.delivered(ANA)
    assert chat.texts(ANA) == ["First", "Second"]


async def test_a_day_of_failures_is_logged_as_untold(chat_with_ana, caplog):
    chat = chat_with_ana
    chat.api.faults[ANA].extend([chat.api.passing_fault()] * 2)
    await chat.push(chat.api.reaction(ANA))
    chat.tell(ANA, "News")
    await until(lambda: "tried again" in caplog.text)
    chat.tick(hours=25)
    await chat.push(chat.api.reaction(ANA))
    await until(lambda: chat.facts(ANA, "message.undelivered"))
    assert (chat.texts(ANA), chat.store.undelivered("ana")) == ([], [])


async def test_a_card_shown_twice_after_a_lost_answer_books_once(chat):
    await chat.join(ANA)
    chat.api.faults[ANA].append(HANG_UP)
    await chat.say(ANA, "Get me home", HOME)
    first, second = chat.api.screens[ANA][-2:]
    assert first.buttons == second.buttons != {}
    await chat.tap(ANA, first)
    await chat.tap(ANA, second)
    assert len(await chat.rig.bookings()) == 1


async def test_one_slow_user_delays_nobody(chat_with_ana):
    chat = chat_with_ana
    await chat.join(BEN, sample=False)
    chat.api.faults[ANA].append(HANG)
    chat.tell(ANA, "Stuck")
    assert len(await chat.shown(BEN, "One", "Two")) == 2
    assert chat.texts(ANA) == []
    chat.api.released.set()
    await chat.delivered(ANA)
    assert chat.texts(ANA) == ["Stuck"]


async def test_a_backlog_goes_in_order_and_within_the_rate_limit(chat_with_ana):
    chat = chat_with_ana
    news = [f"News {number}" for number in range(47 if chat.api.channel == "whatsapp" else 6)]
    began = chat.rig.now
    chat.tell(ANA, *news)
    while len(sent := chat.texts(ANA)) < len(news):
        await chat.at_rest()
        if chat.texts(ANA) == sent:
            chat.tick(seconds=20 if chat.api.channel == "whatsapp" else 3)
    assert chat.texts(ANA) == news
    assert chat.rig.now > began


async def test_only_the_process_with_the_platforms_lock_calls_the_platform(chat_with_ana):
    chat, rig = chat_with_ana, chat_with_ana.rig
    await chat.at_rest()
    await until(lambda: chat.api.by_webhook or chat.api.holds_a_poll)  # or a call could still be on its way
    await chat.stop()
    chat.api.calls.clear()
    (anothers := owners_lock(rig.settings.home, "platforms")).acquire()
    async with runner_for(rig.app, rig.settings).running([chat.service.courier]):
        chat.tell(ANA, "News")
        await asyncio.sleep(0.3)
        assert chat.api.calls == []
        chat.tick(minutes=10)
        anothers.release()
        await until(lambda: chat.texts(ANA))
    assert chat.texts(ANA) == ["Delayed, from Wed 10 Jun, 3:00 pm EDT:\nNews"]


async def test_a_clock_that_steps_back_holds_up_no_message(chat_with_ana):
    chat = chat_with_ana
    await chat.shown(ANA, "Before")
    chat.tick(minutes=-5)
    chat.api.is_too_fast, stepped_to = lambda *_: False, chat.rig.now
    assert [shown.text for shown in await chat.shown(ANA, "After")] == ["After"]
    assert (chat.rig.now - stepped_to).total_seconds() < 10


async def test_what_waits_is_left_for_the_channel_that_the_user_moves_to(chat_with_ana, caplog):
    chat = chat_with_ana
    chat.api.faults[ANA].append(chat.api.passing_fault())
    chat.tell(ANA, "News")
    await until(lambda: "tried again" in caplog.text)
    await Connection.held(chat.rig.app.store, "ana", "terminal")
    chat.tick(seconds=5)
    await chat.at_rest()
    assert (chat.texts(ANA), len(chat.store.undelivered("ana"))) == ([], 1)


async def test_a_message_is_not_repeated_while_its_delivery_cannot_be_logged(chat_with_ana, monkeypatch, caplog):
    def full(_user):
        raise StoreError("The disk is full.")

    chat = chat_with_ana
    chat.tell(ANA, "News")
    with monkeypatch.context() as patch:
        patch.setattr(chat.store, "edit", full)
        await until(lambda: "disk is full" in caplog.text)
    chat.tick(minutes=1)
    await until(lambda: not chat.store.undelivered("ana"))
    assert chat.texts(ANA) == ["News"]
