from decimal import Decimal
from pathlib import Path

import pytest

from sayso.sandbox import create_app
from tests.sandbox.conftest import Clock
from tests.sandbox.duffel_client import ADA, Duffel, Json, data, leg, payment, refusal

INCOMPATIBLE = "order_passengers_incompatible_with_offer"


async def change_offers(duffel: Duffel, order: Json, day: str) -> list[Json]:
    slices = {"remove": [{"slice_id": order["slices"][0]["id"]}], "add": [leg("JFK-LHR", day)]}
    request = data(await duffel.post("air/order_change_requests", {"order_id": order["id"], "slices": slices}))
    assert data(await duffel.get(f"air/order_change_requests/{request['id']}")) == request
    return list(data(await duffel.get("air/order_change_offers", order_change_request_id=request["id"])))


async def test_an_order_holds_what_was_offered_and_is_in_the_ledger(duffel: Duffel) -> None:
    offer = await duffel.offer()
    order = data(await duffel.order(offer, metadata={"attempt": "a-1"}))
    assert await duffel.reread(order) == order
    assert (order["offer_id"], order["metadata"]) == (offer["id"], {"attempt": "a-1"})
    assert (order["conditions"], order["available_actions"]) == (offer["conditions"], ["cancel", "change"])
    assert await duffel.ledger("provider", "operation", "status", "took_effect", "id", "amount") == [
        ("duffel", "create", 201, True, order["id"], offer["total_amount"])
    ]


async def test_one_search_yields_one_order_and_a_new_search_another(duffel: Duffel) -> None:
    first, second, *_ = await duffel.offers()
    await duffel.order(first)
    assert refusal(await duffel.order(second)) == (422, "offer_request_already_booked")
    assert (await duffel.order((await duffel.offers())[0])).status_code == 201


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"payments": [payment("1.00")]}, "payment_amount_does_not_match_order_amount"),
        ({"payments": [payment("1.00") | {"currency": "GBP"}]}, "payment_currency_does_not_match_order_currency"),
        ({"payments": []}, "validation_required"),
        ({"type": "hold", "payments": []}, "invalid_order_create_type"),
        ({"metadata": {"not a key": "x"}}, "validation_format"),
        ({"services": [{"id": "ase_1", "quantity": 1}]}, "ancillary_service_not_available"),
    ],
)
async def test_a_bad_order_is_refused(duffel: Duffel, changes: Json, code: str) -> None:
    assert refusal(await duffel.order(await duffel.offer(), **changes)) == (422, code)
    assert await duffel.ledger("status", "took_effect") == [(422, False)]


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"id": "pas_other"}, INCOMPATIBLE),
        ({"born_on": "2015-01-01"}, INCOMPATIBLE),
        ({"given_name": "Æsa"}, "invalid_passenger_name"),
        ({"phone_number": "202 555 0143"}, "invalid_phone_number"),
        ({"email": "ada"}, "invalid_email_address"),
        ({"type": "adult"}, "validation_format"),
    ],
)
async def test_a_bad_passenger_is_refused(duffel: Duffel, changes: Json, code: str) -> None:
    offer = await duffel.offer()
    passenger = ADA | {"id": offer["passengers"][0]["id"]} | changes
    assert refusal(await duffel.order(offer, passengers=[passenger])) == (422, code)


async def test_an_infant_travels_on_an_adult_at_the_age_searched_for(duffel: Duffel) -> None:
    offer = await duffel.offer(passengers=[{"type": "adult"}, {"age": 1}])
    adult = ADA | {"id": offer["passengers"][0]["id"]}
    baby = ADA | {"id": offer["passengers"][1]["id"], "given_name": "Zoë", "born_on": "2025-02-12"}
    carrier = adult | {"infant_passenger_id": baby["id"]}
    for passengers in ([adult, baby], [carrier, baby | {"born_on": "2025-02-11"}]):
        assert refusal(await duffel.order(offer, passengers=passengers)) == (422, INCOMPATIBLE)
    assert (await duffel.order(offer, passengers=[carrier, baby])).status_code == 201


