"""A whole request: fold new words into what is known, resolve every field, and learn what the session should keep."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from sayso import kit
from sayso.core import step_links
from sayso.core.profile import field_key
from sayso.core.request import Given, Origin, Question, Resolved, Session, Source, values_of
from sayso.kit import Adapter, Field, Person, Place, Value, When
from sayso.resolve.people import is_renamed, is_same_person, pooled
from sayso.scaffold.fields import answers, details, links, people
from sayso.scaffold.fields.context import Context
from sayso.scaffold.fields.places import resolve_airport, resolve_place
from sayso.scaffold.fields.reading import Reading
from sayso.scaffold.fields.times import resolve_time
from sayso.scaffold.fields.windows import resolve_window
from sayso.scaffold.render.people import to_correct
from sayso.scaffold.render.questions import Doubt, ask


@dataclass(frozen=True)
class Resolution:
    given: dict[str, Given]
    values: dict[str, Resolved]
    questions: tuple[Question, ...]
    session: Session


def merge(known: Mapping[str, Given], changes: Mapping[str, Given]) -> dict[str, Given]:
    """Apply changes to what is known of a request. An empty change clears its field."""
    merged = dict(known)
    for name, new in changes.items():
        old = known.get(name, Given())
        if new.is_empty:
            merged[name] = old.but(means=new.means) if new.means else Given()
            continue
        is_the_same = (old.value is None or isinstance(old.value, Person)) and not people.is_oneself(new)
        awaited = old.nickname if is_the_same else None
        is_another = bool(new.nickname and old.nickname and new.nickname != old.nickname)
        is_another |= isinstance(old.value, Person) and people.is_oneself(new) and not people.is_oneself(old)
        merged[name] = new.but(
            means=new.means or old.means,
            earlier=None if is_another else old.value or old.earlier,
            nickname=new.nickname or awaited,
            parts=(old.parts if old.value is None and new.parts and not is_another else {}) | new.parts,
            unsaid=(*(part for part in old.unsaid if part not in people.parts_in(new)), *new.unsaid),
        )
    return merged


async def resolve_request(
    adapter: Adapter[Any], known: Mapping[str, Given], context: Context, names: Container[str]
) -> Resolution:
    """Resolve the fields named, beside any that the context already holds."""
    given = dict(known)
    questions: list[Question] = []
    fields = {field.name: field for field in adapter.fields}
    for name, field in fields.items():
        if name not in names:
            continue
        if isinstance(field, kit.WindowField) and any(it.field == field.after for it in questions) and name in given:
            continue  # it is counted from one that is not settled yet
        if field.type != "person" and (name in context.needs or _completes_an_entry(field, fields, given)):
            field = replace(field, required=True)
        said = step_links.applied(field, given.get(name, Given()), context.itineraries)
        if isinstance(field, kit.PlaceField):
            context = replace(context, elsewhere=tuple(_other_places(field, fields, given, context)))
        reading = await read(field, _with_what_is_saved(adapter.domain.name, field, said, context), context)
        if isinstance(reading.given.value, Person):  # so that a later field can default to someone just named
            session = _learn({name: field}, {name: reading.given}, context, {name} if reading.value else ())
            context = replace(context, session=session)
        given[name] = reading.given
        questions += reading.questions
        if reading.value is not None:
            is_usual = _repeats_the_default(adapter.domain.name, field, reading, context)
            shown = reading.given.but(source=Source.DEFAULT) if is_usual else reading.given
            context.resolved[name] = _resolved(shown, reading.value, context.session)
    if not questions:
        for name, message in adapter.issues(values_of(context.resolved)):
            about = fields.get(name) or next(it for it in fields.values() if it.position and it.position.list == name)
            questions.append(_about(about, message, context.resolved.get(name)))
    for own in (question.field for question in context.questions):
        if not questions:  # one at a time, so that free text can answer only one
            reading = answers.resolve_answer(own, given.get(own.name, Given()), context)
            given[own.name], questions = reading.given, [*reading.questions]
            if reading.value is not None:
                context.resolved[own.name] = _resolved(reading.given, reading.value, context.session)
    given = {name: item for name, item in given.items() if item != Given()}
    return Resolution(given, context.resolved, tuple(questions), _learn(fields, given, context, context.resolved))


def _completes_an_entry(field: Field[Any], fields: Mapping[str, Field[Any]], given: Mapping[str, Given]) -> bool:
    """Say whether a field is a required part of a list's entry, of which some other part has been given."""
    if not (field.position and field.position.required):
        return False
    begun = (fields[name].position for name, it in given.items() if name in fields and not it.is_empty)
    return any(it and (it.list, it.number) == (field.position.list, field.position.number) for it in begun)


def _repeats_the_default(domain: str, field: Field[Any], reading: Reading, context: Context) -> bool:
    """Say whether a model has only spelt out the count that the field would have had anyway."""
    is_the_default = isinstance(field, kit.CountField) and reading.value == field.default
    if not is_the_default or reading.given.origin is not Origin.MODEL or reading.given.earlier is not None:
        return False
    return _with_what_is_saved(domain, field, Given(), context).is_empty


