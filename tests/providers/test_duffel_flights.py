"""Flights in conversation, with orders counted at the provider."""

import json
from datetime import date

import httpx2
import pytest

from sayso.kit import Money, Place, ProviderError, Refusal, Response, Values, Window
from sayso.providers.duffel import api
from sayso.providers.duffel.flights import cancelling, orders, schemas
from tests.providers.doing import editing, later, rewrite
from tests.rig import Rig, call, rows


def flight(then="propose", **fields):
    return call("find_flight", then=then, **fields)


LONDON = {"destination": "London", "depart": "Thursday", "return_on": "Monday"}


async def card_for(ana, pick="1", **fields):
    await ana.say("a flight", flight(**(LONDON | fields)))
    return await ana.say(pick)


async def booked(ana, **fields):
    card = await card_for(ana, **fields)
    await ana.say("yes")
    return card.step


async def writes(rig):
    return [(write["operation"], write["took_effect"]) for write in await rig.writes()]


async def test_a_return_trip_goes_from_a_sentence_to_a_reference_and_is_assumed_flown(rig, ana):
    options = await ana.say("Fly me to London on Thursday, back Monday", flight(**LONDON))
    assert (options.kind, len(options.options)) == ("options", 8)
    card = await ana.say("the second one")
    shown = rows(card)
    assert (shown["origin"].text, shown["origin"].source) == ("New York (NYC), United States, any airport", "assumed")
    assert f"2. {shown['fare'].text}: {card.card.price}\n" in options.text
    assert all(words in shown["Outbound"].text for words in ("Thu 11 Jun", "EDT", "BST"))
    assert "Mon 15 Jun" in shown["Return"].text
    assert [shown[name].text for name in ("Bags", "Changes", "Cancellation")] == [
        "no checked, 1 carry-on",
        "unknown",
        "Non-refundable",
    ]
    assert await rig.writes() == []

    receipt = await ana.say("yes")
    [order] = await rig.bookings()
    assert order["amount"] == str(card.card.price.amount) == str(card.card.ceiling.amount)
    assert len(rows(receipt)["Reference"].text) == 6
    assert len(rig.model.prompts) == 1

    await rig.wait(hours=4 * 24)
    assert ana.plans[0].state == "executed"
    await rig.wait(hours=24)
    assert (ana.plans[0].state, ana.step.reason[:7], await ana.listen()) == ("completed", "assumed", [])


async def test_the_cheapest_non_stop_is_always_among_the_options_that_the_model_sees(rig, ana):
    await ana.say("to London", flight(**LONDON))
    await ana.say("hmm", "Take your time.")
    shown = zip(rig.model.prompts[-1].snapshot.plans[0].steps[0].options, ana.step.search.offers, strict=False)
    seen = [option for option, offer in shown if {leg.note for leg in offer.itinerary} == {"Non-stop"}]
    only_non_stop = await ana.say("non-stop only", flight(step=ana.step.id, stops="non-stop"))
    assert f"1. {seen[0].title}: {seen[0].price}" in only_non_stop.text
    assert "1 stop" not in only_non_stop.text


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("Paris", "PAR"),
        ("lhr", "LHR"),
        ("Heathrow", "LHR"),
        ("Berlin", "BER"),
        ("Sydney", "SYD"),
        ("Portland, Oregon", "PDX"),
        ("Delhi", "DEL"),
    ],
)
async def test_a_city_resolves_to_its_airports(rig, ana, words, code):
    await ana.say("a flight", flight(destination=words, depart="Friday"))
    assert ana.step.request.values["destination"].value.airport == code


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"destination": "Portland"}, "PWM"),
        ({"destination": "Narnia"}, "don't know an airport"),
        ({"destination": "New York"}, "start and end at"),
        ({"origin": "JFK", "destination": "New York"}, "start and end at"),
        ({"depart": "next week"}, "7. Sun 21 Jun"),
        ({"depart": "yesterday"}, "past"),
        ({"depart": "03/04"}, "2. Sat 3 Apr"),
        ({"depart": "20 June", "return_on": "18 June"}, "before you leave"),
        ({"child_ages": "1, 0"}, "adult's lap"),
        ({"child_ages": "10 months"}, "number of years"),
        ({"adults": 9, "child_ages": "5"}, "at most 9"),
    ],
)
async def test_a_search_that_cannot_stand_gets_a_question_and_no_request(rig, ana, fields, cause):
    assert cause in (await ana.say("a flight", flight(**(LONDON | fields)))).text
    assert not [fact for fact in ana.facts("provider.called") if fact.provider == "duffel"]


