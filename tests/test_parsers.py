"""Whatever comes in, a parser gives a result or a clear error. Each case is drawn from a seed, so a failure replays."""

import json
import random
from contextlib import suppress

import httpx2
import pytest

from sayso.core import step_links
from sayso.core.emergency import warning_for
from sayso.core.yes_no import Reply, read_reply
from sayso.kit import ForgedError, Money
from sayso.resolve.amounts import read_amount
from sayso.resolve.people import read_person
from sayso.scaffold.inbound import webhooks
from tests.rig import call
from tests.scaffold.booking import configured, signed

ODD = [*"0159.,-+'$€£ \t\n\x00\u202e\ud800٣½∞", "e999", "NaN", "1" * 40, "k", "USD", "jpy", "dollars", "@a.start", "2h"]
ASSENT = ["yes", "ok", "sure", "book it", "sounds good", "please", "thanks", "go ahead", "perfect"]
DOUBT = ["but", "not", "don't", "if", "unless", "wait", "at 8", "tomorrow", "maybe", "instead", "cheaper", "?", "no"]
WRONG = [None, True, -1, 1e308, 10**30, "", "x" * 300, "\x00", [], [[]], {}, {"a": None}, "2026-13-45T99:00"]


def spoiled(rng, value):
    """The same JSON, with one part missing or of the wrong kind."""
    if not isinstance(value, dict | list) or not value or rng.random() < 0.15:
        return rng.choice(WRONG)
    copy, key = value.copy(), rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.2:
        del copy[key]
    else:
        copy[key] = spoiled(rng, copy[key])
    return copy


def test_a_yes_with_any_doubt_in_it_is_never_assent():
    rng = random.Random(1)
    for _ in range(3000):
        words = [*rng.choices(ASSENT, k=rng.randint(1, 4)), rng.choice(DOUBT)]
        rng.shuffle(words)
        assert read_reply(text := rng.choice((" ", ", ")).join(words)) is not Reply.ASSENT, text


def test_odd_text_gives_a_result_or_a_plain_error():
    rng = random.Random(2)
    for _ in range(3000):
        text = "".join(rng.choices(ODD + ASSENT, k=rng.choice((1, 2, 3, 5, 8, 8, 200))))
        assert read_reply(text) in Reply
        warning_for(text, None), step_links.read(text)
        for read in (read_amount, read_person):
            try:
                found = read(text, "USD" if read is read_amount else "US")
            except ValueError as error:
                assert type(error) is ValueError and str(error).endswith("."), repr(text)
            else:
                assert not isinstance(found, Money) or found.amount.is_finite()


def test_an_amount_reads_back_as_it_is_shown():
    rng = random.Random(3)
    for _ in range(1000):
        money = Money.of(rng.randrange(10 ** rng.randint(1, 9)) / 100, rng.choice(("USD", "EUR", "GBP", "CHF", "JPY")))
        assert read_amount(str(money), None) == money


async def test_a_signed_webhook_of_any_shape_is_taken_or_refused(tmp_path):
    events = {
        "uber": {"event_id": "1", "event_type": "t", "meta": {"resource_id": "r"}},
        "lyft": {"event_id": "1", "event_type": "t", "event": {"ride_id": "r"}},
        "duffel": {"id": "1", "type": "t", "idempotency_key": "k", "data": {"object": {"id": "r"}}},
    }
    rng = random.Random(4)
    async with configured(tmp_path) as rig:
        for name, event in list(events.items()) * 200:
            request = signed(name, spoiled(rng, event))
            headers = {key.lower(): rng.choice([value] * 9 + ODD[:9]) for key, value in request["headers"].items()}
            with suppress(ValueError, ForgedError):
                webhooks.receive(rig.app.deps, name, headers, request["content"])
        assert rig.store.users() == []


WISHES = {
    "uber": call("find_ride", then="propose", dropoff="home"),
    "lyft": call("find_ride", then="propose", dropoff="home", provider="lyft"),
    "flights": call("find_flight", then="cheapest", origin="JFK", destination="BOS", depart="Friday morning"),
    "stays": call("find_stay", then="cheapest", near="Boston", check_in="Friday", check_out="1 night"),
    "fhir": call("find_appointment", then="cheapest", specialty="dentist", when="Monday morning"),
    "square": call("find_service", then="cheapest", service="haircut", when="Friday morning"),
    "wix": call("find_table", then="cheapest", time="Friday 7pm", party=2, cuisine="italian"),
}


@pytest.mark.parametrize("provider", WISHES)
async def test_a_providers_answer_of_any_shape_is_never_our_bug_nor_a_second_booking(rig, provider):
    rng = random.Random(provider)

    async def spoil(request, forward):
        response = await forward(request)
        body = await response.aread()
        if rng.random() < 0.25 and body.startswith(b"{"):
            return httpx2.Response(response.status_code, content=json.dumps(spoiled(rng, json.loads(body))))
        return httpx2.Response(response.status_code, headers=response.headers, content=body)

    users = [await rig.user(f"user{number}") for number in range(5)]
    rig.network.meddle = spoil
    for user in users:
        reply = await user.say("book it", WISHES[provider])  # the rig fails on "something went wrong on my side"
        if reply.card:
            await user.press(reply.actions[0])
    for _ in range(4):
        rig.now = rig.now.replace(minute=rig.now.minute + 1)
        await rig.wait(1)
    claims = sum(len(user.facts("gate.claimed")) for user in users)
    assert len(await rig.bookings()) <= claims
    assert [it.error for user in users for it in user.facts("provider.called") if it.provider == "scaffold"] == []
