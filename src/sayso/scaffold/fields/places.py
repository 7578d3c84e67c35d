"""Places: the user's own names for them, airports, and whatever the geocoder finds."""

import re
from contextlib import suppress

from sayso.core.request import Choice, Given, Source
from sayso.kit import Place, PlaceField, ProviderError
from sayso.resolve import airports, places
from sayso.scaffold.fields.context import Context, Reading, asking, missing, settled
from sayso.scaffold.render.questions import Doubt, ask, quoted

_LONGEST_ADDRESS = 300
_MOST_CHOICES = 6


async def resolve_place(field: PlaceField, given: Given, context: Context) -> Reading:
    if isinstance(given.value, Place):
        return _if_exact_enough(field, given, given.value, context)
    nickname, words = places.split_nickname(given.words.strip(" .!?"))
    if not words and field.role == "area":  # worked out afresh each time, as the user may move
        here = context.session.location or context.places.get("home")
        return Reading(Given(source=Source.ASSUMED), here) if here else missing(field, given)
    if places.is_here(words) or (not words and field.role == "origin"):
        if here := context.session.location:
            return _if_exact_enough(field, given.but(source=Source.ASSUMED), here, context)
        return asking(field, given, Doubt.MISSING, options=context.profile.places.values())
    if not words:
        own = {**context.places, "": context.session.location}.values() if not field.searched else ()
        return missing(field, given, dict.fromkeys(filter(None, own)))
    if known := context.places.get(key := places.nickname_key(words)):
        source = Source.SAID if key in context.session.places else Source.SAVED
        return _if_exact_enough(field, given.but(nickname=None, source=source), known, context)
    if places.is_nickname(words):
        return asking(field, given.but(nickname=key), Doubt.UNKNOWN_NICKNAME, quoted(key))

    # Asked for "home" and told a landmark, they may just have changed their mind.
    given = given.but(nickname=nickname or (given.nickname if re.search(r"\d", words) else None))
    near = given.earlier if isinstance(given.earlier, Place) and not given.earlier.exact else context.place
    if places.is_any_airport(words):
        return asking(field, given, Doubt.ANY_AIRPORT, options=airports.near(near) if near else ())
    try:
        found = await find_places(words, near, context)
    except ProviderError as error:
        return asking(field, given, Doubt.GEOCODER_FAILED, quoted(words), error.words)
    if not found and field.role in (None, "area") and len(towns := airports.by_city(words)) == 1:
        return settled(given, towns[0], Source.ASSUMED)  # its airport is the only point we know there
    match found:
        case None:
            return asking(field, given, Doubt.NO_GEOCODER, quoted(words))
        case [] if field.role in (None, "area") and field.searched and (cities := airports.cities_spelt_like(words)):
            choices = tuple(Choice(label=city, given=Given(words=city)) for city in cities)
            return Reading(given, questions=(ask(field, Doubt.NO_SUCH_TOWN, quoted(words)).but(choices=choices),))
        case []:
            return asking(field, given, Doubt.NO_SUCH_PLACE, quoted(words))
        case [place]:
            return _if_exact_enough(field, given, place, context)
    return asking(field, given, Doubt.SEVERAL_PLACES, quoted(words), options=found)


async def resolve_airport(field: PlaceField, given: Given, context: Context) -> Reading:
    """Resolve an airport. A code is taken as said. A city, or the user's location, stands for its airports."""
    if isinstance(given.value, Place):
        return settled(given, given.value)
    words = given.words.strip(" .!?")
    if re.fullmatch(r"[A-Z]{3}", words) and (coded := airports.by_any_code(words)):
        return settled(given, coded)
    here = context.session.location if places.is_here(words) or (not words and field.role == "origin") else None
    if known := here or context.places.get(places.nickname_key(words)):
        found, given = airports.serving(known), given.but(source=Source.ASSUMED)
    elif not words or places.is_here(words) or places.is_nickname(words):
        return asking(field, given, Doubt.MISSING) if words else missing(field, given)
    else:
        found = airports.by_city(words) or places.as_airports(words, None) or airports.by_name(words)[:_MOST_CHOICES]
    if not found:
        with suppress(ProviderError):
            towns = await find_places(words, None, context)
            found, given = airports.serving(towns[0]) if towns else [], given.but(source=Source.ASSUMED)
    if len(found) == 1:
        return settled(given, found[0])
    why = Doubt.SEVERAL_AIRPORTS if found else Doubt.NO_AIRPORT
    found = found or [airport for city in airports.cities_spelt_like(words) for airport in airports.by_city(city)]
    return asking(field, given, why, quoted(words), options=found[:_MOST_CHOICES])


async def find_places(words: str, near: Place | None, context: Context) -> list[Place] | None:
    """Find the places that these words may mean. Returns None if only a geocoder could say, and there is none."""
    if len(words) > _LONGEST_ADDRESS:
        return []
    if found := places.as_airports(words, near):
        return found
    geocoded = await context.geocode(words, near)
    if geocoded and not geocoded[0].exact and geocoded[0].address.partition(",")[0].casefold() == words.casefold():
        return geocoded[:1]  # the town itself, and not a local street named after it
    return geocoded and places.likeliest(geocoded, near)


def _if_exact_enough(field: PlaceField, given: Given, place: Place, context: Context) -> Reading:
    if place.exact or field.role in (None, "area") or not context.booking:
        return settled(given, place)
    name = place.address.partition(",")[0]
    its_airports = [airport for airport in airports.near(place) if name in airport.address]
    return asking(field, given.but(value=place), Doubt.TOO_ROUGH, name, options=its_airports)
