"""Entries for cards, their confirmation, the write, and the booking that follows."""

from datetime import timedelta
from typing import Literal

from pydantic import JsonValue

from sayso.core.entries.base import Actor, Fact
from sayso.core.entries.planning import StepFact
from sayso.core.profile import Edit
from sayso.core.proposal import Claim, Proposal
from sayso.kit import Booking, Failure, Money


class Proposed(StepFact):
    """A proposal was made for the user to confirm."""

    kind = "gate.proposed"
    proposal: Proposal
    digest: str


class Voided(StepFact):
    """A proposal was withdrawn, and can no longer be confirmed."""

    kind = "gate.voided"
    proposal: str
    reason: str


class Confirmed(Fact):
    """The user confirmed a proposal, by pressing its button or by typing."""

    kind = "gate.confirmed"
    actor = Actor.USER
    step: str
    proposal: str
    digest: str
    pressed: bool


class Rejected(Fact):
    """The gate did not accept a yes."""

    kind = "gate.rejected"
    step: str | None
    reason: str


class Claimed(StepFact):
    """A confirmation was spent, which allows one write to the provider."""

    kind = "gate.claimed"
    claim: Claim


class Edited(StepFact):
    """A confirmation was spent on a change to the user's own rules or memory."""

    kind = "profile.edited"
    actor = Actor.USER
    proposal: str
    edit: Edit


class Checkpointed(StepFact):
    """An adapter saved its progress between two writes, for a later look-up to start from."""

    kind = "attempt.checkpointed"
    name: str
    value: JsonValue


class Lost(StepFact):
    """The outcome of a write is unknown."""

    kind = "attempt.lost"
    reason: str
    pending: bool = False
    """True if the provider did say that it had received the write."""


class Referred(StepFact):
    """The provider's records cannot settle a lost write, so the user has been asked."""

    kind = "attempt.referred"


class Refused(StepFact):
    """The provider refused a write."""

    kind = "attempt.refused"
    actor = Actor.PROVIDER
    failure: Failure
    words: str


class FoundAbsent(StepFact):
    """A lost write had still left no trace after its deadline and the provider's lag."""

    kind = "attempt.absent"
    users_word: bool = False
    """True if the user, and not the provider, says that nothing came of the write."""


class DoubtsChecked(Fact):
    """We looked again for the writes that were found absent, and have stopped looking for those in `closed`."""

    kind = "attempt.rechecked"
    step: str
    closed: tuple[str, ...]
    fell_through: tuple[str, ...] = ()
    """The references of bookings that did turn up, but that the provider had since called off."""


class BookingFact(StepFact):
    """A fact that carries the latest state of a booking."""

    actor = Actor.PROVIDER
    booking: Booking
    stale_after: timedelta | None
    """How long this state counts as fresh. None if the provider cannot be asked about the booking."""
    offering: bool = False
    """True if the booking has failed, and the user is owed the news together with a way forward."""


class Succeeded(BookingFact):
    """A write went through."""

    kind = "attempt.succeeded"


class Tracked(BookingFact):
    """The provider reported a change to a booking, or a booking turned up late."""

    kind = "booking.changed"
    claim: Claim | None = None
    """The claim that the booking came from, if it turned up late."""


class Vouched(BookingFact):
    """The user reported the state of a booking, because the provider cannot tell us."""

    kind = "booking.vouched"
    actor = Actor.USER


class WentSilent(StepFact):
    """The provider stopped answering checks on a booking."""

    kind = "booking.silent"
    reason: str


class HeardAgain(StepFact):
    """The provider answered again after a silence."""

    kind = "booking.heard"


class Charged(Fact):
    """The final charge for a booking came after the booking ended. `amount` is None if it never came."""

    kind = "booking.charged"
    actor = Actor.PROVIDER
    step: str
    amount: Money | None


class Ended(StepFact):
    kind = "step.ended"
    state: Literal["completed", "cancelled", "failed"]
    reason: str
