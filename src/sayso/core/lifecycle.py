"""The legal moves of a step, as one table.

A step's state follows from what it holds (`Step.state`). This table says which facts may be appended in each
state, and where each may lead. The store checks it on every append, so nothing can write a history that breaks it:
there is no way into SENDING but a claim on a live proposal, and no way out of RECOVERY but an answer.
"""

from enum import StrEnum

from sayso.core.entries import (
    Amended,
    Checkpointed,
    Claimed,
    Edited,
    Ended,
    FoundAbsent,
    Lost,
    Offered,
    Proposed,
    Referred,
    Refused,
    Revised,
    SetBack,
    StepFact,
    Succeeded,
    Tracked,
    Voided,
    Withdrawn,
)


class State(StrEnum):
    DRAFT = "draft"
    PROPOSED = "proposed"
    SENDING = "sending"
    EXECUTED = "executed"
    IN_PROGRESS = "in_progress"
    RECOVERY = "recovery"
    COMPLETED = "completed"
    CANCELLED = "cancelled"
    FAILED = "failed"

    @property
    def public(self) -> "State":
        """Seen from outside, a write with no answer yet is an unknown outcome like any other."""
        return State.RECOVERY if self is State.SENDING else self


class IllegalMoveError(Exception):
    pass


Moves = dict[type[StepFact], set[State]]

BOOKED = {State.EXECUTED, State.IN_PROGRESS}
UNRESOLVED = {State.SENDING, State.RECOVERY}
ENDINGS = {State.COMPLETED, State.CANCELLED, State.FAILED}

# Back to DRAFT when the booking was refused or has fallen through: the intent lives on.
_SETTLED = BOOKED | {State.DRAFT}

_WHILE_BOOKED: Moves = {
    Amended: BOOKED,
    Withdrawn: BOOKED,
    Offered: BOOKED,
    SetBack: BOOKED,
    Proposed: BOOKED,
    Voided: BOOKED,
    Claimed: {State.SENDING},
    Tracked: _SETTLED,
    Ended: {State.COMPLETED, State.CANCELLED},
}

MOVES: dict[State, Moves] = {
    State.DRAFT: {
        Revised: {State.DRAFT},
        Offered: {State.DRAFT},
        SetBack: {State.DRAFT},
        Proposed: {State.PROPOSED},
        Tracked: BOOKED,  # a stray booking is given a step of its own
        Ended: {State.CANCELLED, State.FAILED},
    },
    State.PROPOSED: {Voided: {State.DRAFT}, Claimed: {State.SENDING}, Edited: {State.COMPLETED}},
    State.SENDING: {Checkpointed: {State.SENDING}, Succeeded: _SETTLED, Refused: _SETTLED, Lost: {State.RECOVERY}},
    State.RECOVERY: {
        Succeeded: _SETTLED,
        Refused: _SETTLED,
        FoundAbsent: _SETTLED,
        Referred: {State.RECOVERY},
        Tracked: {State.RECOVERY},
    },
    State.EXECUTED: _WHILE_BOOKED,
    State.IN_PROGRESS: _WHILE_BOOKED,
    State.COMPLETED: {},
    State.CANCELLED: {},
    State.FAILED: {},
}

_MOST_PRESSING_FIRST = (State.RECOVERY, State.PROPOSED, State.IN_PROGRESS, State.EXECUTED, State.DRAFT)
_WORST_ENDING_FIRST = (State.FAILED, State.COMPLETED, State.CANCELLED)


def state_of_plan(steps: set[State]) -> State:
    public = {state.public for state in steps}
    return next((state for state in _MOST_PRESSING_FIRST + _WORST_ENDING_FIRST if state in public), State.DRAFT)
