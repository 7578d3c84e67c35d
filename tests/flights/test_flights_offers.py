import json
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import httpx2
import pytest

from tests.flights.supplier import Supplier, found, ids, offer, offers_from, search, segment

HOME = [segment("LHR JFK", "2027-07-30T10:00", "2027-07-30T13:00", "2")]
VIA_LAX = [
    segment("JFK LAX", "2027-07-23T08:00", "2027-07-23T11:00", "3"),
    segment("LAX LHR", "2027-07-24T15:00", "2027-07-25T09:00", "4"),
]


async def test_a_non_stop_return_is_direct():
    both = offer("direct", "200 USD", [segment()], HOME), offer("via", "100 USD", VIA_LAX, HOME)
    (direct,) = await offers_from(*both, return_date="2027-07-30", direct_only=True)
    assert (direct.offer_id, direct.itinerary.connection_count) == ("direct", 0)
    assert ids(await offers_from(*both, return_date="2027-07-30", max_connections=1)) == ["via", "direct"]


async def test_a_duration_includes_layovers_and_days():
    (trip,) = await offers_from(offer("via", "100 USD", VIA_LAX, HOME), return_date="2027-07-30")
    assert (trip.itinerary.leg_duration_minutes, trip.itinerary.total_duration_minutes) == ((44 * 60, 480), 52 * 60)


@pytest.mark.parametrize("stated", [{}, {"duration": "PT19H"}])
async def test_a_19_hour_trip_across_zones_is_not_shown_as_34(stated):
    long_haul = offer("far", "900 USD", [segment("LAX SIN", "2027-07-23T10:00", "2027-07-24T20:00") | stated])
    long_haul["slices"][0] |= stated
    (trip,) = await offers_from(long_haul, origin="LAX", destination="SIN")
    (flight,) = trip.itinerary.segments
    assert trip.itinerary.total_duration_minutes == flight.duration_minutes == 19 * 60
    assert flight.arrival_time - flight.departure_time == timedelta(hours=19)


async def test_timestamps_are_read_with_and_without_fractions():
    stamps = ["2027-03-01T12:30:00Z", "2027-03-01T12:30:00.000Z", "2027-03-01T12:30:00.000000Z"]
    offers = [offer(str(number), expires_at=stamp) for number, stamp in enumerate(stamps, start=1)]
    offers[0]["slices"][0]["segments"][0]["departing_at"] += ".000"
    assert [it.expires_at for it in await offers_from(*offers)] == [datetime(2027, 3, 1, 12, 30, tzinfo=UTC)] * 3


@pytest.mark.parametrize(
    ("sort_by", "order"),
    [("price", "bac"), ("duration", "acb"), ("departure", "bca"), ("arrival", "cab"), ("connections", "acb")],
)
async def test_offers_sort_by_numbers_and_instants(sort_by, order):
    offers = (
        offer("a", "100.00 USD", [segment("LAX LHR", "2027-07-23T07:00", "2027-07-23T22:00")]),
        offer("b", "99.99 USD", VIA_LAX),
        offer("c", "1000.00 USD", [segment("JFK LHR", "2027-07-23T09:00", "2027-07-23T21:30")]),
    )
    assert ids(await offers_from(*offers, sort_by=sort_by)) == list(order)


async def test_currencies_are_never_sorted_as_one_and_come_back_as_they_were():
    offers = offer("a", "50 USD"), offer("b", "9000 JPY"), offer("c", "9500 USD"), offer("d", "20 JPY")
    assert ids(await offers_from(*offers, currency="usd")) == list("acdb")
    assert ids(await offers_from(*offers, currency="GBP", sort_order="desc")) == list("bdca")


