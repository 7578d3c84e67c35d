"""Seats, bags, loyalty numbers, babies and multi-city tickets, with what was bought read at the provider."""

import json
import re
from decimal import Decimal

import httpx2
import pytest

from sayso.core.message_parts import Section
from sayso.providers.duffel.flights import orders
from tests.providers.doing import cancelling, editing, later, recording, rewrite
from tests.rig import call, rows
from tests.sandbox.duffel_client import HEADERS

CHICAGO = {"origin": "JFK", "destination": "ORD", "depart": "20 June", "stops": "non-stop"}
ONWARD = [
    {"origin": "ORD", "destination": "LAX", "depart": "23 June"},
    {"origin": "SFO", "destination": "JFK", "depart": "28 June"},
]
BEN = "Mr Ben Okafor, male, born 1 May 1980, ben@example.com, +12125550199"
LEO, LIA = "Mr Leo Sample, male, born 1 May 2020", "Miss Lia Sample, female, born 2 January 2025"


def flight(then="propose", **fields):
    return call("find_flight", then=then, **fields)


async def card_for(ana, fare="Duffel Airways Basic", **fields):
    await ana.say("a flight", flight(**(CHICAGO | fields)))
    number = next(n for n, offer in enumerate(ana.step.search.offers, 1) if offer.title.startswith(fare))
    return await ana.say("that one", call("propose", step=ana.step.id, operation="book", option=number))


async def the_order(rig):
    """Read the one order as the provider holds it."""
    [write] = await rig.bookings()
    answer = await rig.control.get(f"http://sandbox/duffel/air/orders/{write['id']}", headers=HEADERS)
    return answer.json()["data"]


def seats_in(order):
    """List each flight's seats, in the order of the passengers."""
    segments = [segment for piece in order["slices"] for segment in piece["segments"]]
    return [[it["seat"]["designator"] for it in segment["passengers"] if "seat" in it] for segment in segments]


def bags_in(order):
    return [it["quantity"] for it in order["services"] if it["type"] == "baggage"]


def seats_on(card):
    lines = [row for row in card.rows if row.label.startswith("Seat") and row.section is Section.PRICE]
    return [re.findall(r"\d+[A-K]", row.note) for row in lines]


def cautions(card):
    return {row.name: row.note for row in card.rows if row.section is Section.CAUTION and row.name}


def seat_elements(answer):
    cabins = (cabin for seat_map in answer["data"] for cabin in seat_map["cabins"])
    sections = (section for cabin in cabins for row in cabin["rows"] for section in row["sections"])
    return [it for section in sections for it in section["elements"] if it["type"] == "seat"]


def only_free(rig, is_free):
    def edit(answer):
        for seat in seat_elements(answer):
            if not is_free(seat["designator"]):
                seat["available_services"] = []

    editing(rig, "GET", "/air/seat_maps", edit)


async def test_a_seat_and_a_bag_are_lines_of_the_price_that_is_paid(rig, ana):
    card = await card_for(ana, return_on="24 June", seat="window", checked_bags=1)
    lines = {row.label: row.amount.amount for row in card.rows if row.section is Section.PRICE}
    fare = lines.pop("Fare alone")
    assert lines == {"Seat, JFK to ORD": 15, "Seat, ORD to JFK": 15, "Extra bags, all flights": 35}
    assert (card.card.price.amount, await rig.writes()) == (fare + 65, [])

    receipt = await ana.say("yes")
    order = await the_order(rig)
    assert (Decimal(order["total_amount"]), seats_in(order), bags_in(order)) == (fare + 65, seats_on(card), [1])
    [[out], [back]] = seats_in(order)
    assert {out[-1], back[-1]} <= {"A", "F"}
    assert [(it.label, it.text) for it in ana.step.booking.details[2:]] == [
        ("Seat, JFK to ORD", out),
        ("Seat, ORD to JFK", back),
        ("Extra bags, all flights", "1 bag of up to 23 kg"),
    ]
    assert f"Seat, ORD to JFK: {back}" in receipt.text
    assert rows(await cancelling(ana))["You lose"].amount.amount == fare + 65


