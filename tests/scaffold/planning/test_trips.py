"""Several steps in one plan: one at a time, each from those before it, and each following them if they move."""

from datetime import datetime, timedelta

import icalendar
import pytest

from sayso.channels.pipe.json_lines import message_as_json
from tests.rig import call, ride, rows
from tests.scaffold.planning.trips import CAR, FLIGHT, HOTEL, confirm, said, steps


def moment(card, name):
    return datetime.fromisoformat(rows(card)[name].value)


@pytest.fixture
async def booked(rig, ana):
    """A flight, and the car to it."""
    await ana.say("Chicago, with a car", [FLIGHT, CAR])
    await confirm(ana, await confirm(ana, await ana.say("1")))
    assert len(await rig.bookings()) == 2


async def test_a_trip_is_one_plan_confirmed_step_by_step_with_a_running_total_and_one_model_call(rig, ana):
    also = call("find_service", then="propose", service="massage", when="Saturday")
    await ana.say("Chicago on the 18th. Also a massage", [FLIGHT, HOTEL, CAR, also])
    assert [(message.kind, message.domain) for message in ana.heard] == [("options", "flight")]
    assert ([it.standing for it in ana.heard[0].tracker.steps], "Also waiting" in ana.heard[0].text) == (
        ["not_booked"] * 3,
        True,
    )
    assert [len(plan.steps) for plan in ana.plans] == [1, 3]

    flight = await ana.say("2")
    assert (await ana.say("yes")).domain == "stay"
    hotel = await ana.say("1")
    assert f"With this one: ${flight.card.price.amount + hotel.card.total.amount:,}" in hotel.text
    car = await ana.say("yes")
    [leg] = steps(ana)[0].booking.itinerary
    assert (moment(car, "arrive_by"), leg.origin in rows(car)["dropoff"].text) == (
        leg.starts_at - timedelta(hours=2),
        True,
    )
    assert "2 h before the start of your flight" in car.text
    await ana.say("yes")  # a second tap must not land on the next step
    assert len(await rig.bookings()) == 2
    assert (await confirm(ana, car)).domain == "service"
    assert (len(await rig.bookings()), len(rig.model.prompts)) == (3, 1)


async def test_times_taken_from_an_overnight_flight_are_on_the_clock_and_day_of_its_arrival(rig, ana):
    overnight = call("find_flight", then="propose", destination="London", depart="Thursday evening", stops="non-stop")
    hotel = call("find_stay", then="propose", near="London", check_in="@flight.end", check_out="1 night")
    car = ride(pickup="@flight.destination", dropoff="LCY", time="@flight.end at 8pm")
    await ana.say("London overnight", [overnight, hotel, car])
    await ana.say("1")
    await ana.say("yes")
    assert rows(await ana.say("1"))["check_in"].text == "Fri 12 Jun 2026"
    await ana.say("yes")
    assert str(steps(ana)[2].request.values["time"].value) == "Fri 12 Jun, 8:00 pm BST"


async def test_when_a_step_fails_it_says_what_stands_and_undoing_is_a_new_card(rig, ana):
    await ana.say("Chicago", [FLIGHT, HOTEL, CAR])
    await ana.say("1")
    await ana.say("yes")
    hotel = rows(await ana.say("1"))["room"].text
    await rig.arm("sold-out")
    others = await ana.say("yes")
    assert (others.kind, hotel in others.text) == ("options", False)
    assert [it.standing for it in others.tracker.steps] == ["booked", "not_booked", "not_booked"]
    card = await ana.say("forget the trip", call("plan", drop=ana.plans[0].id))
    assert (card.card.operation, "Refund" in rows(card)) == ("cancel", True)
    assert "Nothing was booked" not in ana.heard[0].text  # the flight was
    assert [step.state for step in steps(ana)] == ["executed", "failed", "cancelled"]
    assert [write["operation"] for write in await rig.writes() if write["took_effect"]] == ["create"]


async def test_dropping_a_step_brings_up_the_next_which_asks_for_what_it_would_have_taken(rig, ana):
    await ana.say("Chicago", [FLIGHT, CAR])
    asked = await ana.say("no")
    assert (asked.domain, "dropoff" in [field.name for field in asked.fields]) == ("ride", True)


@pytest.mark.parametrize("words", ["@flight.middle", "@flight.origin", "@boat.start", "@pl_OTHER.1.start"])
async def test_a_tie_that_names_nothing_goes_back_to_the_model(rig, ana, words):
    await ana.say("Chicago", [FLIGHT, ride(dropoff="JFK", time=words)], "")
    assert [fact.refused for fact in ana.facts("tool.called")] == [False, True]