@pytest.mark.parametrize(
    ("back", "day"), [("Monday", "2026-07-06"), ("3 days later", "2026-07-05"), ("the 9th", "2026-07-09")]
)
async def test_the_return_is_counted_from_the_departure(rig, ana, back, day):
    await ana.say("a flight", flight(destination="London", depart="2 July", return_on=back))
    assert str(ana.step.request.values["return_on"].value.day) == day


async def test_part_of_a_day_narrows_the_departures(rig, ana):
    await ana.say("Thursday evening", flight(destination="London", depart="Thursday evening"))
    assert min(offer.itinerary[0].local_start.hour for offer in ana.step.search.offers) >= 17


async def test_traveller_details_are_asked_for_after_the_pick_and_never_invented(rig):
    ana = await rig.user(sample=False)
    asked = await card_for(ana, origin="JFK")
    assert "date of birth" in asked.text
    asked = await ana.say("Ms Ana Silva, +1 212 555 0123, ana@example.com")
    assert asked.text == "What's the gender as on their ID (female or male) and date of birth for Ana Silva?"
    assert "reads two ways" in (await ana.say("female, 03/04/1990")).text
    await ana.say("female, born 3 April 1990")
    await ana.say("yes")
    [order] = await rig.bookings()
    [sent] = order["body"]["data"]["passengers"]
    assert [sent[key] for key in ("title", "family_name", "gender", "born_on")] == ["ms", "Silva", "f", "1990-04-03"]


async def test_a_passport_is_asked_for_only_when_the_fare_demands_one(rig, ana):
    await ana.say("a flight", flight("inspect", destination="London", depart="Thursday", refunds="refundable"), "")
    numbers = {
        bool("passport" in offer.needs["traveller"].parts): n for n, offer in enumerate(ana.step.search.offers, 1)
    }
    assert (
        "passport"
        in (await ana.say("that", call("propose", step=ana.step.id, operation="book", option=numbers[True]))).text
    )
    await ana.say("passport X1234567 US expires 1 May 2031")
    await ana.say("yes")
    [order] = await rig.bookings()
    assert order["body"]["data"]["passengers"][0]["identity_documents"][0]["unique_identifier"] == "X1234567"


async def test_a_one_year_old_who_comes_back_as_an_infant_is_put_on_an_adults_lap(rig, ana):
    asked = await card_for(ana, child_ages="6, 1")
    assert [field.name for field in asked.fields] == ["traveller_2", "traveller_3"]
    children = ["", "Mr Leo Sample, male, born 1 May 2020", "Miss Lia Sample, female, born 2 January 2023"]
    assert (
        "would be 3, but this fare is for age 1"
        in (await ana.say("…", flight(step=asked.step, traveller=children))).text
    )
    await ana.say("born 2 January 2025")
    await ana.say("yes")
    [order] = await rig.bookings()
    adult, child, infant = order["body"]["data"]["passengers"]
    assert (adult["infant_passenger_id"], infant["given_name"], child["born_on"]) == (infant["id"], "Lia", "2020-05-01")
    assert rig.store.state("ana").chat.session.person.born_on.year == 1990


async def test_a_ride_is_not_sent_what_only_a_flight_needs(rig, ana):
    card = await ana.say("home", call("find_ride", dropoff="home"))
    assert rows(card)["rider"].text == "Alex Sample, +12125550123"


async def test_the_same_price_on_worse_terms_is_named_and_asked_again(rig, ana):
    card = await card_for(ana, refunds="refundable", baggage="checked bag")
    await rig.arm("worse-terms")
    again = await ana.say("yes")
    assert (await rig.writes(), again.card.price) == ([], card.card.price)
    assert "and is now Non-refundable" in again.text
    assert "Bags: it was 1 checked, 1 carry-on, and is now no checked" in again.text


