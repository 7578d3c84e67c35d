"""What the user booked elsewhere is kept on their word, which no model can give for them."""

from datetime import datetime

import pytest

from sayso.core import costs
from sayso.reports.agenda import upcoming
from tests.rig import call, ride, rows
from tests.scaffold.planning.trips import confirm, steps

DETAILS = {"what": "train to Boston", "starts": "2026-06-19T09:00", "ends": "2026-06-19T13:10", "cost": "$89"}
TRAIN = call("elsewhere", **DETAILS, origin="Penn Station", destination="Boston", reference="K7Q2PD")
TO_THE_TRAIN = ride(dropoff="@elsewhere.origin", time="@elsewhere.start -20m", time_means="arrival")


def agenda(user):
    return upcoming(user.rig.store.state(user.name), user.rig.now)


def paid(user):
    return str(costs.of_steps(steps(user)).paid)


@pytest.fixture
async def train(ana):
    await ana.say("I booked the train myself", TRAIN)
    await ana.say("yes")
    return ana.step.id


async def test_it_counts_only_once_the_user_agrees_and_is_then_shown_as_their_own(rig, ana):
    asked = await ana.say("I booked a train to Boston myself", TRAIN)
    assert (rows(asked)["what"].source, rows(asked)["reference"].source) == ("said", "assumed")
    await ana.say("Just do it", call("propose", step=asked.step, operation="book"))
    assert (agenda(ana), paid(ana)) == ([], "nothing")

    noted = await ana.say("yes")
    [item] = agenda(ana)
    assert (item.title, item.reference, paid(ana)) == (
        "Train to Boston (booked by you)",
        "K7Q2PD",
        "$89.00",
    )
    assert ("booked by you" in noted.calendar.title.lower(), noted.kind) == (True, "text")
    assert await rig.writes() == []
    await rig.wait(hours=24 * 10)
    assert (ana.step.state, paid(ana)) == ("completed", "$89.00")


async def test_a_yes_to_earlier_details_does_not_agree_to_later_ones(ana):
    first = await ana.say("I booked the train myself", TRAIN)
    await ana.say("Hm", call("elsewhere", step=first.step, cost="$900"))
    await ana.press(first.choices[0])
    assert agenda(ana) == []


async def test_a_correction_takes_their_word_too_and_what_is_linked_follows_it(ana):
    await ana.say("I booked the train, so get me there", [TRAIN, TO_THE_TRAIN])
    await confirm(ana, await ana.say("yes"))
    later = call("elsewhere", step=ana.step.id, starts="2026-06-19T11:00", cost="$95")
    await ana.say("It's at 11 now", later)
    await ana.say("no")
    assert agenda(ana)[-1].occasion.local_start.hour == 9

    await ana.say("It is at 11", later)
    car = await ana.say("yes")
    assert f"{datetime.fromisoformat(rows(car)['arrive_by'].value):%H:%M}" == "10:40"
    assert str(costs.of_steps([ana.step]).total) == "$95.00"


async def test_removing_it_takes_their_word_and_leaves_no_cost(ana, train):
    await ana.say("Remove the train", call("plan", drop=train))
    assert len(agenda(ana)) == 1
    removed = await ana.say("yes")
    assert (agenda(ana), paid(ana), "cancels nothing" in removed.text) == ([], "nothing", True)


async def test_it_neither_uses_up_a_cap_nor_makes_room_under_one(ana, train):
    await confirm(ana, await ana.say("Cap me", call("rule", kind="cap", value="$60", per="day")))
    assert "$89" not in (await ana.say("/rules")).text
    assert not (await ana.say("Home", ride(dropoff="home"))).card.over_cap
    await ana.say("yes")
    await ana.say("It was free", call("elsewhere", step=train, cost="0"))
    await ana.say("yes")
    assert (await ana.say("JFK", ride(dropoff="JFK"))).card.over_cap


async def test_a_booking_of_saysos_own_cannot_be_rewritten_by_it(ana):
    receipt = await confirm(ana, await ana.say("Home", ride(dropoff="home")))
    await ana.say("It was free", call("elsewhere", step=receipt.step, **DETAILS), "I can't.")
    assert (ana.facts("tool.called")[-1].refused, ana.step.request.amendment) == (True, None)


async def test_one_that_comes_behind_a_card_is_asked_about_once_that_is_settled(ana):
    card = await ana.say("Home, and note my train", [ride(dropoff="home"), TRAIN])
    assert "Have I got that right?" in (await confirm(ana, card)).text


async def test_each_end_has_its_own_clock_and_dates_alone_are_whole_days(ana):
    zones = {"zone": "Europe/London", "end_zone": "Europe/Paris"}
    await ana.say(
        "Eurostar", call("elsewhere", what="train", starts="2026-07-01T09:00", ends="2026-07-01T12:20", **zones)
    )
    await ana.say("yes")
    await ana.say("A flat", call("elsewhere", what="flat", starts="2026-07-01", ends="2026-07-04", zone="Europe/Paris"))
    await ana.say("yes")
    train, flat = (item.occasion for item in agenda(ana))
    assert ((train.ends_at - train.starts_at).seconds // 60, flat.is_whole_days) == (140, True)


@pytest.mark.parametrize(
    "bad",
    [
        {"cost": "-$5"},
        {"zone": "../x"},
        {"ends": "2026-06-18T09:00"},
        {"starts": "soonish"},
        {"starts": "9999-12-31"},
        {"what": ""},
    ],
)
async def test_bad_details_go_back_to_the_model_and_open_no_plan(ana, bad):
    await ana.say("I booked the train myself", call("elsewhere", **DETAILS | bad), "When?")
    assert (ana.facts("tool.called")[0].refused, ana.plans) == (True, [])


async def test_a_time_in_the_middle_of_a_trip_abroad_is_not_read_on_the_clock_at_home(ana):
    await ana.say("London", call("find_flight", destination="LHR", depart="the 17th", return_on="the 24th"))
    await confirm(ana, await ana.say("1"))
    eurostar = {"what": "train to Paris", "starts": "2026-06-19T09:00"}
    asked = await ana.say(
        "I booked it", call("elsewhere", **eurostar), call("elsewhere", **eurostar, zone="Europe/London")
    )
    assert rows(asked)["starts"].text == "Fri 19 Jun, 9:00 am BST"
