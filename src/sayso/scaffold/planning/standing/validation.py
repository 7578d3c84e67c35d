"""Checks that a standing request has something left to do: when its card is drawn, and again when that is confirmed."""

from datetime import datetime

from sayso.core.standing_requests import occurrences, schedule
from sayso.core.standing_requests.kinds import Reminder, Repeat, StandingRequest
from sayso.core.state import UserState
from sayso.scaffold.render.standing import refusals
from sayso.scaffold.unit_of_work import UserError


def check_that_it_can_run(state: UserState, request: StandingRequest, now: datetime) -> None:
    if isinstance(request, Repeat):
        if next(occurrences.after(request, now - request.span), None) is None:
            raise UserError(refusals.none_left(request))
        return
    booked = state.step(request.booking or "")
    if isinstance(request, Reminder):
        if booked is None or booked.ending:
            raise UserError(refusals.NOTHING_TO_REMIND_OF)
        if not any(at > now for at, _ in schedule.reminders_for(booked, request.before, now)):
            raise UserError(refusals.too_late_to_remind(booked, request.before))
    elif request.booking and (booked is None or booked.ending):
        raise UserError(refusals.BOOKING_HAS_BEGUN)
    elif request.until <= now:
        raise UserError(refusals.too_late_to_watch(request))
