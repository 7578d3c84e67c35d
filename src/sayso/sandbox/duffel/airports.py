"""Real airports, and the cities that have a code of their own."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from importlib.resources import files
from operator import itemgetter
from zoneinfo import ZoneInfo

from sayso.sandbox.geo import Point, km_between

HUBS = (
    *("ATL", "DEN", "DFW", "IAD", "IAH", "JFK", "LAX", "MIA", "ORD", "SEA", "SFO", "YYZ", "HNL"),
    *("BOG", "GRU", "MEX", "PTY", "SCL", "AMS", "CDG", "DUB", "FCO", "FRA", "IST", "LHR", "MAD"),
    *("ADD", "JNB", "DEL", "DOH", "DXB", "BKK", "HKG", "HND", "ICN", "PEK", "SIN", "AKL", "SYD"),
)
_COLUMNS = (
    *("iata_code", "icao_code", "name", "country_code", "latitude", "longitude", "timezone", "page_rank"),
    *("city_code_list", "city_name_list", "location_type", "envelope_id", "date_until"),
)
_MINOR_SHARE = 1 / 13
"""A city leaves out an airport with less than this share of its busiest one's traffic."""


@dataclass(frozen=True)
class Airport:
    code: str
    icao: str
    name: str
    city_name: str
    country: str
    point: Point
    zone: str
    traffic: float
    cities: dict[str, str] = field(compare=False)
    """The name of each city that it serves, by code."""

    def local(self, at: float) -> datetime:
        return datetime.fromtimestamp(at, ZoneInfo(self.zone))


@dataclass(frozen=True)
class City:
    code: str
    name: str
    country: str
    airports: tuple[str, ...]


@cache
def airports() -> dict[str, Airport]:
    """Every airport in OpenTravelData that is open, with or without scheduled flights."""
    found = {}
    with files("neobase").joinpath("optd_por_public.csv").open(encoding="utf-8") as lines:
        columns = next(lines).split("^")
        pick = itemgetter(*map(columns.index, _COLUMNS))
        for line in lines:
            code, icao, name, country, lat, lon, zone, rank, codes, names, kind, past, until = pick(line.split("^"))
            if code and "A" in kind and not (past or until):
                towns = dict(zip(codes.split(","), names.replace("New York City", "New York").split("="), strict=False))
                town = towns.get(code) or next(iter(towns.values()))
                point = Point(float(lat), float(lon))
                found[code] = Airport(code, icao, name, town, country, point, zone, float(rank or 0), towns)
    return found


@cache
def cities() -> dict[str, City]:
    """The cities whose code is not simply their one airport's. Each has its airfields only if it has nothing better."""
    members = defaultdict(list)
    for airport in sorted(airports().values(), key=lambda it: it.code):
        for city in airport.cities:
            members[city].append(airport)
    found = {}
    for code, every in members.items():
        busiest = max(every, key=lambda it: it.traffic)
        codes = tuple(it.code for it in every if it.traffic >= busiest.traffic * _MINOR_SHARE)
        if codes != (code,):
            found[code] = City(code, busiest.cities[code], busiest.country, codes)
    return found


def city_of(code: str) -> City:
    airport = airports()[code]
    its_own = City(code, airport.city_name, airport.country, (code,))
    return cities().get(next(iter(airport.cities)), its_own)


def serving(code: str) -> tuple[str, ...]:
    """The airports that a code stands for. One that names both an airport and its city means the airport."""
    if code in airports():
        return (code,)
    return cities()[code].airports if code in cities() else ()


def nearest(point: Point) -> Airport:
    """A hub counts as twice as near, because it bears its city's name where an airfield bears a suburb's."""
    return min(airports().values(), key=lambda it: km_between(it.point, point) / (2 if it.code in HUBS else 1))


def km(origin: str, destination: str) -> float:
    return km_between(airports()[origin].point, airports()[destination].point)
