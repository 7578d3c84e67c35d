"""Read a query as an address, a landmark, a city, a street or a venue, in that order."""

from difflib import get_close_matches

from sayso.sandbox.geo import Point, km_between
from sayso.sandbox.photon import places, words
from sayso.sandbox.photon.atlas import CITIES, LANDMARKS, City
from sayso.sandbox.photon.places import Place
from sayso.sandbox.photon.words import Words

TYPO_SIMILARITY = 0.86
LONGEST_CITY_WORDS = 3

_CITY_BY_KEY = {words.key(words.split(name)): city for city in CITIES.values() for name in city.names}
_LANDMARK_KEYS = [(words.key(words.split(name)), landmark) for landmark in LANDMARKS for name in landmark.names]


def search(query: str, bias: Point | None) -> list[Place]:
    parts = [part for part in map(words.split, query.split(",")) if part]
    if not parts or any(words.is_nonsense(word) for part in parts for word in part):
        return []
    subject, named = _without_city(parts[0])
    named = named or next((city for part in parts[1:] if (city := _without_city(part)[1])), None)
    city = named or places.city_around(bias)

    if address := _address(subject, city):
        return [address]
    if landmarks := _landmarks(subject, named) or _landmarks(parts[0], None, exactly=True):
        return sorted(landmarks, key=lambda place: km_between(place.point, bias or city.point))
    for part in parts[1:]:  # as in "Joe's, 12 Elm Street"
        if address := _address(_without_city(part)[0], city):
            return [address]
    if named and not subject:
        return [Place("city", "place:city", named, named.point, name=named.names[0])]
    found = _street(subject, city) or _venue(subject, city) or _venue(parts[0], city)
    return [found] if found else []


def _without_city(part: Words) -> tuple[Words, City | None]:
    """Split off a closing city name, with any state, postcode and country after it."""
    for start in range(len(part)):
        if start == 1 and words.is_house_number(part[0]):
            continue  # "100 Washington" is a street
        for end in range(min(start + LONGEST_CITY_WORDS, len(part)), start, -1):
            city = _CITY_BY_KEY.get(words.key(part[start:end]))
            if city and all(_qualifies(word, city) for word in part[end:]):
                return part[: start - 1 if start and part[start - 1] == "in" else start], city
    return part, None


def _qualifies(word: str, city: City) -> bool:
    is_code = len(word) == 2 or any(letter.isdigit() for letter in word)
    return is_code or word in words.split(f"{city.state} {city.country} USA")


def _address(subject: Words, city: City) -> Place | None:
    if len(subject) < 2:
        return None
    number_may_follow = city.countrycode in words.NUMBER_LAST_COUNTRIES or any(map(words.is_street_type, subject))
    if words.is_house_number(subject[0]):
        number, street = subject[0], subject[1:]
    elif words.is_house_number(subject[-1]) and number_may_follow:
        number, street = subject[-1], subject[:-1]
    else:
        return None
    if not any(map(words.is_proper, street)):
        return None
    point = places.somewhere_in(city, f"{number} {words.key(street)}")
    return Place("house", "place:house", city, point, street=words.title(street), housenumber=number.upper())


def _landmarks(subject: Words, named: City | None, *, exactly: bool = False) -> list[Place]:
    candidates = [
        (key, landmark)
        for key, landmark in _LANDMARK_KEYS
        if named is None or km_between(landmark.point, named.point) <= places.METRO_KM
    ]
    similarity = 1 if exactly else TYPO_SIMILARITY
    best = get_close_matches(words.key(subject), [key for key, _ in candidates], n=1, cutoff=similarity)
    return [places.of_landmark(landmark) for key, landmark in candidates if key in best]


def _street(subject: Words, city: City) -> Place | None:
    if not any(map(words.is_street_type, subject)) or words.venue_tag(subject[-1]):
        return None
    if not any(words.is_proper(word) and word not in words.STREET_TYPES for word in subject):
        return None
    point = places.somewhere_in(city, words.key(subject))
    return Place("street", "highway:residential", city, point, name=words.title(subject))


def _venue(subject: Words, city: City) -> Place | None:
    tags = [tag for word in subject if (tag := words.venue_tag(word))]
    if not tags or not any(words.is_proper(word) and not words.venue_tag(word) for word in subject):
        return None
    return Place("house", tags[-1], city, places.somewhere_in(city, words.key(subject)), name=words.title(subject))
