"""What a change would alter, beside what is booked."""

from collections.abc import Iterable, Iterator

from sayso.core import itinerary
from sayso.core.message_parts import Row, Section
from sayso.core.plans import Step
from sayso.core.proposal import BOOK, CANCEL, Proposal
from sayso.core.request import Resolved, Source
from sayso.core.state import UserState
from sayso.kit import When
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
    return value_rows.of_values(fields, values | value_rows.as_departing(step, values), deps.clock())


def beside_the_booking(deps: Deps, state: UserState, step: Step, proposal: Proposal) -> Iterator[Row]:
    """Yield a card's values, each that differs from the booking with what it replaces. Only those keep their marks."""
    old = None if proposal.operation == CANCEL else _booking_to_change(state, step)
    booked = {row.name: row.text for row in _booked_rows(deps, old)} if old else {}
    if old and not old.seller:  # a value that is kept may read otherwise than the time that it came to
        for name, item in proposal.values.items():
            if not _differs(item, old.request.values.get(name), old):
                booked.pop(name, None)
    if old and old.purchase.offer and proposal.operation == BOOK and step.domain in deps.domains:
        booked[deps.domains[step.domain].option] = old.purchase.offer.title
    for row in value_rows.of_proposal(deps, step, proposal, deps.clock()):
        if row.name and booked.get(row.name, row.text) != row.text:
            yield row.but(was=booked[row.name], section=Section.LEAD)
        else:
            yield row if proposal.operation == BOOK else value_rows.unmarked(row)


def terms_beside_the_booking(state: UserState, step: Step, terms: Iterable[Row]) -> list[Row]:
    """Mark each of a replacement's terms that differs from the booking's, and add those that it goes without."""
    old = state.replaced_by(step) if step.unbooked else None
    if old is None or (offer := old.purchase.offer) is None:
        return list(terms)
    booked = {term.label: term.text for term in offer.terms}
    booked |= {"Cancellation": offer.cancellation} if offer.cancellation else {}
    rows = [row if booked.get(row.label, row.text) == row.text else row.but(was=booked[row.label]) for row in terms]
    stated = {row.label for row in rows}
    return [*rows, *(Row(label=label, text="not stated", was=booked[label]) for label in booked if label not in stated)]
