"""A change counts from what is booked, and is shown beside it."""

from datetime import timedelta

import pytest

from tests.rig import call, ride, rows

TABLE = call("find_table", then="propose", restaurant="Trattoria Finta", time="Friday at 7:30pm", party=4)
FLIGHT = call("find_flight", then="cheapest", origin="JFK", destination="ORD", depart="June 19", return_on="June 25")


async def booked(user, request):
    await user.say("Friday at 7:30pm, or June 19 to June 25", request)
    await user.say("yes")
    return user.step.id


async def test_a_shift_counts_from_the_booking_and_the_list_and_card_show_both_days(rig, ana):
    step = await booked(ana, FLIGHT)
    later = call("find_flight", step=step, return_on={"value": "+1d", "words": "a day later"})
    both = 'Coming back: Fri 26 Jun 2026 (assumed from "a day later") (booked: Thu 25 Jun 2026)'
    assert both in (await ana.say("come back a day later", later)).text
    card = await ana.say("1")
    assert both in card.text and "Leaving: Fri 19 Jun 2026\n" in card.text
    await ana.say("yes")
    assert "Sat 27 Jun 2026" in (await ana.say("come back a day later", later)).text


@pytest.mark.parametrize(("shift", "time"), [("+1h", "Fri 12 Jun, 8:30 pm EDT"), ("-1d", "Thu 11 Jun, 7:30 pm EDT")])
async def test_a_visit_is_shifted_at_the_same_business(ana, shift, time):
    card = await ana.say("later", call("find_table", step=await booked(ana, TABLE), time=shift))
    assert (rows(card)["time"].text, rows(card)["time"].was) == (time, "Fri 12 Jun, 7:30 pm EDT")
    assert rows(card)["restaurant"].text == "Trattoria Finta"


async def test_a_shift_of_days_keeps_the_hour_across_a_clock_change(rig, ana):
    rig.set_time(2026, 10, 28, 9)
    await ana.say("/sample")
    await ana.say("go", ride(dropoff="work", time="October 31 at 9am", time_means="departure"))
    card = await ana.say("a day on", call("find_ride", step=ana.step.id, time="+1d"))
    assert rows(card)["time"].text == "Sun 1 Nov, 9:00 am EST"


async def test_declining_a_change_says_that_the_booking_stands(rig, ana):
    card = await ana.say("make it 6", call("find_table", step=await booked(ana, TABLE), party=6))
    assert "Party: 6 (booked: 4)" in card.text
    answer = (await ana.say("no")).text
    assert answer == "OK, your table at Trattoria Finta on Fri 12 Jun, 7:30 pm EDT stands as booked (party: 4)."
    assert len(await rig.bookings()) == 1


async def test_a_visit_that_follows_another_keeps_its_hour(rig, ana):
    first = call("find_appointment", then="cheapest", specialty="dentist", when="June 17 after 1pm")
    second = call("find_appointment", then="propose", plan="same", specialty="dentist", when="@appointment.end")
    await ana.say("two in a row", [first, second])
    await ana.say("yes")
    before, after = ana.plans[0].steps.values()
    assert after.request.values["when"].value.around == before.booking.itinerary[0].ends_at
    assert after.search.offers[0].itinerary[0].starts_at == before.booking.itinerary[0].ends_at


async def test_a_time_that_is_taken_is_said_to_be(ana):
    listed = await ana.say("a check-up", call("find_appointment", specialty="dentist", when="June 17 at 1:07pm"))
    assert listed.text.startswith("Nothing is free at Wed 17 Jun, 1:07 pm EDT.")


async def test_a_card_that_waited_behind_a_new_cap_shows_that_cap(ana):
    cap = call("rule", kind="cap", value="$10", per="day")
    assert "Save this rule?" in (await ana.say("home, and a cap", [ride(dropoff="home"), cap])).text
    card = await ana.say("yes")
    assert card.card.over_cap and "terms are the same" not in card.text


async def test_a_shift_of_an_appointment_searches_around_the_new_time_whatever_its_words(ana):
    step = await booked(ana, call("find_appointment", then="cheapest", specialty="dentist", when="June 17"))
    start = ana.step.booking.itinerary[0].starts_at
    await ana.say("an hour later", call("find_appointment", step=step, when={"value": "+1h", "words": "an hour later"}))
    _, new = ana.plans[0].steps.values()
    assert new.request.values["when"].value.around == start + timedelta(hours=1)


@pytest.mark.parametrize("is_booked", [True, False])
async def test_a_bigger_party_keeps_the_time_that_was_picked_and_not_the_one_first_asked_for(ana, is_booked):
    listed = await ana.say("Friday at 7:30pm", TABLE.but(arguments=TABLE.arguments | {"then": "list"}))
    card = await ana.press(next(it for it in listed.choices if "7:30" not in it.label))
    picked = rows(card)["time"].text
    if is_booked:
        await ana.say("yes")
    changed = await ana.say("make it 5", call("find_table", step=ana.step.id, party=5))
    assert (bool(changed.confirm), rows(changed)["time"].text, rows(changed)["party"].text) == (True, picked, "5")