async def test_a_change_says_what_its_lost_seats_cost_and_a_cancellation_what_the_change_did(ana):
    await card_for(ana, seat="window")
    await ana.say("yes")
    await ana.say("a day later", flight(step=ana.step.id, depart="+1d"))
    card = await ana.say("1")
    assert "for which you paid $15.00" in card.text
    await ana.say("yes")
    paid = rows(await cancelling(ana))["You paid"]
    assert paid.note == f"with {card.card.price} for changes"


async def test_a_wish_that_is_changed_or_dropped_on_the_card_is_priced_afresh(rig, ana):
    card = await card_for(ana, seat="window", checked_bags=1)
    [[seat]] = seats_on(await ana.say("aisle", flight(step=card.step, seat="aisle")))
    bare = await ana.say("neither", flight(step=card.step, clear=["seat", "checked_bags"]))
    await ana.say("yes")
    assert (seat[-1] in "CD", bare.card.price.amount) == (True, rows(card)["Fare alone"].amount.amount)
    assert (await the_order(rig))["services"] == []


async def test_a_flight_with_no_details_asks_for_no_seat_map(rig, ana):
    requests = recording(rig)
    await card_for(ana)
    await ana.say("yes")
    assert [it.url.path.split("/")[3] for it in requests if "duffel" in it.url.path] == [
        "offer_requests",
        "offers",
        "orders",
    ]


async def test_the_extras_count_against_a_budget_and_a_cap(ana):
    plain = await card_for(ana)
    fare = str(plain.card.price)
    await ana.press((await ana.say("a cap", call("rule", kind="cap", value=fare, per="booking"))).actions[0])
    card = await ana.say("a bag", flight(step=plain.step, checked_bags=1, max_price=fare))
    assert (rows(card)["Over your budget"].text, card.card.over_cap) == ("by $35.00", True)


@pytest.mark.parametrize(("wish", "letters"), [("aisle", "CD"), ("a middle seat", "BE"), ("Window", "AF")])
async def test_a_position_is_read_from_the_layout(ana, wish, letters):
    [[seat]] = seats_on(await card_for(ana, seat=wish))
    assert seat[-1] in letters


async def test_a_seat_by_itself_is_both_window_and_aisle(rig, ana):
    only_free(rig, lambda number: number[-1] in "AK")
    card = await card_for(ana, destination="LHR", cabin="business", seat="aisle")
    assert re.search(r"free \(\d+[AK] \(window, aisle\)", card.text)


async def test_an_exit_row_is_known_by_its_place_on_the_map_where_no_seat_says_so(rig, ana):
    def unlabelled(answer):
        for seat in seat_elements(answer):
            del seat["name"]
            seat["disclosures"] = []

    party = {"child_ages": "6", "traveller": ["me", LEO]}
    only_free(rig, lambda number: number.startswith("16"))
    [numbers] = seats_on(await card_for(ana, adults=2, traveller=["me", BEN], seat="together"))
    editing(rig, "GET", "/air/seat_maps", unlabelled)
    card = await card_for(ana, adults=1, seat=", ".join(numbers), **party)
    assert f"{numbers[1]} is in an exit row" in cautions(card)["seat"]


async def test_a_party_too_large_for_one_side_sits_across_the_aisle(ana):
    others = [BEN, BEN.replace("Ben", "Bob"), LEO]
    [seats] = seats_on(await card_for(ana, adults=3, child_ages="6", traveller=["me", *others], seat="window"))
    assert (len({it[:-1] for it in seats}), "".join(it[-1] for it in seats) in ("ABCD", "FEDC")) == (1, True)


async def test_a_party_sits_side_by_side_with_the_wish_for_the_first_and_no_seat_for_a_lap(rig, ana):
    card = await card_for(ana, child_ages="6, 1", traveller=["me", LEO, LIA], seat="window", checked_bags=1)
    assert rows(card)["Traveller 3 (aged 1)"].text == "On an adult's lap, with no seat"
    await ana.say("yes")
    order = await the_order(rig)
    [[mine, his]] = seats_in(order)
    assert (mine[:-1], mine[-1] + his[-1] in ("AB", "FE"), bags_in(order)) == (his[:-1], True, [1, 1])
    assert f"{mine} (window) for Alex, {his} (middle) for Leo" in card.text


