from datetime import timedelta
from itertools import pairwise

import pytest

from tests.rig import Rig, call, rows
from tests.scaffold.booking import configured
from tests.scaffold.monitor.standing.standing import (
    book,
    cards,
    confirm,
    finta,
    meeting,
    run_until,
    save,
    saved,
    sent_at,
    shortcut,
    to_los_angeles,
)
from tests.scaffold.planning.trips import HOTEL

A_MONTH = 30 * 86_400
TELL_ME = "Tell me if that changes"


def looks(user):
    return [entry for entry in user.rig.store.log(user.name) if entry.fact.kind == "standing.looked"]


async def test_a_watchs_card_says_what_how_often_until_when_and_that_a_booking_needs_a_yes(rig, ana):
    card = await ana.say("Book it if the fare drops under $200", to_los_angeles(then="watch", max_price="200 USD"))
    shown = {label: row.text for label, row in rows(card).items()}
    assert shown["Watch for"] == "Flight to Los Angeles International Airport (LAX) on Sat 20 Jun"
    assert shown["How often"] == "Every 12 hours, and up to every 2 hours as the time nears"
    assert (shown["Until"], shown["At most"]) == ("The end of Sat 20 Jun", "$200.00")
    assert "each booking will still need your yes" in card.footer
    await run_until(ana, 2026, 6, 11, 12, 0)
    assert not looks(ana)


@pytest.mark.both_databases
async def test_a_table_that_opens_up_brings_one_card_and_booking_it_ends_the_watch(rig, ana):
    await rig.arm("fully-booked", seconds=3600)
    await save(ana, finta(then="watch"), "Tell me if a table opens up at 7:30 on Friday")
    assert await run_until(ana, 2026, 6, 10, 16, 0) == []
    [card] = await run_until(ana, 2026, 6, 11, 16, 0)
    assert (card.card.operation, rows(card)["time"].text) == ("book", "Fri 12 Jun, 7:30 pm EDT")
    assert await rig.writes() == []

    assert "That ends your watch" in (await confirm(ana, card)).footer
    looked = len(looks(ana))
    await run_until(ana, 2026, 6, 12, 12, 0)
    assert (len(looks(ana)), saved(ana), len(await rig.bookings())) == (looked, {}, 1)


async def test_a_table_at_another_time_is_no_find(ana):
    await save(ana, finta(then="watch", time="2026-06-12T19:37"))
    [notice] = await run_until(ana, 2026, 6, 13, 12, 0)
    assert notice.body.endswith("has ended, and found nothing.")
    assert not saved(ana)


async def test_a_fare_that_drops_within_the_limit_brings_a_card(rig, ana):
    await save(ana, to_los_angeles(then="watch", max_price="200 USD"), "Watch JFK to LAX on the 20th, under $200")
    assert await run_until(ana, 2026, 6, 12, 12, 0) == []
    await rig.arm("fare-sale", seconds=A_MONTH)
    [card] = await run_until(ana, 2026, 6, 16, 12, 0)
    assert card.card.total.amount <= 200
    assert await rig.writes() == []


async def test_a_find_that_was_turned_down_is_not_brought_up_again_but_a_new_one_is(rig, ana):
    await rig.arm("fare-sale", seconds=A_MONTH, factor=0.8)
    await save(ana, to_los_angeles(then="watch", max_price="200 USD"))
    [first] = await run_until(ana, 2026, 6, 11, 12, 0)
    await ana.press(first.actions[1])
    assert await run_until(ana, 2026, 6, 12, 12, 0) == []
    await rig.arm("fare-sale", seconds=A_MONTH, factor=0.4)
    [second] = await run_until(ana, 2026, 6, 14, 12, 0)
    assert second.rows[:2] != first.rows[:2]


async def test_an_earlier_slot_is_booked_before_the_old_one_is_cancelled_and_is_the_same_kind_of_visit(rig, ana):
    old = await book(ana, call("find_appointment", specialty="dentist", when="2026-06-17T15:00/2026-06-17T17:00"))
    await rig.arm("fully-booked", seconds=3600)
    await save(ana, call("find_appointment", step=old.step, then="watch"), "Let me know if an earlier slot comes up")
    assert await run_until(ana, 2026, 6, 10, 16, 0) == []
    [card] = cards(await run_until(ana, 2026, 6, 11, 8, 0))
    assert rows(card)["when"].text.startswith("Thu 11 Jun")
    assert rows(card)["visit"].text == rows(old)["visit"].text

    cancelling = await confirm(ana, card)
    assert (cancelling.card.operation, cancelling.step) == ("cancel", old.step)
    assert [it["operation"] for it in await rig.writes() if it["operation"] in ("create", "cancel")] == ["create"] * 2


