"""Whether a yes counts. This is the whole rule, and it is checked twice: on arrival, and again inside the claim."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from sayso.core.messages import Confirm
from sayso.core.proposal import Proposal
from sayso.core.state import UserState
from sayso.core.yes_no import Assent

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


def objection_to(consent: Consent, state: UserState, now: datetime) -> Objection | None:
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
    """A press names its card. Typed words do not, so they count only where no other reading is possible."""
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
    """Praise may be for the booking as it stands, or for whatever came before a card that is shown again."""
    if card.returned:
        return {Assent.YES}
    return {Assent.YES, Assent.ORDER} if proposal.undoes else set(Assent)