async def test_numbers_go_to_the_travellers_in_order_and_semicolons_part_the_legs(rig, ana):
    party = {"child_ages": "6", "traveller": ["me", LEO], "return_on": "24 June"}
    [out, back] = seats_on(await card_for(ana, seat="aisle", **party))
    await ana.say("swap us", flight(step=ana.step.id, seat=f"{out[1]}, {out[0]}; none"))
    await ana.say("yes")
    assert (bool(back), seats_in(await the_order(rig))) == (True, [out[::-1], []])


async def test_an_exit_row_is_a_last_resort_and_shows_its_rules(rig, ana):
    only_free(rig, lambda number: number.startswith("16"))
    card = await card_for(ana, seat="together")
    assert ("exit row" in card.text, "evacuation" in rows(card)["Seat rules, JFK to ORD"].text) == (True, True)


@pytest.mark.parametrize(
    "party", [{"child_ages": "6", "traveller": ["me", LEO]}, {"child_ages": "1", "traveller": ["me", LIA]}]
)
async def test_no_child_or_adult_with_a_baby_is_put_in_an_exit_row(rig, ana, party):
    only_free(rig, lambda number: number.startswith("16"))
    card = await card_for(ana, seat="together", **party)
    assert (seats_on(card), list(cautions(card))) == ([], ["seat"])


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"seat": "99A"}, "From JFK to ORD, there is no seat 99A in your cabin"),
        ({"seat": "14A"}, "From JFK to ORD, 14A is taken"),
        ({"seat": "window"}, "From JFK to ORD, no window seat is free"),
        ({"seat": "aisle", "origin": "BTS", "destination": "ABV"}, "the airline lets no seat be chosen here"),
        ({"checked_bags": 1, "origin": "BTS", "destination": "ABV"}, "From BTS to ABV, you can have none"),
        ({"loyalty": ["LH 992001"]}, "This fare takes no LH number"),
    ],
)
async def test_what_cannot_be_had_is_set_off_before_the_yes_and_the_fare_is_still_booked(rig, ana, fields, cause):
    only_free(rig, lambda number: number.endswith("B"))
    [told] = cautions(await card_for(ana, **fields)).values()
    assert cause in told
    await ana.say("yes")
    assert (await the_order(rig))["services"] == []
    assert "992001" not in json.dumps(await rig.writes())


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"seat": "near the loo"}, "by its position or its number"),
        ({"seat": "not the window"}, "by its position or its number"),
        ({"seat": "14A, 22C", "return_on": "24 June"}, "put a semicolon between the legs"),
        ({"seat": "14A; 22C"}, "this ticket has one leg"),
        ({"seat": "14A, 14A", "child_ages": "6", "traveller": ["me", LEO]}, "2 different seat numbers"),
        ({"loyalty": ["AB123456"]}, "two-letter code"),
        ({"loyalty": ["BA 123456", "AA 654321"]}, "traveller 2, who is not on this booking"),
    ],
)
async def test_a_detail_that_could_mean_several_things_is_asked_about(ana, fields, cause):
    asked = await card_for(ana, **fields)
    assert (asked.kind, cause in asked.text) == ("question", True)


@pytest.mark.parametrize(("fault", "refused"), [("seats-go", 0), ("seat-taken", 1)])
async def test_a_seat_that_has_gone_is_a_new_card_and_never_a_swap(rig, ana, fault, refused):
    card = await card_for(ana, seat="window")
    await rig.arm(fault)
    again = await ana.say("yes")
    assert (again.kind, [it["took_effect"] for it in await rig.writes()]) == ("proposal", [False] * refused)
    assert (again.card.price, seats_on(again) != seats_on(card)) == (card.card.price, True)
    assert f"was {seats_on(card)[0][0]} (window)" in again.text
    await ana.press(again.actions[0])
    assert seats_in(await the_order(rig)) == seats_on(again)


async def test_the_seat_on_the_card_is_kept_though_a_better_one_comes_free(rig, ana):
    only_free(rig, lambda number: number > "20")
    card = await card_for(ana, seat="window")
    rig.network.meddle = None
    await ana.say("yes")
    assert seats_in(await the_order(rig)) == seats_on(card)


