"""When to leave in order to arrive by a time, once an offer has said how long the journey takes."""

import math
from datetime import datetime, timedelta

from sayso.core.request import Question
from sayso.kit import Offer, TimeField, When, describe_time
from sayso.scaffold.render.questions import Doubt, ask

_MINUTE = timedelta(minutes=1)


def in_time_to_arrive(
    field: TimeField, when: When, journey: timedelta | None, now: datetime, *, late_is_now: bool
) -> When | Question | None:
    """Work out when to leave for an arrive-by, or ask if no time will do. Returns None for any other time."""
    if when.arrive_by is None:
        return None
    leave_now = [When(at=None, zone=when.zone)]
    if journey is None:
        return ask(field, Doubt.UNKNOWN_JOURNEY, options=leave_now)
    minutes = math.ceil(journey / _MINUTE)
    start = when.arrive_by - minutes * _MINUTE - (field.arrival_buffer or timedelta())
    soon = start < now + (field.now_within or timedelta())
    spare = (when.arrive_by - (now if soon else start)) // _MINUTE - minutes
    if spare < 0 and not late_is_now:
        return ask(field, Doubt.TOO_LATE, minutes, describe_time(when.arrive_by, when.zone), options=leave_now)
    return when.but(at=None if soon else start, journey_minutes=minutes, buffer_minutes=spare)


def leaving_now(when: When, offer: Offer, now: datetime) -> When:
    """Make a time "now". For an arrive-by, the time to spare then counts the wait, and may be negative."""
    if when.arrive_by is None or when.journey_minutes is None:
        return when.but(at=None)
    spare = (when.arrive_by - now - (offer.wait or timedelta())) // _MINUTE - when.journey_minutes
    return when.but(at=None, buffer_minutes=spare)
