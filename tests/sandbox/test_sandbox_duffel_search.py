import re
from decimal import Decimal
from itertools import pairwise

import pytest

from tests.sandbox.conftest import Clock
from tests.sandbox.duffel_client import DAY, HEADERS, Duffel, Json, arrival, data, departure, leg, refusal


def seconds(duration: str) -> int:
    match = re.fullmatch(r"P(?:(\d+)D)?(?:T(?:(1?\d|2[0-3])H)?(?:(\d+)M)?)?", duration)
    assert match, duration
    return sum(int(count or 0) * unit for count, unit in zip(match.groups(), (86_400, 3600, 60), strict=True))


def segments(offer: Json) -> list[Json]:
    return [segment for piece in offer["slices"] for segment in piece["segments"]]


def flights(offers: list[Json]) -> set[tuple[str, str]]:
    return {(it["marketing_carrier_flight_number"], it["departing_at"]) for offer in offers for it in segments(offer)}


@pytest.mark.parametrize(
    ("header", "value", "expected"),
    [
        ("authorization", None, (401, "missing_authorization_header")),
        ("authorization", "Bearer duffel_test_other", (401, "access_token_not_found")),
        ("duffel-version", None, (400, "missing_version_header")),
        ("duffel-version", "v1", (400, "unsupported_version")),
    ],
)
async def test_every_call_needs_the_token_and_the_version(
    duffel: Duffel, header: str, value: str | None, expected: tuple[int, str]
) -> None:
    duffel.http.headers = {name: sent for name, sent in (HEADERS | {header: value}).items() if sent}
    response = await duffel.get("air/orders")
    assert refusal(response) == expected
    assert response.json()["meta"] == {"status": expected[0], "request_id": response.headers["x-request-id"]}


async def test_a_body_must_sit_under_data(duffel: Duffel) -> None:
    response = await duffel.http.post("/duffel/air/offer_requests/", json={"slices": [leg("JFK-LHR")]})
    assert refusal(response) == (400, "missing_data_param")


@pytest.mark.parametrize("path", ["air/nothing", "air/offers/off_0000missing00", "air/offers/x", "air/orders/ord_1"])
async def test_what_does_not_exist_is_not_found(duffel: Duffel, path: str) -> None:
    assert refusal(await duffel.get(path)) == (404, "not_found")


@pytest.mark.parametrize(
    ("changes", "pointer"),
    [
        ({"slices": []}, "/slices"),
        ({"slices": [leg("jfk-LHR")]}, "/slices/0/origin"),
        ({"slices": [leg("JFK-QQQ")]}, "/slices/0/destination"),
        ({"slices": [leg("LON-LHR")]}, "/slices/0/destination"),
        ({"slices": [leg("JFK-LHR", "2027-01-04")]}, "/slices/0/departure_date"),
        ({"slices": [leg("JFK-LHR"), leg("LHR-JFK", "2027-02-10")]}, "/slices/1/departure_date"),
        ({"passengers": [{"type": "adult", "age": 30}]}, "/passengers/0"),
        ({"passengers": [{"age": 1}]}, "/passengers"),
        ({"cabin_class": "steerage"}, "/cabin_class"),
        ({"currency": "EUR"}, "/currency"),
    ],
)
async def test_a_bad_search_is_told_which_field(duffel: Duffel, changes: Json, pointer: str) -> None:
    response = await duffel.search(**changes)
    error = response.json()["errors"][0]
    assert (response.status_code, error["type"], error["source"]["pointer"]) == (422, "validation_error", pointer)


@pytest.mark.parametrize("route", ["JFK-LHR", "LAX-SYD", "AKL-HNL", "LHR-SYD", "KTM-USH", "BOS-LGA", "TYO-NYC"])
@pytest.mark.parametrize("day", [DAY, "2027-03-14"])  # American clocks go forward on the second
async def test_local_times_agree_with_durations(duffel: Duffel, route: str, day: str) -> None:
    offers = await duffel.offers(route, day)
    assert 10 <= len(offers) <= 20
    for offer in offers:
        legs = segments(offer)
        assert legs[0]["departing_at"].startswith(day)
        assert all(arrival(it) - departure(it) == seconds(it["duration"]) for it in legs)
        assert all(arrival(first) + 3600 < departure(second) for first, second in pairwise(legs))
        assert arrival(legs[-1]) - departure(legs[0]) == seconds(offer["slices"][0]["duration"])


async def test_the_far_side_of_the_world_takes_a_connection_and_can_take_days(duffel: Duffel) -> None:
    assert await duffel.offers("LHR-SYD", max_connections=0) == []
    assert any(offer["slices"][0]["duration"].startswith("P1D") for offer in await duffel.offers("LHR-SYD"))


async def test_flights_repeat_between_searches_and_ids_do_not(duffel: Duffel) -> None:
    first, second = await duffel.offers(), await duffel.offers(cabin_class="business")
    assert flights(first) == flights(second) > flights(await duffel.offers(max_connections=0))
    assert not {offer["id"] for offer in first} & {offer["id"] for offer in second}


