"""A trip is moved or cancelled as a whole: its cost first, then one card at a time."""

from decimal import Decimal

import pytest

from sayso.core import costs, itinerary
from sayso.reports.plan_summary import Summary
from tests import careless
from tests.rig import Rig, call, rows
from tests.scaffold.planning.trips import CAR, confirm, said, steps

THERE_AND_BACK = call("find_flight", destination="Chicago", depart="2026-06-17", return_on="2026-06-20")
LINKED = call("find_stay", plan="same", near="Chicago", check_in="@flight.end", check_out="@flight.return_start")
DATED = call("find_stay", plan="same", near="Chicago", check_in="2026-06-17", check_out="2026-06-20")


async def pick(user, listed, words):
    return await user.press(next(action for action in listed.choices if words in action.label))


async def book(user, hotel=LINKED, **fare):
    flights = await user.say("Chicago", [THERE_AND_BACK.but(arguments=THERE_AND_BACK.arguments | fare), hotel, CAR])
    hotels = await confirm(user, await pick(user, flights, "Standard"))
    await confirm(user, await confirm(user, await pick(user, hotels, "Marzipan")))
    assert len(await user.rig.bookings()) == 3


def shift(user, by="+1d"):
    return call("plan", plan=user.plans[-1].id, shift=by)


async def confirm_each(user):
    """Confirm every card that comes, checking that no two come together, and return what each was for."""
    done = []
    while cards := [message for message in user.heard if message.asks]:
        [card] = cards
        done.append((card.card.operation, card.domain))
        await confirm(user, card)
    return done


def standing(user, domain):
    [step] = [it for it in steps(user) if it.domain == domain and it.stands]
    return step


def nights(user):
    return [standing(user, "stay").request.values[name].value.day.day for name in ("check_in", "check_out")]


def cost(user):
    return costs.of_steps(steps(user))


MOVING = [("change", "flight"), ("book", "stay"), ("cancel", "stay"), ("book", "ride"), ("cancel", "ride")]


@pytest.mark.parametrize("hotel", [LINKED, DATED])
async def test_a_shifted_trip_costs_what_was_shown_first_and_keeps_its_room(rig, ana, hotel):
    await book(ana, hotel)
    room, before = standing(ana, "stay").purchase.offer.key, cost(ana).total.money.amount
    await ana.say("Push everything back one day", shift(ana))
    whole, _ = ana.heard
    assert (list(rows(whole)), len(await rig.writes())) == (["Flight", "Stay", "Ride", "Estimated total"], 3)

    assert await confirm_each(ana) == MOVING
    assert (nights(ana), standing(ana, "stay").purchase.offer.key) == ([18, 21], room)
    shown = Decimal(rows(whole)["Estimated total"].text.removesuffix(" more").strip("$").replace(",", ""))
    assert cost(ana).total.money.amount - before == shown
    assert standing(ana, "ride").depends_on == {standing(ana, "flight").id}


async def test_several_changes_in_one_turn_are_priced_together_too(ana):
    await book(ana)
    flight, stay, _ = (step.id for step in steps(ana))
    changes = [
        call("find_stay", step=stay, check_in="2026-06-18", check_out="2026-06-21"),
        call("find_flight", step=flight, depart="2026-06-18", return_on="2026-06-21"),
    ]
    first = await ana.say("A day later", changes)
    whole, _ = ana.heard
    assert (first.domain, "Follows" in rows(whole)["Ride"].text) == ("flight", True)
    assert "not known yet" in rows(whole)["Estimated total"].text


async def test_a_cancelled_trip_refunds_and_loses_what_was_shown_first(rig, ana):
    await book(ana, refunds="refundable")
    await ana.say("Cancel the whole trip", call("plan", drop=ana.plans[0].id))
    whole, _ = ana.heard
    assert await confirm_each(ana) == [("cancel", "flight"), ("cancel", "stay"), ("cancel", "ride")]
    assert rows(whole)["Total"].text == f"{cost(ana).refunded} back, {cost(ana).lost} lost"
    assert [write["operation"] for write in await rig.writes() if write["took_effect"]][3:] == ["cancel"] * 3


