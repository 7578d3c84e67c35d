"""The simpler field types: payment methods, counts, choices and text."""

import re

from sayso.core.request import Given, Source
from sayso.kit import ChoiceField, CountField, PaymentField, TextField
from sayso.resolve.counts import read_count
from sayso.scaffold.fields.context import Context
from sayso.scaffold.fields.reading import Reading, asking, missing, settled
from sayso.scaffold.render.questions import Doubt, quoted

_SOME_OTHER = frozenset({"other", "another", "a", "different"})
_PAYMENT_FILLERS = frozenset({"my", "the", "account", "card", "one"})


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
    name = " ".join(sorted(wanted)) or None
    if name and (chosen := context.paid_instead.get(name)) and chosen in context.payments:
        return settled(given.but(heard=given.words), chosen, Source.ASSUMED)
    # The answer keeps the name, so that the plan's other steps need not ask.
    given = given.but(nickname=name)
    return asking(field, given, Doubt.UNKNOWN_PAYMENT, quoted(given.words), options=context.payments)


def resolve_count(field: CountField, given: Given) -> Reading:
    if isinstance(given.value, int):
        return settled(given, given.value)
    if not given.words:
        return missing(field, given) if field.default is None else settled(given, field.default, Source.DEFAULT)
    count = read_count(given.words)
    if count is None and field.position:  # an entry that was spoken of, with no number yet
        return asking(field, given, Doubt.MISSING if field.position.number == 1 else Doubt.FURTHER_ENTRY)
    if count is None or not field.least <= count <= field.most:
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
