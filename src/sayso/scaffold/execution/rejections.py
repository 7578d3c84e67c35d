"""A no to a card, and a yes that does not count."""

from sayso.core import entries as facts
from sayso.core.confirmation import Objection
from sayso.core.messages import Decline, Kind, Message
from sayso.scaffold.planning import ordering, present, transitions
from sayso.scaffold.render import steps
from sayso.scaffold.unit_of_work import UnitOfWork

_WHY_AGAIN = {
    Objection.EXPIRED: "That yes came too late, so it didn't count.",
    Objection.TOO_QUICK: "That yes came just as this card appeared, so it didn't count. Check it, then say yes again.",
    Objection.INTERRUPTED: "Other news came after this card, so that didn't count. Check it, then say yes.",
    Objection.NOT_OUTRIGHT: "I wasn't sure that you meant yes, so I did nothing. To confirm, say just: yes",
    Objection.NEEDS_PRESS: "A typed yes doesn't count for this card.",
    Objection.OVER_CAP: "Your spending or caps have changed since that card, so I sent nothing.",
    Objection.PROHIBITED: "A rule made since that card forbids it, so I sent nothing.",
    Objection.UNWARNED: "That yes didn't count, because there is something you should know first.",
}
_SEE_IT_FIRST = "A yes counts only for the card in front of you, so that one didn't. Here is the card."


async def decline(work: UnitOfWork, command: Decline) -> None:
    step = work.state.step(command.step)
    current = step and step.proposal and step.proposal.id == command.proposal
    if step is None or not (
        current or (command.proposal is None and (step.unbooked or (step.request.amendment and not step.attempt)))
    ):
        await _explain_closed(work, command.step, command.proposal)
        return
    with work.edit_step(step) as tx:
        said = transitions.turn_down(tx, step, "the user said no")
        work.send(tx, steps.about(step, Message(kind=Kind.TEXT, body=said)))
    await ordering.carry_on(work)


async def reject(work: UnitOfWork, step_id: str, proposal_id: str, objection: Objection) -> None:
    """A yes that does not count is logged, explained, and followed by the card that it would take."""
    work.note(facts.Rejected(step=step_id, reason=objection))
    if objection is Objection.CLOSED:
        await _explain_closed(work, step_id, proposal_id)
    elif objection is Objection.STOPPED:  # the card stays open, for the stop itself to be answered next
        work.say(Message(kind=Kind.NOTICE, body="Your next message reached me in time, so I sent nothing."))
    else:
        anew = objection in (Objection.OVER_CAP, Objection.PROHIBITED, Objection.UNWARNED)
        await present.show_again(work, work.step(step_id), _WHY_AGAIN.get(objection, _SEE_IT_FIRST), anew=anew)


async def _explain_closed(work: UnitOfWork, step_id: str, proposal_id: str | None) -> None:
    step = work.any_step(step_id)
    if step.ending:
        ended = f"Nothing is waiting for an answer: your {step.label} has already ended ({step.ending})."
        work.say(steps.about(step, Message(kind=Kind.TEXT, body=ended)))
    elif step.booking and proposal_id in step.history.spent and not (step.attempt or step.proposal):
        done = f"{'requested' if step.requested else 'booked'} (reference {step.booking.reference})"
        booked = f"Your {step.label} is already {done}, so I did nothing more."
        work.say(steps.about(step, Message(kind=Kind.TEXT, body=booked)))
    else:
        used = "has already been used" if proposal_id in step.history.spent else "is no longer open"
        await present.show_again(work, step, f"That card {used}, so your answer to it did nothing.")
