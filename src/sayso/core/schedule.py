"""When each step next needs looking at. The store keeps the earliest as the plan's `next_check_at`."""

from datetime import datetime, timedelta

from sayso.core.lifecycle import ENDINGS
from sayso.core.plans import Plan, Step

DOUBT_LIFE = timedelta(days=1)
LAPSE = timedelta(days=1)

_TIME_TO_TAKE_A_WAY_FORWARD = timedelta(hours=1)
_SENDERS_LAST_WORD = timedelta(seconds=5)
_SOONEST = timedelta(seconds=3)
_MOST_TIGHTENING = 360  # near its start, an hour's bound becomes ten seconds
_LONGEST_BACKOFF = timedelta(minutes=5)
_MARGIN = 0.8  # of a staleness bound, so that the read itself fits inside it


def next_check_at(plan: Plan) -> datetime | None:
    times = (when(step) for step in plan.steps.values() for when in (due_at, doubts_due_at))
    return min((time for time in times if time), default=None)


def due_at(step: Step) -> datetime | None:
    last = _last_look(step)
    if step.state in ENDINGS:
        return None
    if step.attempt:
        claim = step.attempt.claim
        return last + _spaced(last - claim.at) if step.attempt.lost else claim.deadline + _SENDERS_LAST_WORD
    if step.booking is None:
        return _lapses_at(step)
    if step.stale_after is None:
        return over_at(step)
    bound = step.stale_after
    if step.booking.starts_at:
        bound = min(bound, max(abs(step.booking.starts_at - last) / 4, bound / _MOST_TIGHTENING))
    backoff = min(_SOONEST * 2 ** min(step.failed_checks, 10), _LONGEST_BACKOFF) if step.failed_checks else _SOONEST
    due = last + max(bound * _MARGIN, backoff)
    return min(due, max(end, last + backoff)) if (end := over_at(step)) else due


def over_at(step: Step) -> datetime | None:
    """When its booking is to be assumed complete, if the provider will never say."""
    if step.booking and step.stale_after is None:
        return step.booking.over_at or (step.booking.starts_at or step.moved_at) + LAPSE
    return step.booking.over_at if step.booking else None


def doubts_due_at(step: Step) -> datetime | None:
    """The older a doubt is, the less often it is looked into."""
    last = step.doubted_at
    return last + (last - step.doubts[-1].claim.at) / 4 if step.doubts and last else None


def _last_look(step: Step) -> datetime:
    return max(step.moved_at, step.checked_at or step.moved_at)


def _spaced(age: timedelta) -> timedelta:
    return min(max(age / 4, _SOONEST), _LONGEST_BACKOFF)


def _lapses_at(step: Step) -> datetime:
    wanted = step.wanted_at or step.moved_at
    if step.let_down:
        return max(wanted, step.moved_at + _TIME_TO_TAKE_A_WAY_FORWARD)
    return max(wanted, step.moved_at) + LAPSE
