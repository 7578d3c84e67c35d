"""Remembering and forgetting, with no model."""

import pytest

from sayso.core.lifecycle import State
from sayso.core.messages import Kind
from tests.agent.basic.talk import HOME, WORK, assert_card, heard, say_all


@pytest.mark.parametrize(
    ("text", "kept", "forgetting"),
    [
        ("remember my home is 12 Elm Street", f"Home: {HOME}", "forget my home"),
        ("I live at 12 Elm Street, please remember that", f"Home: {HOME}", "delete my home address"),
        ("save 350 Fifth Avenue as work", "Work: 350", "forget my work address"),
        ("remember my dentist is at 12 Elm Street", f"Dentist: {HOME}", "forget my dentist"),
        ("remember my name is Ben Ito and my number is +1 212 555 0144", "Ben Ito, +1212", "forget my details"),
        ("remember my mum is Rei Ito, +1 212 555 0188", "Mum: Rei Ito", "forget my mum"),
        ("remember that I use a wheelchair", "wheelchair", "forget that I need a wheelchair"),
        ("set my time zone to Lisbon", "Europe/Lisbon", "forget my zone"),
        ("make my work account the default", "Default payment: Work", "forget my default payment"),
        ("always pay with my work account", "Default payment: Work", "forget everything about me"),
    ],
)
async def test_a_fact_is_kept_once_confirmed_and_until_forgotten(newcomer, text, kept, forgetting):
    assert (await newcomer.say(text)).title == "Remember this?"
    assert kept in (await say_all(newcomer, "yes", "/new", "what do you know about me?")).text
    assert "saved nothing" in (await say_all(newcomer, forgetting, "yes", "what have you saved?")).text


async def test_nothing_is_remembered_unless_asked_and_forgetting_is_honest(basic, newcomer):
    await say_all(newcomer, "take me home, 12 Elm Street", "forget it", "/new")
    await basic.restart()
    known = (await newcomer.say("what do you know about me?")).text
    assert "saved nothing" in known
    assert HOME not in known

    await say_all(newcomer, "take me home, 12 Elm Street", "remember that as home", "yes", "forget it", "/new")
    await basic.restart()
    assert HOME in (await newcomer.say("what do you know about me?")).text
    card = await say_all(newcomer, "get me home from Penn Station", "Ben Ito, +1 212 555 0144")
    assert_card(card, dropoff=HOME)

    await say_all(newcomer, "forget my home", "yes")
    assert "audit log still holds" in heard(newcomer)
    await basic.restart()
    question = await newcomer.say("get me home")
    assert question.kind is Kind.QUESTION
    assert HOME not in question.text


async def test_what_to_forget_is_asked_unless_it_is_named_as_it_is_saved(newcomer):
    question = await say_all(newcomer, "save 350 Fifth Avenue as work", "yes", "forget my office")
    assert "Work: 350" in (await newcomer.press(question.choices[0])).text


async def test_remember_that_keeps_what_the_session_knows(basic, ana):
    await say_all(ana, "remember that", "yes", "/new")
    assert_card(await ana.say("cab from home to work"), pickup=HOME, dropoff=WORK)


@pytest.mark.parametrize("text", ["remember my home", "remember my home is Nowhereville"])
async def test_a_missing_address_is_asked_for(newcomer, text):
    assert f"Home: {HOME}" in (await say_all(newcomer, text, "12 Elm Street")).text


@pytest.mark.parametrize("text", ["remember I don't need a wheelchair", "remember her number is +1 212 555 0188"])
async def test_what_is_not_true_of_the_user_is_not_saved_as_theirs(ana, text):
    assert (await ana.say(text)).title != "Remember this?"


@pytest.mark.parametrize("text", ["forget it", "forget about the ride", "forget my ride"])
async def test_forgetting_a_request_drops_it_and_no_memory(ana, text):
    await say_all(ana, "remember that", "yes", "Get me home", text)
    assert (ana.step.domain, ana.step.state) == ("ride", State.CANCELLED)
