"""What comes of resolving one field: a value, or questions."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sayso.core.request import Given, Question, Source
from sayso.kit import Field, Value
from sayso.scaffold.render.questions import Doubt, ask


@dataclass(frozen=True)
class Reading:
    """A value, or questions, or neither for an optional field left out. `given` is what to keep for next time."""

    given: Given
    value: Value | None = None
    questions: tuple[Question, ...] = ()


def settled(given: Given, value: Value, source: Source | None = None) -> Reading:
    return Reading(given.but(value=value, source=source or given.source), value)


def asking(field: Field[Any], given: Given, why: Doubt, *details: object, options: Iterable[Value] = ()) -> Reading:
    return Reading(given, questions=(ask(field, why, *details, options=options),))


def missing(field: Field[Any], given: Given, options: Iterable[Value] = ()) -> Reading:
    return asking(field, given, Doubt.MISSING, options=options) if field.required else Reading(given)
