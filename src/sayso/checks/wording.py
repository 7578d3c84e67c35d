"""What a trial's user says, where the domain's sample does not go far enough."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any
from zoneinfo import ZoneInfo

from sayso.core.plans import Step
from sayso.core.request import Question
from sayso.kit import Adapter, ChoiceField, CountField, Field, When, Window, describe_clock
from sayso.resolve.people import PASSPORT_EXAMPLE

_BY_TYPE = {
    "text": "Sample",
    "count": "1",
    "place": "work",
    "time": "tomorrow at 11am",
    "window": "tomorrow",
    "person": PASSPORT_EXAMPLE,  # all that the sample person lacks
}
_BY_KIND = {"text": "Sample", "number": "1", "phone": "+1 212 555 0100", "email": "sample@example.com"}


def samples(adapter: Adapter[Any]) -> Iterator[dict[str, str]]:
    """The sample, and then the same with each other choice, for a provider that serves only some."""
    sample = dict(adapter.domain.sample)
    yield sample
    for field in adapter.fields:
        if isinstance(field, ChoiceField) and field.name in sample:
            yield from (sample | {field.name: choice} for choice in field.choices if choice != sample[field.name])


def an_answer(adapter: Adapter[Any], step: Step, question: Question) -> str:
    """Only for what the adapter or its offer adds, of which the domain's sample cannot know."""
    for own in (it for offer in step.search.offers for it in offer.questions if it.field.name == question.field):
        return question.choices[0].label if question.choices else _BY_KIND[own.kind]
    needed = {name for offer in step.search.offers for name in offer.needs}
    added = question.field in needed or any(field.name == question.field for field in adapter.extra_fields)
    if not added or question.field in adapter.domain.sample:
        return ""
    return question.choices[0].label if question.choices else _BY_TYPE.get(question.type, "")


def a_change(adapter: Adapter[Any], step: Step, revises: Sequence[str]) -> dict[str, str]:
    """Another value for the first of these fields that can have one."""
    fields = {field.name: field for field in adapter.fields}
    return next(({name: words} for name in revises if (words := _another(fields[name], step))), {})


def _another(field: Field[Any], step: Step) -> str:
    value = step.request.values[field.name].value if field.name in step.request.values else None
    if isinstance(value, Window):
        booked = step.booking.starts_at if step.booking else None
        day = booked.astimezone(ZoneInfo(value.zone)).date() if booked and value.holds(booked) else value.day
        return str(day + timedelta(days=1))
    if isinstance(value, When) and value.at:
        moment = value.at.astimezone(ZoneInfo(value.zone)) + timedelta(days=1)
        return f"{moment.date()} at {describe_clock(moment)}"
    if isinstance(field, CountField) and isinstance(value, int):
        return str(value % field.most + 1)
    if isinstance(field, ChoiceField):
        return next((choice for choice in field.choices if choice != value), "")
    return _BY_TYPE[field.type] if field.type in ("text", "place") else ""
