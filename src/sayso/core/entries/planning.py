"""Entries for plans and steps, on their way to a card."""

import re
from typing import Any

from pydantic import AwareDatetime, Field

from sayso.core.busy import CalendarCheck
from sayso.core.entries.base import Actor, Fact
from sayso.core.proposal import Venue
from sayso.core.request import Given, Goal, Question, Resolved, Tie
from sayso.core.standing_requests.kinds import Draft
from sayso.kit import Failure, Miss, Money, Offer


def _with_label_stem(body: dict[str, Any]) -> dict[str, Any]:
    """Older entries hold a label only whole, so its stem is all that comes before a closing time."""
    timed = re.fullmatch(r"(.* )\w{3} \d+ \w{3}, \d+:\d\d [ap]m \S+", body["label"], re.DOTALL)
    return body | {"label_stem": timed[1] if timed else ""}


class PlanOpened(Fact):
    kind = "plan.opened"
    plan: str
    intent: str

    def about(self) -> str:
        return self.plan


class PlanNoted(Fact):
    kind = "plan.noted"
    actor = Actor.MODEL
    plan: str
    notes: str
    left_out: dict[str, tuple[str, ...]] = Field({}, exclude_if=lambda words: not words)
    """Words of a request that basic mode did not act on, by `Step.request_key`."""

    def about(self) -> str:
        return self.plan


class StepFact(Fact):
    """A fact that moves a step, and so must be legal in the lifecycle table."""

    step: str


class StepAdded(StepFact):
    kind = "step.added"
    domain: str


class Revised(StepFact):
    """A step's request was set or changed. No other entry changes a step's intent."""

    kind = "step.revised"
    upgrades = (dict, _with_label_stem)  # version 2 adds the goal "look", and changes no older body
    label: str
    label_stem: str = ""
    goal: Goal
    venue: Venue
    given: dict[str, Given]
    values: dict[str, Resolved]
    questions: tuple[Question, ...] = ()
    choice: str | None = None
    """The key of the offer that was picked."""
    choice_is_assumed: bool = False
    """It was not the user who picked it from a list."""
    ignore_rules: bool = False
    """True if preferences are set aside. Caps, prohibitions and what is remembered never are."""
    budget: Money | None = None
    """The most that the user wants it to cost, all in."""
    provider: str | None = None
    """The provider that the user named, or that took over from another."""
    queued: bool = False
    """True if the step waits for those before it in its plan, and nothing of it is resolved yet."""
    replaces: str | None = None
    """A booked step, to be offered for cancellation once this one is booked."""
    standing: Draft | None = Field(None, exclude_if=lambda draft: draft is None)
    """Set if the request is to be saved as a watch or a repeat."""
    same_search: bool = False
    """True if nothing changed that the offers depend on."""


class Amended(StepFact):
    """The user asked for a change to a booking. The step's own values stand until the change goes through."""

    kind = "step.amended"
    upgrades = (_with_label_stem,)
    operation: str
    label: str
    label_stem: str = ""
    given: dict[str, Given]
    """Only the fields that differ from the booking."""
    values: dict[str, Resolved]
    questions: tuple[Question, ...] = ()


class Withdrawn(StepFact):
    """The user no longer wants the change that they asked for."""

    kind = "step.withdrawn"


class Offered(StepFact):
    """A provider returned offers for a step."""

    kind = "step.offered"
    actor = Actor.PROVIDER
    operation: str
    offers: tuple[Offer, ...]
    rules: tuple[str, ...] = ()
    """The user's rules that removed or reordered some of the offers."""
    unreached: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    """What the user should know before picking one."""


class Sorted(Fact):
    """The user put a step's offers in another order, so that their numbers changed."""

    kind = "step.sorted"
    actor = Actor.USER
    step: str
    order: tuple[int, ...]
    """The place that each had before."""


class CalendarChecked(Fact):
    """The user's own calendar was checked against a step's offers."""

    kind = "step.calendar_checked"
    step: str
    check: CalendarCheck | None
    """None if an earlier check no longer applies."""


class SetBack(StepFact):
    """The provider could not offer anything. The intent is kept."""

    kind = "step.set_back"
    operation: str
    reason: str
    failure: Failure = Failure.UNAVAILABLE
    misses: tuple[Miss, ...] = ()
    """What comes nearest, if one of the user's wishes left nothing."""


class Diverted(StepFact):
    """One provider failed, and another has been turned to."""

    kind = "step.diverted"
    reason: str


class Deferred(StepFact):
    """A step cannot be reserved ahead, so the user will be asked when its time nears."""

    kind = "step.deferred"
    wakes_at: AwareDatetime
    closes_at: AwareDatetime
    price: str
    """What it would cost now."""


class HandedOff(StepFact):
    """The user was given the means to book it themselves. Nothing is booked."""

    kind = "step.handed_off"
    offer: Offer


class Reported(StepFact):
    """The user says that they have booked a step themselves, and is asked for the details."""

    kind = "step.reported"
    actor = Actor.USER


class Reminded(Fact):
    kind = "step.reminded"
    step: str


class Unsettled(Fact):
    """Something that this step depends on has changed."""

    kind = "step.unsettled"
    step: str
    reason: str
    links: dict[str, Tie] = {}
    """Fields that had been given the other step's dates, and follow it from now on."""


class Superseded(Fact):
    """Another step has been booked in this one's place, and whatever depended on it now depends on that."""

    kind = "step.superseded"
    step: str
    by: str


class Followed(Fact):
    """The change that unsettled this step has been acted on."""

    kind = "step.followed"
    step: str


class Woken(StepFact):
    """A deferred step's time drew near, so work on it resumed."""

    kind = "step.woken"


class Missed(StepFact):
    """A deferred step's time went by unconfirmed."""

    kind = "step.missed"
    reason: str
