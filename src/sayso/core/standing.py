"""How a step stands, in the few words that a user is shown. Its lifecycle state is for programs."""

from sayso.core.lifecycle import LEFT_TO_THE_USER, UNRESOLVED, State
from sayso.core.message_parts import Standing
from sayso.core.plans import Step

_BY_STATE = {
    State.PROPOSED: Standing.AWAITING,
    State.DEFERRED: Standing.LATER,
    State.EXECUTED: Standing.BOOKED,
    State.IN_PROGRESS: Standing.UNDER_WAY,
    State.COMPLETED: Standing.DONE,
    State.FAILED: Standing.FAILED,
    **dict.fromkeys(LEFT_TO_THE_USER, Standing.LEFT_TO_YOU),
    **dict.fromkeys(UNRESOLVED, Standing.UNKNOWN),
}


def standing_of(step: Step) -> Standing:
    if step.state is State.CANCELLED:
        return Standing.CANCELLED if step.booking else Standing.DROPPED
    if step.requested and step.state is State.EXECUTED:
        return Standing.REQUESTED
    return _BY_STATE.get(step.state, Standing.NOT_BOOKED)
