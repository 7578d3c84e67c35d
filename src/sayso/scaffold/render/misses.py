"""An empty search: which wish emptied it, and what comes nearest."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from zoneinfo import ZoneInfo

from sayso.core.messages import Action, Answer
from sayso.core.plans import Step
from sayso.core.request import Given
from sayso.kit import Field, Miss, Window, describe_clock, describe_day
from sayso.scaffold.deps import Deps
from sayso.scaffold.render.options import in_brief
from sayso.scaffold.render.providers import title_of
from sayso.scaffold.render.text import listed


def what_emptied_it(deps: Deps, step: Step, operation: str, misses: Sequence[Miss]) -> str:
    fields, names = deps.fields(step.domain), dict.fromkeys(name for miss in misses for name in miss.fields)
    wishes = [_wish(fields, step, operation, name) for name in names]
    fault = f"none fits {wishes[0]}" if len(wishes) == 1 else f"none fits all of {listed(wishes)}"
    return f"{title_of(deps, step.venue)} has some, but {fault}."


def ways_out(deps: Deps, step: Step) -> Iterator[Action]:
    """Yield a button that gives up each miss's wishes, and describes the miss."""
    fields, operation = deps.fields(step.domain), step.search.operation
    for miss in step.search.misses:
        (name, given), *others = ((name, _given_up(step, operation, name)) for name in miss.fields)
        label = f"Without {listed([_wish(fields, step, operation, name) for name in miss.fields])}"
        answer = Answer(step=step.id, field=name, given=given, others=dict(others))
        nearest = " · ".join(filter(None, (miss.offer.title, str(miss.offer.price or ""), in_brief(miss.offer))))
        yield Action(label=label, detail=nearest, command=answer)


def _wish(fields: Mapping[str, Field[Any]], step: Step, operation: str, name: str) -> str:
    value = step.wanted(operation)[name].value
    if not isinstance(value, Window):
        return f'"{value}"'
    start, end = (describe_clock(it.astimezone(ZoneInfo(value.zone))) for it in (value.start, value.end))
    return f'"{fields[name].label.lower()} between {start} and {end} on {describe_day(value.day)}"'


def _given_up(step: Step, operation: str, name: str) -> Given:
    """A part of a day becomes the whole day, and any other wish is cleared."""
    value = step.wanted(operation)[name].value
    return Given(value=Window.whole(value.day, value.zone)) if isinstance(value, Window) else Given()
