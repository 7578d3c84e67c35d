"""What a field is resolved against, and what comes of it."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sayso.core.profile import Profile
from sayso.core.request import Choice, Given, Question, Resolved, Session, Source
from sayso.core.text import cut
from sayso.kit import Field, Need, Occasion, Payment, Place, Value


@dataclass(frozen=True, kw_only=True)
class Context:
    now: datetime
    zone: str
    """Where the user is."""
    session: Session
    profile: Profile
    ignore_rules: bool = False
    geocode: Callable[[str, Place | None], Awaitable[list[Place] | None]]
    payments: tuple[Payment, ...] = ()
    booking: bool = True
    """False when only a price is wanted, for which a rough place will do."""
    late_is_now: bool = False
    """A time that can no longer be kept means as soon as possible, where otherwise it gets a question."""
    needs: Mapping[str, Need] = field(default_factory=dict)
    """What the offer that was picked must know."""
    itineraries: Mapping[str, tuple[Occasion, ...]] = field(default_factory=dict)
    """Of the booked steps, by id."""
    resolved: dict[str, Resolved] = field(default_factory=dict)
    """The fields before this one."""

    @property
    def place(self) -> Place | None:
        """The place concerned: the request's first, or else the user's."""
        places = (item.value for item in self.resolved.values() if isinstance(item.value, Place))
        return next(places, self.session.location or next(iter(self.places.values()), None))

    @property
    def places(self) -> dict[str, Place]:
        """By the user's own names. What they have said in this session comes before what is saved."""
        return self.profile.places | self.session.places

    @property
    def country(self) -> str | None:
        """Where a phone number without a country code is taken to be from."""
        place = self.session.location or self.place
        return place.country if place else None

    def value(self, name: str | None) -> Value | None:
        return self.resolved[name].value if name and name in self.resolved else None


@dataclass(frozen=True)
class Reading:
    """A value, or questions, or neither for an optional field left out. `given` is what to keep for next time."""

    given: Given
    value: Value | None = None
    questions: tuple[Question, ...] = ()


def settled(given: Given, value: Value, source: Source | None = None) -> Reading:
    return Reading(given.but(value=value, source=source or given.source), value)


def question(field: Field[Any], text: str = "", options: Iterable[Value] = ()) -> Question:
    choices = tuple(Choice(label=str(option), given=Given(value=option)) for option in options)
    return Question(field=field.name, type=field.type, text=text or field.question, choices=choices)


def asking(field: Field[Any], given: Given, text: str = "", options: Iterable[Value] = ()) -> Reading:
    return Reading(given, questions=(question(field, text, options),))


def missing(field: Field[Any], given: Given, options: Iterable[Value] = ()) -> Reading:
    return asking(field, given, options=options) if field.required else Reading(given)


def quoted(words: str) -> str:
    return f'"{cut(words, 60)}"'
