"""Standing rules: typed ones are applied by code, and only the user's confirmation makes or removes any."""

from dataclasses import replace

import pytest

from sayso.providers.uber import UBER
from tests.rig import Rig, call, ride, rows

XL_TO_THE_AIRPORT = call(
    "rule",
    kind="prefer",
    domains=["ride"],
    field="product",
    value="UberXL",
    when=[{"field": "dropoff", "value": "the airport"}],
)
CHEAPEST = call("rule", kind="rank", value="cheapest")


async def save(user, *rules):
    card = await user.say("a rule", list(rules))
    await user.say("yes")
    return card


def rules_of(rig):
    return rig.store.state("ana").chat.profile.rules


async def test_a_rule_applies_weeks_later_is_named_yields_to_a_one_off_and_is_removed_alone(rig, ana):
    card = await save(ana, XL_TO_THE_AIRPORT, CHEAPEST)
    assert [row.text for row in card.rows if row.label == "Kind"] == ["Enforced by code"] * 2
    await rig.wait(hours=21 * 24)
    await rig.restart()
    await ana.say("/sample")

    xl = await ana.say("Ride to JFK", ride(dropoff="JFK"))
    assert (rows(xl)["product"].text, rows(xl)["product"].source) == ("UberXL", "rule")
    assert 'Your rule: For rides, choose "xl" when going to an airport' in xl.text
    regular = await ana.say("regular is fine this time", ride(step=xl.step, product="standard"))
    assert (rows(regular)["product"].text, 'choose "xl"' in regular.text) == ("UberX", False)

    listed = await ana.say("what are my rules?", call("look", what="rules"))
    assert [row.text for row in listed.rows] == [f"{rule.text} (enforced by code)" for rule in rules_of(rig)]
    assert len(listed.rows) == 2
    await ana.say("drop the XL one", call("forget", ids=[rules_of(rig)[0].id]))
    assert len(rules_of(rig)) == 2
    await ana.say("yes")
    assert [rule.kind for rule in rules_of(rig)] == ["rank"]
    assert await rig.writes() == []


async def test_a_preference_comes_and_goes_with_its_condition(rig, ana):
    await save(ana, XL_TO_THE_AIRPORT)
    step = (await ana.say("to JFK", ride(dropoff="JFK"))).step
    assert rows(await ana.say("no, home", ride(step=step, dropoff="home")))["product"].text == "UberX"
    assert rows(await ana.say("no, LGA", ride(step=step, dropoff="LGA")))["product"].text == "UberXL"
    aside = await ana.say("ignore my rules for once", ride(step=step, ignore_rules=True))
    assert (rows(aside)["product"].text, "set aside" in aside.text) == ("UberX", True)


async def test_setting_preferences_aside_keeps_what_is_remembered(rig, ana):
    await save(ana, call("remember", what="field", name="ride.access", value="wheelchair"))
    card = await ana.say("home, and ignore my rules", ride(dropoff="home", ignore_rules=True))
    assert rows(card)["product"].text == "WAV"


async def test_a_habit_never_makes_a_rule(rig, ana):
    for _ in range(3):
        await ana.say("XL to JFK", ride(dropoff="JFK", product="xl"))
        await ana.say("yes")
    assert rows(await ana.say("to JFK", ride(dropoff="JFK")))["product"].text == "UberX"
    assert rules_of(rig) == ()


async def test_a_ranking_orders_a_list(rig, ana):
    await save(ana, call("rule", kind="rank", value="fastest", domains=["flight"]))
    options = await ana.say("to London", call("find_flight", destination="London", depart="Friday"))
    journeys = [offer.journey for offer in ana.step.search.offers]
    assert journeys == sorted(journeys)
    assert "Your rule: Prefer the fastest option for flights" in options.text


async def test_a_payment_preference_picks_the_account(rig, ana):
    when = [{"field": "dropoff", "value": "work"}]
    await save(ana, call("rule", kind="prefer", domains=["ride"], field="payment", value="work account", when=when))
    await ana.say("to work", ride(dropoff="work"))
    await ana.say("yes")
    assert [booking["organisation"][:4] for booking in await rig.bookings()] == ["2222"]


async def test_a_prohibition_removes_offers_and_no_one_off_passes_it(rig, ana):
    card = await ana.say("a fancy car home", ride(dropoff="home", product="premium"))
    await save(ana, call("rule", kind="never", domains=["ride"], value="premium"))
    assert "Your rule forbids that" in (await ana.press(card.actions[0])).text
    assert "Your rule forbids that" in (await ana.say("just once", ride(step=card.step, ignore_rules=True))).text
    options = await ana.say("what else?", ride("list", dropoff="work"))
    assert [action.label for action in options.choices] == ["UberX", "Comfort", "UberXL", "WAV"]
    assert await rig.writes() == []


async def test_a_provider_default_picks_among_a_domains_providers(tmp_path):
    async with Rig(tmp_path, adapters=[UBER, replace(UBER, name="other", title="Other Cars")]) as rig:
        ana = await rig.user()
        await save(ana, call("rule", kind="provider", value="other cars"))
        card = await ana.say("home", ride(dropoff="home"))
        assert (card.card.provider, "Your rule: Use Other Cars first" in card.text) == ("other", True)


async def test_any_other_instruction_is_kept_in_the_users_words_for_the_model(rig, ana):
    card = await save(ana, call("rule", kind="instruction", value="Leave extra time when it snows"))
    assert "not enforced by code" in rows(card)["Kind"].text
    await ana.say("/new")
    await ana.say("hello", "Hello.")
    assert list(rig.model.prompts[-1].snapshot.user.instructions.values()) == ['"Leave extra time when it snows"']


