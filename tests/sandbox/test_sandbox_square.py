import pytest

from tests import square_spec
from tests.sandbox.visit_clients import Seller


@pytest.fixture
def salon(uber):
    return Seller(uber, "salon")


@pytest.fixture
def plumber(uber):
    return Seller(uber, "plumber")


def error(answer):
    (first,) = answer.json()["errors"]
    return answer.status_code, first["code"], first.get("field")


async def test_a_seller_sees_only_their_own_bookings(salon, plumber, uber):
    booking = await salon.booked()
    assert (await plumber.send("GET", f"bookings/{booking['id']}")).status_code == 404
    assert (await Seller(uber, "nobody").send("GET", "locations")).status_code == 401


async def test_availability_spans_a_day_to_32_days(salon):
    for until in ("2027-01-07T23:59:59Z", "2027-02-08T00:00:01Z"):
        assert error(await salon.search(until=until))[1] == "INVALID_TIME_RANGE"


async def test_a_booked_time_is_gone_until_it_is_cancelled(salon):
    before, order = await salon.slots(service="SV_COLOR"), await salon.order(service="SV_COLOR")
    booking = (await salon.create(order)).json()["booking"]
    assert (booking["status"], booking["version"]) == ("ACCEPTED", 0)
    assert before[0] not in await salon.slots(service="SV_COLOR")
    assert error(await salon.create(order)) == (400, "BAD_REQUEST", "start_at")
    await salon.cancel(booking)
    assert await salon.slots(service="SV_COLOR") == before


@pytest.mark.parametrize("when", ["2027-01-10T15:00:00Z", "2027-01-07T15:10:00Z", "2027-01-04T15:00:00Z"])
async def test_a_closed_misaligned_or_past_time_is_refused(salon, when):
    assert error(await salon.create(await salon.order() | {"start_at": when}))[2] == "start_at"


async def test_a_key_replays_its_first_answer_and_only_for_the_same_body(salon, uber):
    order = await salon.order()
    first = (await salon.create(order, "key")).json()
    await salon.cancel(first["booking"])
    assert (await salon.create(order, "key")).json() == first
    assert error(await salon.create(order | {"customer_note": "Hi"}, "key"))[1] == "IDEMPOTENCY_KEY_REUSED"
    assert [it["amount"] for it in await uber.ledger() if it["operation"] == "create"] == ["55.00", None, None]


async def test_the_plumber_needs_an_address_and_accepts_after_a_minute(plumber, clock):
    assert error(await plumber.create(await plumber.order() | {"address": None}))[2] == "address"
    pending = await plumber.booked()
    assert (pending["status"], (await plumber.cancel(pending)).status_code) == ("PENDING", 400)
    clock.advance(seconds=60)
    accepted = await plumber.read(pending)
    assert (accepted["status"], (await plumber.cancel(pending)).status_code) == ("ACCEPTED", 409)
    assert (await plumber.cancel(accepted)).json()["booking"]["status"] == "CANCELLED_BY_CUSTOMER"


@pytest.mark.parametrize(("hours", "fee"), [(0, "0.00"), (40, "25.00")])
async def test_only_a_late_cancellation_costs(salon, uber, clock, hours, fee):
    booking = await salon.booked()
    clock.advance(hours=hours)
    await salon.cancel(booking)
    assert (await uber.ledger())[-1]["amount"] == fee


async def test_every_kind_of_answer_fits_the_specification(salon, plumber, uber, clock):
    await uber.arm("declined")
    for seller in (salon, plumber):
        for path in ("locations", "bookings/business-booking-profile"):
            (await seller.send("GET", path)).raise_for_status()
        await seller.send("POST", "catalog/search-catalog-items", {"product_types": ["APPOINTMENTS_SERVICE"]})
        first, second = await seller.booked(), await seller.booked()
        clock.advance(seconds=60)
        await seller.cancel(second | {"version": 9})
        await seller.cancel(await seller.read(first))
        cursor = (await seller.send("GET", "bookings", limit=1)).json()["cursor"]
        assert len((await seller.send("GET", "bookings", cursor=cursor)).json()["bookings"]) == 1
        await seller.send("GET", "bookings/none")
    for fault in ("rate-limit", "outage"):
        await uber.arm(fault)
        await salon.send("GET", "locations")

    answers = salon.answers + plumber.answers
    assert {answer.status_code for answer in answers} == {200, 400, 404, 409, 429, 503}
    for answer in answers:
        square_spec.check(answer)


@pytest.mark.parametrize("body", [{}, {"booking": {"price": 1}}, {"booking": {"appointment_segments": [{}]}}])
def test_a_request_outside_the_specification_fails_the_check(body):
    with pytest.raises(AssertionError, match="specification"):
        square_spec.check_request("POST", "/v2/bookings", body=body)


@pytest.mark.parametrize(("status", "body"), [(200, {"booking": {"status": "DONE"}}), (400, {}), (201, {})])
def test_an_answer_outside_the_specification_fails_the_check(status, body):
    with pytest.raises(AssertionError, match="specification"):
        square_spec.check_response("GET", "/v2/bookings/1", status, body)
