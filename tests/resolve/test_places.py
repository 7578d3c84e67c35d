import httpx2
import pytest

from sayso.kit import ProviderError
from sayso.resolve import airports, places
from sayso.resolve.photon import Photon
from sayso.scaffold.adapter_calls.http import RecordingHttp

MANHATTAN = airports.by_code("JRA") or airports.by_code("LGA")


async def geocode(response):
    async with httpx2.AsyncClient(transport=httpx2.MockTransport(lambda request: response)) as client:
        return await Photon("http://photon.invalid").search(RecordingHttp(client), "berlin", None)


async def test_photons_own_example_is_read_longitude_first_and_a_city_is_not_an_exact_spot(shared):
    sample = (shared / "providers/photon-samples/search-berlin.json").read_bytes()
    city, stadium = await geocode(httpx2.Response(200, content=sample))
    assert (city.address, city.exact, city.zone) == ("Berlin", False, "Europe/Berlin")
    assert (round(stadium.latitude), round(stadium.longitude), stadium.exact) == (53, 13, True)
    assert stadium.address.startswith("Berlin Olympic Stadium, 3 Olympischer Platz")


@pytest.mark.parametrize(("kind", "key", "exact"), [("other", "place", False), ("house", "highway", True)])
async def test_a_postcode_is_not_an_exact_spot_and_a_bus_stop_is(kind, key, exact):
    feature = {"geometry": {"coordinates": [13.4, 52.5]}, "properties": {"name": "X", "type": kind, "osm_key": key}}
    [place] = await geocode(httpx2.Response(200, json={"features": [feature]}))
    assert place.exact == exact


async def test_a_place_with_no_part_of_an_address_is_left_out():
    features = [{"geometry": {"coordinates": [13.4, 52.5]}, "properties": parts} for parts in ({}, {"name": "X"})]
    assert [place.address for place in await geocode(httpx2.Response(200, json={"features": features}))] == ["X"]


@pytest.mark.parametrize("response", [httpx2.Response(429), httpx2.Response(200, json={"features": [{}]})])
async def test_a_geocoder_that_fails_is_not_taken_for_one_that_found_nothing(response):
    with pytest.raises(ProviderError):
        await geocode(response)


@pytest.mark.parametrize(
    ("words", "codes"),
    [
        ("JFK", ["JFK"]),
        ("jfk", ["JFK"]),
        ("JFK Terminal 4", ["JFK"]),
        ("LAX", ["LAX"]),
        ("Newark airport", ["EWR"]),
        ("La Guardia", ["LGA"]),
        ("Kennedy airport", ["JFK"]),
        ("Heathrow Airport", ["LHR"]),
        ("Newark", []),
        ("bar", []),
        ("12 Airport Road", []),
    ],
)
def test_an_airport_is_known_by_its_code_or_name_and_a_town_or_word_is_not_one(words, codes):
    assert [airport.airport for airport in places.as_airports(words, MANHATTAN)] == codes
