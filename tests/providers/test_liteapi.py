"""Hotels at LiteAPI, in conversation, with bookings counted at the provider."""

import json

import httpx2
import pytest

from sayso.checks import check_adapter
from sayso.providers.liteapi import LITEAPI
from sayso.providers.liteapi.api import LiteApiAccount
from sayso.service.doctor import examine
from sayso.service.settings.loading import SettingsError, validated
from tests import liteapi_spec
from tests.providers.doing import cancelling, editing, later, recording, rewrite, sent
from tests.rig import Rig, call, rows

ACCOUNT = {
    "mode": "sandbox",
    "api_key": "sand_sandbox",
    "url": "http://sandbox.invalid/liteapi",
    "payments": [{"id": "WALLET", "label": "Wallet", "users": ["*"]}],
}


def stay(then="cheapest", **fields):
    usual = {"near": "Boston", "check_in": "26 June", "check_out": "2 nights", "provider": "liteapi"}
    return call("find_stay", then=then, **{name: it for name, it in (usual | fields).items() if it is not None})


async def card_for(ana, **fields):
    card = await ana.say("a hotel", stay(**fields))
    assert card.kind == "proposal", card.text
    return card


async def booked(ana, **fields):
    await card_for(ana, **fields)
    receipt = await ana.say("yes")
    assert receipt.kind == "receipt", receipt.text
    return receipt


def answering(rig, method, part, status, body=None):
    """Answer some requests in LiteAPI's place, so that they never reach it."""

    async def meddle(request, forward):
        if request.method == method and part in request.url.path:
            return httpx2.Response(status, json=body)
        return await forward(request)

    rig.network.meddle = meddle


def bodies(requests, path):
    return [json.loads(it.content) for it in requests if it.url.path.endswith(path)]


def prebooked_rate(answer):
    return answer["data"]["roomTypes"][0]["rates"][0]


def test_it_conforms():
    check_adapter(LITEAPI)


async def test_every_request_and_answer_of_a_stay_fits_liteapis_specification(rig, ana):
    exchanges = []

    async def keep(request, forward):
        response = await forward(request)
        exchanges.append(httpx2.Response(response.status_code, content=await response.aread(), request=request))
        return httpx2.Response(response.status_code, content=exchanges[-1].content)

    rig.network.meddle = keep
    await rig.arm("may-exist")
    wishes = {"hotel": "Marzipan", "refunds": "refundable", "meals": "breakfast", "note": "a cot"}
    await booked(ana, guests=3, rooms=2, child_ages=[0, 7], **wishes)
    await cancelling(ana)
    await ana.say("yes")
    await booked(ana)
    ours = [it for it in exchanges if "/liteapi/" in it.request.url.path]
    for response in ours:
        liteapi_spec.check(response)
    assert len({(it.request.method, it.request.url.path) for it in ours}) == 6


async def test_nothing_is_prebooked_before_the_yes_and_the_cards_price_is_what_is_paid(rig, ana):
    requests = recording(rig)
    card = await card_for(ana)
    assert bodies(requests, "/prebook") == []
    assert rows(card)["Priced for"].text == "Guests of US nationality"
    assert rows(card)["Due at the hotel"].text == "$9.00"
    receipt = await ana.say("yes")
    (booking,) = await rig.writes()
    assert (booking["amount"], booking["id"]) == (str(card.card.price.amount), rows(receipt)["Reference"].text)
    assert booking["body"]["clientReference"] == ana.facts("gate.claimed")[0].claim.key


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("other-room", ("is now Sleepy Otter Inn, Deluxe Room", "is now breakfast included", "a substitute")),
        ("worse-terms", ("is now Non-refundable", "a substitute")),
        ("surge", ("Price: it was",)),
    ],
)
async def test_a_substituted_rate_is_a_new_card_and_is_booked_only_on_its_own_yes(rig, ana, fault, said):
    await card_for(ana, refunds="refundable")
    await rig.arm(fault)
    second = await ana.say("yes")
    assert [words for words in said if words not in second.text] == []
    assert (second.kind, await rig.writes()) == ("proposal", [])
    assert (await ana.press(second.actions[0])).kind == "receipt"
    assert [it["amount"] for it in await rig.writes()] == [str(second.card.price.amount)]


