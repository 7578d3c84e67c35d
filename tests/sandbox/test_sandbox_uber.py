import pytest

WORK = {"x-uber-organizationuuid": "22222222-2222-4222-8222-222222222222"}


def refusal(response):
    assert response.json()["message"]
    return response.status_code, response.json()["code"]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"client_secret": "wrong"}, (401, "invalid_client")),
        ({"scope": "request"}, (400, "invalid_scope")),
        ({"grant_type": "password"}, (400, "unsupported_grant_type")),
        ({"audience": "uber"}, (400, "invalid_request")),
    ],
)
async def test_a_token_needs_exactly_the_right_form(uber, change, expected):
    assert refusal(await uber.token(**change)) == expected


async def test_the_hundred_and_first_token_revokes_the_oldest(uber):
    second = (await uber.token()).json()["access_token"]
    for _ in range(98):
        await uber.token()
    assert (await uber.get()).status_code == 200
    await uber.token()
    assert refusal(await uber.get()) == (401, "unauthorized")
    assert (await uber.with_headers({"authorization": f"Bearer {second}"}).get()).status_code == 200


async def test_a_token_expires_after_thirty_days(uber, clock):
    clock.advance(days=30)
    assert refusal(await uber.get()) == (401, "unauthorized")


@pytest.mark.parametrize(("header", "status"), [("authorization", 401), ("x-uber-organizationuuid", 403)])
async def test_every_call_needs_a_token_and_an_organisation(uber, header, status):
    trip, order = await uber.book(), await uber.order()
    del uber.http.headers[header]
    calls = uber.estimate(), uber.create(order), uber.get(), uber.get(trip), uber.get(f"{trip}/receipt")
    assert {(await call).status_code for call in (*calls, uber.cancel(trip))} == {status}


async def test_a_trip_is_visible_only_to_its_own_organisation(uber):
    trip, work = await uber.book(), uber.with_headers(WORK)
    assert await work.listed() == []
    assert refusal(await work.get(trip)) == refusal(await work.cancel(trip)) == (404, "not_found")
    assert await uber.scoped("another guest").listed() == [trip]


async def test_five_products_are_offered_and_uberx_is_cheapest(uber):
    offers = await uber.offers()
    seats = [(offer["product"]["display_name"], offer["product"]["capacity"]) for offer in offers]
    assert seats == [("UberX", 4), ("Comfort", 4), ("UberXL", 6), ("Black", 4), ("WAV", 4)]
    x, comfort, xl, black, wav = (offer["estimate_info"]["fare"]["value"] for offer in offers)
    assert 65 < x < 75
    assert x < wav < comfort < xl < black
    assert offers[0]["estimate_info"]["trip"]["duration_estimate"] == 50 * 60


async def test_estimates_keep_their_price_but_not_their_fare_id(uber, clock):
    first = (await uber.offers())[0]["estimate_info"]["fare"]
    clock.advance(hours=7)
    second = (await uber.offers())[0]["estimate_info"]["fare"]
    assert first["value"] == second["value"]
    assert first["fare_id"] != second["fare_id"]
    assert second["expires_at"] == clock.now.timestamp() + 120


async def test_a_fare_expires_after_two_minutes(uber, clock):
    order = await uber.order()
    clock.advance(seconds=119)
    assert (await uber.create(order)).status_code == 200
    clock.advance(seconds=1)
    await uber.estimate()
    assert refusal(await uber.create(order)) == (409, "fare_expired")


async def test_a_long_expired_fare_is_forgotten(uber, clock):
    order = await uber.order()
    clock.advance(hours=2)
    await uber.estimate()
    assert refusal(await uber.create(order)) == (422, "invalid_fare_id")


async def test_a_fare_is_for_one_product_route_and_time(uber, clock):
    order = await uber.order()
    for change in (
        {"product_id": (await uber.offers())[1]["product"]["product_id"]},
        {"dropoff": order["dropoff"] | {"latitude": 40.65}},
        {"scheduling": {"pickup_time": clock.ms_in(hours=1)}},
    ):
        assert refusal(await uber.create(order | change)) == (422, "invalid_fare_id")


@pytest.mark.parametrize(
    "change",
    [
        {"tip": 5},
        {"product_id": "UberX"},
        {"call_enabled": "yes"},
        {"expense_memo": "m" * 65},
        {"pickup": {"latitude": "40.7549", "longitude": -73.984, "address": "Midtown"}},
        {"guest": {"first_name": "Ada", "last_name": "Sample", "phone_number": "(202) 555-0143"}},
        {"guest": {"first_name": "Ada", "phone_number": "+12025550143"}},
    ],
)
async def test_a_malformed_order_books_nothing(uber, change):
    assert refusal(await uber.create(await uber.order() | change)) == (400, "validation_failed")
    assert await uber.listed() == []


