"""Fields that hold several values. Each is flattened into plain fields, which are resolved and shown as any other."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sayso.kit.domain import Values
from sayso.kit.fields import Field, Position, V, WindowField
from sayso.kit.values import Value


@dataclass(frozen=True, kw_only=True)
class RecordField(Field[Values]):
    """One entry of a list that has several parts, such as a leg of a journey. Its value is read by those parts."""

    holds = Values
    type = "record"

    parts: tuple[Field[Any], ...]

    def flattened(self) -> tuple[Field[Any], ...]:
        return tuple(map(self._part, self.parts))

    def value_in(self, values: Mapping[str, Value]) -> Values | None:
        found = {it.name: values[name] for it in self.parts if (name := self._name_of(it.name)) in values}
        return Values(found) if found else None

    def _name_of(self, part: str) -> str:
        return f"{self.name}_{part}"

    def _counted_from(self, part: WindowField) -> str | None:
        """Follow another part or, in the first entry, a field before the list. Any later one follows the last."""
        if part.after is None or any(it.name == part.after and it is not part for it in self.parts):
            return part.after and self._name_of(part.after)
        if self.position is None or self.position.number == 1:
            return part.after
        before = self.position.number - 1
        return f"{self.position.list}{f'_{before}' if before > 1 else ''}_{part.name}"

    def _part(self, part: Field[Any]) -> Field[Any]:
        if isinstance(part, WindowField):
            part = replace(part, after=self._counted_from(part), zone_of=part.zone_of and self._name_of(part.zone_of))
        return replace(
            part,
            name=self._name_of(part.name),
            label=f"{self.label}, {part.label.lower()}",
            question=f"{self.label}: {part.question}",
            required=False,
            searched=self.searched,
            detail=self.detail,
            priced=self.priced,
            position=self.position and self.position._replace(required=part.required),
        )


@dataclass(frozen=True, kw_only=True)
class ListField(Field[tuple[V, ...]]):
    """Any number of values up to `most`, in order. With none, its value is the empty tuple."""

    holds = tuple
    type = "list"

    item: Field[V]
    most: int

    @staticmethod
    def of(item: Field[V], *, most: int) -> "ListField[V]":
        """Make a list of the field `item`, which gives it its name and all else."""
        return ListField(
            name=item.name,
            label=item.label,
            question=item.question,
            description=item.description,
            remember=item.remember,
            required=False,
            item=item,
            most=most,
        )

    def nth(self, number: int) -> Field[V]:
        """Return the field that holds one entry, from 1. Only the first can be saved, or picked out by basic mode."""
        return self._entries[number - 1]

    def flattened(self) -> tuple[Field[Any], ...]:
        return tuple(field for entry in self._entries for field in entry.flattened())

    def value_in(self, values: Mapping[str, Value]) -> tuple[object, ...]:
        return tuple(value for entry in self._entries if (value := entry.value_in(values)) is not None)

    @cached_property
    def _entries(self) -> tuple[Field[V], ...]:
        first = replace(self.item, required=False, position=Position(self.name, 1))
        further = (
            replace(
                first,
                name=f"{self.name}_{number}",
                label=f"{self.label} {number}",
                remember=False,
                cues=(),
                position=Position(self.name, number),
            )
            for number in range(2, self.most + 1)
        )
        return (first, *further)
