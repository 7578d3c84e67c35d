"""From a yes to one write: check it, re-validate, claim, send once, settle. This is the only caller of `calls.send`."""

from sayso.core import entries as facts
from sayso.core.consent import is_stop
from sayso.core.gate import Consent, Objection, objection_to
from sayso.core.messages import Decline, Kind, Message
from sayso.core.plans import Step
from sayso.core.profile import Edit
from sayso.core.proposal import Claim, Proposal
from sayso.core.spending import unacknowledged
from sayso.kit import Booking, Failure, Offer, ProviderError, Refusal
from sayso.scaffold import budget, calls, drawing, outcomes, recovery, sequence, showing, steps
from sayso.scaffold.profile import edits
from sayso.scaffold.work import OvertakenError, Work
from sayso.store import Transaction

_PASSING = (Failure.OUTAGE, Failure.THROTTLED, Failure.UNREADABLE)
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


async def confirm(work: Work, consent: Consent) -> None:
    state, card = work.state, consent.card
    objection, step = objection_to(consent, state, work.now), state.step(card.step)
    if objection or step is None or step.proposal is None:
        await reject(work, card.step, card.proposal, objection or Objection.CLOSED)
        return
    proposal = step.proposal
    work.note(facts.Confirmed(step=step.id, proposal=proposal.id, digest=card.digest, pressed=consent.pressed))
    if proposal.edit:
        await _edit(work, consent, step, proposal, proposal.edit)
        return
    offer = await _revalidate(work, step, proposal)
    if offer is None:
        return
    claim = _claim(work, consent, step, proposal, offer)
    if isinstance(claim, Objection):
        await reject(work, step.id, proposal.id, claim)
        return
    with work.fenced_by_the_claim():
        await _send(work, step.id, claim)


async def decline(work: Work, command: Decline) -> None:
    step = work.state.step(command.step)
    current = step and step.proposal and step.proposal.id == command.proposal
    if step is None or not (
        current or (command.proposal is None and (step.unbooked or (step.amendment and not step.attempt)))
    ):
        await _explain_closed(work, command.step, command.proposal)
        return
    with work.edit_step(step) as tx:
        said = steps.turn_down(tx, step, "the user said no")
        work.send(tx, drawing.about(step, Message(kind=Kind.TEXT, body=said)))
    await sequence.carry_on(work)


async def reject(work: Work, step_id: str, proposal_id: str, objection: Objection) -> None:
    """A yes that does not count is logged, explained, and followed by the card that it would take."""
    work.note(facts.Rejected(step=step_id, reason=objection))
    if objection is Objection.CLOSED:
        await _explain_closed(work, step_id, proposal_id)
    elif objection is Objection.STOPPED:  # the card stays open, for the stop itself to be answered next
        work.say(Message(kind=Kind.NOTICE, body="Your next message reached me in time, so I sent nothing."))
    else:
        anew = objection in (Objection.OVER_CAP, Objection.PROHIBITED, Objection.UNWARNED)
        await showing.show_again(work, work.step(step_id), _WHY_AGAIN.get(objection, _SEE_IT_FIRST), anew=anew)


async def _revalidate(work: Work, step: Step, proposal: Proposal) -> Offer | None:
    """The offer as it stands now, if the confirmation covers it. If not, the user has been told why."""
    try:
        fresh = await calls.quote(work, step, proposal)
    except ProviderError as error:
        cause = work.world.blame(step.venue, error.words, proposal.offer.seller)
        if error.failure in _PASSING:
            await showing.show_again(work, step, f"I couldn't check the price, so I sent nothing. {cause}")
        else:
            with work.edit_step(step) as tx:
                steps.void(tx, step.id, error.words)
            await outcomes.way_forward(work, work.step(step.id), proposal.operation, error.failure, cause)
        return None
    await budget.prepare(work, step, (fresh,))
    if proposal.covers(fresh):
        return fresh
    with work.edit_step(step) as tx:
        steps.void(tx, step.id, "its terms had changed at the provider")
        tx.append(facts.Offered(step=step.id, operation=proposal.operation, offers=(fresh,), rules=step.shaped_by))
        steps.propose(work, tx, step, proposal.operation, fresh)
        showing.show_in(work, tx, step.id, "The terms changed as you confirmed, so I sent nothing.", prompted=False)
    return None


