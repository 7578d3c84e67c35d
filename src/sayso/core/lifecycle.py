"""The legal moves of a step, as one table.

A step's state follows from what it holds (`Step.state`). This table says which facts may be appended in each
state, and where each may lead. The store checks it on every append, so nothing can write a history that breaks it:
there is no way into SENDING but a claim on a live proposal, and no way out of RECOVERY or SILENT but an answer.
"""

from enum import StrEnum

from sayso.core import entries as facts


class State(StrEnum):
    DRAFT = "draft"
    PROPOSED = "proposed"
    SENDING = "sending"
    EXECUTED = "executed"
    IN_PROGRESS = "in_progress"
    RECOVERY = "recovery"
    SILENT = "silent"
    COMPLETED = "completed"
    CANCELLED = "cancelled"
    FAILED = "failed"

    @property
    def public(self) -> "State":
        """Seen from outside, a write with no answer yet and a booking with no news are unresolved alike."""
        return State.RECOVERY if self in UNRESOLVED else self


class IllegalMoveError(Exception):
    pass


Moves = dict[type[facts.StepFact], set[State]]

BOOKED = {State.EXECUTED, State.IN_PROGRESS}
UNRESOLVED = {State.SENDING, State.RECOVERY, State.SILENT}
ENDINGS = {State.COMPLETED, State.CANCELLED, State.FAILED}

# Back to DRAFT when the booking was refused or has fallen through: the intent lives on.
_SETTLED = BOOKED | {State.DRAFT}

_WHILE_BOOKED: Moves = {
    facts.Amended: BOOKED,
    facts.Withdrawn: BOOKED,
    facts.Offered: BOOKED,
    facts.SetBack: BOOKED,
    facts.Proposed: BOOKED,
    facts.Voided: BOOKED,
    facts.Claimed: {State.SENDING},
    facts.Tracked: _SETTLED,
    facts.Vouched: _SETTLED,
    facts.WentSilent: {State.SILENT},
    facts.Ended: {State.COMPLETED, State.CANCELLED},
}

MOVES: dict[State, Moves] = {
    State.DRAFT: {
        facts.Revised: {State.DRAFT},
        facts.Offered: {State.DRAFT},
        facts.SetBack: {State.DRAFT},
        facts.Diverted: {State.DRAFT},
        facts.Deferred: {State.DRAFT},
        facts.HandedOff: {State.DRAFT},
        facts.Reported: {State.DRAFT},
        facts.Vouched: BOOKED,
        facts.Woken: {State.DRAFT},
        facts.Missed: {State.DRAFT},
        facts.Proposed: {State.PROPOSED},
        facts.Tracked: BOOKED,  # a stray booking is given a step of its own
        facts.Ended: {State.CANCELLED, State.FAILED},
    },
    State.PROPOSED: {
        facts.Diverted: {State.PROPOSED},
        facts.Voided: {State.DRAFT},
        facts.Claimed: {State.SENDING},
        facts.Edited: {State.COMPLETED},
    },
    State.SENDING: {
        facts.Checkpointed: {State.SENDING},
        facts.Succeeded: _SETTLED,
        facts.Refused: _SETTLED,
        facts.Lost: {State.RECOVERY},
    },
    State.RECOVERY: {
        facts.Checkpointed: {State.RECOVERY},  # by a sender that was taken for dead
        facts.Succeeded: _SETTLED,
        facts.Vouched: _SETTLED,
        facts.Refused: _SETTLED,
        facts.FoundAbsent: _SETTLED,
        facts.Referred: {State.RECOVERY},
        facts.Tracked: {State.RECOVERY},
    },
    State.SILENT: {facts.HeardAgain: BOOKED, facts.Vouched: _SETTLED},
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
