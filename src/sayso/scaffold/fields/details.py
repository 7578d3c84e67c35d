"""The simpler field types: people, payment methods, counts, choices and text."""

import re

from sayso.core.profile import DETAILS
from sayso.core.request import Given, Source
from sayso.kit import ChoiceField, CountField, PaymentField, Person, PersonField, TextField
from sayso.resolve import people
from sayso.resolve.counts import read_count
from sayso.resolve.places import nickname_key
from sayso.scaffold.fields.context import Context, Reading, asking, missing, settled
from sayso.scaffold.render.people import for_parts
from sayso.scaffold.render.questions import Doubt, quoted

_ONESELF = frozenset({"", "me", "myself", "user", "the user"})
_SOME_OTHER = frozenset({"other", "another", "a", "different"})
_PAYMENT_FILLERS = frozenset({"my", "the", "account", "card", "one"})


def resolve_person(field: PersonField, given: Given, context: Context) -> Reading:
    """Resolve a person. All that is known of them is kept in `given`, but only what is needed goes to the provider."""
    need = context.needs.get(field.name)
    if need is None and field.is_further:
        return Reading(given)
    # Only the first person named can be taken to be the user.
    saved = context.profile.recall(DETAILS, Person)
    oneself = (None if field.is_further else context.session.person or saved) or Person()
    if isinstance(given.value, Person):
        person = given.value
    elif is_oneself(given.words):
        person, given = oneself, given.but(source=Source.SAVED if oneself is saved else Source.DEFAULT)
    elif someone := _saved_person(given.words, context):
        person, given = someone, given.but(source=Source.SAVED)
    else:
        relation, words = people.split_relation(given.words)
        known = given.earlier if isinstance(given.earlier, Person) and not relation else oneself
        given = given.but(nickname=relation or given.nickname)
        try:
            if given.nickname and known is oneself:  # somebody else, of whom we know only what we are told
                known = context.profile.people.get(given.nickname, Person())
            person = people.combine(known, people.read_person(words, context.country))
        except ValueError as error:
            return asking(field, given, Doubt.PROBLEM, error)
    if not str(person) and need is None and not given.nickname:
        return missing(field, Given())
    parts = need.parts if need else field.parts
    if lacking := [part for part in parts if getattr(person, part) is None]:
        question = for_parts(field, lacking, person, given.nickname, need)
        return Reading(given.but(value=person if str(person) else None), questions=(question,))
    return Reading(given.but(value=person), person.only(parts))


def is_oneself(words: str) -> bool:
    return words.casefold() in _ONESELF


def _saved_person(words: str, context: Context) -> Person | None:
    """Find a saved person by what the user calls them, or by their name."""
    saved, name = context.profile.people, nickname_key(words)
    names = (
        (it, str(it.given_name).casefold(), f"{it.given_name} {it.family_name}".casefold()) for it in saved.values()
    )
    named = [person for person, first, full in names if name in (first, full)]
    return saved.get(name) or (named[0] if len(named) == 1 else None)


def resolve_payment(field: PaymentField, given: Given, context: Context) -> Reading:
    if not context.payments:
        return asking(field, given, Doubt.NO_PAYMENTS)
    if given.value in context.payments and given.value:
        return settled(given, given.value)
    if not given.words:
        return settled(given.but(rule=None), context.payments[0], Source.DEFAULT)
    wanted = _words(given.words) - _PAYMENT_FILLERS
    matches = [payment for payment in context.payments if wanted and wanted <= _words(payment.label)]
    if wanted and wanted <= _SOME_OTHER:
        matches = [payment for payment in context.payments if payment != given.earlier]
    if len(matches) == 1:
        return settled(given, matches[0])
    return asking(field, given, Doubt.UNKNOWN_PAYMENT, quoted(given.words), options=context.payments)


def resolve_count(field: CountField, given: Given) -> Reading:
    if isinstance(given.value, int):
        return settled(given, given.value)
    if not given.words:
        return missing(field, given) if field.default is None else settled(given, field.default, Source.DEFAULT)
    count = read_count(given.words)
    if count is None or not 1 <= count <= field.most:
        return asking(field, given, Doubt.MISSING if count == 0 else Doubt.OUT_OF_RANGE)
    return settled(given, count)


def resolve_choice(field: ChoiceField, given: Given) -> Reading:
    words = str(given.value or given.words).casefold()
    if not words:
        return settled(given, field.default, Source.DEFAULT) if field.default else missing(field, given, field.choices)
    for choice, synonyms in field.choices.items():
        if words == choice.casefold() or words in synonyms:
            return settled(given, choice)
    if field.open:
        return settled(given, words)
    return asking(field, given, Doubt.NOT_A_CHOICE, quoted(given.words), options=field.choices)


def resolve_text(field: TextField, given: Given) -> Reading:
    text = given.words or given.value
    return settled(given, text) if text else missing(field, given)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
