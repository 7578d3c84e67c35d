"""Airports as labelled places: by code, by town or by nearness."""

from sayso.kit import Place
from sayso.resolve.airport_data import Airport, Area, Town, atlas

_NEAR_KM = 60
_FAR_KM = 150
_KM_PER_DEGREE = 110
_MOST_NEARBY = 5
_MINOR_SHARE = 1 / 12
"""An airport with less than this share of its busiest neighbour's traffic is not what "the airport" means."""
_COUNTRIES_OF_STATES = frozenset({"US", "CA", "AU"})


def by_code(code: str) -> Place | None:
    """Return the airport with this code, whether or not it has scheduled flights."""
    airport = atlas().airports.get(code.upper())
    return place_of(airport) if airport and not airport.closed else None


def by_any_code(code: str) -> Place | None:
    """Return the airport with this code, or else all the airports of the city that has it."""
    town = atlas().town_by_code.get(code.upper())
    return by_code(code) or (_any_airport(town) if town and town.airports else None)


def near(place: Place) -> list[Place]:
    """Return the few airports with scheduled flights that someone here may mean by "the airport", nearest first."""
    return [place_of(airport) for airport in _near(place)]


def serving(place: Place) -> list[Place]:
    """Return the airports near a place, or one entry for all of them if they are a city's."""
    nearby = _near(place)
    town = _metropolis(nearby)
    return [_any_airport(town)] if town else [place_of(airport) for airport in nearby]


def of_town(town: Town) -> list[Place]:
    """Return where a flight to this town goes. Several mean that one must be chosen."""
    if not town.airports:
        return serving(Place(address=town.name, latitude=town.latitude, longitude=town.longitude, zone="UTC"))
    if _is_searched_as_one(town):
        return [_any_airport(town)]
    busiest = town.airports[0].traffic
    main = [airport for airport in town.airports if airport.code == town.code and airport.traffic >= busiest * 0.75]
    return [place_of(airport) for airport in main or town.airports if airport.traffic >= busiest / 3]


def place_of(airport: Airport) -> Place:
    town = atlas().town_by_code.get(airport.town_codes[0])
    where = _region_and_country(airport.town, town.area if town else airport.area)  # Basel's airport is in France
    return Place(
        address=", ".join(dict.fromkeys((f"{airport.name} ({airport.code})", airport.town, *where))),
        latitude=airport.latitude,
        longitude=airport.longitude,
        zone=airport.zone,
        country=airport.area.country_code,
        airport=airport.code,
    )


def _near(place: Place) -> list[Airport]:
    band = (it for it in atlas().served if abs(it.latitude - place.latitude) * _KM_PER_DEGREE <= _FAR_KM)
    by_distance = sorted((place.km_to(it.latitude, it.longitude), it) for it in band)
    nearby = [it for km, it in by_distance if km <= _NEAR_KM] or [it for km, it in by_distance if km <= _FAR_KM]
    busiest = max((airport.traffic for airport in nearby), default=0)
    nearby = [airport for airport in nearby if airport.traffic >= busiest * _MINOR_SHARE]
    town = _metropolis(nearby)
    return [airport for airport in nearby if town is None or airport in town.airports][:_MOST_NEARBY]


def _metropolis(nearby: list[Airport]) -> Town | None:
    """Return the city of several airports that the nearest of these belongs to, if it does."""
    towns = (atlas().town_by_code.get(code) for airport in nearby[:1] for code in airport.town_codes)
    return next((town for town in towns if town and _is_searched_as_one(town)), None)


def _is_searched_as_one(town: Town) -> bool:
    """Say whether the town's code stands for several airports. A provider takes HOU for the airport of that code."""
    return len(town.airports) > 1 and town.code not in atlas().airports


def _any_airport(town: Town) -> Place:
    address = ", ".join((f"{town.name} ({town.code})", *_region_and_country(town.name, town.area), "any airport"))
    return place_of(town.airports[0]).but(address=address, airport=town.code, exact=False)


def _region_and_country(town: str, area: Area) -> tuple[str, ...]:
    has_states = area.country_code in _COUNTRIES_OF_STATES
    return (area.region, area.country) if has_states and area.region not in ("", town) else (area.country,)
