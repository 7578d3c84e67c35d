"""The Lyft adapter against the sandbox. Every request that it makes is checked against Lyft's own specification."""

import json
from decimal import Decimal

import pytest

from sayso.providers.lyft.api import LyftAccount
from sayso.service.settings.loading import SettingsError, validated
from tests import lyft_spec
from tests.providers.doing import cancelling, recording, rewrite
from tests.rig import ride, rows

HOME = ride(dropoff="home", provider="lyft")


async def test_every_request_fits_lyfts_own_specification(rig, ana):
    lyft_spec.load()
    sent = recording(rig)
    await rig.arm("late-driver")
    for waiting in (0, 200):
        await ana.say("home", HOME)
        await rig.arm("lost-answer")
        await ana.say("yes")
        await rig.arm("late-driver")
        await rig.wait(waiting)
        await cancelling(ana)
        await ana.say("yes")
    for request in sent:
        lyft_spec.check_request(
            request.method, request.url.path, request.url.params, json.loads(request.content or "null")
        )
    asked = {(request.method, request.url.path.split("/")[-1]) for request in sent}
    assert asked >= {("GET", "cost"), ("GET", "eta"), ("GET", "rides"), ("POST", "rides"), ("POST", "cancel")}
    assert [write["amount"] for write in await rig.writes() if write["operation"] == "cancel"] == ["0.00", "5.00"]


async def test_the_card_shows_a_range_that_is_not_guaranteed_and_asks_for_no_rider(rig, ana):
    card = await ana.say("home", HOME)
    assert " to $" in rows(card)["Price"].text
    assert ("not guarantee" in card.text, "rider" in rows(card)) == (True, False)


async def test_prime_time_takes_a_new_confirmation(rig, ana):
    first = await ana.say("home", HOME)
    await rig.arm("surge")
    dearer = await ana.say("yes")
    assert (dearer.card.price.amount > first.card.price.amount, await rig.writes()) == (True, [])
    assert "Prime Time" in rows(dearer)
    await ana.press(dearer.actions[0])
    assert [Decimal(write["amount"]) for write in await rig.bookings()] == [dearer.card.ceiling.amount]


async def test_prime_time_that_starts_after_the_check_is_never_accepted_unasked(rig, ana):
    async def surge_at_the_last_moment(request, forward):
        if request.method == "POST" and request.url.path.endswith("/rides"):
            await rig.arm("surge")
        return await forward(request)

    await ana.say("home", HOME)
    rig.network.meddle = surge_at_the_last_moment
    assert (await ana.say("yes")).kind == "proposal"
    assert [write["took_effect"] for write in await rig.writes()] == [False]


async def test_prime_time_takes_a_new_confirmation_though_the_price_is_unknown(rig, ana):
    rewrite(rig, "/cost", '"is_valid_estimate":true', '"is_valid_estimate":false')
    assert rows(await ana.say("home", HOME))["Price"].text == "unknown"
    await rig.arm("surge")
    assert ("Prime Time: it is now 60%" in (await ana.say("yes")).text, await rig.writes()) == (True, [])


async def test_a_fee_that_appears_after_the_card_voids_it(rig, ana):
    await rig.arm("late-driver")
    await ana.say("home", HOME)
    await ana.say("yes")
    await rig.wait(100)
    assert rows(await cancelling(ana))["Fee"].text == "$0.00"
    await rig.wait(30)
    await ana.listen()
    card = await ana.say("yes")
    assert (rows(card)["Fee"].text, len(await rig.writes()), ana.plans[0].state) == ("$5.00", 1, "in_progress")
    await ana.press(card.actions[0])
    assert (ana.plans[0].state, str(ana.step.booking.charged)) == ("cancelled", "$5.00")


async def test_a_lost_answer_is_matched_by_likeness_and_says_so(rig, ana):
    await ana.say("home", HOME)
    await rig.arm("lost-answer")
    assert "I take it to be this one" in (await ana.say("yes")).text
    assert len(await rig.writes()) == 1


async def test_finding_nothing_proves_nothing(rig, ana):
    await ana.say("home", HOME)
    await rig.arm("lost-request")
    await ana.say("yes")
    await rig.wait(hours=1)
    assert ([message.kind for message in await ana.listen()], ana.plans[0].state) == (["question"], "recovery")


@pytest.mark.parametrize(("mode", "secret"), [("test", "plain"), ("live", "SANDBOX-x")])
def test_a_secret_that_does_not_fit_the_mode_is_refused(mode, secret):
    with pytest.raises(SettingsError, match="SANDBOX-"):
        validated(LyftAccount, {"mode": mode, "client_id": "app", "client_secret": secret}, within="providers.lyft")
