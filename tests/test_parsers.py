"""Whatever comes in, a parser gives a result or a clear error."""

import asyncio
import json
from contextlib import suppress
from itertools import count, cycle

import httpx2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.core import emergency, step_links
from sayso.core.yes_no import Reply, read_reply
from sayso.kit import ForgedError, Money
from sayso.resolve.amounts import read_amount
from sayso.resolve.people import checked, find_parts
from sayso.scaffold.inbound import webhooks
from tests.properties import examples, jumbles, pieces
from tests.rig import Rig, call
from tests.scaffold.booking import configured, signed

ODD = [*"0159.,-+'$€£ \t\n\x00\u202e\ud800٣½∞", "e999", "NaN", "1" * 40, "k", "USD", "jpy", "dollars", "@a.start", "2h"]
ASSENT = ["yes", "ok", "sure", "book it", "sounds good", "please", "thanks", "go ahead", "perfect"]
DOUBT = ["but", "not", "don't", "if", "unless", "wait", "at 8", "tomorrow", "maybe", "instead", "cheaper", "?", "no"]
WRONG = [None, True, -1, 1e308, 10**30, "", "x" * 300, "\x00", [], [[]], {}, {"a": None}, "2026-13-45T99:00"]
MISSING = "(missing)"
# A path into a JSON value, and what to put at its end. Each step of the path picks a key or an index.
DAMAGE = st.tuples(st.lists(st.integers(0, 99), max_size=8), st.sampled_from([*WRONG, MISSING, MISSING, MISSING]))
EVENTS = {
    "uber": {"event_id": "1", "event_type": "t", "meta": {"resource_id": "r"}},
    "lyft": {"event_id": "1", "event_type": "t", "event": {"ride_id": "r"}},
    "duffel": {"id": "1", "type": "t", "idempotency_key": "k", "data": {"object": {"id": "r"}}},
}


def spoiled(value, path, wrong):
    """Return the same JSON, with one part missing or of the wrong kind."""
    if not (path and value and isinstance(value, dict | list)):
        return wrong
    keys = list(value) if isinstance(value, dict) else range(len(value))
    copy, key = value.copy(), keys[path[0] % len(keys)]
    copy[key] = spoiled(copy[key], path[1:], wrong)
    if copy[key] == MISSING:
        del copy[key]
    return copy


@examples(150)
@given(words=pieces(ASSENT, at_most=4), place=st.integers(0, 4), between=st.sampled_from((" ", ", ")))
def test_a_yes_with_any_doubt_in_it_is_never_assent(words, place, between):
    for doubt in DOUBT:
        text = between.join([*words[:place], doubt, *words[place:]])
        assert read_reply(text) is not Reply.ASSENT, text


@examples(300)
@given(unit=jumbles(ODD + ASSENT, at_most=8))
def test_odd_text_gives_a_result_or_a_plain_error(unit):
    for text in (unit, unit * 25):
        assert read_reply(text) in Reply
        emergency.is_described_in(text), step_links.read(text)
        assert all(problem.endswith(".") for problem in checked(find_parts(text), ["US"]).problems.values())
        try:
            assert read_amount(text, "USD").amount.is_finite()
        except ValueError as error:
            assert type(error) is ValueError and str(error).endswith("."), repr(text)


@examples(100)
@given(hundredths=st.integers(0, 10**9))
def test_an_amount_reads_back_as_it_is_shown(hundredths):
    for currency in ("USD", "EUR", "GBP", "CHF", "JPY"):
        money = Money.of(hundredths / 100, currency)
        assert read_amount(str(money), None) == money


async def test_a_signed_webhook_of_any_shape_is_taken_or_refused(tmp_path):
    @examples(100)
    @given(damage=DAMAGE, odd=st.sampled_from(ODD[:9]))
    def receive(app, loop, damage, odd):
        for name, event in EVENTS.items():
            request = signed(name, spoiled(event, *damage))
            headers = {key.lower(): value for key, value in request["headers"].items()}
            for sent in (headers, dict.fromkeys(headers, odd)):
                with suppress(ValueError, ForgedError):
                    receiving = webhooks.receive(app.store, app.deps, name, sent, request["content"])
                    asyncio.run_coroutine_threadsafe(receiving, loop).result()

    async with configured(tmp_path) as rig:
        await asyncio.to_thread(receive, rig.app, asyncio.get_running_loop())
        assert rig.store.users() == []


WISHES = {
    "uber": call("find_ride", then="propose", dropoff="home"),
    "lyft": call("find_ride", then="propose", dropoff="home", provider="lyft"),
    "flights": call("find_flight", then="cheapest", origin="JFK", destination="BOS", depart="Friday morning"),
    "stays": call("find_stay", then="cheapest", near="Boston", check_in="Friday", check_out="1 night"),
    "liteapi": call(
        "find_stay", then="cheapest", near="Boston", check_in="Friday", check_out="1 night", provider="liteapi"
    ),
    "fhir": call("find_appointment", then="cheapest", specialty="dentist", when="Monday morning"),
    "square": call("find_service", then="cheapest", service="haircut", when="Friday morning"),
    "wix": call("find_table", then="cheapest", time="Friday 7pm", party=2, cuisine="italian"),
    "calcom": call("find_meeting", then="cheapest", link="https://cal.com/sample/intro", when="Friday morning"),
}


@pytest.mark.parametrize("provider", WISHES)
@examples(3)
@given(damages=st.lists(DAMAGE, min_size=4, max_size=4, unique_by=repr), first=st.integers(0, 3))
async def test_a_providers_answer_of_any_shape_is_never_our_bug_nor_a_second_booking(
    tmp_path_factory, provider, damages, first
):
    """One answer in four is spoiled, starting with the `first`."""
    answers, to_apply = count(), cycle(damages)

    async def spoil(request, forward):
        response = await forward(request)
        body = await response.aread()
        if next(answers) % 4 == first and body.startswith(b"{"):
            return httpx2.Response(response.status_code, content=json.dumps(spoiled(json.loads(body), *next(to_apply))))
        return httpx2.Response(response.status_code, headers=response.headers, content=body)

    async with Rig(tmp_path_factory.mktemp("home")) as rig:
        users = [await rig.user(f"user{number}") for number in range(2)]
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