async def test_a_seat_whose_price_moves_is_asked_about_again(rig, ana):
    await card_for(ana, seat="window")
    rewrite(rig, "/air/seat_maps", '"15.00"', '"16.00"')
    assert ("$16.00" in (await ana.say("yes")).text, await rig.writes()) == (True, [])


async def test_services_are_ordered_by_the_ids_of_the_latest_reading(rig, ana):
    rewrite(rig, "/air/", '"ase_', '"old_')
    await card_for(ana, seat="window", checked_bags=1)
    rig.network.meddle = None
    assert ((await ana.say("yes")).kind, len((await the_order(rig))["services"])) == ("receipt", 2)


async def test_a_lost_answer_ends_in_one_order_with_its_seat(rig, ana):
    card = await card_for(ana, seat="aisle")
    await rig.arm("lost-answer")
    await ana.say("yes")
    assert seats_in(await the_order(rig)) == seats_on(card) == [[ana.step.booking.details[1].text]]


@pytest.mark.parametrize(
    ("fare", "wanted", "bought", "told"),
    [
        ("Duffel Airways Standard", 1, [], "1 checked, 1 carry-on in the fare, so no extra bag is bought"),
        ("Duffel Airways Standard", 2, [1], "1 checked, 1 carry-on in the fare, plus the extra bags"),
        ("Duffel Airways Basic", 0, [], "no checked, 1 carry-on"),
        ("Duffel Airways Basic", 3, [2], "you can have only 2 each"),
        ("Paper Kite Air Basic", 1, [1, 1], "Extra bags, ORD to JFK: $35.00"),
    ],
)
async def test_only_the_bags_that_the_fare_lacks_are_bought(rig, ana, fare, wanted, bought, told):
    assert told in (await card_for(ana, fare, return_on="24 June", checked_bags=wanted)).text
    await ana.say("yes")
    assert bags_in(await the_order(rig)) == bought


async def test_each_traveller_is_sent_only_their_own_supported_numbers(rig, ana):
    numbers = ["LH 992001, ba 1234 5678", "AA 7XK42M0"]
    card = await card_for(ana, child_ages="6", traveller=["me", LEO], loyalty=numbers)
    assert (cautions(card), "takes no LH number" in card.text) == ({}, True)
    receipt = await ana.say("yes")
    [write] = await rig.bookings()
    assert [it["loyalty_programme_accounts"] for it in write["body"]["data"]["passengers"]] == [
        [{"airline_iata_code": "BA", "account_number": "12345678"}],
        [{"airline_iata_code": "AA", "account_number": "7XK42M0"}],
    ]
    assert "BA 12345678 for Alex, AA 7XK42M0 for Leo" in receipt.text


async def test_a_remembered_number_is_quiet_on_another_airline_and_never_goes_to_someone_else(rig, ana):
    await ana.say("remember BA 12345678", call("remember", what="field", name="flight.loyalty", value="BA 12345678"))
    await ana.say("yes")
    other_airline = await card_for(ana, "Paper Kite Air Basic")
    assert (rows(other_airline)["loyalty"].section, cautions(other_airline)) == (Section.SMALL_PRINT, {})
    assert "12345678" not in (await card_for(ana, traveller=[BEN])).text
    await card_for(ana, traveller=["me"])
    await ana.say("yes")
    assert (await the_order(rig))["passengers"][0]["loyalty_programme_accounts"][0]["account_number"] == "12345678"


async def test_a_baby_can_have_a_seat_of_its_own(rig, ana):
    on_a_lap = await card_for(ana, child_ages="1", traveller=["me", LIA])
    card = await card_for(ana, child_ages="1", traveller=["me", LIA], baby="in a seat", seat="together")
    assert rows(card)["Traveller 2 (aged 1)"].text == "In a seat of their own"
    assert rows(card)["Fare alone"].amount.amount > on_a_lap.card.price.amount
    await ana.say("yes")
    order = await the_order(rig)
    assert (len(seats_in(order)[0]), order["passengers"][0]["infant_passenger_id"]) == (2, None)


