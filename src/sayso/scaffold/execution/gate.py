"""From a yes to one write: check it, re-validate, claim, send once, settle. This is the only caller of `calls.send`."""

from sayso.core import entries as facts
from sayso.core.confirmation import Consent, Objection, objection_to
from sayso.core.messages import Decline
from sayso.core.plans import Step
from sayso.core.profile import Edit
from sayso.core.proposal import Claim, Proposal
from sayso.core.spending import unacknowledged
from sayso.core.yes_no import is_stop
from sayso.kit import Booking, Failure, Offer, ProviderError, Refusal
from sayso.scaffold.adapter_calls import operations
from sayso.scaffold.execution import recovery, rejections, settlement
from sayso.scaffold.planning import caps, ordering, present, transitions
from sayso.scaffold.planning.profile import edits
from sayso.scaffold.render.providers import blame
from sayso.scaffold.unit_of_work import OvertakenError, UnitOfWork
from sayso.store import Transaction

_PASSING = (Failure.OUTAGE, Failure.THROTTLED, Failure.UNREADABLE)


async def confirm(work: UnitOfWork, consent: Consent) -> None:
    state, card = work.state, consent.card
    objection, step = objection_to(consent, state, work.now), state.step(card.step)
    if objection or step is None or step.proposal is None:
        await rejections.reject(work, card.step, card.proposal, objection or Objection.CLOSED)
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
        await rejections.reject(work, step.id, proposal.id, claim)
        return
    with work.fenced_by_the_claim():
        await _send(work, step.id, claim)


async def _revalidate(work: UnitOfWork, step: Step, proposal: Proposal) -> Offer | None:
    """The offer as it stands now, if the confirmation covers it. If not, the user has been told why."""
    try:
        fresh = await operations.quote(work, step, proposal)
    except ProviderError as error:
        cause = blame(work.deps, step.venue, error.words, proposal.offer.seller)
        if error.failure in _PASSING:
            await present.show_again(work, step, f"I couldn't check the price, so I sent nothing. {cause}")
        else:
            with work.edit_step(step) as tx:
                transitions.void(tx, step.id, error.words)
            await settlement.way_forward(work, work.step(step.id), proposal.operation, error.failure, cause)
        return None
    await caps.prepare(work, step, (fresh,))
    if proposal.covers(fresh):
        return fresh
    with work.edit_step(step) as tx:
        transitions.void(tx, step.id, "its terms had changed at the provider")
        tx.append(
            facts.Offered(step=step.id, operation=proposal.operation, offers=(fresh,), rules=step.search.shaped_by)
        )
        transitions.propose(work, tx, step, proposal.operation, fresh)
        present.show_in(work, tx, step.id, "The terms changed as you confirmed, so I sent nothing.", prompted=False)
    return None


def _claim(work: UnitOfWork, consent: Consent, step: Step, proposal: Proposal, offer: Offer) -> Claim | Objection:
    """Spends the confirmation. All is checked again under the lock, so of two racing for a card or cap, one loses."""
    timeout = operations.mutation_at(work, proposal.venue, proposal.operation).timeout
    with work.edit() as tx:
        if objection := objection_to(consent, tx.state, tx.now):
            return objection
        if _is_stopped(work, tx, consent):
            return Objection.STOPPED
        if transitions.prohibition(work, tx.state, step, proposal.operation, offer):
            return Objection.PROHIBITED
        checked = caps.checks(work, tx, step, proposal.operation, offer)
        if unacknowledged(proposal.caps, checked):
            return Objection.OVER_CAP
        key, deadline = f"sayso-{work.deps.new_id(20)}", tx.now + timeout
        claim = Claim(
            key=key, proposal=proposal, offer=offer, caps=checked, at=tx.now, deadline=deadline, message=consent.message
        )
        tx.append(facts.Claimed(step=proposal.step, claim=claim))
    return claim


def _is_stopped(work: UnitOfWork, tx: Transaction, consent: Consent) -> bool:
    """Whether a no or a stop, typed or pressed, is waiting in the inbox behind the yes."""
    for entry in tx.unhandled():
        if entry.seq > consent.message and isinstance(said := entry.fact, facts.Received):
            pressed = work.pressed(said.press) if said.press else None
            declined = isinstance(pressed, Decline) and pressed.step == consent.card.step
            if declined or (said.text and is_stop(said.text, consent.card.operation)):
                return True
    return False


async def _edit(work: UnitOfWork, consent: Consent, step: Step, proposal: Proposal, edit: Edit) -> None:
    """With no provider to ask, re-validating, claiming and settling are one transaction."""
    with work.edit() as tx:
        if objection_to(consent, tx.state, tx.now):
            raise OvertakenError(step.id)
        if not edits.is_current(tx, edit):
            edits.propose_again(work, tx, step, edit)
            present.show_in(work, tx, step.id, "Your rules changed after that card, so I did nothing.", prompted=False)
            return
        if not (stopped := _is_stopped(work, tx, consent)):
            edits.apply(work, tx, step, proposal, edit)
    await (rejections.reject(work, step.id, proposal.id, Objection.STOPPED) if stopped else ordering.carry_on(work))


async def _send(work: UnitOfWork, step_id: str, claim: Claim) -> None:
    """Send the write and settle the claim. If it has been settled meanwhile, the answer is still logged and used."""
    step, answer = work.any_step(step_id), None
    try:
        answer = await _answer_to(work, step, claim)
        if isinstance(answer, Booking):
            await settlement.succeeded(work, step, claim, answer)
        elif isinstance(answer, Refusal):
            await settlement.refused(work, step, claim, answer)
        else:
            recovery.enter(work, step, answer)
            await recovery.reconcile(work, work.step(step.id))
    except OvertakenError:
        work.log()
        if isinstance(answer, Booking):
            await recovery.take_late_answer(work, claim, answer)
    work.log()


async def _answer_to(work: UnitOfWork, step: Step, claim: Claim) -> Booking | ProviderError:
    try:
        return await operations.send(work, step, claim)
    except ProviderError as error:
        return error
