"""Notes, stops and a named member of staff, as each provider receives them."""

import json
from dataclasses import replace

import pytest

from sayso.sandbox.wix.restaurants import RESTAURANTS
from tests.providers.doing import rewrite
from tests.rig import call, ride, rows


@pytest.fixture
def sent(rig):
    """The body of the last POST to each path, by its last part."""
    bodies = {}

    async def note(request, forward):
        if request.method == "POST" and "json" in request.headers.get("content-type", ""):
            bodies[request.url.path.rpartition("/")[2]] = json.loads(await request.aread())
        return await forward(request)

    rig.network.meddle = note
    return bodies


async def test_a_note_reaches_the_driver_as_it_was_written(ana, sent):
    note = 'Ring twice; I\'m the one in "red" <3'
    card = await ana.say(f"Home. Tell the driver: {note}", ride(dropoff="home", note=note))
    assert rows(card)["note"].line == f"Note for the driver: {note}"
    await ana.say("yes")
    assert sent["trips"]["note_for_driver"] == note


async def test_a_stop_is_in_the_fare_and_in_the_order(rig, ana, sent):
    direct = await ana.say("Home", ride(dropoff="home"))
    card = await ana.say("By way of JFK", ride(step=ana.step.id, stops=["JFK"]))
    assert card.card.price.amount > direct.card.price.amount
    await ana.say("yes")
    assert [it["address"] for it in sent["trips"]["stops"]] == [rows(card)["stops"].text]
    assert [it["amount"] for it in await rig.bookings()] == [str(card.card.price.amount)]


async def test_a_ride_may_end_where_it_began_if_it_stops_on_the_way(ana):
    card = await ana.say("From home to JFK and back", ride(pickup="home", stops=["JFK"], dropoff="home"))
    assert card.kind == "proposal"


async def test_a_provider_that_takes_no_stop_or_note_says_so_on_its_card(ana):
    card = await ana.say(
        "Lyft home by JFK, big bag", ride(dropoff="home", stops=["JFK"], note="big bag", provider="lyft")
    )
    cautions = [(row.label, row.note) for row in card.rows if row.section == "caution"]
    assert cautions == [(f"{it}, left out", "I can't pass this on to Lyft") for it in ("Stop", "Note for the driver")]


async def test_a_named_member_of_staff_is_the_one_booked_and_gets_the_note(rig, ana, sent):
    wish = call("find_service", service="haircut", when="Friday", staff="kit", note="Just a trim")
    await ana.say("A haircut with kit on Friday. Just a trim", wish)
    assert rows(await ana.say("1"))["job"].text == "Haircut with Kit Example"
    await rig.arm("lost-answer", operation="create")
    await ana.say("yes")
    booking = sent["bookings"]["booking"]
    assert booking["appointment_segments"][0]["team_member_id"] == "TM_KIT"
    assert booking["customer_note"].startswith("Just a trim\n")
    assert (len(await rig.bookings()), ana.step.booking.stage) == (1, "booked")


async def test_someone_who_does_not_work_there_is_never_swapped_for_another(ana):
    told = await ana.say("A haircut with Jo", call("find_service", service="haircut", when="Friday", staff="Jo"))
    assert 'nobody called "Jo" can be booked at Fable & Fringe, which lists Robin Sample, Kit Example' in told.text
    assert told.card is None


async def test_a_name_is_found_whether_or_not_its_accents_are_typed(rig, ana):
    rewrite(rig, "team-member-booking-profiles", "Kit Example", "Zoë Example")
    wish = call("find_service", service="haircut", when="Friday", business="Fablé", staff="Zoe")
    await ana.say("A haircut with Zoe at Fablé on Friday", wish)
    assert rows(await ana.say("1"))["job"].text == "Haircut with Zoë Example"


def table(name, **fields):
    return call("find_table", restaurant=name, time="Friday at 7pm", party=2, **fields)


async def at_a_card(ana, words, wish):
    reply = await ana.say(words, wish)
    return await ana.say("1") if reply.kind == "options" else reply


async def test_an_allergy_reaches_a_restaurant_that_has_a_field_for_requests(ana, sent):
    await at_a_card(ana, "Trattoria Finta, nut allergy", table("Trattoria Finta", note="nut allergy"))
    assert (await ana.say("yes")).kind == "receipt"
    assert [*sent["reserve"]["reservee"]["customFields"].values()] == ["nut allergy"]


