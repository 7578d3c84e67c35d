"""Watches, repeats and reminders, as rows of the agenda."""

from collections.abc import Iterator, Mapping
from datetime import date, datetime
from itertools import islice
from typing import NamedTuple

from sayso.core import itinerary
from sayso.core.lifecycle import State
from sayso.core.message_parts import AgendaItem, Standing
from sayso.core.request import Resolved, times_in
from sayso.core.standing_requests import occurrences, schedule
from sayso.core.standing_requests.kinds import Reminder, Repeat, SavedRequest, StandingRequest
from sayso.core.standing_requests.progress import asked_through
from sayso.core.state import UserState
from sayso.kit import Occasion, Window

_MOST_OF_ONE_REPEAT = 31
_STANDINGS = {"watch": Standing.WATCHING, "repeat": Standing.LATER, "reminder": Standing.REMINDER}


class Days(NamedTuple):
    first: date | None
    last: date | None

    def hold(self, occasion: Occasion) -> bool:
        starts, ends = occasion.local_start.date(), occasion.local_end.date()
        return (self.first or ends) <= ends and starts <= (self.last or starts)


def standing_items(state: UserState, now: datetime, days: Days | None) -> Iterator[AgendaItem]:
    for request in schedule.current(state):
        occasions = (it for it in _occasions(state, request, now) if days is None or days.hold(it))
        for occasion in islice(occasions, 1 if days is None and isinstance(request, Repeat) else _MOST_OF_ONE_REPEAT):
            yield AgendaItem(
                step=request.id,
                domain=request.domains[0],
                title=request.text,
                occasion=occasion,
                place=str(occasion.origin) if occasion.is_a_journey else "",
                state=State.DRAFT,
                standing=_STANDINGS[request.kind],
                reference=None,
                mode=None,
            )


def _occasions(state: UserState, request: StandingRequest, now: datetime) -> Iterator[Occasion]:
    if isinstance(request, Reminder):
        left = schedule.reminders_left(state, request)
        yield from (Occasion(starts_at=at, ends_at=at, zone=leg.zone) for at, leg in left)
    elif isinstance(request, Repeat):
        progress = state.chat.progress[request.id]
        since = max(asked_through(request, progress), now - request.span)
        coming = () if progress.is_asked_to_go_on else occurrences.after(request, since)
        yield from (_as_wanted(request, occurrences.values_for(request, it), now) for it in coming)
    elif request.until > now:
        yield _as_wanted(request, request.values, now)


def _as_wanted(request: SavedRequest, values: Mapping[str, Resolved], now: datetime) -> Occasion:
    """Return when a request is for. Its length is not known, unless it is in days, and one under way is from now."""
    wanted = next(iter(itinerary.of_offer(None, values, now)), Occasion(starts_at=now, ends_at=now, zone=request.zone))
    named = (it.around for it in times_in(values).values() if isinstance(it, Window))
    start = max(next(named, None) or wanted.starts_at, now)
    return wanted if wanted.is_whole_days and start == wanted.starts_at else wanted.but(starts_at=start, ends_at=start)
