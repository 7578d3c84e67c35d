"""The LiteAPI stand-in, called as its OpenAPI files describe."""

import httpx2
import pytest

from sayso.sandbox import create_app
from tests import liteapi_spec

SEARCH = {
    "checkin": "2027-02-01",
    "checkout": "2027-02-03",
    "occupancies": [{"adults": 2}],
    "currency": "USD",
    "guestNationality": "US",
    "latitude": 42.36,
    "longitude": -71.06,
}
ADA = {"firstName": "Ada", "lastName": "Sample", "email": "ada@example.com", "phone": "+12025550143"}


@pytest.fixture
def api(clock):
    """A client that checks every answer against the specification."""

    async def check(response):
        await response.aread()
        if "/liteapi/" in (path := response.request.url.path):
            body = response.json() if response.content else None
            liteapi_spec.check_response(response.request.method, path, response.status_code, body)

    return httpx2.AsyncClient(
        transport=httpx2.ASGITransport(create_app(None, clock)),
        base_url="http://sandbox/liteapi/v3.0",
        headers={"X-API-Key": "sand_sandbox"},
        event_hooks={"response": [check]},
    )


async def offers(api, **changes):
    return (await api.post("/hotels/rates", json=SEARCH | changes)).json()["data"][0]["roomTypes"]


async def prebook(api, offer):
    return await api.post("/rates/prebook", json={"offerId": offer["offerId"], "usePaymentSdk": False})


async def order(api):
    prebooked = (await prebook(api, (await offers(api))[0])).json()["data"]
    guests = [ADA | {"occupancyNumber": 1}]
    return {"prebookId": prebooked["prebookId"], "holder": ADA, "guests": guests, "payment": {"method": "WALLET"}}


async def arm(api, fault):
    (await api.post("http://sandbox/control/faults", json={"name": fault})).raise_for_status()


async def took_effect(api):
    return [it["took_effect"] for it in (await api.get("http://sandbox/control/ledger")).json()["writes"]]


def refusal(response):
    return response.status_code, response.json()["error"]["code"]


@pytest.mark.parametrize(
    "changes",
    [
        {"guestNationality": "American"},
        {"checkout": "2027-02-01"},
        {"checkin": "2027-01-01"},
        {"occupancies": [{"adults": 0, "children": [4]}]},
        {"longitude": None},
        {"guest_nationality": "US"},
    ],
)
async def test_a_bad_search_is_refused(api, changes):
    assert refusal(await api.post("/hotels/rates", json=SEARCH | changes)) == (400, 4002)


async def test_a_wrong_key_is_refused_and_nothing_found_has_no_body(api):
    assert refusal(await api.post("/hotels/rates", json=SEARCH, headers={"X-API-Key": "sand_other"})) == (401, 401)
    assert (await api.post("/hotels/rates", json=SEARCH | {"hotelName": "Ritz"})).status_code == 204
    assert (await api.get("/bookings/none")).status_code == 204


async def test_an_offer_must_be_its_own_and_fresh(api, clock):
    offer = (await offers(api))[0]
    assert refusal(await prebook(api, {"offerId": "made-up"})) == (400, 4002)
    clock.advance(minutes=30)
    assert refusal(await prebook(api, offer)) == (408, 4040)


async def test_a_substitute_is_flagged_and_stays_the_same(api):
    offer = (await offers(api))[0]
    await arm(api, "other-room")
    first, second = [(await prebook(api, offer)).json()["data"] for _ in range(2)]
    assert (first["boardChanged"], first["priceDifferencePercent"] > 0) == (True, True)
    assert first["roomTypes"] == second["roomTypes"]


async def test_a_prebook_books_again_unless_the_client_reference_repeats(api):
    body = await order(api)
    answers = [await api.post("/rates/book", json=body | {"clientReference": it}) for it in ("a", "b", "a")]
    assert (refusal(answers[2]), await took_effect(api)) == ((400, 4005), [True, True, False])
    (listed,) = (await api.get("/bookings", params={"clientReference": "b"})).json()["data"]
    assert listed["bookingId"] == answers[1].json()["data"]["bookingId"]


async def test_each_room_needs_its_guest(api):
    assert refusal(await api.post("/rates/book", json=await order(api) | {"guests": []})) == (400, 4002)


@pytest.mark.parametrize(
    ("fault", "code", "books"),
    [("may-exist", 2014, True), ("sold-out", 2013, False), ("declined-payment", 5000, False)],
)
async def test_a_400_does_not_say_whether_there_is_a_booking(api, fault, code, books):
    body = await order(api)
    await arm(api, fault)
    assert (refusal(await api.post("/rates/book", json=body)), await took_effect(api)) == ((400, code), [books])


async def test_a_booking_is_cancelled_once(api):
    booking = (await api.post("/rates/book", json=await order(api))).json()["data"]
    first, second = [await api.put(f"/bookings/{booking['bookingId']}") for _ in range(2)]
    outcome = first.json()["data"]
    assert (outcome["status"], outcome["cancellation_fee"]) == ("CANCELLED_WITH_CHARGES", booking["price"])
    assert second.status_code == 304
