"""The user's word on what a provider cannot tell us. It is given by a choice, which no model can make."""

from sayso.core import entries as facts
from sayso.core.messages import Settle
from sayso.core.plans import Step
from sayso.core.proposal import CANCEL
from sayso.kit import Booking, Stage
from sayso.scaffold.execution import elsewhere, hand_offs, next_steps, recovery, settlement
from sayso.scaffold.planning import ordering, transitions
from sayso.scaffold.render import steps
from sayso.scaffold.render.news import Remark
from sayso.scaffold.render.text import plain
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Transaction

_WHAT_BECAME_OF_IT = {
    "done": (Stage.COMPLETED, Remark.SAID_TOOK_PLACE),
    "cancelled": (Stage.CANCELLED, Remark.SAID_CANCELLED),
    "absent": (Stage.FAILED, Remark.SAID_FELL_THROUGH),
}


def awaits(step: Step, key: str) -> bool:
    """Say whether the step still needs the user's word on the offer, write or booking with this key."""
    if step.is_from_elsewhere:
        return elsewhere.awaits(step, key)
    if step.hand_off:
        return step.hand_off.key == key and step.unbooked
    if step.attempt:
        return step.attempt.referred and step.attempt.claim.key == key
    return bool(step.booking and step.booking.reference == key and step.is_untracked and not step.ending)


async def settle(work: UnitOfWork, step: Step, answer: Settle) -> None:
    if answer.outcome == "unknown":
        can_look = step.attempt and not step.is_a_tool_call
        await work.say(plain((Remark.STILL_LOOKING if can_look else Remark.LEFT_AS_IT_IS).value, step))
    elif step.is_from_elsewhere:
        await work.edit_step(elsewhere.settle, step, answer)
        await ordering.carry_on(work)
    elif step.hand_off:
        await hand_offs.report(work, step, booked=answer.outcome == "done")
        if work.step(step.id).booking:
            await ordering.carry_on(work)
    elif step.attempt and answer.outcome == "absent":
        remark = Remark.ACKNOWLEDGED if step.is_a_tool_call else Remark.TAKEN_AS_ABSENT
        await work.edit_step(recovery.give_up, step, remark.value, users_word=True)
    elif booking := _as_if_it_went_through(step) if step.attempt else _as_it_ended(step, answer):
        await work.edit_step(_vouch, step, booking)
        await next_steps.after_booking(work, step, booking)


def _as_if_it_went_through(step: Step) -> Booking:
    if step.is_a_tool_call:
        return settlement.on_their_word(Stage.COMPLETED, Remark.SAID_WENT_THROUGH.value)
    if step.booking is None:
        return settlement.on_their_word(Stage.BOOKED, Remark.SAID_BOOKED.value).but(starts_at=step.wanted_at)
    cancelled = step.attempt and step.attempt.claim.proposal.operation == CANCEL
    stage = Stage.CANCELLED if cancelled else step.booking.stage
    return step.booking.but(stage=stage, summary=Remark.SAID_WENT_THROUGH.value)


def _as_it_ended(step: Step, answer: Settle) -> Booking | None:
    if step.booking is None:
        return None
    cost, (stage, remark) = step.booking.charged, _WHAT_BECAME_OF_IT[answer.outcome]
    if cost and step.purchase.users_word and stage is not Stage.COMPLETED:  # it was never paid for
        cost = cost.but(amount=cost.amount * 0)
    return step.booking.but(stage=stage, summary=remark.value, charge_follows=False, charged=cost)


def _vouch(work: UnitOfWork, tx: Transaction, step: Step, booking: Booking) -> None:
    failed = booking.stage is Stage.FAILED
    tx.append(facts.Vouched(step=step.id, booking=booking, stale_after=step.tracking.stale_after, offering=failed))
    if not failed:
        settlement.end_if_over(work, tx, step, booking)
        work.send(tx, steps.vouched(step, booking))
    transitions.ripple(tx, step)