async def test_a_search_has_variety(duffel: Duffel) -> None:
    offers = await duffel.offers()
    assert {offer["slices"][0]["fare_brand_name"] for offer in offers} == {"Basic", "Standard", "Flex"}
    assert {len(segments(offer)) for offer in offers} == {1, 2}
    assert {len(offer["expires_at"].partition(".")[2].rstrip("Z")) for offer in offers} == {0, 3, 6}
    assert any(offer["conditions"]["refund_before_departure"] is None for offer in offers)
    assert any(segments(offer)[0]["arriving_at"].startswith("2027-02-12") for offer in offers)


async def test_one_airline_wants_passports_between_continents_and_is_not_the_cheapest(duffel: Duffel) -> None:
    offers = sorted(await duffel.offers(), key=lambda offer: Decimal(offer["total_amount"]))
    assert {it["owner"]["iata_code"] for it in offers if it["passenger_identity_documents_required"]} == {"YY"}
    assert not any(it["passenger_identity_documents_required"] for it in offers[:4] + await duffel.offers("JFK-LAX"))


async def test_a_city_is_flown_from_its_airports(duffel: Duffel) -> None:
    search = data(await duffel.search("NYC-LON"))
    assert (search["slices"][0]["destination_type"], search["slices"][0]["destination"]["time_zone"]) == ("city", None)
    assert {segments(offer)[-1]["destination"]["iata_code"] for offer in search["offers"]} == {"LGW", "LHR"}


async def test_no_flight_has_left_and_no_return_leaves_before_its_outbound_lands(duffel: Duffel, clock: Clock) -> None:
    offers = await duffel.offers(slices=[leg("JFK-BOS", "2027-01-05"), leg("BOS-JFK", "2027-01-05")])
    assert offers
    for out, back in map(segments, offers):
        assert clock().timestamp() < departure(out) < arrival(out) < departure(back)


async def test_a_departure_window_narrows_the_search(duffel: Duffel) -> None:
    offers = await duffel.offers(slices=[leg("JFK-LHR") | {"departure_time": {"from": "18:00", "to": "19:00"}}])
    assert {segments(offer)[0]["departing_at"][11:13] for offer in offers} == {"18"}
    assert data(await duffel.get(f"air/offers/{offers[0]['id']}")) == offers[0]


async def test_an_age_comes_back_as_a_type(duffel: Duffel) -> None:
    offer = await duffel.offer(passengers=[{"age": age} for age in (12, 11, 2, 1)])
    assert [it["type"] for it in offer["passengers"]] == ["adult", "child", "child", "infant_without_seat"]


async def test_offers_left_out_of_a_search_can_be_paged_in_order(duffel: Duffel) -> None:
    body = {"slices": [leg("JFK-LHR")], "passengers": [{"type": "adult"}]}
    search = data(await duffel.post("air/offer_requests", body, return_offers=False))
    asked = {"offer_request_id": search["id"], "sort": "total_amount", "limit": 10}
    first = (await duffel.get("air/offers", **asked)).json()
    second = (await duffel.get("air/offers", **asked, after=first["meta"]["after"])).json()
    prices = [Decimal(offer["total_amount"]) for offer in first["data"] + second["data"]]
    assert "offers" not in search
    assert (len(prices), prices, second["meta"]["after"]) == (16, sorted(prices), None)


async def test_an_offer_expires_and_is_later_forgotten(duffel: Duffel, clock: Clock) -> None:
    offer = await duffel.offer()
    clock.advance(minutes=30)
    assert refusal(await duffel.get(f"air/offers/{offer['id']}")) == (422, "offer_expired")
    assert refusal(await duffel.order(offer)) == (422, "offer_expired")
    clock.advance(hours=2)
    await duffel.search()
    assert refusal(await duffel.get(f"air/offers/{offer['id']}")) == (404, "not_found")


async def test_the_scripted_routes_shape_a_search(duffel: Duffel) -> None:
    assert await duffel.offers("PVD-RAI") == []
    assert refusal(await duffel.search("STN-LHR")) == (504, "gateway_timeout_error")
    assert not any(it["payment_requirements"]["requires_instant_payment"] for it in await duffel.offers("JFK-EWR"))
    assert {len(segments(offer)) for offer in await duffel.offers("LHR-DXB")} == {2}
    assert len(segments(await duffel.offer("DXB-AMS"))[0]["stops"]) == 1
    assert segments(await duffel.offer("BTS-MRU"))[0]["passengers"][0]["baggages"] == []


async def test_the_scripted_routes_shape_a_second_look(duffel: Duffel) -> None:
    gone, bare, creeping = [await duffel.offer(route) for route in ("LGW-LHR", "BTS-ABV", "LHR-STN")]
    assert refusal(await duffel.get(f"air/offers/{gone['id']}")) == (422, "offer_no_longer_available")
    assert (
        data(await duffel.get(f"air/offers/{bare['id']}", return_available_services=True))["available_services"] == []
    )
    reads = [data(await duffel.get(f"air/offers/{creeping['id']}")) for _ in range(2)]
    assert [Decimal(it["total_amount"]) - Decimal(creeping["total_amount"]) for it in reads] == [10, 20]
    assert refusal(await duffel.order(reads[0])) == (422, "payment_amount_does_not_match_order_amount")
    assert (await duffel.order(reads[1])).status_code == 201
