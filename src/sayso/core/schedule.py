"""What the monitor next owes each step, and when. The store keeps the earliest duty of each."""

import zlib
from collections.abc import Iterator
from datetime import datetime, timedelta
from enum import Enum, auto
from typing import NamedTuple

from sayso.core.lifecycle import State
from sayso.core.plans import Step
from sayso.core.proposal import Venue

DOUBT_LIFE = timedelta(days=1)
LAPSE = timedelta(days=1)
CLOCK_JITTER = timedelta(seconds=2)
"""How far ahead of now a recent time may lie, before the clock is taken to have stepped back."""

_TIME_TO_TAKE_A_WAY_FORWARD = timedelta(hours=1)
_GRACE_FOR_THE_SENDER = timedelta(seconds=5)
_GRACE_FOR_THE_WORKER = timedelta(seconds=20)
_TIME_TO_BOOK_IT_ONESELF = timedelta(minutes=15)
_LIFE_OF_NOW = timedelta(minutes=15)
_REMINDER = timedelta(hours=2)
_LONGEST_QUEUE = timedelta(days=7)
_SOONEST = timedelta(seconds=3)
_TIGHTENING = 10  # the bound is at most this fraction of the time left
_MOST_TIGHTENING = 360  # near its start, an hour's bound becomes ten seconds
_LONGEST_BACKOFF = timedelta(minutes=5)
_MARGIN = 0.8  # of a staleness bound, so that the read itself fits inside it
_JITTER = 0.1


class Duty(Enum):
    TRACK = auto()
    RECONCILE = auto()
    RECHECK_DOUBTS = auto()
    FETCH_CHARGE = auto()
    RESUME = auto()
    """Take up a write whose sender has gone."""
    TELL = auto()
    """Give the user news that whoever logged it did not live to give."""
    BRING_UP = auto()
    """Take what a standing request has opened as far as its card."""
    WAKE = auto()
    REPORT_MISSED = auto()
    FOLLOW = auto()
    """Match a change in a step that it depends on."""
    REMIND = auto()
    LAPSE = auto()


class Due(NamedTuple):
    duty: Duty
    at: datetime
    reads: Venue | None = None
    """Whose rate limit it draws on."""


def next_due(step: Step) -> Due | None:
    due = min(_duties(step), key=lambda due: due.at, default=None)
    tracking = step.tracking
    if due and tracking.failures and tracking.checked_at:  # whatever failed, it is not tried again at once
        return due._replace(at=max(due.at, tracking.checked_at + _backoff(step)))
    return due


def last_read_at(step: Step, due: Due) -> datetime | None:
    return step.tracking.checked_at if due.duty in (Duty.TRACK, Duty.RECONCILE) else None


def is_due(step: Step, due: Due, now: datetime) -> bool:
    """Say whether a duty's time has come. A read is made at once if the clock has stepped back since the last."""
    return due.at <= now or (last_read_at(step, due) or now) > now + CLOCK_JITTER


def staleness_bound(step: Step) -> timedelta | None:
    """Return how old our reading of a booking may get: its phase's bound, tightened as its start nears."""
    bound, heard_at = step.tracking.stale_after, step.tracking.heard_at
    if bound is None or heard_at is None or step.booking is None or step.ending or step.attempt:
        return None
    if starts_at := step.booking.starts_at:
        return min(bound, max(abs(starts_at - heard_at) / _TIGHTENING, bound / _MOST_TIGHTENING))
    return bound


def stale_at(step: Step) -> datetime | None:
    bound = staleness_bound(step)
    return step.tracking.heard_at + bound if bound and step.tracking.heard_at else None


def over_at(step: Step) -> datetime | None:
    """Return when the booking is to be assumed complete, if the provider will never say."""
    if step.booking and step.tracking.stale_after is None:
        return step.booking.over_at or (step.booking.starts_at or step.moved_at) + LAPSE
    return step.booking.over_at if step.booking else None


def last_useful_time(step: Step) -> datetime:
    """Return when an unbooked step's time will have gone by."""
    return step.wanted_at or step.moved_at + _LIFE_OF_NOW


