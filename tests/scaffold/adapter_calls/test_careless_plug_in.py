"""The promises hold even where an adapter is careless, or its provider sends what it should not."""

import json
import logging
from dataclasses import replace

import httpx2
import pytest

from sayso import kit
from sayso.service.logs import JsonLines
from tests import careless
from tests.careless import SATURDAY
from tests.rig import Rig, call
from tests.store.damage import faults


@pytest.fixture
def functions():
    return {}


@pytest.fixture
async def rig(tmp_path, guide, functions):
    adapter = replace(careless.TOURS, mutations={"book": replace(careless.BOOK, **functions)})
    async with Rig(tmp_path, adapters=[adapter]) as rig:
        rig.network.meddle = guide
        yield rig


@pytest.fixture
def guide():
    return careless.Guide()


@pytest.fixture
async def ana(rig):
    return await rig.user()


async def test_an_offer_that_moves_to_another_day_under_the_same_key_is_proposed_anew(ana, guide):
    old = await ana.say("a tour", SATURDAY)
    guide.days_late = 1
    new = await ana.press(old.actions[0])
    assert (guide.bookings, new.confirm.digest != old.confirm.digest) == ({}, True)
    assert "The itinerary: it was Sat 13 Jun, 2:00 pm UTC" in new.text
    await ana.press(new.actions[0])
    assert [made["start"] for made in guide.bookings.values()] == ["2026-06-14T14:00:00+00:00"]


async def test_the_digest_covers_the_itinerary_and_only_what_is_wanted_now_may_slide(ana):
    await ana.say("a tour", SATURDAY)
    proposal = ana.step.proposal
    [leg] = proposal.offer.itinerary
    soon_after, next_day = (leg.but(starts_at=leg.starts_at.replace(**it)) for it in ({"minute": 5}, {"day": 14}))
    for other in (soon_after, leg.but(origin="Pier 2"), leg.but(zone="Asia/Tokyo")):
        offer = proposal.offer.but(itinerary=(other,))
        assert (proposal.covers(offer), proposal.but(offer=offer).digest == proposal.digest) == (False, False)
    for_now = proposal.but(values={"day": proposal.values["day"].but(value=kit.When(at=None, zone="UTC"))})
    assert [for_now.has_itinerary([it]) for it in (soon_after, next_day)] == [True, False]


async def test_a_read_that_is_refused_after_the_write_is_not_taken_for_a_refusal(ana, guide):
    guide.hides_bookings = True
    await ana.say("a tour", SATURDAY)
    await ana.say("yes")
    assert [message.kind for message in ana.heard] == ["notice", "receipt"]
    assert "outcome is unknown" in ana.heard[0].text
    assert (len(guide.bookings), ana.facts("attempt.refused")) == (1, [])


def sending(*requests):
    """A `send` that makes these requests, each as (method, the status it gets, whether it prepares), then refuses."""

    async def send(call, _offer, _attempt):
        for method, status, prepares in requests:
            request = kit.Request(method, f"{call.account.url}/status/{status}", prepares=prepares)
            await (call.http.write if method == "POST" else call.http.read)(request)
        raise kit.Refusal(kit.Failure.INVALID, "it said no")

    return {"send": send}


@pytest.mark.parametrize(
    ("functions", "outcome"),
    [
        (sending(("POST", 409, False)), "attempt.refused"),
        (sending(("POST", 409, False), ("GET", 200, False)), "attempt.refused"),
        (sending(("POST", 200, False)), "attempt.refused"),  # the error is in the body
        (sending(("POST", 201, True), ("POST", 409, False), ("POST", 204, True)), "attempt.refused"),
        (sending(("POST", 201, False)), "attempt.lost"),
        (sending(("POST", 200, False), ("POST", 409, False)), "attempt.lost"),
        (sending(("POST", 504, False), ("GET", 404, False)), "attempt.lost"),
    ],
)
async def test_a_refusal_counts_only_if_no_write_that_does_the_deed_may_have_been_accepted(rig, ana, guide, outcome):
    async def as_told(request, forward):
        _, told, status = request.url.path.partition("/status/")
        return httpx2.Response(int(status)) if told else await guide(request, forward)

    rig.network.meddle = as_told
    await ana.say("a tour", SATURDAY)
    await ana.say("yes")
    assert [kind for kind in ("attempt.refused", "attempt.lost") if ana.facts(kind)] == [outcome]


async def test_a_cookie_set_on_one_users_answer_never_goes_out_again(rig, ana, guide):
    for user in (ana, await rig.user("ben")):
        await user.say("a tour", SATURDAY)
        await user.say("yes")
    assert (len(guide.bookings), guide.cookies_seen) == (2, [])


@pytest.mark.parametrize(("later", "said", "over"), [(None, "$10.00", False), ("unknown", "unknown", False)])
async def test_a_later_sum_that_is_unknown_is_flagged_and_bars_nothing(ana, guide, later, said, over):
    guide.slot["due_later"] = later
    await ana.say("a cap", call("rule", kind="cap", value="$20", per="day"))
    await ana.say("yes")
    card = await ana.say("a tour", SATURDAY)
    assert (card.card.over_cap, said in ana.step.proposal.caps[0].text) == (over, True)
    assert (await ana.say("yes")).kind == "receipt"


@pytest.mark.parametrize("depth", [63, 190, 199, 240])
async def test_half_a_character_and_deep_nesting_are_cleaned_where_they_enter(rig, ana, guide, depth):
    guide.slot = {"title": "Old \ud83d Town 🏰 \\ud83d", "token": json.loads("[" * depth + "]" * depth)}
    card = await ana.say("a tour", SATURDAY)
    assert "Old \ufffd Town 🏰 \\ud83d" in card.text
    await rig.restart()
    assert ((await ana.press(card.actions[0])).kind, faults(rig)) == ("receipt", [])


async def cutting_text(call):
    [offer] = (await careless.search(call)).items
    return kit.Offers(items=(offer.but(title="Old Town \ud83c"),))


async def breaking_a_type(call):
    [offer] = (await careless.search(call)).items
    return kit.Offers(items=(offer.but(title=None),))


@pytest.mark.parametrize(
    ("functions", "said"),
    [({"search": cutting_text}, "Old Town ?"), ({"search": breaking_a_type}, "could not be read")],
)
async def test_what_an_adapter_itself_spoils_is_mended_or_refused_and_never_stored(rig, ana, said):
    assert said in (await ana.say("a tour", SATURDAY)).text
    assert faults(rig) == []


async def test_an_internal_error_leaves_its_frames_and_none_of_its_values(rig, ana, caplog):
    with pytest.raises(AssertionError, match="KeyError"):
        await ana.say("a tour", KeyError("12 Elm Street"))
    [record] = [it for it in caplog.records if it.levelno == logging.ERROR]
    line = JsonLines().format(record)
    frames = json.loads(line)["frames"]
    assert frames == list(ana.facts("scaffold.faulted")[0].frames)
    assert (frames[-2].endswith(" in think"), frames[-1], "Elm" in line + caplog.text.splitlines()[-1]) == (
        True,
        "KeyError",
        False,
    )
