"""An edit changes what was asked, all of that, and nothing else."""

import pytest

from tests.rig import call, ride, rows

ANA = {"given_name": "Ana", "family_name": "Silva", "phone": "+12125550199", "email": "ana@example.com"}
HOME = call("remember", what="place", name="home", value="12 Elm Street")
GOING_HOME = [{"field": "dropoff", "value": "home"}]
XL_HOME = call("rule", kind="prefer", domains=["ride"], field="product", value="xl", when=GOING_HOME)


@pytest.fixture
async def ana(rig):
    return await rig.user(sample=False)


async def save(user, *calls):
    card = await user.say("keep this", list(calls))
    await user.press(card.actions[0])
    return card


async def refusal(user, made):
    await user.say("a change", made, "Sorry.")
    return user.rig.model.prompts[-1].rounds[0].results[0]["error"]


def profile_of(user):
    return user.rig.store.state(user.name).chat.profile


@pytest.mark.parametrize(("name", "key"), [(None, "details"), ("mum", "person:mum")])
async def test_one_part_of_a_person_is_forgotten_and_reaches_no_later_prompt(rig, ana, name, key):
    await save(ana, call("remember", what=key.partition(":")[0], name=name, person=ANA))
    card = await save(ana, call("forget", ids=[f"{key}.email"]))
    assert (card.card.operation, rows(card)["Deletes"].text) == ("delete", "Email, ana@example.com")
    assert "ana@" not in ana.heard[0].text
    assert str(profile_of(ana).memories[key].value) == "Ana Silva, +12125550199"
    await ana.say("who am I?", call("recall", what="profile"), "Ana.")
    assert "ana@" not in rig.model.prompts[-1].snapshot.model_dump_json() + str(rig.model.prompts[-1].rounds)


@pytest.mark.parametrize(
    "attempt", [call("remember", what="details", person=ANA | {"email": ""}), call("forget", ids=["email"])]
)
async def test_a_model_that_tries_another_way_to_delete_a_part_is_told_how(ana, attempt):
    await save(ana, call("remember", what="details", person=ANA))
    assert "details.email" in await refusal(ana, attempt)


async def test_a_second_detail_joins_the_card_of_the_first(ana):
    await save(ana, call("remember", what="details", person=ANA))
    await ana.say("new phone", call("remember", what="details", person={"phone": "+12125550100"}))
    await save(ana, call("remember", what="details", person={"email": "silva@example.com"}))
    assert str(profile_of(ana).memories["details"].value) == "Ana Silva, +12125550100, silva@example.com"


async def test_forgetting_keeps_another_edits_card_unless_that_holds_what_is_forgotten(ana):
    await save(ana, HOME)
    await ana.say("xl home", XL_HOME)
    await ana.say("a cap", call("rule", kind="cap", value="$50", per="day"))
    await save(ana, call("forget", ids=["place:home"]))
    await ana.press(ana.heard[-1].actions[0])
    assert [rule.kind for rule in profile_of(ana).rules] == ["cap"]
    assert not any(plan.is_open for plan in ana.plans)


async def test_two_changes_to_one_rule_leave_one_rule(ana):
    await save(ana, call("rule", kind="cap", value="$50", per="day"))
    [cap] = profile_of(ana).rules
    first = await ana.say("weekly", call("rule", kind="cap", value="$50", per="week", replaces=cap.id))
    await save(ana, call("rule", kind="cap", value="$70", replaces=cap.id))
    await ana.press(first.actions[0])
    assert [rule.text for rule in profile_of(ana).rules] == ["Spend at most $70.00 a week on everything"]


@pytest.mark.parametrize("per", ["day", None])
async def test_changing_a_caps_amount_keeps_its_dates_and_its_zone(rig, ana, per):
    await save(ana, call("rule", kind="cap", value="$50", per=per, only="until Friday"))
    [before] = profile_of(ana).rules
    await save(ana, call("remember", what="zone", value="Tokyo"))
    card = await save(ana, call("rule", kind="cap", value="$70", per=per, replaces=before.id))
    [after] = profile_of(ana).rules
    assert after == before.but(id=after.id, text=after.text, amount=after.amount)
    assert rows(card)["Rule"].text.endswith("on everything until the end of Fri 12 Jun")


