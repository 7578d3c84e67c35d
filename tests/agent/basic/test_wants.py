"""Several things in one message."""

import pytest

from tests.agent.basic.talk import BUILT_IN, first_thought, reasoner_for, say_all

REASONER = reasoner_for(*BUILT_IN)
TRIP = "Get me to Chicago on the 18th for two nights: flight, hotel and a car to the airport"


@pytest.mark.parametrize(
    ("text", "domains"),
    [
        ("a ride home and a table for two at 8", "ride table"),
        ("a haircut and a massage on Saturday", "service service"),
        ("cab to JFK at 5pm and a cab home at 9pm", "ride ride"),
        (f"{TRIP}. Also a haircut on Saturday", "flight +stay +ride service"),
        ("a cab to the airport and a flight to Rome on Friday", "flight +ride"),
        ("I need a cab. I want a taxi for two", "ride"),
        ("I need a hotel in Boston. I'm flying on Friday", "stay"),
        ("I have a flight at 7, get me to JFK", "ride"),
    ],
)
async def test_each_want_is_a_plan_and_a_trip_is_one(text, domains):
    calls = (await first_thought(REASONER, text)).calls
    assert ["+" * ("plan" in it.arguments) + it.name.removeprefix("find_") for it in calls] == domains.split()


async def test_the_parts_of_a_trip_share_its_details_and_the_car_follows_the_flight():
    flight, stay, ride = (call.arguments for call in (await first_thought(REASONER, TRIP)).calls)
    assert (flight["destination"], flight["depart"], flight["return_on"]) == ("Chicago", "on the 18th", "two nights")
    assert (stay["near"], stay["check_in"], stay["check_out"]) == ("Chicago", "@flight.end", "@flight.return_start")
    assert (ride["dropoff"], ride["time"], ride["time_means"]) == ("@flight.origin", "@flight.start -2h", "arrival")


@pytest.mark.parametrize("errand", ["renew my passport on Friday", "book concert tickets for Friday"])
async def test_what_it_cannot_do_is_said_and_lends_its_details_to_nothing(errand):
    thought = await first_thought(REASONER, f"get me home and {errand}")
    assert [call.arguments for call in thought.calls] == [{"then": "propose", "dropoff": "home"}]
    assert f'"{errand}"' in thought.text


async def test_forgetting_the_trip_drops_its_parts_and_nothing_else(basic, ana):
    card = await say_all(ana, f"{TRIP}. Also a haircut on Saturday", "1", "yes", "Forget the whole trip")
    haircut, trip = (
        [bool(step.ending) for step in plan.steps.values()] for plan in sorted(ana.plans, key=lambda it: len(it.steps))
    )
    assert (card.card.operation, trip, haircut) == ("cancel", [False, True, True], [False])
    assert len(await basic.writes()) == 1
