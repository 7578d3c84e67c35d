"""People: who is meant, what is known of them, and what must still be asked."""

from sayso.core.request import Given, Source
from sayso.core.text import folded
from sayso.kit import Person, PersonField
from sayso.resolve import names, people
from sayso.resolve.places import nickname_key
from sayso.scaffold.fields.context import Context, Reading, missing
from sayso.scaffold.render import people as questions

_ONESELF = frozenset({"me", "myself", "user", "the user"})
_NAME_PARTS = frozenset({people.NAME, "given_name", "family_name"})


def resolve_person(field: PersonField, given: Given, context: Context) -> Reading:
    """Resolve a person. All that is known of them is kept in `given`, but only what is needed goes to the provider."""
    need = context.needs.get(field.name)
    if need is None and field.is_further:
        return Reading(given)
    given, (person, problems) = identify(given, context, may_be_oneself=not field.is_further)
    if not (str(person) or need or given.nickname or problems):
        return missing(field, Given())
    parts, kept = need.parts if need else field.parts, given.but(value=person if str(person) else None)
    causes = [problem for part, problem in problems.items() if part in parts or part == people.NAME]
    if field.on_a_ticket and not names.is_latin(questions.name_of(person)):
        return Reading(kept, questions=(questions.for_a_latin_spelling(field, person),))
    if "family_name" in parts and person.given_name and not person.family_name and _asks_for_it_alone(person, kept):
        return Reading(kept, questions=(questions.for_the_family_name(field, person, causes),))
    if lacking := [part for part in parts if getattr(person, part) is None]:
        return Reading(kept, questions=(questions.for_parts(field, lacking, person, given.nickname, need, causes),))
    return Reading(kept, person.only(parts))


def identify(given: Given, context: Context, *, may_be_oneself: bool = True) -> tuple[Given, people.Details]:
    """Work out who is meant, and add what was just given to what is already known of them."""
    if isinstance(given.value, Person):
        return given, people.Details(given.value, {})
    oneself = (context.oneself if may_be_oneself else None) or Person()
    if is_oneself(given) and not given.parts:
        is_saved = may_be_oneself and context.session.person is None and context.oneself is not None
        return given.but(source=Source.SAVED if is_saved else Source.DEFAULT), people.Details(oneself, {})
    if someone := context.profile.people.get(nickname_key(given.words)):
        return given.but(source=Source.SAVED), people.Details(someone, {})
    given = given.but(nickname=people.split_relation(given.words)[0] or given.nickname)
    said, problems = people.checked(parts_in(given), context.countries)
    known = _known(given, said, oneself, context)
    if known in context.profile.people.values() and not parts_in(given).keys() - _NAME_PARTS:
        given = given.but(source=Source.SAVED)
    guessed = (
        it.unsaid for person, it in context.companions.items() if people.whole_name(person) == people.whole_name(known)
    )
    inherited = [part for parts in guessed for part in parts if part not in parts_in(given)]
    given = given.but(unsaid=tuple(dict.fromkeys((*given.unsaid, *inherited))))
    person = _combined(known, said, is_split=people.NAME not in parts_in(given))
    return given, people.Details(person.but(**dict.fromkeys(problems.keys() - _NAME_PARTS)), problems)


def is_oneself(given: Given) -> bool:
    """Say whether the user is meant: by a word such as "me", or for want of anyone else."""
    return given.words.casefold() in _ONESELF or given.is_empty


def parts_in(given: Given) -> dict[str, str]:
    """Return the text of each detail that was given, whether as typed parts or in words."""
    words = "" if is_oneself(given) else people.split_relation(given.words)[1]
    return people.find_parts(words) | given.parts


def _asks_for_it_alone(person: Person, given: Given) -> bool:
    """Say whether the family name gets a question of its own, with buttons: it may be in what we have, or not exist."""
    is_all_that_is_known = person == person.only(("given_name",))
    return " " in questions.name_of(person) or not (is_all_that_is_known and given.earlier is None)


def _known(given: Given, said: Person, oneself: Person, context: Context) -> Person:
    """Find what is known of the person who is meant. A name that fits nobody means somebody new."""
    if is_oneself(given):
        return oneself
    before = given.earlier if isinstance(given.earlier, Person) else None
    if before and _goes_on_about(before, said, given, oneself):
        return before
    others = context.people_called(given.nickname) if given.nickname else []
    if named := people.whole_name(said):
        everyone = [*context.profile.people.values(), *context.companions, oneself]
        others += (it for it in everyone if named in (people.whole_name(it), folded(it.given_name or "")))
        others = [it for it in others if people.is_same_person(it, said) or not it.given_name]
    elif not given.nickname:
        return oneself
    if len({people.whole_name(it) for it in others}) != 1:
        return Person()
    return Person().but(**{part: value for it in others for part, value in it if value is not None})


def _goes_on_about(before: Person, said: Person, given: Given, oneself: Person) -> bool:
    """Say whether these details add to, or correct, the person whom the field already holds."""
    if people.split_relation(given.words)[0] or (given.nickname and before == oneself):
        return False
    if people.is_same_person(before, said):
        return True
    is_only_a_name = said == said.only(("given_name", "family_name"))
    is_the_rest_of_it = before.family_name is None and (is_only_a_name or said.family_name is None)
    is_respelt = not names.is_latin(questions.name_of(before)) and names.is_latin(questions.name_of(said))
    keeps_given_name = said.given_name is None or folded(said.given_name) == folded(before.given_name or "")
    return is_the_rest_of_it or is_respelt or (keeps_given_name and before != oneself)


def _combined(known: Person, said: Person, *, is_split: bool) -> Person:
    """Add to what is known. A name in words may be the whole of a known one, or the family name that it lacks."""
    name = questions.name_of(said)
    if name and not is_split and (so_far := known.given_name):
        is_a_new_spelling = not names.is_latin(questions.name_of(known)) and names.is_latin(name)
        if is_a_new_spelling:
            known = known.but(family_name=None)
        elif folded(name) == people.whole_name(known) or (known.family_name and not said.family_name):
            said = said.but(given_name=None, family_name=None) if people.is_same_person(known, said) else said
        elif known.family_name is None and not folded(name).startswith(folded(so_far)):
            given_name, family_name = names.with_family_name(so_far, name)
            said = said.but(given_name=given_name, family_name=family_name)
    elif said.family_name and known.given_name and not (known.family_name or said.given_name):
        said = said.but(given_name=names.with_family_name(known.given_name, said.family_name)[0])
    if said.given_name and not said.family_name and not people.is_same_person(known, said):
        known = known.but(family_name=None)
    return known.but(**{part: value for part, value in said if value is not None})
