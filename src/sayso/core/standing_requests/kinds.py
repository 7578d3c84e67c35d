"""Each kind of standing request, as its card shows it and the user confirms it."""

from datetime import date, datetime, timedelta
from typing import Literal

from pydantic import AwareDatetime

from sayso.core.base_rule import BaseRule
from sayso.core.request import Given, Resolved
from sayso.kit import Frozen, Money, Pace

MOST_STANDING_REQUESTS = 20


class SavedRequest(BaseRule):
    """A request for a booking, kept in a form that needs no session."""

    label: str
    """What is to be booked, as a step's label has it."""
    given: dict[str, Given]
    values: dict[str, Resolved]
    budget: Money | None = None
    provider: str | None = None
    ignore_rules: bool = False
    zone: str
    """That of the place concerned."""
    until: AwareDatetime
    end_is_assumed: bool = False

    @property
    def domain(self) -> str:
        return self.domains[0]


class Watch(SavedRequest):
    kind: Literal["watch"] = "watch"
    useful_until: AwareDatetime
    """When what is watched for will have gone by."""
    providers: tuple[str, ...]
    """The first of these that serves the request is the one that is searched."""
    pace: Pace
    booking: str | None = None
    """The booked step that a find would take the place of."""
    earlier: bool = False
    """Only something that starts before that booking will do."""
    step: str | None = None
    """The step of a trip that it was made from. A find is put to the user as that, so that the trip goes on."""


class Repeat(SavedRequest):
    kind: Literal["repeat"] = "repeat"
    rule: str
    """An RFC 5545 rule, less its end, which is `until`."""
    start: datetime
    """Where the rule counts from, on the clock of the place. The times in `values` are for this moment."""
    span: timedelta
    """How long after an occurrence begins it can still be booked."""
    gap: timedelta
    """The shortest time between two occurrences."""
    lead: timedelta
    """How far ahead each is asked about."""
    like: str | None = None
    """The title of the offer that it was made from, which is preferred each time."""
    skipped: tuple[date, ...] = ()
    paused_until: date | None = None


class Reminder(BaseRule):
    kind: Literal["reminder"] = "reminder"
    booking: str
    before: timedelta
    is_assumed: bool = False
    """The user did not say how long before."""


StandingRequest = Watch | Repeat | Reminder


class Draft(Frozen):
    """What makes a step's request a watch or a repeat, on its way to a card."""

    id: str
    rule: str | None = None
    """None for a watch."""
    until: datetime | None = None
    """With no zone, it is on the clock of the place."""
    count: int | None = None
    booking: str | None = None
    step: str | None = None
    like: str | None = None
    skipped: tuple[date, ...] = ()
    paused_until: date | None = None