async def test_an_earlier_slot_is_a_change_where_the_provider_can_make_one(rig, ana):
    old = await book(ana, meeting(when="2026-06-18"))
    await save(ana, meeting(step=old.step, then="watch"))
    [card] = await run_until(ana, 2026, 6, 10, 15, 1)
    assert (card.card.operation, card.step) == ("change", old.step)
    assert "That ends your watch" in (await confirm(ana, card)).footer
    assert len(await rig.bookings()) == 1


async def test_a_watch_for_an_earlier_slot_ends_with_its_booking(rig, ana):
    old = await book(ana, call("find_service", service="haircut", when="2026-06-16"))
    await rig.arm("fully-booked", seconds=A_MONTH)
    await save(ana, call("find_service", step=old.step, then="watch"))
    await ana.press((await ana.say("cancel it", call("propose", step=old.step, operation="cancel"))).actions[0])
    [notice] = await run_until(ana, 2026, 6, 10, 15, 5)
    assert "no longer stands" in notice.body


async def test_a_watch_looks_more_often_as_its_time_nears_and_logs_one_small_entry_for_each_look(rig, ana):
    await rig.arm("fully-booked", seconds=A_MONTH)
    await save(ana, finta(then="watch"))
    before = rig.store.state("ana").seq
    await run_until(ana, 2026, 6, 12, 19, 0)
    gaps = [later.at - earlier.at for earlier, later in pairwise(looks(ana))]
    assert gaps[0] > timedelta(hours=2)
    assert gaps[-1] == min(gaps) == timedelta(minutes=15)
    since = list(rig.store.log("ana", before))
    assert {it.fact.kind for it in since} == {"standing.looked", "standing.postponed"}
    assert max(len(it.fact.model_dump_json()) for it in since) < 120


async def test_the_operator_can_set_the_pace(tmp_path):
    async with configured(tmp_path, watch_slowest_minutes=60, watch_fastest_minutes=60) as rig:
        ana = await rig.user()
        wish = call("find_ride", then="watch", dropoff="home", time="2026-06-11T20:00", time_means="departure")
        card = await ana.say("watch it", wish.but(arguments=wish.arguments | {"max_price": "1 USD"}))
        assert rows(card)["How often"].text == "Every hour"
        await ana.say("yes")
        await run_until(ana, 2026, 6, 10, 18, 30)
        assert len(looks(ana)) == 4


async def test_watches_stay_within_the_rate_limit_and_behind_live_bookings(tmp_path):
    async with configured(tmp_path, reads_per_hour=200, watch_fastest_minutes=1, watch_slowest_minutes=1) as rig:
        ana, ben = await rig.user(), await rig.user("ben")
        for hour in range(10, 20):
            wish = {"dropoff": "home", "time": f"2026-06-11T{hour}:00", "time_means": "departure", "max_price": "1 USD"}
            await save(ben, call("find_ride", then="watch", **wish))
            rig.now += timedelta(seconds=5)
        await rig.wait(minutes=10)
        await book(ana, call("find_ride", dropoff="home"))
        await rig.wait(seconds=60)
        assert rig.scheduler.reads["uber", "in_bound"] >= 6
        assert not rig.scheduler.reads["uber", "late"]
        await rig.wait(minutes=48)
        assert 100 < len(looks(ben)) + rig.scheduler.reads["uber", "in_bound"] <= 180


async def test_a_watch_that_cannot_search_says_so_once_and_goes_on(rig, ana):
    await save(ana, finta(then="watch"))
    await rig.arm("outage", seconds=86_000)
    notice, card = await run_until(ana, 2026, 6, 11, 21, 0)
    assert "can't search just now" in notice.body
    assert card.confirm


