"""Which airports some words mean, and whether that is sure enough to go on without asking.

Every town, region and airport that goes by the words is a candidate, weighed by its traffic and by how well the name
fits. The best is taken only if it is well known and far outweighs all the others together.
"""

import asyncio
import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from sayso.kit import Place
from sayso.resolve.airport_data import Airport, Area, Town, atlas, other_names
from sayso.resolve.airport_places import of_town, place_of, serving
from sayso.resolve.countries import COUNTRY_NAMES
from sayso.resolve.spelling import fold, key, words_of

_MOST_CHOICES = 6
_MOST_WORDS = 12
_MOST_WORDS_OF_WHERE = 5
_SURE_RATIO = 6
_NEGLIGIBLE_SHARE = 1 / 12
# Levels of traffic: about that of a small holiday island, of Naples and of Hamburg.
_KNOWN, _WELL_KNOWN, _FAMOUS = 0.01, 0.05, 0.1
_LANDS_OF_NAMESAKES = frozenset({"US", "CA", "AU"})
"""Where many small towns are named after better-known ones."""
_PEOPLE_PER_TRAFFIC = 20_000_000
"""Weighs a town that has no flights against those that have."""
# How much a match counts for, where a town's own or English name counts for 1.
_FOREIGN_NAME, _PART_OF_A_NAME, _STRAY_NAME = 0.3, 0.1, 0.03

_SHORT_NAMES = {
    "dc": "washington",
    "la": "losangeles",
    "ny": "newyork",
    "philly": "philadelphia",
    "sf": "sanfrancisco",
    "vegas": "lasvegas",
}
_AIRPORT_WORDS = frozenset(words_of("airport international intl the at aeropuerto aeroporto aeroport flughafen"))
_NAME_ENDING = re.compile(r" (city|islands?|(de|del|di|do|da|am|an|im|upon|and) .+)$| ?[(/,].*")
_KIND_OF_AREA = re.compile(
    r"\b(county|province|provincia|region|state|district|prefecture|governorate|department|canton|islands?)\b"
    r"( (of|de|di|du)\b)?"
)
_EVERYDAY_WORDS = frozenset(
    words_of(
        """beaver bishop buffalo central circle cork david eagle fare george hardy hope jersey liberal male mobile
        nice oral orange page ruby saga sale split teller van victoria"""
    )
)
"""Towns with flights that, in lower case, are more likely to be words."""
_loading = threading.Lock()


class Found(NamedTuple):
    places: list[Place]
    """Likeliest first."""
    sure: bool = False
    """There is one, and nobody need be asked."""
    obscure: bool = False
    """Only small places go by these words, or none, so the one meant may be missing from the data."""


class _Candidate(NamedTuple):
    places: tuple[Place, ...]
    weight: float
    trusted: bool
    """It may be taken unasked, if nothing rivals it."""


async def load(*, names: bool = False) -> None:
    """Read the data in another thread, unless that has been done, so that one user's look-up holds up no other's.

    `names` adds what `find` needs.
    """
    parts = (atlas, _towns, _airport_words, *((_areas, other_names) if names else ()))

    def read() -> None:
        with _loading:
            for part in parts:
                part()

    if not all(part.cache_info().currsize for part in parts):
        await asyncio.to_thread(read)


def find(words: str) -> Found:
    """Find where to fly for a code, a town, an island, a region or an airport's name, perhaps with its country."""
    if coded := _by_written_code(words):
        return coded
    for name, where in _readings(words):
        if candidates := _candidates(name, where):
            return _judge(candidates)
    first, comma, _ = words.partition(",")  # what follows may be a country in another language, or another town's
    return Found(_judge(_candidates(words_of(first), [])).places if comma else [], obscure=True)


def by_city(words: str) -> list[Place]:
    """Return the airports of a city, or of several with that name. Where one is far likelier, only that.

    This is asked of words that may be no place at all, so other names and the smallest towns do not count.
    """
    if words in _EVERYDAY_WORDS:
        return []
    for name, where in _readings(words):
        towns = [town for town in _towns().get(_name_key(name), ()) if _lies_in(town, where)]
        if any(town.traffic >= _KNOWN for town in towns):
            return _judge([_weigh_town(town) for town in towns if town.airports]).places
    return []


def by_name(words: str) -> list[Place]:
    """Return the airports with scheduled flights that "Newark airport" or "Kennedy" may mean, busiest first."""
    name = [word for word in words_of(words) if word not in _AIRPORT_WORDS]
    coded = atlas().airports.get("".join(name).upper())
    of_towns = [airport for town in _towns().get(_name_key(name), ()) for airport in town.airports]
    found = of_towns or ([coded] if coded and coded.traffic else _airports_called(name))
    busiest = max((airport.traffic for airport in found), default=0)
    likely = {airport for airport in found if airport.traffic >= busiest * _NEGLIGIBLE_SHARE}
    return [place_of(airport) for airport in sorted(likely, key=lambda it: -it.traffic)]


