"""The user's word on what a provider cannot tell us. It is given by a choice, which no model can make."""

from sayso.core import entries as facts
from sayso.core.messages import Kind, Message, Settle
from sayso.core.plans import Step
from sayso.core.proposal import CANCEL
from sayso.kit import Booking, Stage
from sayso.scaffold.execution import hand_offs, recovery, settlement
from sayso.scaffold.planning import dependents, ordering
from sayso.scaffold.render import steps
from sayso.scaffold.unit_of_work import UnitOfWork

_WHAT_BECAME_OF_IT = {
    "done": (Stage.COMPLETED, "You said that it took place."),
    "cancelled": (Stage.CANCELLED, "You said that it is cancelled."),
    "absent": (Stage.FAILED, "You said so, and I've stopped following it."),
}


def awaits(step: Step, key: str) -> bool:
    if step.hand_off:
        return step.hand_off.key == key and step.unbooked
    if step.attempt:
        return step.attempt.referred and step.attempt.claim.key == key
    return bool(step.booking and step.booking.reference == key and (step.tracking.silence or step.purchase.users_word))


async def settle(work: UnitOfWork, step: Step, answer: Settle) -> None:
    if answer.outcome == "unknown":
        waiting = "OK, I'll keep looking, and won't send it again." if step.attempt else "OK, I've left it as it is."
        work.say(steps.about(step, Message(kind=Kind.TEXT, body=waiting)))
    elif step.hand_off:
        await hand_offs.report(work, step, booked=answer.outcome == "done")
        if work.step(step.id).booking:
            await ordering.carry_on(work)
    elif step.attempt and answer.outcome == "absent":
        cause = "OK, I'll take it that it did not go through, and will tell you if it turns up after all."
        recovery.give_up(work, step, facts.FoundAbsent(step=step.id, users_word=True), cause)
    elif step.attempt:
        await _vouch(work, step, _as_if_it_went_through(step, step.attempt.claim.proposal.operation))
    elif step.booking:
        cost, unpaid = step.booking.charged, step.purchase.users_word and answer.outcome != "done"
        stage, summary = _WHAT_BECAME_OF_IT[answer.outcome]
        await _vouch(
            work,
            step,
            step.booking.but(
                stage=stage,
                summary=summary,
                charge_follows=False,
                charged=cost.but(amount=cost.amount * 0) if cost and unpaid else cost,
            ),
        )


def _as_if_it_went_through(step: Step, operation: str) -> Booking:
    if step.booking is None:
        summary = "I have your word that it is booked. With no reference, I can't follow or cancel it."
        return Booking(
            reference="unknown", status="vouched", stage=Stage.BOOKED, summary=summary, starts_at=step.wanted_at
        )
    stage = Stage.CANCELLED if operation == CANCEL else step.booking.stage
    return step.booking.but(stage=stage, summary="You said that it went through.")


async def _vouch(work: UnitOfWork, step: Step, booking: Booking) -> None:
    failed = booking.stage is Stage.FAILED
    with work.edit_step(step) as tx:
        tx.append(facts.Vouched(step=step.id, booking=booking, stale_after=step.tracking.stale_after, offering=failed))
        if not failed:
            settlement.end_if_over(work, tx, step, booking)
            work.send(tx, steps.about(step, Message(kind=Kind.TEXT, body=f"Your {step.label}: {booking.summary}")))
        dependents.ripple(tx, step, tx.state.step(step.id) or step)
    if failed:
        await settlement.offer_another(work, work.step(step.id))
    else:
        await ordering.carry_on(work)
