"""Which of a step's offers clash with the user's own calendar, and how a list puts the free ones first."""

from collections.abc import Sequence
from datetime import datetime

from sayso.core import itinerary
from sayso.core.busy import Busy, Spans
from sayso.core.itinerary import is_a_slot
from sayso.core.offers import moment_asked_for
from sayso.core.plans import Step
from sayso.core.proposal import BOOK, CHANGE
from sayso.kit import Occasion, Offer, When

CHECKED_OPERATIONS = (BOOK, CHANGE)
_FIRST_SCREEN = 8


def occasions_of(step: Step, operation: str, offer: Offer, now: datetime) -> tuple[Occasion, ...]:
    """Return when an offer would occupy the user. A range of days to choose from, such as "next week", would not."""
    wanted = step.wanted(operation)
    has_a_time = offer.itinerary or any(isinstance(item.value, When) for item in wanted.values())
    return itinerary.of_offer(offer, wanted, now) if has_a_time and operation in CHECKED_OPERATIONS else ()


def clashes(step: Step, operation: str, offer: Offer) -> list[Busy]:
    """List the busy times that an offer runs into, by the step's last logged check."""
    check = step.search.calendar
    if not (check and check.busy):
        return []
    occasions = Spans.of(occasions_of(step, operation, offer, step.moved_at))
    return [it for it in check.busy if occasions.meet(it)]


def free_first(step: Step, offers: Sequence[Offer], busy: Spans) -> list[Offer]:
    """Move the slots that clash to the end. The time that the user named, or picked, keeps its place."""
    return sorted(offers, key=lambda it: is_a_slot(it) and busy.meet(*it.itinerary) and not _is_asked_for(step, it))


def stand_ins(step: Step, listed: Sequence[Offer], others: Sequence[Offer], busy: Spans) -> list[Offer]:
    """Choose free slots that an adapter left off its shortlist, so that a list's first screen is of free ones.

    One that the user has picked from an earlier list is always among them.
    """
    keys = {it.key for it in listed}
    spare = sorted((it for it in others if it.key not in keys and is_a_slot(it)), key=_start)
    free = [it for it in spare if not busy.meet(*it.itinerary)]
    lacking = min(_FIRST_SCREEN, len(listed)) - sum(not busy.meet(*it.itinerary) for it in listed)
    count, named = max(min(lacking, len(free)), 0), moment_asked_for(step)
    if named and (moment := named.at):
        chosen = sorted(free, key=lambda it: abs(_start(it) - moment))[:count]
    else:
        chosen = [free[place * len(free) // count] for place in range(count)]
    return [*chosen, *(it for it in spare if it.key == step.request.choice and it not in chosen)]


def arranged(step: Step, listed: Sequence[Offer], added: Sequence[Offer], busy: Spans) -> list[Offer]:
    """Put the free slots first. If that changes the first screen, it is put in order again."""
    moved = free_first(step, [*added, *listed], busy)
    first, named = moved[:_FIRST_SCREEN], moment_asked_for(step)
    if first == list(listed[:_FIRST_SCREEN]) or not all(map(is_a_slot, first)):
        return moved
    wanted = named.at if named and named.at else min(map(_start, first))
    in_order = sorted(first, key=lambda it: abs(_start(it) - wanted))
    return [*free_first(step, in_order, busy), *moved[_FIRST_SCREEN:]]


def _is_asked_for(step: Step, slot: Offer) -> bool:
    named = moment_asked_for(step)
    return slot.key == step.request.choice or (named is not None and named.at == _start(slot))


def _start(slot: Offer) -> datetime:
    return slot.itinerary[0].starts_at
