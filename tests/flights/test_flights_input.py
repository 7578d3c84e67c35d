from datetime import UTC, date, datetime

import pytest

from sayso.flights import run_availability_search
from sayso.resolve import airports
from tests.flights.supplier import KEY, NOW, QUERY, Supplier, gates, search


def people(*groups):
    return {"passengers": [dict(zip(("type", "count", "age"), group, strict=False)) for group in groups]}


def circular():
    loop = dict(QUERY)
    loop["sources"] = [loop]
    return loop


@pytest.mark.parametrize(
    ("fields", "gate", "code", "path"),
    [
        ({"origin": None}, "schema_in", "FIELD_MISSING", "origin"),
        ({"origin": "London"}, "schema_in", "FIELD_INVALID", "origin"),
        ({"destination": 747}, "schema_in", "FIELD_INVALID", "destination"),
        ({"departure_date": "23/07/2027"}, "schema_in", "FIELD_INVALID", "departure_date"),
        ({"departure_date": NOW}, "schema_in", "FIELD_INVALID", "departure_date"),
        ({"retrun_date": "2027-07-30"}, "schema_in", "FIELD_UNKNOWN", "retrun_date"),
        ({"max_results": 201}, "schema_in", "FIELD_INVALID", "max_results"),
        ({"max_results": 10**5000}, "schema_in", "FIELD_INVALID", "max_results"),
        ({"max_connections": -1}, "schema_in", "FIELD_INVALID", "max_connections"),
        ({"direct_only": "no"}, "schema_in", "FIELD_INVALID", "direct_only"),
        ({"cabin_class": "steerage"}, "schema_in", "FIELD_INVALID", "cabin_class"),
        (people(), "schema_in", "FIELD_INVALID", "passengers"),
        (people(("ADT", True)), "schema_in", "FIELD_INVALID", "passengers.0.count"),
        (people(("ADT", 0)), "schema_in", "FIELD_INVALID", "passengers.0.count"),
        (people(("ADT", 10**12)), "schema_in", "FIELD_INVALID", "passengers.0.count"),
        (people(("DOG", 1)), "schema_in", "FIELD_INVALID", "passengers.0.type"),
        ({"origin": "QQ9"}, "semantic_in", "AIRPORT_NOT_FOUND", "origin"),
        ({"destination": "jfk"}, "semantic_in", "ORIGIN_EQUALS_DESTINATION", "destination"),
        ({"departure_date": "2027-02-28"}, "semantic_in", "DATE_IN_PAST", "departure_date"),
        ({"departure_date": "2027-04-31"}, "semantic_in", "DATE_INVALID", "departure_date"),
        ({"return_date": "9999-12-31"}, "semantic_in", "DATE_INVALID", "return_date"),
        ({"return_date": "2027-07-22"}, "semantic_in", "RETURN_BEFORE_DEPARTURE", "return_date"),
        ({"sources": ["sabre"]}, "semantic_in", "SOURCE_NOT_FOUND", "sources.0"),
        (people(("ADT", 5), ("CHD", 5)), "semantic_in", "TOO_MANY_PASSENGERS", "passengers"),
        (people(("ADT", 1), ("INF", 1), ("CHD", 1, 1)), "semantic_in", "INFANTS_EXCEED_ADULTS", "passengers"),
        (people(("ADT", 1), ("INF", 1, 7)), "semantic_in", "AGE_OUT_OF_RANGE", "passengers.1.age"),
    ],
)
async def test_a_fault_is_named_before_any_request(fields, gate, code, path):
    supplier = Supplier()
    result = await search(supplier.source, **fields)
    (issue,) = result.failure.issues
    assert (result.ok, result.output, result.failure.failure_class) == (False, None, "validation")
    assert (issue.code, ".".join(map(str, issue.path)), issue.severity) == (code, path, "error")
    assert issue.message.startswith(path)
    assert list(gates(result).items())[-1] == (gate, False)
    assert (supplier.requests, result.trace.adapter_health, result.trace.outcome) == ([], (), "rejected")