async def test_a_caps_end_is_lifted_only_when_that_is_asked(ana):
    await save(ana, call("rule", kind="cap", value="$50", per="day", only="until Friday"))
    same = {"kind": "cap", "value": "$50", "per": "day", "replaces": profile_of(ana).rules[0].id}
    assert "from now on" in await refusal(ana, call("rule", **same))
    await save(ana, call("rule", **same, only="from now on"))
    assert [(cap.starts, cap.until) for cap in profile_of(ana).rules] == [(None, None)]


@pytest.mark.parametrize(
    "rule",
    [
        {"kind": "cap", "value": "$50", "per": "day", "when": GOING_HOME},
        {"kind": "rank", "value": "cheapest", "when": GOING_HOME},
        {"kind": "provider", "value": "lyft", "when": GOING_HOME},
        {"kind": "instruction", "value": "a quiet car", "when": GOING_HOME},
        {"kind": "never", "value": "xl", "only": "today"},
        {"kind": "prefer", "field": "product", "value": "xl", "only": "this week"},
    ],
    ids=lambda rule: rule["kind"],
)
async def test_a_rule_is_refused_sooner_than_saved_without_its_condition(ana, rule):
    assert (await refusal(ana, call("rule", domains=["ride"], **rule))).startswith("Only a ")
    assert ana.plans == []


async def test_forgetting_a_place_removes_the_rules_that_hold_it_and_the_card_says_so(ana):
    await save(ana, HOME)
    gate = call("rule", kind="instruction", value="At 12 Elm Street, use the side gate")
    await save(ana, XL_HOME, gate, call("rule", kind="rank", value="cheapest"))
    holding = [rule.text for rule in profile_of(ana).rules[:2]]
    card = await save(ana, call("forget", ids=["place:home"]))
    assert [row.text for row in card.rows if row.label == "Rule that names it"] == holding
    assert "Elm" not in profile_of(ana).but(forgotten=()).model_dump_json() + ana.heard[0].text
    assert [rule.kind for rule in profile_of(ana).rules] == ["rank"]


async def test_a_rule_follows_a_place_that_moves_even_if_the_card_is_corrected(ana):
    await save(ana, HOME)
    await save(ana, XL_HOME)
    await ana.say("I moved", call("remember", what="place", name="home", value="9 Oak Street"))
    card = await save(ana, call("remember", what="place", name="home", value="350 Fifth Avenue"))
    assert "when going to 350 5th Avenue" in rows(card)["Rule"].text
    assert len(profile_of(ana).rules) == 1
    card = await ana.say("home", ride(pickup="JFK", dropoff="home", rider="Ana Silva +12125550123"))
    assert rows(card)["product"].text == "UberXL"


@pytest.mark.parametrize(
    ("rule", "sentence"),
    [
        (("ride", "product", "xl", "dropoff", "an airport"), 'For rides, choose "xl" when going to an airport'),
        (
            ("ride", "payment", "work", "passengers", "3"),
            "For rides, pay with Work account when booking for 3 people or more",
        ),
        (
            ("flight", "stops", "1 at most", "cabin", "first"),
            'For flights, choose "1 at most" for stops when "first" is chosen',
        ),
        (("stay", "rooms", "1", "guests", "2"), "For stays, book for 1 room when booking for 2 guests or more"),
    ],
)
async def test_a_preference_reads_as_a_sentence(ana, rule, sentence):
    domain, field, value, tested, equals = rule
    when = [{"field": tested, "value": equals}]
    card = await ana.say("a rule", call("rule", kind="prefer", domains=[domain], field=field, value=value, when=when))
    assert rows(card)["Rule"].text == sentence


async def test_the_list_of_rules_says_what_a_cap_has_used(ana):
    await ana.say("/sample")
    await save(ana, call("rule", kind="cap", value="$100", per="day"))
    fare = (await save(ana, ride(dropoff="home"))).card.price
    assert (
        f"{fare} spent today in sandbox and test bookings, ${100 - fare.amount} left" in (await ana.say("/rules")).text
    )
