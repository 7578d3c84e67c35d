"""The form that changes a booking. It is drawn from the fields that its adapter declares."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from pydantic import JsonValue

from sayso import kit
from sayso.core import itinerary
from sayso.core.entries import ToolCall
from sayso.core.plans import Step
from sayso.core.proposal import CANCEL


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


def as_call(step: Step, inputs: list[Input], given: Mapping[str, str]) -> ToolCall | None:
    """Ask for whatever differs from what is booked, if anything does."""
    changes: dict[str, JsonValue] = {}
    for field, _, booked, _ in inputs:
        if (answer := given.get(field.name, "").strip()) and answer != booked:
            changes[field.name] = answer
            if isinstance(field, kit.TimeField) and field.arrival_buffer:
                changes[f"{field.name}_means"] = "departure"
    return ToolCall(name=f"find_{step.domain}", arguments={"step": step.id, **changes}) if changes else None


def _leaves_it_the_same_thing(field: kit.Field[Any]) -> bool:
    """Its times, numbers and route do. Another business or kind of thing is a new request, which the chat takes."""
    if isinstance(field, kit.PlaceField):
        return field.role in ("origin", "destination")
    return isinstance(field, kit.TimeField | kit.WindowField | kit.CountField)


def _input(field: kit.Field[Any], step: Step) -> Input:
    value = step.request.values[field.name].value
    if not isinstance(value, kit.When | kit.Window):
        return Input(field, "number" if isinstance(field, kit.CountField) else "text", str(value))
    start = _booked_start(step, field.name, value)
    if isinstance(field, kit.WindowField) and field.span != "any":
        return Input(field, "date", f"{start:%Y-%m-%d}")
    return Input(field, "datetime-local", f"{start:%Y-%m-%dT%H:%M}", value.zone)


def _booked_start(step: Step, name: str, asked: kit.When | kit.Window) -> datetime:
    """The provider may have given another time than was asked for, so the itinerary comes before the request."""
    times = [key for key, it in step.request.values.items() if isinstance(it.value, kit.When | kit.Window)]
    occasions = itinerary.of_step(step)
    if len(occasions) == len(times):
        return occasions[times.index(name)].local_start
    moment = asked.start if isinstance(asked, kit.Window) else asked.at or step.moved_at
    return moment.astimezone(ZoneInfo(asked.zone))
