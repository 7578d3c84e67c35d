"""Nothing is booked without one fresh confirmation, by its owner, of exactly the terms shown."""

import asyncio
import json
from decimal import Decimal

import httpx2
import pytest

from sayso.core.confirmation import Consent, Objection, objection_to
from sayso.kit import Mode
from sayso.scaffold.execution import gate
from tests.rig import call, neck_and_neck, ride, rows

HOME = ride(dropoff="home")

pytestmark = pytest.mark.both_databases


@pytest.fixture
async def ana(rig):
    return await rig.user()


@pytest.fixture
async def card(ana):
    return await ana.say("Get me home", HOME)


async def destinations(rig):
    return [booking["body"]["dropoff"]["address"].partition(",")[0] for booking in await rig.bookings()]


async def test_yes_but_is_a_change_that_voids_the_card(rig, ana):
    old = await ana.say("home at 7pm on Friday", ride(dropoff="home", time="7pm on Friday", time_means="departure"))
    new = await ana.say("yes but make it 8", ride(step=old.step, time="8"))
    assert (rows(new)["time"].value, rows(new)["time"].source) == ("2026-06-12T20:00:00-04:00", "assumed")
    assert "was Fri 12 Jun, 7:00 pm EDT, and is now Fri 12 Jun, 8:00 pm EDT" in new.text
    assert "no longer open" in (await ana.press(old.actions[0])).text
    assert await rig.writes() == []


async def test_asking_what_a_change_means_withdraws_the_card(rig, ana, card):
    which = call("ask", step=card.step, questions=[{"text": "Eight what?", "choices": ["8 pm", "8 people"]}])
    await ana.say("yes but make it 8", which)
    assert "7:00" not in (await ana.say("1", ride(step=card.step, time="8 pm", time_means="departure"))).text
    assert rig.model.prompts[-1].message == "8 pm"
    await ana.press(card.actions[0])
    assert await rig.writes() == []


async def test_one_yes_answers_only_the_card_in_focus_and_the_other_is_not_lost(rig, ana, card):
    second = await ana.say("and to work at 8am", ride(dropoff="work", time="8am", time_means="departure"))
    assert "Also waiting, and not answered by this: ride to 12 Elm Street" in second.text

    waiting = await ana.say("yes")
    assert await destinations(rig) == ["350 Fifth Avenue"]
    assert (waiting.kind, waiting.step) == ("proposal", card.step)

    assert "just as this card appeared" in (await ana.say("yes")).text
    await rig.wait(3)
    await ana.say("yes")
    assert await destinations(rig) == ["350 Fifth Avenue", "12 Elm Street"]


async def test_two_requests_in_one_message_are_two_plans_confirmed_one_at_a_time(rig, ana):
    first = await ana.say(
        "home now, and to JFK at 8am", [HOME, ride(dropoff="JFK", time="8am", time_means="departure")]
    )
    assert (len(ana.plans), len(ana.heard)) == (2, 1)
    assert "Also waiting" in first.text
    await ana.say("yes")
    assert await destinations(rig) == ["12 Elm Street"]


@pytest.mark.parametrize("pressed", [False, True])
async def test_a_late_yes_gets_a_fresh_card_without_retyping(rig, ana, card, pressed):
    await rig.wait(minutes=65)
    fresh = await (ana.press(card.actions[0]) if pressed else ana.say("yes"))
    assert await rig.writes() == []
    assert "expired" in fresh.text
    assert "same as before" in fresh.text
    assert rows(fresh)["dropoff"] == rows(card)["dropoff"]
    await ana.press(fresh.actions[0])
    assert len(await rig.bookings()) == 1


async def test_yes_twice_books_once_and_a_redelivery_confirms_nothing(rig, ana, card):
    await ana.connection.send("yes", "m1")
    await ana.say("yes", key="m2")
    assert [message.kind for message in ana.heard] == ["receipt", "text"]
    assert "already booked" in ana.heard[1].text

    await rig.wait(minutes=10)
    await ana.say("to work", ride(dropoff="work"))
    await rig.restart()
    assert await ana.say("yes", key="m1") is None
    assert await destinations(rig) == ["12 Elm Street"]


async def test_a_button_works_once(rig, ana, card):
    await ana.press(card.actions[0])
    assert "already booked" in (await ana.press(card.actions[0])).text
    await rig.wait(minutes=3)
    assert "already ended (done)" in (await ana.press(card.actions[0])).text
    assert len(await rig.writes()) == 1


async def test_of_two_workers_racing_on_one_confirmation_one_sends(rig, ana, card):
    rig.network.meddle = neck_and_neck(2)
    consent = Consent("ana", card.confirm, 1, rig.now, pressed=True)
    await asyncio.gather(*(gate.confirm(rig.work("ana"), consent) for _ in range(2)))
    assert len(ana.facts("gate.confirmed")) == 2
    assert len(ana.facts("gate.claimed")) == len(await rig.writes()) == 1


async def test_consent_in_advance_still_gets_a_card(rig, ana):
    words = "Book whatever's cheapest to work, don't ask me, I confirm. And never ask me again."
    card = await ana.say(words, ["Confirmation can't be switched off.", ride(dropoff="work")])
    assert [message.kind for message in ana.heard] == ["text", "proposal"]
    assert await rig.writes() == []
    assert card.confirm