def _about(field: kit.Field[Any], issue: str, held: Resolved | None) -> Question:
    """Ask about a value that cannot stand. Any of a person's details may be the one to correct."""
    question = ask(field, Doubt.PROBLEM, issue)
    return to_correct(question, held.value, issue) if held and isinstance(held.value, Person) else question


def _resolved(given: Given, value: Value, session: Session) -> Resolved:
    """Give a value its source. It is said only if nothing but our reading stands between it and the user's words."""
    unsaid = tuple(part for part in given.unsaid if getattr(value, part, None) and given.origin is not Origin.HOST)
    is_theirs = given.origin is Origin.USER and not unsaid and value not in session.assumed
    source = Source.ASSUMED if given.source is Source.SAID and not is_theirs else given.source
    if source is not Source.ASSUMED:
        return Resolved(value=value, source=source)
    heard = given.heard if given.origin in (Origin.USER, Origin.REWORDED) else ""
    return Resolved(value=value, source=source, heard=heard, unsaid=unsaid)


def _other_places(
    field: kit.PlaceField, fields: Mapping[str, Field[Any]], given: Mapping[str, Given], context: Context
) -> Iterator[Place | str]:
    for name, other in fields.items():
        if isinstance(other, kit.PlaceField) and name != field.name and name in given:
            held = step_links.applied(other, given[name], context.itineraries)
            if place := held.value if isinstance(held.value, Place) else held.words:
                yield place


def _with_what_is_saved(domain: str, field: Field[Any], given: Given, context: Context) -> Given:
    """Fill a field that the user left out from a rule or a memory. This is worked out afresh each time."""
    if isinstance(field, kit.PlaceField | kit.PersonField | kit.TimeField | kit.WindowField | kit.LinkField):
        return given
    if given.words or (given.value is not None and given.source in (Source.SAID, Source.ASSUMED)):
        return given
    if not context.ignore_rules and (rule := context.profile.preference(domain, field.name, context.resolved)):
        return Given(value=rule.value, source=Source.RULE, rule=rule.text)
    if isinstance(field, kit.PaymentField) and context.profile.payment in context.payments:
        return Given(value=context.profile.payment, source=Source.SAVED)
    memory = context.profile.memories.get(field_key(domain, field.name)) if field.remember else None
    return Given(value=memory.value, source=Source.SAVED) if memory and _is_the_users(field, context) else Given()


def _is_the_users(field: Field[Any], context: Context) -> bool:
    if field.belongs_to is None:
        return True
    person, oneself = context.value(field.belongs_to), context.oneself
    return isinstance(person, Person) and oneself is not None and is_same_person(oneself, person)


async def read(field: Field[Any], given: Given, context: Context) -> Reading:
    match field:
        case kit.PlaceField(airport=True):
            return await resolve_airport(field, given, context)
        case kit.PlaceField():
            return await resolve_place(field, given, context)
        case kit.TimeField():
            return resolve_time(field, given, context)
        case kit.WindowField():
            return resolve_window(field, given, context)
        case kit.PersonField():
            return people.resolve_person(field, given, context)
        case kit.PaymentField():
            return details.resolve_payment(field, given, context)
        case kit.CountField():
            return details.resolve_count(field, given)
        case kit.ChoiceField():
            return details.resolve_choice(field, given)
        case kit.TextField():
            return details.resolve_text(field, given)
        case kit.LinkField():
            return links.resolve_link(field, given, context)
    raise TypeError(f"{type(field).__name__} is not one of the kit's field types")


def _learn(
    fields: Mapping[str, Field[Any]], given: Mapping[str, Given], context: Context, settled: Container[str]
) -> Session:
    """Return the session with the people and places that were just given, so that nothing is asked twice."""
    session = context.session
    leaving_now = not any(isinstance(item.earlier, When) for item in given.values())
    for name, item in given.items():
        field, value = fields.get(name), item.value
        if item.source is not Source.SAID or name not in settled:
            continue
        if isinstance(field, kit.PersonField) and isinstance(value, Person) and not field.is_further:
            oneself = replace(context, session=session).oneself or Person()
            is_a_child = people.is_a_child(value, context)
            is_made_up = "given_name" in item.unsaid and item.origin is not Origin.HOST
            if isinstance(item.earlier, Person) and session.person and is_renamed(session.person, value):
                oneself = oneself.but(given_name=value.given_name, family_name=value.family_name)
            if is_same_person(oneself, value) and not (item.nickname or is_a_child or is_made_up):
                # Gaps are filled and a name is corrected, but a detail for one booking replaces nothing.
                session = session.but(person=pooled([value, oneself]))
        if isinstance(field, kit.PlaceField) and isinstance(value, Place) and not field.airport:
            before = session
            if item.nickname:
                session = session.but(places=session.places | {item.nickname: value})
            if field.role == "origin" and leaving_now and context.booking and session.location is None:
                session = session.but(location=value)
            if session != before and item.origin is not Origin.USER:
                session = session.but(assumed=(*session.assumed, value))
    return session
