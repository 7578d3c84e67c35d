"""The legal moves of a step, as one table.

The table says which facts may be appended in each state, and where each may lead. The fold checks it on every append,
so nothing can write a history that breaks it: there is no way into SENDING but a claim on a live proposal, and no way
out of RECOVERY or SILENT but an answer.
"""

from enum import StrEnum

from sayso.core import entries as facts


class State(StrEnum):
    DRAFT = "draft"
    QUEUED = "queued"
    """It waits for the steps before it in its plan."""
    DEFERRED = "deferred"
    """It cannot be reserved ahead, so it waits for its time."""
    WOKEN = "woken"
    """It was deferred, and its time has come."""
    HANDED_OFF = "handed_off"
    """The user has been given the means to book it themselves."""
    REPORTED = "reported"
    """They say that they have booked it, and are being asked when it is for and what it costs."""
    PROPOSED = "proposed"
    SENDING = "sending"
    EXECUTED = "executed"
    IN_PROGRESS = "in_progress"
    RECOVERY = "recovery"
    """The answer to a write was lost."""
    SILENT = "silent"
    """It is booked, and the provider has stopped answering."""
    COMPLETED = "completed"
    CANCELLED = "cancelled"
    FAILED = "failed"

    @property
    def public(self) -> "State":
        """The state that programs are shown. They need not tell one draft, or one unresolved step, from another."""
        return State.RECOVERY if self in UNRESOLVED else State.DRAFT if self in DRAFTS else self


class IllegalMoveError(Exception):
    pass


Moves = dict[type[facts.StepFact], set[State]]

LEFT_TO_THE_USER = {State.HANDED_OFF, State.REPORTED}
DRAFTS = {State.DRAFT, State.QUEUED, State.DEFERRED, State.WOKEN} | LEFT_TO_THE_USER
UNBOOKED = DRAFTS | {State.PROPOSED}
BOOKED = {State.EXECUTED, State.IN_PROGRESS}
UNRESOLVED = {State.SENDING, State.RECOVERY, State.SILENT}
ENDINGS = {State.COMPLETED, State.CANCELLED, State.FAILED}

# Back to DRAFT when the booking was refused or has fallen through: the intent lives on.
_SETTLED = BOOKED | {State.DRAFT}

# A draft that waits for nothing. It is WOKEN, and not DRAFT, for as long as it has a deferral's deadline to keep.
_FREE = {State.DRAFT, State.WOKEN}


def _while_a_draft(state: State) -> Moves:
    """Return the moves that every draft has. The table overrides some of them."""
    return {
        facts.Revised: _FREE | {State.QUEUED},
        facts.Offered: {state},
        facts.SetBack: {state},
        facts.Diverted: {state},
        facts.Deferred: {State.DEFERRED},
        facts.Woken: {state},  # again, by a second worker
        facts.Missed: {state},
        facts.HandedOff: {State.HANDED_OFF},
        facts.Proposed: {State.PROPOSED},
        facts.Tracked: BOOKED,  # a stray booking has turned up
        facts.Ended: {State.CANCELLED, State.FAILED},
    }


_WHILE_DEFERRED: Moves = {facts.Woken: {State.WOKEN}, facts.Missed: {State.DRAFT}}
_WHILE_HANDED_OFF: Moves = {facts.Reported: {State.REPORTED}, facts.SetBack: _FREE}
_WHILE_REPORTED: Moves = {**_WHILE_HANDED_OFF, facts.Revised: {State.REPORTED}, facts.Vouched: BOOKED}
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
    State.DRAFT: _while_a_draft(State.DRAFT) | {facts.Vouched: {State.EXECUTED}},  # only what was booked elsewhere
    State.QUEUED: _while_a_draft(State.QUEUED),
    State.DEFERRED: _while_a_draft(State.DEFERRED) | _WHILE_DEFERRED,
    State.WOKEN: _while_a_draft(State.WOKEN) | _WHILE_DEFERRED,
    State.HANDED_OFF: _while_a_draft(State.HANDED_OFF) | _WHILE_HANDED_OFF,
    State.REPORTED: _while_a_draft(State.REPORTED) | _WHILE_REPORTED,
    State.PROPOSED: {
        facts.Diverted: {State.PROPOSED},
        facts.Voided: _FREE,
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
    """Return the most pressing of its steps' public states or, once all have ended, the worst ending."""
    public = {state.public for state in steps}
    return next((state for state in _MOST_PRESSING_FIRST + _WORST_ENDING_FIRST if state in public), State.DRAFT)