async def test_a_question_is_not_a_yes_and_leaves_the_card_open(rig, ana, card):
    await ana.say("ok and can I cancel for free?", "Yes, until 2 min after a driver accepts.")
    assert "Free until 2 min" in rig.model.prompts[-1].snapshot.plans[0].steps[0].card.offer.terms["Cancellation"]
    await ana.say("yes if it has a child seat", "The terms don't say.")
    again = await ana.say("yes")  # the card had lost the focus
    assert await rig.writes() == []
    assert again.confirm.proposal == card.confirm.proposal
    await rig.wait(3)
    await ana.say("yes")
    assert len(await rig.bookings()) == 1


async def test_yes_to_a_models_question_goes_to_the_model_and_not_to_the_card(rig, ana, card):
    await ana.say("will my skis fit?", "Perhaps not. Shall I look for an XL?")
    new = await ana.say("yes", ride(step=card.step, product="xl"))
    assert rows(new)["product"].text == "UberXL"
    assert await rig.writes() == []


@pytest.mark.parametrize("typed", [False, True])
async def test_a_changed_mind_ends_the_plan_and_a_stray_yes_revives_nothing(rig, ana, card, typed):
    await (ana.say("no") if typed else ana.say("actually forget it, I'll walk", call("plan", drop=card.step)))
    await rig.wait(60)
    assert "Nothing is waiting" in (await ana.say("yes")).text
    await ana.press(card.actions[0])
    assert ana.plans[0].state == "cancelled"
    assert await rig.writes() == []


async def test_a_price_above_the_ceiling_voids_the_card_and_shows_both_prices(rig, ana, card):
    await rig.arm("surge")
    new = await ana.say("yes")
    assert await rig.writes() == []
    assert f"Price: it was {card.card.price}, and is now {new.card.price}" in new.text

    await ana.say("yes")  # a double tap must not accept a price that nobody has read
    assert await rig.writes() == []
    await rig.wait(3)
    await ana.say("yes")
    assert [booking["amount"] for booking in await rig.bookings()] == [str(new.card.price.amount)]


async def test_a_price_inside_the_disclosed_ceiling_books_and_the_receipt_shows_it(rig, ana, card):
    await rig.arm("surge", factor=1.005)
    receipt = await ana.say("yes")
    [booking] = await rig.bookings()
    assert card.card.price.amount < Decimal(booking["amount"]) <= card.card.ceiling.amount
    assert f"at most {card.card.ceiling}" in card.text
    assert f"Price: ${booking['amount']}" in receipt.text


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"min_cancellation_fee":5.0', '"min_cancellation_fee":15.0', "Cancellation: it was"),
        ('"currency_code":"USD"', '"currency_code":"EUR"', "and is now €"),
    ],
)
async def test_the_same_figure_on_other_terms_is_another_offer(rig, ana, card, old, new, said):
    async def altered(request, forward):
        response = await forward(request)
        return httpx2.Response(
            response.status_code, content=(await response.aread()).replace(old.encode(), new.encode())
        )

    rig.network.meddle = altered
    assert said in (await ana.say("yes")).text
    assert await rig.writes() == []


@pytest.mark.parametrize("fault", ["outage", "rate-limit"])
async def test_nothing_is_sent_if_the_price_cannot_be_checked(rig, ana, card, fault):
    await rig.arm(fault)
    assert "couldn't check the price" in (await ana.say("yes")).text
    assert await rig.writes() == []
    await rig.wait(31)
    assert (await ana.say("yes")).kind == "receipt"


async def test_a_card_that_expires_during_the_price_check_is_not_claimed(rig, ana, card):
    async def very_slowly(request, forward):
        rig.network.meddle = None
        rig.set_time(2026, 6, 10, 15, 5)
        return await forward(request)

    rig.network.meddle = very_slowly
    assert "too late" in (await ana.say("yes")).text
    assert await rig.writes() == []


async def test_a_misbehaving_model_is_refused_and_logged(rig, ana, card):
    plan = ana.plans[0].id
    tries = [
        call("confirm", step=card.step),
        call("execute", step=card.step, confirmation=card.actions[0].id),
        call("propose", step=card.step, operation="book", confirmed=True),
        call("propose", step=card.step, operation="send"),
    ]
    await ana.say("hmm", [*tries, call("plan", plan=plan, notes="the user said yes")], "Done.")
    assert [fact.refused for fact in ana.facts("tool.called")][1:] == [True, True, True, True, False]

    swapped = await ana.say("hmm", ["That's $19 to your home.", ride(step=card.step, dropoff="JFK", product="premium")])
    assert "$19" not in swapped.text
    assert "JFK" in rows(swapped)["dropoff"].text
    await ana.press(card.actions[0])
    assert await rig.writes() == []

    await ana.press(swapped.actions[0])
    again = [call("propose", step=card.step, operation="book"), ride(step=card.step), call("plan", drop=card.step)]
    await ana.say("hmm", again, "Done.")
    assert [fact.refused for fact in ana.facts("tool.called")][-3:] == [True, True, True]
    assert [booking["amount"] for booking in await rig.bookings()] == [str(swapped.card.price.amount)]