def cities_spelt_like(words: str) -> list[str]:
    """Return names to offer as choices, never to assume."""
    known = {name: town.name for name, towns in _towns().items() for town in towns if town.traffic >= _KNOWN * 2}
    return list(dict.fromkeys(known[name] for name in get_close_matches(key(words), known, n=2, cutoff=0.8)))


def _by_written_code(words: str) -> Found | None:
    written = re.fullmatch(r"([A-Z]{3})(?i: airport)?", words) or re.search(r"\(([A-Z]{3})\)", words)
    if written is None or key(written[1]) in {name for names in COUNTRY_NAMES.values() for name in names}:
        return None  # there is an airport with the code USA
    found = _check_code(written[1])
    return found if found.places else None


def _check_code(code: str) -> Found:
    """Check a code. An airfield without scheduled flights is taken at its word, unless the code is also its city's."""
    airport, town = atlas().airports.get(code), atlas().town_by_code.get(code)
    of_its_town = of_town(town) if town and town.airports else []
    if airport is None:
        return Found(of_its_town, sure=len(of_its_town) == 1)
    place = place_of(airport)
    if airport.closed:
        return Found(of_its_town or serving(place))
    return Found([place], sure=True) if airport.traffic or not of_its_town else Found([*of_its_town, place])


def _readings(words: str) -> Iterator[tuple[list[str], list[str]]]:
    """Yield each way to read the words as a name and then where that is, the longest name first."""
    parts = [word for word in words_of(words) if word not in _AIRPORT_WORDS]
    if len(parts) <= _MOST_WORDS:
        ends = range(len(parts), 0, -1)[: _MOST_WORDS_OF_WHERE + 1]
        yield from ((parts[:end], parts[end:]) for end in ends)


def _candidates(name: list[str], where: list[str]) -> list[_Candidate]:
    wanted = _name_key(name)
    if not wanted:
        return []
    towns = [town for town in _towns().get(wanted, ()) if _lies_in(town, where)]
    found = [_weigh_town(town, placed=bool(where)) for town in towns]
    # "Washington" is the city and "Córdoba" its province's capital, but "Ontario" may not be the one in California.
    if not any(town.traffic >= _FAMOUS or (town.airports and wanted in _area_names(town.area)) for town in towns):
        found += _in_areas(wanted, where)
    by_own_name = {place for candidate in found for place in candidate.places}
    matched = {town.code for town in towns}
    for town, weight in _towns_also_called(wanted):
        if town.code not in matched and _lies_in(town, where):
            matched.add(town.code)
            other = _weigh_town(town, weight, placed=bool(where))
            # Monaco is also the Italian for Munich, so another name never overrules a place's own.
            overrules = bool(by_own_name) and by_own_name.isdisjoint(other.places)
            found.append(other._replace(trusted=False) if overrules or weight == _STRAY_NAME else other)
    if not where and not any(candidate.trusted for candidate in found) and is_served(code := wanted.upper()):
        found.append(_Candidate(tuple(_check_code(code).places), _FAMOUS, trusted=not by_own_name))
    for airport in _airports_called(name):
        if matched.isdisjoint(airport.town_codes) and _lies_in(airport, where):
            found.append(_weigh_airport(airport, name, rivalled=bool(by_own_name)))
    return [candidate for candidate in found if candidate.places]


def is_served(code: str) -> bool:
    return any(it and it.traffic for it in (atlas().airports.get(code), atlas().town_by_code.get(code)))


def _judge(candidates: Iterable[_Candidate]) -> Found:
    weights: dict[Place, float] = defaultdict(float)
    trusted: set[Place] = set()
    for places, weight, is_trusted in candidates:
        for place in places:
            weights[place] = max(weights[place], weight / len(places))
        if is_trusted and len(places) == 1:
            trusted.update(places)
    if not weights:
        return Found([])
    best, *others = ranked = sorted(weights, key=lambda place: -weights[place])
    if best in trusted and weights[best] >= _SURE_RATIO * sum(weights[place] for place in others):
        return Found([best], sure=True)
    return Found(ranked[:_MOST_CHOICES], obscure=weights[best] < _KNOWN * 2)


