"""What is particular to Uber. The scenarios in tests/scaffold run on this adapter too."""

import json

import httpx2
import pytest

from tests.providers.doing import editing, later
from tests.rig import Rig, ride, rows

HOME = ride(dropoff="home")
LIVE = {
    "mode": "live",
    "url": "http://sandbox.invalid/uber",
    "client_id": "sandbox",
    "client_secret": "sandbox-secret",
    "payments": [
        {"id": "11111111-1111-4111-8111-111111111111", "label": "Family", "users": ["ana"]},
        {"id": "22222222-2222-4222-8222-222222222222", "label": "Firm", "users": ["ana", "ben"]},
    ],
}
BETWEEN_AIRPORTS = ride(pickup="LGA", dropoff="JFK", rider="Ana Silva +12125550123")


def token_requests(user):
    return [e for fact in user.facts("provider.called") for e in fact.exchanges if e.request.endswith("/v2/token")]


async def test_one_token_serves_every_user_and_survives_a_restart(rig):
    ana, ben = await rig.user(), await rig.user("ben")
    await ana.say("home", HOME)
    await rig.restart()
    await ben.say("home", HOME)
    assert (len(token_requests(ana)), token_requests(ben)) == (1, [])


async def test_a_revoked_token_is_replaced(rig):
    ana = await rig.user()
    await ana.say("home", HOME)
    form = {"grant_type": "client_credentials", "client_id": "sandbox", "client_secret": "sandbox-secret"}
    for _ in range(100):
        await rig.control.post("http://sandbox/uber/oauth/v2/token", data=form | {"scope": "guests.trips"})
    assert (await ana.say("yes")).kind == "receipt"
    assert len(token_requests(ana)) == 2


async def test_a_secret_echoed_in_an_error_is_scrubbed(rig):
    async def echo(request, forward):
        if "guests" in request.url.path:
            rig.token = request.headers["authorization"].split()[1]
            return httpx2.Response(403, json={"code": "forbidden", "message": f"{rig.token} and sandbox-secret"})
        return await forward(request)

    ana, rig.network.meddle = await rig.user(), echo
    await ana.say("home", HOME)
    assert "[secret] and [secret]" in ana.log_text
    assert rig.token not in ana.log_text


async def test_a_write_is_logged_whole_and_carries_the_locked_fare_and_the_attempts_key(rig):
    ana = await rig.user()
    await ana.say("home", HOME)
    await ana.say("yes")
    [sent], [claimed], [booking] = ana.facts("provider.writing"), ana.facts("gate.claimed"), await rig.bookings()
    assert sent.body == booking["body"]
    assert (sent.body["expense_memo"], sent.body["fare_id"]) == (
        claimed.claim.key,
        claimed.claim.offer.private["fare_id"],
    )
    called = ana.facts("provider.called")[-1]
    assert booking["id"] in called.exchanges[-1].answer
    assert list(called.gates).index("action_class") < list(called.gates).index("execute")
    assert len(called.gates) == sum(called.gates.values()) == 8


@pytest.mark.parametrize("memos_in_lists", [True, False])
async def test_a_look_up_pages_through_other_guests_trips_and_keeps_none_of_them(rig, memos_in_lists):
    ana, ben = await rig.user(), await rig.user("ben")
    await ana.say("home", HOME)
    await rig.arm("lost-answer")
    await rig.arm("list-lag", seconds=5)
    await ana.say("yes")
    await ben.say("work", ride(dropoff="work", rider="Ben Okafor +12125550199"))
    await ben.say("yes")

    async def one_a_page(request, forward):
        listing = request.method == "GET" and request.url.path.endswith("/trips")
        if not listing:
            return await forward(request)
        request.url = request.url.copy_set_param("limit", "1")
        page = json.loads(await (await forward(request)).aread())
        for row in [] if memos_in_lists else page["trips"]:
            del row["expense_memo"]
        return httpx2.Response(200, json=page)

    rig.network.meddle = one_a_page
    await rig.wait(10)
    assert ana.step.booking.reference == (await rig.bookings())[0]["id"]
    logged = ana.log_text
    assert ana.step.booking.reference in logged
    assert "Okafor" not in logged
    assert ben.step.booking.reference not in logged


