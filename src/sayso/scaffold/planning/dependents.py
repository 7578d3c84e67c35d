"""When a booking moves or falls away, each step that depends on it gets the matching change, as a proposal."""

from contextlib import suppress

from sayso.core import entries as facts
from sayso.core import itinerary, step_links
from sayso.core.lifecycle import State
from sayso.core.plans import Step
from sayso.core.proposal import CANCEL
from sayso.core.request import Given
from sayso.kit import Failure, ProviderError, Stage
from sayso.scaffold.adapter_calls import operations
from sayso.scaffold.planning import ordering, present, revisions, search, transitions
from sayso.scaffold.render import cards, steps
from sayso.scaffold.unit_of_work import OvertakenError, UnitOfWork
from sayso.store import Transaction


async def follow_up(work: UnitOfWork) -> None:
    """Every step that this work has unsettled. One that cannot be followed now is left to the monitor."""
    while work.unsettled:
        if (step := work.state.step(work.unsettled.pop(0))) and step.must_follow:
            with suppress(OvertakenError, ProviderError):
                await follow(work, step)


async def follow(work: UnitOfWork, step: Step) -> None:
    """Safe to run again after a crash: it is marked as done only once the user has been asked."""
    await (_match_a_booking if step.booking else _match_a_request)(work, step)
    with work.edit() as tx:
        if (latest := tx.state.step(step.id)) and latest.follow_up.unsettled == step.follow_up.unsettled:
            tx.append(facts.Followed(step=step.id))


async def _match_a_booking(work: UnitOfWork, step: Step) -> None:
    successors = [it for it in work.state.open_steps() if it.request.replaces == step.id]
    if work.state.successor_of(step):
        await ordering.offer_to_cancel(work, step, step.follow_up.unsettled)
    elif _has_lost_its_reason(work, step):
        await ordering.offer_to_cancel(
            work, step, f"{step.follow_up.unsettled} Your {step.label} was for that, and still stands."
        )
    elif (moved := _moved(work, step)) and not successors:
        await _move(work, step, moved)


async def _move(work: UnitOfWork, step: Step, moved: dict[str, Given]) -> None:
    lead = f"{step.follow_up.unsettled} Your {step.label} stays as booked unless you confirm a change."
    if step.purchase.users_word:
        with work.edit() as tx:
            present.notify(
                work,
                tx,
                step,
                f"{step.follow_up.unsettled} You may want to move your {step.label}, which you booked yourself.",
            )
    elif operation := revisions.operation_for(work, step, moved):
        await revisions.amend(work, step, operation, moved)
        present.show(work, step.id, lead, prompted=False)
    else:
        fee = await _fee_to_cancel(work, step)
        present.show(work, await ordering.replace(work, step, moved), steps.lines(lead, fee), prompted=False)


async def _match_a_request(work: UnitOfWork, step: Step) -> None:
    old = work.state.replaced_by(step)
    if step.state is State.QUEUED or step.follow_up.is_called_up:
        if not work.state.must_wait(step, for_its_turn=True):
            await revisions.revise(work, step, {})
            present.show(work, step.id, f"Next: your {work.step(step.id).label}.", prompted=False)
    elif old and (_has_lost_its_reason(work, step) or not _moved(work, old)):
        with work.edit_step(step) as tx:
            transitions.drop(tx, step, "what it was to match had changed again")
            present.notify(
                work, tx, old, f"{step.follow_up.unsettled} I've dropped my suggestion to move your {old.label}."
            )
    elif work.state.must_wait(step, for_its_turn=False):
        ordering.enqueue(work, step, {}, None)
    elif _has_lost_its_reason(work, step):
        _drop(work, step)
    elif _moved(work, step) or not (step.proposal or step.deferral or step.hand_off):
        await revisions.revise(work, step, {}, afresh=True)
        if (tried := work.step(step.id)).search.setback and tried.search.failure in (Failure.OUTAGE, Failure.THROTTLED):
            raise ProviderError(
                tried.search.failure, tried.search.setback
            )  # so that it stays unsettled, and is tried again
        present.show(work, step.id, step.follow_up.unsettled, prompted=False)


def _drop(work: UnitOfWork, step: Step) -> None:
    with work.edit_step(step) as tx:
        present.notify(
            work,
            tx,
            step,
            f"{step.follow_up.unsettled} {transitions.turn_down(tx, step, 'what it was for was cancelled')}",
        )


def _moved(work: UnitOfWork, step: Step) -> dict[str, Given]:
    itineraries = search.context_of(work).itineraries
    return {name: it for name, it in step.request.given.items() if it.tie and step_links.has_moved(it.tie, itineraries)}


def _has_lost_its_reason(work: UnitOfWork, step: Step) -> bool:
    return any(not work.any_step(source).stands for source in step.depends_on)


async def _fee_to_cancel(work: UnitOfWork, step: Step) -> str:
    try:
        [offer, *_] = (await operations.search(work, step, CANCEL)).items
    except (ProviderError, ValueError):
        return "I can't tell what cancelling the old one would cost."
    return f"Cancelling the old one now would cost {cards.price_of(offer)}" + (
        f", and refund {offer.refund}." if offer.refund else "."
    )


def ripple(tx: Transaction, before: Step, after: Step, caution: str = "") -> None:
    """Mark the steps that this change touches."""
    if before.booking and not after.stands:
        transitions.unsettle_dependants(tx, after, f"Your {before.label} is off.")
    elif itinerary.of_step(before) != itinerary.of_step(after):
        transitions.unsettle_dependants(
            tx, after, f"Your {before.label} has {'moved' if before.booking else 'been booked'}.{caution}"
        )
    old = tx.state.step(after.request.replaces or "")
    accepted = [it.booking is not None and it.booking.stage is not Stage.REQUESTED for it in (before, after)]
    if old and not old.ending and accepted == [False, True]:
        tx.append(facts.Superseded(step=old.id, by=after.id))
        transitions.unsettle_dependants(tx, after, f"Your {old.label} has moved.")
        tx.append(
            facts.Unsettled(
                step=old.id, reason=f"You now have both. Your earlier {old.label} stands until you cancel it."
            )
        )
