import pytest

from tests.sandbox.lyft_client import error


@pytest.mark.parametrize(("name", "status"), [("outage", 503), ("rate-limit", 429), ("no-cars", 409)])
async def test_a_fault_for_one_provider_spares_the_other(uber, lyft, name, status):
    await uber.arm(name, provider="lyft")
    await uber.book()
    assert await uber.armed() == [name]
    assert (await lyft.create()).status_code == status


async def test_each_provider_spends_its_own_fault(uber, lyft):
    for provider in ("uber", "lyft"):
        await uber.arm("slow", provider=provider, times=1, seconds=0)
    await uber.get()
    await uber.get()
    assert await uber.armed() == ["slow"]
    await lyft.history()
    assert await uber.armed() == []


async def test_a_fault_for_an_unknown_provider_is_refused(uber):
    assert (await uber.http.post("/control/faults", json={"name": "slow", "provider": "lift"})).status_code == 400


async def test_a_surge_for_one_provider_waits_for_that_providers_quote(uber, lyft):
    before = await uber.price()
    await uber.arm("surge", provider="lyft")
    assert await uber.price() == before
    assert [(await lyft.cost())["primetime_percentage"] for _ in range(2)] == ["0%", "60%"]


async def test_only_the_named_providers_driver_cancels(uber, lyft, clock):
    await uber.arm("driver-cancels", provider="lyft")
    trip, ride = await uber.book(), await lyft.book()
    clock.advance(minutes=5)
    assert (await uber.status(trip), (await lyft.ride(ride))["canceled_by"]) == ("completed", "driver")


async def test_an_odd_status_passes(uber, lyft, clock):
    trip, ride = await uber.book(), await lyft.book()
    await uber.arm("odd-status", seconds=5)
    assert (await uber.status(trip), (await lyft.ride(ride))["status"]) == ("held_for_review", "heldForReview")
    clock.advance(seconds=5)
    assert (await uber.status(trip), (await lyft.ride(ride))["status"]) == ("accepted", "accepted")


async def test_a_dearer_ride_is_charged_above_the_most_that_was_quoted(uber, lyft, clock):
    fare, most = await uber.price(), (await lyft.cost())["estimated_cost_cents_max"]
    await uber.arm("dearer-ride", times=2, factor=2)
    trip, ride = await uber.book(), await lyft.book()
    clock.advance(minutes=2)
    assert (await uber.charged(trip), await lyft.charged(ride)) == (f"${fare * 2:.2f}", most * 2)


async def test_a_late_receipt_holds_back_the_final_price_too(uber, lyft, clock):
    await uber.arm("late-receipt", times=2)
    trip, ride = await uber.book(), await lyft.book()
    for seconds, billed in ((115 + 59, False), (1, True)):
        clock.advance(seconds=seconds)
        assert ("client_fare" in (await uber.get(trip)).json()) == ("price" in await lyft.ride(ride)) == billed
        receipts = await uber.get(f"{trip}/receipt"), await lyft.get(f"rides/{ride}/receipt")
        assert {receipt.status_code for receipt in receipts} == {200 if billed else 404}


async def test_a_ride_that_finds_no_driver_ends_without_one_and_costs_nothing(uber, lyft, clock):
    await uber.arm("no-driver-found", times=2)
    trip, ride = await uber.book(), await lyft.book()
    clock.advance(seconds=13)
    assert (await uber.status(trip), (await lyft.ride(ride))["status"]) == ("processing", "pending")
    clock.advance(seconds=1)
    at_uber, at_lyft = (await uber.get(trip)).json(), await lyft.ride(ride)
    assert at_uber["status"] == at_lyft["canceled_by"] == "no_drivers_available"
    assert (at_uber["driver"], at_lyft.get("driver")) == (None, None)
    assert (await uber.charged(trip), await lyft.charged(ride)) == ("$0.00", 0)
    assert error(await lyft.cancel(ride))[0] == 409


async def test_without_reservations_uber_sells_only_rides_for_now(uber, clock):
    later = {"pickup_time": clock.ms_in(hours=9)}
    await uber.arm("no-reservations")
    assert not any(offer["product"]["scheduling_enabled"] for offer in await uber.offers(scheduling=later))
    assert (await uber.create(await uber.order(scheduling=later))).status_code == 400
    await uber.book()
    clock.advance(minutes=5)
    await uber.book(scheduling=later)


async def test_a_driver_drops_a_reservation_once_its_pickup_is_near_enough(uber, clock):
    far, near = [await uber.book(scheduling={"pickup_time": clock.ms_in(hours=hours)}) for hours in (9, 3)]
    now = await uber.book()
    await uber.arm("driver-cancels", seconds=4 * 3600, times=2)
    assert [await uber.status(trip) for trip in (far, near)] == ["scheduled", "driver_canceled"]
    clock.advance(hours=5)
    assert [await uber.status(trip) for trip in (far, now)] == ["driver_canceled", "completed"]
    assert await uber.charged(near) == "$0.00"


async def test_ubers_pickup_eta_counts_down_in_minutes(uber, clock):
    await uber.arm("late-driver", seconds=145)
    trip, seen = await uber.book(), []
    for seconds in (4, 56, 60, 60):
        clock.advance(seconds=seconds)
        seen.append((await uber.get(trip)).json()["pickup"]["eta"])
    assert seen == [3, 2, 1, 0]
