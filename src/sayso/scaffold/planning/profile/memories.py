"""Turns what the user asks us to remember into memories. It takes only their own words, never a provider's."""

from collections.abc import Mapping
from typing import Literal
from zoneinfo import ZoneInfo

from sayso.core import profile
from sayso.core.profile import Memory
from sayso.core.request import Given
from sayso.core.text import folded
from sayso.kit import Person, Place
from sayso.resolve import airports, places
from sayso.resolve.people import checked, is_same_person, whole_name
from sayso.resolve.times.zones import known_zones
from sayso.scaffold import fields
from sayso.scaffold.planning import search
from sayso.scaffold.planning.profile import edits
from sayso.scaffold.planning.profile.values import value_of
from sayso.scaffold.render.questions import ANY_LINK, ANY_PAYMENT, ANY_PLACE
from sayso.scaffold.unit_of_work import ActionError, UnitOfWork, UserError

What = Literal["details", "place", "person", "link", "payment", "zone", "field", "session", "parts"]
"""Only a form gives "parts": some parts of a person, named by the id of their memory. An empty part is deleted."""


async def write(work: UnitOfWork, what: What, name: str, given: Given) -> list[Memory]:
    """Make memories of the words or, with none, of what the session knows. A `UserError` can be passed on."""
    if what == "parts":
        return [_with_parts(work, name, given.parts)]
    chat, name, words = work.state.chat, places.nickname_key(name), given.words
    if what in ("place", "person", "link", "field") and not name:
        raise UserError(f"What should I call that {what}?")
    match what:
        case "session":
            if chat.unsaved:
                return chat.unsaved
            raise UserError("I know nothing new about you to remember. Tell me what to keep.")
        case "place":
            return [Memory.of_place(name, await place_from(work, given) if words else _place_just_named(work, name))]
        case "details":
            return [_someone(work, profile.DETAILS, given)]
        case "person":
            return [_someone(work, profile.person_key(name), given.but(nickname=name))]
        case "link":
            link = await value_of(work, None, ANY_LINK, words or _link_last_given(work))
            return [Memory(id=profile.link_key(name), label=name.capitalize(), value=link)]
        case "payment":
            payment = await value_of(work, None, ANY_PAYMENT, words)
            return [Memory(id=profile.PAYMENT, label="Default payment", value=payment)]
        case "zone":
            await airports.load()
            return [Memory(id=profile.ZONE, label="Time zone", value=_zone(words))]
    return [await _field(work, name, words)]


async def place_from(work: UnitOfWork, given: Given) -> Place:
    place = await value_of(work, None, ANY_PLACE, given.words, given.unit)
    if not isinstance(place, Place):
        raise UserError(ANY_PLACE.question)
    return place


def _link_last_given(work: UnitOfWork) -> str:
    for step in sorted(work.state.open_steps(), key=lambda it: it.seq, reverse=True):
        for name, field in work.deps.fields(step.domain).items():
            if field.type == "link" and name in step.request.values:
                return str(step.request.values[name].value)
    return ""


def _someone(work: UnitOfWork, key: str, given: Given) -> Memory:
    waiting = edits.waiting(work.state, key, work.now)
    earlier = waiting.value if isinstance(waiting, Memory) else None
    memory = Memory.of_person(key, _person_from(work, given.but(earlier=earlier), oneself=key == profile.DETAILS))
    # A model may leave a part out in the hope of deleting it. Basic mode never does, and cannot act on the advice.
    if memory == work.state.chat.profile.memories.get(key) and not waiting and work.reasoner != "basic":
        raise ActionError(f'That is all saved already. To delete a part, give forget its id, such as "{key}.email".')
    return memory


def _with_parts(work: UnitOfWork, key: str, parts: Mapping[str, str]) -> Memory:
    """Change just these parts of a person. A form says who is meant, so nothing is inferred from the name."""
    said, problems = checked({part: text for part, text in parts.items() if text}, search.context_of(work).countries)
    if problems:
        raise UserError(" ".join(problems.values()))
    before = edits.latest(work.state, key, work.now)
    known = before.value if isinstance(before, Memory) and isinstance(before.value, Person) else Person()
    person = known.but(**{part: getattr(said, part) for part in parts})
    if not str(person):
        raise UserError("Fill in at least one detail. To forget them all, remove them instead.")
    if person == known:
        raise UserError("Nothing was changed.")
    return Memory.of_person(key, person)


def _person_from(work: UnitOfWork, given: Given, *, oneself: bool) -> Person:
    """Add what is given to what is known of someone. With nothing but what to call them, find them in a request."""
    context = search.context_of(work)
    earlier = given.earlier or (context.oneself if oneself else None)
    person, problems = fields.identify(given.but(earlier=earlier), context, may_be_oneself=oneself)[1]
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
    named = sorted(zone for zone in known_zones() if wanted in (zone.casefold(), zone.casefold().rpartition("/")[2]))
    zones = named or sorted({airport.zone for airport in airports.by_city(words)})
    if not named and len(zones) != 1:
        raise UserError(f'I don\'t know the time zone "{words[:40]}": name it like Europe/Lisbon.')
    return ZoneInfo(zones[0]).key
