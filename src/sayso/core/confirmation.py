"""Whether a yes counts.

`objection_to_claim` is the whole rule, and is asked under the user's lock. `objection_to` is the part of it that needs
only the card, and is also asked when the yes arrives, before the provider is troubled.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from sayso.core import caps, offers
from sayso.core.messages import Command, Confirm, Decline
from sayso.core.proposal import Proposal
from sayso.core.state import UserState
from sayso.core.yes_no import Assent, is_stop
from sayso.kit import Offer

READING_TIME = timedelta(seconds=3)


@dataclass(frozen=True)
class Consent:
    """A yes from a channel. Nothing that a model can reach makes one."""

    user: str
    card: Confirm
    message: int
    arrived_at: datetime
    pressed: bool
    saw: int | None = None
    """For a typed yes, the message that was delivered and in focus when it arrived."""
    assent: Assent | None = None
    """For a typed yes, how it was worded."""


class Objection(StrEnum):
    CLOSED = "the card was no longer open"
    NOT_THEIRS = "the card was another user's"
    OTHER_TERMS = "the card did not show the proposal's terms"
    EXPIRED = "the card had expired"
    OUT_OF_FOCUS = "the card was not in focus"
    INTERRUPTED = "a notice had come after the card"
    NOT_OUTRIGHT = "the card needs an outright yes"
    STOPPED = "the user said stop before it was claimed"
    TOO_QUICK = "it came too soon after a card that the user had not asked for"
    UNWARNED = "the card did not warn of a booking whose outcome is unknown"
    OVER_CAP = "a cap would be passed in a way that the card did not show"
    PROHIBITED = "a rule now forbids it"
    NEEDS_PRESS = "the card needs a press"
    TERMS_CHANGED = "the provider's terms had changed"


def objection_to_claim(
    consent: Consent,
    state: UserState,
    now: datetime,
    *,
    offer: Offer,
    provider: str,
    budget: caps.Budget,
    sent_since: Iterable[str | Command],
) -> Objection | None:
    """Say why this yes may not be spent on the offer as it now stands, or return None if it may.

    `provider` is the provider's title. `sent_since` is what the user has typed or pressed since the yes.
    """
    step = state.step(consent.card.step)
    if step is None or (proposal := step.proposal) is None:
        return Objection.CLOSED
    if objection := objection_to(consent, state, now):
        return objection
    if not proposal.covers(offer):
        return Objection.TERMS_CHANGED
    if any(_takes_back(consent.card, message) for message in sent_since):
        return Objection.STOPPED
    if proposal.edit:  # no rule or cap can stand in the way of changing the rules
        return None
    if offers.prohibition(state.chat.profile, step, provider, proposal.operation, offer):
        return Objection.PROHIBITED
    if caps.unacknowledged(proposal.caps, caps.readings(budget, state.chat, step, proposal.operation, offer, now)):
        return Objection.OVER_CAP
    return None


def objection_to(consent: Consent, state: UserState, now: datetime) -> Objection | None:
    """Say why this is not a yes to an open card, or return None if it is."""
    step = state.step(consent.card.step)
    proposal = step.proposal if step else None
    if step is None or proposal is None or proposal.id != consent.card.proposal:
        return Objection.CLOSED
    if proposal.user != consent.user:
        return Objection.NOT_THEIRS
    if proposal.digest != consent.card.digest:
        return Objection.OTHER_TERMS
    if now >= proposal.expires_at:
        return Objection.EXPIRED
    if any(other.id not in consent.card.despite for other in state.unresolved_beside(step)):
        return Objection.UNWARNED
    return None if consent.pressed else _objection_to_typing(consent, state, proposal)


def _objection_to_typing(consent: Consent, state: UserState, proposal: Proposal) -> Objection | None:
    """Check a typed yes. Unlike a press it names no card, so it counts only where no other reading is possible."""
    focus = state.chat.focus
    if focus is None or focus.seq != consent.saw or focus.delivered_at is None:
        return Objection.OUT_OF_FOCUS
    if focus.was_interrupted_before(consent.message):
        return Objection.INTERRUPTED
    if consent.card.despite or proposal.over_cap:
        return Objection.NEEDS_PRESS
    if consent.assent not in _wordings_taken(consent.card, proposal):
        return Objection.NOT_OUTRIGHT
    if not focus.prompted and consent.arrived_at - focus.delivered_at < READING_TIME:
        return Objection.TOO_QUICK
    return None


def _wordings_taken(card: Confirm, proposal: Proposal) -> set[Assent]:
    """Return the kinds of yes that a card takes. Praise may be for the booking as it stands, or for earlier news."""
    if card.returned:
        return {Assent.YES}
    return {Assent.YES, Assent.ORDER} if proposal.undoes else set(Assent)


def _takes_back(card: Confirm, message: str | Command) -> bool:
    if isinstance(message, str):
        return is_stop(message, card.operation)
    return isinstance(message, Decline) and message.step == card.step
