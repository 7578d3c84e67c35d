"""The form that changes a booking. It is drawn from the fields that its adapter declares."""

import time
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from sayso import kit
from sayso.agent.forms import BOOKING_FORM, BookingForm
from sayso.core import itinerary
from sayso.core.entries import ToolCall
from sayso.core.plans import Step
from sayso.core.proposal import CANCEL
from sayso.core.request import times_in

_LONGEST_ANSWER = 500
_FORMATS = {"date": "%Y-%m-%d", "datetime-local": "%Y-%m-%dT%H:%M"}
_AN_EXAMPLE = datetime(2027, 1, 31, 18, 30, tzinfo=UTC)


class Input(NamedTuple):
    field: kit.Field[Any]
    type: str
    """That of an HTML input."""
    booked: str
    zone: str = ""


def revised_by(adapter: kit.Adapter[Any]) -> tuple[str, ...]:
    """Name the fields of a booking that the provider can change. With none, a new booking must take its place."""
    return next((mutation.revises for mutation in adapter.mutations.values() if mutation.revises), ())


def inputs_for(adapter: kit.Adapter[Any], step: Step) -> list[Input]:
    """List what can be changed, as it is booked now."""
    held = [field for field in adapter.fields if field.name in step.request.values]
    if revised := revised_by(adapter):
        fields = [field for field in held if field.name in revised]
    else:
        fields = [field for field in held if CANCEL in adapter.mutations and _leaves_it_the_same_thing(field)]
    return [_input(field, step) for field in fields]


def problem_with(inputs: list[Input], answers: Mapping[str, str]) -> str:
    """Say what is wrong with the answers, if anything is. A browser checks much the same before it sends them."""
    for field, kind, _, _ in inputs:
        answer = answers[field.name]
        if not 0 < len(answer) <= _LONGEST_ANSWER:
            return f"{field.label} needs an answer of at most {_LONGEST_ANSWER} characters."
        if isinstance(field, kit.CountField) and answer not in map(str, range(field.most + 1)):
            return f"{field.label} must be a whole number, and at most {field.most}."
        if kind in _FORMATS and not _fits(answer, _FORMATS[kind]):
            return f"{field.label} must be written like {_AN_EXAMPLE:{_FORMATS[kind]}}."
    if all(answers[it.field.name] == it.booked for it in inputs):
        return "That is what is booked now. Change at least one thing."
    return ""


def as_call(step: Step, inputs: list[Input], answers: Mapping[str, str], *, is_replaced: bool) -> ToolCall:
    """Ask for whatever differs from what is booked."""
    changed = {it.field.name for it in inputs if answers[it.field.name] != it.booked}
    # A new booking would count "two nights" from its new first day, though the form showed the old last one.
    would_slide = {it.field.name for it in inputs if is_replaced and getattr(it.field, "after", None) in changed}
    words = {it.field.name: answers[it.field.name] for it in inputs if it.field.name in changed | would_slide}
    departures = tuple(
        it.field.name for it in inputs if it.field.name in words and getattr(it.field, "arrival_buffer", None)
    )
    form = BookingForm(step=step.id, words=words, departures=departures)
    return ToolCall(name=BOOKING_FORM, arguments=form.model_dump(mode="json"))


def _fits(answer: str, form: str) -> bool:
    try:
        time.strptime(answer, form)
    except ValueError:
        return False
    return True


def _leaves_it_the_same_thing(field: kit.Field[Any]) -> bool:
    """Say whether a field is a time, a count or an end of a route. Changing any other makes a new request."""
    if isinstance(field, kit.PlaceField):
        return field.role in ("origin", "destination")
    return isinstance(field, kit.TimeField | kit.WindowField | kit.CountField)


def _input(field: kit.Field[Any], step: Step) -> Input:
    value = step.request.values[field.name].value
    if not isinstance(value, kit.When | kit.Window):
        return Input(field, "number" if isinstance(field, kit.CountField) else "text", str(value))
    start = _booked_start(step, field.name, value)
    if isinstance(field, kit.WindowField) and field.span != "any":
        return Input(field, "date", start.strftime(_FORMATS["date"]))
    return Input(field, "datetime-local", start.strftime(_FORMATS["datetime-local"]), value.zone)


def _booked_start(step: Step, name: str, asked: kit.When | kit.Window) -> datetime:
    """Return a field's time as it is booked. The provider may have given another than was asked for."""
    times = list(times_in(step.request.values))
    occasions = itinerary.of_step(step)
    if len(occasions) == len(times):
        return occasions[times.index(name)].local_start
    moment = asked.start if isinstance(asked, kit.Window) else asked.at or step.moved_at
    return moment.astimezone(ZoneInfo(asked.zone))