def _claim(work: Work, consent: Consent, step: Step, proposal: Proposal, offer: Offer) -> Claim | Objection:
    """Spends the confirmation. All is checked again under the lock, so of two racing for a card or cap, one loses."""
    timeout = calls.mutation_at(work, proposal.venue, proposal.operation).timeout
    with work.edit() as tx:
        if objection := objection_to(consent, tx.state, tx.now):
            return objection
        if _is_stopped(work, tx, consent):
            return Objection.STOPPED
        if steps.prohibition(work, tx.state, step, proposal.operation, offer):
            return Objection.PROHIBITED
        caps = budget.checks(work, tx, step, proposal.operation, offer)
        if unacknowledged(proposal.caps, caps):
            return Objection.OVER_CAP
        key, deadline = f"sayso-{work.world.new_id(20)}", tx.now + timeout
        claim = Claim(
            key=key, proposal=proposal, offer=offer, caps=caps, at=tx.now, deadline=deadline, message=consent.message
        )
        tx.append(facts.Claimed(step=proposal.step, claim=claim))
    return claim


def _is_stopped(work: Work, tx: Transaction, consent: Consent) -> bool:
    """Whether a no or a stop, typed or pressed, is waiting in the inbox behind the yes."""
    for entry in tx.unhandled():
        if entry.seq > consent.message and isinstance(said := entry.fact, facts.Received):
            pressed = work.pressed(said.press) if said.press else None
            declined = isinstance(pressed, Decline) and pressed.step == consent.card.step
            if declined or (said.text and is_stop(said.text, consent.card.operation)):
                return True
    return False


async def _edit(work: Work, consent: Consent, step: Step, proposal: Proposal, edit: Edit) -> None:
    """With no provider to ask, re-validating, claiming and settling are one transaction."""
    with work.edit() as tx:
        if objection_to(consent, tx.state, tx.now):
            raise OvertakenError(step.id)
        if not edits.is_current(tx, edit):
            edits.propose_again(work, tx, step, edit)
            showing.show_in(work, tx, step.id, "Your rules changed after that card, so I did nothing.", prompted=False)
            return
        if not (stopped := _is_stopped(work, tx, consent)):
            edits.apply(work, tx, step, proposal, edit)
    await (reject(work, step.id, proposal.id, Objection.STOPPED) if stopped else sequence.carry_on(work))


async def _send(work: Work, step_id: str, claim: Claim) -> None:
    """Send the write and settle the claim. If it has been settled meanwhile, the answer is still logged and used."""
    step, answer = work.any_step(step_id), None
    try:
        answer = await _answer_to(work, step, claim)
        if isinstance(answer, Booking):
            await outcomes.succeeded(work, step, claim, answer)
        elif isinstance(answer, Refusal):
            await outcomes.refused(work, step, claim, answer)
        else:
            recovery.enter(work, step, answer)
            await recovery.reconcile(work, work.step(step.id))
    except OvertakenError:
        work.log()
        if isinstance(answer, Booking):
            await recovery.take_late_answer(work, claim, answer)
    work.log()


async def _answer_to(work: Work, step: Step, claim: Claim) -> Booking | ProviderError:
    try:
        return await calls.send(work, step, claim)
    except ProviderError as error:
        return error


async def _explain_closed(work: Work, step_id: str, proposal_id: str | None) -> None:
    step = work.any_step(step_id)
    if step.ending:
        ended = f"Nothing is waiting for an answer: your {step.label} has already ended ({step.ending})."
        work.say(drawing.about(step, Message(kind=Kind.TEXT, body=ended)))
    elif step.booking and proposal_id in step.spent and not (step.attempt or step.proposal):
        done = f"{'requested' if step.requested else 'booked'} (reference {step.booking.reference})"
        booked = f"Your {step.label} is already {done}, so I did nothing more."
        work.say(drawing.about(step, Message(kind=Kind.TEXT, body=booked)))
    else:
        used = "has already been used" if proposal_id in step.spent else "is no longer open"
        await showing.show_again(work, step, f"That card {used}, so your answer to it did nothing.")
