"""When a booking moves or falls away, each step that depends on it gets the matching change, as a proposal."""

from contextlib import suppress

from sayso.core import entries as facts
from sayso.core import itinerary, step_links
from sayso.core.lifecycle import State
from sayso.core.plans import Step
from sayso.core.proposal import CANCEL
from sayso.core.request import Given
from sayso.kit import Failure, ProviderError
from sayso.scaffold.adapter_calls import operations
from sayso.scaffold.planning import ordering, present, revisions, transitions
from sayso.scaffold.render import news
from sayso.scaffold.render.news import Remark
from sayso.scaffold.render.text import lines
from sayso.scaffold.unit_of_work import OvertakenError, UnitOfWork
from sayso.store import Transaction


async def follow_up(work: UnitOfWork) -> None:
    """Follow every step that this work has unsettled. One that cannot be followed now is left to the monitor."""
    while work.unsettled:
        if (step := work.state.step(work.unsettled.pop(0))) and step.must_follow:
            with suppress(OvertakenError, ProviderError):
                await follow(work, step)


async def follow(work: UnitOfWork, step: Step) -> None:
    """Match a change in a step that this one depends on. It is marked done last, so a crash only repeats it."""
    await (_match_a_booking if step.booking else _match_a_request)(work, step)
    await work.edit(_mark_followed, step)


def _mark_followed(_: UnitOfWork, tx: Transaction, step: Step) -> None:
    if (latest := tx.state.step(step.id)) and latest.follow_up.unsettled == step.follow_up.unsettled:
        tx.append(facts.Followed(step=step.id))


async def _match_a_booking(work: UnitOfWork, step: Step) -> None:
    is_being_replaced = any(other.request.replaces == step.id for other in work.state.open_steps())
    if work.state.successor_of(step):
        await ordering.offer_to_cancel(work, step, step.follow_up.unsettled)
    elif await _has_lost_its_reason(work, step):
        await ordering.offer_to_cancel(work, step, Remark.STILL_STANDS.after_the_change(step))
    elif (moved := _moved(work, step)) and not is_being_replaced:
        await _move(work, step, moved)


async def _move(work: UnitOfWork, step: Step, moved: dict[str, Given]) -> None:
    lead = Remark.STAYS_AS_BOOKED.after_the_change(step)
    if step.purchase.users_word:
        await work.edit(present.notify, step, Remark.MOVE_IT_YOURSELF.after_the_change(step))
    elif operation := revisions.operation_for(work, step, moved):
        await revisions.amend(work, step, operation, moved)
        await present.volunteer(work, step.id, lead)
    else:
        cancelling = None
        with suppress(ProviderError):
            cancelling = next(iter((await operations.search(work, step, CANCEL)).items), None)
        await present.volunteer(
            work, await ordering.replace(work, step, moved), lines(lead, news.fee_to_cancel(cancelling))
        )


async def _match_a_request(work: UnitOfWork, step: Step) -> None:
    old = work.state.replaced_by(step)
    if step.state is State.QUEUED or step.follow_up.is_called_up:
        if not work.state.must_wait(step, for_its_turn=True):
            await revisions.revise(work, step, {})
            await present.volunteer(work, step.id, Remark.NEXT.about(work.step(step.id)))
    elif old and (await _has_lost_its_reason(work, step) or not _moved(work, old)):
        await work.edit_step(_drop_replacement, step, old)
    elif work.state.must_wait(step, for_its_turn=False):
        await ordering.enqueue(work, step, {}, None)
    elif await _has_lost_its_reason(work, step):
        await work.edit_step(_drop, step)
    elif _moved(work, step) or not (step.proposal or step.deferral or step.hand_off):
        await revisions.revise(work, step, {}, afresh=True)
        tried = work.step(step.id).search
        if tried.setback and tried.failure in (Failure.OUTAGE, Failure.THROTTLED):
            raise ProviderError(tried.failure, tried.setback)  # so that it stays unsettled, and is tried again
        await present.volunteer(work, step.id, step.follow_up.unsettled)


def _drop(work: UnitOfWork, tx: Transaction, step: Step) -> None:
    dropped = transitions.turn_down(work, tx, step, "what it was for was cancelled")
    present.notify(work, tx, step, f"{step.follow_up.unsettled} {dropped}")


def _drop_replacement(work: UnitOfWork, tx: Transaction, step: Step, old: Step) -> None:
    transitions.drop(tx, step, "what it was to match had changed again")
    present.notify(work, tx, old, f"{step.follow_up.unsettled} {Remark.NO_NEED_TO_MOVE.about(old)}")


def _moved(work: UnitOfWork, step: Step) -> dict[str, Given]:
    """Return the fields that are linked to another step, and would now get another value from it."""
    booked = itinerary.of_all(work.state.plans.values())
    return {name: it for name, it in step.request.given.items() if it.tie and step_links.has_moved(it.tie, booked)}


async def _has_lost_its_reason(work: UnitOfWork, step: Step) -> bool:
    return not all([(await work.any_step(source)).stands for source in step.depends_on])
