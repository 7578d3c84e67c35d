"""When a notice waits behind a card, so that it does not take the focus while the user is about to answer."""

from datetime import datetime, timedelta

from sayso.core.state import UserState

LONGEST_WAIT = timedelta(minutes=1)
LONGEST_URGENT_WAIT = timedelta(seconds=20)


def held_until(state: UserState, now: datetime, *, urgent: bool) -> datetime | None:
    """Return until when a notice should wait, or None to send it now.

    An urgent one waits only behind a card that has come back. Otherwise one notice after another could defeat each yes.
    """
    focus = state.chat.focus
    if focus is None or focus.card is None or focus.interrupted_by or (urgent and not focus.card.returned):
        return None
    step = state.step(focus.card.step)
    if step is None or step.proposal is None or step.proposal.id != focus.card.proposal:
        return None
    until = min(focus.sent_at + (LONGEST_URGENT_WAIT if urgent else LONGEST_WAIT), step.proposal.expires_at)
    return until if until > now else None
