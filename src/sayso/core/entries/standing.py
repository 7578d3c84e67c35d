"""Entries for what watches, repeats and reminders do. Making or removing one is an edit, like that of a rule."""

from typing import Literal

from pydantic import AwareDatetime

from sayso.core.entries.base import Actor, Fact


class StandingFact(Fact):
    request: str
    """The standing request's id."""


class Postponed(StandingFact):
    """What was due was put off, for quiet hours or after an error of ours."""

    kind = "standing.postponed"
    until: AwareDatetime


class Looked(StandingFact):
    """A watch searched. This is all that is logged of that, since most searches find nothing."""

    kind = "standing.looked"
    actor = Actor.PROVIDER
    next_at: AwareDatetime
    error: str | None = None
    unserved_by: str | None = None
    """A provider that does not serve this request, so that the next is watched."""


class Fired(StandingFact):
    """A step was opened for an occurrence or a find, and the user is owed its card."""

    kind = "standing.fired"
    step: str
    lead: str
    """What the user is told before the card."""
    occurrence: AwareDatetime | None = None
    found: tuple[str, ...] = ()
    """The fingerprints of all that the watch found this time, none of which it will bring up again."""


class OccurrenceClosed(StandingFact):
    """An occurrence ended with no answer from the user."""

    kind = "standing.occurrence_closed"
    step: str
    why: Literal["unanswered", "unasked", "changed"]


class OccurrencesMissed(StandingFact):
    """Some occurrences went by while Sayso was not running."""

    kind = "standing.occurrences_missed"
    through: AwareDatetime


class AskedToGoOn(StandingFact):
    """Too many occurrences went unanswered, so the repeat waits for the user's word."""

    kind = "standing.asked_to_go_on"


class WentOn(StandingFact):
    kind = "standing.went_on"
    actor = Actor.USER


class ReminderSent(StandingFact):
    kind = "standing.reminded"


class StandingEnded(StandingFact):
    kind = "standing.ended"
    reason: str