async def test_an_offer_that_demands_passports_needs_them(duffel: Duffel) -> None:
    offer = await duffel.offer(fare="YY Flex")
    assert refusal(await duffel.order(offer)) == (422, "validation_required")
    passport = {"type": "passport", "unique_identifier": "X1", "issuing_country_code": "US", "expires_on": "2030-01-01"}
    passenger = ADA | {"id": offer["passengers"][0]["id"], "identity_documents": [passport]}
    assert (await duffel.order(offer, passengers=[passenger])).status_code == 201


async def test_an_extra_bag_is_paid_on_top(duffel: Duffel) -> None:
    offer = data(await duffel.get(f"air/offers/{(await duffel.offer())['id']}", return_available_services=True))
    bag = offer["available_services"][0]
    total = str(Decimal(offer["total_amount"]) + Decimal(bag["total_amount"]))
    order = data(await duffel.order(offer, services=[{"id": bag["id"], "quantity": 1}], payments=[payment(total)]))
    assert (order["total_amount"], len(order["services"])) == (total, 1)


async def test_a_hold_is_unpaid(duffel: Duffel) -> None:
    order = data(await duffel.order(await duffel.offer("JFK-EWR"), type="hold", payments=[]))
    assert data(await duffel.get("air/orders", awaiting_payment=True)) == [order]
    assert (await duffel.refund_quote(order))["refund_to"] == "awaiting_payment"


async def test_orders_are_paged_and_found_by_offer(duffel: Duffel) -> None:
    orders = [await duffel.book() for _ in range(3)]
    first = (await duffel.get("air/orders", limit=2)).json()
    second = (await duffel.get("air/orders", limit=2, after=first["meta"]["after"])).json()
    assert (first["data"] + second["data"], second["meta"]["after"]) == (orders[::-1], None)
    assert data(await duffel.get("air/orders", offer_id=orders[1]["offer_id"])) == [orders[1]]


async def test_offers_and_orders_survive_a_restart(tmp_path: Path, clock: Clock) -> None:
    before, after = (Duffel(create_app(tmp_path / "state.db", clock)) for _ in range(2))
    order = data(await after.order(await before.offer()))
    assert await Duffel(create_app(tmp_path / "state.db", clock)).reread(order) == order


@pytest.mark.parametrize(
    ("route", "expected"), [("LHR-LGW", (502, "airline_unknown")), ("LGW-STN", (422, "insufficient_balance"))]
)
async def test_a_scripted_failure_makes_no_order(duffel: Duffel, route: str, expected: tuple[int, str]) -> None:
    assert refusal(await duffel.order(await duffel.offer(route))) == expected
    assert data(await duffel.get("air/orders")) == []


@pytest.mark.parametrize(
    ("route", "status", "wait", "appears"),
    [("LTN-STN", 200, 30, True), ("SEN-STN", 202, 60, True), ("LCY-STN", 202, 86_400, False)],
)
async def test_an_order_answered_with_only_a_message_appears_later_or_never(
    duffel: Duffel, clock: Clock, route: str, status: int, wait: int, appears: bool
) -> None:
    assert list(data(await duffel.order(await duffel.offer(route)))) == ["message"]
    clock.advance(seconds=wait - 1)
    assert data(await duffel.get("air/orders")) == []
    clock.advance(seconds=1)
    assert len(data(await duffel.get("air/orders"))) == appears
    assert await duffel.ledger("status", "took_effect") == [(status, appears)]


async def test_a_refund_follows_the_fare(duffel: Duffel) -> None:
    async def forfeit(fare: str, route: str = "JFK-LHR") -> tuple[Decimal, str]:
        order = await duffel.book(route, fare)
        quote = await duffel.refund_quote(order)
        return Decimal(order["total_amount"]) - Decimal(quote["refund_amount"]), quote["refund_to"]

    assert await forfeit("ZZ Flex") == (Decimal(0), "balance")
    assert await forfeit("ZZ Standard") == (Decimal(75), "balance")
    assert await forfeit("ZZ Basic", "LTN-SYD") == (Decimal(0), "airline_credits")
    assert (await duffel.refund_quote(await duffel.book(fare="ZZ Basic")))["refund_amount"] == "0.00"
    assert (await duffel.refund_quote(await duffel.book(fare="XX Standard")))["refund_amount"] is None


