"""Whether a message's buttons are still worth showing. This is for looks: the gate alone says if a press counts."""

from enum import StrEnum

from sayso.channels.web.sessions import CHANNEL
from sayso.core.messages import Kind, Message, plan_of
from sayso.core.state import UserState
from sayso.scaffold.deps import Deps
from sayso.store import Store


class ButtonState(StrEnum):
    OPEN = "open"
    EXPIRED = "expired"
    """Its button stays, since the answer to a late press is a fresh card."""
    ELSEWHERE = "elsewhere"
    CONFIRMED = "confirmed"
    CLOSED = "closed"

    @property
    def is_final(self) -> bool:
        return self in (ButtonState.CONFIRMED, ButtonState.CLOSED)

    @property
    def has_buttons(self) -> bool:
        return self in (ButtonState.OPEN, ButtonState.EXPIRED)


def supersedes(later: Message, earlier: Message) -> bool:
    """Say whether a later message closes an earlier one's buttons. A card's go by its proposal, and never by this."""
    if earlier.calendar:
        return later.calendar is not None and later.step == earlier.step
    moves_on = later.asks or later.calendar is not None or later.kind is Kind.RECEIPT
    return moves_on and later.step is not None and later.step == earlier.step and earlier.confirm is None


def button_state_of(
    store: Store,
    deps: Deps,
    user: str,
    state: UserState,
    seq: int,
    message: Message,
    superseded: bool,
    *,
    on_any_channel: bool = False,
) -> ButtonState:
    step = state.step(message.step) if message.step else None
    waiting = ButtonState.OPEN if on_any_channel or state.chat.channel == CHANNEL else ButtonState.ELSEWHERE
    if message.calendar:
        return ButtonState.OPEN if step and step.booking and not (step.ending or superseded) else ButtonState.CLOSED
    if (card := message.confirm) is None:
        is_open = step and not (step.ending or superseded) if message.step else state.chat.is_in_focus(seq)
        return waiting if is_open else ButtonState.CLOSED
    if step and step.proposal and step.proposal.id == card.proposal:
        return (
            ButtonState.EXPIRED if waiting is ButtonState.OPEN and step.proposal.expires_at <= deps.clock() else waiting
        )
    if step is None and (plan := store.plan(user, plan_of(card.step))):
        step = plan.steps.get(card.step)
    return ButtonState.CONFIRMED if step and card.proposal in step.history.spent else ButtonState.CLOSED
