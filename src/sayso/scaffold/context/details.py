"""The simpler field types: people, payment methods, counts, choices and text."""

import re

from sayso.core.request import Given, Source
from sayso.kit import ChoiceField, CountField, PaymentField, Person, PersonField, TextField
from sayso.resolve import people
from sayso.resolve.counts import read_count
from sayso.scaffold.context.scene import Reading, Scene, asking, missing, quoted, settled

_PARTS = {"given_name": "first name", "family_name": "last name", "phone": "phone number", "email": "email address"}
_ONESELF = frozenset({"", "me", "myself", "user", "the user"})
_PAYMENT_FILLERS = frozenset({"my", "the", "account", "card", "one"})


def resolve_person(field: PersonField, given: Given, scene: Scene) -> Reading:
    if isinstance(given.value, Person):
        person = given.value
    elif given.words.casefold() in _ONESELF:
        if scene.session.person is None:
            return missing(field, given)
        person, given = scene.session.person, given.but(source=Source.DEFAULT)
    else:
        known = given.earlier if isinstance(given.earlier, Person) else scene.session.person or Person()
        try:
            person = people.combine(
                known, people.read_person(given.words, scene.place.country if scene.place else None)
            )
        except ValueError as error:
            return asking(field, given, f"{error} {field.question}")
    if lacking := [_PARTS[part] for part in field.parts if getattr(person, part) is None]:
        text = f"What's the {' and '.join(lacking)} for {person}?" if str(person) else ""
        return asking(field, given.but(value=person), text)
    return settled(given, person)


def resolve_payment(field: PaymentField, given: Given, scene: Scene) -> Reading:
    if not scene.payments:
        return asking(field, given, "You have no payment method here: ask whoever runs Sayso to grant you one.")
    if given.value in scene.payments and given.value:
        return settled(given, given.value)
    if not given.words:
        return settled(given, scene.payments[0], Source.DEFAULT)
    wanted = _words(given.words) - _PAYMENT_FILLERS
    matches = [payment for payment in scene.payments if wanted and wanted <= _words(payment.label)]
    if len(matches) == 1:
        return settled(given, matches[0])
    return asking(field, given, f"I don't know {quoted(given.words)} as a way to pay. {field.question}", scene.payments)


def resolve_count(field: CountField, given: Given) -> Reading:
    if not given.words:
        return missing(field, given) if field.default is None else settled(given, field.default, Source.DEFAULT)
    count = read_count(given.words)
    if count is None or not 1 <= count <= field.most:
        return asking(field, given, f"{field.label} must be a number from 1 to {field.most}. {field.question}")
    return settled(given, count)


def resolve_choice(field: ChoiceField, given: Given) -> Reading:
    words = str(given.value or given.words).casefold()
    if not words:
        return missing(field, given, field.choices)
    for choice, synonyms in field.choices.items():
        if words == choice.casefold() or words in synonyms:
            return settled(given, choice)
    return asking(field, given, f"{quoted(given.words)} isn't one of the choices. {field.question}", field.choices)


def resolve_text(field: TextField, given: Given) -> Reading:
    return settled(given, given.words) if given.words else missing(field, given)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
