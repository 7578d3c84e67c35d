"""Bookings made in the chat, and the parts of the pages that show them."""

import re
from datetime import timedelta

from tests.channels.web.site import words
from tests.rig import call
from tests.scaffold.planning.trips import CAR, HOTEL

THERE_AND_BACK = call(
    "find_flight", then="propose", destination="Chicago", depart="the 18th", return_on="the 20th", stops="non-stop"
)
TRIP = [THERE_AND_BACK, HOTEL, CAR]
HAIRCUT = call("find_service", then="propose", service="haircut", when="Friday afternoon")
ONLY_REQUESTED = call("find_table", then="propose", restaurant="Maison Imaginaire", time="Saturday 7pm", party="8")


def last_sent(site, user="ana"):
    return site.store.latest(user, 1, kinds=["message.sent"])[0].fact.message


async def confirm(visitor, cards=1):
    """Confirm that many cards, taking the first of any list on the way."""
    visitor.site.rig.now += timedelta(minutes=1)  # or the limit on messages is reached
    while cards:
        await visitor.settle()
        message = last_sent(visitor.site, visitor.name)
        cards -= bool(message.confirm)
        await visitor.press(message.actions[0].id)


async def book(visitor, text, *calls):
    await visitor.say(text, list(calls))
    await confirm(visitor, len(calls))
    return visitor.plans[0]


async def shelves(visitor, path="/plans"):
    """Return the words of each entry on the plans page, by the heading that it is under."""
    assert (await visitor.open(path)).status_code == 200
    sections = re.findall(r'<section class="shelf.*?<h2[^>]*>(.*?)</h2>(.*?)</section>', visitor.page, re.DOTALL)
    return {name: [words(f"<{it}") for it in body.split('<li class="plan ')[1:]] for name, body in sections}


async def above_the_trace(visitor, plan):
    assert (await visitor.open(f"/plans/{plan.id}")).status_code == 200
    return words(visitor.page.partition("<main")[2].partition('<details class="trace">')[0])
