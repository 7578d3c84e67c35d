"""What a field is resolved against, and what comes of it."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Self

from sayso.core import itinerary
from sayso.core.profile import Profile
from sayso.core.request import Given, Question, Resolved, Session, Source
from sayso.core.state import UserState
from sayso.kit import Field, Need, Occasion, Payment, Place, Value
from sayso.scaffold.render.questions import Doubt, ask


@dataclass(frozen=True, kw_only=True)
class Context:
    now: datetime
    zone: str
    """The time zone of wherever the user is."""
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
    """The itineraries of the booked steps, by id."""
    elsewhere: tuple[Place | str, ...] = ()
    """What the request's other place fields hold, as places or words. An address is looked for near those."""
    resolved: dict[str, Resolved] = field(default_factory=dict)
    """The fields before this one."""

    @classmethod
    def of(cls, state: UserState, now: datetime, **details: Any) -> Self:
        chat, details["itineraries"] = state.chat, itinerary.of_all(state.plans.values())
        return cls(now=now, zone=chat.local_zone, session=chat.session, profile=chat.profile, **details)

    @property
    def place(self) -> Place | None:
        """Return the place concerned: the request's first, or else the user's."""
        places = (item.value for item in self.resolved.values() if isinstance(item.value, Place))
        return next(places, self.session.location or next(iter(self.places.values()), None))

    @property
    def places(self) -> dict[str, Place]:
        """Return places by the user's own names. What they have said in this session comes before what is saved."""
        return self.profile.places | self.session.places

    @property
    def country(self) -> str | None:
        """Return where a phone number without a country code is taken to be from."""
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


def asking(field: Field[Any], given: Given, why: Doubt, *details: object, options: Iterable[Value] = ()) -> Reading:
    return Reading(given, questions=(ask(field, why, *details, options=options),))


def missing(field: Field[Any], given: Given, options: Iterable[Value] = ()) -> Reading:
    return asking(field, given, Doubt.MISSING, options=options) if field.required else Reading(given)