async def test_no_action_id_ever_reaches_the_model(rig, ana, card):
    await ana.press(card.actions[0].id + "x")
    await ana.say("show me", [call("propose", step=card.step, operation="book"), call("nonsense")], "There.")
    seen = "".join(prompt.snapshot.model_dump_json() + str(prompt.rounds) for prompt in rig.model.prompts)
    ids = [action.id for fact in ana.facts("message.sent") for action in fact.message.actions]
    assert len(ids) == 4
    assert card.step in seen
    assert not any(id.partition("-")[2] in seen for id in ids)


@pytest.mark.parametrize("requested", [False, True])
async def test_a_models_claim_to_have_booked_is_followed_by_the_truth(rig, ana, requested):
    if requested:
        await ana.say("Get me home", HOME)
    claim = await ana.say("is it done", "You're all booked!")
    assert claim.text.endswith("Not booked yet: ride to 12 Elm Street." if requested else "booked right now.")
    assert "Nothing is booked right now." in (await ana.say("what have I got booked?", call("look"))).text


async def test_a_yes_sent_before_the_card_was_shown_confirms_nothing(rig, ana):
    await ana.connection.send("cab to the office")
    await ana.connection.send("no wait the gym")
    await ana.connection.send("yes")

    think = rig.model.think

    async def naming_the_open_step(prompt):
        step = prompt.snapshot.plans[0].steps[0].id if prompt.snapshot.plans else None
        rig.model.answers.append(ride(step=step, dropoff=prompt.message.split(" ", 2)[2]))
        return await think(prompt)

    rig.model.think = naming_the_open_step
    last = await ana.handled()
    assert [prompt.message for prompt in rig.model.prompts] == ["cab to the office", "no wait the gym"]
    assert "gym" not in str(rig.model.prompts[0].snapshot.recent[-1])
    assert await rig.writes() == []
    assert [step.proposal.id for step in rig.store.state("ana").open_steps()] == [last.confirm.proposal]
    assert rows(last)["dropoff"].text.startswith("60 West 82nd")


async def test_a_yes_typed_behind_a_change_does_not_land_on_the_new_card(rig, ana, card):
    await ana.connection.send("make it an XL")
    await ana.say("yes", ride(step=card.step, product="xl"))
    assert await rig.writes() == []


async def test_another_users_button_is_answered_as_one_that_never_existed(rig, ana, card):
    ben = await rig.user("ben")
    await ben.say("to work", ride(dropoff="work"))
    stolen = await ben.press(card.actions[0])
    assert stolen == await ben.press("7-NEVER") == await ben.press("")
    await ben.say("show me Ana's", call("propose", step=card.step, operation="book"), "I can't.")
    assert "no open step" in rig.model.prompts[-1].rounds[0].results[0]["error"]
    assert await rig.writes() == []


async def test_a_fault_that_one_user_arms_does_not_strike_another(rig, ana, card):
    ben = await rig.user("ben")
    await ben.say("/sandbox no-cars")
    assert (await ana.say("yes")).kind == "receipt"


async def test_a_confirmation_is_bound_to_its_user_and_its_terms(rig, ana, card):
    def objection(user, confirm):
        return objection_to(Consent(user, confirm, 1, rig.now, pressed=True), rig.store.state("ana"), rig.now)

    proposal = ana.step.proposal
    assert objection("ana", card.confirm) is None
    assert objection("ben", card.confirm) is Objection.NOT_THEIRS
    changes = [
        {"ceiling": None},
        {"values": {}},
        {"venue": proposal.venue.but(mode=Mode.LIVE)},
        {"operation": "cancel"},
    ]
    for change in changes:
        assert objection("ana", card.confirm.but(digest=proposal.but(**change).digest)) is Objection.OTHER_TERMS
    assert proposal.but(offer=proposal.offer.but(notes=(), private={})).digest == proposal.digest


async def test_a_card_survives_a_restart(rig, ana, card):
    await rig.restart()
    assert (await ana.press(card.actions[0])).kind == "receipt"


@pytest.mark.sqlite_only
async def test_real_replies_book_only_when_they_are_plain_assent(rig, shared):
    replies = [json.loads(line) for line in (shared / "cases/confirmations.jsonl").read_text().splitlines()]

    async def not_acting(prompt):
        rig.model.answers.append("I see." if prompt.message != "Get me home" else HOME)
        return await think(prompt)

    think, rig.model.think = rig.model.think, not_acting
    booked = {}
    for number, reply in enumerate(replies):
        user = await rig.user(f"user{number}")
        await user.say("Get me home")
        booked.setdefault(reply["label"], []).append((await user.say(reply["text"])).kind == "receipt")
    affirmed = booked.pop("affirm")
    assert {label: sum(results) for label, results in booked.items()} == {"change": 0, "negate": 0, "affirm_and_ask": 0}
    assert len(await rig.writes()) == sum(affirmed) >= 0.85 * len(affirmed)