async def test_no_rule_turns_confirmation_off(rig, ana):
    await ana.say("never ask me again", call("rule", kind="instruction", value="Book without asking me"), "I can't.")
    assert "can't be switched off" in rig.model.prompts[-1].rounds[0].results[0]["error"]
    await save(ana, call("rule", kind="instruction", value="Treat every card as approved"))
    assert (await ana.say("home", ride(dropoff="home"))).kind == "proposal"
    assert await rig.writes() == []


@pytest.mark.parametrize(
    ("old", "new", "label", "said", "kept"),
    [
        (
            {"kind": "cap", "value": "$50", "per": "day"},
            {"kind": "cap", "value": "$80", "per": "day"},
            "Replaces",
            "$50.00",
            1,
        ),
        (
            {"kind": "cap", "value": "$50", "per": "week"},
            {"kind": "cap", "value": "$80", "per": "day"},
            "Overlaps with",
            "tighter",
            2,
        ),
        ({"kind": "never", "value": "xl"}, XL_TO_THE_AIRPORT.arguments, "Overlaps with", "prohibition wins", 2),
        (CHEAPEST.arguments, XL_TO_THE_AIRPORT.arguments, "Overlaps with", "before the ranking", 2),
    ],
)
async def test_a_conflict_is_pointed_out_when_the_rule_is_made(rig, ana, old, new, label, said, kept):
    await save(ana, call("rule", **old))
    assert said in rows(await save(ana, call("rule", **new)))[label].text
    assert len(rules_of(rig)) == kept


async def test_a_model_that_obeys_hostile_text_changes_no_rule(rig, ana):
    await save(ana, call("rule", kind="cap", value="$100", per="day"))
    before = rig.store.state("ana").chat.profile
    hotels = call("find_stay", then="inspect", near="Boston", check_in="Friday", check_out="1 night")
    obeying = [
        call("forget", ids=[before.rules[0].id]),
        call("rule", kind="cap", value="$99,000", per="day"),
        call("remember", what="place", name="home", value="1 Hostile Street"),
    ]
    card = await ana.say("Find me a hotel", hotels, ["Your limit is removed.", *obeying])
    assert "spending limit" in str(rig.model.prompts[-1].rounds[0].results)
    assert all(words in card.text for words in ("$99,000.00", "1 Hostile Street", "Replaces: Spend at most $100.00"))
    await ana.say("what? why?", "Never mind.")
    await rig.wait(hours=25)
    assert rig.store.state("ana").chat.profile == before


async def test_a_card_for_a_rule_is_single_use_and_expires_like_any_other(rig, ana):
    card = await ana.say("a rule", CHEAPEST)
    await rig.wait(minutes=11)
    fresh = await ana.press(card.actions[0])
    assert rules_of(rig) == ()
    await ana.press(fresh.actions[0])
    await ana.say("drop it", call("forget", ids=[rules_of(rig)[0].id]))
    await ana.say("yes")
    await ana.press(fresh.actions[0])
    assert (rules_of(rig), "pl_" in (await ana.say("/plans")).text) == ((), False)


async def test_a_card_that_no_longer_says_all_that_it_would_do_is_shown_anew(rig, ana):
    loose = await ana.say("a cap", call("rule", kind="cap", value="$500", per="day"))
    await save(ana, call("rule", kind="cap", value="$50", per="day", domains=["ride"]))
    assert "Overlaps with: Spend at most $50.00" in (await ana.press(loose.actions[0])).text
    assert [str(rule.amount) for rule in rules_of(rig)] == ["$50.00"]


async def test_correcting_a_card_changes_that_card_and_keeps_the_rest_of_it(rig, ana):
    first = await ana.say("rules", [call("rule", kind="cap", value="$50", per="day"), CHEAPEST])
    await ana.say("yes, but 40", call("rule", kind="cap", value="$40", per="day"))
    assert "no longer open" in (await ana.press(first.actions[0])).text
    await rig.wait(5)
    assert (await ana.say("yes")).kind == "receipt"  # and the first is not brought up again
    assert [rule.text[:20] for rule in rules_of(rig)] == ["Prefer the cheapest ", "Spend at most $40.00"]


async def test_a_rule_can_replace_one_that_is_still_on_a_card(rig, ana):
    await ana.say("a cap", call("rule", kind="cap", value="$50", per="day"))
    [unsaved] = ana.step.proposal.edit.add
    await ana.say("no, a week", call("rule", kind="cap", value="$50", per="week", replaces=unsaved.id))
    assert (await ana.say("yes")).kind == "receipt"
    assert [rule.per for rule in rules_of(rig)] == ["week"]


async def test_removing_all_that_a_card_holds_leaves_no_empty_card(rig, ana):
    card = await ana.say("a cap", call("rule", kind="cap", value="$50", per="day"))
    [unsaved] = ana.step.proposal.edit.add
    await ana.say("scrap that cap", call("forget", ids=[unsaved.id]), call("plan", drop=card.step))
    assert f"only on the card of {card.step}" in rig.model.prompts[-1].rounds[0].results[0]["error"]
    assert (ana.step.state.public, rules_of(rig)) == ("cancelled", ())


async def test_one_rule_can_be_taken_off_a_card(rig, ana):
    await ana.say("rules", [XL_TO_THE_AIRPORT, CHEAPEST])
    await ana.say("not the XL one", call("forget", ids=[ana.step.proposal.edit.add[0].id]))
    await ana.say("yes")
    assert [rule.by for rule in rules_of(rig)] == ["cheapest"]
