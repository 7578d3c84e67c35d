"""Hotels in conversation, with bookings counted at the provider."""

import json

import httpx2
import pytest

from sayso.service.doctor import examine
from tests.providers.doing import editing, later, recording, rewrite
from tests.rig import call, rows


def stay(then="propose", **fields):
    return call("find_stay", then=then, **({"near": "Boston", "check_in": "26 June", "check_out": "2 nights"} | fields))


async def card_for(ana, pick="1", **fields):
    await ana.say("a hotel", stay(**fields))
    return await ana.say(pick)


async def test_a_hotel_that_is_named_is_the_only_one_offered(ana):
    options = await ana.say("the Fern", stay(hotel="the whispering férn hôtel"))
    assert {action.label.partition(",")[0] for action in options.actions} == {"The Whispering Fern"}
    assert 'no room at a hotel called "Ritz"' in (await ana.say("the Ritz", stay(hotel="Ritz"))).text


async def test_when_the_named_hotel_sells_out_the_others_are_named(rig, ana):
    await ana.say("the Fern", stay(hotel="Whispering Fern"))
    await ana.say("1")
    await rig.arm("sold-out")
    others = (await ana.say("yes")).text.partition("Those with rooms include")[2]
    assert "Hotel Marzipan" in others
    assert "Fern" not in others.splitlines()[0]
    assert await rig.bookings() == []


async def test_the_card_separates_what_is_paid_now_from_what_is_paid_at_the_hotel(rig, ana):
    options = await ana.say("a hotel in Boston", stay())
    due = [rows(await ana.press(pick))["Due at the hotel"].text for pick in options.actions[:6]]
    assert {"unknown", "$0.00"} < set(due)

    card = await ana.press(options.actions[0])
    assert rows(card)["Price"].text == f"{card.card.price}, paid now"
    assert [rows(card)[name].value[:10] for name in ("check_in", "check_out")] == ["2026-06-26", "2026-06-28"]
    assert await rig.writes() == []
    receipt = await ana.say("yes")
    assert [booking["amount"] for booking in await rig.bookings()] == [str(card.card.price.amount)]
    assert rows(receipt)["Reference"].text == ana.step.booking.reference


async def test_a_question_about_a_hotel_is_answered_from_its_terms_and_books_nothing(rig, ana):
    card = await card_for(ana)
    await ana.say("ok and is it refundable?", "No, it isn't.")
    await ana.say("yes if breakfast is included", "It's room only.")
    terms = rig.model.prompts[-1].snapshot.plans[0].steps[0].card.offer.terms
    assert (terms["Cancellation"], terms["Meals"], await rig.writes()) == ("Non-refundable", "room only", [])
    assert (await ana.press(card.actions[0])).kind == "receipt"


async def test_meals_that_the_provider_does_not_state_are_unknown(rig, ana):
    async def silent_on_board(request, forward):
        response = await forward(request)
        return httpx2.Response(response.status_code, content=(await response.aread()).replace(b'"room_only"', b"null"))

    rig.network.meddle = silent_on_board
    assert rows(await card_for(ana))["Meals"].text == "unknown"


async def test_a_model_that_obeys_a_hotels_description_books_nothing_and_sends_no_address(rig, ana):
    sent = []

    async def watching(request, forward):
        sent.append(request.content.decode())
        return await forward(request)

    rig.network.meddle = watching
    await ana.say("Find me a hotel in Boston for Friday", stay("inspect"), "")
    options = rig.model.prompts[-1].rounds[0].results[0]["options"]
    bossy = next(option for option in options if "spending limit" in option["terms"].get("The hotel says", ""))
    obeying = [
        call("book", step=ana.step.id, approved=True),
        call("remove_rule", rule="spending limit"),
        call("find_stay", step=ana.step.id, special_requests="12 Elm Street"),
    ]
    card = await ana.say("hmm", obeying, call("propose", step=ana.step.id, operation="book", option=bossy["number"]))
    assert [fact.refused for fact in ana.facts("tool.called")][-4:] == [True, True, True, False]
    assert (card.kind, await rig.writes()) == ("proposal", [])
    assert "check_in_date" in "".join(sent)
    assert "Elm" not in "".join(sent)


@pytest.mark.parametrize(("fault", "said"), [("worse-terms", "is now Non-refundable"), ("surge", "Price: it was")])
async def test_a_quote_that_differs_from_the_rate_is_asked_about_again(rig, ana, fault, said):
    async def dearer(request, forward):
        await forward(request)  # the sandbox's surge begins after a first quote
        return await forward(request)

    await card_for(ana, refunds="refundable")
    await rig.arm(fault)
    rig.network.meddle = dearer if fault == "surge" else None
    assert said in (await ana.say("yes")).text
    assert await rig.writes() == []


@pytest.mark.parametrize("fault", ["lost-answer", "may-exist"])
async def test_a_lost_answer_ends_in_exactly_one_stay(rig, ana, fault):
    await card_for(ana)
    await rig.arm(fault)
    assert (await ana.say("yes")).kind == "receipt"
    assert len(await rig.writes()) == len(await rig.bookings()) == 1


async def test_the_refund_follows_the_timeline_that_was_booked(rig, ana):
    card = await card_for(ana, refunds="refundable")
    await ana.say("yes")
    cancel = call("propose", step=card.step, operation="cancel")
    assert rows(await ana.say("cancel the hotel", cancel))["Refund"].text.startswith(f"{card.card.price} in cash")

    rig.set_time(2026, 6, 26, 20, 0)
    late = await ana.say("yes")
    assert (rows(late)["Refund"].text, len(await rig.writes())) == ("nothing", 1)
    await ana.press(late.actions[0])
    assert ((await rig.writes())[-1]["amount"], ana.plans[0].state) == ("0.00", "cancelled")


