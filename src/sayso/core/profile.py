"""What outlasts a session: the user's rules and memories. Only a confirmed `Edit` changes them."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import TypeVar

from sayso.core.request import Resolved
from sayso.core.rules import Cap, Preference, Rule
from sayso.kit import Frozen, Payment, Person, Place, Value

R = TypeVar("R")

DETAILS, PAYMENT, ZONE = "details", "payment", "zone"
_SHORTEST_TELLTALE = 3


def place_key(name: str) -> str:
    return f"place:{name}"


def person_key(name: str) -> str:
    return f"person:{name}"


def field_key(domain: str, field: str) -> str:
    return f"field:{domain}.{field}"


class Memory(Frozen):
    id: str
    label: str
    value: Value

    @property
    def telltales(self) -> Iterator[str]:
        """The pieces of text by which it would be known again."""
        match self.value:
            case Place(address=address):
                yield from (address, address.partition(",")[0])
            case Person() as person:
                yield from str(person).split(", ")[:1]
                parts = (person.given_name, person.family_name, person.phone, person.email)
                yield from filter(None, parts)
                yield from (part for part in str(person).split(", ") if part.startswith(("born ", "passport ")))


class Edit(Frozen):
    add: tuple[Rule | Memory, ...] = ()
    remove: tuple[Rule | Memory, ...] = ()
    conflicts: tuple[str, ...] = ()

    @property
    def forgotten(self) -> list[Memory]:
        """Not those that are only being replaced."""
        kept = {item.id for item in self.add}
        return [item for item in self.remove if isinstance(item, Memory) and item.id not in kept]


class Profile(Frozen):
    rules: tuple[Rule, ...] = ()
    memories: dict[str, Memory] = {}
    limit: Cap | None = None
    """The operator's, which no confirmation passes."""
    limit_set: bool = False
    """Until then, an invited user has the default limit on live bookings."""
    forgotten: tuple[str, ...] = ()
    """Bookings made earlier still hold these, so they are struck from whatever a model is shown."""
    offered: bool = False
    """We have offered to remember something, which we do once."""

    def after(self, edit: Edit) -> "Profile":
        gone = {item.id for item in edit.remove}
        rules = [rule for rule in self.rules if rule.id not in gone]
        rules += (item for item in edit.add if not isinstance(item, Memory))
        memories = {key: memory for key, memory in self.memories.items() if key not in gone}
        memories |= {item.id: item for item in edit.add if isinstance(item, Memory)}
        struck = [*self.forgotten, *(text for memory in edit.forgotten for text in memory.telltales)]
        held = {text for memory in memories.values() for text in memory.telltales}
        forgotten = {text for text in struck if len(text) >= _SHORTEST_TELLTALE} - held
        return self.but(rules=tuple(rules), memories=memories, forgotten=tuple(sorted(forgotten, key=_longest_first)))

    def told_again(self, text: str) -> "Profile":
        """What the user says afresh is theirs to use again."""
        said = [telltale for telltale in self.forgotten if _mention(telltale).search(text)]
        # A name may also be an everyday word, so one alone counts only as it was spelt, and frees nothing else.
        said = [telltale for telltale in said if " " in telltale or telltale in text]
        freed = {it for it in self.forgotten for part in said if part == it or (" " in part and part in it)}
        return self.but(forgotten=tuple(it for it in self.forgotten if it not in freed))

    def without_forgotten(self, text: str) -> str:
        for telltale in self.forgotten:
            text = _mention(telltale).sub("[forgotten]", text)
        return text

    def has_forgotten(self, value: object) -> bool:
        return self.without_forgotten(str(value or "")) != str(value or "")

    def in_force(self, now: datetime) -> list[Rule]:
        return [rule for rule in self.rules if not (isinstance(rule, Cap) and rule.until and rule.until <= now)]

    def of_kind(self, kind: type[R], domain: str) -> list[R]:
        """Newest first."""
        return [rule for rule in reversed(self.rules) if rule.covers(domain) and isinstance(rule, kind)]

    def preference(self, domain: str, field: str, values: Mapping[str, Resolved]) -> Preference | None:
        fitting = (rule for rule in self.of_kind(Preference, domain) if rule.field == field)
        fitting = (rule for rule in fitting if all(condition.holds(values) for condition in rule.when))
        return max(fitting, key=lambda rule: len(rule.when), default=None)

    def recall(self, key: str, kind: type[R]) -> R | None:
        value = self.memories[key].value if key in self.memories else None
        return value if isinstance(value, kind) else None

    def all_of(self, prefix: str, kind: type[R]) -> dict[str, R]:
        """The places, or the people, by name."""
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


def _mention(telltale: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(telltale)}(?!\w)", re.IGNORECASE)


def _longest_first(text: str) -> tuple[int, str]:
    return -len(text), text
