"""A detail is used, asked about or named as left out."""

import pytest

from sayso.core.messages import Kind
from sayso.scaffold.agent_api.snapshot import BookingView, PlanView, StepView
from tests.agent.basic.talk import BUILT_IN, assert_card, choices_in, first_call, first_thought, reasoner_for

REASONER = reasoner_for(*BUILT_IN)
NEXT_WEEK = "Mon 15 Jun, 12:00 am EDT to Mon 22 Jun, 12:00 am EDT"
HAIRCUT = StepView(
    id="p.1",
    domain="service",
    label="haircut on Sat 13 Jun",
    state="booked",
    booking=BookingView(reference="R", status="booked"),
)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("two hotel rooms for my trip to Denver", {"rooms": 2, "near": "Denver"}),
        ("two business class tickets to Rome", {"adults": 2, "cabin": "business", "destination": "Rome"}),
        ("find a dentist, Boston", {"specialty": "dentist", "near": "Boston"}),
    ],
)
async def test_counts_and_towns_are_found_beside_the_thing(text, values):
    assert (await first_call(REASONER, text)).arguments == {"then": "propose", **values}


async def think(step, text):
    return await first_thought(REASONER, text, (PlanView(id="p", intent="", steps=(step,)),))


async def test_a_day_is_not_lent_to_another_request():
    thought = await first_thought(REASONER, "a haircut and a massage on Saturday")
    assert [it.arguments.get("when") for it in thought.calls] == [None, "on Saturday"]
    assert not choices_in(await first_thought(REASONER, "a haircut at 2pm and a massage on Saturday at 4pm"))


async def test_hours_narrow_the_days_that_are_held_and_a_weekday_in_doubt_is_asked_about():
    step = StepView(id="p.1", domain="appointment", label="dentist", state="proposed", fields={"when": NEXT_WEEK})
    assert (await think(step, "afternoons")).calls[0].arguments["when"] == "15 Jun to 21 Jun afternoons"
    assert (await think(step, "Tuesday")).calls[0].arguments["when"] == "Tuesday"
    assert choices_in(await think(step, "Thursday at 4")) == ["11 Jun at 4", "18 Jun at 4"]


async def test_only_price_picks_from_a_list_unseen(ana):
    assert_card(await ana.say("the cheapest flight to Chicago on the 18th"))
    assert (await ana.say("the earliest dentist next week")).kind is Kind.OPTIONS


async def test_turning_a_thing_down_is_not_a_request_for_it():
    assert not (await think(HAIRCUT, "cancel it, I don't need a haircut")).text