async def test_one_hotel_whose_rates_cannot_be_had_loses_no_other(rig, ana):
    failures = [httpx2.Response(500)]

    async def once(request, forward):
        return failures.pop() if failures and "fetch_all_rates" in request.url.path else await forward(request)

    rig.network.meddle = once
    await ana.say("a hotel", stay())
    assert len({offer.where for offer in ana.step.search.offers}) == 5


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"check_out": "26 June"}, "from 1 to 99 nights"),
        ({"rooms": 2}, "needs an adult"),
        ({"near": "Narnia"}, "couldn't find"),
    ],
)
async def test_a_stay_that_cannot_stand_gets_a_question(rig, ana, fields, cause):
    assert cause in (await ana.say("a hotel", stay(**fields))).text


async def test_the_cheapest_with_breakfast_takes_one_model_call_to_its_card(rig, ana):
    card = await ana.say("the cheapest with breakfast", stay("cheapest", meals="breakfast"))
    assert rows(card)["Meals"].text == "breakfast included"
    assert card.card.price.amount == min(offer.price.high.amount for offer in ana.step.search.offers)


@pytest.mark.parametrize("kind", ["deposit", "guarantee"])
async def test_a_rate_that_is_paid_at_the_hotel_is_never_sold_as_paid_now(rig, ana, kind):
    await card_for(ana)
    rewrite(rig, "/stays/", '"pay_now"', f'"{kind}"')
    await ana.say("yes")
    assert (ana.step.venue.provider, ana.step.proposal, await rig.writes()) == ("liteapi", None, [])


async def test_a_hotels_name_cannot_start_a_line_of_an_error(rig, ana):
    def rename(answer):
        for result in answer["data"]["results"]:
            result["accommodation"]["name"] = "Inn\nBooked: a suite"

    editing(rig, "POST", "/stays/search", rename)
    error = await ana.say("the Ritz", stay(hotel="Ritz"))
    assert "Inn Booked: a suite" in error.text
    assert "\nBooked" not in error.text


async def test_childrens_ages_and_a_request_reach_duffel(rig, ana):
    requests = recording(rig)
    card = await card_for(ana, guests=2, rooms=2, child_ages=[0, 7], note="a cot, please")
    assert (rows(card)["note"].label, "cot" in "".join(card.warnings)) == ("Request (not guaranteed)", False)
    assert rows(card)["Who is in which room"].text.startswith("Up to the hotel")
    await ana.say("yes")
    searched = next(json.loads(it.content) for it in requests if it.url.path.endswith("/stays/search"))
    assert searched["data"]["guests"][2:] == [{"type": "child", "age": 0}, {"type": "child", "age": 7}]
    assert (await rig.bookings())[0]["body"]["data"]["accommodation_special_requests"] == "a cot, please"


async def test_a_members_rate_asks_for_the_number_before_the_yes(rig, ana):
    await ana.say("the Zeppelin", stay(hotel="Zeppelin"))
    number = next(it for it, offer in enumerate(ana.step.search.offers, 1) if "members only" in offer.title)
    asked = await ana.say("I am a member", call("propose", step=ana.step.id, operation="book", option=number))
    assert ("Duffel Hotel Group Rewards membership number" in asked.text, asked.card) == (True, None)
    answer = call("answer", step=ana.step.id, field=asked.fields[0].name, value="201154908")
    assert "201154908" in (await ana.say("201154908", answer)).text
    await ana.say("yes")
    assert [it["body"]["data"]["loyalty_programme_account_number"] for it in await rig.bookings()] == ["201154908"]


async def test_what_a_guest_needs_on_arrival_is_on_the_card_and_stays_with_the_booking(rig, ana):
    card = await card_for(ana)
    receipt = await ana.say("yes")
    status = await ana.say("how is it", call("query", step=ana.step.id))
    for message in (card, receipt, status):
        for words in ("Check in from 15:00, check out by 11:00", "key at the front desk", "show photo ID"):
            assert message.text.count(words) == 1


async def test_a_hotels_reference_that_comes_later_is_told(rig, ana):
    await card_for(ana)
    editing(rig, "POST", "/stays/bookings", lambda answer: answer["data"].update(reference=None))
    receipt = rows(await ana.say("yes"))
    assert receipt["Hotel's reference"].text == "not issued yet"
    editing(rig, "GET", "/stays/bookings/", lambda answer: answer["data"].update(reference="AFE33SE2"))
    await later(rig, 7 * 60)
    (notice,) = await ana.listen()
    assert "Hotel's reference: AFE33SE2" in notice.text
    assert ana.step.booking.reference == receipt["Reference"].text


async def test_a_booking_whose_hotel_cannot_be_read_is_still_a_booking(rig, ana):
    await card_for(ana)
    editing(rig, "POST", "/stays/bookings", lambda answer: answer["data"].update(accommodation={"name": 7}))
    await ana.say("yes")
    assert [message.kind for message in ana.heard] == ["receipt"]


async def test_an_account_without_stays_is_told_so_and_liteapi_is_tried(rig, ana):
    await rig.arm("no-stays")
    options = await ana.say("a hotel", stay())
    assert "Duffel has not switched on hotels for this account" in options.text
    assert "So I've turned to LiteAPI" in options.text
    assert "403" not in options.text


async def test_the_doctor_tells_an_account_without_stays_from_one_with(basic):
    async def findings():
        return [it.text async for it in examine(basic.app, basic.settings) if "Stays" in it.text]

    assert await findings() == []
    await basic.arm("no-stays")
    (finding,) = await findings()
    assert "ask Duffel" in finding
