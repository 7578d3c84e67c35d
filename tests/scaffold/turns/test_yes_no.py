"""Typed words confirm a card only where they can mean nothing else."""

from datetime import timedelta

import pytest

from tests.rig import call, ride

LATER = ride(dropoff="JFK", time="8am", time_means="departure")


@pytest.fixture
async def ana(rig):
    return await rig.user()


@pytest.fixture
async def live_ride(ana):
    """Its driver is on the way after 5 seconds, and arrives after 30."""
    card = await ana.say("Get me home", ride(dropoff="home"))
    await ana.say("yes")
    return card.step


@pytest.fixture
async def interrupted(rig, ana, live_ride):
    """A card, with an urgent notice after it."""
    card = await ana.say("to JFK at 8am", LATER)
    await until_arriving(rig, ana)
    return card


async def until_arriving(rig, user):
    while not any("arriving" in message.text for message in await user.listen()):
        await rig.wait(1)


async def operations(rig):
    return [write["operation"] for write in await rig.writes()]


@pytest.mark.parametrize("words", ["great", "ok", "👍", "perfect, thanks", "sounds good"])
async def test_a_pleasantry_after_a_notice_neither_books_nor_brings_the_card_back(rig, ana, interrupted, words):
    for _ in range(2):
        reply = await ana.say(words)
        assert (reply.card, "still waits" in reply.text) == (None, True)
    assert await operations(rig) == ["create"]
    assert (await ana.press(interrupted.actions[0])).kind == "receipt"


@pytest.mark.parametrize("words", ["yes", "book it", "go ahead"])
async def test_a_yes_or_an_order_after_a_notice_brings_back_a_card_that_takes_only_a_yes(rig, ana, interrupted, words):
    assert (await ana.say(words)).confirm.proposal == interrupted.confirm.proposal
    for weaker in ("great", "book it"):
        await rig.wait(3)
        assert "say just: yes" in (await ana.say(weaker)).text
    assert await operations(rig) == ["create"]
    await rig.wait(3)
    assert (await ana.say("sí")).kind == "receipt"


async def test_a_no_after_a_notice_is_not_taken_to_be_about_the_card(ana, interrupted):
    await ana.say("no", "Do you want to cancel the ride that is arriving?")
    assert ana.step.proposal.id == interrupted.confirm.proposal


async def test_a_notice_that_is_not_urgent_waits_behind_a_card_and_goes_ahead_of_the_answer(rig, ana, live_ride):
    await ana.say("Cancel my ride", call("propose", step=live_ride, operation="cancel"))
    await rig.wait(15)
    assert (await ana.listen(), len(ana.facts("message.held"))) == ([], 1)
    await ana.say("yes")
    assert [message.kind for message in ana.heard] == ["notice", "receipt"]
    assert await operations(rig) == ["create", "cancel"]


async def test_a_held_notice_is_sent_once_after_a_minute_even_across_a_restart(rig, ana):
    await rig.arm("late-driver", seconds=300)
    await ana.say("Get me home", ride(dropoff="home"))
    await ana.say("yes")
    await ana.say("to JFK at 8am", LATER)
    await rig.wait(59)
    await rig.restart()
    assert await ana.listen() == []
    await rig.wait(30)
    assert ["driver is on the way" in message.text for message in await ana.listen()] == [True]
    assert "Other news came after" in (await ana.say("yes")).text


async def test_even_an_urgent_notice_waits_behind_a_card_that_has_come_back(rig, ana, live_ride):
    await ana.say("Cancel my ride", call("propose", step=live_ride, operation="cancel"))
    await rig.wait(24)
    await ana.say("ok")
    await rig.wait(18)
    assert await ana.listen() == []
    await ana.say("yes")
    assert ("arriving" in ana.heard[0].text, await operations(rig)) == (True, ["create", "cancel"])


