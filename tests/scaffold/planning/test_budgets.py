"""A request's budget is checked against the all-in total, and orders and limits what is picked for the user."""

import pytest

from sayso.core import costs
from sayso.kit import Money
from tests.rig import call, ride
from tests.scaffold.planning.trips import confirm, steps

NIGHTS = {"near": "Chicago", "check_in": "2026-06-17", "check_out": "3 nights"}


def is_within(offer, dollars):
    total = costs.all_in(offer).money
    return total is not None and total.amount <= dollars


@pytest.mark.parametrize("words", ["$600", "600 USD", 600, {"amount": 600, "currency": "usd"}])
async def test_offers_within_the_budget_come_first(ana, words):
    await ana.say("Three nights", call("find_stay", **NIGHTS, max_price=words))
    fits = [is_within(offer, 600) for offer in ana.step.search.offers]
    assert (ana.step.request.budget, set(fits)) == (Money.of(600, "USD"), {True, False})
    assert fits == sorted(fits, reverse=True)


async def test_what_is_due_later_counts_so_the_model_cannot_pick_a_room_that_only_looks_within_it(ana):
    await ana.say("Three nights", call("find_stay", **NIGHTS))
    room = next(it for it in ana.step.search.offers if "Marzipan" in it.title)
    await ana.say("no")

    def pick_it(prompt):
        [result] = prompt.rounds[0].results
        number = next(it["number"] for it in result["options"] if "Marzipan" in it["title"])
        return call("propose", step=result["id"], operation="book", option=number)

    looking = call("find_stay", then="inspect", **NIGHTS, max_price=str(room.price.high))
    await ana.say("The Marzipan, if it fits", looking, pick_it, "It does not.")
    assert ("over max_price" in ana.facts("tool.called")[-1].result, ana.facts("gate.proposed")) == (True, [])


async def test_a_budget_outranks_a_preference_and_replaces_a_card_that_is_over_it(ana):
    card = await ana.say("Home", ride(dropoff="home"))
    dearest = max(ana.step.search.offers, key=lambda offer: offer.price.high.amount)
    number = ana.step.search.offers.index(dearest) + 1
    await ana.say("The best one", call("propose", step=card.step, operation="book", option=number))
    await ana.say("Less than that", call("find_ride", step=card.step, max_price=str(card.card.price)))
    assert is_within(ana.step.proposal.offer, card.card.price.amount)


async def test_a_budget_lasts_through_a_revision_and_a_replacement_until_it_is_cleared(ana):
    listed = await ana.say("Three nights", call("find_stay", **NIGHTS, max_price="$600"))
    await ana.say("For two", call("find_stay", step=listed.step, guests=2))
    await confirm(ana, await ana.say("1"))
    card = await ana.say("A week later", call("find_stay", step=listed.step, check_in="2026-06-24"))
    assert steps(ana)[1].request.budget == Money.of(600, "USD")
    await ana.say("Whatever it costs", call("find_stay", step=card.step, clear=["max_price"]))
    assert steps(ana)[1].request.budget is None


@pytest.mark.parametrize("words", ["cheap", "-$5"])
async def test_a_budget_that_is_no_sum_goes_back_to_the_model_and_opens_no_plan(ana, words):
    await ana.say("Three nights", call("find_stay", **NIGHTS, max_price=words), "How much?")
    assert ("max_price" in ana.facts("tool.called")[0].result, ana.plans) == (True, [])