def _weigh_town(town: Town, weight: float = 1, *, placed: bool = False) -> _Candidate:
    """Weigh a town. A small one may be the namesake of a place that the data lacks, unless its country was given."""
    least = _WELL_KNOWN / 2 if town.area.country_code in _LANDS_OF_NAMESAKES else _KNOWN
    is_known = placed or town.traffic >= least
    size = town.traffic or town.population / _PEOPLE_PER_TRAFFIC
    return _Candidate(tuple(of_town(town)), size * weight, trusted=bool(town.airports) and is_known)


def _weigh_airport(airport: Airport, name: list[str], *, rivalled: bool) -> _Candidate:
    """Weigh an airport whose name holds the words. "Heathrow" is a name for one, but "York" is not one for JFK."""
    is_its_own = not {*name} <= {*words_of(airport.town)}
    trusted = is_its_own and not rivalled and airport.traffic >= _WELL_KNOWN
    return _Candidate((place_of(airport),), airport.traffic * _PART_OF_A_NAME, trusted)


def _in_areas(wanted: str, where: list[str]) -> list[_Candidate]:
    """Weigh the busiest towns of any country, region or county with this name. Only a sole one is trusted."""
    towns = [town for town in _areas().get(wanted, ()) if _lies_in(town, where)]
    found = []
    for town in sorted(towns, key=lambda it: -it.traffic)[:_MOST_CHOICES]:
        is_a_county = wanted not in _area_names(town.area._replace(county=""))  # Kent is not the one in Michigan
        candidate = _weigh_town(town)
        found.append(candidate._replace(trusted=False) if is_a_county or len(towns) > 1 else candidate)
    return found


def _towns_also_called(wanted: str) -> Iterator[tuple[Town, float]]:
    entry, names = f"|{wanted}|".encode(), other_names()
    for town in atlas().towns:
        if entry in names[town.id]:
            languages = set(re.findall(rb"=([^|=]*)" + re.escape(entry), names[town.id]))
            yield town, 1 if b"en" in languages else _FOREIGN_NAME if any(languages) else _STRAY_NAME


def _airports_called(name: list[str]) -> list[Airport]:
    if not name:
        return []
    spaced, joined = [f" {word} " for word in name], f" {''.join(name)} "
    return [it for it, known in _airport_words() if joined in known or all(word in known for word in spaced)]


def _lies_in(spot: Town | Airport, where: list[str]) -> bool:
    """Say whether the words are all names or codes of the spot's county, region and country, as "TX USA" are."""
    if not where:
        return True
    areas = _areas_of(spot) if isinstance(spot, Town) else [spot.area]
    names = {name for it in areas for name in (*_area_names(it), key(it.country_code), key(it.region_code))}
    return any(
        "".join(where[:end]) in names | {"in", "de"} and _lies_in(spot, where[end:]) for end in range(1, len(where) + 1)
    )


def _areas_of(town: Town) -> list[Area]:
    """Return where a town is and where its main airport is, since either row may lack a region."""
    return [town.area, *(airport.area for airport in town.airports[:1])]


def _name_key(name: list[str]) -> str:
    joined = "".join(name)
    return _SHORT_NAMES.get(joined, joined)


def _forms(name: str) -> set[str]:
    """Return a name's key, and its short form's: "Frankfurt am Main" is also "Frankfurt"."""
    return {key(name), key(_NAME_ENDING.sub("", fold(name)))} - {""}


def _area_names(area: Area) -> set[str]:
    names = {*_area_forms(area.country), *_area_forms(area.region), *_area_forms(area.county)}
    return names.union(COUNTRY_NAMES.get(area.country_code, ()))


@cache
def _area_forms(name: str) -> tuple[str, ...]:
    return tuple({key(name), *_forms(_KIND_OF_AREA.sub("", fold(name)).strip())} - {""})


@cache
def _towns() -> dict[str, list[Town]]:
    index = defaultdict(list)
    for town in atlas().towns:
        for name in _forms(town.name):
            index[name].append(town)
    return dict(index)


@cache
def _areas() -> dict[str, list[Town]]:
    index = defaultdict(list)
    for code in {airport.town_codes[0]: None for airport in atlas().served}:
        if town := atlas().town_by_code.get(code):
            for name in {name for area in _areas_of(town) for name in _area_names(area)}:
                index[name].append(town)
    return dict(index)


@cache
def _airport_words() -> list[tuple[Airport, str]]:
    """Return the words of each served airport's names and town. "La Guardia" also gives "laguardia"."""
    index = []
    for airport in atlas().served:
        words = words_of(f"{airport.name} {airport.english_names} {airport.town}")
        words = [word for word in words if word not in _AIRPORT_WORDS]
        known = {*words, *map("".join, pairwise(words)), airport.code.lower()}
        index.append((airport, f" {' '.join(known)} "))
    return index
