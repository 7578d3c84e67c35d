"""Caps are enforced by code, on the card and again inside the claim."""

import asyncio
from decimal import Decimal

import httpx2
import pytest

from sayso.core import entries as facts
from sayso.core.confirmation import Consent
from sayso.core.rules import Cap, operators_limit
from sayso.kit import Money
from sayso.resolve.amounts import read_amount
from sayso.scaffold.inbound import inbox
from sayso.scaffold.turns import confirmations
from tests.rig import call, neck_and_neck, ride, rows

HOME, WORK = ride(dropoff="home"), ride(dropoff="work")  # $22.63, and about half of that
LATER = {"time": "11pm", "time_means": "departure"}
HOTEL = call(
    "find_stay", then="cheapest", near="Boston", check_in="26 June", check_out="2 nights", refunds="refundable"
)


async def cap(user, amount, **details):
    await user.say("a cap", call("rule", kind="cap", value=amount, **details))
    assert (await user.say("yes")).text.startswith("Saved")


async def take(user, request):
    card = await user.say("book one", request)
    assert (await user.say("yes")).kind == "receipt"
    return card


def spent(rig, name="ana"):
    return sum(charge.amount.amount for charge in rig.store.charges(name, rig.now.replace(year=2000)))


async def test_going_over_takes_its_own_confirmation_and_the_cap_lapses_at_the_users_midnight(rig, ana):
    await cap(ana, "$30", domains=["ride"], only="today")
    first = await take(ana, HOME)
    assert "this makes $22.63 against $30.00" in rows(first)["Your cap"].text
    await rig.restart()

    second = await ana.say("to work", WORK)
    total = first.card.price.amount + second.card.price.amount
    assert f"this makes ${total} against $30.00, which is over" in second.text
    assert second.card.over_cap
    assert "typed yes doesn't count" in (await ana.say("yes")).text
    assert len(await rig.writes()) == 1
    await ana.press(second.actions[0])
    assert len(await rig.bookings()) == 2

    rig.set_time(2026, 6, 10, 23, 59)  # already tomorrow in UTC
    await ana.say("/sample")
    assert (await ana.say("again", HOME)).card.over_cap
    await ana.say("no")
    rig.set_time(2026, 6, 11, 0, 1)
    assert "cap" not in (await ana.say("again", HOME)).text
    assert "no rules" in (await ana.say("/rules")).text


async def test_a_cap_for_today_counts_what_was_spent_before_it_was_made(rig, ana):
    await take(ana, HOME)
    await rig.wait(minutes=10)
    await cap(ana, "30 dollars", only="today")
    assert (await ana.say("to work", WORK)).card.over_cap


@pytest.mark.parametrize(
    ("per", "later", "still_over"),
    [
        ("day", (6, 11), False),
        ("week", (6, 14), True),
        ("week", (6, 15), False),
        ("month", (6, 30), True),
        ("month", (7, 1), False),
        ("session", (6, 11), False),
        ("booking", (6, 10), False),
    ],
)
async def test_a_standing_cap_starts_afresh_each_period(rig, ana, per, later, still_over):
    await cap(ana, "30", per=per)
    await take(ana, HOME)
    assert (await ana.say("again", ride(dropoff="home", passengers=2))).card.over_cap == (per != "booking")
    rig.set_time(2026, *later, 15, 1)
    await ana.say("/sample")
    assert (await ana.say("again", HOME)).card.over_cap == still_over


async def test_a_cap_covers_only_its_domains_and_only_its_user(rig, ana):
    await cap(ana, "$30", per="day", domains=["ride", "flight"])
    await take(ana, HOTEL)
    await take(await rig.user("ben"), HOME)
    assert not (await ana.say("home", HOME)).card.over_cap


@pytest.mark.parametrize(("rival", "amount"), [(WORK, "$30"), (HOTEL, "$200")], ids=["one domain", "two domains"])
async def test_of_two_proposals_racing_for_one_cap_only_one_passes(rig, ana, rival, amount):
    await cap(ana, amount, per="day")
    cards = [await ana.say("one", HOME), await ana.say("another", rival)]
    assert not any(card.card.over_cap for card in cards)

    rig.network.meddle = neck_and_neck(2)
    consents = (Consent("ana", card.confirm, 1, rig.now, pressed=True) for card in cards)
    await asyncio.gather(*(confirmations.confirm(rig.work("ana"), consent) for consent in consents))
    assert len(await rig.writes()) == 1
    assert [message.card for message in await ana.listen() if message.card][-1].over_cap


async def test_an_over_cap_card_does_not_cover_spending_that_came_after_it(rig, ana):
    await cap(ana, "$5", per="day")
    first, second = await ana.say("one", HOME), await ana.say("another", WORK)
    await ana.press(second.actions[0])
    assert "spending or caps have changed" in (await ana.press(first.actions[0])).text
    assert len(await rig.writes()) == 1


