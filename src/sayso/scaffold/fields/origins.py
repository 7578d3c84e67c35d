"""Whose a value is. A reasoner's value is the user's own only if their words for it occur in what they wrote."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sayso import kit
from sayso.core.request import Given, Origin
from sayso.core.text import folded
from sayso.resolve import people, places
from sayso.resolve.counts import read_count, read_count_in_any_language
from sayso.resolve.times import find_times
from sayso.scaffold.fields.people import parts_in

_LINKING_WORDS = frozenset({"a", "at", "by", "for", "from", "in", "my", "on", "please", "the", "to"})
_NATIONAL_DIGITS = 7
_GENDER_WORDS = {"female": ("girl", "woman"), "male": ("boy",)}


@dataclass(frozen=True)
class Writing:
    """What the user has lately written."""

    messages: Sequence[str]

    def holds(self, words: str) -> bool:
        """Say whether these words stand together in one message."""
        wanted = " ".join(_tokens(words))
        return bool(wanted) and any(f" {wanted} " in text for text in self._texts)

    def holds_each(self, words: str) -> bool:
        return set(_tokens(words)) <= self.tokens

    def holds_a_time(self, words: str) -> bool:
        """A time may be put together from several places, but not from a number that counts something else."""
        phrases = (text[start:end] for text in self.messages for start, end in find_times(text))
        return self.holds(words) or set(_tokens(words)) <= {token for it in phrases for token in _tokens(it)}

    @cached_property
    def tokens(self) -> set[str]:
        return {token for text in self._texts for token in text.split()}

    @cached_property
    def _texts(self) -> list[str]:
        return [f" {' '.join(_tokens(text))} " for text in self.messages]


def traced(field: kit.Field[Any], given: Given, writing: Writing | None) -> Given:
    """Record on a reasoner's value how much of it the user gave. Another assistant's comes with no writing."""
    if isinstance(field, kit.PersonField):
        given = given.but(unsaid=tuple(_unsaid_parts(given, writing or Writing(()))))
    if writing is None:
        return given if given.is_empty else given.but(origin=Origin.HOST)
    if isinstance(field, kit.PersonField) or not given.words or given.tie:
        return given
    if _is_said(field, given.words, writing) and writing.holds_each(given.unit):
        return given
    if not writing.holds(given.heard):
        return given.but(origin=Origin.MODEL)
    is_read_by_us = isinstance(field, kit.TimeField | kit.WindowField)  # which marks it unless the two agree
    return given if is_read_by_us else given.but(origin=Origin.REWORDED)


def _is_said(field: kit.Field[Any], words: str, writing: Writing) -> bool:
    match field:
        case kit.TimeField() | kit.WindowField():
            return writing.holds_a_time(words)
        case kit.CountField():
            return read_count(words) in map(read_count_in_any_language, writing.tokens)
        case kit.ChoiceField():
            return any(map(writing.holds, (words, *field.choices.get(words, ()))))
        case kit.PlaceField() if places.is_nickname(words):
            return writing.holds(words) or places.nickname_key(words) in map(places.nickname_key, writing.tokens)
    return writing.holds_each(words)


def _unsaid_parts(given: Given, writing: Writing) -> Iterator[str]:
    digits = [re.sub(r"\D", "", text) for text in writing.messages]
    for part, text in parts_in(given).items():
        if part == "phone":  # a model may add the country's code
            is_said = any(re.sub(r"\D", "", text)[-_NATIONAL_DIGITS:] in it for it in digits)
        elif part == "born_on":
            is_said = writing.holds(text) or bool(
                {*people.dates_in(text)} & {*people.dates_in("; ".join(writing.messages))}
            )
        elif part == "gender":
            is_said = any(map(writing.holds, (text, *_GENDER_WORDS.get(text, ()))))
        else:
            is_said = writing.holds_each(text)
        if not is_said:
            yield from ("given_name", "family_name") if part == people.NAME else (part,)


def _tokens(text: str) -> list[str]:
    return [token for token in re.findall(r"[^\W\d_]+|\d+", folded(text)) if token not in _LINKING_WORDS]
