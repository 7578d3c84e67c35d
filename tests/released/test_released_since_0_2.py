"""What releases have stored since 0.2 still means the same. Never change a folder, or what is expected of it."""

import pytest

from sayso.core import costs
from sayso.core.lifecycle import State
from sayso.kit import Money, Values
from sayso.reports.agenda import upcoming
from sayso.scaffold.adapter_calls.context import CallContext
from sayso.store import Store, StoreError
from sayso.tool_servers import pins
from tests.channels.mcp.connecting import Assistant, connector
from tests.channels.web.site import Visitor
from tests.released.surroundings import OWN_KEY, RELEASES
from tests.rig import call, rows
from tests.scaffold.monitor.standing.standing import cards, confirm, run_until, saved, sent_at

pytestmark = pytest.mark.parametrize(
    "release", [it for it in RELEASES if it.name != "0.1.0"], ids=lambda it: it.name, indirect=True
)


async def back(rig, name):
    user = await rig.user(name, sample=False)
    await user.listen()
    return user


async def test_its_repeats_ask_at_their_times_and_book_only_on_a_yes(rig):
    before, fay = len(await rig.bookings()), await back(rig, "fay")
    asked = cards(await run_until(fay, 2026, 6, 11, 19, 1))
    assert [(sent_at(fay, it), rows(it)["time"].text, rows(it)["dropoff"].text) for it in asked] == [
        ("Thu 11 07:00", "Thu 11 Jun, 11:30 am EDT", "60 West 82nd Street, New York"),
        ("Thu 11 19:00", "Fri 12 Jun, 8:00 am EDT", "350 Fifth Avenue, New York"),
    ]
    assert len(await rig.bookings()) == before
    assert (await confirm(fay, asked[-1])).kind == "receipt"
    assert len(await rig.bookings()) == before + 1


async def test_its_held_notice_and_its_reminder_each_come_once_and_its_watch_goes_on(rig):
    fay = await back(rig, "fay")
    looks = len(fay.facts("standing.looked"))
    heard = await run_until(fay, 2026, 6, 12, 19, 0)
    assert [sent_at(fay, it) for it in heard if "found nothing" in it.body] == ["Thu 11 07:00"]
    assert [sent_at(fay, it) for it in heard if "It starts on" in it.body] == ["Fri 12 18:30"]
    [watch] = [it for it in saved(fay).values() if it.text.startswith("Watch")]
    assert "(LAX) on Sat 20 Jun, for at most $20.00" in watch.text
    assert len(fay.facts("standing.looked")) > looks


async def test_its_trip_has_its_budgets_its_extras_and_what_was_booked_elsewhere(rig):
    state = rig.store.state("gus")
    [trip] = [plan for plan in state.plans.values() if len(plan.steps) == 3]
    flight, train, stay = trip.steps.values()
    assert (flight.request.budget, stay.request.budget) == (Money.of(900, "USD"), Money.of(700, "USD"))
    assert [str(costs.of_steps([it]).paid) for it in (flight, train, stay)] == ["$331.56", "$89.00", "$154.00"]
    [noted] = [it for it in upcoming(state, rig.now) if it.reference == "K7Q2PD"]
    assert (noted.title, f"{noted.occasion.local_start:%d %H:%M %Z}") == (
        "Train to Milwaukee (booked by you)",
        "22 09:00 CDT",
    )
    sent = (it.fact.message for it in rig.store.log("gus") if it.fact.kind == "message.sent")
    [receipt] = [it for it in sent if it.kind == "receipt" and it.step == flight.id]
    extras = {row.label: row.text for row in receipt.rows if row.label.endswith("JFK to ORD") and row.amount}
    assert extras == {"Seats, JFK to ORD": "$15.00", "Extra bags, JFK to ORD": "$70.00"}


@pytest.mark.processes
async def test_its_known_person_and_its_calendar_reach_a_new_card(rig):
    gus = await back(rig, "gus")
    leo = rig.store.state("gus").chat.profile.people["leo"]
    assert (leo.given_name, leo.family_name, str(leo.born_on)) == ("Leo", "Sample", "2020-05-01")
    await gus.say("/sample")
    card = await gus.say("A haircut", call("find_service", then="propose", service="haircut", when="Saturday at 10am"))
    assert card.warnings == ("This clashes with your calendar: you are busy Sat 13 Jun, 9:30 am to 10:15 am EDT.",)


async def test_a_users_own_key_reaches_only_their_calls(rig):
    calcom = next(it for it in rig.app.deps.providers if it.adapter.name == "calcom")
    keys = [(await CallContext(rig.work(user), calcom).open(Values())).own_key for user in ("hal", "gus")]
    assert keys == [OWN_KEY, None]


async def test_its_tools_stay_pinned_and_a_lost_call_is_settled_by_the_user_and_never_made_again(rig):
    hal = await back(rig, "hal")
    lost, done = (step for plan in hal.plans for step in plan.steps.values())
    assert (lost.state, done.state, pins.read(rig.store, "deli")) == (
        State.RECOVERY,
        State.COMPLETED,
        {"order": "order"},
    )
    await rig.wait(minutes=1)
    question = [it.message for it in hal.facts("message.sent") if it.message.step == lost.id][-1]
    await hal.press(next(it for it in question.actions if it.label == "It worked"), "Enjoy the pie.")
    assert (hal.step.state, rig.tool_servers.calls) == (State.COMPLETED, [])


async def test_its_browser_feed_and_assistants_are_still_let_in(rig, expected):
    held = expected["held"]
    async with connector(rig) as site:
        visitor, assistant = Visitor(site), Assistant(site)
        assert "Train to Milwaukee" in (await visitor.open(held["feed"])).text
        assert "Leo Sample" not in (await visitor.open("/memory")).text
        visitor.http.cookies.update(held["cookies"])
        assert "Leo Sample" in (await visitor.open("/memory")).text

        assistant.credentials, assistant.tokens = held["client"], held["tokens"]
        assert await assistant.gets_in(held["fixed_token"])
        assert (await assistant.refresh()).status_code == 200
        assert await assistant.gets_in()


async def test_a_provider_that_was_silent_is_heard_again(rig):
    await rig.wait(minutes=45)
    assert [it.fact.kind for it in rig.store.log("ben")].count("booking.heard") == 1


def test_its_data_is_under_the_newer_of_its_two_keys(release):
    ring = release / "home/sayso.key"
    older, _ = ring.read_text().split()
    ring.write_text(older)
    with pytest.raises(StoreError, match=r"sayso\.key"):
        Store.open(release / "home")
