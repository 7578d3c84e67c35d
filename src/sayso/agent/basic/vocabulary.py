"""A domain's words, gathered from what it declares."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from sayso.agent.basic.english import FILLERS, words
from sayso.agent.basic.phrases import is_surely_a_place
from sayso.kit import ChoiceField, Domain, Field, PlaceField, WindowField

F = TypeVar("F", bound=Field[Any])


@dataclass(frozen=True)
class Vocabulary:
    domain: Domain
    fields: tuple[Field[Any], ...]
    providers: tuple[str, ...] = ()
    details: tuple[Field[Any], ...] = ()
    """The fields that are read only as "<label>: <value>"."""
    domain_names: frozenset[str] = frozenset()

    @property
    def name(self) -> str:
        return self.domain.name

    @property
    def a_noun(self) -> str:
        noun = self.name.replace("_", " ")
        return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"

    @property
    def kind(self) -> ChoiceField | None:
        """Return the field that says which thing is wanted, in a domain that covers many."""
        return next((field for field in self.of(ChoiceField) if field.open and field.required), None)

    @cached_property
    def kinds(self) -> dict[str, str]:
        """Map each word for a choice of the `kind` field to that choice."""
        choices = self.kind.choices.items() if self.kind else ()
        return {word: name for name, others in choices for word in _with_plurals((name, *others))}

    @cached_property
    def nouns(self) -> frozenset[str]:
        providers = [name for name in self.providers if len(self.providers) > 1 and not is_surely_a_place(name)]
        return _with_plurals((self.name.replace("_", " "), *self.domain.nouns, *providers)).union(self.kinds)

    @cached_property
    def describing_nouns(self) -> frozenset[str]:
        """In a domain of many kinds, list the nouns that name no domain or field. They may say which offer is meant."""
        nouns = set(self.domain.nouns if self.kind else ())
        return _with_plurals(nouns.difference(self.domain_names, *map(names_of, self.fields)))

    @cached_property
    def choices(self) -> frozenset[str]:
        pairs = (pair for field in self.of(ChoiceField) for pair in field.choices.items())
        return frozenset(words(" ".join(word for choice, synonyms in pairs for word in (choice, *synonyms))))

    @cached_property
    def known(self) -> frozenset[str]:
        return FILLERS.union(words(" ".join(self.nouns)), *map(names_of, self.fields))

    @property
    def main_place(self) -> PlaceField | None:
        """Return the field that a place fills when nothing says otherwise."""
        return self.place("destination") or self.place(None) or self.place("area")

    @property
    def times(self) -> list[Field[Any]]:
        return [field for field in self.fields if field.type in ("time", "window")]

    @property
    def last_day(self) -> WindowField | None:
        """Return the date field that is counted from another, and so also takes a length."""
        return next((field for field in self.of(WindowField) if field.after), None)

    def of(self, kind: type[F]) -> list[F]:
        return [field for field in self.fields if isinstance(field, kind)]

    def place(self, role: str | None) -> PlaceField | None:
        return next((field for field in self.of(PlaceField) if field.role == role and field.searched), None)


def _with_plurals(nouns: Iterable[str]) -> frozenset[str]:
    return frozenset(noun.casefold() + ending for noun in nouns for ending in ("", "s"))


def names_of(field: Field[Any]) -> set[str]:
    """Return the words by which someone might refer to a field."""
    cues = () if isinstance(field, ChoiceField) else field.cues  # a choice's cues are details in themselves
    return set(words(" ".join((field.name, field.label, field.type, *cues)))) - {"window"}