async def test_a_refund_that_is_not_known_makes_the_total_an_estimate_of_the_rest(ana):
    await book(ana)
    await ana.say("Cancel the whole trip", call("plan", drop=ana.plans[0].id))
    shown = rows(ana.heard[0])
    assert shown["Estimated total"].text == f"{shown['Stay'].text}, besides what is not known"


async def test_a_provider_that_will_not_quote_is_named_and_makes_the_total_an_estimate(rig, ana):
    await book(ana)
    await rig.arm("outage", provider="duffel", seconds=30)
    await ana.say("Cancel the whole trip", call("plan", drop=ana.plans[0].id))
    whole, card = ana.heard
    assert ("Duffel" in rows(whole)["Flight"].text, card.domain) == (True, "ride")
    assert "not known" in rows(whole)["Estimated total"].text


@pytest.mark.parametrize("by_the_model", [False, True])
async def test_a_no_to_the_first_card_leaves_the_whole_trip_as_it_was(rig, ana, by_the_model):
    await book(ana)
    card = await ana.say("Push everything back one day", shift(ana))
    await (ana.say("too dear", call("plan", drop=card.step)) if by_the_model else ana.say("no"))
    [answer] = ana.heard
    assert ("also left your stay" in answer.text, len(answer.tracker.steps)) == (True, 3)
    assert (any(step.is_changing for step in steps(ana)), len(await rig.writes())) == (False, 3)


async def test_a_no_to_a_later_card_says_what_no_longer_fits_and_goes_on(ana):
    await book(ana)
    await confirm(ana, await ana.say("Push everything back one day", shift(ana)))
    car = await ana.say("no")
    assert "starts on Wed 17 Jun, but you don't arrive until Thu 18 Jun" in ana.heard[0].text
    assert (car.domain, nights(ana)) == ("ride", [17, 20])


async def test_the_rest_of_a_trip_waits_for_its_first_card_whatever_is_booked_meanwhile(ana):
    await book(ana)
    await ana.say("Push everything back one day", shift(ana))
    back = await confirm(ana, await ana.say("Get me home", call("find_ride", dropoff="home")))
    assert back.domain == "flight"


@pytest.mark.parametrize("hotel", [LINKED, DATED])
async def test_a_flight_that_moves_takes_the_stay_with_it_as_well_as_the_car(ana, hotel):
    await book(ana, hotel)
    listed = await ana.say("Leave on the 19th", call("find_flight", step=steps(ana)[0].id, depart="2026-06-19"))
    await confirm(ana, await ana.press(listed.choices[0]))
    assert list(rows(ana.heard[1])) == ["Stay", "Ride", "Estimated total"]
    assert (await confirm_each(ana), nights(ana)) == (MOVING[1:], [19, 20])


async def test_a_stay_that_a_new_flight_home_cuts_short_is_remarked_on(ana):
    await book(ana, DATED.but(arguments=DATED.arguments | {"check_out": "2026-06-19"}))
    listed = await ana.say("Home on the 18th", call("find_flight", step=steps(ana)[0].id, return_on="2026-06-18"))
    await confirm(ana, await ana.press(listed.choices[0]))
    assert "runs until Fri 19 Jun, but you leave on Thu 18 Jun" in said(ana.heard)


async def test_a_stay_that_has_begun_is_not_booked_anew_when_the_flight_home_moves(rig, ana):
    await book(ana)
    rig.set_time(2026, 6, 18, 12)
    listed = await ana.say("Home on the 19th", call("find_flight", step=steps(ana)[0].id, return_on="2026-06-19"))
    told = await confirm(ana, await ana.press(listed.choices[0]))
    assert ("has begun" in told.text, "you leave on Fri 19 Jun" in told.text, len(steps(ana))) == (True, True, 3)


