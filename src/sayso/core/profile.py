"""The user's rules and memories, which outlast a session. Only a confirmed `Edit` changes them."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import TypeVar

from sayso.core.request import Resolved
from sayso.core.rules import Cap, Preference, Rule
from sayso.kit import Frozen, Payment, Person, Place, Value

R = TypeVar("R")

DETAILS, PAYMENT, ZONE = "details", "payment", "zone"
_MIN_IDENTIFIER_CHARS = 3


def place_key(name: str) -> str:
    return f"place:{name}"


def person_key(name: str) -> str:
    return f"person:{name}"


def field_key(domain: str, field: str) -> str:
    return f"field:{domain}.{field}"


class Memory(Frozen):
    """One fact that the user asked to have remembered, such as a place or a person."""

    id: str
    label: str
    value: Value

    @property
    def identifiers(self) -> Iterator[str]:
        """Yield the pieces of text that would reveal this memory, such as its address, name or phone number."""
        match self.value:
            case Place(address=address):
                yield from (address, address.partition(",")[0])
            case Person() as person:
                yield from str(person).split(", ")[:1]
                parts = (person.given_name, person.family_name, person.phone, person.email)
                yield from filter(None, parts)
                yield from (part for part in str(person).split(", ") if part.startswith(("born ", "passport ")))


class Edit(Frozen):
    """A change to the user's rules and memories."""

    add: tuple[Rule | Memory, ...] = ()
    remove: tuple[Rule | Memory, ...] = ()
    conflicts: tuple[str, ...] = ()

    @property
    def forgotten(self) -> list[Memory]:
        """List the memories that the edit removes, leaving out those that it only replaces."""
        kept = {item.id for item in self.add}
        return [item for item in self.remove if isinstance(item, Memory) and item.id not in kept]


class Profile(Frozen):
    """One user's rules, memories and spending limit."""

    rules: tuple[Rule, ...] = ()
    memories: dict[str, Memory] = {}
    limit: Cap | None = None
    """The spending limit that the operator set. No confirmation can override it."""
    limit_set: bool = False
    """Whether the operator has set `limit`. Until then, an invited user has the default limit on live bookings."""
    forgotten: tuple[str, ...] = ()
    """Text from forgotten memories. Earlier bookings still hold it, so it is struck from whatever a model is shown."""
    offered: bool = False
    """Whether we have offered to remember something. We offer only once."""

    def after(self, edit: Edit) -> "Profile":
        """Return the profile with an edit applied."""
        gone = {item.id for item in edit.remove}
        rules = [rule for rule in self.rules if rule.id not in gone]
        rules += (item for item in edit.add if not isinstance(item, Memory))
        memories = {key: memory for key, memory in self.memories.items() if key not in gone}
        memories |= {item.id: item for item in edit.add if isinstance(item, Memory)}
        struck = [*self.forgotten, *(text for memory in edit.forgotten for text in memory.identifiers)]
        held = {text for memory in memories.values() for text in memory.identifiers}
        forgotten = {text for text in struck if len(text) >= _MIN_IDENTIFIER_CHARS} - held
        return self.but(rules=tuple(rules), memories=memories, forgotten=tuple(sorted(forgotten, key=_longest_first)))

    def told_again(self, text: str) -> "Profile":
        """Stop hiding any forgotten text that the user repeats in `text`, since it is theirs to use again."""
        said = [identifier for identifier in self.forgotten if _mention_pattern(identifier).search(text)]
        # A name may also be an everyday word, so a single word must match in case too, and frees only itself.
        said = [identifier for identifier in said if " " in identifier or identifier in text]
        freed = {it for it in self.forgotten for part in said if part == it or (" " in part and part in it)}
        return self.but(forgotten=tuple(it for it in self.forgotten if it not in freed))

    def without_forgotten(self, text: str) -> str:
        for identifier in self.forgotten:
            text = _mention_pattern(identifier).sub("[forgotten]", text)
        return text

    def has_forgotten(self, value: object) -> bool:
        return self.without_forgotten(str(value or "")) != str(value or "")

    def in_force(self, now: datetime) -> list[Rule]:
        """List the rules, leaving out caps that have expired."""
        return [rule for rule in self.rules if not (isinstance(rule, Cap) and rule.until and rule.until <= now)]

    def of_kind(self, kind: type[R], domain: str) -> list[R]:
        """List the rules of one type that cover a domain, newest first."""
        return [rule for rule in reversed(self.rules) if rule.covers(domain) and isinstance(rule, kind)]

    def preference(self, domain: str, field: str, values: Mapping[str, Resolved]) -> Preference | None:
        """Find the preference that applies to a field. The one with the most conditions wins, and then the newest."""
        fitting = (rule for rule in self.of_kind(Preference, domain) if rule.field == field)
        fitting = (rule for rule in fitting if all(condition.holds(values) for condition in rule.when))
        return max(fitting, key=lambda rule: len(rule.when), default=None)

    def recall(self, key: str, kind: type[R]) -> R | None:
        """Return the value remembered under `key`, or None if there is none of that type."""
        value = self.memories[key].value if key in self.memories else None
        return value if isinstance(value, kind) else None

    def all_of(self, prefix: str, kind: type[R]) -> dict[str, R]:
        """Return the remembered values whose keys start with `prefix`, such as all the places, by name."""
        found = ((key.removeprefix(prefix), it.value) for key, it in self.memories.items() if key.startswith(prefix))
        return {name: value for name, value in found if isinstance(value, kind)}

    @property
    def places(self) -> dict[str, Place]:
        return self.all_of(place_key(""), Place)

    @property
    def people(self) -> dict[str, Person]:
        return self.all_of(person_key(""), Person)

    @property
    def payment(self) -> Payment | None:
        return self.recall(PAYMENT, Payment)


def _mention_pattern(identifier: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(identifier)}(?!\w)", re.IGNORECASE)


def _longest_first(text: str) -> tuple[int, str]:
    return -len(text), text
