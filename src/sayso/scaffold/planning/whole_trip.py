"""Several changes to one plan. Their whole cost is shown first, and then each takes its own card, one at a time.

Nothing here queues them. Each is an ordinary change, cancellation or replacement that the user has yet to be shown,
and `ordering.carry_on` brings up the next.
"""

from collections.abc import Container
from contextlib import suppress
from datetime import timedelta

from sayso.core import offers
from sayso.core.messages import Message, plan_of
from sayso.core.plans import Step
from sayso.core.proposal import CANCEL
from sayso.core.state import UserState
from sayso.kit import Offer, ProviderError
from sayso.scaffold.adapter_calls import operations
from sayso.scaffold.planning import booking_changes, revisions, shifts, transitions
from sayso.scaffold.render import trips
from sayso.scaffold.render.text import plain
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Transaction


async def shift(work: UnitOfWork, step: Step, by: timedelta) -> str | None:
    """Ask for all of a step's times to be moved. Return the id of the step to show, or None if none can be moved."""
    if not (changes := shifts.of_all_times(work, step, by)):
        return None
    if step.unbooked:
        await revisions.revise(work, step, changes)
        return step.id
    if not booking_changes.can_change(work, step, changes):
        return None
    changed = work.step(await booking_changes.change(work, step, changes))
    if changed.booking and not changed.proposal and (offer := offers.at_the_same_hours(changed)):
        await work.edit_step(transitions.propose, changed, changed.search.operation, offer)
    return changed.id


async def cost_of_changing(
    work: UnitOfWork,
    plan_id: str,
    *,
    refused: Container[str] = (),
    whole: bool = False,
    lead: str = "",
) -> Message | None:
    """Price a plan's changes together, if they concern several bookings.

    `refused` holds the bookings whose providers have just declined to quote. With `whole`, every booking gets a row.
    """
    plan = work.state.plans[plan_id]
    steps = sorted((step for step in plan.steps.values() if not step.ending), key=plan.place_of)
    replacements = {step.request.replaces: step for step in steps if step.unbooked and step.request.replaces}
    changing = {step.id for step in steps if step.is_changing} | replacements.keys()
    parts = []
    for booking in (step for step in steps if step.booking):
        change = replacements.get(booking.id) or (booking if booking.is_changing or booking.id in refused else None)
        follows = change is None and bool(booking.depends_on & changing)
        if change or follows or whole:
            parts.append(trips.Part(booking, change, follows=follows))
    if len(parts) < 2 or not any(part.change for part in parts):
        return None
    priced = [part._replace(cancellation=await _cancellation(work, part)) for part in parts]
    return trips.cost_of_changing(priced, lead)


async def cancellation_of(work: UnitOfWork, booking: Step) -> Offer | None:
    """Return the terms on which a booking can be cancelled now, or None if its provider will not say."""
    if card := _card_to_cancel(booking):  # asking again could kill the quote on the card
        return card
    with suppress(ProviderError):
        return next(iter((await operations.search(work, booking, CANCEL)).items), None)
    return None


async def _cancellation(work: UnitOfWork, part: trips.Part) -> Offer | None:
    is_replaced = part.change not in (None, part.booking) and not part.booking.purchase.users_word
    return await cancellation_of(work, part.booking) if is_replaced else _card_to_cancel(part.booking)


def _card_to_cancel(booking: Step) -> Offer | None:
    return booking.proposal.offer if booking.proposal and booking.proposal.operation == CANCEL else None


def turn_down(work: UnitOfWork, tx: Transaction, step: Step, reason: str) -> Message:
    """Take a no. One to a change in a trip also withdraws the changes that hang on it, and says how the trip stands."""
    booking = _booking_changed_by(tx.state, step)
    said = transitions.turn_down(work, tx, step, reason)
    if booking is None:
        return plain(said, step)
    kept, left = {booking.id}, []
    stops_all = _leads_the_plan(tx.state, booking)
    for change in tx.state.changes_in(plan_of(step.id)):
        other = _booking_changed_by(tx.state, change)
        if other and other.id != booking.id and not change.attempt and (stops_all or _hangs_on(other, kept)):
            transitions.turn_down(work, tx, change, "the user said no to the change before it")
            kept.add(other.id)
            left.append(other)
    return trips.after_a_no(tx.state, tx.state.step(booking.id) or booking, said, left)


def _booking_changed_by(state: UserState, step: Step) -> Step | None:
    return (step if step.booking else state.replaced_by(step)) if step.is_changing else None


def _leads_the_plan(state: UserState, booking: Step) -> bool:
    """Say whether this is the booking whose card comes first, so that nothing else has been changed yet."""
    plan = state.plans[plan_of(booking.id)]
    first = min(plan.place_of(step) for step in plan.steps.values() if step.booking)
    return plan.place_of(booking) == first and state.successor_of(booking) is None


def _hangs_on(booking: Step, kept: Container[str]) -> bool:
    return any(source in kept for source in booking.depends_on)
