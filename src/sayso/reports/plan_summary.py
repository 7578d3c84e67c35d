"""A plan at a glance: what, when, where and for how much, and the shelf on which it belongs."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from functools import cached_property

from sayso.core import costs
from sayso.core.lifecycle import State
from sayso.core.message_parts import AgendaItem, Standing
from sayso.core.plans import Plan, Step
from sayso.core.request import places_in
from sayso.core.schedule import over_at
from sayso.core.standing import standing_of
from sayso.core.text import has_every_word
from sayso.kit import Occasion, Place
from sayso.reports import agenda
from sayso.reports.plans import reference_of

_FAR_KM = 150


class Shelf(StrEnum):
    UPCOMING = "upcoming"
    WAITING = "waiting"
    """Still wanted, with nothing booked yet."""
    PAST = "past"
    CANCELLED = "cancelled"
    """Cancelled after it was booked, or failed."""
    DROPPED = "dropped"


@dataclass(frozen=True)
class Summary:
    plan: Plan

    @cached_property
    def steps(self) -> list[Step]:
        """Return the steps that the plan now consists of or, if all are off, those that it came to."""
        steps = list(self.plan.steps.values())
        live = [step for step in steps if step.ending in (None, State.COMPLETED) and not self._is_only_mooted(step)]
        replaced = {step.request.replaces for step in steps if step.booking}
        last = [step for step in steps if standing_of(step) is not Standing.DROPPED and step.id not in replaced]
        return live or last or steps

    @property
    def called_off(self) -> list[Step]:
        """Return the other steps, which were cancelled or failed while the rest went on."""
        shown = {step.id for step in self.steps}
        others = (step for step in self.plan.steps.values() if step.id not in shown)
        return [step for step in others if standing_of(step) in (Standing.CANCELLED, Standing.FAILED)]

    @cached_property
    def items(self) -> list[AgendaItem]:
        return self.items_of(self.steps)

    def items_of(self, steps: list[Step]) -> list[AgendaItem]:
        """List the occasions that are settled. Until an offer is picked, a request says only where and when to look."""
        settled = {step.id for step in steps if step.booking or step.picked or step.hand_off}
        return [item for item in agenda.in_order(steps) if item.step in settled or item.occasion.is_a_journey]

    @property
    def unsettled(self) -> list[Step]:
        dated = {item.step for item in self.items}
        return [step for step in self.steps if step.id not in dated]

    @property
    def size(self) -> int:
        """Return how many lines its itinerary has."""
        return len(self.items) + len(self.unsettled)

    @cached_property
    def title(self) -> str:
        if (self.size > 1 or self.called_off) and (place := self._away_at()):
            return f"Trip to {place.address.partition(',')[0].partition(' (')[0]}"
        first = self.steps[0]
        label = first.label[:1].upper() + first.label[1:]
        title = next((item.title for item in self.items if item.step == first.id), label)
        return f"{title}, and {len(self.steps) - 1} more" if len(self.steps) > 1 else title

    @property
    def starts_at(self) -> datetime:
        """Return when the thing itself begins or, if that was never settled, when it was asked for."""
        return self._occasions[0].local_start if self._occasions else self.plan.opened_at

    @property
    def last_day(self) -> date:
        return max((occasion.local_end.date() for occasion in self._occasions), default=self.starts_at.date())

    @property
    def standing(self) -> Standing | None:
        """Return how all of its steps stand, if they stand alike."""
        standings = {standing_of(step) for step in self.steps}
        return standings.pop() if len(standings) == 1 else None

    @property
    def is_unfinished(self) -> bool:
        return any(step.unbooked for step in self.steps)

    @cached_property
    def cost(self) -> costs.Cost:
        return costs.of_steps(self.plan.steps.values())

    def shelf(self, now: datetime) -> Shelf:
        ahead = [step for step in self.steps if not self._is_over(step, now)]
        if ahead:
            is_arranged = any(step.booking or step.attempt or step.state is State.DEFERRED for step in ahead)
            return Shelf.UPCOMING if is_arranged else Shelf.WAITING
        if any(step.stands for step in self.steps):
            return Shelf.PAST
        return Shelf.DROPPED if self.standing is Standing.DROPPED else Shelf.CANCELLED

    def matches(self, search: str) -> bool:
        return has_every_word(" ".join(self._words()), search)

    @cached_property
    def _occasions(self) -> list[Occasion]:
        return [item.occasion for item in agenda.in_order(self.steps)]

    def _is_only_mooted(self, step: Step) -> bool:
        """Say whether it only looks, or is a change that has yet to take the place of its booking."""
        old = self.plan.steps.get(step.request.replaces or "")
        return step.incidental or bool(old and old.stands and step.unbooked and not step.deferral)

    def _words(self) -> Iterator[str]:
        yield from (self.plan.intent, self.title)
        for item in self.items:
            yield from (item.title, item.place, f"{item.occasion.local_start:%A %d %B %Y %Y-%m-%d}")
        for step in self.plan.steps.values():
            yield from (step.label, step.domain, standing_of(step).label, reference_of(step) or "")
            yield step.picked.title if step.picked else ""

    def _is_over(self, step: Step, now: datetime) -> bool:
        """Where only time will end a booking, it is over when its last occasion is, and not when it is closed."""
        if step.state is State.EXECUTED and over_at(step):
            ends = [item.occasion.ends_at for item in self.items if item.step == step.id]
            return bool(ends) and max(ends) <= now
        return step.ending is not None

    def _away_at(self) -> Place | None:
        """Find the place that the plan goes far to reach, or stays overnight at."""
        overnight = {item.step for item in self.items if item.occasion.is_whole_days}
        for step in (*self.steps, *self.called_off):
            places = places_in(step.request.values)
            is_far = bool(places) and places[0].km_to(places[-1].latitude, places[-1].longitude) > _FAR_KM
            if is_far or (places and step.picked and step.id in overnight):
                return places[-1]
        return None
