"""Places: the user's own names for them, airports, and whatever the geocoder finds."""

import re

from sayso.core.request import Choice, Given, Origin, Source
from sayso.kit import Place, PlaceField, ProviderError
from sayso.resolve import addresses, airports, places, spelling
from sayso.scaffold.fields.context import Context
from sayso.scaffold.fields.reading import Reading, asking, missing, settled
from sayso.scaffold.render.questions import Doubt, ask, quoted

_LONGEST_ADDRESS = 300
_MOST_CHOICES = 6


async def resolve_place(field: PlaceField, given: Given, context: Context) -> Reading:
    if isinstance(given.value, Place):
        return await _if_exact_enough(field, given, given.value, context)
    nickname, words = places.split_nickname(given.words.strip(" .!?"))
    if not words and field.role == "area":  # worked out afresh each time, as the user may move
        here = context.session.location or context.places.get("home")
        return Reading(Given(source=Source.ASSUMED), here) if here else missing(field, given)
    if places.is_here(words) or (not words and field.role == "origin"):
        if here := context.session.location:
            return await _if_exact_enough(field, given.but(source=Source.ASSUMED), here, context)
        return asking(field, given, Doubt.MISSING, options=context.profile.places.values())
    if not words:
        own = {**context.places, "": context.session.location}.values() if not field.searched else ()
        return missing(field, given, dict.fromkeys(filter(None, own)))
    if known := context.places.get(key := places.nickname_key(words)):
        source = Source.SAID if key in context.session.places else Source.SAVED
        return await _if_exact_enough(field, given.but(nickname=None, source=source), known, context)
    if places.is_nickname(words):
        return asking(field, given.but(nickname=key), Doubt.UNKNOWN_NICKNAME, quoted(key))

    # Asked for "home" and told a landmark, they may just have changed their mind.
    given = given.but(nickname=nickname or (given.nickname if re.search(r"\d", words) else None))
    return await _look_up(field, given, words, context)


async def resolve_airport(field: PlaceField, given: Given, context: Context) -> Reading:
    """Resolve an airport. A code is checked and taken as said. A city, or the user's place, stands for its airports."""
    if isinstance(given.value, Place):
        return settled(given, given.value)
    words = given.words.strip(" .!?")
    here = context.session.location if places.is_here(words) or (not words and field.role == "origin") else None
    if known := here or context.places.get(places.nickname_key(words)):
        await airports.load()
        nearby = airports.serving(known)
        found, given = airports.Found(nearby, sure=len(nearby) == 1), given.but(source=Source.ASSUMED)
    elif not words or places.is_here(words) or places.is_nickname(words):
        return asking(field, given, Doubt.MISSING) if words else missing(field, given)
    else:
        await airports.load(names=True)
        if places.is_any_airport(words):
            near = context.place if field.role == "origin" else None
            return asking(field, given, Doubt.SEVERAL_AIRPORTS, options=airports.near(near) if near else ())
        found = airports.find(words)
        if found.obscure:  # the map may know a place that has no airport of its own
            mapped = await _airports_by_map(words, context)
            sure = mapped.sure and not found.places
            found = airports.Found(list(dict.fromkeys([*mapped.places, *found.places])), sure)
            given = given.but(source=Source.ASSUMED)
    if found.sure and given.origin in (Origin.MODEL, Origin.REWORDED):
        return _models_airport(field, given, found.places[0])
    if found.sure:
        return settled(given, found.places[0])
    if found.places:
        why = Doubt.SEVERAL_AIRPORTS if len(found.places) > 1 else Doubt.UNSURE_AIRPORT
        return asking(field, given, why, quoted(words), options=found.places[:_MOST_CHOICES])
    alike = [airport for city in airports.cities_spelt_like(words) for airport in airports.by_city(city)]
    return asking(field, given, Doubt.NO_AIRPORT, quoted(words), options=alike[:_MOST_CHOICES])


def _models_airport(field: PlaceField, given: Given, airport: Place) -> Reading:
    """Check an airport that a model chose: that airlines use it, and that it is near where we place the words."""
    ours = airports.find(given.heard) if given.origin is Origin.REWORDED else airports.Found([])
    if ours.sure and ours.places[0] == airport:
        return settled(given.but(origin=Origin.USER), airport)
    is_elsewhere = ours.sure and not ours.obscure and not places.is_close(airport, ours.places[0])
    if (is_served := airports.is_served(airport.airport or "")) and not is_elsewhere:
        return settled(given, airport)
    options = dict.fromkeys([*ours.places, *([airport] if is_served else airports.serving(airport))])
    return asking(
        field, given, Doubt.UNSURE_AIRPORT, quoted(given.heard or given.words), options=list(options)[:_MOST_CHOICES]
    )


