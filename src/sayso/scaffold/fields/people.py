"""People: who is meant, what is known of them, and what must still be asked."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

from sayso.core.profile import DETAILS
from sayso.core.request import Given, Resolved, Source
from sayso.core.text import folded
from sayso.kit import Field, Need, Person, PersonField
from sayso.resolve import names, people
from sayso.resolve.people import name_of, whole_name
from sayso.resolve.places import nickname_key
from sayso.scaffold.fields.context import Context
from sayso.scaffold.fields.reading import Reading, missing
from sayso.scaffold.render import people as questions

_ONESELF = frozenset({"me", "myself", "user", "the user"})
_NAME_PARTS = frozenset({people.NAME, "given_name", "family_name"})
_ADULT_YEARS = 18
_CHILDS_TITLES: dict[str, Literal["miss", "mr"]] = {"female": "miss", "male": "mr"}


def resolve_person(field: PersonField, given: Given, context: Context) -> Reading:
    """Resolve a person. All that is known of them is kept in `given`, but only what is needed goes to the provider."""
    need = context.needs.get(field.name)
    if need is None and field.is_further:
        return Reading(given)
    given, (person, problems) = identify(given, context, may_be_oneself=not field.is_further)
    if not (str(person) or need or given.nickname or problems):
        return Reading(Given(), questions=tuple(it.but(parts=field.parts) for it in missing(field, Given()).questions))
    parts, kept = need.parts if need else field.parts, given.but(value=person if str(person) else None)
    lacking = [part for part in parts if getattr(person, part) is None]
    if {"title", "gender"} <= set(parts) and person.title is None and _may_be_a_child(person, need, context):
        lacking.remove("title")
        if person.gender:  # it is not kept, so that it follows a corrected gender
            person = person.but(title=_CHILDS_TITLES[person.gender])
            kept = kept.but(unsaid=tuple(dict.fromkeys(("title", *kept.unsaid))))
    causes = [problem for part, problem in problems.items() if part in parts or part == people.NAME]
    if field.on_a_ticket and not names.is_latin(name_of(person)):
        question = questions.for_a_latin_spelling(field, person)
    elif "family_name" in lacking and person.given_name and _may_be_the_whole_name(person, given):
        question = questions.for_the_family_name(field, person, causes)
    elif lacking:
        question = questions.for_parts(field, lacking, person, given.nickname, need, causes)
    else:
        return Reading(kept, person.only(parts))
    return Reading(kept, questions=(question,))


def is_a_child(person: Person, context: Context) -> bool:
    born, today = person.born_on, context.now
    return born is not None and (today.year - _ADULT_YEARS, today.month, today.day) < (born.year, born.month, born.day)


def _may_be_a_child(person: Person, need: Need | None, context: Context) -> bool:
    """Say whether they are a child, or the offer has singled them out, as by age, and their birth date will tell."""
    is_yet_to_tell = bool(need and need.who and "born_on" in need.parts and person.born_on is None)
    return is_yet_to_tell or is_a_child(person, context)


def others_named(fields: Iterable[Field[Any]], given: Mapping[str, Given], context: Context) -> dict[str, Resolved]:
    """Return who a request is for, other than the user, as far as is known before their details are asked for."""
    held = {it.name: given[it.name] for it in fields if isinstance(it, PersonField) and it.name in given}
    found = {name: identify(it, context)[1].person for name, it in held.items() if not is_oneself(it)}
    oneself = whole_name(context.oneself or Person())
    others = {name: person for name, person in found.items() if whole_name(person) != oneself}
    return {name: Resolved(value=person, source=Source.ASSUMED) for name, person in others.items()}


def identify(given: Given, context: Context, *, may_be_oneself: bool = True) -> tuple[Given, people.Details]:
    """Work out who is meant, and add what was just given to what is already known of them."""
    if isinstance(given.value, Person):
        return given, people.Details(given.value, {})
    oneself = (context.oneself if may_be_oneself else None) or Person()
    if is_oneself(given) and isinstance(given.earlier, Person) and _is_more_of(oneself, given.earlier):
        oneself = given.earlier  # the session keeps a person only once nothing is lacking
    if is_oneself(given) and not given.parts:
        is_saved = may_be_oneself and context.session.person is None and context.oneself is not None
        return given.but(source=Source.SAVED if is_saved else Source.DEFAULT), people.Details(oneself, {})
    if someone := context.profile.people.get(nickname_key(given.words)):
        return given.but(source=Source.SAVED), people.Details(someone, {})
    given, parts = given.but(nickname=people.split_relation(given.words)[0] or given.nickname), parts_in(given)
    said, problems = people.checked(parts, context.countries)
    known = _known(given, said, oneself, context)
    person = _combined(known, _as_a_name_of(known, said) if people.NAME in parts else said)
    person = person.but(**dict.fromkeys(problems.keys() - _NAME_PARTS))  # what a wrong part was to replace goes too
    return _with_its_origins(given, known, person, context), people.Details(person, problems)


def is_oneself(given: Given) -> bool:
    """Say whether the user is meant: by a word such as "me", or for want of anyone else."""
    return given.words.casefold() in _ONESELF or given.is_empty


def _is_more_of(oneself: Person, earlier: Person) -> bool:
    return not str(oneself) or (whole_name(earlier) == whole_name(oneself) and people.is_same_person(oneself, earlier))


def parts_in(given: Given) -> dict[str, str]:
    """Return the text of each detail that was given, whether as typed parts or in words."""
    words = "" if is_oneself(given) else people.split_relation(given.words)[1]
    return people.find_parts(words) | given.parts


def _may_be_the_whole_name(person: Person, given: Given) -> bool:
    """Say whether the family name may be in what we have, or not exist. A first name by itself is only a start."""
    return " " in name_of(person) or person != person.only(("given_name",)) or given.earlier is not None


def _known(given: Given, said: Person, oneself: Person, context: Context) -> Person:
    """Find what is known of the person who is meant. A name that fits nobody means somebody new."""
    if is_oneself(given):
        return oneself
    if isinstance(given.earlier, Person) and _goes_on_about(given.earlier, said, given, oneself):
        return given.earlier
    if not (given.nickname or name_of(said)):
        return oneself
    fitting = context.people_called(given.nickname) if given.nickname else []
    if name := whole_name(said):
        everyone = (*context.profile.people.values(), *context.companions, oneself)
        fitting += (it for it in everyone if name in (whole_name(it), folded(it.given_name or "")))
        fitting = [it for it in fitting if people.is_same_person(it, said)]
    first_names = {folded(it.given_name or "") for it in fitting if it.family_name}  # which alone are nobody further
    if len({whole_name(it) for it in fitting if it.family_name or whole_name(it) not in first_names}) != 1:
        return Person()
    return people.pooled(fitting)


def _goes_on_about(before: Person, said: Person, given: Given, oneself: Person) -> bool:
    """Say whether these details add to, or correct, the person whom the field already holds."""
    if people.split_relation(given.words)[0] or (given.nickname and before == oneself):
        return False
    if people.is_same_person(before, said) or _is_respelt(before, said):
        return True
    is_only_a_name = said == said.only(("given_name", "family_name"))
    if before.family_name is None:  # we asked for it
        return is_only_a_name or said.family_name is None
    keeps_the_given_name = folded(said.given_name or "") in ("", folded(before.given_name or ""))
    return is_only_a_name and keeps_the_given_name and before != oneself


def _is_respelt(before: Person, said: Person) -> bool:
    return not names.is_latin(name_of(before)) and bool(name_of(said)) and names.is_latin(name_of(said))


def _as_a_name_of(known: Person, said: Person) -> Person:
    """Read a name in words in the light of a known one: it may repeat that, or be the family name that it lacks."""
    if known.given_name is None or _is_respelt(known, said):
        return said
    if whole_name(said) in (whole_name(known), folded(known.given_name)):
        return said.but(given_name=None, family_name=None)
    if known.family_name is None and name_of(said) and not whole_name(said).startswith(whole_name(known)):
        return said.but(given_name=None, family_name=name_of(said))
    return said


def _combined(known: Person, said: Person) -> Person:
    if said.family_name and known.given_name and not (known.family_name or said.given_name):
        said = said.but(given_name=names.without_family_name(known.given_name, said.family_name))
    elif said.given_name and not people.is_same_person(known, said):
        known = known.but(family_name=None)
    return known.but(**{part: value for part, value in said if value is not None})


def _with_its_origins(given: Given, known: Person, person: Person, context: Context) -> Given:
    """Keep on a person what was saved or assumed of them before."""
    parts = parts_in(given)
    same = (it for other, it in context.companions.items() if whole_name(other) == whole_name(known))
    assumed = [part for it in same for part in it.unsaid if part not in parts]
    unsaid = [part for part in given.unsaid if part not in set(_given_before(person, context))]
    given = given.but(unsaid=tuple(dict.fromkeys((*unsaid, *assumed))))
    if given.nickname and isinstance(given.earlier, Person) and given.earlier.given_name and not str(known):
        given = given.but(nickname=people.split_relation(given.words)[0] or whole_name(person))  # somebody else now
    is_saved = known in context.profile.people.values() and parts.keys() <= _NAME_PARTS
    return given.but(source=Source.SAVED) if is_saved else given


def _given_before(person: Person, context: Context) -> Iterator[str]:
    """Yield the parts that the user has already given or saved for this person. A model may repeat those."""
    saved = (*context.profile.people.values(), context.profile.recall(DETAILS, Person))
    accounts = [*((it, ()) for it in saved if it), *((it, given.unsaid) for it, given in context.companions.items())]
    for other, unsaid in accounts:
        if name_of(other) and people.is_same_person(other, person):
            yield from (
                part for part, value in other if value and part not in unsaid and value == getattr(person, part)
            )
