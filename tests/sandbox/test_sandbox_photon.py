import pytest

SAN_FRANCISCO = {"lat": 37.78, "lon": -122.41}


@pytest.fixture
def find(uber):
    async def find(q, **params):
        response = await uber.http.get("/photon/api", params=params | {"q": q})
        return [
            feature["properties"] | dict(zip(("lon", "lat"), feature["geometry"]["coordinates"], strict=True))
            for feature in response.raise_for_status().json()["features"]
        ]

    return find


@pytest.mark.parametrize(
    ("query", "address"),
    [
        ("12 Elm Street", ("12", "Elm Street", "New York")),
        ("558 bridgeway", ("558", "Bridgeway", "New York")),
        ("1900 University Ave #105, Palo Alto", ("1900", "University Avenue", "Palo Alto")),
        ("45 W 34th St Apt 4B", ("45", "West 34th Street", "New York")),
        ("100 Washington St", ("100", "Washington Street", "New York")),
        ("12 St Marks Pl", ("12", "St Marks Place", "New York")),
        ("400 Pine St Seattle Washington 98101", ("400", "Pine Street", "Seattle")),
        ("221b baker street in london", ("221B", "Baker Street", "London")),
        ("Unter den Linden 77, Berlin", ("77", "Unter den Linden", "Berlin")),
        ("Joe's, 7 Carmine St, NYC", ("7", "Carmine Street", "New York")),
    ],
)
async def test_a_plausible_address_is_found_once(find, query, address):
    (place,) = await find(query)
    assert (place["housenumber"], place["street"], place["city"], place["type"]) == (*address, "house")
    assert place.keys() >= {"state", "postcode", "country", "countrycode", "osm_key", "osm_value"}


async def test_an_address_is_one_place_however_it_is_written(find):
    usual = await find("350 5th Avenue")
    assert await find("350 fifth ave.") == await find("350 5th Avenue, New York, New York 10001, USA") == usual
    assert (await find("352 5th Avenue"))[0]["lat"] != usual[0]["lat"]


async def test_a_named_city_outweighs_the_bias_and_the_bias_outweighs_new_york(find):
    for query, bias, centre in [
        ("12 Elm Street, Paris", SAN_FRANCISCO, (48.857, 2.352)),
        ("12 Elm Street", SAN_FRANCISCO, (37.775, -122.419)),
        ("12 Elm Street", {"lat": 38.5, "lon": -98.0}, (38.5, -98.0)),
        ("12 Elm Street", {}, (40.74, -73.99)),
    ]:
        (place,) = await find(query, **bias)
        assert (place["lat"], place["lon"]) == pytest.approx(centre, abs=0.04)


async def test_an_address_stays_put_as_the_bias_shifts(find):
    assert await find("12 Elm Street", lat=40.64, lon=-73.78) == await find("12 Elm Street")
    assert await find("12 Elm Street", lat=38.51, lon=-98.02) == await find("12 Elm Street", lat=38.47, lon=-97.99)


async def test_cities_and_streets_say_that_they_are_not_addresses(find):
    (city,), (street,) = await find("Chicago, IL"), await find("Park Avenue")
    assert (city["name"], city["type"], city["osm_key"], city["osm_value"]) == ("Chicago", "city", "place", "city")
    assert (street["name"], street["type"], street["osm_key"]) == ("Park Avenue", "street", "highway")


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("TIMES SQUARE", "Times Square"),
        ("tims sqare", "Times Square"),
        ("grand centrl", "Grand Central Terminal"),
        ("penn station nyc", "Penn Station"),
        ("the empire state bldg", "Empire State Building"),
        ("Tower of London", "Tower of London"),
        ("JFK Terminal 4", "John F. Kennedy International Airport"),
    ],
)
async def test_a_landmark_is_found_despite_case_typos_and_bias(find, query, name):
    assert [place["name"] for place in await find(query, **SAN_FRANCISCO)] == [name]


async def test_union_station_is_ambiguous_until_a_city_is_named(find):
    nearest = await find("Union Station", limit=3, **SAN_FRANCISCO)
    assert [place["city"] for place in nearest] == ["Los Angeles", "Denver", "Chicago"]
    assert [place["city"] for place in await find("Union Station, Toronto")] == ["Toronto"]


@pytest.mark.parametrize("name", ["Joe's Pizza", "Café Boulud", "The Ritz-Carlton Hotel", "Mount Sinai Hospital"])
async def test_a_named_venue_is_found_near_the_bias(find, name):
    (place,) = await find(name.lower(), **SAN_FRANCISCO)
    assert (place["name"], place["type"], place["city"]) == (name, "house", "San Francisco")


@pytest.mark.parametrize(
    "query",
    [
        *("xqzzy", "asdfgh qwerty", "12 xqzzy", "???", "7 am", "Narnia", "12 Elm Street, Narnia"),
        *("home", "the gym", "the office", "airport", "my hotel", "the train station", "the street"),
    ],
)
async def test_gibberish_and_common_nouns_find_nothing(find, query):
    assert await find(query) == []


@pytest.mark.parametrize(
    "path",
    [
        *("api", "api?q=+", "api?q=x&lat=40", "api?q=x&lat=91&lon=0", "api?q=x&lat=nan&lon=0"),
        *("api?q=x&limit=0", "api?q=x&lang=xx", "api?q=x&format=json"),
    ],
)
async def test_bad_parameters_are_refused(uber, path):
    response = await uber.http.get(f"/photon/{path}")
    assert response.status_code == 400
    assert response.json()["message"]
