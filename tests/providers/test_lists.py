"""What every bundled adapter gives a list, an agenda and a linked step to draw from."""

from datetime import date

import pytest

from tests.providers.doing import editing
from tests.rig import call, ride, rows

LONDON = {"origin": "JFK", "destination": "LHR", "depart": "June 20", "return_on": "June 25"}
CHICAGO = {"near": "Chicago", "check_in": "June 20", "check_out": "2 nights"}


async def offers_for(user, domain, **fields):
    await user.say("find one", call(f"find_{domain}", then="list", **fields))
    return user.step.search.offers


@pytest.mark.parametrize(
    ("domain", "fields", "labels"),
    [
        ("flight", LONDON, ["Bags", "Refunds", "Changes", "Cabin"]),
        ("stay", CHICAGO, ["Stars", "Meals", "Refunds"]),
        ("ride", {"dropoff": "home"}, ["Wait", "Journey", "Seats"]),
        (
            "ride",
            {"pickup": "work", "dropoff": "home", "time": "tomorrow at 9am", "time_means": "departure"},
            ["Journey", "Seats"],
        ),
        ("ride", {"dropoff": "home", "provider": "lyft"}, ["Wait", "Journey", "Seats", "Fare"]),
        ("table", {"time": "Saturday at 7pm", "party": 2}, ["Cuisine", "Address", "Booking", "Cancelling"]),
        ("service", {"service": "haircut", "when": "Friday"}, ["Where", "Booking", "Cancelling"]),
        ("service", {"service": "massage", "when": "Friday"}, ["Address", "Booking"]),
        ("appointment", {"specialty": "dentist", "when": "next week"}, ["Visit", "With"]),
    ],
)
async def test_the_offers_of_a_list_have_the_same_few_facts(ana, domain, fields, labels):
    offers = await offers_for(ana, domain, **fields)
    assert {tuple(fact.label for fact in offer.facts) for offer in offers} == {tuple(labels)}
    assert max(len(fact.text) for offer in offers for fact in offer.facts) <= 32
    assert all(offer.phone or offer.do_it_yourself for offer in offers if offer.where)


async def test_each_leg_names_its_flights_its_own_destination_and_its_stops(ana):
    legs = [offer.itinerary for offer in await offers_for(ana, "flight", **LONDON)]
    assert {(out.title.rpartition(" to ")[2], back.title.rpartition(" to ")[2]) for out, back in legs} == {
        ("London", "New York")
    }
    shapes = {
        (out.title.split()[0], " and " in out.title, out.note.rstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")) for out, _ in legs
    }
    assert shapes == {("Flight", False, "Non-stop"), ("Flights", True, "1 stop, ")}


async def test_a_ride_to_a_stay_goes_to_the_hotel(rig, ana):
    hotel, *_ = await offers_for(ana, "stay", **CHICAGO)
    stay = ana.step.id
    card = await ana.say("1")
    assert rows(card)["room"].text == hotel.title == "Sleepy Otter Inn, Standard Double"
    await ana.say("yes")
    [nights] = ana.step.booking.itinerary
    assert (nights.title, nights.is_whole_days, nights.local_end.date()) == (
        "Sleepy Otter Inn",
        True,
        date(2026, 6, 22),
    )
    assert (nights.zone, nights.destination, hotel.where.invented) == ("America/Chicago", hotel.where, True)

    car = ride(pickup="ORD", dropoff=f"@{stay}.destination", time="June 20 at 3pm", time_means="departure")
    card = await ana.say("a car there", car)
    assert rows(card)["dropoff"].text == f"Sleepy Otter Inn, {hotel.terms[0].text}"


@pytest.mark.parametrize(
    ("part", "change", "bookings"),
    [("geographic_coordinates", {"latitude": 41.88}, 1), ("address", {"line_one": "1 Other Street"}, 0)],
)
async def test_a_hotel_is_bound_by_its_address_and_not_by_its_pin(rig, ana, part, change, bookings):
    await offers_for(ana, "stay", **CHICAGO)
    await ana.say("1")
    editing(rig, "POST", "/quotes", lambda answer: answer["data"]["accommodation"]["location"][part].update(change))
    await ana.say("yes")
    assert len(await rig.bookings()) == bookings


async def test_a_change_lists_only_its_new_legs_and_the_booking_keeps_the_others(rig, ana):
    offers = await offers_for(ana, "flight", **LONDON, refunds="refundable")
    assert {offer.refundable for offer in offers} == {True}
    await ana.say("1")
    await ana.say("yes")
    out, _ = ana.step.booking.itinerary
    await ana.say("back a day later", call("find_flight", step=ana.step.id, return_on="June 26", then="list"))
    [back] = ana.step.search.offers[0].itinerary
    assert "duplicate" not in (await ana.say("1")).text
    await ana.say("yes")
    assert (ana.step.booking.itinerary, back.local_start.day) == ((out, back), 26)
