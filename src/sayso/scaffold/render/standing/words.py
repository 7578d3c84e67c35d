"""The few words by which the user knows a standing request, and how it stands."""

from datetime import datetime, timedelta
from typing import Any

from sayso.core.plans import Step, StepRequest
from sayso.core.request import Source, times_in
from sayso.core.standing_requests import occurrences, schedule
from sayso.core.standing_requests.kinds import Reminder, Repeat, StandingRequest, Watch
from sayso.core.state import UserState
from sayso.kit import Adapter, Offer, Place, describe_day, describe_time
from sayso.reports.agenda import title_of
from sayso.scaffold.render import labels
from sayso.scaffold.render.rules import end_of
from sayso.scaffold.render.standing.recurrence import in_words
from sayso.scaffold.render.text import listed, with_year

_UNITS = (("week", timedelta(weeks=1)), ("day", timedelta(days=1)), ("hour", timedelta(hours=1)))


def label_of(adapter: Adapter[Any], request: StepRequest, *, with_times: bool) -> str:
    """Name what is wanted. A saved place goes by the user's name for it, since its address may change."""
    times = times_in(request.values)
    values = {name: it for name, it in request.values.items() if with_times or name not in times}
    for name, item in values.items():
        if isinstance(item.value, Place) and item.source is Source.SAVED and (said := request.given[name].words):
            values[name] = item.but(value=item.value.but(address=said))
    seller = values.get(adapter.domain.seller or "")
    at = Offer(key="", title="", price=None, seller=str(seller.value)) if seller else None
    return labels.of_request(adapter, values, at)


def text_of(request: Watch | Repeat) -> str:
    limit = f", for at most {request.budget}" if request.budget else ""
    if isinstance(request, Repeat):
        return f"Repeat: {request.label}, {in_words(request)}{limit}"
    return f"Watch: {'an earlier ' if request.earlier else ''}{request.label}{limit}"


def of_a_reminder(step: Step, before: timedelta) -> str:
    """Leave out the booking's time, which may move."""
    title = title_of(step)
    return f'Reminder: {length(before)} before "{title}"' if before else f'Reminder: as "{title}" starts'


def intent_of(request: Watch | Repeat) -> str:
    """Give a plan its intent. That counts as the user's own words, so it must name no value."""
    return f"Brought up by your {request.kind}"


def named(request: StandingRequest) -> str:
    """Name a request inside a sentence: its kind, and then the rest in brackets."""
    return f"your {request.kind} ({subject_of(request)})"


def subject_of(request: StandingRequest) -> str:
    """Return a request's saved text without the kind that it starts with."""
    return request.text.removeprefix(f"{request.kind.capitalize()}: ")


def how_it_stands(state: UserState, request: StandingRequest) -> str:
    progress = state.chat.progress[request.id]
    if isinstance(request, Reminder):
        left = schedule.reminders_left(state, request)
        return f"It comes on {describe_time(left[0][0], left[0][1].zone)}" if left else "Nothing is due"
    if isinstance(request, Watch):
        return f"It runs until {end_of(request.until, request.zone)}"
    if progress.is_asked_to_go_on:
        return "It is paused until you say to go on"
    if (upcoming := min(progress.open.values(), default=progress.next)) is None:
        return "None is left to ask about"
    last = occurrences.on_its_clock(request, occurrences.last(request))
    days = f"The next is on {occasion(request, upcoming)}, and the last on {with_year(last)}"
    skips = [describe_day(day) for day in request.skipped if day > occurrences.on_its_clock(request, upcoming).date()]
    return f"{days}. It skips {listed(skips)}" if skips else days


def occasion(repeat: Repeat, occurrence: datetime) -> str:
    local = occurrences.on_its_clock(repeat, occurrence)
    return describe_day(local) if repeat.span else describe_time(occurrence, repeat.zone)


def length(span: timedelta, *, roughly: bool = False) -> str:
    """Give a length of time in its largest unit that is exact or, `roughly`, that it holds twice."""
    for name, unit in _UNITS:
        if span and (not span % unit or (roughly and span >= 2 * unit)):
            count = round(span / unit)
            return f"{count} {name}{'' if count == 1 else 's'}"
    return f"{round(span / timedelta(minutes=1))} min"