async def test_a_limit_in_another_currency_than_the_prices_ends_the_watch_with_the_reason(ana):
    await save(ana, to_los_angeles(then="watch", max_price="200 EUR"))
    [notice] = await run_until(ana, 2026, 6, 10, 15, 1)
    assert "The prices are in USD" in notice.body


async def test_a_watch_for_something_that_no_provider_serves_ends_with_the_reason(ana):
    await save(ana, call("find_service", then="watch", service="falconry", when="2026-06-20"))
    [notice] = await run_until(ana, 2026, 6, 10, 15, 1)
    assert "can't run" in notice.body
    assert not saved(ana)


async def test_nothing_that_a_rule_forbids_is_a_find(rig, ana):
    await ana.press((await ana.say("never Finta", call("rule", kind="never", value="Finta"))).actions[0])
    await save(ana, finta(then="watch"))
    assert await run_until(ana, 2026, 6, 11, 12, 0) == []


async def test_where_only_a_directory_is_set_up_a_watch_is_refused(tmp_path):
    async with Rig(tmp_path / "all") as rig:
        adapters = [it.adapter for it in rig.app.deps.providers if it.adapter.name != "wix"]
    async with Rig(tmp_path / "some", adapters=adapters) as rig:
        refusal = await (await rig.user()).say("watch", finta(then="watch"))
        assert "so I can't watch for that" in refusal.body


@pytest.mark.parametrize(
    "search",
    [finta(), finta(time="2026-06-19T19:37"), to_los_angeles(max_price="50 USD")],
    ids=["nothing", "not at that time", "too dear"],
)
async def test_a_result_that_will_not_do_offers_a_watch_in_its_place(rig, ana, search):
    await rig.arm("fully-booked")
    result = await ana.say("find it", search)
    assert (await ana.press(shortcut(result, TELL_ME))).title == "Save this watch?"
    assert (await ana.say("yes")).kind == "receipt"
    assert (len(saved(ana)), list(rig.store.state("ana").open_steps())) == (1, [])


async def test_a_result_that_will_do_offers_no_watch(ana):
    assert not (await ana.say("find it", to_los_angeles(max_price="900 USD"))).shortcuts


async def test_basic_mode_makes_a_watch_by_its_button_or_its_words(basic):
    ana = await basic.user()
    await basic.arm("fully-booked")
    await ana.say("Table for two at Trattoria Finta on Friday at 7:30pm")
    assert (await ana.say("tell me if that changes")).title == "Save this watch?"
    await ana.say("yes")
    [card] = await run_until(ana, 2026, 6, 10, 21, 0)
    assert sent_at(ana, card).startswith("Wed 10 17:")


async def test_asking_twice_for_one_watch_keeps_one(ana):
    first = await save(ana, to_los_angeles(then="watch", max_price="100 USD"))
    assert await save(ana, to_los_angeles(then="watch", max_price="120 USD")) == first
    assert [str(it.budget) for it in saved(ana).values()] == ["$120.00"]


async def test_a_watch_can_be_given_another_limit_and_an_earlier_end(ana):
    key = await save(ana, to_los_angeles(then="watch", max_price="100 USD"))
    await save(ana, call("find_flight", step=key, max_price="110 USD"))
    await save(ana, call("schedule", id=key, until="2026-06-12"))
    [notice] = await run_until(ana, 2026, 6, 13, 12, 0)
    assert "for at most $110.00) has ended" in notice.body
    assert sent_at(ana, notice) == "Sat 13 07:00"


async def watching_a_trips_flight(ana):
    too_dear = await ana.say("a trip", [to_los_angeles(max_price="90 USD", return_on="2026-06-22"), HOTEL])
    await ana.press(shortcut(too_dear, TELL_ME))
    await ana.say("yes")
    assert await run_until(ana, 2026, 6, 10, 16, 0) == []
    return too_dear.step


async def test_a_find_for_a_step_of_a_trip_is_that_step_so_the_trip_goes_on(rig, ana):
    flight = await watching_a_trips_flight(ana)
    await rig.arm("fare-sale", seconds=A_MONTH, factor=0.1)
    [card] = await run_until(ana, 2026, 6, 11, 12, 0)
    assert (card.step, card.card.total.amount <= 90) == (flight, True)
    assert (await confirm(ana, card)).domain == "stay"
    assert "That ends your watch" in ana.heard[0].footer


