"""What a change would alter, beside what is booked."""

from collections.abc import Iterator, Mapping

from sayso.core import itinerary
from sayso.core.message_parts import Row, Section
from sayso.core.plans import Step
from sayso.core.proposal import BOOK, CANCEL, Proposal
from sayso.core.request import Resolved, Source
from sayso.core.state import UserState
from sayso.kit import (
    When,
    Window,
)
from sayso.scaffold.deps import Deps
from sayso.scaffold.render import value_rows


def of_step(deps: Deps, state: UserState, step: Step) -> list[Row]:
    """List the values that a change, or a step that is to replace a booking, would alter."""
    amendment, old = step.request.amendment, _booking_to_change(state, step)
    if old is None:
        return []
    fields, wanted = deps.fields(step.domain), amendment.values if amendment else step.request.values
    booked = {row.name: row.text for row in _booked_rows(deps, old)}
    altered = {
        name: it for name, it in wanted.items() if name in booked and _differs(it, old.request.values.get(name), old)
    }
    return [
        row.but(was=booked[row.name])
        for row in value_rows.of_values(fields, altered, deps.clock())
        if row.name in altered
    ]


def _differs(new: Resolved, old: Resolved | None, booked: Step) -> bool:
    """Say whether a value alters a booking. A time is compared with the visit itself, and not with its search."""
    if isinstance(new.value, When) and booked.seller and (visits := itinerary.of_step(booked)):
        return new.value.at != visits[0].starts_at
    return old is not None and new.value != old.value


def _booking_to_change(state: UserState, step: Step) -> Step | None:
    return step if step.request.amendment else state.replaced_by(step) if step.unbooked else None


def _booked_rows(deps: Deps, step: Step) -> Iterator[Row]:
    fields, values, domain = deps.fields(step.domain), step.request.values, deps.domains.get(step.domain)
    if domain and domain.seller and (visit := step.purchase.offer) and visit.seller:
        values = value_rows.as_visited(fields, values, domain.seller, visit, Source.SAID)
    return value_rows.of_values(fields, values | _as_departing(step, values), deps.clock())


def _as_departing(step: Step, values: Mapping[str, Resolved]) -> dict[str, Resolved]:
    """Put the time of each booked journey in place of the hours within which it was searched for."""
    windows = {name: item.value for name, item in values.items() if isinstance(item.value, Window)}
    legs = [leg for leg in itinerary.of_step(step) if leg.is_a_journey]
    pairs = zip(windows.items(), legs, strict=True) if len(windows) == len(legs) else ()
    return {
        name: values[name].but(value=itinerary.start_time(leg))
        for (name, window), leg in pairs
        if not window.is_whole_day
    }


def beside_the_booking(deps: Deps, state: UserState, step: Step, proposal: Proposal) -> Iterator[Row]:
    """Yield a card's values, each that differs from the booking with what it replaces. Only those keep their marks."""
    old = None if proposal.operation == CANCEL else _booking_to_change(state, step)
    booked = {row.name: row.text for row in _booked_rows(deps, old)} if old else {}
    if old and not old.seller:  # a value that is kept may read otherwise than the time that it came to
        for name, item in proposal.values.items():
            if not _differs(item, old.request.values.get(name), old):
                booked.pop(name, None)
    for row in value_rows.of_proposal(deps, step, proposal, deps.clock()):
        if row.name and booked.get(row.name, row.text) != row.text:
            yield row.but(was=booked[row.name], section=Section.LEAD)
        else:
            yield row if proposal.operation == BOOK else value_rows.unmarked(row)