async def test_every_fault_at_a_gate_is_collected():
    result = await search(Supplier().source, origin="QQ9", departure_date="2020-01-01", **people(("INF", 1)))
    assert [issue.path[0] for issue in result.failure.issues] == ["origin", "departure_date", "passengers"]


@pytest.mark.parametrize(
    "make", [lambda: None, list, str, object, bytes, circular, lambda: {1: 2, (): 3, None: 4}, lambda: {"\ud800": 1}]
)
async def test_any_input_at_all_is_a_failure_and_not_an_exception(make):
    result = await run_availability_search(make(), adapter=Supplier().source)
    assert result.failure.reason == "schema_invalid"
    assert result.to_json()


async def test_no_field_raises_whatever_it_holds():
    junk = [[], {}, [[]], [None], [{}], "", "\ud800", ["\ud800"], b"JFK", 1.5, float("nan"), -(10**5000), object()]
    source = Supplier().source
    for field in (*QUERY, "return_date", "cabin_class", "currency", "max_results", "sort_by", "sources"):
        for value in junk:
            result = await search(source, **{field: value})
            assert result.ok == ((field, value) == ("sources", []))
            assert result.to_json()


async def test_a_key_put_in_the_input_is_not_repeated():
    result = await search(Supplier().source, origin=KEY, duffel_api_key=KEY, **{KEY: 1})
    assert "origin" in result.to_json()
    assert KEY not in result.to_json()


async def test_loose_codes_cities_and_date_objects_are_accepted():
    supplier = Supplier()
    await search(supplier.source, origin=" nyc ", destination="Lon", return_date=date(2027, 7, 30), max_results=None)
    assert supplier.asked["slices"] == [
        {"origin": "NYC", "destination": "LON", "departure_date": "2027-07-23"},
        {"origin": "LON", "destination": "NYC", "departure_date": "2027-07-30"},
    ]


@pytest.mark.parametrize(
    ("origin", "hour", "day", "ok"), [("LAX", 3, "2027-02-28", True), ("SIN", 20, "2027-03-01", False)]
)
async def test_the_past_goes_by_the_date_at_the_origin(origin, hour, day, ok):
    now = datetime(2027, 3, 1, hour, tzinfo=UTC)
    assert (await search(Supplier().source, now=now, origin=origin, departure_date=day)).ok is ok


async def test_each_kind_of_passenger_goes_by_its_own_age():
    supplier = Supplier()
    groups = [("adt", 1), ("STU", 1), ("YTH", 1, 22), ("YTH", 1), ("UNN", 1), ("CHD", 2), ("INF", 1), ("INF", 1, 0)]
    await search(supplier.source, **people(*groups))
    assert supplier.asked["passengers"] == [{"type": "adult"}] * 3 + [{"age": age} for age in (16, 12, 8, 8, 1, 0)]


async def test_a_one_year_old_who_comes_back_as_an_infant_is_still_offered_flights(sandboxed):
    assert (await search(sandboxed, **people(("ADT", 1), ("CHD", 1, 1)))).output.offers


@pytest.mark.parametrize("reference", [{}, {"JFK": "Mars/Olympus"}])
async def test_empty_or_broken_reference_data_is_infra(reference):
    result = await run_availability_search(QUERY, adapter=Supplier().source, reference=reference, now=NOW)
    assert result.failure.failure_class == "infra"
    assert gates(result) == {"intent_lock": True, "schema_in": True, "semantic_in": False}


async def test_missing_bundled_airports_are_infra(monkeypatch):
    def uninstalled(code):
        raise ModuleNotFoundError("neobase")

    monkeypatch.setattr(airports, "by_code", uninstalled)
    assert (await search(Supplier().source)).failure.failure_class == "infra"


async def test_a_callers_reference_replaces_the_bundled_one():
    reference, source = {"JFK": "America/New_York", "QQ9": "Europe/London"}, Supplier().source
    known = await run_availability_search(QUERY | {"destination": "QQ9"}, adapter=source, reference=reference, now=NOW)
    unknown = await run_availability_search(QUERY, adapter=source, reference=reference, now=NOW)
    assert (known.ok, unknown.failure.failure_class) == (True, "validation")