async def find_places(words: str, near: Place | None, context: Context) -> list[Place] | None:
    """Find the places that these words may mean. Returns None if only a geocoder could say, and there is none."""
    if len(words) > _LONGEST_ADDRESS:
        return []
    if not places.is_plain_address(words):
        await airports.load()
        if found := places.as_airports(words, near):
            return found
    geocoded = await context.geocode(words, near)
    if not geocoded:
        return geocoded
    best = geocoded[0]
    if addresses.has_house_number(words):
        return places.likeliest(addresses.best_fits(words, geocoded), near)
    if not best.exact and spelling.key(best.address.partition(",")[0]) == spelling.key(words):
        return [best]  # the town itself, and not a local street named after it
    likely = places.likeliest(geocoded, near)
    return likely if best.exact or best in likely else [best, *likely]  # "München" comes back as Munich


async def _look_up(field: PlaceField, given: Given, words: str, context: Context) -> Reading:
    """Resolve words that are not one of the user's own names for a place."""
    words, flat = addresses.split_unit(words)
    rough = given.earlier if isinstance(given.earlier, Place) and not given.earlier.exact else None
    if rough and not (flat or given.unit):  # they were asked where exactly, and need not repeat their flat
        flat = addresses.split_unit(rough.address)[1]
    near = rough or await _where_to_look(context)
    if places.is_any_airport(words):
        await airports.load()
        return asking(field, given, Doubt.ANY_AIRPORT, options=airports.near(near) if near else ())
    try:
        found = await find_places(words, near, context)
    except ProviderError as error:
        return asking(field, given, Doubt.GEOCODER_FAILED, quoted(words), error.words)
    if not found:
        return await _not_found(field, given, words, near, has_geocoder=found is not None)
    as_asked = addresses.is_as_asked(words, found[0])
    options = [addresses.with_unit(addresses.with_unit(place, given.unit), flat) for place in found]
    if not as_asked:
        return asking(field, given, Doubt.OTHER_ADDRESS, quoted(words), found[0], options=options)
    if len(options) > 1:
        return asking(field, given, Doubt.SEVERAL_PLACES, quoted(words), options=options)
    return await _if_exact_enough(field, given, options[0], context)


async def _where_to_look(context: Context) -> Place | None:
    """Return where an address with no town is likeliest to be: by the request's other places, or else by the user."""
    if any(isinstance(item.value, Place) for item in context.resolved.values()):
        return context.place
    for other in context.elsewhere:
        if isinstance(other, str) and _may_name_a_town(other):
            await airports.load()
            other = places.airport_town(other) or other
        if isinstance(other, Place):
            # In their own town, the user's position says more than an airport on its edge.
            return context.place if context.place and places.is_close(other, context.place) else other
    return context.place


def _may_name_a_town(words: str) -> bool:
    """Say whether the airport data could place these words, since reading it is slow the first time."""
    return not places.is_nickname(words) and ("," in words or not places.is_plain_address(words))


async def _not_found(field: PlaceField, given: Given, words: str, near: Place | None, *, has_geocoder: bool) -> Reading:
    may_be_a_town = field.role in (None, "area")
    if may_be_a_town:
        await airports.load(names=True)
        if (found := airports.find(words)).sure:
            return settled(given, found.places[0], Source.ASSUMED)  # its airport is the only point we know there
    if (codes := re.findall(r"\b[A-Z]{3}\b", words)) and not addresses.has_house_number(words):
        await airports.load()
        if coded := places.likeliest([it for it in map(airports.by_code, codes) if it and it.exact], near):
            return asking(field, given, Doubt.OTHER_ADDRESS, quoted(words), coded[0], options=coded)
    if not has_geocoder:
        return asking(field, given, Doubt.NO_GEOCODER, quoted(words))
    if may_be_a_town and field.searched and (names := airports.cities_spelt_like(words)):
        choices = tuple(Choice(label=name, given=Given(words=name)) for name in names)
        return Reading(given, questions=(ask(field, Doubt.NO_SUCH_TOWN, quoted(words)).but(choices=choices),))
    return asking(field, given, Doubt.NO_SUCH_PLACE, quoted(words))


async def _airports_by_map(words: str, context: Context) -> airports.Found:
    """Find the airports near wherever the geocoder puts these words. It is sure only of one that it names as asked."""
    try:
        spots = await find_places(words, None, context) or []
    except ProviderError:
        spots = []
    nearby = list(dict.fromkeys(airport for spot in spots for airport in airports.serving(spot)))
    is_as_named = bool(spots) and spelling.key(words.partition(",")[0]) in spelling.key(spots[0].address)
    return airports.Found(nearby, sure=len(nearby) == 1 and is_as_named)


async def _if_exact_enough(field: PlaceField, given: Given, place: Place, context: Context) -> Reading:
    place = addresses.with_unit(place, given.unit)
    if place.exact or field.role in (None, "area") or not context.booking:
        return settled(given, place)
    await airports.load()
    name = place.address.partition(",")[0]
    its_airports = [airport for airport in airports.near(place) if name in airport.address]
    return asking(field, given.but(value=place), Doubt.TOO_ROUGH, name, options=its_airports)
