import asyncio
import time

import pytest


def outcomes(ledger):
    return [(write["operation"], write["status"], write["took_effect"]) for write in ledger]


async def test_every_listed_fault_can_be_armed_and_cleared(uber):
    listed = (await uber.http.get("/control/faults")).json()["faults"]
    for fault in listed:
        assert await uber.arm(fault["name"]) == {"name": fault["name"], "description": fault["description"]}
    assert len(await uber.armed()) == len(listed)
    await uber.http.delete("/control/faults")
    assert await uber.armed() == []


async def test_an_unknown_fault_is_answered_with_the_known_ones(uber):
    response = await uber.http.post("/control/faults", json={"name": "meteor"})
    assert response.status_code == 404
    assert "lost-answer" in response.json()["message"]


async def test_a_scoped_fault_disturbs_nobody_else(uber):
    ada, bob = uber.scoped("ada"), uber.scoped("bob")
    await ada.arm("outage")
    await bob.http.delete("/control/faults")
    assert [(await caller.get()).status_code for caller in (ada, bob, uber)] == [503, 200, 200]
    assert (await ada.armed(), await bob.armed()) == (["outage"], [])


async def test_a_fault_without_a_scope_strikes_everyone(uber):
    await uber.arm("outage")
    assert (await uber.scoped("ada").get()).status_code == 503


@pytest.mark.parametrize(
    ("name", "status", "code"),
    [
        ("no-cars", 409, "no_drivers_available"),
        ("declined-payment", 400, "invalid_payment_method"),
        ("fare-expired", 409, "fare_expired"),
    ],
)
async def test_a_refusing_fault_strikes_as_many_times_as_asked(uber, name, status, code):
    await uber.arm(name, times=2)
    assert [(await uber.create()).json().get("code") for _ in range(3)] == [code, code, None]
    assert outcomes(await uber.ledger()) == [("create", status, False)] * 2 + [("create", 200, True)]


@pytest.mark.parametrize("name", ["no-cars", "lost-answer", "lost-request", "hang", "list-lag"])
async def test_only_a_valid_authenticated_write_spends_a_fault(uber, name):
    order = await uber.order()
    await uber.arm(name)
    assert (await uber.create(order | {"tip": 5})).status_code == 400
    assert (await uber.with_headers({"authorization": "Bearer stale"}).create(order)).status_code == 401
    assert (await uber.cancel("no-such-trip")).status_code == 404
    assert await uber.armed() == [name]


async def test_a_surge_reprices_an_open_quote_until_it_ends(uber, clock):
    usual, order = await uber.price(), await uber.order()
    await uber.arm("surge")
    assert (await uber.create(order)).json()["code"] == "surge"
    info = (await uber.offers())[0]["estimate_info"]
    assert info["fare"]["value"] == pytest.approx(usual * 1.6, abs=0.01)
    assert info["pricing_explanation"]
    assert (await uber.create()).status_code == 200
    clock.advance(seconds=300)
    assert (await uber.price(), await uber.armed()) == (usual, [])


async def test_a_surge_armed_early_waits_for_the_scopes_next_estimate(uber, clock):
    ada, bob = uber.scoped("ada"), uber.scoped("bob")
    usual = await bob.price()
    await ada.arm("surge")
    clock.advance(hours=1)
    await bob.price()
    assert await ada.price() == usual
    assert await ada.price() > usual == await bob.price()


async def test_quotes_passed_over_for_a_booking_do_not_count_as_open(uber):
    usual = await uber.price()
    await uber.book()
    await uber.arm("surge")
    assert await uber.price() == usual < await uber.price()


async def test_a_second_surge_still_raises_an_open_quote(uber):
    usual = await uber.price()
    await uber.arm("surge", factor=1.005)
    drifted = await uber.price()
    await uber.arm("surge", factor=1.005)
    assert usual < drifted < await uber.price() < usual * 1.02


async def test_an_order_without_a_fare_pays_the_price_of_the_moment(uber):
    usual, order = await uber.price(), await uber.order()
    await uber.arm("surge", factor=2)
    await uber.create(order | {"fare_id": None})
    assert (await uber.ledger())[0]["amount"] == f"{usual * 2:.2f}"


@pytest.mark.parametrize(("name", "took_effect"), [("lost-answer", True), ("lost-request", False)])
async def test_a_lost_create_looks_the_same_whether_or_not_it_happened(uber, name, took_effect):
    await uber.arm(name)
    response = await uber.create()
    assert (response.status_code, response.text[:6]) == (504, "<html>")
    assert len(await uber.listed()) == took_effect
    assert outcomes(await uber.ledger()) == [("create", 200, took_effect)]
    assert (await uber.create()).status_code == 200


