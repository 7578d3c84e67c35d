"""The Square adapter against the sandbox, whose ledger says what was really booked."""

import base64
import hmac
import json
from datetime import timedelta

import pytest

from sayso.kit import ForgedError, Signal, Webhook
from sayso.providers import square
from sayso.providers.square import account, api
from sayso.service.doctor import examine
from sayso.service.settings.loading import SettingsError, validated
from tests import square_spec
from tests.providers.doing import book, cancelling, editing, later, recording, rewrite
from tests.rig import Rig, call, rows

SELLERS = account.sandbox_account("http://sandbox.invalid").businesses


def service(**fields):
    return call("find_service", **{"then": "propose", **fields})


HAIRCUT = service(service="haircut", when="Saturday at 10am")
LEAK = service(service="leak repair", when="tomorrow at 10am", address="home")


async def done(rig):
    return [write["operation"] for write in await rig.writes() if write["took_effect"]]


async def test_every_request_fits_squares_own_specification(rig, ana):
    square_spec.load()
    sent = recording(rig)
    for request in (LEAK, HAIRCUT):
        await rig.arm("lost-answer")
        await book(ana, request)
    await cancelling(ana)
    await ana.say("yes")
    for it in sent:
        if it.url.path.startswith("/square"):
            square_spec.check_request(it.method, it.url.path, it.url.params, json.loads(it.content or "null"))
    assert {(it.method, it.url.path) for it in sent} > {
        ("GET", "/square/v2/bookings"),
        ("POST", "/square/oauth2/token"),
    }
    assert await done(rig) == ["customer", "create", "customer", "create", "cancel"]


async def test_nothing_is_written_before_a_yes_and_then_once_under_the_attempts_key(rig, ana):
    listed = await ana.say("haircut", service(service="haircut", when="Saturday"))
    card = await ana.press(listed.actions[1])
    assert (rows(card)["Price"].text, await rig.writes()) == ("$55.00", [])
    assert rows(card)["Cancellation"].text == "Free until Fri 12 Jun, 10:00 am EDT, then $25.00"
    assert (await ana.say("yes")).title.startswith("Booked")
    await ana.press(card.actions[0])
    [made] = await rig.bookings()
    assert made["body"]["booking"]["start_at"] == "2026-06-13T14:00:00Z"
    assert f'"key":"{made["body"]["idempotency_key"]}"' in ana.log_text
    assert "sandbox-salon-token" not in ana.log_text


async def test_a_list_keeps_to_the_window_and_is_spread_over_it(ana):
    await ana.say("haircut", service(service="haircut", when="next week, mornings only"))
    starts = [offer.itinerary[0].starts_at for offer in ana.step.search.offers]
    assert all(map(ana.step.request.values["when"].value.holds, starts))
    assert (len(starts), len({start.date() for start in starts[:8]})) == (20, 6)


