"""An empty search names the wish that emptied it, and offers what comes nearest."""

from tests.rig import call, ride


def fares(**fields):
    return call("find_flight", then="list", origin="JFK", destination="ORD", **fields)


def facts(offer):
    return {fact.label: fact.text for fact in offer.facts}


async def test_the_wish_that_emptied_a_search_is_named_and_can_be_given_up(ana):
    empty = await ana.say("fly", fares(depart="June 16 from 1am to 3am", baggage="checked bag"))
    assert 'none fits "leaving between 1:00 am and 3:00 am on Tue 16 Jun"' in empty.text
    assert facts(ana.step.search.misses[0].offer)["Bags"] == "1 checked bag" and "$" in empty.text
    listed = await ana.say("1")
    assert listed.kind == "options" and "No checked bag" not in {facts(it)["Bags"] for it in ana.step.search.offers}


async def test_wishes_that_fail_only_together_are_given_up_together(ana):
    empty = await ana.say("fly", fares(depart="June 16 from 1am to 3am", return_on="June 18 from 1am to 3am"))
    assert [choice.label.count("between") for choice in empty.choices] == [2]
    assert (await ana.press(empty.choices[0])).kind == "options"


async def test_a_room_that_refunds_a_part_is_not_called_refundable(ana):
    stay = call("find_stay", then="list", near="Boston", check_in="June 11", check_out="1 night", refunds="refundable")
    empty = await ana.say("a refundable hotel", stay)
    assert 'none fits "refundable"' in empty.text
    assert facts(ana.step.search.misses[0].offer)["Refunds"].endswith(" back until Thu 11 Jun")
    await ana.say("later", call("find_stay", step=ana.step.id, check_in="June 20"))
    assert {facts(it)["Refunds"].partition(" until ")[0] for it in ana.step.search.offers} == {"Refundable"}


async def test_when_the_fallback_needs_an_account_the_first_provider_is_offered_too(rig, ana):
    await ana.say("/unlink Lyft")
    await rig.arm("no-cars")
    await ana.say("home", ride(dropoff="home"))
    stuck = await ana.say("yes")
    assert [choice.label for choice in stuck.choices] == ["Link my Lyft account", "Try Uber again"]
    await ana.say("/sandbox off")
    assert (await ana.press(stuck.choices[1])).card.provider == "uber"