@pytest.mark.parametrize(
    "edit",
    [
        lambda answer: prebooked_rate(answer).update(name="Bunk Room"),
        lambda answer: prebooked_rate(answer).update(boardName="Half Board"),
        lambda answer: prebooked_rate(answer)["cancellationPolicies"]["cancelPolicyInfos"][0].update(amount=1),
        lambda answer: prebooked_rate(answer)["retailRate"]["taxesAndFees"][0].update(included=False),
        lambda answer: prebooked_rate(answer).update(adultCount=2),
        lambda answer: prebooked_rate(answer).update(paymentTypes=["PROPERTY_PAY"]),
        lambda answer: answer["data"].update(price=answer["data"]["price"] - 1),
        lambda answer: answer["data"].update(currency="EUR"),
        lambda answer: answer["data"].update(checkout="2026-06-27"),
        lambda answer: answer["data"].update(hotelId="lp1"),
        lambda answer: answer["data"].update(termsAndConditions="No visitors."),
        lambda answer: answer["data"].update(cancellationChanged=True),
    ],
)
async def test_a_prebook_that_differs_from_the_card_in_any_one_way_is_not_booked(rig, ana, edit):
    await card_for(ana, refunds="refundable")
    editing(rig, "POST", "/prebook", edit)
    assert ((await ana.say("yes")).kind != "receipt", await rig.writes()) == (True, [])


async def test_a_remark_that_only_the_prebook_has_is_shown_as_text_before_booking(rig, ana):
    await card_for(ana, hotel="Zeppelin")
    second = await ana.say("yes")
    assert rows(second)["Condition 2"].text.endswith("Guests must be 21 or over.")
    assert ("<" in second.text, "&#" in second.text, await rig.writes()) == (False, False, [])
    assert (await ana.press(second.actions[0])).kind == "receipt"


@pytest.mark.parametrize("fault", ["offer-vanishes", "fare-expired"])
async def test_a_stale_offer_is_searched_for_again(rig, ana, fault):
    await card_for(ana)
    await rig.arm(fault)
    again = await ana.say("yes")
    assert (again.kind, await rig.bookings()) == ("proposal", [])
    assert (await ana.press(again.actions[0])).kind == "receipt"


@pytest.mark.parametrize("faults", [["lost-answer"], ["may-exist"], ["lost-answer", "list-lag"]])
async def test_a_lost_answer_ends_in_exactly_one_booking(rig, ana, faults):
    await card_for(ana)
    for fault in faults:
        await rig.arm(fault)
    await ana.say("yes")
    await rig.wait(minutes=3)
    assert [it["id"] for it in await rig.writes()] == [ana.step.booking.reference]


@pytest.mark.parametrize("fault", ["lost-request", "sold-out", "declined-payment"])
async def test_an_empty_list_proves_nothing_so_the_user_is_asked(rig, ana, fault):
    await card_for(ana)
    await rig.arm(fault)
    await ana.say("yes")
    await rig.wait(minutes=30)
    assert (ana.plans[0].state, ana.step.attempt.referred) == ("recovery", True)
    assert (await sent(rig), await rig.bookings()) == (["create"], [])


async def test_of_liteapis_own_400s_only_those_about_the_request_are_refusals(rig):
    outcomes = {}
    by_code = {it["error"]["code"]: it for it in liteapi_spec.examples("post", "/rates/book", 400)}
    for code, error in (by_code | {2999: {"error": {"code": 2999}}}).items():
        user = await rig.user(f"user{code}")
        answering(rig, "POST", "/rates/book", 400, error)
        await card_for(user)
        await user.say("yes")
        outcomes.setdefault(user.plans[0].state == "recovery", set()).add(code)
    assert outcomes == {False: {4000, 4002, 4010}, True: {2010, 2013, 2014, 2999, 4005, 5000}}


@pytest.mark.parametrize("row", [{"clientReference": "somebody-else"}, {"status": "FAILED"}])
async def test_a_listed_booking_counts_only_with_our_reference_and_a_status_that_we_know(rig, ana, row):
    await card_for(ana)
    await rig.arm("lost-answer")
    editing(rig, "GET", "clientReference", lambda answer: answer["data"][0].update(row))
    await ana.say("yes")
    assert (ana.plans[0].state, "somebody-else" in ana.log_text) == ("recovery", False)


async def test_a_charge_that_is_not_the_cards_is_told(rig, ana):
    card = await card_for(ana)
    editing(rig, "POST", "/rates/book", lambda answer: answer["data"].update(price=999))
    assert f"charged $999.00, not the {card.card.price} agreed" in (await ana.say("yes")).text


@pytest.mark.parametrize(("day", "share"), [(22, 1), (24, 0.5), (26, 0)])
async def test_the_refund_on_the_card_is_the_one_that_liteapi_gives(rig, ana, day, share):
    await booked(ana, refunds="refundable", guests=2, rooms=2)
    rig.set_time(2026, 6, day, 12, 0)
    refund = rows(await cancelling(ana))["Refund"].amount.amount
    receipt = await ana.say("yes")
    paid, returned = (float(it["amount"]) for it in await rig.writes())
    assert float(refund) == returned == pytest.approx(paid * share, abs=0.02)
    assert (ana.plans[0].state, "refunds" in receipt.footer) == ("cancelled", False)


