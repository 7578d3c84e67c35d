"""A detail is used, asked about or named as left out."""

from datetime import UTC, datetime

import pytest

from sayso.agent.reasoner import Prompt
from sayso.scaffold.agent_api.snapshot import BookingView, PlanView, Snapshot, StepView, UserView
from tests.agent.basic.talk import BUILT_IN, assert_card, first_call, first_thought, reasoner_for, say_all

REASONER = reasoner_for(*BUILT_IN)
NEXT_WEEK = "Mon 15 Jun, 12:00 am EDT to Mon 22 Jun, 12:00 am EDT"
MORNINGS = "between 6:00 am and 12:00 pm"
HAIRCUT = StepView(
    id="p.1",
    domain="service",
    label="haircut on Sat 13 Jun",
    state="booked",
    booking=BookingView(reference="R", status="booked"),
)


async def think(step, text):
    plan = PlanView.model_construct(id="p", steps=(step,))
    now = datetime(2026, 6, 10, tzinfo=UTC)
    snapshot = Snapshot(now=now, weekday="Wednesday", zone="UTC", user=UserView(), plans=(plan,))
    return await REASONER.think(Prompt("", (), snapshot, text))


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("two hotel rooms for my trip to Denver", {"rooms": 2, "near": "Denver"}),
        ("four business class tickets to Rome", {"adults": 4, "cabin": "business", "destination": "Rome"}),
        ("find a Boston dentist", {"specialty": "dentist", "near": "Boston"}),
    ],
)
async def test_counts_and_towns_are_found_beside_the_thing(text, values):
    assert (await first_call(REASONER, text)).arguments == {"then": "propose", **values}


@pytest.mark.parametrize(
    ("text", "times"),
    [
        ("a haircut and a massage on Saturday", ["on Saturday", "on Saturday"]),
        ("a haircut at 2pm and a massage on Saturday at 4pm", ["on Saturday at 2pm", "on Saturday at 4pm"]),
        ("a haircut on Friday and a massage on Saturday", ["on Friday", "on Saturday"]),
        ("a cab home and a massage on Saturday", [None, "on Saturday"]),
    ],
)
async def test_a_day_is_shared_by_what_cannot_be_meant_for_now(text, times):
    assert [it.arguments.get("when") for it in (await first_thought(REASONER, text)).calls] == times


@pytest.mark.parametrize("form", ["{0} and {1}", "{0}. {1}", "{1}, then {0}"])
@pytest.mark.parametrize("other", ["I need a cab home", "table for two tonight at 8"])
class TestARequestBesideAnOrder:
    async def test_beside_a_change_it_is_named_and_changes_nothing(self, form, other):
        thought = await think(HAIRCUT, form.format("move my haircut to 4", other))
        assert thought.calls == (await think(HAIRCUT, "move my haircut to 4")).calls
        assert f'I left out "{other}"' in thought.text

    async def test_beside_a_cancellation_it_comes_next(self, form, other):
        thought = await think(HAIRCUT, form.format("cancel my haircut", other))
        assert thought.calls == (await think(HAIRCUT, "cancel my haircut")).calls + (await think(HAIRCUT, other)).calls


@pytest.mark.parametrize(
    ("held", "text", "when"),
    [
        (NEXT_WEEK, "afternoons", "15 Jun to 21 Jun afternoons"),
        (f"{NEXT_WEEK}, {MORNINGS}", "Thursday", f"18 Jun {MORNINGS}"),
        (f"{NEXT_WEEK}, {MORNINGS}", "Thursday afternoon", "18 Jun afternoon"),
        (f"{NEXT_WEEK}, {MORNINGS}", "Thursday at 4", "18 Jun at 4"),
    ],
)
async def test_narrowing_keeps_the_rest_of_the_window(held, text, when):
    step = StepView(id="p.1", domain="appointment", label="dentist", state="proposed", fields={"when": held})
    assert (await think(step, text)).calls[0].arguments["when"] == when


async def test_turning_a_thing_down_is_not_a_request_for_it():
    assert not (await think(HAIRCUT, "cancel it, I don't need a haircut")).text


async def test_changing_what_is_not_there_starts_nothing():
    thought = await think(HAIRCUT, "move my table to 9")
    assert (thought.calls, "nothing like that" in thought.text) == ((), True)


async def test_options_are_ranked_by_time(ana):
    assert_card(await say_all(ana, "the earliest dentist next week, afternoons"), when="Mon 15 Jun, 1:00 pm")
    assert "2 h 00 min" in (await say_all(ana, "the fastest flight to Chicago on the 18th")).text


async def test_a_ranking_that_must_wait_for_an_answer_says_so():
    assert 'say "the earliest"' in (await first_thought(REASONER, "the earliest dentist")).text
