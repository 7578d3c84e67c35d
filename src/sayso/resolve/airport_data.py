"""Airports and their towns, read on first use from the OpenTravelData file that the `neobase` package ships."""

import re
from collections import defaultdict, namedtuple
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from sys import intern
from typing import Any, NamedTuple

from sayso.resolve.airline_service import scheduled_traffic
from sayso.resolve.spelling import key

_ENGLISH_NAME = re.compile(r"(?:^|=)en\|([^|]+)")
_NAME_OF_A_CODE = re.compile(r"(?:^|=)(?:post|wkdt|tcid|link|unlc|iata|icao|faac)\|[^=]*")


class Area(NamedTuple):
    country: str
    country_code: str
    region: str
    region_code: str
    county: str


class Airport(NamedTuple):
    code: str
    name: str
    english_names: str
    town: str
    town_codes: tuple[str, ...]
    area: Area
    latitude: float
    longitude: float
    zone: str
    traffic: float
    """From 0 to 1 for the busiest. It is 0 where there are no scheduled flights."""
    closed: bool
    """It has closed, or has a new code."""


class Town(NamedTuple):
    """A city, an island or a resort with an IATA code, which it may share with an airport or a station."""

    id: str
    code: str
    name: str
    area: Area
    latitude: float
    longitude: float
    population: int
    airports: tuple[Airport, ...]
    """Those with scheduled flights, busiest first."""

    @property
    def traffic(self) -> float:
        return sum(airport.traffic for airport in self.airports)


class Atlas(NamedTuple):
    airports: dict[str, Airport]
    served: tuple[Airport, ...]
    towns: tuple[Town, ...]
    town_by_code: dict[str, Town]


@cache
def atlas() -> Atlas:
    airports: dict[str, Airport] = {}
    towns: list[Town] = []
    for row in _rows():
        if "A" in row.location_type and not (row.date_until and row.iata_code in airports):
            airports[row.iata_code] = _airport(row)
        if _is_a_town(row):
            point = float(row.latitude), float(row.longitude)
            name, population = _town_name(row.name), int(row.population or 0)
            towns.append(Town(row.geoname_id, row.iata_code, name, _area(row), *point, population, ()))
    served = sorted((it for it in airports.values() if it.traffic), key=lambda it: -it.traffic)
    by_town = defaultdict(list)
    for airport in served:
        for code in airport.town_codes:
            by_town[code].append(airport)
    towns = [town._replace(airports=tuple(by_town.get(town.code, ()))) for town in towns]
    by_code = {town.code: town for town in sorted(towns, key=lambda it: it.population)}  # the largest, if it is shared
    return Atlas(airports, tuple(served), tuple(towns), by_code)


@cache
def other_names() -> dict[str, bytes]:
    """Return each town's other names by its id, folded, as in "=es|nuevayork|=pl|nowyjork|".

    There are some 200,000. Searching these strings takes milliseconds, and a fraction of the memory of an index.
    """
    towns = filter(_is_a_town, _rows())
    return {row.geoname_id: key("=" + _NAME_OF_A_CODE.sub("", row.alt_name_section)).encode() for row in towns}


def _rows() -> Iterator[Any]:
    with files("neobase").joinpath("optd_por_public.csv").open(encoding="utf-8") as lines:
        row_type = namedtuple("row_type", next(lines).strip().split("^"))  # type: ignore[misc]
        rows: Iterator[Any] = (row_type._make(line.split("^")) for line in lines)
        yield from (row for row in rows if row.iata_code and row.latitude and not row.envelope_id)  # those are past


def _is_a_town(row: Any) -> bool:
    return not row.date_until and ("C" in row.location_type or row.location_type == "O")


def _airport(row: Any) -> Airport:
    codes, names = row.city_code_list.split(","), row.city_name_list.split("=")
    closed = bool(row.date_until) or (row.fcode == "AIRQ" and not row.page_rank)
    traffic = (
        0 if closed else scheduled_traffic(row.iata_code, row.country_code, row.adm1_code, float(row.page_rank or 0))
    )
    own = codes.index(row.iata_code) if row.iata_code in codes else 0  # EWR is Newark's before it is New York's
    return Airport(
        code=row.iata_code,
        name=row.name,
        english_names="|".join(_ENGLISH_NAME.findall(row.alt_name_section)) if traffic else "",
        town=_town_name(names[own]),
        town_codes=(codes.pop(own), *codes),
        area=_area(row),
        latitude=float(row.latitude),
        longitude=float(row.longitude),
        zone=intern(row.timezone),
        traffic=traffic,
        closed=closed,
    )


def _area(row: Any) -> Area:
    country = row.country_name.strip().removeprefix("The ")
    parts = country, row.country_code, row.adm1_name_utf, row.iso31662 or row.adm1_code, row.adm2_name_utf
    return Area(*map(intern, parts))


def _town_name(name: str) -> str:
    return "New York" if name == "New York City" else name
