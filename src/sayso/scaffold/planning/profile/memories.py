"""Turns what the user asks us to remember into memories. It takes only their own words, never a provider's."""

from typing import Literal
from zoneinfo import ZoneInfo, available_timezones

from sayso.core import profile
from sayso.core.profile import Memory
from sayso.core.request import Given
from sayso.core.text import folded
from sayso.kit import Person, Place
from sayso.resolve import airports, places
from sayso.resolve.people import is_same_person, whole_name
from sayso.scaffold import fields
from sayso.scaffold.planning import search
from sayso.scaffold.planning.profile.rules import value_of
from sayso.scaffold.render.questions import ANY_PAYMENT, ANY_PLACE
from sayso.scaffold.unit_of_work import UnitOfWork, UserError

What = Literal["details", "place", "person", "payment", "zone", "field", "session"]


async def write(work: UnitOfWork, what: What, name: str, given: Given) -> list[Memory]:
    """Make memories of the words or, with none, of what the session knows. A `UserError` can be passed on."""
    chat, name, words = work.state.chat, places.nickname_key(name), given.words
    if what in ("place", "person", "field") and not name:
        raise UserError(f"What should I call that {what}?")
    match what:
        case "session":
            if chat.unsaved:
                return chat.unsaved
            raise UserError("I know nothing new about you to remember. Tell me what to keep.")
        case "place":
            return [Memory.of_place(name, await place_from(work, given) if words else _place_just_named(work, name))]
        case "details":
            return [Memory.of_details(_person_from(work, given, oneself=True))]
        case "person":
            person = _person_from(work, given.but(nickname=name), oneself=False)
            return [Memory(id=profile.person_key(name), label=name.capitalize(), value=person)]
        case "payment":
            payment = await value_of(work, None, ANY_PAYMENT, words)
            return [Memory(id=profile.PAYMENT, label="Default payment", value=payment)]
        case "zone":
            return [Memory(id=profile.ZONE, label="Time zone", value=_zone(words))]
    return [await _field(work, name, words)]


async def place_from(work: UnitOfWork, given: Given) -> Place:
    place = await value_of(work, None, ANY_PLACE, given.words, given.unit)
    if not isinstance(place, Place):
        raise UserError(ANY_PLACE.question)
    return place


def _person_from(work: UnitOfWork, given: Given, *, oneself: bool) -> Person:
    """Add what is given to what is known of someone. With nothing but what to call them, find them in a request."""
    context = search.context_of(work)
    person, problems = fields.identify(
        given.but(earlier=context.oneself if oneself else None), context, may_be_oneself=oneself
    )[1]
    if problems:
        raise UserError(" ".join(problems.values()))
    if not (str(person) or oneself or fields.parts_in(given)):
        others = [it for it in context.companions if not (context.oneself and is_same_person(it, context.oneself))]
        by_name = [it for it in context.companions if given.nickname in (whole_name(it), folded(it.given_name or ""))]
        if len({whole_name(it) for it in by_name or others}) == 1:
            person = (by_name or others)[-1]
    if not str(person):
        raise UserError("Which name and details should I keep?")
    return person


def _place_just_named(work: UnitOfWork, name: str) -> Place:
    """Find the place for "remember that as home": one of that name, or else the last in the latest request."""
    state = work.state
    if known := state.chat.session.places.get(name):
        return known
    for step in sorted(state.open_steps(), key=lambda step: -step.seq):
        if named := [it.value for it in step.request.given.values() if it.words and isinstance(it.value, Place)]:
            return named[-1]
    if state.chat.session.location:
        return state.chat.session.location
    raise UserError(f'What\'s the address of "{name}"?')


async def _field(work: UnitOfWork, name: str, words: str) -> Memory:
    declared = {f"{domain}.{key}": it for domain in work.deps.domains for key, it in work.deps.fields(domain).items()}
    eligible = [key for key, field in declared.items() if field.remember]
    if name not in eligible:
        raise UserError(f"That can't be remembered. What can: {', '.join(eligible)}.")
    domain, field = name.partition(".")[0], declared[name]
    value = await value_of(work, domain, field, words)
    return Memory(id=profile.field_key(domain, field.name), label=f"{field.label}, for {domain}s", value=value)


def _zone(words: str) -> str:
    wanted = words.strip().casefold().removesuffix(" time").replace(" ", "_")
    named = sorted(
        zone for zone in available_timezones() if wanted in (zone.casefold(), zone.casefold().rpartition("/")[2])
    )
    zones = named or sorted({airport.zone for airport in airports.by_city(words)})
    if not named and len(zones) != 1:
        raise UserError(f'I don\'t know the time zone "{words[:40]}": name it like Europe/Lisbon.')
    return ZoneInfo(zones[0]).key
