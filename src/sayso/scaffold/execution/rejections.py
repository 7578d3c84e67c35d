"""A no to a card, and a yes that does not count."""

from sayso.core import entries as facts
from sayso.core.confirmation import Objection
from sayso.core.messages import Decline
from sayso.core.plans import Step
from sayso.scaffold.planning import ordering, revisions, whole_trip
from sayso.scaffold.render import objections, replies
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Transaction

_NEEDS_A_NEW_CARD = (Objection.OVER_CAP, Objection.PROHIBITED, Objection.UNWARNED)


async def decline(work: UnitOfWork, command: Decline) -> None:
    step = work.state.step(command.step)
    can_be_given_up = step and (step.unbooked or (step.request.amendment and not step.attempt))
    if step and (step.has_card(command.proposal) if command.proposal else can_be_given_up):
        await work.edit_step(_turn_down, step)
        await ordering.carry_on(work, after=step)
    else:
        await _explain_closed(work, command.step, command.proposal)


async def reject(work: UnitOfWork, step_id: str, proposal_id: str, objection: Objection) -> None:
    """Log and explain a yes that does not count, and show the card that it would take."""
    work.note(facts.Rejected(step=step_id, reason=objection))
    if objection is Objection.CLOSED:
        await _explain_closed(work, step_id, proposal_id)
    elif objection is Objection.STOPPED:  # the card stays open, for the stop itself to be answered next
        await work.say(replies.STOPPED_IN_TIME)
    else:
        lead = objections.why_not(objection)
        await revisions.bring_back(work, work.step(step_id), lead, anew=objection in _NEEDS_A_NEW_CARD)


def _turn_down(work: UnitOfWork, tx: Transaction, step: Step) -> None:
    work.send(tx, whole_trip.turn_down(work, tx, step, "the user said no"))


async def _explain_closed(work: UnitOfWork, step_id: str, proposal_id: str | None) -> None:
    step = await work.any_step(step_id)
    used = proposal_id in step.history.spent
    if step.ending or (step.booking and used and not (step.attempt or step.proposal)):
        await work.say(replies.already_settled(step))
    else:
        await revisions.bring_back(work, step, replies.card_closed(used=used))