async def test_a_restaurant_with_no_such_field_must_be_told_by_the_user(ana, sent):
    card = await at_a_card(ana, "Maison Imaginaire, nut allergy", table("Maison Imaginaire", note="nut allergy"))
    receipt = await ana.say("yes")
    for message in (card, receipt):
        assert "left out: nut allergy (Their form has no place for it, so tell them yourself on +1" in message.text
    assert (receipt.kind, "customFields" in sent["reserve"]["reservee"]) == ("receipt", False)


async def test_a_restaurants_required_question_is_asked_and_its_answer_sent(ana, sent, monkeypatch):
    key, first = next(iter(RESTAURANTS.items()))
    monkeypatch.setitem(RESTAURANTS, key, replace(first, own_fields=(("Indoors or out?", True),)))
    (asked,) = (await at_a_card(ana, "Trattoria Finta", table("Trattoria Finta"))).fields
    await ana.say("Out", call("answer", step=ana.step.id, field=asked.name, value="Out"))
    assert (await ana.say("yes")).kind == "receipt"
    assert [*sent["reserve"]["reservee"]["customFields"].values()] == ["Out"]


async def test_a_hand_off_leaves_the_note_to_the_user(ana):
    told = await at_a_card(ana, "Sushi Maboroshi, no eel", table("Sushi Maboroshi", note="no eel"))
    assert told.warnings == ("Pass this on yourself. Note for the restaurant: no eel",)


def flight(**fields):
    return call("find_flight", **{"origin": "JFK", "destination": "ORD", "depart": "19 June"} | fields)


async def test_a_note_is_never_a_reason_to_book_all_over_again(rig, ana):
    await ana.say("Home", ride(dropoff="home"))
    await ana.say("yes")
    await ana.say("Tell him side door", ride(step=ana.step.id, note="side door"), "Sorry.")
    assert "can't add or change the note for the driver" in rig.model.prompts[-1].rounds[0].results[0]["error"]
    assert [len(plan.steps) for plan in ana.plans] == [1]


async def test_a_change_of_day_goes_ahead_without_a_detail_that_it_cannot_take(ana):
    await ana.say("Chicago", flight(then="cheapest", refunds="refundable", seat="window"))
    await ana.say("yes")
    card = await ana.say("The 21st, aisle", call("find_flight", step=ana.step.id, depart="21 June", seat="aisle"))
    assert "can't add or change the seat" in ana.heard[0].text
    card = card if card.card else await ana.say("1")
    assert card.card.operation == "change"
    await ana.say("yes")
    cancelling = await ana.say("Cancel it", call("propose", step=ana.step.id, operation="cancel"))
    assert rows(cancelling)["seat"].label == "Seat, left out"


async def test_the_cheapest_fare_is_the_cheapest_with_the_bags(ana):
    totals = []
    for number in range(1, 9):
        await ana.say("Chicago with a bag", flight(then="list", checked_bags=1))
        totals.append((await ana.say(str(number))).card.price.amount)
        await ana.say("no")
    card = await ana.say("The cheapest, with a bag", flight(then="cheapest", checked_bags=1))
    assert card.card.price.amount == min(totals) < totals[0]


async def test_hours_given_for_a_single_day_narrow_its_flights(ana):
    options = await ana.say(
        "In the morning", flight(then="list", depart={"value": "2026-06-19/2026-06-19 06:00-12:00"})
    )
    assert {it.legs[0].local_start.hour < 12 for it in options.options} == {True}


async def test_each_onward_leg_is_counted_from_the_one_before(ana):
    legs = [
        {"origin": "ORD", "destination": "MIA", "depart": {"value": "2026-08-27", "words": "the 27th"}},
        {"origin": "MIA", "destination": "JFK", "depart": {"value": "2026-09-02", "words": "the 2nd"}},
    ]
    options = await ana.say("20 August, on the 27th, home the 2nd", flight(depart="20 August", legs=legs))
    assert [it.local_start.day for it in options.options[0].legs] == [20, 27, 2]


async def test_a_value_that_is_new_and_left_out_is_not_said_to_be_on_the_booking(ana):
    card = await ana.say("Lyft home", ride(dropoff="home", provider="lyft"))
    card = await ana.say("I have a big bag", ride(step=card.step, note="big bag"))
    assert "Note for the driver: it is now big bag (left out of the booking)." in card.body