def _duties(step: Step) -> Iterator[Due]:
    last = step.tracking.checked_at or step.moved_at
    if step.history.doubts and (looked_at := step.history.doubted_at):
        claim = step.history.doubts[-1].claim  # the older a doubt is, the less often it is looked into
        yield Due(Duty.RECHECK_DOUBTS, looked_at + (looked_at - claim.at) / 4, claim.proposal.venue)
    if step.must_follow and step.follow_up.unsettled_at:  # whoever logged it does this at once, unless they die
        yield Due(Duty.FOLLOW, step.follow_up.unsettled_at + _GRACE_FOR_THE_WORKER)
    if step.has_just_fired and (step.unbooked or step.request.amendment) and not (step.attempt or step.ending):
        yield Due(Duty.BRING_UP, step.moved_at)
    if at := _reminder_at(step):
        yield Due(Duty.REMIND, at)
    if step.awaits_charge:
        yield Due(Duty.FETCH_CHARGE, last + max((last - step.moved_at) / 2, _SOONEST * 5), step.venue)
    elif step.ending:
        return
    elif step.attempt and step.state is State.RECOVERY:
        spacing = min(max((last - step.attempt.claim.at) / 4, _SOONEST), _LONGEST_BACKOFF)
        yield Due(Duty.RECONCILE, last + spacing, step.venue)
    elif step.attempt:
        yield Due(Duty.RESUME, step.attempt.claim.deadline + _GRACE_FOR_THE_SENDER)
    elif bound := staleness_bound(step):
        hurried = step.tracking.signal or step.tracking.failures
        at = last + max(timedelta() if hurried else bound * _MARGIN * _jitter(step), _SOONEST)
        yield Due(Duty.TRACK, min(at, max(over_at(step) or at, last + _SOONEST)), step.venue)
    elif end := over_at(step):
        yield Due(Duty.LAPSE, end)
    else:
        yield from _while_unbooked(step)


def _reminder_at(step: Step) -> datetime | None:
    """Return when to remind the user of something that they book themselves, since no provider will."""
    if step.follow_up.reminded or step.ending:
        return None
    if step.hand_off:
        return step.moved_at + _TIME_TO_BOOK_IT_ONESELF
    starts_at = step.booking.starts_at if step.booking and step.purchase.users_word else None
    return starts_at - _REMINDER if starts_at and starts_at - _REMINDER > step.moved_at else None


def _while_unbooked(step: Step) -> Iterator[Due]:
    wanted = step.wanted_at or step.moved_at
    if step.follow_up.events:
        yield Due(Duty.TELL, step.moved_at + _GRACE_FOR_THE_WORKER)
    elif step.deferral and step.is_woken:
        yield Due(Duty.REPORT_MISSED, step.deferral.closes_at)
    elif step.deferral:
        yield Due(Duty.WAKE, step.deferral.wakes_at)
    elif step.is_an_unanswered_occurrence:
        yield Due(Duty.REPORT_MISSED, last_useful_time(step))
    elif step.state is State.QUEUED:
        yield Due(Duty.LAPSE, step.moved_at + _LONGEST_QUEUE)
    elif step.history.let_down:
        yield Due(Duty.LAPSE, max(wanted, step.moved_at + _TIME_TO_TAKE_A_WAY_FORWARD))
    else:
        yield Due(Duty.LAPSE, max(wanted, step.moved_at) + LAPSE)


def _backoff(step: Step) -> timedelta:
    doubling: timedelta = min(_SOONEST * 2 ** min(step.tracking.failures, 10), _LONGEST_BACKOFF)
    return max(doubling, (staleness_bound(step) or timedelta()) / 8) * _jitter(step)


def _jitter(step: Step) -> float:
    """Return a factor that spreads reads out. It follows from the step, so a rebuilt projection is the same."""
    return 1 - _JITTER * zlib.crc32(f"{step.id} {step.tracking.checked_at}".encode()) / 2**32