async def test_a_flight_in_another_cabin_than_the_one_asked_for_is_named_and_binding(rig, ana):
    card = await card_for(ana, cabin="business", stops="non-stop", return_on="")
    assert "Not in business" not in card.text
    rewrite(rig, "/air/offer", '"cabin_class":"business"', '"cabin_class":"premium_economy"')
    again = await ana.say("yes")
    assert (rows(again)["Not in business"].text.endswith("is in premium economy"), await rig.writes()) == (True, [])


@pytest.mark.parametrize("factor", [1.001, 0.9])
async def test_any_move_in_the_price_is_asked_about_again(rig, ana, factor):
    async def moved(request, forward):
        answer = json.loads(await (await forward(request)).aread())
        answer["data"]["total_amount"] = f"{float(answer['data']['total_amount']) * factor:.2f}"
        return httpx2.Response(200, json=answer)

    await card_for(ana)
    rig.network.meddle = moved
    assert "Price: it was" in (await ana.say("yes")).text
    assert await rig.writes() == []


@pytest.mark.parametrize("fault", ["offer-vanishes", "sold-out", "fare-expired"])
async def test_an_offer_that_is_gone_is_searched_for_again_and_needs_a_new_yes(rig, ana, fault):
    card = await card_for(ana)
    await rig.arm(fault)  # the first is a 404 for an offer just issued
    again = await ana.say("yes")
    assert (rows(again)["fare"], await rig.bookings()) == (rows(card)["fare"], [])
    await ana.press(again.actions[0])
    assert len(await rig.bookings()) == 1


@pytest.mark.parametrize("fault", ["lost-answer", "may-exist"])
async def test_a_lost_answer_to_an_order_ends_in_exactly_one_order(rig, ana, fault):
    ben = await rig.user("ben")
    await booked(ben, traveller=["Mr Ben Okafor, male, born 1 May 1980, ben@example.com, +12125550199"])
    await card_for(ana)
    await rig.arm(fault)
    await rig.arm("list-lag")
    assert "outcome is unknown" in (await ana.say("yes")).text
    await ana.say("try again", flight(step=ana.step.id))
    await rig.wait(minutes=2)
    assert (await writes(rig), ana.plans[0].state) == ([("create", True)] * 2, "executed")
    assert ana.step.booking.id == (await rig.bookings())[1]["id"]
    assert ana.step.booking.id in ana.log_text
    assert "Okafor" not in ana.log_text


async def test_a_lost_order_is_found_though_duffel_refuses_the_undocumented_filter(rig, ana):
    async def no_such_filter(request, forward):
        refusal = httpx2.Response(422, json={"errors": [{"code": "validation_inclusion", "message": "Unknown"}]})
        return refusal if "offer_id" in request.url.params else await forward(request)

    await card_for(ana)
    await rig.arm("lost-answer")
    rig.network.meddle = no_such_filter
    assert ((await ana.say("yes")).kind, await writes(rig)) == ("receipt", [("create", True)])


@pytest.mark.parametrize(("origin", "words"), [("LTN", "the supplier confirmed"), ("SEN", "waiting for the supplier")])
async def test_a_200_or_202_without_an_order_is_pending_until_it_appears(rig, ana, origin, words):
    await card_for(ana, origin=origin, destination="STN", depart="Friday", return_on="")
    pending = await ana.say("yes")
    assert words in pending.text
    assert "is pending" in pending.text
    await rig.wait(minutes=2)
    assert ([message.kind for message in await ana.listen()], len(await rig.writes())) == (["receipt"], 1)


@pytest.mark.parametrize("route", [("LCY", "STN"), ("LHR", "LGW")], ids=["202", "502"])
async def test_an_empty_list_never_closes_an_order(rig, ana, route):
    await card_for(ana, origin=route[0], destination=route[1], depart="Friday", return_on="")
    await ana.say("yes")
    await rig.wait(hours=5)
    [asked] = await ana.listen()
    assert (asked.kind, ana.plans[0].state, len(await rig.writes())) == ("question", "recovery", 1)


@pytest.mark.parametrize(
    ("answer", "state"), [({"errors": [{"code": "x", "message": "Busy"}]}, "draft"), ("<html>", "recovery")]
)
async def test_a_503_means_no_only_in_duffels_own_envelope(rig, ana, answer, state):
    async def busy(request, forward):
        ordering = request.method == "POST" and request.url.path.endswith("/orders")
        return httpx2.Response(503, json=answer) if ordering else await forward(request)

    await card_for(ana)
    rig.network.meddle = busy
    await ana.say("yes")
    assert ana.plans[0].state == state


