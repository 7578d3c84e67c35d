"""When a booking moves or falls away, each step that depends on it gets the matching change, as a proposal."""

from collections.abc import Sequence
from contextlib import suppress

from sayso.core import entries as facts
from sayso.core import itinerary, stays, step_links
from sayso.core.lifecycle import State
from sayso.core.messages import plan_of
from sayso.core.plans import Step
from sayso.core.proposal import CANCEL
from sayso.core.request import Given
from sayso.kit import Failure, ProviderError
from sayso.scaffold.planning import booking_changes, ordering, present, revisions, stale_calls, transitions, whole_trip
from sayso.scaffold.render import news, trips
from sayso.scaffold.render.news import Remark
from sayso.scaffold.render.text import lines
from sayso.scaffold.unit_of_work import OvertakenError, UnitOfWork
from sayso.store import Transaction

Leads = dict[str, str]
"""The steps to put to the user, by id, each with the words that lead up to it."""


async def follow_up(work: UnitOfWork) -> None:
    """Follow every step that this work has unsettled. One that cannot be followed now is left to the monitor."""
    while unsettled := list(dict.fromkeys(work.unsettled)):
        work.unsettled.clear()
        known, followed, leads = _changes(work), [], Leads()
        for step_id in unsettled:
            if (step := work.state.step(step_id)) and step.must_follow:
                with suppress(OvertakenError, ProviderError):
                    leads |= await _match(work, step)
                    followed.append(step)
        with suppress(OvertakenError, ProviderError):
            await _put_to_the_user(work, followed, leads, known)


async def follow(work: UnitOfWork, step: Step) -> None:
    """Match a change in a step that this one depends on."""
    known = _changes(work)
    await _put_to_the_user(work, [step], await _match(work, step), known)


async def _put_to_the_user(work: UnitOfWork, followed: Sequence[Step], leads: Leads, known: set[str]) -> None:
    """Show what needs no answer, then one thing that does. The steps are marked last, so a crash only repeats this."""
    asking = _changes(work) | {step.id for step in work.state.awaiting_answers(work.now)}
    for step_id in (it for it in leads if it not in asking):
        await present.volunteer(work, step_id, leads[step_id])
    changes = (ordering.next_change(work, plan_of(step.id)) for step in followed)
    others = (work.step(step_id) for step_id in leads if step_id in asking)
    if first := next(filter(None, changes), None) or next(others, None):
        await _ask(work, first, leads, followed[0].follow_up.unsettled, new=_changes(work) - known)
    for step in followed:
        await work.edit(_mark_followed, step)


async def _ask(work: UnitOfWork, step: Step, leads: Leads, cause: str, *, new: set[str]) -> None:
    """Show a step, after the whole cost if it is one of several changes that have just come up."""
    if step.id not in leads:
        await revisions.bring_back(work, step, Remark.NEXT.about(step), anew=True)
        return
    lead, is_new = leads[step.id], step.id in new and not work.state.successor_of(step)
    if is_new and len(new) > 1 and (cost := await whole_trip.cost_of_changing(work, plan_of(step.id), lead=cause)):
        await work.say(cost)
        lead = ""
    elif is_new and (old := work.state.replaced_by(step)):
        lead = lines(lead, news.fee_to_cancel(old, await whole_trip.cancellation_of(work, old)))
    await present.volunteer(work, step.id, lead)


def _changes(work: UnitOfWork) -> set[str]:
    return {step.id for step in work.state.open_steps() if step.is_changing}


def _mark_followed(_: UnitOfWork, tx: Transaction, step: Step) -> None:
    if (latest := tx.state.step(step.id)) and latest.follow_up.unsettled == step.follow_up.unsettled:
        tx.append(facts.Followed(step=step.id))


async def _match(work: UnitOfWork, step: Step) -> Leads:
    if step.unbooked and not (step.is_from_elsewhere or work.deps.serving(step.domain)):
        await work.edit_step(_drop_unserved, step)
        return {}
    return await (_match_a_booking if step.booking else _match_a_request)(work, step)


async def _match_a_booking(work: UnitOfWork, step: Step) -> Leads:
    if work.state.successor_of(step):
        return await _cancel(work, step, step.follow_up.unsettled)
    if await _has_lost_its_reason(work, step):
        return await _cancel(work, step, Remark.STILL_STANDS.after_the_change(step))
    if any(other.request.replaces == step.id for other in work.state.open_steps()):
        return {}
    moved = _moved(work, step)
    if not moved:
        remark = Remark.ASK_TO_MOVE
    elif step.purchase.users_word:
        remark = Remark.MOVE_IT_YOURSELF
    elif not booking_changes.can_change(work, step, moved):
        remark = Remark.HAS_BEGUN
    else:
        return {await booking_changes.change(work, step, moved): Remark.STAYS_AS_BOOKED.after_the_change(step)}
    misfits = stays.misfits(work.state, step)
    if moved or misfits:
        await work.edit(present.notify, step, lines(remark.after_the_change(step), *map(trips.misfit, misfits)))
    return {}


async def _cancel(work: UnitOfWork, step: Step, lead: str) -> Leads:
    card = step.live_card(work.now)
    if not (step.purchase.users_word or CANCEL in work.deps.provider_at(step.venue).adapter.mutations):
        await work.edit(present.notify, step, lines(lead, Remark.CANCEL_IT_YOURSELF.about(step)))
        return {}
    if not (step.purchase.users_word or (card and card.operation == CANCEL)):
        await revisions.renew(work, step, CANCEL)
    return {step.id: lead}


async def _match_a_request(work: UnitOfWork, step: Step) -> Leads:
    old = work.state.replaced_by(step)
    if step.state is State.QUEUED or step.follow_up.is_called_up:
        if not work.state.must_wait(step, for_its_turn=True):
            if stale := stale_calls.in_its_plan(work, step):
                await stale_calls.drop(work, stale)
                return {}
            await revisions.revise(work, step, {})
            return {step.id: Remark.NEXT.about(work.step(step.id))}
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
        return {step.id: step.follow_up.unsettled}
    return {}


def _drop(work: UnitOfWork, tx: Transaction, step: Step) -> None:
    dropped = transitions.turn_down(work, tx, step, "what it was for was cancelled")
    present.notify(work, tx, step, f"{step.follow_up.unsettled} {dropped}")


def _drop_unserved(work: UnitOfWork, tx: Transaction, step: Step) -> None:
    transitions.drop(tx, step, "its provider was no longer set up")
    present.notify(work, tx, step, Remark.NO_LONGER_SERVED.about(step))


def _drop_replacement(work: UnitOfWork, tx: Transaction, step: Step, old: Step) -> None:
    transitions.drop(tx, step, "what it was to match had changed again")
    present.notify(work, tx, old, f"{step.follow_up.unsettled} {Remark.NO_NEED_TO_MOVE.about(old)}")


def _moved(work: UnitOfWork, step: Step) -> dict[str, Given]:
    """Return the fields that are linked to another step, and would now get another value from it."""
    booked = itinerary.of_all(work.state.plans.values())
    return {name: it for name, it in step.request.given.items() if it.tie and step_links.has_moved(it.tie, booked)}


async def _has_lost_its_reason(work: UnitOfWork, step: Step) -> bool:
    return not all([(await work.any_step(source)).stands for source in step.depends_on])
