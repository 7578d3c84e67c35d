"""A quick batch of the seeded simulation. `make simulate` runs a long one."""

import pytest

from tests.rig import call, ride
from tests.simulation import safeguards
from tests.simulation.run import simulate


@pytest.mark.parametrize("seed", range(4))
async def test_no_promise_is_broken(seed):
    outcome = await simulate(seed)
    assert (outcome.violations, outcome.confirmations > 0) == ([], True)


async def test_a_run_replays_from_its_seed():
    assert await simulate(4) == await simulate(4)


@pytest.mark.parametrize("name", safeguards.REMOVALS)
async def test_every_safeguard_that_the_long_run_removes_can_still_be_taken_out(rig, name):
    ana = await rig.user()
    with safeguards.without(name):
        await ana.press((await ana.say("cap", call("rule", kind="cap", value="$500", per="day"))).actions[0])
        await ana.say("home", ride(dropoff="home"))
        assert (await ana.say("yes")).kind == "receipt"


def test_the_simulation_catches_a_safeguard_that_is_taken_out():
    assert "came before its entry" in safeguards.first_catch("log before notice")
