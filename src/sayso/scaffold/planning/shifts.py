"""A change given as a shift, such as "+1d". It counts from what is booked, or else from what the field has come to."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from sayso.core import itinerary, step_links
from sayso.core.messages import plan_of
from sayso.core.plans import Step
from sayso.core.request import Given, Source, times_in
from sayso.kit import When, Window, WindowField
from sayso.scaffold.unit_of_work import ActionError, UnitOfWork

_DAY = timedelta(days=1)


def applied(work: UnitOfWork, domain: str, step: Step | None, changes: Mapping[str, Given]) -> dict[str, Given]:
    """Replace each shift among the changes with the time that it leads to."""
    fields, found = work.deps.fields(domain), dict(changes)
    for name, given in changes.items():
        if name in fields and fields[name].type in ("time", "window") and (by := step_links.offset_in(given.words)):
            if step is None or (held := _held(work, step, name, by)) is None:
                raise ActionError(f"{name}: a shift needs the `step` to change, with a settled {name} to count from.")
            found[name] = _shifted(work, step, name, held, by).but(origin=given.origin, heard=given.heard)
    return found


def of_all_times(work: UnitOfWork, step: Step, by: timedelta) -> dict[str, Given]:
    """Shift each of a step's times that is still to come. A shift of hours leaves its dates alone."""
    found = {}
    for name, field in work.deps.fields(step.domain).items():
        is_a_date = isinstance(field, WindowField) and field.span == "date"
        held = None if is_a_date and abs(by) < _DAY else _held(work, step, name, by)
        until = held.end if isinstance(held, Window) else held and held.at
        if held and until and until > work.now:
            found[name] = _shifted(work, step, name, held, by)
    return found


def _shifted(work: UnitOfWork, step: Step, name: str, held: When | Window, by: timedelta) -> Given:
    """Shift one field. Its link is kept only if the step that it names is being shifted as far."""
    old = step.request.given.get(name, Given())
    means = (old.means or "departure") if work.deps.fields(step.domain)[name].type == "time" else None
    tie = old.tie.but(is_ahead=True) if old.tie and by in _shifts_asked_of(work, old.tie.step) else None
    return Given(value=_moved(held, by), said_at=work.now, means=means, source=Source.ASSUMED, shift=by, tie=tie)


def _shifts_asked_of(work: UnitOfWork, step_id: str) -> Iterator[timedelta | None]:
    for step in work.state.changes_in(plan_of(step_id)):
        if step.id == step_id and step.request.amendment:
            yield from (given.shift for given in step.request.amendment.given.values())
        elif step.request.replaces == step_id:
            yield from (given.shift for given in step.request.given.values())


def _held(work: UnitOfWork, step: Step, name: str, by: timedelta) -> When | Window | None:
    """Return the time to count from. A provider may have moved a booking, so its itinerary comes before the request."""
    step = (work.state.replaced_by(step) if step.unbooked else None) or step
    times = times_in(step.request.values)
    offer = step.picked
    legs = itinerary.of_step(step) or (offer.itinerary if offer and step.proposal else ())
    if (value := times.get(name)) is None:
        return None
    if isinstance(value, When) and not (legs and offer and offer.seller):
        return When(at=value.arrive_by or value.at or work.now, zone=value.zone)
    if len(legs) != len(times):  # such as a stay, whose two days make one occasion
        return value
    leg = legs[list(times).index(name)]
    start = itinerary.start_time(leg)
    if isinstance(value, When) or by % _DAY or (offer and offer.seller):
        return start
    return _moved(value, leg.starts_at.astimezone(ZoneInfo(leg.zone)).date() - value.day)


def _moved(held: When | Window, by: timedelta) -> When | Window:
    moments = {name: _moved_moment(it, by, held.zone).astimezone(UTC) for name, it in held if isinstance(it, datetime)}
    return held.but(**moments)


def _moved_moment(moment: datetime, by: timedelta, zone: str) -> datetime:
    """Days keep the hour on the clock, across a clock change too. Hours are real ones."""
    days = int(by / _DAY) * _DAY
    return ((moment.astimezone(ZoneInfo(zone)) + days).astimezone(UTC) + (by - days)).astimezone(ZoneInfo(zone))
