"""The Wix adapter against the sandbox, whose ledger says what was really held and reserved."""

import httpx2
import pytest

from tests.providers.doing import book, cancelling, editing, later, rewrite, sent
from tests.rig import call, ride, rows


def table(**fields):
    return call("find_table", **{"then": "propose", **fields})


ANYWHERE = table(time="Saturday at 7", party=2)
TRATTORIA = table(time="Saturday at 7", party=2, restaurant="Trattoria Finta")
MAISON = table(time="Saturday at 7", party=2, cuisine="french")
PREPAID = '"paymentPolicy":{"paymentPolicyType":"PER_RESERVATION","perReservationOptions":{"price":"40"}},'


def refuse(rig, ending, status, code):
    async def meddle(request, forward):
        if request.url.path.endswith(ending):
            return httpx2.Response(status, json={"message": "No.", "details": {"applicationError": {"code": code}}})
        return await forward(request)

    rig.network.meddle = meddle


async def test_nothing_is_held_before_a_yes_and_then_one_table_is(rig, ana):
    card = await ana.say("table", TRATTORIA)
    assert (rows(card)["Price"].text, await rig.writes()) == ("$0.00", [])
    assert rows(card)["Cancellation"].text == "Free until Fri 12 Jun, 7:00 pm EDT, then $30.00 for your party"
    assert (await ana.say("yes")).title.startswith("Booked")
    await ana.press(card.actions[0])
    assert await sent(rig) == ["hold", "create"]


async def test_several_restaurants_each_offer_one_time_and_one_offers_several(ana):
    await ana.say("table", ANYWHERE)
    assert sorted(it.seller for it in ana.step.search.offers) == [
        "Maison Imaginaire",
        "Sushi Maboroshi",
        "Trattoria Finta",
    ]
    listed = await ana.say("italian", table(time="Friday at 7", party=2, cuisine="italian"))
    assert [action.label.split(", ")[1] for action in listed.actions[:2]] == ["6:30 pm EDT", "7:30 pm EDT"]


async def test_one_restaurant_that_fails_does_not_lose_the_others(rig, ana):
    refuse(rig, "000000000001", 503, "UNAVAILABLE")
    await ana.say("table", ANYWHERE)
    assert [it.seller for it in ana.step.search.offers] == ["Maison Imaginaire", "Sushi Maboroshi"]


async def test_a_party_too_large_is_told_the_limit_and_whom_to_ring(ana):
    reply = await ana.say("table", table(time="Saturday at 7", party=12, cuisine="italian"))
    assert "at most 8" in reply.text and f"call {ana.step.hand_off.phone}" in reply.text
    assert [it.label for it in reply.actions] == ["I booked it", "It didn't work out", "Not yet"]


async def test_with_no_table_near_the_time_other_times_are_a_press_away(ana):
    full = await ana.say("table", table(time="Saturday at 2am", party=2, restaurant="Trattoria Finta"))
    tries = [it for it in full.actions if it.label.startswith("Try around")]
    assert [it.label.split(", ")[1] for it in tries] == ["11:00 pm EDT", "5:00 am EDT", "2:00 am EDT"]
    await ana.press(tries[2])
    assert str(ana.step.request.values["time"].value) == "Sun 14 Jun, 2:00 am EDT"


@pytest.mark.parametrize(("limit", "days"), [("minimumReservationNotice", 5), ("maximumReservationNotice", 1)])
async def test_a_table_outside_the_restaurants_notice_is_not_offered_though_it_is_free(rig, ana, limit, days):
    def set_limit(answer):
        answer["reservationLocation"]["configuration"]["onlineReservations"][limit] = {"number": days, "unit": "DAYS"}

    editing(rig, "GET", "reservation-locations", set_limit)
    assert "no table for 2 is free" in (await ana.say("table", TRATTORIA)).text


async def test_the_currency_and_the_clock_are_the_restaurants(ana):
    listed = await ana.say("table", table(time="Saturday at 7", party=2, near="London", then="list"))
    card = rows(await ana.press(listed.actions[0]))
    assert (card["Price"].text, card["time"].text.endswith("pm BST")) == ("£0.00", True)


async def test_a_card_says_so_if_the_hour_was_not_read_on_the_restaurants_clock(ana):
    card = await ana.say("grill", table(time="Saturday at 7", party=2, restaurant="Tall Tale Grill"))
    assert "7:00 pm EDT is Sat 13 Jun, 6:00 pm CDT there" in card.text
    card = await ana.say("it's in Chicago", table(step=ana.step.id, near="Chicago"))
    assert (rows(card)["time"].text, "Another time zone" in card.text) == ("Sat 13 Jun, 7:00 pm CDT", False)


async def test_a_date_that_reads_two_ways_is_spelled_out_and_marked(ana):
    listed = await ana.say("Table for two next Friday at half 7", table(time="next Friday at half 7", party=2))
    when = rows(await ana.press(listed.actions[0]))["time"]
    assert (when.text, when.source) == ("Fri 19 Jun, 7:30 pm EDT", "assumed")


async def test_yes_but_make_it_8_books_nothing_until_a_new_yes(rig, ana):
    listed = await ana.say("table", ANYWHERE)
    first = await ana.press(listed.actions[0])
    card = await ana.say("yes but make it 8", table(step=ana.step.id, time="8"))
    assert "7:00 pm EDT, and is now Sat 13 Jun, 8:00 pm EDT" in card.text
    assert card.title == first.title
    again = await ana.press(first.actions[0])
    assert await rig.writes() == []
    await ana.press(again.actions[0])
    hold, _ = await rig.writes()
    assert hold["body"]["reservationDetails"]["startDate"] == "2026-06-14T00:00:00.000Z"