async def test_a_lap_is_not_passed_off_as_the_seat_that_was_asked_for(rig, ana):
    rewrite(rig, "/air/offer_requests", '"type":"child"', '"type":"infant_without_seat"')
    told = await ana.say("a flight", flight(**CHICAGO, child_ages="1", baby="in a seat"))
    assert (ana.step.search.offers, "in a seat" in told.text) == ((), True)


async def test_an_infant_whose_type_is_null_goes_on_a_lap_by_its_age(rig, ana):
    rewrite(rig, "/air/offer", '"type":"infant_without_seat"', '"type":null')
    await card_for(ana, child_ages="1", traveller=["me", LIA])
    await ana.say("yes")
    adult, infant = (await the_order(rig))["passengers"]
    assert adult["infant_passenger_id"] == infant["id"]


async def test_a_change_names_the_seats_and_bags_that_it_loses_and_keeps_the_rest(rig, ana):
    [[out], [back]] = seats_on(await card_for(ana, return_on="24 June", seat="window", checked_bags=1))
    await ana.say("yes")
    await ana.say("back a day later", flight(step=ana.step.id, return_on="25 June"))
    lost = cautions(await ana.say("1"))
    assert (f"{back}, ORD to JFK" in lost["seat"], "23 kg, ORD to JFK" in lost["checked_bags"]) == (True, True)
    await ana.say("yes")
    assert seats_in(await the_order(rig)) == [[out], []]
    assert [it.label for it in ana.step.booking.details[2:]] == ["Seat, JFK to ORD", "Extra bags, JFK to ORD"]
    await later(rig, 7 * 60)
    assert await ana.listen() == []


async def test_a_multi_city_ticket_is_one_order_that_is_changed_by_leg_and_cancelled_whole(rig, ana):
    card = await card_for(ana, "Duffel Airways Flex", legs=ONWARD, seat="aisle")
    assert ("SFO" in rows(card)["Onward leg 2"].text, len(seats_on(card))) == (True, 3)
    await ana.say("yes")
    assert [(it.origin, it.local_start.day) for it in ana.step.booking.itinerary] == [
        ("JFK", 20),
        ("ORD", 23),
        ("SFO", 28),
    ]

    await ana.say("to LA a day later", flight(step=ana.step.id, legs=[ONWARD[0] | {"depart": "24 June"}, ONWARD[1]]))
    assert (await ana.say("1")).card.operation == "change"
    await ana.say("yes")
    order = await the_order(rig)
    assert [piece["segments"][0]["departing_at"][8:10] for piece in order["slices"]] == ["20", "24", "28"]

    card = await cancelling(ana)
    assert len([row for row in card.rows if row.leg]) == 3
    await ana.say("yes")
    assert (await the_order(rig))["cancelled_at"]


async def test_the_last_leg_can_be_changed_once_the_others_are_flown(rig, ana):
    await card_for(ana, legs=ONWARD)
    await ana.say("yes")
    assert ana.step.label.endswith(
        "on Sat 20 Jun and onward to Los Angeles International Airport (LAX) until Sun 28 Jun"
    )
    rig.set_time(2026, 6, 25, 12)
    legs = [ONWARD[0] | {"depart": "2026-06-23"}, ONWARD[1] | {"depart": "29 June"}]
    await ana.say("home a day later", flight(step=ana.step.id, legs=legs))
    assert (await ana.say("1")).card.operation == "change"
    await ana.say("yes")
    assert [it.local_start.day for it in ana.step.booking.itinerary] == [20, 23, 29]


@pytest.mark.parametrize("legs", [ONWARD[:1], [ONWARD[0] | {"destination": "SEA"}, ONWARD[1]]])
async def test_other_cities_or_fewer_legs_take_a_new_ticket(ana, legs):
    await card_for(ana, legs=ONWARD)
    await ana.say("yes")
    assert "This is a new booking" in (await ana.say("another way", flight(step=ana.step.id, legs=legs))).text


async def test_a_shift_moves_every_leg_on_the_one_ticket(ana):
    await card_for(ana, legs=ONWARD)
    await ana.say("yes")
    await ana.say("all a day later", call("plan", plan=ana.plans[0].id, shift="+1d"))
    await ana.press(ana.heard[-1].actions[0])
    assert [it.local_start.day for it in ana.step.booking.itinerary] == [21, 24, 29]


