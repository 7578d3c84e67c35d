import pytest

from tests.rig import call, ride


@pytest.fixture
async def ana(rig):
    """A user with one ride taken, one booked after a lost answer, and a card open."""
    ana = await rig.user()
    await ana.say("Get me home", ride(dropoff="home"))
    await ana.say("yes", key="a-channels-id")
    await rig.wait(minutes=3)
    card = await ana.say("JFK by 9am", ride(dropoff="JFK", time="9am", time_means="arrival"))
    await rig.arm("lost-answer")
    await ana.say("yes")
    await ana.say("cancel that", call("propose", step=card.step, operation="cancel"))
    return ana


@pytest.fixture
def operate(monkeypatch):
    """Points the commands at a data folder."""

    def use(home, url=None):
        monkeypatch.setenv("SAYSO_HOME", str(home))
        monkeypatch.setenv("SAYSO_DATABASE_URL", url or "")

    return use