async def test_a_notice_that_comes_after_the_yes_does_not_defeat_it(rig, ana, live_ride):
    await ana.say("to JFK at 8am", LATER)
    await ana.connection.send("sounds good")
    await rig.wait(45)
    assert (await ana.handled()).kind == "receipt"
    assert any("arriving" in message.text for message in ana.heard[:-1])


async def test_a_list_can_still_be_answered_after_a_notice(rig, ana, live_ride):
    await ana.say("what is there to JFK at 8am?", LATER.but(arguments=LATER.arguments | {"then": "list"}))
    await until_arriving(rig, ana)
    assert (await ana.say("2")).kind == "proposal"


@pytest.mark.parametrize("words", ["this one is fine", "I'd like to continue", "ok", "go ahead", "yes, it looks good"])
async def test_a_card_that_cancels_takes_no_praise(rig, ana, live_ride, words):
    await ana.say("Cancel my ride", call("propose", step=live_ride, operation="cancel"))
    await ana.connection.send(words)
    await ana.handled("Shall I keep it?", asked=False)
    assert await operations(rig) == ["create"]


@pytest.mark.parametrize("words", ["yes", "cancel it", "oui"])
async def test_a_card_that_cancels_takes_an_outright_yes_or_its_own_verb(rig, ana, live_ride, words):
    await ana.say("Cancel my ride", call("propose", step=live_ride, operation="cancel"))
    await ana.say(words)
    assert await operations(rig) == ["create", "cancel"]


async def test_a_card_that_replaces_a_rule_takes_no_praise(rig, ana):
    for amount, answer in (("$50", "sounds good"), ("$500", "that's fine")):
        await ana.say("a cap", call("rule", kind="cap", value=amount, per="day"))
        await ana.say(answer)
    assert [str(rule.amount) for rule in rig.store.state("ana").chat.profile.rules] == ["$50.00"]


@pytest.mark.both_databases
@pytest.mark.parametrize("pressed", [False, True])
async def test_a_stop_stored_while_the_price_is_checked_sends_nothing(rig, ana, pressed):
    card = await ana.say("Get me home", ride(dropoff="home"))

    async def change_of_mind(request, forward):
        rig.network.meddle = None
        await (ana.connection.press(card.actions[1].id) if pressed else ana.connection.send("no, stop"))
        return await forward(request)

    rig.network.meddle = change_of_mind
    assert "Nothing was booked" in (await ana.press(card.actions[0])).text
    assert (await rig.writes(), ana.plans[0].state) == ([], "cancelled")


@pytest.mark.parametrize(("words", "writes"), [("wait, wrong address", 0), ("thanks", 1)])
async def test_only_a_message_that_takes_the_yes_back_holds_it_up(rig, ana, words, writes):
    await ana.say("Get me home", ride(dropoff="home"))
    await ana.connection.send("yes")
    await ana.say(words, "I see.")
    assert len(await rig.writes()) == writes


async def test_a_stop_holds_up_a_change_of_rules_too(rig, ana):
    await ana.say("a cap", call("rule", kind="cap", value="$50", per="day"))
    await ana.connection.send("yes")
    await ana.say("no")
    assert rig.store.state("ana").chat.profile.rules == ()


async def test_a_card_follows_the_models_words_about_a_yes_that_was_not_plain(rig, ana):
    await ana.say("a ride home", ride(dropoff="home"))
    await ana.say("sí, ese mismo me viene de perlas", "Aún no está reservado.")
    assert ([it.kind for it in ana.heard], await rig.writes()) == (["text", "proposal"], [])
    rig.now += timedelta(seconds=5)
    assert (await ana.say("sí")).kind == "receipt"


@pytest.mark.parametrize(
    ("text", "answer"),
    [("ok, is it refundable?", "It is."), ("ok, let me think", "Of course."), ("yes, a big one", "Shall I look?")],
)
async def test_no_card_follows_a_question_or_words_about_something_else(rig, ana, text, answer):
    await ana.say("a ride home", ride(dropoff="home"))
    await ana.say(text, answer)
    assert [it.kind for it in ana.heard] == ["text"]
