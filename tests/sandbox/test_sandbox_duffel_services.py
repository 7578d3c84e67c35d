"""Seats, bags and loyalty accounts at the Duffel stand-in."""

from decimal import Decimal
from typing import Any

import httpx2
import pytest

from tests.sandbox.duffel_client import ADA, Duffel, Json, data, leg, payment, refusal

UNAVAILABLE = (422, "ancillary_service_not_available")
THERE_AND_BACK = [leg("JFK-ORD"), leg("ORD-JFK", "2027-02-15")]
BABY = ADA | {"given_name": "Bo", "born_on": "2026-01-01"}


async def free_seats(duffel: Duffel, offer: Json, flight: int = 0) -> dict[str, list[Json]]:
    [cabin] = data(await duffel.get("air/seat_maps", offer_id=offer["id"]))[flight]["cabins"]
    elements = [it for row in cabin["rows"] for section in row["sections"] for it in section["elements"]]
    return {it["designator"]: it["available_services"] for it in elements if it.get("available_services")}


async def order_with(duffel: Duffel, offer: Json, *services: Json, **changes: Any) -> httpx2.Response:
    total = sum(Decimal(it["total_amount"]) for it in (offer, *services))
    chosen = [{"id": it["id"], "quantity": 1} for it in services]
    return await duffel.order(offer, services=chosen, payments=[payment(str(total))], **changes)


async def test_a_seat_that_is_sold_is_gone_from_every_offer_until_its_order_is_cancelled(duffel: Duffel) -> None:
    mine, theirs = await duffel.offer(), await duffel.offer()
    number, [service] = (await free_seats(duffel, mine)).popitem()
    [same_seat] = (await free_seats(duffel, theirs))[number]
    order = data(await order_with(duffel, mine, service))
    assert refusal(await order_with(duffel, theirs, same_seat)) == UNAVAILABLE
    await duffel.cancel(await duffel.refund_quote(order))
    assert number in await free_seats(duffel, theirs)


async def test_one_scopes_faults_take_no_seat_from_another(duffel: Duffel) -> None:
    other, mine = Duffel(duffel.app, "other"), Duffel(duffel.app, "mine")
    offer = await other.offer()
    await other.arm("seats-go")
    before = await free_seats(other, offer)  # the first reading, which the fault spares
    assert {number[:2] for number in await free_seats(other, offer)} == {"21", "22"}
    assert (await free_seats(mine, await mine.offer())).keys() == before.keys()


async def test_a_passenger_takes_one_seat_and_a_seat_one_passenger(duffel: Duffel) -> None:
    offer = await duffel.offer(passengers=[{"type": "adult"}] * 2)
    both = [ADA | {"id": it["id"], "given_name": name} for it, name in zip(offer["passengers"], "AB", strict=True)]
    one, another, *_ = (await free_seats(duffel, offer)).values()
    assert refusal(await order_with(duffel, offer, one[0], one[1], passengers=both)) == UNAVAILABLE
    assert refusal(await order_with(duffel, offer, one[0], another[0], passengers=both)) == UNAVAILABLE
    assert (await order_with(duffel, offer, one[0], another[1], passengers=both)).status_code == 201


async def test_a_lap_infant_is_sold_no_seat_and_its_adult_no_exit_row(duffel: Duffel) -> None:
    offer = await duffel.offer(passengers=[{"type": "adult"}, {"age": 1}])
    adult, infant = (it["id"] for it in offer["passengers"])
    free = await free_seats(duffel, offer)
    assert {it["passenger_id"] for services in free.values() for it in services} == {adult}
    [by_the_exit] = next(services for number, services in free.items() if number.startswith("16"))
    both = [ADA | {"id": adult, "infant_passenger_id": infant}, BABY | {"id": infant}]
    assert refusal(await order_with(duffel, offer, by_the_exit, passengers=both)) == UNAVAILABLE


async def test_an_infant_with_a_seat_is_a_child_on_nobodys_lap(duffel: Duffel) -> None:
    offer = await duffel.offer(
        passengers=[{"type": "adult"}, {"age": 1, "fare_type": "contract_bulk_infant_with_seat"}]
    )
    both = [person | {"id": it["id"]} for person, it in zip((ADA, BABY), offer["passengers"], strict=True)]
    assert [it["type"] for it in data(await duffel.order(offer, passengers=both))["passengers"]] == ["adult", "child"]


@pytest.mark.parametrize(("route", "fare", "count"), [("BTS-ABV", "ZZ Flex", 0), ("LHR-DXB", "YY Flex", 1)])
async def test_some_flights_have_no_seat_map(duffel: Duffel, route: str, fare: str, count: int) -> None:
    offer = await duffel.offer(route, fare)
    assert len(data(await duffel.get("air/seat_maps", offer_id=offer["id"]))) == count


async def test_an_account_that_the_offer_does_not_support_is_ignored(duffel: Duffel) -> None:
    offer = await duffel.offer()
    accounts = [{"airline_iata_code": code, "account_number": "123456"} for code in ("LH", "BA")]
    member = ADA | {"id": offer["passengers"][0]["id"], "loyalty_programme_accounts": accounts}
    [shown] = data(await duffel.order(offer, passengers=[member]))["passengers"]
    assert shown["loyalty_programme_accounts"] == accounts[1:]


async def test_a_change_loses_the_seats_and_bags_of_its_own_slice(duffel: Duffel) -> None:
    found = await duffel.offer(fare="XX Basic", slices=THERE_AND_BACK, max_connections=0)
    offer = data(await duffel.get(f"air/offers/{found['id']}", return_available_services=True))
    seats = [(await free_seats(duffel, offer, flight)).popitem()[1][0] for flight in (0, 1)]
    order = data(await order_with(duffel, offer, *seats, *offer["available_services"]))
    slices = {"remove": [{"slice_id": order["slices"][0]["id"]}], "add": [leg("JFK-ORD", "2027-02-12")]}
    request = data(await duffel.post("air/order_change_requests", {"order_id": order["id"], "slices": slices}))
    selected = {"selected_order_change_offer": request["order_change_offers"][0]["id"]}
    change = data(await duffel.post("air/order_changes", selected))
    data(await duffel.post(f"air/order_changes/{change['id']}/actions/confirm", {"payment": payment("125.00")}))
    home = [order["slices"][1]["segments"][0]["id"]]
    left = [(it["type"], it["segment_ids"]) for it in (await duffel.reread(order))["services"]]
    assert (len(order["services"]), left) == (4, [("baggage", home), ("seat", home)])


async def test_three_slices_make_one_order(duffel: Duffel) -> None:
    order = await duffel.book(slices=[leg("JFK-LHR"), leg("LHR-FCO", "2027-02-14"), leg("FCO-JFK", "2027-02-18")])
    assert [piece["destination"]["iata_code"] for piece in order["slices"]] == ["LHR", "FCO", "JFK"]
