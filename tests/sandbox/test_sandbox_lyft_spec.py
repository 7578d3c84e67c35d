"""Lyft's own specification as a judge that we did not write."""

import pytest

from tests import lyft_spec
from tests.sandbox.lyft_client import HERE, JOURNEY, ORDER


async def test_every_kind_of_answer_fits_the_specification(lyft, uber, clock):
    await lyft.get("eta", **HERE)
    await lyft.get("ridetypes", **HERE)
    for fault in ("slow", "driver-cancels", "no-driver-found"):
        await uber.arm(fault, seconds=0)
        ride = await lyft.book()
        for seconds in (0, 4, 31, 20, 60):
            clock.advance(seconds=seconds)
            await lyft.ride(ride)
            await lyft.get(f"rides/{ride}/receipt")
    for fault in ("declined-payment", "no-cars", "surge"):
        await uber.arm(fault)
        await lyft.cost()
        await lyft.create()
    await uber.arm("late-driver")
    ride = await lyft.book(cost_token=(await lyft.cost())["cost_token"])
    clock.advance(minutes=3)
    await lyft.history(limit=50)
    for token in (None, "made-up", (await lyft.ride(ride))["cancellation_price"]["token"], None):
        await lyft.cancel(ride, token)
    await lyft.charged(ride)
    await uber.arm("outage")
    await lyft.history()

    assert {answer.status_code for answer in lyft.answers} == {200, 201, 204, 302, 400, 403, 404, 409, 503}
    for answer in lyft.answers:
        lyft_spec.check(answer)


@pytest.mark.parametrize(
    ("method", "path", "query", "body"),
    [
        ("GET", "/v1/cost", JOURNEY | {"seats": "2"}, None),
        ("GET", "/v1/cost", JOURNEY | {"start_lat": "north"}, None),
        ("GET", "/v1/cost", JOURNEY, {}),
        ("GET", "/v1/rides", {}, None),
        ("GET", "/v1/rides", {"start_time": "2027-01-01T00:00:00"}, None),
        ("GET", "/v1/rides", {"start_time": "2027-01-01T00:00:00Z", "limit": "51"}, None),
        ("POST", "/v1/rides", {}, None),
        ("POST", "/v1/rides", {}, ORDER | {"pickup_time": 1}),
        ("POST", "/v1/rides", {}, ORDER | {"cost_token": None}),
        ("POST", "/v1/rides", {}, ORDER | {"origin": HERE | {"name": "Home"}}),
        ("POST", "/v1/rides", {}, ORDER | {"origin": {"address": "Midtown"}}),
        ("DELETE", "/v1/rides/1", {}, None),
    ],
)
def test_a_request_outside_the_specification_fails_the_check(method, path, query, body):
    with pytest.raises(AssertionError, match="specification"):
        lyft_spec.check_request(method, path, query, body)


@pytest.mark.parametrize(("status", "body"), [(200, {"status": "lost"}), (200, {"fare": 1}), (418, {})])
def test_an_answer_outside_the_specification_fails_the_check(status, body):
    with pytest.raises(AssertionError, match="specification"):
        lyft_spec.check_response("GET", "/v1/rides/1", status, body)
