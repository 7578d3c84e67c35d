"""What kind of place a few words name, before anything is looked up."""

import re

from sayso.kit import Place
from sayso.resolve import airports
from sayso.resolve.addresses import split_unit
from sayso.resolve.spelling import key, words_of

_OWN_PLACES = frozenset({"home", "work", "gym", "school", "college", "campus", "daycare", "studio"})
_SAME_AS = {
    "office": "work",
    "job": "work",
    "workplace": "work",
    "house": "home",
    "place": "home",
    "apartment": "home",
    "flat": "home",
}
_HERE = re.compile(r"(right )?here|where i am( now)?|(my )?(current )?(location|position)", re.IGNORECASE)
_ANY_AIRPORT = re.compile(r"((the|an|my) )?((nearest|closest|local) )?airport", re.IGNORECASE)
_NAMED_ADDRESS = re.compile(r"(?P<name>[^\d,:(]{2,30}?)(?:\s*[,:(]\s*| (?:is )?at | is )(?P<address>[^)]+)\)?")
_STREETS = (
    "street|st|avenue|ave|road|rd|lane|ln|drive|dr|boulevard|blvd|way|place|pl|court|ct|square|plaza|terrace|broadway"
)
_TOWN = r"(?:, [A-Z][\w.]*(?: [A-Z][\w.]*){0,2})?(?:,? [A-Z]{2})?(?:,? \d{5})?"
_ADDRESS = re.compile(rf"\d+\w? (?:(?!(?i:to|from|and|then) )[\w.'-]+ ){{0,4}}(?i:{_STREETS})\.?{_TOWN}")
_SAME_SPOT_KM = 0.3
_CLOSE_BY_KM = 60


def zone_at(latitude: float, longitude: float) -> str:
    from tzfpy import get_tz  # loads its map on import

    return get_tz(longitude, latitude) or "UTC"


def is_here(words: str) -> bool:
    return bool(_HERE.fullmatch(words))


def is_any_airport(words: str) -> bool:
    return bool(_ANY_AIRPORT.fullmatch(words))


def is_plain_address(words: str) -> bool:
    """A street address and nothing else."""
    return bool(_ADDRESS.fullmatch(split_unit(words)[0]))


def nickname_key(words: str) -> str:
    """The same for "the office" and "Work"."""
    name = re.sub(r"^(my|our|the) ", "", words.casefold().strip())
    return _SAME_AS.get(name, name)


def is_nickname(words: str) -> bool:
    """A name that only the user can give an address for, so it is never sent to a geocoder."""
    return nickname_key(words) in _OWN_PLACES or bool(re.fullmatch(r"(my|our) [^\d,:]+", words, re.IGNORECASE))


def split_nickname(words: str) -> tuple[str | None, str]:
    """Takes "home, 12 Elm Street" apart."""
    match = _NAMED_ADDRESS.fullmatch(words)
    if match and is_nickname(match["name"]):
        return nickname_key(match["name"]), match["address"].strip()
    return None, words


def as_airports(words: str, near: Place | None) -> list[Place]:
    """The airports these words name, if they name any. "Newark" is a town; "EWR" and "Newark airport" are not."""
    words = re.sub(r"(?i),? terminal \w+$", "", words)
    coded = re.fullmatch(r"[A-Za-z]{3}", words) or re.search(r"\([A-Z]{3}\)", words)
    if coded and (airport := airports.by_code(coded[0].strip("()"))):
        # In lower case, a three-letter word is an airport only if it is a local one.
        return [airport] if coded[0].isupper() or near is None or is_close(airport, near) else []
    if re.search(r"(?i)\b(airport|international)$", words):
        return likeliest(airports.by_name(words), near)
    local = airports.near(near) if near and not re.search(r"\d", words) else []
    return [airport for airport in local if _goes_by(airport, words)]


def likeliest(found: list[Place], near: Place | None) -> list[Place]:
    """Drops near-duplicates and, if any are close by, those that are not. Several left means ask."""
    distinct: list[Place] = []
    for place in [place for place in found if near and is_close(place, near)] or found:
        if all(place.km_to(other.latitude, other.longitude) > _SAME_SPOT_KM for other in distinct):
            distinct.append(place)
    return distinct[:5]


def airport_town(words: str) -> Place | None:
    """Return a point in the town that these words plainly name: as its airport, or at the end of an address."""
    _, comma, town = split_unit(words)[0].partition(",")
    found = as_airports(words, None) or (airports.by_city(town.strip()) if comma else [])
    return found[0] if found and all(is_close(place, found[0]) for place in found) else None


def is_close(place: Place, near: Place) -> bool:
    return near.km_to(place.latitude, place.longitude) <= _CLOSE_BY_KM


def _goes_by(airport: Place, words: str) -> bool:
    """As "La Guardia" or "Heathrow" do: by the last words before "Airport", where those are not its town."""
    name, _, town = airport.address.partition(" (")
    parts = words_of(re.sub(r"( International)? Airport$", "", name))
    endings = {"".join(parts[start:]) for start in range(len(parts))}
    return key(words) in endings and key(words) not in key(town)