@pytest.mark.parametrize(("name", "status"), [("lost-answer", "rider_canceled"), ("lost-request", "processing")])
async def test_a_cancel_can_be_lost_too(uber, name, status):
    trip = await uber.book()
    await uber.arm(name)
    assert (await uber.cancel(trip)).status_code == 504
    assert await uber.status(trip) == status


async def test_a_hung_write_is_saved_before_it_is_answered(start, tmp_path):
    uber = await start(tmp_path / "state.db")
    await uber.arm("hang")
    hung = asyncio.create_task(uber.create(await uber.order()))
    async with asyncio.timeout(60):
        while await uber.armed():
            await asyncio.sleep(0.005)
    other = await start(tmp_path / "state.db")
    assert len(await other.listed()) == len(await uber.listed()) == 1
    assert not hung.done()
    hung.cancel()


async def test_slow_delays_the_next_calls_to_any_provider(uber):
    await uber.arm("slow", times=2, seconds=0.03)
    began = time.monotonic()
    await uber.get()
    await uber.http.get("/photon/api?q=times+square")
    assert time.monotonic() - began >= 0.06
    assert await uber.armed() == []


@pytest.mark.parametrize(("name", "status"), [("outage", 503), ("rate-limit", 429)])
async def test_uber_turns_every_call_away_for_thirty_seconds(uber, clock, name, status):
    order = await uber.order()
    await uber.arm(name)
    clock.advance(seconds=29)
    assert {(await call).status_code for call in (uber.token(), uber.estimate(), uber.create(order))} == {status}
    assert (await uber.http.get("/photon/api?q=times+square")).status_code == 200
    clock.advance(seconds=1)
    await uber.create(order)
    assert outcomes(await uber.ledger()) == [("create", status, False), ("create", 200, True)]


async def test_a_lagging_trip_can_be_read_before_it_is_listed(uber, clock):
    await uber.arm("list-lag")
    lagging, prompt = await uber.book(), await uber.book()
    clock.advance(seconds=44)
    assert (await uber.listed(), await uber.status(lagging)) == ([prompt], "arriving")
    clock.advance(seconds=1)
    assert await uber.listed() == [prompt, lagging]


async def test_the_next_driver_cancels_soon_after_accepting(uber, clock):
    await uber.arm("driver-cancels")
    dropped, kept = await uber.book(), await uber.book()
    clock.advance(seconds=5)
    assert await uber.status(dropped) == "accepted"
    clock.advance(minutes=5)
    assert (await uber.status(dropped), await uber.status(kept)) == ("driver_canceled", "completed")
    assert await uber.charged(dropped) == "$0.00"


async def test_only_the_callers_own_active_driver_cancels(uber, clock):
    ada = uber.scoped("ada")
    bobs, adas = await uber.scoped("bob").book(), await ada.book()
    clock.advance(seconds=40)
    await ada.arm("driver-cancels")
    clock.advance(minutes=5)
    assert (await uber.status(adas), await uber.status(bobs)) == ("driver_canceled", "completed")


async def test_a_ride_booked_for_later_does_not_use_up_a_driver_cancellation(uber, clock):
    later = await uber.book(scheduling={"pickup_time": clock.ms_in(hours=9)})
    await uber.arm("driver-cancels")
    now = await uber.book()
    clock.advance(hours=10)
    assert (await uber.status(now), await uber.status(later)) == ("driver_canceled", "completed")


async def test_the_ledger_says_who_wrote_what_and_when(uber, clock):
    ada = uber.scoped("ada")
    order = await ada.order()
    trip = (await ada.create(order)).json()["request_id"]
    await uber.cancel(trip)
    created, cancelled = await uber.ledger()
    assert created == {
        "provider": "uber",
        "operation": "create",
        "status": 200,
        "took_effect": True,
        "at": clock.now.isoformat(),
        "scope": "ada",
        "organisation": "11111111-1111-4111-8111-111111111111",
        "body": order,
        "id": trip,
        "amount": f"{await uber.price():.2f}",
    }
    assert cancelled == created | {"operation": "cancel", "status": 204, "scope": None, "body": None, "amount": "0.00"}


@pytest.mark.parametrize(("sent", "kept"), [(b"{oops", "{oops"), (b'{"a": NaN}', {"a": "NaN"}), (b"\xff", "\ufffd")])
async def test_the_ledger_keeps_a_write_that_is_not_json(uber, sent, kept):
    await uber.http.post("/uber/v1/guests/trips", content=sent, headers={"content-type": "application/json"})
    assert [(write["status"], write["body"]) for write in await uber.ledger()] == [(400, kept)]
