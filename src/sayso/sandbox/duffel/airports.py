"""Real airports, and the cities that have a code of their own."""

from dataclasses import dataclass
from datetime import datetime
from functools import cache
from zoneinfo import ZoneInfo

import airportsdata

from sayso.sandbox.geo import Point, km_between

HUBS = (
    *("ATL", "DEN", "DFW", "IAD", "IAH", "JFK", "LAX", "MIA", "ORD", "SEA", "SFO", "YYZ", "HNL"),
    *("BOG", "GRU", "MEX", "PTY", "SCL", "AMS", "CDG", "DUB", "FCO", "FRA", "IST", "LHR", "MAD"),
    *("ADD", "JNB", "DEL", "DOH", "DXB", "BKK", "HKG", "HND", "ICN", "PEK", "SIN", "AKL", "SYD"),
)


@dataclass(frozen=True)
class Airport:
    code: str
    icao: str
    name: str
    city_name: str
    country: str
    point: Point
    zone: str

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
    return {
        code: Airport(
            code, it["icao"], it["name"], it["city"] or it["name"], it["country"], Point(it["lat"], it["lon"]), it["tz"]
        )
        for code, it in airportsdata.load("IATA").items()
    }


@cache
def cities() -> dict[str, City]:
    return {
        code: City(code, it["name"], it["country"], tuple(it["airports"]))
        for code, it in airportsdata.load_iata_macs().items()
    }


@cache
def city_of(code: str) -> City:
    airport = airports()[code]
    its_own = City(code, airport.city_name, airport.country, (code,))
    return next((city for city in cities().values() if code in city.airports), its_own)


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