async def test_a_non_refundable_booking_is_cancelled_for_nothing_back(rig, ana):
    await booked(ana)
    assert rows(await cancelling(ana))["Refund"].text == "nothing"
    await rig.arm("lost-answer")
    await ana.say("yes")
    assert (await sent(rig), ana.plans[0].state) == (["create", "cancel"], "cancelled")


async def test_a_refund_that_is_not_the_policys_is_told(rig, ana):
    await booked(ana, refunds="refundable")
    await cancelling(ana)
    editing(rig, "PUT", "/bookings/", lambda answer: answer["data"].update(refund_amount=5))
    assert "LiteAPI refunds $5.00, not the $" in (await ana.say("yes")).text


@pytest.mark.parametrize("status", [204, 304])
async def test_a_cancellation_with_no_answer_in_it_is_never_taken_as_done(rig, ana, status):
    await booked(ana)
    await cancelling(ana)
    answering(rig, "PUT", "/bookings/", status)
    assert (await ana.say("yes")).kind != "receipt"
    assert ana.step.booking.stage == "booked"


@pytest.mark.parametrize(
    ("old", "new"), [('"amount","t', '"percent","t'), ('"GMT"', '"CET"'), ('"cancelTime":"', '"cancelTime":"soon ')]
)
async def test_a_policy_that_cannot_be_worked_out_is_unknown(rig, ana, old, new):
    rewrite(rig, "/liteapi/", old, new)
    options = await ana.say("a hotel", stay("propose", hotel="Otter"))
    assert {offer.cancellation for offer in ana.step.search.offers} == {None, "Non-refundable"}
    assert "Refunds unknown" in options.text


async def test_the_hotels_own_reference_is_told_when_it_comes(rig, ana):
    assert rows(await booked(ana))["Hotel's reference"].text == "not issued yet"
    await later(rig, 7 * 60)
    (notice,) = await ana.listen()
    assert f"Hotel's reference: H-{ana.step.booking.reference[:6]}" in notice.text


async def test_a_booking_that_is_cancelled_elsewhere_is_noticed(rig, ana):
    await booked(ana)
    path = f"http://sandbox/liteapi/v3.0/bookings/{ana.step.booking.reference}"
    await rig.control.put(path, headers={"X-API-Key": "sand_sandbox"})
    await later(rig, 7 * 60)
    assert ("cancelled" in (await ana.listen())[0].text, ana.plans[0].state) == (True, "cancelled")


async def test_children_are_spread_over_the_rooms_as_the_card_says(rig, ana):
    requests = recording(rig)
    shown = rows(await booked(ana, guests=3, rooms=2, child_ages=[9, 0, 4], note="a cot, please"))
    assert bodies(requests, "/hotels/rates")[-1]["occupancies"] == [
        {"adults": 2, "children": [4]},
        {"adults": 1, "children": [0, 9]},
    ]
    assert shown["Condition 1"].text == "Paid at the hotel: Facility fee $18.00"
    assert shown["In room 1"].text == "2 adults, a child aged 4"
    assert shown["In room 2"].text == "1 adult, a baby under 1, a child aged 9"
    assert shown["note"].label == "Request (not guaranteed)"
    assert [guest["remarks"] for guest in (await rig.bookings())[0]["body"]["guests"]] == ["a cot, please"] * 2


async def test_wishes_narrow_the_list_and_a_hotel_that_is_not_there_is_named(rig, ana):
    await ana.say("a hotel", stay("propose", hotel="the whispering férn hôtel", meals="breakfast"))
    assert {offer.title for offer in ana.step.search.offers} == {"The Whispering Fern, Deluxe Room"}
    assert 'LiteAPI has no room at a hotel called "Ritz"' in (await ana.say("the Ritz", stay(hotel="Ritz"))).text


async def test_liteapis_own_examples_can_be_searched_booked_read_and_cancelled(rig, ana):
    (prebook,) = liteapi_spec.examples("post", "/rates/prebook")
    answers = {
        ("POST", "rates"): liteapi_spec.examples("post", "/hotels/rates")[0],
        ("POST", "prebook"): {"data": prebook["data"] | {"checkin": "2026-06-26", "checkout": "2026-06-28"}},
        ("POST", "book"): liteapi_spec.examples("post", "/rates/book")[0],
        ("GET", "ABC123"): liteapi_spec.examples("get", "/bookings/{bookingId}")[0],
        ("PUT", "ABC123"): liteapi_spec.examples("put", "/bookings/{bookingId}")[0],
    }

    async def as_documented(request, forward):
        answer = answers.get((request.method, request.url.path.rpartition("/")[2]))
        return httpx2.Response(200, json=answer) if answer else await forward(request)

    rig.network.meddle = as_documented
    first = await card_for(ana, guests=2)
    second = await ana.say("yes")
    assert [str(card.card.price) for card in (first, second)] == ["$163.66", "$213.66"]
    assert rows(first)["room"].text == rows(second)["room"].text == "Hotel Example NYC, Standard King Room"
    assert "Resort Fee" in second.text
    assert rows(await ana.press(second.actions[0]))["Hotel's reference"].text == "HOTEL123"
    await cancelling(ana)
    await ana.say("yes")
    assert ana.plans[0].state == "cancelled"


