"""The user's rules and memories, which outlast a session. Only a confirmed `Edit` adds or changes one."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Self, TypeVar, get_args

from sayso.core.request import Resolved
from sayso.core.rules import Cap, Instruction, Preference, Rule, Winner, conditions_of, conflict, supersedes
from sayso.core.standing_requests.kinds import StandingRequest
from sayso.kit import Frozen, Payment, Person, Place, Value
from sayso.kit.values import Part

R = TypeVar("R")

DETAILS, PAYMENT, ZONE = "details", "payment", "zone"
PARTS: tuple[Part, ...] = get_args(Part)
_MIN_IDENTIFIER_CHARS = 3


def place_key(name: str) -> str:
    return f"place:{name}"


def person_key(name: str) -> str:
    return f"person:{name}"


def link_key(name: str) -> str:
    return f"link:{name}"


def field_key(domain: str, field: str) -> str:
    return f"field:{domain}.{field}"


class Memory(Frozen):
    """One fact that the user asked to have remembered, such as a place or a person."""

    id: str
    label: str
    value: Value

    @classmethod
    def of_place(cls, name: str, place: Place) -> Self:
        return cls(id=place_key(name), label=name.capitalize(), value=place)

    @classmethod
    def of_details(cls, person: Person) -> Self:
        return cls(id=DETAILS, label="Your details", value=person)

    @classmethod
    def of_person(cls, key: str, person: Person) -> Self:
        """Make the memory with this id, which is that of the user's own details or of someone that they book for."""
        label = key.removeprefix(person_key("")).capitalize()
        return cls.of_details(person) if key == DETAILS else cls(id=key, label=label, value=person)

    @property
    def identifiers(self) -> Iterator[str]:
        """Yield the pieces of text that would reveal this memory, such as its address, name or phone number."""
        match self.value:
            case Place(address=address):
                yield from (address, address.partition(",")[0])
            case str(address) if self.id.startswith(link_key("")):
                yield address
            case Person() as person:
                if person.given_name or person.family_name:
                    yield str(person.only(("title", "given_name", "family_name")))
                yield from filter(None, (person.given_name, person.family_name, person.phone, person.email))
                yield from filter(None, (str(person.only(("born_on",))), str(person.only(("passport",)))))

    @property
    def parts(self) -> tuple[Part, ...]:
        """List the parts that are known, if it is a person."""
        return tuple(part for part in PARTS if isinstance(self.value, Person) and getattr(self.value, part))

    def only(self, parts: Iterable[Part]) -> Self:
        return self.but(value=self.value.only(tuple(parts))) if isinstance(self.value, Person) else self

    def is_named_in(self, rule: Rule) -> bool:
        """Say whether it is a place, and a rule holds its address."""
        if not isinstance(self.value, Place):
            return False
        if isinstance(rule, Instruction):
            return any(_mention_pattern(text).search(rule.text) for text in self.identifiers)
        return any(condition.is_at(self.value) for condition in conditions_of(rule))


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

    @property
    def deleted_parts(self) -> list[Memory]:
        """List the people who lose some of their parts, each cut down to those parts."""
        kept = {item.id: item.parts for item in self.add if isinstance(item, Memory)}
        replaced = (item for item in self.remove if isinstance(item, Memory) and item.id in kept)
        lost = (old.only(part for part in old.parts if part not in kept[old.id]) for old in replaced)
        return [memory for memory in lost if memory.parts]

    @property
    def forgets(self) -> bool:
        return bool(self.forgotten or self.deleted_parts)

    @property
    def only_removes(self) -> bool:
        """Say whether all that it adds is what is left of people who lose some of their parts."""
        trimmed = {memory.id for memory in self.deleted_parts}
        before = {item.id: item for item in self.remove if isinstance(item, Memory) and item.id in trimmed}
        return all(isinstance(it, Memory) and it.id in before and before[it.id].only(it.parts) == it for it in self.add)

    def new_version_of(self, key: str) -> Rule | Memory | None:
        """Return what the edit adds with this id, or in place of the rule that has it."""
        replaced = [type(item) for item in self.remove if item.id == key and not isinstance(item, Memory)]
        fitting = [item for item in self.add if item.id == key] or [it for it in self.add if type(it) in replaced]
        return fitting[0] if len(fitting) == 1 else None

    def corrected_by(self, add: Sequence[Rule | Memory], remove: Sequence[str]) -> list[str]:
        """Return the ids of those things that this edit would add, and that a later one replaces or removes."""
        return [old.id for old in self.add if old.id in remove or any(_replaces(new, old) for new in add)]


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
        lost = (*edit.forgotten, *edit.deleted_parts)
        struck = [*self.forgotten, *(text for memory in lost for text in memory.identifiers)]
        held = {text for memory in memories.values() for text in memory.identifiers}
        forgotten = {text for text in struck if len(text) >= _MIN_IDENTIFIER_CHARS} - held
        return self.but(rules=tuple(rules), memories=memories, forgotten=tuple(sorted(forgotten, key=_longest_first)))

    def held(self, now: datetime) -> dict[str, Rule | Memory]:
        """Return the rules in force and the memories, by id."""
        return {rule.id: rule for rule in self.in_force(now)} | dict(self.memories)

    def edit_for(self, add: Sequence[Rule | Memory], remove: Sequence[str], now: datetime) -> Edit:
        """Return the edit that adds these, and removes both the items with those ids and whatever they replace."""
        held, add = self.held(now), list({item.id: item for item in add}.values())
        superseded = [old.id for old in self.in_force(now) if any(_replaces(new, old) for new in add)]
        gone = dict.fromkeys([*remove, *superseded, *(item.id for item in add if item.id in held)])
        return Edit(add=tuple(add), remove=tuple(held[key] for key in gone))

    def conflicts_with(self, edit: Edit, now: datetime) -> Iterator[tuple[Rule, Winner]]:
        """Yield each rule that would conflict with one that the edit adds, and which of the two would win."""
        earlier = [rule for rule in self.in_force(now) if rule not in edit.remove]
        for new in edit.add:
            if not isinstance(new, Memory):
                yield from ((old, winner) for old in earlier if (winner := conflict(new, old)))
                earlier.append(new)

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

    def plain_rules(self, now: datetime) -> list[Rule]:
        """List the rules in force, less the standing requests, which are shown apart."""
        return [rule for rule in self.in_force(now) if not isinstance(rule, StandingRequest)]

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
    def standing(self) -> dict[str, StandingRequest]:
        """Return the watches, repeats and reminders, by id."""
        return {rule.id: rule for rule in self.rules if isinstance(rule, StandingRequest)}

    def without(self, rule_id: str) -> "Profile":
        return self.but(rules=tuple(rule for rule in self.rules if rule.id != rule_id))

    @property
    def places(self) -> dict[str, Place]:
        return self.all_of(place_key(""), Place)

    @property
    def people(self) -> dict[str, Person]:
        return self.all_of(person_key(""), Person)

    @property
    def links(self) -> dict[str, str]:
        return self.all_of(link_key(""), str)

    @property
    def payment(self) -> Payment | None:
        return self.recall(PAYMENT, Payment)


def _replaces(new: Rule | Memory, old: Rule | Memory) -> bool:
    if isinstance(new, Memory) or isinstance(old, Memory):
        return new.id == old.id
    return supersedes(new, old)


def _mention_pattern(identifier: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(identifier)}(?!\w)", re.IGNORECASE)


def _longest_first(text: str) -> tuple[int, str]:
    return -len(text), text