@pytest.mark.parametrize(("route", "words"), [(("PVD", "RAI"), "nothing to offer"), (("STN", "LHR"), "Duffel")])
async def test_no_flights_or_a_search_that_times_out_keeps_the_request(rig, ana, route, words):
    setback = await ana.say("a flight", flight(origin=route[0], destination=route[1], depart="Friday"))
    assert (setback.kind, words in setback.text, ana.plans[0].state) == ("error", True, "draft")


async def test_cancelling_asks_which_and_shows_the_providers_refund_and_its_form(rig, ana):
    step = await booked(ana, depart="Friday", refunds="refundable")
    await ana.say("a hotel", call("find_stay", near="London", check_in="Friday", check_out="1 night"))
    await ana.say("1")
    await ana.say("yes")
    which = call("ask", questions=[{"text": "Which one?", "choices": ["The flight", "The hotel"]}])
    await ana.say("Cancel Friday. The airline told me I'd get it all back.", which)
    await rig.arm("credit-refund")
    card = await ana.say("1", call("propose", step=step, operation="cancel"))
    paid = Money.of((await rig.bookings())[0]["amount"], "USD")
    back = Money.of(float(paid.amount) * 0.4, "USD")
    assert rows(card)["Refund"].text == f"{back} as airline credit, not cash"
    assert rows(card)["You lose"].text == str(Money.of(paid.amount - back.amount, "USD"))

    # Neither a question about it nor the re-validation may make a new quote, which would kill this one.
    await ana.say("how much again?", call("query", step=step, operation="cancel"), "That much.")
    await ana.press(card.actions[0])
    assert ana.log_text.count('/air/order_cancellations"') == 1
    assert ((await rig.writes())[-1]["amount"], [plan.state for plan in ana.plans]) == (
        str(back.amount),
        ["executed", "cancelled"],
    )


async def test_a_refund_that_duffel_leaves_null_is_unknown(rig, ana):
    card = await ana.say("cancel", call("propose", step=await booked(ana, baggage="checked bag"), operation="cancel"))
    assert (rows(card)["Refund"].text, rows(card)["You lose"].text) == ("unknown", "an unknown amount")


@pytest.mark.parametrize("fault", [None, "lost-answer"])
async def test_a_flight_is_changed_through_its_own_list_and_card(rig, ana, fault):
    step = await booked(ana)
    assert (await ana.say("back on Tuesday instead", flight(step=step, return_on="Tuesday"))).kind == "options"
    card = await ana.say("2")
    assert (card.card.operation, str(card.card.price), "Tue 16 Jun" in rows(card)["Return"].text) == (
        "change",
        "$125.00",
        True,
    )
    assert ana.step.request.values["return_on"].value.day.day == 15
    if fault:
        await rig.arm(fault)
    assert (await ana.say("yes")).title.startswith("Changed")
    assert await writes(rig) == [("create", True), ("change", True)]
    assert ana.step.request.values["return_on"].value.day.day == 16
    await rig.wait(hours=12)
    assert await ana.listen() == []  # our own change is no news


async def test_a_change_turned_down_is_forgotten(rig, ana):
    step = await booked(ana)
    options = await ana.say("leave Friday", flight(step=step, depart="Friday"))
    await ana.say("never mind")
    assert "no longer open" in (await ana.press(options.actions[0])).text
    await ana.say("back Tuesday", flight(step=step, return_on="Tuesday"))
    assert not any(row.label.startswith("Outbound") for row in (await ana.say("1")).rows)


async def test_a_change_that_the_provider_cannot_make_is_a_new_request_beside_the_booking(rig, ana):
    await ana.say("fly", call("find_flight", then="cheapest", destination="ORD", depart="Friday"))
    await ana.say("yes")
    listed = await ana.say("to Boston instead", call("find_flight", step=ana.step.id, destination="BOS"))
    old, new = ana.plans[0].steps.values()
    assert (listed.kind, old.state, new.request.replaces, len(await rig.writes())) == ("options", "executed", old.id, 1)


