import pytest

from tests.sandbox.visit_clients import GUEST, LOCATIONS, Restaurant


@pytest.fixture
async def trattoria(uber):
    return await Restaurant(uber, 1).sign_in()


def error(answer):
    return answer.status_code, answer.json()["details"]["applicationError"]["code"]


async def test_a_token_opens_one_restaurant_for_four_hours(trattoria, uber, clock):
    held, other = await trattoria.held(), await Restaurant(uber, 4).sign_in()
    assert (await other.send("GET", held)).status_code == 404
    assert (await other.http.get(f"{LOCATIONS}/{trattoria.location}")).status_code == 404
    assert (await trattoria.send("GET", held, fieldSet="FULL")).status_code == 403
    clock.advance(hours=4)
    assert (await trattoria.http.get(LOCATIONS)).status_code == 401


@pytest.mark.parametrize(("number", "noon"), [(1, "16:00"), (4, "11:00"), (5, "17:00")])
async def test_a_restaurant_opens_at_its_own_noon_on_any_date(uber, number, noon):
    slots = await (await Restaurant(uber, number).sign_in()).slots("2031-07-07T08:00:00Z", 50)
    assert next(it["startDate"] for it in slots if it["status"] != "NON_WORKING_HOURS") == f"2031-07-07T{noon}:00.000Z"
    assert {it["status"] for it in slots} == {"AVAILABLE", "UNAVAILABLE", "NON_WORKING_HOURS"}


async def test_holds_block_tables_until_released_or_lapsed(trattoria, clock):
    start, first, second = await trattoria.free(), await trattoria.held(), await trattoria.held()
    assert error(await trattoria.hold(start)) == (428, "TIME_NOT_AVAILABLE")
    await trattoria.send("DELETE", first)
    assert await trattoria.free() == start
    clock.advance(minutes=10)
    assert (await trattoria.send("GET", second)).status_code == 404
    assert error(await trattoria.act("reserve", second, reservee=GUEST)) == (428, "CAN_NOT_BE_UPDATED")


async def test_a_revision_reserves_once_and_for_good(trattoria, clock):
    held = await trattoria.held()
    assert [(await trattoria.act("reserve", held, reservee=GUEST)).status_code for _ in range(2)] == [200, 409]
    clock.advance(minutes=11)
    assert (await trattoria.send("DELETE", held)).status_code == 428
    assert (await trattoria.read(held))["status"] == "RESERVED"


async def test_manual_approval_needs_a_full_name_and_email_and_takes_a_minute(uber, clock):
    maison = await Restaurant(uber, 2).sign_in()
    assert "validationError" in (await maison.book(lastName="Sample")).json()["details"]
    requested = await maison.booked(lastName="Sample", email="ada@example.com")
    clock.advance(seconds=60)
    seen = [(it["status"], it["revision"]) for it in (requested, await maison.read(requested))]
    assert seen == [("REQUESTED", "2"), ("RESERVED", "3")]


async def test_an_unpaid_reservation_lapses(uber, clock):
    sushi = await Restaurant(uber, 3).sign_in()
    assert "paymentPolicy" in (await sushi.http.get(LOCATIONS)).json()["reservationLocations"][0]["configuration"]
    unpaid = await sushi.booked()
    clock.advance(minutes=10)
    assert (unpaid["status"], (await sushi.send("GET", unpaid)).status_code) == ("PAYMENT_INFORMATION_PENDING", 404)


@pytest.mark.parametrize(("hours", "fee"), [(0, "0.00"), (40, "30.00")])
async def test_cancelling_needs_the_phone_and_costs_only_when_late(trattoria, uber, clock, hours, fee):
    booked = await trattoria.booked()
    clock.advance(hours=hours)
    await trattoria.sign_in()
    assert error(await trattoria.act("cancel", booked)) == (428, "PHONE_NUMBER_REQUIRED")
    assert error(await trattoria.act("cancel", booked, phone="+12025550100")) == (428, "PHONE_NUMBER_INCORRECT")
    assert (await trattoria.act("cancel", booked, phone=GUEST["phone"])).json()["reservation"]["status"] == "CANCELED"
    assert (await uber.ledger())[-1]["amount"] == fee