async def test_a_cap_made_after_a_card_was_shown_still_holds(rig, ana):
    card = await ana.say("home", HOME)
    await ana.say("a cap", call("rule", kind="cap", value="$10", per="booking"))
    await ana.say("yes")
    assert (await ana.press(card.actions[0])).card.over_cap
    assert await rig.writes() == []


@pytest.mark.parametrize(("fault", "counts"), [("lost-request", True), ("no-cars", False), ("declined-payment", False)])
async def test_an_unknown_attempt_counts_and_a_refused_one_does_not(rig, ana, fault, counts):
    await ana.say("home", HOME)
    await rig.arm(fault)
    await ana.say("yes")
    assert spent(rig) == (Decimal("22.63") if counts else 0)
    await rig.wait(minutes=5)
    assert spent(rig) == 0


async def test_the_final_charge_replaces_the_fare(rig, ana):
    async def with_a_toll(request, forward):
        if request.url.path.endswith("/receipt"):
            return httpx2.Response(200, json={"total_charged": "$31.00", "currency_code": "USD"})
        return await forward(request)

    await take(ana, HOME)
    rig.network.meddle = with_a_toll
    await rig.wait(minutes=3)
    assert spent(rig) == 31


async def test_a_cancelled_ride_counts_only_its_fee_and_no_cap_holds_up_cancelling(rig, ana):
    card = await take(ana, ride(dropoff="home", **LATER))
    await cap(ana, "$1", per="day")
    rig.set_time(2026, 6, 10, 22, 30)
    await ana.say("cancel", call("propose", step=card.step, operation="cancel"))
    await ana.say("yes")
    assert spent(rig) == 5


async def test_a_ride_that_the_driver_cancels_counts_nothing(rig, ana):
    await rig.arm("driver-cancels")
    await take(ana, HOME)
    await rig.wait(60)
    assert spent(rig) == 0


@pytest.mark.parametrize("credit", [False, True])
async def test_a_cash_refund_reduces_the_total_and_credit_does_not(rig, ana, credit):
    card = await take(
        ana, call("find_flight", then="cheapest", destination="Chicago", depart="20 June", refunds="refundable")
    )
    if credit:
        await rig.arm("credit-refund")
    await ana.say("cancel", call("propose", step=card.step, operation="cancel"))
    await ana.say("yes")
    refunded = Decimal((await rig.writes())[-1]["amount"])
    assert refunded > 0
    assert spent(rig) == card.card.price.amount - (0 if credit else refunded)


def in_euros(rig, rates=None):
    async def meddle(request, forward):
        if rates and "ecb" in request.url.path:
            return await rates(request, forward)
        response = await forward(request)
        content = await response.aread()
        return httpx2.Response(
            response.status_code, content=content.replace(b"USD", b"EUR") if "stays" in request.url.path else content
        )

    rig.network.meddle = meddle


async def test_another_currency_is_converted_at_a_logged_and_dated_rate(rig, ana):
    await cap(ana, "$220", per="day")
    ride_price = (await take(ana, HOME)).card.price.amount
    in_euros(rig)
    card = await ana.say("a hotel", HOTEL)
    assert card.card.price.currency == "EUR"
    assert ride_price + card.card.price.amount < 220  # so adding them as one currency would have passed
    total = Money.of(
        ride_price + (card.card.price.amount + ana.step.proposal.offer.due_later.amount) * Decimal("1.1"), "USD"
    )
    assert f"this makes {total} against $220.00, which is over (at 1 EUR = 1.1000 USD" in card.text
    assert "for Wed 10 Jun 2026" in ana.facts("gate.proposed")[-1].proposal.caps[0].text
    await rig.restart()
    assert (await ana.press(card.actions[0])).kind == "receipt"


@pytest.mark.parametrize("trouble", ["down", "garbled", "stale"])
async def test_with_no_usable_rate_the_cap_counts_as_exceeded(rig, ana, trouble):
    async def rates(request, forward):
        if trouble != "stale":
            return httpx2.Response(503 if trouble == "down" else 200, text="no")
        now, rig.now = rig.now, rig.now.replace(day=1)
        response, rig.now = await forward(request), now
        return response

    await cap(ana, "$5,000", per="day")
    in_euros(rig, rates)
    card = await ana.say("a hotel", HOTEL)
    assert "can't be checked, as there is no current rate from EUR to USD" in card.text
    assert card.card.over_cap


async def test_an_unknown_price_counts_as_over(rig, ana):
    async def unpriced(request, forward):
        response = await forward(request)
        return httpx2.Response(200, content=(await response.aread()).replace(b'"value"', b'"hint"'))

    await cap(ana, "$500", per="day")
    rig.network.meddle = unpriced
    assert "this price is unknown, so it counts as exceeded" in (await ana.say("home", HOME)).text


async def test_no_confirmation_or_rule_passes_the_operators_limit(rig, ana):
    card = await ana.say("home", HOME)
    with rig.store.edit("ana") as tx:
        tx.append(
            facts.LimitSet(limit=Cap(id="limit", text="At most $20.00 a day", amount=Money.of(20, "USD"), per="day"))
        )
    refusal = await ana.press(card.actions[0])
    assert (refusal.confirm, "no confirmation can" in refusal.text, await rig.writes()) == (None, True, [])
    await ana.say("lift it", call("forget", ids=["limit"]), "I can't.")
    assert ana.facts("tool.called")[-1].refused
    assert "At most $20.00 a day" in (await ana.say("/rules")).text
    await take(ana, WORK)


