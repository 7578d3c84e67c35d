"""What holds alike for a visit booked through Square and a table reserved through Wix."""

from typing import NamedTuple

import pytest

from sayso.core.entries import ToolCall
from tests.providers.doing import book, cancelling, later, rewrite, sent
from tests.rig import call, rows


class Business(NamedTuple):
    at_once: ToolCall
    """On Saturday, with a fee for cancelling in the last 24 hours."""
    by_hand: ToolCall
    first_write: str
    late_fee: str
    path: str
    accepted: str
    hour_in_utc: str
    half_an_hour_on: str


SQUARE = Business(
    at_once=call("find_service", then="propose", service="haircut", when="Saturday at 10am"),
    by_hand=call("find_service", then="propose", service="leak repair", when="tomorrow at 10am", address="home"),
    first_write="customer",
    late_fee="25.00",
    path="/bookings/",
    accepted="ACCEPTED",
    hour_in_utc="T14",
    half_an_hour_on="10:30 am",
)
WIX = Business(
    at_once=call("find_table", then="propose", time="Saturday at 7", party=2, restaurant="Trattoria Finta"),
    by_hand=call("find_table", then="propose", time="Saturday at 7", party=2, cuisine="french"),
    first_write="hold",
    late_fee="30.00",
    path="/reservations/",
    accepted="RESERVED",
    hour_in_utc="T23",
    half_an_hour_on="7:30 pm",
)

pytestmark = pytest.mark.parametrize("it", [SQUARE, WIX], ids=["square", "wix"])


@pytest.mark.parametrize("fault", ["lost-answer", "lost-request"])
async def test_a_lost_write_that_only_prepares_leaves_no_booking_in_doubt(rig, ana, it, fault):
    await rig.arm(fault, operation=it.first_write)
    assert ("Nothing is booked" in (await book(ana, it.at_once)).text, await sent(rig)) == (True, [it.first_write])


async def test_a_request_is_not_a_booking_until_it_is_accepted(rig, ana, it):
    assert (await book(ana, it.by_hand)).title.startswith("Requested")
    await later(rig, 2)
    assert (["has accepted" in news.text for news in await ana.listen()], ana.step.booking.stage) == ([True], "booked")


@pytest.mark.parametrize(("fault", "words"), [("declined", "declined it."), ("business-cancels", " cancelled")])
async def test_a_business_calling_it_off_is_told_once_and_nothing_is_rebooked(rig, ana, it, fault, words):
    await rig.arm(fault)
    await book(ana, it.by_hand)
    await later(rig, 2)
    [news] = await ana.listen()
    assert (words in news.text, bool(news.actions), len(await rig.bookings())) == (True, True, 1)


@pytest.mark.parametrize("change", ["status", "time"])
async def test_an_unknown_status_or_a_new_time_is_told_and_it_still_ends_by_the_clock(rig, ana, it, change):
    old, new, told = {
        "status": (it.accepted, "ON_ICE", '"on ice"'),
        "time": (f"{it.hour_in_utc}:00", f"{it.hour_in_utc}:30", f"moved it to Sat 13 Jun, {it.half_an_hour_on}"),
    }[change]
    await book(ana, it.at_once)
    rewrite(rig, it.path, old, new)
    await later(rig, 60)
    assert ([told in news.text for news in await ana.listen()], ana.step.booking.stage) == ([True], "booked")
    rig.set_time(2026, 6, 13, 22, 0)
    await rig.wait(1)
    assert ana.plans[0].state == "completed"


@pytest.mark.parametrize("day", [11, 13])
async def test_the_fee_on_the_card_is_the_fee_charged(rig, ana, it, day):
    fee = it.late_fee if day == 13 else "0.00"
    await book(ana, it.at_once)
    rig.set_time(2026, 6, day, 8, 0)
    assert (rows(await cancelling(ana))["Fee"].text, await sent(rig)) == (f"${fee}", [it.first_write, "create"])
    await ana.say("yes")
    assert ((await rig.writes())[-1]["amount"], ana.plans[0].state) == (fee, "cancelled")


@pytest.mark.parametrize(("fault", "state"), [("lost-answer", "cancelled"), ("lost-request", "executed")])
async def test_a_lost_cancellation_is_read_back_and_never_resent(rig, ana, it, fault, state):
    await book(ana, it.at_once)
    await cancelling(ana)
    await rig.arm(fault)
    await ana.say("yes")
    await later(rig, 2)
    assert (ana.plans[0].state, await sent(rig)) == (state, [it.first_write, "create", "cancel"])