@pytest.mark.parametrize("withheld", ["memos", "scheduled trips"])
async def test_a_trip_that_the_list_could_be_hiding_is_never_called_absent(rig, ana, withheld):
    def withhold(answer):
        if withheld == "scheduled trips":
            answer["trips"] = []
        for trip in answer.get("trips", [answer]):
            trip["expense_memo"] = None

    when = {"time": "7pm", "time_means": "departure"} if withheld == "scheduled trips" else {}
    await ana.say("home", ride(dropoff="home", **when))
    await rig.arm("lost-answer")
    editing(rig, "GET", "/trips", withhold)
    await ana.say("yes")
    await later(rig, 5)
    assert ([message.kind for message in await ana.listen()], ana.plans[0].state) == (["question"], "recovery")
    assert len(await rig.bookings()) == 1


async def test_a_list_that_cannot_be_read_is_not_logged_and_proves_nothing(rig):
    ana = await rig.user()
    await ana.say("home", HOME)
    await rig.arm("lost-request")

    async def broken_list(request, forward):
        return httpx2.Response(500, text='{"trips": [Okafor') if request.url.query else await forward(request)

    rig.network.meddle = broken_list
    await ana.say("yes")
    await rig.wait(minutes=30)
    assert ana.plans[0].state == "recovery"
    assert '"status":500' in ana.log_text
    assert "Okafor" not in ana.log_text


async def test_products_that_are_unreadable_or_cannot_be_had_are_left_out(rig):
    def spoil(answer):
        uberx, comfort, xl, *_ = answer["product_estimates"]
        uberx["estimate_info"]["fare"]["value"] = "cheap"
        comfort["estimate_info"] = None
        xl["fulfillment_indicators"] = {"request_blocker": {"block_type": "BLOCK"}}

    ana = await rig.user()
    editing(rig, "POST", "/estimates", spoil)
    options = await ana.say("home", ride("list", dropoff="home"))
    assert [action.label for action in options.actions] == ["Black", "WAV"]


async def test_a_final_charge_that_differs_from_the_fare_is_pointed_out(rig):
    ana = await rig.user()
    card = await ana.say("home", HOME)
    await ana.say("yes")
    editing(rig, "GET", "/receipt", lambda receipt: receipt.update(total_charged="$1,031.50"))
    await rig.wait(minutes=3)
    assert f"Charged: $1,031.50, which is $1,008.87 more than the {card.card.price}" in (await ana.listen())[-1].text


async def test_a_live_account_has_no_sandbox_mark_sample_person_or_made_up_places(tmp_path):
    async with Rig(tmp_path, providers={"uber": LIVE}) as rig:
        ana = await rig.user(sample=False)
        assert (await ana.say("/sample")).kind == (await ana.say("/sandbox surge")).kind == "error"
        assert "without a geocoder" in (await ana.say("home", ride(pickup="LGA", dropoff="12 Elm Street"))).text
        card = await ana.say("LGA to JFK", BETWEEN_AIRPORTS)
        assert "sandbox" not in card.text.casefold()
        assert rows(card)["payment"].text == "Family"


async def test_a_user_can_pay_only_with_what_is_granted_to_them(tmp_path):
    async with Rig(tmp_path, providers={"uber": LIVE}) as rig:
        ben, cy = await rig.user("ben", sample=False), await rig.user("cy", sample=False)
        asked = await ben.say("on Family", ride(pickup="LGA", dropoff="JFK", payment="Family"))
        assert [action.label for action in asked.actions] == ["Firm"]
        assert "no payment method" in (await cy.say("LGA to JFK", BETWEEN_AIRPORTS)).text


async def test_going_live_carries_over_no_sandbox_card_booking_or_place(rig):
    ana = await rig.user()
    await ana.say("home at 7pm", ride(dropoff="home", time="7pm", time_means="departure"))
    await ana.say("yes")
    card = await ana.say("work", ride(dropoff="work"))
    rig.settings = rig.settings.but(providers={"uber": LIVE})
    await rig.restart()
    await ana.press(card.actions[0])
    assert "no longer set up" in ana.heard[0].text
    assert "sandbox made up" in (await ana.say("gym", ride(dropoff="gym"))).text
    await rig.wait(hours=5)
    assert (len(await rig.writes()), ana.plans[-1].state) == (1, "recovery")


async def test_wrong_credentials_are_named_as_the_cause(tmp_path):
    async with Rig(tmp_path, providers={"uber": LIVE | {"client_secret": "mistyped"}}) as rig:
        ana = await rig.user(sample=False)
        assert "Uber is not set up properly" in (await ana.say("LGA to JFK", BETWEEN_AIRPORTS)).text
        assert "client_id and client_secret" in ana.facts("provider.called")[-1].error