@pytest.mark.parametrize(
    ("near", "first", "last", "remark"),
    [
        ("Chicago", "16", "20", "don't arrive until Wed 17 Jun"),
        ("Chicago", "17", "22", "you leave on Sat 20 Jun"),
        ("Chicago", "17", "20", None),
        ("Chicago", "25", "27", None),
        ("JFK", "16", "21", None),
    ],
)
async def test_a_card_remarks_on_nights_that_the_journeys_leave_unused_even_in_another_plan(
    ana, near, first, last, remark
):
    await confirm(ana, await pick(ana, await ana.say("Chicago", THERE_AND_BACK), "Standard"))
    stay = call("find_stay", then="cheapest", near=near, check_in=f"2026-06-{first}", check_out=f"2026-06-{last}")
    card = await ana.say("A hotel", stay)
    assert card.card and (remark in card.text if remark else "but you" not in card.text)


@pytest.fixture
async def marzipan(ana):
    listed = await ana.say("A hotel", call("find_stay", near="Chicago", check_in="2026-06-17", check_out="2 nights"))
    await confirm(ana, await pick(ana, listed, "Marzipan"))
    return ana.step


async def test_a_stay_moved_alone_keeps_its_room(ana, marzipan):
    await ana.say("A week later", call("find_stay", step=marzipan.id, check_in="2026-06-24"))
    assert steps(ana)[1].proposal.offer.key == marzipan.purchase.offer.key


async def test_where_its_room_will_not_do_it_keeps_its_hotel_and_says_so(ana, marzipan):
    card = await ana.say("With breakfast", call("find_stay", step=marzipan.id, meals="breakfast"))
    assert steps(ana)[1].proposal.offer.where == marzipan.purchase.offer.where
    assert "not what you have booked, which is: Hotel Marzipan, Standard Double" in card.text


async def test_where_its_hotel_has_nothing_the_list_says_so(rig, ana, marzipan):
    async def without_it(request, forward):
        response = await forward(request)
        content = (await response.aread()).replace(b"Marzipan", b"Nougat").replace(b"acc_0000", b"acc_1111")
        return type(response)(response.status_code, content=content)

    rig.network.meddle = without_it
    listed = await ana.say("A week later", call("find_stay", step=marzipan.id, check_in="2026-06-24"))
    assert (listed.kind, "nothing for this at Hotel Marzipan" in listed.text) == ("options", True)


async def test_a_stay_asked_for_somewhere_else_is_searched_afresh(ana, marzipan):
    listed = await ana.say("Boston instead", call("find_stay", step=marzipan.id, near="Boston"))
    assert (listed.kind, "where you are booked" in listed.text) == ("options", False)


async def test_visits_move_as_a_whole_too_each_at_the_same_business(ana):
    table = call("find_table", restaurant="Trattoria Finta", time="Friday at 7:30pm", party=2)
    car = call("find_ride", dropoff="@table.destination", time="@table.start", time_means="arrival")
    await confirm(ana, await confirm(ana, await ana.say("Dinner", [table, car])))
    await ana.say("All of it an hour earlier", shift(ana, "-1h"))
    assert await confirm_each(ana) == [("book", "table"), ("cancel", "table"), *MOVING[3:]]
    assert standing(ana, "table").label == "table at Trattoria Finta on Fri 12 Jun, 6:30 pm EDT"


async def test_a_plug_ins_bookings_move_as_a_whole_and_keep_their_budget(tmp_path):
    async with Rig(tmp_path / "tours", adapters=[careless.TOURS]) as rig:
        rig.network.meddle, ben = careless.Guide(lambda: rig.now), await rig.user("ben")
        tours = [call("find_tour", day=day, plan="same", max_price="$500") for day in ("2026-06-13", "2026-06-15")]
        await confirm(ben, await confirm(ben, await ben.say("Two tours", tours)))
        await ben.say("A week later", shift(ben, "+7d"))
        whole, _ = ben.heard
        assert [row.label for row in whole.rows] == ["Tour", "Tour", "Estimated total"]
        assert await confirm_each(ben) == [("book", "tour")] * 2
        assert [(str(it.request.values["day"].value.day), str(it.request.budget)) for it in steps(ben)[2:]] == [
            ("2026-06-20", "$500.00"),
            ("2026-06-22", "$500.00"),
        ]