@pytest.mark.parametrize(
    ("details", "cause"),
    [
        ({"value": "-$5", "per": "day"}, "more than zero"),
        ({"value": "0", "per": "day"}, "more than zero"),
        ({"value": "$9,000,000,000", "per": "day"}, "too large"),
        ({"value": "50 doubloons", "per": "day"}, "don't know the currency"),
        ({"value": "lots", "per": "day"}, "can't read"),
        ({"value": "$50", "per": "day", "domains": ["yachts"]}, 'don\'t book "yachts"'),
        ({"value": "$50"}, "for each booking, session, day"),
        ({"value": "$50", "only": "yesterday"}, "past"),
    ],
)
async def test_a_cap_that_makes_no_sense_is_refused_with_the_cause(rig, ana, details, cause):
    await ana.say("a cap", call("rule", kind="cap", **details), "Sorry.")
    assert cause in rig.model.prompts[-1].rounds[0].results[0]["error"]
    assert ana.plans == []


@pytest.mark.parametrize(
    ("words", "read"),
    [
        ("$50", "$50.00"),
        ("50 dollars", "$50.00"),
        ("fifty bucks", "$50.00"),
        ("1,200", "$1,200.00"),
        ("€1.200,50", "€1,200.50"),
        ("1 200,5 EUR", "€1,200.50"),
        ("£1,200.50", "£1,200.50"),
        ("12,50€", "€12.50"),
        ("CHF 1'000", "1,000.00 CHF"),
        ("$1.5k", "$1,500.00"),
        ("5000 yen", "5,000 JPY"),
        ("100 krw", "100 KRW"),
    ],
)
def test_an_amount_is_read_as_people_type_it(words, read):
    assert str(read_amount(words, "USD")) == read


@pytest.mark.parametrize("words", ["1,2,3", "1.200.50", "$", "12.345,678.9", "1e9", "€50 dollars", "50"])
def test_an_amount_that_could_be_misread_is_refused(words):
    with pytest.raises(ValueError, match=r"can't read|Which currency"):
        read_amount(words, None)


async def test_a_price_says_how_it_stands_against_a_cap(rig, ana):
    await cap(ana, "$30", per="day")
    await take(ana, HOME)
    await ana.say("how much to work?", ride("quote", dropoff="work"))
    assert "against $30.00, which is over" in ana.heard[0].text
    assert len(await rig.writes()) == 1


EAST_TO_WEST = [(35.68, 139.69), (51.51, -0.13), (21.31, -157.86), (-36.85, 174.76)]


@pytest.mark.parametrize("whose", ["the operator's", "the operator's, with no zone", "their own"])
async def test_sharing_a_location_in_another_zone_starts_no_new_day(rig, ana, whose):
    rig.set_time(2026, 6, 10, 0, 30)
    await ana.say("/sample")
    if whose == "their own":
        await cap(ana, "$25", per="day")
    else:
        limit = operators_limit(Money.of(25, "USD"), "day", None if "no zone" in whose else "America/New_York")
        with rig.store.edit("ana") as tx:
            tx.append(facts.LimitSet(limit=limit))
    await take(ana, HOME)
    await rig.wait(minutes=5)
    rig.set_time(2026, 6, 10, 23, 0)
    await ana.say("/sample")
    await ana.say("remember", call("remember", what="zone", value="Asia/Tokyo"))
    assert (await ana.say("yes")).kind == "receipt"
    for latitude, longitude in EAST_TO_WEST:
        await ana.connection.receive(inbox.location(latitude, longitude))
        reply = await ana.say("again", ride(pickup="work", dropoff="home"))
        assert "which is over. Its day goes by the time in America/New_York" in reply.text
    rig.set_time(2026, 6, 11, 0, 1)
    await ana.say("/sample")
    await take(ana, HOME)
    assert len(await rig.bookings()) == 2


async def test_a_sum_due_at_the_hotel_counts_until_the_stay_is_cancelled(rig, ana):
    card = await ana.say("a hotel", HOTEL)
    price, later = card.card.price.amount, ana.step.proposal.offer.due_later
    await ana.say("no")
    await cap(ana, f"${price + 1}", per="day")
    card = await ana.say("a hotel", HOTEL)
    assert (card.card.over_cap, f"That counts the {later} due later" in card.text) == (True, True)
    await ana.press(card.actions[0])
    assert spent(rig) == price
    await ana.say("a ride", HOME)
    assert ana.step.proposal.caps[0].spent.amount == price + later.amount
    await ana.say("no")
    await take(ana, call("propose", step=card.step, operation="cancel"))
    await ana.say("a ride", HOME)
    assert ana.step.proposal.caps[0].spent.amount == 0
