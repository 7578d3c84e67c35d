"""Cards, their confirmation, the write, and the booking that follows."""

from datetime import timedelta
from typing import Literal

from pydantic import JsonValue

from sayso.core.entries.base import Actor, Fact
from sayso.core.entries.planning import StepFact
from sayso.core.profile import Edit
from sayso.core.proposal import Claim, Proposal
from sayso.kit import Booking, Failure, Money


class Proposed(StepFact):
    kind = "gate.proposed"
    proposal: Proposal
    digest: str


class Voided(StepFact):
    kind = "gate.voided"
    proposal: str
    reason: str


class Confirmed(Fact):
    kind = "gate.confirmed"
    actor = Actor.USER
    step: str
    proposal: str
    digest: str
    pressed: bool


class Rejected(Fact):
    """A yes that did not count."""

    kind = "gate.rejected"
    step: str | None
    reason: str


class Claimed(StepFact):
    kind = "gate.claimed"
    claim: Claim


class Edited(StepFact):
    """A confirmation spent on the user's own rules or memory."""

    kind = "profile.edited"
    actor = Actor.USER
    proposal: str
    edit: Edit


class Checkpointed(StepFact):
    kind = "attempt.checkpointed"
    name: str
    value: JsonValue


class Lost(StepFact):
    """The outcome is unknown."""

    kind = "attempt.lost"
    reason: str
    pending: bool = False
    """The provider did say that it had the write."""


class Referred(StepFact):
    """The provider's records cannot settle a lost write, so the user has been asked."""

    kind = "attempt.referred"


class Refused(StepFact):
    kind = "attempt.refused"
    actor = Actor.PROVIDER
    failure: Failure
    words: str


class FoundAbsent(StepFact):
    """A lost write had still left no trace after its deadline and the provider's lag."""

    kind = "attempt.absent"
    users_word: bool = False
    """It is the user, and not the provider, who says that nothing came of it."""


class DoubtsChecked(Fact):
    """We looked again for the writes that were found absent, and have stopped looking for these."""

    kind = "attempt.rechecked"
    step: str
    closed: tuple[str, ...]
    fell_through: tuple[str, ...] = ()
    """The references of those that did turn up, but that the provider had since called off."""


class BookingFact(StepFact):
    actor = Actor.PROVIDER
    booking: Booking
    stale_after: timedelta | None
    """None if the provider cannot be asked about it."""
    offering: bool = False
    """It has failed, and the user is owed the news together with a way forward."""


class Succeeded(BookingFact):
    kind = "attempt.succeeded"


class Tracked(BookingFact):
    kind = "booking.changed"
    claim: Claim | None = None
    """For a booking that turned up late: what it came from."""


class Vouched(BookingFact):
    """The user's word, where the provider's cannot be had."""

    kind = "booking.vouched"
    actor = Actor.USER


class WentSilent(StepFact):
    kind = "booking.silent"
    reason: str


class HeardAgain(StepFact):
    kind = "booking.heard"


class Charged(Fact):
    """The final charge, where it came after the ending. None if it never did."""

    kind = "booking.charged"
    actor = Actor.PROVIDER
    step: str
    amount: Money | None


class Ended(StepFact):
    kind = "step.ended"
    state: Literal["completed", "cancelled", "failed"]
    reason: str
