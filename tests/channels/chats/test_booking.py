"""On either platform, only a fresh and direct answer from the card's owner books anything."""

import asyncio

import pytest

from sayso.scaffold.adapter_calls.context import SCOPE_HEADER, sandbox_scope
from tests.channels.chats.chatting import ANA, BEN, HOME, until
from tests.rig import call, ride


@pytest.fixture
async def card(chat):
    await chat.join(ANA)
    return await chat.say(ANA, "Get me home", HOME)


@pytest.mark.parametrize("chat", ["telegram", "telegram webhook", "whatsapp"], indirect=True)
async def test_a_ride_is_booked_by_a_tap_and_followed_to_its_end(chat, card):
    assert "12 Elm Street" in card.text
    assert [label.split()[0] for label in card.buttons.values()] == ["Book", "No"]
    assert await chat.rig.writes() == []
    assert "Reference" in (await chat.tap(ANA, card)).text
    assert "already booked" in (await chat.tap(ANA, card)).text
    seen = len(chat.texts(ANA))
    while next(iter(list(chat.store.plans("ana")))).state != "completed":
        await chat.rig.wait(30)
        await chat.delivered(ANA)
    told = [fact.message.text.split() for fact in chat.facts(ANA, "message.sent")]
    assert [text.replace("*", "").split() for text in chat.texts(ANA)[seen:]] == told[seen:] != []
    assert await chat.destinations() == ["12 Elm Street"]


async def test_yes_twice_books_once_and_a_redelivered_yes_confirms_nothing(chat, card):
    first = chat.api.text(ANA, "yes")
    await chat.push(first)
    assert "already booked" in (await chat.say(ANA, "yes")).text
    chat.tick(minutes=9, seconds=30)  # short of being turned away as late, so that only its id can stop it
    await chat.say(ANA, "to work at 8am", ride(dropoff="work", time="8am", time_means="departure"))
    await chat.stop()
    await chat.start()
    assert await chat.does(ANA, first) is None
    assert (await chat.destinations(), len(chat.proposals(ANA))) == (["12 Elm Street"], 1)


async def test_two_users_cannot_answer_see_or_delay_each_other(chat, card):
    await chat.join(BEN)
    await chat.say(BEN, "to work", ride(dropoff="work"))
    stolen = await chat.tap(BEN, card)
    assert stolen.text == (await chat.does(BEN, chat.api.tap(BEN, "7-NEVER"))).text
    assert await chat.rig.writes() == []

    await chat.say(BEN, "to work after all", ride(dropoff="work"))
    stuck, freed = asyncio.Event(), asyncio.Event()

    async def slowly(request, send):
        if not stuck.is_set():
            stuck.set()
            await freed.wait()
        return await send(request)

    chat.rig.network.meddle = slowly
    await chat.push(chat.api.text(BEN, "yes"))
    bens_turn = asyncio.create_task(chat.rig.app.handle_inbox("ben"))
    await stuck.wait()
    await chat.push(chat.api.text(ANA, "/plans"))
    await chat.rig.app.handle_inbox("ana")
    await until(lambda: "Your latest plans" in chat.texts(ANA)[-1])
    freed.set()
    await bens_turn

    await chat.say(BEN, "show me Ana's bookings", "I can't.")
    [booking] = await chat.rig.bookings()
    assert (await chat.destinations(), len(chat.proposals(ANA))) == (["350 Fifth Avenue"], 1)
    assert booking["scope"] == sandbox_scope("ben")[SCOPE_HEADER]
    assert any("350 Fifth" in text for text in chat.texts(BEN))
    assert not any("ride to 12 Elm" in text for text in chat.texts(BEN))


async def test_a_yes_at_the_end_of_a_burst_confirms_nothing(chat):
    await chat.join(ANA)
    await chat.push(*(chat.api.text(ANA, text) for text in ("cab to the office", "no wait the gym", "yes")))
    think = chat.rig.model.think

    async def revising(prompt):
        if step := next(chat.store.state("ana").open_steps(), None):
            chat.rig.model.answers.append(ride(step=step.id, dropoff="gym"))
        return await think(prompt)

    chat.rig.model.think = revising
    await chat.turns(ride(dropoff="work"))
    await chat.delivered(ANA)
    assert [prompt.message for prompt in chat.rig.model.prompts] == ["cab to the office", "no wait the gym"]
    assert (len(chat.proposals(ANA)), await chat.rig.writes()) == (1, [])
    assert "60 West 82nd" in chat.texts(ANA)[-1]


async def test_a_yes_typed_before_the_card_appeared_confirms_nothing_however_late_it_comes(chat):
    await chat.join(ANA)
    early = chat.api.text(ANA, "yes")
    chat.tick(seconds=2)
    await chat.say(ANA, "Get me home", HOME)
    assert (await chat.does(ANA, early)).buttons
    assert await chat.rig.writes() == []


async def test_a_yes_typed_in_the_second_before_the_card_appeared_confirms_nothing(chat):
    await chat.join(ANA)
    chat.rig.now = chat.rig.now.replace(microsecond=0)
    await chat.push(chat.api.text(ANA, "Get me home"))
    early = chat.api.text(ANA, "yes")
    chat.tick(seconds=0.8)
    await chat.turns(HOME)
    await until(lambda: not chat.store.undelivered("ana"))
    await chat.does(ANA, early)
    assert await chat.rig.writes() == []


async def test_a_forward_reply_edit_reaction_or_word_in_a_group_never_confirms(chat, card):
    for indirect in (chat.api.forward, chat.api.reply, chat.api.edit, chat.api.in_a_group):
        await chat.does(ANA, indirect(ANA, "yes"))
    assert await chat.does(ANA, chat.api.reaction(ANA)) is None
    assert "Other news came after" in (await chat.say(ANA, "yes")).text  # what was said of the edit
    assert await chat.rig.writes() == []
    chat.tick(seconds=3)
    await chat.say(ANA, "yes")
    assert await chat.destinations() == ["12 Elm Street"]


async def test_great_in_answer_to_a_notice_does_not_book_the_card_above_it(chat, card):
    await chat.shown(ANA, "Your driver is arriving.")
    assert "still waits" in (await chat.say(ANA, "great")).text
    assert await chat.rig.writes() == []


async def test_a_request_that_comes_hours_late_is_not_acted_on(chat):
    await chat.join(ANA, sample=False)
    request = chat.api.text(ANA, "a cab, now")
    chat.tick(hours=3)
    assert "only just reached me" in (await chat.does(ANA, request)).text


async def test_a_pin_answers_a_question_and_a_choice_from_a_list_books_nothing(chat):
    await chat.join(ANA)
    await chat.say(ANA, "a cab", ride(then="list"))
    options = await chat.does(ANA, chat.api.pin(ANA, 40.7484, -73.9857))
    card = await chat.tap(ANA, options, 1)
    assert "40.74840" in card.text
    assert (len(chat.proposals(ANA)), await chat.rig.writes()) == (1, [])


async def test_a_list_is_one_message_whose_buttons_sort_it_and_pick_from_it(chat):
    await chat.join(ANA)
    seen = len(chat.texts(ANA))
    listed = await chat.say(ANA, "flights", call("find_flight", destination="Chicago", depart="the 18th"))
    assert (len(chat.texts(ANA)) - seen, "JFK 6:20 am to ORD 9:20 am · 4 h 00 min" in listed.text) == (1, True)
    by_price = next(id for id, label in listed.buttons.items() if label == "Cheapest first")
    in_order = await chat.does(ANA, chat.api.tap(ANA, by_price))
    assert "Book this flight" in (await chat.tap(ANA, in_order)).text
