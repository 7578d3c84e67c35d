"""Airports by code, name or nearness, from bundled data."""

import re
from difflib import get_close_matches
from functools import cache
from typing import Any

from sayso.kit import Place

_NEAR_KM = 60
_FAR_KM = 150
_MOST = 4
_MOST_NAMESAKES = 6
_SHORT_NAMES = {
    "dc": "washington",
    "la": "los angeles",
    "ny": "new york",
    "philly": "philadelphia",
    "sf": "san francisco",
    "vegas": "las vegas",
}
_FILLERS = frozenset({"airport", "international", "intl", "the", "at"})


@cache
def _airports() -> dict[str, Any]:
    import airportsdata  # takes a fifth of a second to load

    return dict(airportsdata.load("IATA"))


@cache
def _areas() -> dict[str, Any]:
    """Cities with a code of their own, such as LON."""
    import airportsdata

    return dict(airportsdata.load_iata_macs())


@cache
def _metropolitan() -> dict[str, str]:
    return {code: area_code for area_code, area in _areas().items() for code in area["airports"]}


def by_any_code(code: str) -> Place | None:
    """An airport's, or else a city's."""
    return by_code(code) or (_area(code.upper()) if code.upper() in _areas() else None)


def by_city(words: str) -> list[Place]:
    """The airports of a city, or of several with that name. Where one is far likelier, only that."""
    name, _, region = (" ".join(_tokens(part)) for part in words.partition(","))
    name = _SHORT_NAMES.get(name, name)
    areas = [code for code, area in _areas().items() if area["name"].casefold() == name]
    hits = [airport for airport in _airports().values() if _is_in(airport, name, region)]
    if areas and (not region or any(_metropolitan().get(hit["iata"]) == areas[0] for hit in hits)):
        return [_area(areas[0])]
    # A code that spells the city's name was given to its main airport.
    spelt = [hit for hit in hits if name.replace(" ", "").startswith(hit["iata"].casefold())]
    return [_place(hit) for hit in spelt or [hit for hit in hits if _is_major(hit)] or hits][:_MOST_NAMESAKES]


def cities_spelt_like(words: str) -> list[str]:
    """Only to offer as choices, never to assume."""
    cities = {airport["city"].casefold() for airport in _airports().values() if _is_major(airport)}
    cities |= {area["name"].casefold() for area in _areas().values()}
    return [city.title() for city in get_close_matches(" ".join(_tokens(words)), cities, n=2, cutoff=0.8)]


def serving(place: Place) -> list[Place]:
    """As `near`, but with a city's airports as one."""
    nearby = near(place)
    area = _metropolitan().get(nearby[0].airport or "") if nearby else None
    return [_area(area)] if area else nearby


def by_code(code: str) -> Place | None:
    airport = _airports().get(code.upper())
    return _place(airport) if airport else None


def by_name(words: str) -> list[Place]:
    """Those whose code, or whose name and city, hold all these words: "Newark airport", "La Guardia"."""
    wanted = _tokens(words)
    if not wanted:
        return []
    if len(wanted) == 1 and (coded := by_code(wanted[0])):
        return [coded]
    joined = "".join(wanted)
    hits = [
        airport
        for airport in _airports().values()
        if {*wanted} <= (known := {*_tokens(f"{airport['name']} {airport['city']} {airport['iata']}")})
        or joined in known
    ]
    return [_place(airport) for airport in [hit for hit in hits if _is_major(hit)] or hits]


def near(place: Place) -> list[Place]:
    """The few that someone here may mean by "the airport", nearest first."""
    band = ((code, it) for code, it in _airports().items() if abs(it["lat"] - place.latitude) * 110 <= _FAR_KM)
    distances = ((place.km_to(airport["lat"], airport["lon"]), code) for code, airport in band)
    nearby = [(km, _airports()[code]) for km, code in sorted(distances)[:40] if km <= _FAR_KM]
    major = [airport for km, airport in nearby if km <= _NEAR_KM and _is_major(airport)]
    return [_place(airport) for airport in (major or [airport for _, airport in nearby])[:_MOST]]


def _is_in(airport: dict[str, Any], city: str, region: str) -> bool:
    town = airport["city"].casefold()
    if not city or not (town in (city, f"new {city}", f"{city} city") or town.startswith(f"{city} am ")):
        return False
    return region in ("", airport["country"].casefold(), airport["subd"].casefold())


def _area(code: str) -> Place:
    area = _areas()[code]
    first = _place(next(iter(area["airports"].values())))
    return first.but(address=f"{area['name']} ({code}), any airport", airport=code, exact=False)


def _is_major(airport: dict[str, Any]) -> bool:
    # The data has no size or airline flag, so this is a guess. It only ever narrows what we ask or show.
    return airport["iata"] in _metropolitan() or "International" in airport["name"]


def _tokens(text: str) -> list[str]:
    return [word for word in re.findall(r"\w+", text.casefold().replace("'", "")) if word not in _FILLERS]


def _place(airport: dict[str, Any]) -> Place:
    return Place(
        address=", ".join(filter(None, (f"{airport['name']} ({airport['iata']})", airport["city"]))),
        latitude=airport["lat"],
        longitude=airport["lon"],
        zone=airport["tz"],
        country=airport["country"],
        airport=airport["iata"],
    )