async def test_an_airlines_change_is_logged_and_told_once_with_both_times(rig, ana):
    await booked(ana, pick="2", depart="20 June", return_on="")
    before = ana.step.booking
    await rig.arm("schedule-change")
    await rig.wait(hours=24)
    [notice] = await ana.listen()
    assert before.details[0].text in notice.text
    assert ana.step.booking.details[0].text in notice.text
    assert (ana.step.booking.starts_at - before.starts_at).total_seconds() == 3.5 * 3600


@pytest.mark.parametrize("step", [1, -1], ids=["as listed", "reversed"])
async def test_it_is_the_airlines_latest_change_that_is_accepted_however_they_are_listed(rig, ana, step):
    def reorder(answer):
        answer["data"]["airline_initiated_changes"] = answer["data"]["airline_initiated_changes"][::step]

    await booked(ana, depart="20 June", return_on="")
    editing(rig, "GET", "/air/orders/", reorder)
    for _ in range(2):
        await rig.arm("schedule-change")
        await later(rig, 7 * 60)
    card = await ana.press((await ana.listen())[-1].actions[0])
    await ana.press(card.actions[0])
    assert await writes(rig) == [("create", True), ("accept", True)]


async def test_only_what_duffel_can_do_about_an_airlines_change_is_offered(rig, ana):
    await booked(ana, depart="20 June", return_on="")
    rewrite(rig, "/air/orders/", '["accept","cancel","change"]', '["update"]')
    await rig.arm("schedule-change")
    await later(rig, 7 * 60)
    assert (ana.step.booking.status, ana.step.booking.suggests) == ("changed_by_airline", ("change", "cancel"))


@pytest.mark.parametrize(("key", "badge"), [("duffel_test_sandbox", "TEST"), ("duffel_live_other", None)])
async def test_the_key_picks_the_mode_and_is_never_logged(tmp_path, key, badge):
    payments = [{"id": "balance", "label": "Balance", "users": ["*"]}]
    account = {"api_key": key, "url": "http://sandbox.invalid/duffel", "payments": payments}
    async with Rig(tmp_path, providers={"duffel": account}) as rig:
        ana = await rig.user(sample=False)
        answer = await ana.say("a flight", flight(origin="JFK", **LONDON))
        assert answer.badge == badge if badge else answer.kind == "error"
        assert "/air/offer_requests" in ana.log_text
        assert key not in ana.log_text


SOMEWHERE = Place(address="Somewhere", latitude=0, longitude=0, zone="UTC")
SOME_DAY = Window.whole(date(2022, 12, 16), "UTC")
THERE_AND_BACK = Values({"origin": SOMEWHERE, "destination": SOMEWHERE, "depart": SOME_DAY, "return_on": SOME_DAY})


def sample(shared, name):
    return (shared / "providers/duffel-samples" / name).read_bytes()


def test_duffels_recorded_order_and_cancellation_are_read(shared):
    order = api.data(Response(200, {}, sample(shared, "old-order.json")), schemas.Order)
    booking = orders.as_booking(order, THERE_AND_BACK)
    assert (booking.reference, str(order.total_amount)) == ("GAIRBB", "1016.15")
    assert (booking.starts_at.isoformat(), booking.over_at.isoformat()) == (
        "2022-12-16T23:00:00+00:00",
        "2022-12-22T07:08:00+00:00",
    )
    assert (booking.itinerary[0].title, booking.itinerary[0].note) == ("Flight ZZ 6586 to New York", "Non-stop")
    quoted = api.data(Response(200, {}, sample(shared, "old-order-cancellation.json")), schemas.Cancellation)
    refund = cancelling.refund_of(quoted)
    assert (str(refund.amount), quoted.expires_at, quoted.confirmed_at.microsecond) == ("£177.80", None, 367082)


@pytest.mark.parametrize(
    ("name", "status", "error", "words"),
    [
        ("old-error-validation.json", 422, Refusal, "can't be blank"),
        ("old-error-airline.json", 502, ProviderError, "unexpected error"),
    ],
)
def test_duffels_recorded_errors_keep_their_words(shared, name, status, error, words):
    with pytest.raises(ProviderError, match=words) as raised:
        api._checked(Response(status, {}, sample(shared, name)))
    assert type(raised.value) is error