async def test_with_a_ride_and_a_dinner_waiting_a_yes_books_only_the_card_in_front(rig, ana):
    await ana.say("home", ride(dropoff="home"))
    assert "Also waiting, and not answered by this: ride" in (await ana.say("dinner", TRATTORIA)).text
    assert "Still waiting: your ride" in (await ana.say("yes")).text
    assert [write["provider"] for write in await rig.bookings()] == ["wix"]


async def test_each_restaurant_is_sent_only_the_details_that_it_requires(rig, ana):
    await book(ana, TRATTORIA)
    await book(ana, MAISON)
    assert [sorted(write["body"]["reservee"]) for write in await rig.bookings()] == [
        ["firstName", "phone"],
        ["email", "firstName", "lastName", "phone"],
    ]


async def test_a_required_detail_that_is_not_known_is_asked_for(ana):
    asked = await ana.say("table", table(**MAISON.arguments, guest="Ben Other, +12125550188"))
    assert (asked.kind, "email" in asked.text) == ("question", True)


async def test_a_restaurant_that_takes_prepayment_is_handed_off_and_never_held(rig, ana):
    handed = await ana.say("sushi", table(time="Saturday at 7", party=2, cuisine="sushi"))
    assert ("https://maboroshi.example/reserve" in handed.text, "$190.00" in handed.text) == (True, True)
    assert (handed.card, await rig.writes()) == (None, [])


async def test_a_restaurant_that_starts_to_take_prepayment_after_the_card_is_not_held(rig, ana):
    await ana.say("table", TRATTORIA)
    rewrite(rig, "reservation-locations", '"reservationForm"', f'{PREPAID}"reservationForm"')
    await ana.say("yes")
    assert ([bool(offer.do_it_yourself) for offer in ana.step.search.offers], await rig.writes()) == ([True], [])


async def test_a_question_that_becomes_required_after_the_card_is_asked_before_any_hold(rig, ana):
    await ana.say("table", TRATTORIA)
    rewrite(rig, "reservation-locations", '"required":false', '"required":true')
    assert ("Special requests" in (await ana.say("yes")).fields[0].text, await rig.writes()) == (True, [])


async def test_a_hand_off_does_not_hide_tables_at_a_nearby_time(ana):
    assert (await ana.say("table", table(time="Saturday at 7:15pm", party=2))).kind == "options"


async def test_a_new_cancellation_fee_takes_a_new_yes(rig, ana):
    await ana.say("table", TRATTORIA)
    rewrite(rig, "reservation-locations", "15.00", "20.00")
    assert ("then $40.00" in rows(await ana.say("yes"))["Cancellation"].text, await rig.writes()) == (True, [])


async def test_a_table_lost_at_the_last_moment_gets_a_fresh_list(rig, ana):
    await rig.arm("slot-taken")
    listed = await book(ana, TRATTORIA)
    assert (listed.kind, await sent(rig)) == ("options", ["hold"])
    assert not any("7:00" in action.label for action in listed.actions)


async def test_a_hold_is_released_if_reserving_is_plainly_refused(rig, ana):
    refuse(rig, "/reserve", 428, "MUST_BE_PREMIUM")
    await book(ana, TRATTORIA)
    assert [(it["operation"], it["took_effect"]) for it in await rig.writes()] == [("hold", True), ("release", True)]
    assert ana.step.unbooked


@pytest.mark.parametrize("fault", ["lost-answer", "lost-request"])
async def test_a_lost_release_leaves_no_booking_in_doubt(rig, ana, fault):
    refuse(rig, "/reserve", 400, "INVALID")
    await rig.arm(fault, operation="release")
    assert ("Nothing is booked" in (await book(ana, TRATTORIA)).text, await sent(rig)) == (True, ["hold", "release"])


async def test_a_hold_that_something_else_has_changed_is_looked_up(rig, ana):
    refuse(rig, "/reserve", 409, "INVALID_REVISION")
    await book(ana, TRATTORIA)
    assert (ana.plans[0].state, await sent(rig)) == ("recovery", ["hold"])


async def test_a_lost_answer_is_found_by_the_holds_id(rig, ana):
    await rig.arm("lost-answer")
    assert ("it did go through" in (await book(ana, TRATTORIA)).text, await sent(rig)) == (True, ["hold", "create"])


async def test_a_lost_request_is_absent_only_once_its_hold_has_lapsed(rig, ana):
    await rig.arm("lost-request")
    await book(ana, TRATTORIA)
    await later(rig, 9)
    assert ana.plans[0].state == "recovery"
    await later(rig, 3)
    assert "no record" in (await ana.listen())[-1].text
    assert (await sent(rig), await rig.bookings()) == (["hold", "create"], [])


async def test_a_request_is_not_listed_as_booked(ana):
    await book(ana, MAISON)
    assert "Booked:" not in (await ana.say("my plans", call("look", what="plans"))).text


async def test_a_restaurants_reason_for_declining_is_passed_on(rig, ana):
    await rig.arm("declined")
    await book(ana, MAISON)
    await later(rig, 2)
    assert "short of staff" in (await ana.listen())[-1].text


async def test_a_fee_that_starts_after_the_card_voids_it(rig, ana):
    await book(ana, TRATTORIA)
    rig.set_time(2026, 6, 12, 18, 58)
    await cancelling(ana)
    rig.set_time(2026, 6, 12, 19, 1)
    assert (rows(await ana.say("yes"))["Fee"].text, await sent(rig)) == ("$30.00", ["hold", "create"])
