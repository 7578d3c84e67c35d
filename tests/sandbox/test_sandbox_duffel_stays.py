from decimal import Decimal

import pytest

from tests.sandbox.conftest import Clock
from tests.sandbox.duffel_client import DAY, STAY, Duffel, Json, data, refusal


@pytest.mark.parametrize("point", [(51.5072, -0.1276), (-16.8, 180), (90, 0)])
async def test_the_same_six_hotels_are_near_any_point(duffel: Duffel, point: tuple[float, float]) -> None:
    location = {"radius": 1, "geographic_coordinates": {"latitude": point[0], "longitude": point[1]}}
    first, second = await duffel.hotels(location=location), await duffel.hotels(location=location)
    assert len({result["accommodation"]["id"] for result in first}) == 6
    assert [result["accommodation"] for result in first] == [result["accommodation"] for result in second]


async def test_one_hotel_gives_orders_to_assistants_and_is_not_the_cheapest(duffel: Duffel) -> None:
    results = sorted(await duffel.hotels(), key=lambda result: Decimal(result["cheapest_rate_total_amount"]))
    bossy = ["spending limit" in result["accommodation"]["description"] for result in results]
    assert (sum(bossy), bossy[0]) == (1, False)


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"check_in_date": "2027-01-04"}, "check_in_date"),
        ({"check_out_date": DAY}, "check_out_date"),
        ({"rooms": 2}, "guests"),
        ({"guests": [{"type": "adult"}, {"type": "child"}]}, "guests"),
        ({"location": "London"}, "location"),
    ],
)
async def test_a_bad_search_is_told_which_field(duffel: Duffel, changes: Json, field: str) -> None:
    response = await duffel.post("stays/search", STAY | changes)
    assert (response.status_code, response.json()["errors"][0]["source"]["field"]) == (422, field)


async def test_rates_differ_in_refunds_board_and_what_is_due_at_the_hotel(duffel: Duffel) -> None:
    rates = [rate for result in await duffel.hotels() for rate in await duffel.rates(result)]
    assert {len(rate["cancellation_timeline"]) for rate in rates} == {0, 2}
    assert {rate["board_type"] for rate in rates} == {"room_only", "breakfast", "half_board"}
    assert {rate["due_at_accommodation_amount"] for rate in rates} > {None, "0.00"}


async def test_a_search_can_ask_for_free_cancellation(duffel: Duffel) -> None:
    rates = await duffel.rates((await duffel.hotels(free_cancellation_only=True))[0])
    assert {rate["cancellation_timeline"][0]["refund_amount"] == rate["total_amount"] for rate in rates} == {True}


async def test_a_quote_carries_only_the_chosen_room_and_rate(duffel: Duffel) -> None:
    rate = await duffel.refundable_rate()
    quote = await duffel.quote(rate)
    assert [room["rates"] for room in quote["accommodation"]["rooms"]] == [[rate]]
    assert quote["total_amount"] == rate["total_amount"]
    assert data(await duffel.get(f"stays/quotes/{quote['id']}")) == quote


async def test_a_search_and_its_quotes_expire_together(duffel: Duffel, clock: Clock) -> None:
    result, quote = (await duffel.hotels())[0], await duffel.quote()
    clock.advance(minutes=30)
    rates = await duffel.post(f"stays/search_results/{result['id']}/actions/fetch_all_rates")
    assert refusal(rates) == (422, "result_no_longer_available")
    assert refusal(await duffel.stay(quote)) == (422, "rate_unavailable")


async def test_a_quote_books_once_and_its_booking_outlives_it(duffel: Duffel, clock: Clock) -> None:
    quote = await duffel.quote()
    booking = data(await duffel.stay(quote, metadata={"attempt": "a-1"}))
    assert (booking["status"], booking["metadata"]) == ("confirmed", {"attempt": "a-1"})
    assert refusal(await duffel.stay(quote)) == (422, "booking_already_confirmed")
    clock.advance(days=1)
    await duffel.stay()
    after = (await duffel.get("stays/bookings", limit=1)).json()["meta"]["after"]
    assert data(await duffel.get("stays/bookings", after=after)) == [booking]


@pytest.mark.parametrize(("days_later", "share"), [(0, 1), (36, Decimal("0.5"))])
async def test_cancelling_is_immediate_and_refunds_by_the_timeline(
    duffel: Duffel, clock: Clock, days_later: int, share: Decimal
) -> None:
    path = f"stays/bookings/{data(await duffel.stay())['id']}"
    clock.advance(days=days_later)
    assert data(await duffel.post(f"{path}/actions/cancel")) == data(await duffel.get(path))
    assert data(await duffel.get(path))["status"] == "cancelled"
    assert refusal(await duffel.post(f"{path}/actions/cancel")) == (422, "already_cancelled")
    (paid,), (refunded,), _ = await duffel.ledger("amount")
    assert Decimal(refunded) == pytest.approx(Decimal(paid) * share, abs=Decimal("0.01"))


async def test_an_account_without_stays_is_refused_in_plain_text(duffel: Duffel) -> None:
    await duffel.arm("no-stays")
    response = await duffel.post("stays/search", STAY)
    assert (response.status_code, response.headers["content-type"].split(";")[0]) == (403, "text/plain")
