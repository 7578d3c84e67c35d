"""Checks a step's offers against the user's own calendar. A calendar that cannot be read never stops a booking."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from sayso.calendars.reader import Reading
from sayso.core import entries as facts
from sayso.core import free_times, itinerary
from sayso.core.busy import CALENDAR, Busy, CalendarCheck, Spans
from sayso.core.messages import plan_of
from sayso.core.plans import Step
from sayso.core.text import storable_data
from sayso.kit import Occasion, Offer, Offers
from sayso.scaffold.render.own_calendar import TOO_FAR_AHEAD
from sayso.scaffold.unit_of_work import UnitOfWork

_MARGIN = timedelta(hours=1)  # an offer may shift a little when it is quoted again
_MOST_LOGGED_EACH = 10
_MOST_LOOKED_UP = 50


async def read_calendar(work: UnitOfWork, *, afresh: bool = False) -> Reading | None:
    """Read the user's calendar, if they have given one."""
    if CALENDAR not in work.state.chat.secrets:
        return None
    address = await work.store.read_secrets(lambda _, own: own.get(CALENDAR))
    zone = work.state.chat.local_zone
    return await work.deps.calendars.read(work.user, address, zone, afresh=afresh) if address else None


async def free_first(
    work: UnitOfWork, step: Step, operation: str, found: Offers, *, keep_order: bool = False
) -> tuple[Offer, ...]:
    """Return a provider's offers with the free times first, drawing on all that it had if those that it chose clash."""
    if not (any(map(itinerary.is_a_slot, found.items)) and (reading := await _reading_for(work, step, operation))):
        return found.items
    others = [it for it in found.details if isinstance(it, Offer) and it.key not in step.history.spurned]
    busy = Spans.of(await _busy(work, step, reading, [leg for it in (*found.items, *others) for leg in it.itinerary]))
    if keep_order:  # which is the user's own
        return tuple(free_times.free_first(step, found.items, busy))
    added = []
    for offer in free_times.stand_ins(step, found.items, others, busy):
        with suppress(ValueError):  # the pipeline has validated only the items
            added.append(Offer.model_validate(storable_data(offer.model_dump(warnings=False))))
    return tuple(free_times.arranged(step, found.items, added, busy))


async def check(work: UnitOfWork, step: Step, operation: str, offers: Sequence[Offer]) -> CalendarCheck | None:
    """Find the busy times at or near these offers. Returns None if there is no calendar, or nothing to check."""
    each = [legs for it in offers if (legs := free_times.occasions_of(step, operation, it, work.now))]
    if not (each and (reading := await _reading_for(work, step, operation))):
        return None
    occasions = [occasion for legs in each for occasion in legs]
    busy, kept = await _busy(work, step, reading, occasions), set[Busy]()
    for spans in (Spans.of(it, margin) for it in each for margin in (timedelta(), _MARGIN)):
        kept.update([it for it in busy if spans.meet(it)][:_MOST_LOGGED_EACH])
    is_too_far = any(it.ends_at > reading.until for it in occasions)
    return CalendarCheck(
        busy=tuple(it for it in busy if it in kept),
        zone=work.state.chat.local_zone,
        problem=reading.problem or (TOO_FAR_AHEAD if is_too_far else None),
        unread=reading.unread,
    )


def to_log(step: Step, latest: CalendarCheck | None) -> list[facts.CalendarChecked]:
    """Make the entry for a check, unless it says what the last one did."""
    return [facts.CalendarChecked(step=step.id, check=latest)] if latest != step.search.calendar else []


async def recheck(work: UnitOfWork, step: Step) -> None:
    """Check a step's offers again before one becomes a card, since the calendar may have changed after the list."""
    if news := to_log(step, await check(work, step, step.search.operation, step.search.offers)):
        await work.log_step(step, *news)


async def _reading_for(work: UnitOfWork, step: Step, operation: str) -> Reading | None:
    applies = operation in free_times.CHECKED_OPERATIONS and _occupies(work, step)
    return await read_calendar(work) if applies else None


def _occupies(work: UnitOfWork, step: Step) -> bool:
    domain = work.deps.domains.get(step.domain)
    return domain is not None and domain.occupies


async def _busy(work: UnitOfWork, step: Step, reading: Reading, occasions: Sequence[Occasion]) -> list[Busy]:
    """List the busy times near these occasions, less the booking that is being changed.

    That is known by its id if it came from us, and by its exact times if it came from the provider's invitation.
    """
    itself = [it for it in (step, work.state.replaced_by(step)) if it]
    its_times = {(leg.starts_at, leg.ends_at) for it in itself for leg in itinerary.of_step(it)}
    near = [it for it in reading.during(Spans.of(occasions, _MARGIN)) if (it.starts_at, it.ends_at) not in its_times]
    ids = list(dict.fromkeys(plan_of(it.step) for it in near if it.step))[:_MOST_LOOKED_UP]
    plans = [work.state.plans.get(plan_id) or await work.store.plan(plan_id) for plan_id in ids]
    ours = {step_id: other for plan in plans if plan for step_id, other in plan.steps.items()}

    def still_counts(busy: Busy, other: Step) -> bool:
        """A calendar app may be a day behind, so our own record says whether a booking of ours is still then."""
        is_another = all(other.id != it.id for it in itself)
        is_still_then = not other.ending and Spans.of(itinerary.of_step(other)).meet(busy)
        return is_another and is_still_then and _occupies(work, other)

    busy = (it if it.step in ours else it.but(step=None) for it in near)  # it may be from somebody else's Sayso
    return [it for it in busy if it.step is None or still_counts(it, ours[it.step])]