@pytest.mark.parametrize("extra", [{"checked_bags": 1}, {"seat": "aisle"}, {"loyalty": ["BA 123456"]}])
async def test_an_extra_asked_for_too_late_does_not_put_the_ticket_up_for_replacement(ana, extra):
    await card_for(ana)
    await ana.say("yes")
    told = await ana.say("one more thing", flight(step=ana.step.id, **extra), lambda it: str(it.rounds[-1]))
    assert ("ask the company directly" in told.text, len(ana.plans[0].steps)) == (True, 1)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"legs": ONWARD[::-1]}, "before the leg ahead of it"),
        ({"legs": ONWARD, "return_on": "30 June"}, "give the flight home as its last leg"),
        ({"legs": [ONWARD[0] | {"destination": "Chicago"}]}, "start and end at"),
        ({"legs": [{"origin": "ORD", "destination": "LAX"}]}, "Which day?"),
        ({"baby": "in a seat"}, "the baby's age"),
    ],
)
async def test_legs_that_cannot_stand_get_a_question_and_no_search(ana, fields, cause):
    assert cause in (await ana.say("a flight", flight(**CHICAGO, **fields))).text
    assert not [fact for fact in ana.facts("provider.called") if fact.provider == "duffel"]


async def test_ages_go_by_the_last_leg(ana):
    two_on_the_way = "Miss Lia Sample, female, born 25 June 2024"
    asked = await card_for(ana, legs=ONWARD, child_ages="1", traveller=["me", two_on_the_way])
    assert "would be 2, but this fare is for age 1" in asked.text


async def test_whoever_flies_it_is_named_in_full_from_the_first_list_on(ana):
    listed = await ana.say("a flight", flight(origin="LHR", destination="DXB", depart="20 June"))
    number = next(n for n, it in enumerate(listed.options, 1) if "partly flown by Doormat Regional" in it.title)
    await ana.say(str(number))
    card = await ana.say("passport X1234567 US expires 1 May 2031")
    assert "flown by Doormat Regional" in rows(card)["Outbound 2"].text


async def test_a_codeshare_that_an_earlier_release_worded_otherwise_is_no_news(ana):
    await card_for(ana)
    await ana.say("yes")
    new = ana.step.booking
    old = new.but(private={}, details=(new.details[0].but(text=f"{new.details[0].text} · flown by UK"),))
    assert orders._is_only_reworded(old, new)
    assert not orders._is_only_reworded(old.but(itinerary=(new.itinerary[0].but(title="Flight ZZ 1"),)), new)


def recorded(rig, shared, name):
    """Answer searches and readings with one of Duffel's recorded offers."""
    offer = json.loads((shared / "providers/duffel-samples" / name).read_text())
    offer = offer.get("data", offer) | {"expires_at": None}

    async def meddle(request, forward):
        if "/air/offer" not in request.url.path:
            return await forward(request)
        return httpx2.Response(200, json={"data": {"offers": [offer]} if request.method == "POST" else offer})

    rig.network.meddle = meddle
    out, back = (piece["segments"] for piece in offer["slices"])
    rig.set_time(2023, 1, 1, 12)
    ends = {"origin": out[0]["origin"]["iata_code"], "destination": out[-1]["destination"]["iata_code"]}
    return ends | {"depart": out[0]["departing_at"][:10], "return_on": back[0]["departing_at"][:10]}


async def test_a_recorded_codeshare_names_its_operator(rig, ana, shared):
    card = await ana.say("a flight", flight("cheapest", **recorded(rig, shared, "v1-offer-jal-multi-day.json")))
    assert rows(card)["fare"].text.endswith("partly flown by Vistara")
    assert "flown by Vistara" in rows(card)["Outbound 3"].text


async def test_a_recorded_offer_sells_a_bag_for_each_leg_and_nothing_else(rig, ana, shared):
    trip = recorded(rig, shared, "v1-offer-austrian-holdable.json")
    card = await ana.say("a flight", flight("cheapest", **trip, checked_bags=2))
    assert [str(row.amount) for row in card.rows if row.label.startswith("Extra bags")] == ["£26.00"] * 2