async def test_booking_a_trips_step_some_other_way_ends_its_watch(rig, ana):
    flight = await watching_a_trips_flight(ana)
    await ana.say("/sample")
    receipt = await book(ana, call("find_flight", step=flight, max_price="900 USD", then="cheapest"))
    assert "That ends your watch" in receipt.footer


async def test_a_watch_outlives_the_trip_that_it_was_made_from(rig, ana):
    flight = await watching_a_trips_flight(ana)
    await ana.say("/new")
    await rig.arm("fare-sale", seconds=A_MONTH, factor=0.1)
    [card] = await run_until(ana, 2026, 6, 11, 12, 0)
    assert card.confirm and card.step != flight


A_STAY = call("find_stay", near="Chicago", check_in="2026-06-22", check_out="2026-06-24")


async def test_a_watch_on_the_price_of_a_booking_finds_only_what_costs_less_than_that(rig, ana):
    old = await book(ana, to_los_angeles(then="cheapest"))
    await save(ana, call("find_flight", step=old.step, then="watch", max_price="900 USD"))
    assert await run_until(ana, 2026, 6, 10, 16, 0) == []
    await rig.arm("fare-sale", seconds=A_MONTH)
    [card] = await run_until(ana, 2026, 6, 11, 12, 0)
    assert card.card.price.amount < 200


async def test_a_watch_for_an_earlier_time_is_refused_where_the_booking_is_for_whole_days(ana):
    old = await book(ana, A_STAY)
    assert (
        "Tell me the time or the price" in (await ana.say("watch", call("find_stay", step=old.step, then="watch"))).body
    )


async def test_a_watch_for_something_else_at_the_booked_time_is_not_for_an_earlier_one(ana):
    old = await book(ana, finta())
    await save(ana, call("find_table", step=old.step, then="watch", party=4))
    [card] = await run_until(ana, 2026, 6, 10, 15, 1)
    assert "earlier" not in card.body
    assert (rows(card)["time"].text, rows(card)["party"].text[0]) == ("Fri 12 Jun, 7:30 pm EDT", "4")


async def test_a_watch_shows_and_keeps_a_detail_that_only_the_booking_takes(rig, ana):
    await rig.arm("fully-booked", seconds=3600)
    card = await ana.say("if one opens, we need a high chair", finta(then="watch", note="a high chair"))
    assert "Note for the restaurant: a high chair" in card.text
    await ana.say("yes")
    [found] = await run_until(ana, 2026, 6, 11, 9, 0)
    assert rows(found)["note"].text == "a high chair"


async def test_a_later_find_is_not_told_as_a_change_to_the_one_before(rig, ana):
    old = await book(ana, meeting(when="2026-06-18"))
    await rig.arm("fully-booked", seconds=3600)
    await save(ana, meeting(step=old.step, then="watch"))
    _, second = await run_until(ana, 2026, 6, 10, 21, 0)
    assert "and is now" not in second.body


async def test_a_request_that_became_a_watch_cannot_start_a_second_from_its_old_values(rig, ana):
    await rig.arm("fully-booked")
    await ana.say("a table", finta())
    old = ana.step.id
    await ana.say("tell me, for four", call("find_table", step=old, then="watch", party=4))
    await ana.say("at 8", call("find_table", step=old, then="watch", time="2026-06-12T20:00"), "Sorry.")
    assert "became a watch" in str(rig.model.prompts[-1])
    assert len([step for step in rig.store.state("ana").open_steps() if step.draft]) == 1


@pytest.mark.parametrize("earlier", [None, "2026-06-12T18:00"])
async def test_a_range_of_hours_is_not_misread_as_minutes_to_the_hour(ana, earlier):
    hours = {"value": "2026-06-12T17:00/2026-06-12T19:00", "words": "anytime 5 to 7"}
    if earlier:
        await ana.say("a table at 6pm", finta(time=earlier))
    answer = await ana.say("anytime 5 to 7 works", finta(then="watch", time=hours, step=earlier and ana.step.id))
    assert "6:55" not in answer.text
    assert ("Fri 12 Jun, 6:00 pm" if earlier else "5:00 pm and 7:00 pm") in answer.text