async def test_the_agenda_is_limited_to_the_days_asked_for(ana):
    await book(ana)
    shown = await ana.say("And on Saturday?", call("look", what="agenda", first="2026-06-20", last="2026-06-20"))
    assert [(item.domain, item.occasion.local_end.day) for item in shown.agenda] == [("stay", 20), ("flight", 20)]


async def test_a_stay_that_is_about_to_move_is_no_duplicate_of_the_one_that_moves_onto_it(ana):
    first = call("find_stay", near="Chicago", check_in="2026-06-17", check_out="2026-06-19")
    second = call("find_stay", plan="same", near="Boston", check_in="2026-06-19", check_out="2026-06-21")
    listed = await ana.say("Chicago, then Boston", [first, second])
    await confirm(ana, await pick(ana, await confirm(ana, await pick(ana, listed, "Marzipan")), "Marzipan"))
    await ana.say("a day later", shift(ana))
    assert len(await confirm_each(ana)) == 4
    assert "duplicate" not in "".join(fact.message.text for fact in ana.facts("message.sent"))


async def test_a_seat_that_a_move_loses_is_named_in_its_summary_and_is_gone_afterwards(rig, ana):
    await book(ana, seat="aisle")
    flight = standing(ana, "flight")
    seat = next(it.text for it in flight.booking.details if it.label.startswith("Seat"))
    await ana.say("Push everything back one day", shift(ana))
    assert f"Your flight would go without the seat. You lose {seat}" in ana.heard[0].text
    await confirm_each(ana)
    card = await ana.say("Cancel the flight", call("propose", step=flight.id, operation="cancel"))
    assert (rows(card)["seat"].note, seat in card.text) == ("the booking is without it", False)
    await ana.say("Which seat is it?", call("query", step=flight.id))
    [seen] = [it for plan in rig.model.prompts[-1].snapshot.plans for it in plan.steps if it.id == flight.id]
    assert seen.fields["seat"].endswith("left out of the booking")
    assert seat not in seen.model_dump_json()


async def test_a_running_total_says_when_it_counts_a_booking_and_its_replacement(ana):
    await book(ana)
    new = await confirm(ana, await ana.say("Push everything back one day", shift(ana)))
    assert ["before any refund" in it.text for it in new.tracker.totals] == [False, True]
    old = await confirm(ana, new)
    so_far, after = old.tracker.totals
    await confirm(ana, old)
    assert ("before any refund" in so_far.text, after.text) == (True, str(cost(ana).total))


async def test_a_trips_summaries_say_where_each_stay_is(ana):
    await book(ana)
    card = await ana.say("Push everything back one day", shift(ana))
    assert "until Sun 21 Jun, near Chicago" in rows(ana.heard[0])["Stay"].note
    assert [it.title.endswith("near Chicago") for it in card.tracker.steps] == [False, True, False]


async def test_a_cancelled_trip_is_dated_by_its_last_bookings_and_not_those_they_replaced(ana):
    await book(ana, refunds="refundable")
    await ana.say("Push everything back one day", shift(ana))
    await confirm_each(ana)
    await ana.say("Cancel the whole trip", call("plan", drop=ana.plans[0].id))
    await confirm_each(ana)
    assert Summary(ana.plans[0]).starts_at.day == 18


async def test_visits_alone_are_not_called_a_trip(ana):
    table = {"restaurant": "Trattoria Finta", "party": 2}
    first = call("find_table", time="Friday at 7:30pm", **table)
    card = await ana.say("Two dinners", [first, call("find_table", plan="same", time="Saturday at 7pm", **table)])
    assert card.tracker.title == "Your plan"


async def test_a_card_about_a_booked_flight_gives_its_time_and_not_the_hours_searched(ana):
    await book(ana, depart="2026-06-17 morning")
    flight = standing(ana, "flight")
    await ana.say("Come back a day later", call("find_flight", step=flight.id, return_on="2026-06-21"))
    card = await ana.say("1")
    assert rows(card)["depart"].text == str(itinerary.start_time(itinerary.of_step(flight)[0]))
