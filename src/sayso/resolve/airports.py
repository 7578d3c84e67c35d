"""Airports by code, name or nearness, from bundled data."""

import re
from functools import cache
from typing import Any

from sayso.kit import Place

_NEAR_KM = 60
_FAR_KM = 150
_MOST = 4
_FILLERS = frozenset({"airport", "international", "intl", "the", "at"})


@cache
def _airports() -> dict[str, Any]:
    import airportsdata  # takes a fifth of a second to load

    return dict(airportsdata.load("IATA"))


@cache
def _metropolitan() -> frozenset[str]:
    import airportsdata

    return frozenset(code for area in airportsdata.load_iata_macs().values() for code in area["airports"])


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
    distances = ((place.km_to(airport["lat"], airport["lon"]), code) for code, airport in _airports().items())
    nearby = [(km, _airports()[code]) for km, code in sorted(distances)[:40] if km <= _FAR_KM]
    major = [airport for km, airport in nearby if km <= _NEAR_KM and _is_major(airport)]
    return [_place(airport) for airport in (major or [airport for _, airport in nearby])[:_MOST]]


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