async def test_a_pickup_time_is_in_milliseconds_from_five_minutes_to_thirty_days_ahead(uber, clock):
    for good in (clock.ms_in(minutes=5), clock.ms_in(days=30)):
        assert (await uber.estimate(scheduling={"pickup_time": good})).status_code == 200
    for bad in (clock.ms_in(seconds=299), clock.ms_in(days=30, seconds=1), clock.ms_in(hours=1) // 1000):
        assert refusal(await uber.estimate(scheduling={"pickup_time": bad})) == (400, "validation_failed")


async def test_a_trip_must_go_somewhere_but_not_too_far(uber):
    midtown, chicago = {"latitude": 40.7549, "longitude": -73.984}, {"latitude": 41.88, "longitude": -87.63}
    assert refusal(await uber.estimate(dropoff=midtown)) == (422, "same_pickup_dropoff")
    assert refusal(await uber.estimate(dropoff=chicago)) == (400, "distance_exceeded")


async def test_the_same_order_twice_makes_two_trips(uber):
    order = await uber.order()
    await uber.create(order)
    await uber.create(order)
    assert len(set(await uber.listed())) == 2


async def test_a_ride_runs_its_course_by_the_clock(uber, clock):
    trip, seen = await uber.book(), {}
    for second in range(120):
        view = (await uber.get(trip)).json()
        seen.setdefault(view["status"], (second, view))
        clock.advance(seconds=1)
    starts = {status: second for status, (second, _) in seen.items()}
    assert starts == {"processing": 0, "accepted": 4, "arriving": 35, "in_progress": 55, "completed": 115}
    assert seen["processing"][1]["driver"] is None
    accepted = seen["accepted"][1]
    assert (accepted["driver"]["name"], accepted["vehicle"]["license_plate"]) == ("Sam Sample", "DEMO001")
    assert (accepted["pickup"]["eta"], accepted["pickup"]["timezone"]) == (1, "America/New_York")
    assert seen["completed"][1]["client_fare"] == f"${await uber.price():.2f}"


async def test_a_scheduled_ride_reaches_the_pickup_on_time(uber, clock):
    trip = await uber.book(scheduling={"pickup_time": clock.ms_in(hours=1)})
    clock.advance(minutes=59)
    assert (await uber.status(trip), await uber.listed()) == ("scheduled", [trip])
    clock.advance(seconds=59)
    assert await uber.status(trip) == "accepted"
    clock.advance(seconds=1)
    assert await uber.status(trip) == "arriving"


@pytest.mark.parametrize(("minutes", "kind"), [(119, "SCHEDULED"), (120, "RESERVE")])
async def test_a_ride_two_hours_ahead_is_a_reservation(uber, clock, minutes, kind):
    product = (await uber.offers(scheduling={"pickup_time": clock.ms_in(minutes=minutes)}))[0]["product"]
    assert product["advance_booking_type"] == kind
    assert ("reserve_info" in product) == (kind == "RESERVE")


@pytest.mark.parametrize(("waited", "fee"), [(120, "$0.00"), (121, "$5.00")])
async def test_a_reservation_is_free_to_cancel_until_an_hour_before(uber, clock, waited, fee):
    trip = await uber.book(scheduling={"pickup_time": clock.ms_in(minutes=180)})
    clock.advance(minutes=waited)
    assert (await uber.cancel(trip)).status_code == 204
    assert (await uber.status(trip), await uber.charged(trip)) == ("rider_canceled", fee)


@pytest.mark.parametrize(("waited", "fee"), [(124, "$0.00"), (125, "$5.00")])
async def test_the_grace_period_counts_from_acceptance(uber, clock, waited, fee):
    await uber.arm("late-driver")
    trip = await uber.book()
    clock.advance(seconds=waited)
    await uber.cancel(trip)
    assert await uber.charged(trip) == fee


async def test_a_ride_in_progress_or_ended_cannot_be_cancelled(uber, clock):
    ridden, cancelled = await uber.book(), await uber.book()
    await uber.cancel(cancelled)
    assert refusal(await uber.cancel(cancelled)) == (400, "validation_failed")
    for reason in ("in progress", "already ended"):
        clock.advance(seconds=60)
        assert reason in (await uber.cancel(ridden)).json()["message"]
    assert (await uber.status(ridden), await uber.status(cancelled)) == ("completed", "rider_canceled")


async def test_a_receipt_comes_only_once_the_trip_has_ended(uber, clock):
    trip = await uber.book()
    assert refusal(await uber.get(f"{trip}/receipt")) == (404, "not_found")
    clock.advance(minutes=2)
    assert await uber.charged(trip) == f"${await uber.price():.2f}"


async def test_lists_part_active_from_past_and_page_newest_first(uber, clock):
    past = [await uber.book() for _ in range(3)]
    clock.advance(minutes=5)
    active = await uber.book()
    (row,) = (await uber.get()).json()["trips"]
    assert (row["request_id"], row["expense_memo"], row["request_time"]) == (active, "attempt-1", clock.ms_in())
    first = (await uber.get(trip_status="PAST", limit=2)).json()
    second = (await uber.get(trip_status="PAST", limit=2, start_key=first["next_key"])).json()
    assert [trip["request_id"] for trip in first["trips"] + second["trips"]] == past[::-1]
    assert second["next_key"] is None


@pytest.mark.parametrize("params", [{"trip_status": "active"}, {"limit": 0}, {"start_key": "x"}, {"page": 2}])
async def test_a_list_refuses_bad_parameters(uber, params):
    assert refusal(await uber.get(**params)) == (400, "validation_failed")