@pytest.mark.parametrize(("first", "second"), [("duffel", "liteapi"), ("liteapi", "duffel")])
async def test_each_provider_of_stays_is_the_others_fallback(rig, ana, first, second):
    await rig.arm("outage", provider=first)
    options = await ana.say("a hotel", stay("propose", provider=first, child_ages=[5]))
    assert "is having trouble just now. So I've turned to" in options.text
    await ana.press(options.actions[0])
    assert rows(await ana.say("yes"))["child_ages"].text == "5"
    assert [it["provider"] for it in await rig.writes()] == [second]


@pytest.mark.parametrize("provider", ["duffel", "liteapi"])
async def test_when_neither_provider_fits_a_wish_the_first_near_miss_is_still_offered(rig, ana, provider):
    if provider == "liteapi":
        await rig.arm("no-stays")
    empty = await ana.say("a hotel", stay("propose", provider=None, check_in="tomorrow", refunds="refundable"))
    assert 'LiteAPI has some, but none fits "refundable"' in empty.text
    assert ((await ana.press(empty.choices[0])).kind, ana.step.venue.provider) == ("options", provider)


async def test_duffel_is_tried_first(ana):
    assert (await card_for(ana, provider=None)).card.provider == "duffel"


@pytest.mark.parametrize(("answer", "code"), [("us", "US"), ("UK", "GB")])
async def test_with_no_nationality_set_it_is_asked_for_and_priced_before_the_card(tmp_path, answer, code):
    async with Rig(tmp_path, providers={"liteapi": ACCOUNT | {"currency": "eur"}}, keep_sandbox=["uber"]) as rig:
        ana, requests = await rig.user(), recording(rig)
        assert "nationality" in (await ana.say("a hotel", stay(hotel="Zeppelin", provider=None))).text
        first = await ana.say(answer, call("answer", step=ana.step.id, field="answer.nationality", value=answer))
        assert (first.card.price == ana.step.search.offers[0].price.high) == (code == "US")
        assert not bodies(requests, "/rates/prebook")
        second = await ana.say("yes")
        assert "A deposit" in second.text  # so at this hotel there is a second card either way
        assert first.card.price == second.card.price
        await ana.press(second.actions[0])
        assert {it["currency"] for it in bodies(requests, "/hotels/rates")} == {"EUR"}
        assert bodies(requests, "/hotels/rates")[-1]["guestNationality"] == code
        assert [it["amount"] for it in await rig.bookings()] == [str(second.card.price.amount)]
        longer = await ana.say("one more night", call("find_stay", step=ana.step.id, check_out="3 nights"))
        assert longer.card.price == (await ana.press(longer.actions[0])).card.price


async def test_a_refused_key_is_one_sentence_in_the_chat_and_fails_the_doctor(tmp_path):
    async with Rig(tmp_path, providers={"liteapi": ACCOUNT | {"api_key": "sand_wrong"}}, keep_sandbox=["uber"]) as rig:
        ana = await rig.user()
        error = await ana.say("a hotel", stay(provider=None))
        assert error.body.splitlines()[0] == "LiteAPI refused the key, which whoever runs Sayso can put right."
        assert "sand_wrong" not in ana.log_text
    async with Rig(tmp_path, scripted=False, providers=rig.settings.providers) as rig:
        (finding,) = [it async for it in examine(rig.app, rig.settings) if "LiteAPI" in it.text]
        assert ("FAIL" in finding, "401" in finding.text) == (True, True)


@pytest.mark.parametrize(("key", "mode"), [("sand_1", "test"), ("prod_1", "live"), ("another-form", "live")])
def test_the_key_picks_the_mode(key, mode):
    assert validated(LiteApiAccount, {"api_key": key}, within="providers.liteapi").mode == mode


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"api_key": "prod_1", "mode": "test"}, "the key is a live one"),
        ({"api_key": "sand_1\n"}, "one line"),
        ({"nationality": "British"}, "two-letter code"),
        ({"currency": "dollars"}, "not an ISO 4217 currency"),
        ({"payments": [{"id": "card", "label": "Card", "users": ["*"]}]}, "one of ACC_CREDIT_CARD"),
    ],
)
def test_a_setting_that_cannot_work_is_named_at_start(table, cause):
    with pytest.raises(SettingsError, match=cause):
        validated(LiteApiAccount, {"api_key": "sand_1"} | table, within="providers.liteapi")
