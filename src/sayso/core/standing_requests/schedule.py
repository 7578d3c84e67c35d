"""What the monitor next owes each standing request, and when."""

from collections.abc import Iterator
from datetime import datetime, time, timedelta
from enum import Enum, auto
from typing import NamedTuple

from sayso.core import itinerary, notices
from sayso.core.plans import Step
from sayso.core.standing_requests.kinds import Reminder, Repeat, StandingRequest, Watch
from sayso.core.standing_requests.progress import MOST_UNANSWERED, Progress
from sayso.core.state import UserState
from sayso.kit import Occasion

LOOK = "look "
"""Before a watch's id, it names the check that searches. The watch's end has another, which no rate limit holds up."""

_START_OF_A_WHOLE_DAY = time(12)


class Duty(Enum):
    LOOK = auto()
    ASK = auto()
    ASK_TO_GO_ON = auto()
    REMIND = auto()
    END = auto()


class Due(NamedTuple):
    request: StandingRequest
    duty: Duty
    at: datetime
    reads: str | None = None
    """The provider whose rate limit it draws on."""


def checks(state: UserState) -> dict[str, Due]:
    """Return what is next due for the user's standing requests, by the name of each check."""
    if not state.chat.progress or state.chat.welcome is False:
        return {}
    found: dict[str, Due] = {}
    for request in state.chat.profile.standing.values():
        progress = state.chat.progress[request.id]
        for due in sorted(_duties(state, request, progress), key=lambda due: due.at):
            at = max(due.at, progress.not_before or due.at)
            if due.duty not in (Duty.REMIND, Duty.END):
                at = notices.turn_to_ask(state, at, last_useful_time(due, progress))
            found.setdefault(LOOK + request.id if due.duty is Duty.LOOK else request.id, due._replace(at=at))
    return found


def is_a_check(name: str) -> bool:
    """Tell the name of one of those checks from a step's id."""
    return ":" in name


def current(state: UserState) -> list[StandingRequest]:
    """List the user's standing requests, less any that the monitor is about to clear away."""
    return [it for it in state.chat.profile.standing.values() if not is_over(state, it)]


def is_over(state: UserState, request: StandingRequest) -> bool:
    """Say whether a request has what it was for, or has lost the booking that it was about."""
    progress = state.chat.progress[request.id]
    if progress.is_met or progress.booking is None:
        return progress.is_met
    step = state.step(progress.booking)
    return step is None or step.ending is not None or (step.booking is None and isinstance(request, Watch))


def last_useful_time(due: Due, progress: Progress) -> datetime | None:
    if isinstance(due.request, Watch):
        return due.request.useful_until
    if isinstance(due.request, Repeat) and due.duty is Duty.ASK and progress.next:
        return progress.next + due.request.span
    return None


def provider_to_watch(watch: Watch, progress: Progress) -> str:
    return next((name for name in watch.providers if name not in progress.unserved_by), watch.providers[-1])


def reminders_for(step: Step | None, before: timedelta, since: datetime) -> list[tuple[datetime, Occasion]]:
    """List when to remind of each leg of a booking that starts after `since`. None is sooner than that."""
    legs = itinerary.of_step(step) if step else ()
    return [(max(start_of(leg) - before, since), leg) for leg in legs if start_of(leg) > since]


def reminders_left(state: UserState, reminder: Reminder) -> list[tuple[datetime, Occasion]]:
    """List those that are yet to be sent. One that was sent is due again if its booking has moved later since."""
    progress = state.chat.progress[reminder.id]
    each = reminders_for(state.step(progress.booking or ""), reminder.before, progress.since)
    return [(at, leg) for at, leg in each if progress.reminded_at is None or at > progress.reminded_at]


def start_of(leg: Occasion) -> datetime:
    start = leg.local_start
    return datetime.combine(start, _START_OF_A_WHOLE_DAY, start.tzinfo) if leg.is_whole_days else leg.starts_at


def _duties(state: UserState, request: StandingRequest, progress: Progress) -> Iterator[Due]:
    if is_over(state, request):
        yield Due(request, Duty.END, progress.since)
    elif isinstance(request, Watch):
        yield Due(request, Duty.END, request.until)
        yield Due(request, Duty.LOOK, progress.looks_at or progress.since, provider_to_watch(request, progress))
    elif isinstance(request, Repeat):
        yield from _of_a_repeat(request, progress)
    elif left := reminders_left(state, request):
        yield Due(request, Duty.REMIND, left[0][0])
    elif legs := reminders_for(state.step(progress.booking or ""), timedelta(), progress.since):
        yield Due(request, Duty.END, legs[-1][0])


def _of_a_repeat(repeat: Repeat, progress: Progress) -> Iterator[Due]:
    if progress.next is None or progress.is_asked_to_go_on:
        yield Due(repeat, Duty.END, repeat.until + repeat.span)
    elif progress.unanswered >= MOST_UNANSWERED:
        yield Due(repeat, Duty.ASK_TO_GO_ON, progress.through or progress.since)
    else:
        yield Due(repeat, Duty.ASK, max(progress.next - repeat.lead, progress.since))