async def test_only_the_newest_cancellation_quote_can_be_confirmed_and_only_once(duffel: Duffel) -> None:
    order = await duffel.book()
    old, new = await duffel.refund_quote(order), await duffel.refund_quote(order)
    assert refusal(await duffel.cancel(old)) == (422, "order_cancellation_stale")
    confirmed = data(await duffel.cancel(new))
    assert refusal(await duffel.cancel(new)) == (422, "already_cancelled")
    assert data(await duffel.get(f"air/order_cancellations/{new['id']}")) == confirmed
    assert data(await duffel.get("air/order_cancellations", order_id=order["id"])) == [confirmed, old]
    cancelled = await duffel.reread(order)
    assert cancelled["cancelled_at"]
    assert (cancelled["cancellation"], cancelled["available_actions"]) == (confirmed, [])
    assert (await duffel.ledger("operation", "took_effect", "id"))[2] == ("cancel", True, order["id"])


async def test_cancelling_needs_a_fresh_quote_and_a_flight_that_has_not_left(duffel: Duffel, clock: Clock) -> None:
    quote = await duffel.refund_quote(await duffel.book())
    clock.advance(hours=1)
    assert refusal(await duffel.cancel(quote)) == (422, "order_cancellation_expired")
    clock.advance(days=40)
    assert refusal(await duffel.cancel(quote)) == (422, "order_not_cancellable")


async def test_a_change_costs_125_and_happens_once_confirmed(duffel: Duffel) -> None:
    order = await duffel.book()
    offer = (await change_offers(duffel, order, "2027-02-13"))[0]
    assert (offer["change_total_amount"], offer["penalty_total_amount"]) == ("125.00", "25.00")
    change = data(await duffel.post("air/order_changes", {"selected_order_change_offer": offer["id"]}))
    confirm = f"air/order_changes/{change['id']}/actions/confirm"
    assert (await duffel.post(confirm, {"payment": payment("100.00")})).status_code == 422
    assert await duffel.reread(order) == order

    confirmed = data(await duffel.post(confirm, {"payment": payment("125.00")}))
    assert refusal(await duffel.post(confirm, {"payment": payment("125.00")})) == (422, "order_change_already_actioned")
    assert data(await duffel.get(f"air/order_changes/{change['id']}")) == confirmed
    changed = await duffel.reread(order)
    assert (changed["slices"], changed["total_amount"]) == (offer["slices"]["add"], offer["new_total_amount"])
    assert (await duffel.ledger("operation", "amount"))[2] == ("change", "125.00")


async def test_a_change_offers_neither_the_same_flight_nor_one_after_the_return(duffel: Duffel) -> None:
    order = await duffel.book(slices=[leg("JFK-LHR"), leg("LHR-JFK", "2027-02-15")])
    assert len(await change_offers(duffel, order, "2027-02-11")) == 1
    assert await change_offers(duffel, order, "2027-02-16") == []


async def test_only_the_latest_airline_change_can_be_accepted(duffel: Duffel) -> None:
    order = await duffel.book("LHR-LTN")
    await duffel.get("air/airline_initiated_changes", order_id=order["id"])
    new, old = data(await duffel.get("air/airline_initiated_changes", order_id=order["id"]))
    stale = await duffel.post(f"air/airline_initiated_changes/{old['id']}/actions/accept")
    assert refusal(stale) == (422, "stale_airline_initiated_change_accept")
    accepted = data(await duffel.post(f"air/airline_initiated_changes/{new['id']}/actions/accept"))
    assert (accepted["action_taken"], accepted["available_actions"]) == ("accepted", [])
    assert (await duffel.ledger("operation", "took_effect"))[1:] == [("accept", False), ("accept", True)]