async def test_a_list_starts_nearest_the_time_named(ana):
    await ana.say("haircut", service(service="haircut", when="Saturday at 4:10pm"))
    around = ana.step.request.values["when"].value.around
    gaps = [abs(offer.itinerary[0].starts_at - around).seconds // 60 for offer in ana.step.search.offers]
    assert (gaps[0], gaps) == (10, sorted(gaps))


@pytest.mark.parametrize(
    ("words", "titles"), [("color", {"Hair color"}), ("plumber", {"Leak repair", "Drain clearing"})]
)
async def test_words_pick_a_service_and_a_trade_picks_all_of_them(ana, words, titles):
    await ana.say("find", service(service=words, when="next week"))
    assert {offer.title for offer in ana.step.search.offers} == titles


async def test_a_service_that_a_named_seller_lacks_gets_what_it_has(ana):
    reply = await ana.say("perm", service(service="perm", business="Fable & Fringe", when="Saturday"))
    assert (reply.kind, "Blowout" in reply.text) == ("error", True)


async def test_one_seller_that_fails_does_not_lose_the_others_times(tmp_path):
    salon, _ = SELLERS
    working = salon.model_dump() | {"access_token": "sandbox-salon-token"}
    broken = working | {"name": "Locked Out", "location_id": "L_OTHER", "access_token": "revoked"}
    table = {"mode": "sandbox", "url": "http://sandbox.invalid/square", "businesses": [broken, working]}
    async with Rig(tmp_path / "home", providers={"square": table}) as rig:
        assert rows(await (await rig.user()).say("haircut", HAIRCUT))["business"].text == "Fable & Fringe"


async def test_the_doctor_fails_a_token_that_books_as_the_seller(basic):
    async def finding():
        return next(it for it in [it async for it in examine(basic.app, basic.settings)] if it.subject == "square")

    assert (await finding()).verdict == "ok"
    editing(basic, "POST", "/token/status", lambda status: status["scopes"].append("APPOINTMENTS_ALL_WRITE"))
    failed = await finding()
    assert (failed.verdict, "Fable & Fringe" in failed.text, "personal" in failed.text) == ("FAIL", True, True)


async def book_the_plumber(ana):
    await ana.say("/sample")
    listed = await ana.say("leak", service(service="leak repair", when="next week", address="home"))
    await ana.press((await ana.press(listed.actions[0])).actions[0])


async def test_a_sellers_token_is_kept_for_its_30_days_and_then_renewed(rig, ana):
    requests = recording(rig)
    for days in (0, 28, 7):
        rig.now += timedelta(days)
        await book_the_plumber(ana)
    renewals = [it for it in requests if it.url.path.endswith("/token")]
    assert "/v2/bookings" in ana.log_text
    assert (len(await rig.bookings()), len(renewals), "plumber-token" in ana.log_text) == (3, 2, False)


async def test_a_token_that_dies_early_is_renewed_before_the_booking_is_sent(rig, ana):
    editing(rig, "POST", "/token", lambda answer: answer.update(expires_at="2036-01-01T00:00:00Z"))
    await book_the_plumber(ana)
    rig.now += timedelta(35)
    await book_the_plumber(ana)
    assert await done(rig) == ["customer", "create", "create"]


async def test_a_refresh_token_that_square_refuses_is_named_as_the_cause(tmp_path):
    plumber = SELLERS[1].model_dump() | {"refresh_token": "withdrawn"}
    app = {"client_id": "sandbox", "client_secret": "sandbox-secret"}
    table = {"mode": "sandbox", "url": "http://sandbox.invalid/square", "businesses": [plumber], **app}
    async with Rig(tmp_path / "home", providers={"square": table}) as rig:
        asked = service(service="plumber", when="tomorrow")
        ana = await rig.user()
        assert "not set up properly" in (await ana.say("leak", asked)).text
        assert "does not accept the refresh_token" in ana.log_text


async def test_a_token_is_not_used_once_its_refresh_token_has_been_changed(tmp_path):
    app = {"client_id": "sandbox", "client_secret": "sandbox-secret"}
    table = {"mode": "sandbox", "url": "http://sandbox.invalid/square", "businesses": [SELLERS[1].model_dump()], **app}
    async with Rig(tmp_path / "home", providers={"square": table}) as rig:
        ana = await rig.user()
        assert (await ana.say("leak", service(service="plumber", when="tomorrow"))).kind == "options"
        rig.settings.providers["square"]["businesses"][0]["refresh_token"] = "withdrawn"
        await rig.restart()
        assert "not set up properly" in (await ana.say("again", service(service="plumber", when="Friday"))).text


async def test_a_home_visit_asks_for_the_address_and_may_have_no_price(rig, ana):
    asked = await ana.say("leak", service(service="leak repair", when="tomorrow at 10am"))
    assert [field.name for field in asked.fields] == ["address"]
    assert rows(await ana.say("home", service(step=ana.step.id, address="home")))["Price"].text == "unknown"
    await ana.say("yes")
    [made] = await rig.bookings()
    assert made["body"]["booking"]["address"] == {"address_line_1": "12 Elm Street, New York"}
    assert str(ana.step.booking.itinerary[0].destination) == "12 Elm Street, New York"


async def test_a_salon_is_never_sent_the_address(rig, ana):
    await book(ana, service(service="haircut", when="Saturday at 10am", address="home"))
    assert (len(await rig.bookings()), "Elm" in json.dumps(await rig.writes())) == (1, False)


async def test_a_person_is_added_to_a_seller_once(rig, ana):
    await book(ana, HAIRCUT)
    await book(ana, service(service="haircut", when="Saturday at 4pm"))
    await book(ana, service(service="haircut", when="Saturday at 2pm", customer="Ben Other, +12125550188"))
    assert await done(rig) == ["customer", "create", "create", "customer", "create"]


async def test_a_customer_whom_the_seller_deleted_is_added_again_after_a_new_yes(rig, ana):
    rewrite(rig, "/customers", '"id":"', '"id":"GONE')
    assert (await book(ana, HAIRCUT)).kind == "proposal"
    rig.network.meddle = None
    await rig.wait(5)
    await ana.say("yes")
    assert await done(rig) == ["customer", "customer", "create"]


async def test_a_new_price_takes_a_new_yes(rig, ana):
    await ana.say("haircut", HAIRCUT)
    rewrite(rig, "/catalog", "5500", "6000")
    assert ("$55.00, and is now $60.00" in (await ana.say("yes")).text, await rig.writes()) == (True, [])


async def test_a_time_lost_at_the_last_moment_gets_a_fresh_choice(rig, ana):
    await rig.arm("slot-taken")
    await ana.say("leak", LEAK)
    listed = await ana.say("yes")
    assert (listed.kind, await rig.bookings()) == ("options", [])
    assert not any("10:00" in action.label for action in listed.actions)


async def test_a_time_taken_before_the_yes_is_never_sent(rig, ana):
    await ana.say("leak", LEAK)
    await book(await rig.user("ben"), LEAK)
    assert ((await ana.say("yes")).kind, await done(rig)) == ("options", ["customer", "create"])


async def test_a_lost_answer_is_found_by_its_key_even_if_the_list_lags(rig, ana):
    await book(ana, service(service="haircut", when="Saturday at 4pm"))
    await rig.arm("lost-answer")
    await rig.arm("list-lag")
    assert "unknown" in (await book(ana, HAIRCUT)).text
    await later(rig, 2)
    assert ana.step.booking.reference == (await rig.bookings())[1]["id"]
    assert len(await rig.writes()) == 3


async def test_a_lost_request_is_found_absent_and_never_resent(rig, ana):
    await rig.arm("lost-request")
    await book(ana, HAIRCUT)
    await later(rig, 4)
    assert "no record" in (await ana.listen())[-1].text
    assert [write["took_effect"] for write in await rig.writes()] == [True, False]


async def test_a_request_can_be_withdrawn_only_by_contacting_the_seller(ana):
    await book(ana, LEAK)
    assert "+1 212 555 0132" in (await cancelling(ana)).text


async def test_a_sellers_private_note_is_never_shown(rig, ana):
    await rig.arm("declined")
    await book(ana, LEAK)
    await later(rig, 2)
    assert ("declined it" in ana.log_text, "short of staff" in ana.log_text) == (True, False)


async def test_the_time_just_declined_is_not_proposed_again(rig, ana):
    await rig.arm("declined")
    await book(ana, LEAK)
    await later(rig, 2)
    assert (await ana.listen())[-1].kind == "options"


async def test_a_policy_given_only_in_words_is_an_unknown_fee(rig, ana):
    await book(ana, HAIRCUT)
    rewrite(rig, "profile", "CANCELLATION_TREATED_AS_NO_SHOW", "CUSTOM_POLICY")
    assert rows(await cancelling(ana))["Fee"].text == "unknown"


async def test_a_deadline_for_cancelling_and_a_fee_for_not_turning_up_are_on_the_card(rig, ana):
    rewrite(rig, "profile", "CANCELLATION_TREATED_AS_NO_SHOW", "CUSTOM_POLICY")
    card = rows(await ana.say("haircut", HAIRCUT))
    assert card["Cancellation"].text == "Possible until Fri 12 Jun, 10:00 am EDT"
    assert card["Fee for missing it"].text == "$25.00"


async def test_a_move_books_the_new_time_and_then_cancels_the_old_each_with_its_own_yes(rig, ana):
    await book(ana, HAIRCUT)
    card = await ana.say(
        "Move my haircut to 4, and renew my passport", ["I can't renew passports.", service(step=ana.step.id, when="4")]
    )
    assert ("passports" in "".join(it.text for it in ana.heard), len(await rig.bookings())) == (True, 1)
    assert rows(card)["when"].text == "Sat 13 Jun, 4:00 pm EDT"
    card = await ana.say("yes")
    assert await done(rig) == ["customer", "create", "create"]
    await ana.press(card.actions[0])
    _, old, _, cancelled = await rig.writes()
    assert (cancelled["operation"], cancelled["id"]) == ("cancel", old["id"])


async def test_a_move_that_fails_leaves_the_old_time(rig, ana):
    await book(ana, HAIRCUT)
    await ana.say("Move my haircut to 4", service(step=ana.step.id, when="4"))
    await rig.arm("slot-taken")
    await ana.say("yes")
    await rig.wait(5)
    assert not any(it.card and it.card.operation == "cancel" for it in await ana.listen())
    assert (await done(rig), ana.step.booking.stage) == (["customer", "create"], "booked")


def test_a_webhook_is_signed_over_its_url_and_body():
    url = "https://sayso.example/webhooks/square"

    def delivered(kind, to=url):
        body = json.dumps({"event_id": "e1", "type": kind, "data": {"object": {"booking": {"id": "b1"}}}}).encode()
        signature = base64.b64encode(hmac.digest(b"key", url.encode() + body, "sha256")).decode()
        return square.SQUARE.webhook(Webhook(to, {"x-square-hmacsha256-signature": signature}, body, "key"))

    assert (delivered("booking.updated"), delivered("customer.created")) == (
        Signal("e1", "booking.updated", "b1"),
        None,
    )
    with pytest.raises(ForgedError):
        delivered("booking.updated", to=f"{url}/other")


def test_minor_units_follow_the_currency():
    assert [str(api.money({"amount": 5500, "currency": it})) for it in ("USD", "JPY")] == ["$55.00", "5,500 JPY"]


@pytest.mark.parametrize(
    ("tokens", "cause"),
    [([], "businesses"), ([None], "a refresh_token or an access_token"), (["a-token"], "client_id and client_secret")],
)
def test_an_account_that_can_reach_no_seller_is_refused(tokens, cause):
    plumber = SELLERS[1].model_dump()
    table = {"mode": "live", "businesses": [plumber | {"refresh_token": token} for token in tokens]}
    with pytest.raises(SettingsError, match=cause):
        validated(account.SquareAccount, table, within="providers.square")
