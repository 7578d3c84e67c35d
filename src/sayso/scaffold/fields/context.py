"""What a field is resolved against."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import Any, Self
from zoneinfo import ZoneInfo

from sayso.core import itinerary
from sayso.core.profile import DETAILS, Profile
from sayso.core.request import Given, Resolved, Session, Source
from sayso.core.state import UserState
from sayso.kit import Need, Occasion, Payment, Person, Place, Value, When, Window
from sayso.kit import Question as OffersQuestion
from sayso.resolve import people
from sayso.resolve.countries import country_of


@dataclass(frozen=True, kw_only=True)
class Context:
    now: datetime
    zone: str
    """The time zone of wherever the user is."""
    own_zone: str
    session: Session
    profile: Profile
    ignore_rules: bool = False
    geocode: Callable[[str, Place | None], Awaitable[list[Place] | None]]
    payments: tuple[Payment, ...] = ()
    paid_instead: Mapping[str, Payment] = field(default_factory=dict)
    """What the user chose elsewhere in this plan, by the name of the way to pay that could not be used."""
    booking: bool = True
    """False when only a price is wanted, for which a rough place will do."""
    late_is_now: bool = False
    """A time that can no longer be kept means as soon as possible, where otherwise it gets a question."""
    needs: Mapping[str, Need] = field(default_factory=dict)
    """What the offer that was picked must know."""
    questions: tuple[OffersQuestion, ...] = ()
    """That offer's own."""
    itineraries: Mapping[str, tuple[Occasion, ...]] = field(default_factory=dict)
    """The itineraries of the booked steps, by id."""
    companions: Mapping[Person, Given] = field(default_factory=dict)
    """The people in the user's requests, and how each was given."""
    days: frozenset[date] = frozenset()
    """The days that the user's open steps are for."""
    elsewhere: tuple[Place | str, ...] = ()
    """What the request's other place fields hold, as places or words. An address is looked for near those."""
    resolved: dict[str, Resolved] = field(default_factory=dict)
    """The fields before this one."""

    @classmethod
    def of(cls, state: UserState, now: datetime, plan_id: str | None = None, **details: Any) -> Self:
        context = cls(
            now=now,
            zone=state.chat.local_zone,
            own_zone=state.chat.own_zone,
            session=state.chat.session,
            profile=state.chat.profile,
            paid_instead=dict(_paid_instead(state, plan_id)),
            itineraries=itinerary.of_all(state.plans.values()),
            days=frozenset(_days(state)),
            **details,
        )
        return replace(context, companions=_each_once(_companions(state, plan_id, context.countries)))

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
    def oneself(self) -> Person | None:
        return self.session.person or self.profile.recall(DETAILS, Person)

    @property
    def countries(self) -> list[str]:
        """List where a phone number without a country code may be from: the user's own country first."""
        places = (self.profile.places.get("home"), self.session.location, self.place)
        return list(dict.fromkeys(filter(None, (country_of(self.own_zone), *(it.country for it in places if it)))))

    def people_called(self, nickname: str) -> list[Person]:
        saved = [self.profile.people[nickname]] if nickname in self.profile.people else []
        return saved + [person for person, given in self.companions.items() if given.nickname == nickname]

    def value(self, name: str | None) -> Value | None:
        return self.resolved[name].value if name and name in self.resolved else None


def _companions(state: UserState, plan_id: str | None, countries: list[str]) -> Iterator[tuple[Person, Given]]:
    """Yield the people in one plan, and in the others of this session. A step that waits its turn has only parts."""
    began = state.chat.session_began
    plans = [plan for plan in state.plans.values() if plan.id == plan_id or (began and plan.opened_at >= began)]
    for given in (it for plan in plans for step in plan.steps.values() for it in step.request.given.values()):
        person = people.checked(given.parts, countries).person if given.parts and not given.value else given.value
        if isinstance(person, Person) and given.source is Source.SAID and not state.chat.profile.has_forgotten(person):
            yield person, given


def _each_once(companions: Iterable[tuple[Person, Given]]) -> dict[Person, Given]:
    """Keep the last of identical accounts. A part that the user gave in any of them is theirs."""
    kept: dict[Person, Given] = {}
    for person, given in companions:
        kept[person] = given.but(unsaid=tuple(it for it in given.unsaid if it in kept.get(person, given).unsaid))
    return kept


def _paid_instead(state: UserState, plan_id: str | None) -> Iterator[tuple[str, Payment]]:
    steps = state.plans[plan_id].steps.values() if plan_id and plan_id in state.plans else ()
    for given in (it for step in steps for it in step.request.given.values()):
        if given.nickname and isinstance(given.value, Payment):
            yield given.nickname, given.value


def _days(state: UserState) -> Iterator[date]:
    for value in (it.value for step in state.open_steps() for it in step.request.values.values()):
        if isinstance(value, Window):
            yield value.day
        elif isinstance(value, When) and value.at:
            yield value.at.astimezone(ZoneInfo(value.zone)).date()