async def test_the_same_flights_keep_their_lowest_total_within_a_currency_and_cabin():
    totals = {"dear": "120 USD", "cheap": "100 USD", "tie": "100 USD", "pounds": "500 GBP"}
    offers = [offer(name, total, [segment()]) for name, total in totals.items()]
    offers.append(offer("business", "900 USD", [segment(cabin="business")]))
    assert ids(await offers_from(*offers)) == ["pounds", "cheap", "business"]
    assert ids(await offers_from(*offers, cabin_class="business")) == ["business"]


@pytest.mark.parametrize(("max_results", "truncated"), [(29, True), (30, False)])
async def test_every_offer_is_ranked_and_not_just_the_chats_shortlist(max_results, truncated):
    supplier = Supplier(found(*(offer(str(number)) for number in range(1, 31))))
    output = (await search(supplier.source, max_results=max_results)).output
    assert (len(output.offers), output.total_raw_offers, output.truncated) == (max_results, 30, truncated)


async def test_an_unreadable_offer_is_dropped_and_counted():
    result = await search(Supplier(found(offer("a"), offer("b", "lots USD"), offer("c"), offer("d"))).source)
    assert ids(result.output.offers) == list("acd")
    assert result.output.source_status[0].unreadable_count == 1
    assert result.trace.agent_executions[0].confidence == 0.75


async def test_json_has_the_agreed_names_with_money_as_strings_and_times_with_offsets():
    shown = json.loads((await search(Supplier(found(offer("a", "0.10 USD"))).source)).to_json())
    (only,) = shown["output"]["offers"]
    assert list(shown) == ["sessionId", "ok", "output", "trace"]
    assert list(shown["output"]) == ["offers", "total_raw_offers", "source_status", "truncated"]
    assert list(shown["trace"]) == ["sessionId", "outcome", "agentExecutions", "adapterHealth", "events"]
    assert only["price"] == {"total": "0.10", "currency": "USD"}
    assert only["itinerary"]["segments"][0]["departure_time"] == "2027-07-23T09:00:00-04:00"


@pytest.mark.parametrize(
    ("name", "route", "prices", "leaves", "lands", "minutes"),
    [
        (
            "v2-offer-request-spirit-return",
            "ATL FLL 2025-10-06 2025-10-13",
            "85.40 86.58 171.98 USD",
            "2025-10-06T15:54Z",
            "2025-10-14T00:12Z",
            (111, 122),
        ),
        (
            "v1-offer-jal-multi-day",
            "SFO BLR 2024-09-01 2024-09-06",
            "751.00 482.46 1233.46 USD",
            "2024-09-01T19:20Z",
            "2024-09-07T17:05Z",
            (2790, 2375),
        ),
        (
            "v1-offer-austrian-holdable",
            "LYS ARN 2024-03-19 2024-03-22",
            "59.00 118.7 177.70 GBP",
            "2024-03-19T11:50Z",
            "2024-03-22T11:05Z",
            (585, 330),
        ),
    ],
)
async def test_duffels_samples_are_read_rightly(shared, name, route, prices, leaves, lands, minutes):
    sample = json.loads((shared / "providers" / "duffel-samples" / f"{name}.json").read_bytes())
    supplier = Supplier(httpx2.Response(201, json=sample) if "data" in sample else found(sample))
    fields = dict(zip(("origin", "destination", "departure_date", "return_date"), route.split(), strict=True))
    output = (await search(supplier.source, now=datetime(2024, 1, 1, tzinfo=UTC), **fields)).output
    price, itinerary = output.offers[0].price, output.offers[0].itinerary
    *amounts, currency = prices.split()
    assert output.source_status[0].unreadable_count == 0
    assert (price.base_fare, price.taxes, price.total, price.currency) == (*map(Decimal, amounts), currency)
    assert itinerary.segments[0].departure_time == datetime.fromisoformat(leaves)
    assert itinerary.segments[-1].arrival_time == datetime.fromisoformat(lands)
    assert itinerary.leg_duration_minutes == minutes
    for flight in itinerary.segments:
        assert flight.arrival_time - flight.departure_time == timedelta(minutes=flight.duration_minutes)