async def test_a_flight_that_moves_proposes_moving_the_car_which_stays_if_nobody_answers(rig, ana, booked):
    before = steps(ana)[1].request.values["time"].value.arrive_by
    await rig.arm("schedule-change")
    await rig.wait(hours=6)
    told, card = await ana.listen()
    assert ("airline has changed" in told.text, moment(card, "arrive_by") - before) == (True, timedelta(hours=3.5))
    assert all(words in card.text for words in ("would cost $0.00", "can shrink", "stays as booked"))
    assert "duplicate" not in card.text
    await rig.wait(hours=24)
    assert (await ana.listen(), len(await rig.writes()), steps(ana)[1].state) == ([], 2, "executed")


async def test_the_new_car_is_booked_before_the_old_is_offered_for_cancelling(rig, ana, booked):
    await rig.arm("schedule-change")
    card = await confirm(ana, await ana.say("status", call("query", step=steps(ana)[0].id)))
    assert (card.step, card.card.operation) == (steps(ana)[1].id, "cancel")
    await confirm(ana, card)
    await rig.wait(5)
    assert [write["operation"] for write in await rig.writes()] == ["create", "create", "create", "cancel"]
    assert ([step.state for step in steps(ana)], await ana.listen()) == (["executed", "cancelled", "executed"], [])


async def test_a_second_move_replaces_the_suggestion(rig, ana, booked):
    for _ in range(2):
        await rig.arm("schedule-change")
        await rig.wait(hours=6)
    *_, card = await ana.listen()
    assert moment(card, "arrive_by") - steps(ana)[1].request.values["time"].value.arrive_by == timedelta(hours=7)
    assert len(steps(ana)) == 3


async def test_cancelling_a_flight_offers_to_cancel_the_car_even_after_a_crash_and_does_not_do_it(rig, ana, booked):
    card = await ana.say("cancel it", call("propose", step=steps(ana)[0].id, operation="cancel"))

    def crash(_user, entries):
        if any(entry.fact.kind == "step.unsettled" for entry in entries):
            raise KeyboardInterrupt

    rig.store.listeners.append(crash)
    with pytest.raises(KeyboardInterrupt):
        await confirm(ana, card)
    await rig.restart()
    await ana.handled()
    await rig.wait(60)
    [card] = await ana.listen()
    assert (card.domain, card.card.operation, steps(ana)[1].state) == ("ride", "cancel", "executed")


async def test_if_the_new_booking_fails_the_old_one_stays_and_the_plan_does_not_fail(rig, ana):
    await ana.say("at 7", ride(dropoff="home", time="7pm", time_means="departure"))
    await ana.say("yes")
    card = await ana.say("make it 8", call("find_ride", step=ana.step.id, time="8"))
    assert ("8:00 pm" in rows(card)["time"].text, "stands until you cancel it" in card.text) == (True, True)
    await rig.arm("no-cars")
    await rig.arm("outage", provider="lyft")
    await ana.say("yes")
    await ana.say("no")
    await rig.wait(hours=5)
    assert (ana.plans[0].state, len(await rig.bookings())) == ("completed", 1)


async def test_a_card_warns_of_a_duplicate_and_of_a_clash(rig, ana, booked):
    [leg] = steps(ana)[0].booking.itinerary
    midflight = f"{leg.starts_at + timedelta(minutes=20):%Y-%m-%d %H:%M%p}"
    assert (
        "clashes with your flight"
        in (await ana.say("gym", ride(dropoff="gym", time=midflight, time_means="departure"))).text
    )
    await ana.say(
        "again", call("find_flight", then="propose", destination="Chicago", depart="June 18", stops="non-stop")
    )
    assert "duplicate" in (await ana.say("1")).text
    assert "clash" not in (await ana.say("home", ride(dropoff="home"))).text


async def test_a_receipt_comes_with_a_calendar_file_that_a_cancellation_replaces(rig, ana):
    await ana.say(
        "fly", call("find_flight", then="cheapest", destination="London", depart="Friday", return_on="Monday")
    )
    receipt = await ana.say("yes")
    legs = ana.step.booking.itinerary
    cancelled = await confirm(ana, await ana.say("cancel", call("propose", step=receipt.step, operation="cancel")))
    first, last = (icalendar.Calendar.from_ical(message_as_json(it)["calendar"]).events for it in (receipt, cancelled))
    assert [(event.start, event.end) for event in first] == [(leg.starts_at, leg.ends_at) for leg in legs]
    assert [event["uid"] for event in first] == [event["uid"] for event in last]
    assert (last[0]["status"], last[0]["sequence"] > first[0]["sequence"]) == ("CANCELLED", True)


async def test_a_step_whose_provider_has_gone_by_its_turn_is_dropped_and_the_user_is_told(rig, ana):
    await ana.say("Chicago, with a car", [FLIGHT, CAR])
    card = await ana.say("1")
    rig.adapters = [it.adapter for it in rig.app.deps.providers if it.adapter.domain.name != "ride"]
    await rig.restart()
    await confirm(ana, card)
    assert ("no longer set up" in said(ana.heard), [step.state for step in steps(ana)]) == (
        True,
        ["executed", "cancelled"],
    )
