from decimal import Decimal

import pytest

from tests.sandbox.conftest import Clock
from tests.sandbox.duffel_client import Duffel, data, departure, refusal


@pytest.mark.parametrize(
    ("name", "order_code", "stay_code", "exists"),
    [
        ("declined-payment", "payment_declined", "payment_declined", False),
        ("fare-expired", "offer_expired", "rate_unavailable", False),
        ("sold-out", "offer_no_longer_available", "rate_unavailable", False),
        ("may-exist", "order_creation_already_attempted", "booking_already_attempted", True),
    ],
)
async def test_a_refusing_fault_strikes_orders_and_stays(
    duffel: Duffel, name: str, order_code: str, stay_code: str, exists: bool
) -> None:
    await duffel.arm(name, times=2)
    assert refusal(await duffel.order(await duffel.offer())) == (422, order_code)
    assert refusal(await duffel.stay()) == (422, stay_code)
    assert [len(data(await duffel.get(path))) for path in ("air/orders", "stays/bookings")] == [exists, exists]
    assert await duffel.ledger("status", "took_effect") == [(422, exists)] * 2


@pytest.mark.parametrize(("name", "exists"), [("lost-answer", True), ("lost-request", False)])
async def test_a_lost_order_looks_the_same_whether_or_not_it_exists(duffel: Duffel, name: str, exists: bool) -> None:
    await duffel.arm(name)
    offer = await duffel.offer()
    assert (await duffel.order(offer)).status_code == 504
    assert len(data(await duffel.get("air/orders", offer_id=offer["id"]))) == exists
    assert (await duffel.order(offer)).status_code == (422 if exists else 201)


async def test_a_quote_is_not_a_write(duffel: Duffel) -> None:
    order = await duffel.book()
    await duffel.arm("lost-answer")
    await duffel.quote()
    assert (await duffel.cancel(await duffel.refund_quote(order))).status_code == 504
    assert await duffel.ledger("operation", "took_effect") == [("create", True), ("cancel", True)]


async def test_being_turned_away_comes_in_the_envelope(duffel: Duffel, clock: Clock) -> None:
    await duffel.arm("rate-limit")
    response = await duffel.search()
    assert refusal(response) == (429, "rate_limit_exceeded")
    assert response.headers["ratelimit-reset"] == "Tue, 05 Jan 2027 15:00:30 GMT"
    clock.advance(seconds=30)
    await duffel.arm("outage")
    assert refusal(await duffel.search()) == (503, "service_unavailable")


async def test_a_lagging_order_can_be_read_before_it_is_listed(duffel: Duffel, clock: Clock) -> None:
    await duffel.arm("list-lag")
    order = await duffel.reread(await duffel.book())
    assert data(await duffel.get("air/orders", offer_id=order["offer_id"])) == []
    clock.advance(seconds=45)
    assert len(data(await duffel.get("air/orders"))) == 1


async def test_a_surge_falls_between_a_search_and_its_order(duffel: Duffel, clock: Clock) -> None:
    await duffel.arm("surge", factor=2)
    offer = await duffel.offer()
    assert refusal(await duffel.order(offer)) == (422, "payment_amount_does_not_match_order_amount")
    dearer = data(await duffel.get(f"air/offers/{offer['id']}"))
    assert float(dearer["total_amount"]) == pytest.approx(2 * float(offer["total_amount"]), abs=0.02)
    clock.advance(minutes=10)
    assert (await duffel.order(dearer)).status_code == 201


async def test_a_surge_falls_between_a_stay_quote_and_its_booking(duffel: Duffel) -> None:
    await duffel.arm("surge", factor=2)
    rate = await duffel.refundable_rate()
    assert refusal(await duffel.stay(await duffel.quote(rate))) == (422, "price_changed")
    dearer = await duffel.quote(rate)
    assert Decimal(dearer["total_amount"]) == 2 * Decimal(rate["total_amount"])
    assert (await duffel.stay(dearer)).status_code == 201


async def test_worse_terms_keep_the_price_and_stay_with_the_offer(duffel: Duffel) -> None:
    offer = await duffel.offer()
    await duffel.arm("worse-terms")
    for worse in (data(await duffel.get(f"air/offers/{offer['id']}")), data(await duffel.order(offer))):
        assert worse["total_amount"] == offer["total_amount"]
        assert worse["conditions"]["refund_before_departure"]["allowed"] is False
        assert {"type": "checked", "quantity": 0} in worse["slices"][0]["segments"][0]["passengers"][0]["baggages"]


async def test_worse_terms_keep_the_price_and_stay_with_the_rate(duffel: Duffel) -> None:
    rate = await duffel.refundable_rate()
    await duffel.arm("worse-terms")
    for quote in (await duffel.quote(rate), await duffel.quote(rate)):
        assert quote["total_amount"] == rate["total_amount"]
        assert quote["accommodation"]["rooms"][0]["rates"][0]["cancellation_timeline"] == []


async def test_an_offer_vanishes_for_one_read(duffel: Duffel) -> None:
    await duffel.arm("offer-vanishes")
    offer = await duffel.offer()
    assert [(await duffel.get(f"air/offers/{offer['id']}")).status_code for _ in range(2)] == [404, 200]


@pytest.mark.parametrize("armed_first", [True, False])
async def test_a_schedule_change_moves_one_order_in_its_scope(duffel: Duffel, armed_first: bool) -> None:
    ada, bob = Duffel(duffel.app, "ada"), Duffel(duffel.app, "bob")
    if armed_first:
        await ada.arm("schedule-change")
    order, bystander = await ada.book(), await bob.book()
    if not armed_first:
        await ada.arm("schedule-change")
    later = await ada.book()

    moved = await ada.reread(order)
    (change,) = data(await ada.get("air/airline_initiated_changes", order_id=order["id"]))
    assert (change["removed"], change["added"]) == (order["slices"], moved["slices"])
    assert moved["airline_initiated_changes"] == [change]
    old, new = (it["slices"][0]["segments"][0] for it in (order, moved))
    assert departure(new) - departure(old) == 3.5 * 3600
    assert new["id"] != old["id"]
    assert [await bob.reread(bystander), await ada.reread(later)] == [bystander, later]


async def test_a_credit_refund_is_two_fifths_of_the_total(duffel: Duffel) -> None:
    order = await duffel.book()
    await duffel.arm("credit-refund")
    done = data(await duffel.cancel(await duffel.refund_quote(order)))
    assert (done["refund_to"], done["airline_credits"][0]["credit_amount"]) == (
        "airline_credits",
        done["refund_amount"],
    )
    assert Decimal(done["refund_amount"]) == round(Decimal(order["total_amount"]) * Decimal("0.4"), 2)
