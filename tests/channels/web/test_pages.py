"""The list of plans, and a plan's page."""

import html
import re

import pytest

from sayso.channels.web import plans
from tests.channels.web.booked import (
    HAIRCUT,
    ONLY_REQUESTED,
    THERE_AND_BACK,
    TRIP,
    above_the_trace,
    book,
    confirm,
    last_sent,
    shelves,
)
from tests.channels.web.site import words
from tests.rig import call, ride, rows

AT_SEVEN = ride(dropoff="home", time="7pm", time_means="departure")


def link(visitor, text):
    return html.unescape(re.search(rf'href="([^"]+)">{text}', visitor.page)[1])


def prefilled(visitor):
    return dict(re.findall(r'<input id="field-\w+" name="(\w+)" type="[\w-]+" value="([^"]*)"', visitor.page))


async def test_plans_are_shelved_by_the_date_of_the_thing_itself_and_can_be_searched(site, ana):
    trip = await book(ana, "Away next week", *TRIP)
    await book(ana, "A trim", HAIRCUT)
    await book(ana, "Dinner for eight", ONLY_REQUESTED)
    await ana.say("To work", ride(dropoff="work"))
    await ana.say("no")

    [(heading, [haircut, table, chicago])] = (await shelves(ana)).items()
    assert (heading, "Dropped requests (1)" in ana.page) == ("Upcoming", True)
    assert re.search(r"Haircut at .* Fri 12 Jun , 12:00 pm .* Pretend Place.* Booked \$55.00", haircut)
    assert ("Requested" in table, "Booked" in table) == (True, False)
    assert re.search("Trip to Chicago Thu 18 Jun . Sat 20 Jun .* Ride .* Flight .* Otter Inn.* Flight", chicago)

    reference = next(iter(trip.steps.values())).booking.reference
    for search in (reference.lower(), "ÓTTER june", "next week"):
        assert await shelves(ana, f"/plans?q={search}") == {"Upcoming": [chicago]}
    assert (await shelves(ana, '/plans?q="><b>'), "<b>" in ana.page) == ({}, False)

    site.rig.set_time(2026, 6, 12, 20)
    days = {heading: [it[:6] for it in entries] for heading, entries in (await shelves(ana)).items()}
    assert days == {"Upcoming": ["Jun 13", "Jun 18"], "Past": ["Jun 12"]}
    assert len((await shelves(ana, link(ana, "Dropped requests")))["Dropped requests"]) == 1
    for query in ("show=all", "q=" + "a" * 101, "before=x"):
        assert (await ana.open(f"/plans?{query}")).status_code == 400


async def test_a_long_history_is_read_a_stretch_at_a_time_and_hides_nothing_that_is_coming(ana, monkeypatch):
    monkeypatch.setattr(plans, "MOST_SEARCHED", 2)
    await book(ana, "Home at seven", AT_SEVEN)
    for place in ("work", "JFK", "LGA"):
        await ana.say(f"To {place}", ride(dropoff=place))
        await ana.say("no")
    assert len((await shelves(ana, "/plans?q=ride"))["Upcoming"]) == 1
    assert await shelves(ana, "/plans?q=work&show=dropped") == {"Dropped requests": []}
    [found] = (await shelves(ana, link(ana, "Search further back")))["Dropped requests"]
    assert ("350 Fifth Avenue" in found, "further back" in ana.page) == (True, False)


async def test_a_trips_page_is_an_itinerary_with_its_true_cost_and_no_id(site, ana):
    plan = await book(ana, "Chicago", *TRIP)
    flight, hotel, car = plan.steps.values()
    page = await above_the_trace(ana, plan)
    assert re.search(".*".join(it.booking.reference for it in (car, flight, hotel, flight)), page)
    paid, due = (
        sum(it.purchase.offer.price.high.amount for it in (flight, hotel)),
        hotel.purchase.offer.due_later.amount,
    )
    due += car.purchase.offer.price.high.amount  # a ride is charged once it is over
    assert f"Paid ${paid:,} Still due ${due} Total ${paid + due:,}" in page
    assert (plan.id in page, page.count("Add to calendar"), "Cancel the whole trip" in page) == (False, 3, True)
    assert re.search('Everything that happened.*User said "Chicago".*Confirmed.*Went through', words(ana.page))

    await ana.post(f"/steps/{hotel.id}/cancel")
    assert (last_sent(site).card.operation, len(await site.rig.writes())) == ("cancel", 3)
    assert "A card is waiting" in await above_the_trace(ana, plan)
    await confirm(ana)
    page = await above_the_trace(ana, plan)
    assert f"lost by cancelling {hotel.purchase.offer.price}" in page
    assert f"Still due {car.purchase.offer.price} " in page
    assert ("waiting" in page, f"/calendar/{hotel.id}" in ana.page) == (False, False)
    for action in ("cancel", "change", "resume"):
        assert (await ana.post(f"/steps/{hotel.id}/{action}")).status_code == 409


async def test_cancelling_a_whole_trip_takes_a_card_for_each_booking(site, ana):
    plan = await book(ana, "Chicago", *TRIP)
    assert (await ana.post(f"/plans/{plan.id}/cancel")).status_code == 303
    assert (last_sent(site).card.operation, len(await site.rig.writes())) == ("cancel", 3)
    await confirm(ana, 3)
    assert [step.state for step in ana.plans[0].steps.values()] == ["cancelled"] * 3
    assert list(await shelves(ana)) == ["Upcoming", "Cancelled or failed"]


