"""How a stay sits between the journeys there and back.

No domain is named. A stay is any request for two whole days at one place, and a journey is any booking whose itinerary
goes from one place to another.
"""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from typing import NamedTuple

from sayso.core import itinerary
from sayso.core.messages import plan_of
from sayso.core.plans import Step
from sayso.core.request import Resolved, Tie, places_in
from sayso.core.state import UserState
from sayso.core.text import folded
from sayso.kit import Occasion, Offer, Place, Window

_NEAR_KM = 100


class Stay(NamedTuple):
    step: Step
    place: Place
    days: dict[str, date]
    """Its first and last, by the names of their fields."""


class Leg(NamedTuple):
    step: Step
    occasion: Occasion
    origin: Place | str | None
    destination: Place | str | None
    is_the_return: bool
    has_a_return: bool


class Crossing(NamedTuple):
    """A leg that brings the user to a stay's town, or takes them away from it."""

    stay: Stay
    leg: Leg
    arrives: bool

    @property
    def day(self) -> date:
        return (self.leg.occasion.local_end if self.arrives else self.leg.occasion.local_start).date()

    @property
    def field(self) -> str:
        """Name the stay's field that goes by this leg."""
        first, last = self.stay.days
        return first if self.arrives else last

    @property
    def wastes_nights(self) -> bool:
        """Say whether the stay starts before this arrival, or runs past this departure."""
        first, last = self.stay.days.values()
        is_one_trip = self.leg.has_a_return and plan_of(self.leg.step.id) == plan_of(self.stay.step.id)
        is_outside = self.day > first if self.arrives else self.day < last
        return is_outside and (is_one_trip or first <= self.day <= last)


def misfits(state: UserState, step: Step) -> list[Crossing]:
    """List where a booked stay has nights that the user's journeys leave them no way to use."""
    return _wasteful(_stays(step, step.request.values), _booked_legs(state))


def misfits_if_booked(state: UserState, step: Step, values: Mapping[str, Resolved], offer: Offer) -> list[Crossing]:
    """List the misfits that a stay or a journey would make with what is booked."""
    legs = () if step.booking or step.request.replaces else _legs(step, offer.itinerary)  # a change is followed up
    return _wasteful(_stays(step, values), _booked_legs(state)) + _wasteful(_booked_stays(state), legs)


def touched(state: UserState, before: Step, after: Step) -> dict[str, dict[str, Tie]]:
    """Find the booked stays that a journey's new days bear on, each with links for the days that it had in common."""
    found: dict[str, dict[str, Tie]] = {}
    old, new = (list(_crossings(_booked_stays(state), _legs(it, itinerary.of_step(it)))) for it in (before, after))
    for was, now in zip(old, new, strict=False):
        stay, held = now.stay.step, now.stay.days[now.field]
        given = stay.request.given.get(now.field)
        if was.day == now.day or (given and given.tie):
            continue
        if held in (was.day, was.leg.occasion.local_start.date()):
            point = "end" if now.arrives else "return_start" if now.leg.is_the_return else "start"
            found.setdefault(stay.id, {})[now.field] = Tie(step=after.id, point=point, was=str(held))
        elif now.wastes_nights:
            found.setdefault(stay.id, {})
    return found


def _wasteful(stays: Iterable[Stay], legs: Iterable[Leg]) -> list[Crossing]:
    return [crossing for crossing in _crossings(stays, legs) if crossing.wastes_nights]


def _crossings(stays: Iterable[Stay], legs: Iterable[Leg]) -> Iterator[Crossing]:
    """Yield each leg to or from a stay's town. A round trip counts only at its far end, and not at home."""
    legs = list(legs)
    for stay in stays:
        for leg in legs:
            leaves, arrives = (_is_near(end, stay.place) for end in (leg.origin, leg.destination))
            if leaves != arrives and (not leg.has_a_return or leaves == leg.is_the_return):
                yield Crossing(stay, leg, arrives)


def _is_near(end: Place | str | None, place: Place) -> bool:
    if isinstance(end, Place):
        return place.km_to(end.latitude, end.longitude) < _NEAR_KM
    return folded(place.address.partition(",")[0]) in folded(end or "")


def _current(state: UserState) -> Iterator[Step]:
    return (step for step in state.open_steps() if step.booking and not state.successor_of(step))


def _booked_stays(state: UserState) -> list[Stay]:
    return [stay for step in _current(state) for stay in _stays(step, step.request.values)]


def _booked_legs(state: UserState) -> Iterator[Leg]:
    return (leg for step in _current(state) for leg in _legs(step, itinerary.of_step(step)))


def _stays(step: Step, values: Mapping[str, Resolved]) -> list[Stay]:
    """Return the step as a stay, or nothing if it is not one."""
    places = places_in(values)
    days = {name: it.value.day for name, it in values.items() if isinstance(it.value, Window) and it.value.is_whole_day}
    return [Stay(step, places[0], days)] if len(places) == 1 and len(days) == 2 else []


def _legs(step: Step, occasions: tuple[Occasion, ...]) -> Iterator[Leg]:
    """Yield a journey's way out and back. An itinerary may give only codes, so the request's places come first."""
    if not (occasions and occasions[0].is_a_journey):
        return
    out, places, has_a_return = occasions[0], places_in(step.request.values), len(occasions) > 1
    origin, destination = places if len(places) == 2 else (out.origin, out.destination)
    yield Leg(step, out, origin, destination, is_the_return=False, has_a_return=has_a_return)
    if has_a_return:
        yield Leg(step, occasions[-1], destination, origin, is_the_return=True, has_a_return=True)
