"""Plans."""

import re

from tests.channels.web.site import words
from tests.rig import ride


async def test_a_plan_has_a_timeline(ana):
    await ana.say("get me home", ride(dropoff="home"))
    await ana.confirm()
    assert "Booked" in (await ana.open("/plans")).text
    await ana.open(re.search(r'href="(/plans/\w+)"', ana.page)[1])
    assert re.search('User said "get me home".*Card shown.*Confirmed.*Went through', words(ana.page))