async def test_a_change_starts_from_what_is_booked_and_sends_only_what_differs(site, ana):
    [flight] = (await book(ana, "Chicago", THERE_AND_BACK)).steps
    path, booked = f"/steps/{flight}/change", {"depart": "2026-06-18", "return_on": "2026-06-20"}
    await ana.open(path)
    assert prefilled(ana) == booked
    assert ((await ana.post(path, **booked)).status_code, ana.facts("form.sent")) == (422, [])

    await ana.post(path, **booked | {"return_on": "2026-06-21"})
    assert ana.facts("form.sent")[0].call.arguments["words"] == {"return_on": "2026-06-21"}
    assert (last_sent(site).kind, len(await site.rig.writes())) == ("options", 1)
    assert "A list is waiting" in await above_the_trace(ana, ana.plans[0])
    await confirm(ana)
    await ana.open(path)
    assert prefilled(ana) == booked | {"return_on": "2026-06-21"}


@pytest.mark.parametrize(("time", "kind"), [("2026-06-10T20:30", "proposal"), ("2026-06-09T20:30", "question")])
async def test_a_booking_that_cannot_be_altered_is_offered_anew_and_stands_meanwhile(site, ana, time, kind):
    [car] = (await book(ana, "Home at seven", AT_SEVEN)).steps
    await ana.open(f"/steps/{car}/change")
    await ana.post(f"/steps/{car}/change", **prefilled(ana) | {"time": time})
    assert (last_sent(site).kind, len(await site.rig.writes())) == (kind, 1)
    assert kind == "question" or rows(last_sent(site))["time"].value.startswith(time)


async def test_a_new_first_day_keeps_the_last_day_that_the_form_showed_and_a_bad_answer_is_named(ana):
    plan = await book(
        ana, "Boston", call("find_stay", then="propose", near="Boston", check_in="July 3", check_out="2 nights")
    )
    await ana.open(path := f"/steps/{plan.id}.1/change")
    for name, answer, named in [("guests", "lots", "Adults must"), ("check_in", "2026-02-30", "Check-in must")]:
        response = await ana.post(path, **prefilled(ana) | {name: answer})
        assert (response.status_code, named in response.text, f'value="{answer}"' in response.text) == (422, True, True)
    await ana.post(path, **prefilled(ana) | {"check_in": "2026-07-02"})
    assert str(ana.plans[0].steps[f"{plan.id}.2"].request.values["check_out"].value) == "Sun 5 Jul 2026"
    [entry] = (await shelves(ana))["Upcoming"]
    assert ("Fri 3 Jul" in entry, "Not booked" in entry) == (True, False)


async def test_a_card_that_goes_to_another_channel_is_said_to_have_gone_there(site, ana):
    plan = await book(ana, "Home at seven", AT_SEVEN)
    site.rig.move("ana", "telegram", "7")
    assert "conversation is on Telegram" in words((await ana.post(f"/steps/{plan.id}.1/cancel")).text)
    assert "A card is waiting for you on Telegram" in await above_the_trace(ana, plan)


async def test_a_cancellation_that_the_provider_cannot_price_says_why_and_changes_nothing(site, ana):
    plan = await book(ana, "Chicago", THERE_AND_BACK)
    await site.rig.arm("outage", seconds=600)
    await ana.post(f"/steps/{plan.id}.1/cancel")
    assert (last_sent(site).card, "Duffel" in last_sent(site).text) == (None, True)
    assert (last_sent(site).kind != "receipt", ana.plans[0].state) == (True, "executed")


async def test_a_request_whose_card_was_closed_can_be_taken_up_from_its_page(site, ana):
    await ana.say("Home at seven", AT_SEVEN)
    for channel in ("terminal", "web"):
        site.rig.move("ana", channel)
    [plan] = ana.plans
    assert list(await shelves(ana)) == ["Upcoming", "Not booked yet"]
    assert "Carry on with this" in await above_the_trace(ana, plan)
    await ana.post(f"/steps/{plan.id}.1/resume")
    assert (last_sent(site).card.operation, await site.rig.writes()) == ("book", [])


async def test_a_failure_gives_its_cause_and_not_the_no_that_followed(site, ana):
    await ana.say("Get me home", ride(dropoff="home"))
    await site.rig.arm("no-cars")
    await confirm(ana)
    await ana.press(last_sent(site).actions[-1].id)
    [ended], page = ana.facts("step.ended"), await above_the_trace(ana, ana.plans[0])
    cause = "refused it: No drivers are available"
    assert (ended.state, cause in ended.reason, cause in page, "said no" in page) == ("failed", True, True, False)
    assert cause in (await shelves(ana))["Cancelled or failed"][0]


async def test_changing_one_entry_of_a_list_keeps_the_others(ana):
    stay = call(
        "find_stay", then="propose", near="Boston", check_in="July 3", check_out="2 nights", child_ages=[4, 7, 9]
    )
    plan = await book(ana, "Boston", stay)
    await ana.open(path := f"/steps/{plan.id}.1/change")
    await ana.post(path, **prefilled(ana) | {"child_ages": "5", "child_ages_3": "10"})
    values = ana.plans[0].steps[f"{plan.id}.2"].request.values
    assert [it.value for name, it in values.items() if name.startswith("child_ages")] == [5, 7, 10]
