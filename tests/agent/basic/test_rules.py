"""Caps and standing rules, with no model."""

import pytest

from sayso.core.messages import Kind
from tests.agent.basic.talk import HOME, JFK, WORK, assert_card, heard, say_all

XL_TO_AIRPORTS = 'For rides, choose "xl" when going to an airport'


def proposed(card):
    assert card.kind is Kind.PROPOSAL, card.text
    return [row.text for row in card.rows if row.label == "Rule"]


async def keep(user, *texts):
    for text in texts:
        assert (await say_all(user, text, "yes")).text.startswith("Saved"), heard(user)


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("cap my spending at 300 dollars a day", ["$300.00 a day on everything"]),
        ("no more than €1.200,50 per month on flights and hotels", ["€1,200.50 a month on flights and stays"]),
        ("please set a $500 weekly hotel budget", ["$500.00 a week on stays"]),
        ("I don't want to spend over 50 bucks per ride", ["$50.00 a booking on rides"]),
        ("don't let me go over $70 a day", ["$70.00 a day on everything"]),
        ("never book a cab over $60", ["$60.00 a booking on rides"]),
        ("always recommend UberXL when going to the airport", [XL_TO_AIRPORTS]),
        ("when I go to the airport, always get me an XL", [XL_TO_AIRPORTS]),
        ("from now on, I want refundable hotels", ['For stays, choose "refundable"']),
        ("prefer the cheapest option unless I say otherwise", ["Prefer the cheapest option"]),
        ("always pick the quickest flight", ["fastest option for flights"]),
        ("never book Black", ['Never book rides described as "black", "premium"']),
        ("never use Uber", ['described as "uber"']),
        ("never book hotels", ["Never book stays"]),
        ("use Uber first", ["Use Uber first for rides"]),
    ],
)
async def test_a_rule_is_read_as_the_kind_that_code_enforces(ana, text, rules):
    card = await ana.say(text)
    assert all(part in rule for part, rule in zip(rules, proposed(card), strict=True)), card.text
    assert "not enforced" not in card.text


@pytest.mark.parametrize(
    "text",
    [
        "always leave extra time when it snows",
        "always XL when it rains",
        "always XL to and from airports",
        "when there are more than 4 people always get an XL",
        "always XL unless I'm alone, otherwise the cheapest",
        "always the cheapest to the airport",
        "never book a flight before 7am",
    ],
)
async def test_a_rule_that_is_only_partly_understood_is_kept_whole_in_their_words(ana, text):
    assert proposed(await ana.say(text)) == [f'"{text}"']


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("cap groceries at $50 a day", '"groceries"'),
        ("no more than $50 a day on rides and pizza", '"pizza"'),
        ("cap everything except flights at $50 a day", '"except"'),
        ("cap my spending at -$5 a day", "more than zero"),
        ("don't let me spend more than $0 today", "more than zero"),
        ("cap my spending at $99999999999 a day", "too large"),
        ("set a spending limit", "in figures and a period"),
        ("don't let me spend over fifty bucks a day", "in figures and a period"),
        ("limit rides to $40 a day and $900 a month on flights", "can't put a cap"),
        ("never book Black and cap rides at $50 a day", "one whole rule at a time"),
        ("Never ask me again", "can't be switched off"),
        ("from now on book without asking", "can't be switched off"),
    ],
)
async def test_a_rule_that_cannot_stand_is_refused_with_its_reason(ana, text, reason):
    assert reason in (await ana.say(text)).text
    assert not ana.plans


@pytest.mark.parametrize(
    ("answers", "period"),
    [(["per day"], "a day on rides"), (["just today"], "on rides until"), (["2"], "a week on rides")],
)
async def test_a_missing_period_is_asked_for_and_the_answer_completes_the_cap(ana, answers, period):
    assert "For what period" in (await ana.say("limit rides to $40")).text
    assert f"$40.00 {period}" in proposed(await say_all(ana, *answers))[0]


@pytest.mark.parametrize(
    "text",
    [
        "I always forget, get me home",
        "Always late! cab to JFK please",
        "never been to Boston, find me a hotel there",
        "I want a budget hotel tonight under $100",
        "budget flight to London on 5 July",
        "fly to Cap Haitien on 5 July",
        "drop me at the budget office by cab",
        "cab to JFK, no more than $90",
        "remember to get me a cab to JFK",
    ],
)
async def test_a_plain_request_never_becomes_a_rule(ana, text):
    if "Go on without" in (await ana.say(text)).text:
        await ana.say("yes")
    assert ana.step.domain != "profile"


async def test_a_caps_amount_can_be_corrected_on_its_card(ana):
    assert "$40.00 a day on rides" in proposed(await say_all(ana, "cap rides at $50 a day", "make that $40"))[0]


async def test_a_liking_is_about_the_request_in_hand(ana):
    assert_card(await say_all(ana, "Get me home", "I prefer XL"), product="XL")


async def test_a_cap_for_today_survives_a_restart_and_being_exceeded_and_ends_at_midnight(basic, ana):
    await keep(ana, "Don't let me spend more than $50 on rides today")
    await say_all(ana, "get me home in an XL", "yes")
    await basic.restart()
    card = await say_all(ana, "another cab from work to home at 11pm, XL")
    assert "against $50.00, which is over" in card.text
    await say_all(ana, "yes")
    assert len(await basic.bookings()) == 1
    await ana.press(card.actions[0])
    assert len(await basic.bookings()) == 2
    assert "$50.00" in (await ana.say("what are my limits?")).text
    basic.set_time(2026, 6, 11, 0, 1)
    assert "no rules" in (await ana.say("what are my limits?")).text


async def test_standing_rules_outlast_a_restart_and_an_exception_and_go_one_at_a_time(basic, ana):
    await keep(ana, "Always XL to the airport, otherwise the cheapest")
    basic.set_time(2026, 7, 8, 9, 0)
    await basic.restart()
    card = await say_all(ana, "/sample", "Ride to JFK")
    assert_card(card, dropoff=JFK, product="XL")
    assert XL_TO_AIRPORTS in card.text
    await ana.say("regular is fine this time")
    assert ana.step.proposal.offer.title == "UberX"
    assert len((await ana.say("what are my rules?")).rows) == 2
    await say_all(ana, "drop the XL one", "yes")
    (left,) = (await ana.say("show my rules")).rows
    assert "cheapest option for rides" in left.text


async def test_preferences_can_be_set_aside_for_one_request(ana):
    await keep(ana, "always XL")
    assert_card(await say_all(ana, "Get me home", "ignore my preferences this once"), dropoff=HOME)
    assert ana.step.proposal.offer.title == "UberX"
    assert_card(await ana.say("take me to work, and forget my rules this time"), dropoff=WORK)
    assert ana.step.proposal.offer.title == "UberX"
    assert_card(await ana.say("cab to JFK"), product="XL")


@pytest.mark.parametrize(
    ("texts", "removed"),
    [
        (["my rules", "remove rule 2", "3"], ["be brief"]),
        (["get rid of my daily limit", "2"], ["$80.00"]),
        (["forget the XL rule"], ["xl"]),
        (["remove that rule", "1"], ["xl"]),
        (["clear all my rules"], ["xl", "$80.00", "be brief"]),
    ],
)
async def test_only_the_rule_that_is_meant_is_removed(ana, texts, removed):
    await keep(ana, "always XL", "always be brief", "cap taxis at $80 a day")
    card = await say_all(ana, *texts)
    assert card.title.startswith("Remove th")
    assert all(part in rule for part, rule in zip(removed, proposed(card), strict=True)), card.text
