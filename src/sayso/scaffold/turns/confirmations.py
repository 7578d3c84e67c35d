"""Takes a yes to the gate, and decides from its outcome what to search for and show."""

from contextlib import suppress

from sayso.core import entries as facts
from sayso.core.confirmation import Consent, Objection
from sayso.core.plans import Step
from sayso.core.proposal import Proposal
from sayso.kit import Booking, Failure, Offer, ProviderError, Refusal
from sayso.scaffold.execution import gate, next_steps, recovery, rejections
from sayso.scaffold.planning import ordering, present, revisions, transitions
from sayso.scaffold.planning.profile import edits
from sayso.scaffold.render import news, objections, replies
from sayso.scaffold.render.providers import blame
from sayso.scaffold.unit_of_work import OvertakenError, UnitOfWork
from sayso.store import Transaction

_PASSING = (Failure.OUTAGE, Failure.THROTTLED, Failure.UNREADABLE)


async def confirm(work: UnitOfWork, consent: Consent) -> None:
    match outcome := await gate.confirm(work, consent):
        case Objection():
            await rejections.reject(work, consent.card.step, consent.card.proposal, outcome)
        case gate.NotQuoted():
            await _after_no_quote(work, *outcome)
        case gate.Outdated(step, proposal, offer) if offer.questions != proposal.offer.questions and step.unbooked:
            await work.edit_step(_keep_the_new_terms, *outcome)
            await revisions.revise(work, work.step(step.id), {}, choice=offer.key)
            await present.volunteer(work, step.id, objections.why_not(Objection.TERMS_CHANGED))
        case gate.Outdated():
            await work.edit_step(_propose_afresh, *outcome)
        case gate.Answered():
            with work.fenced_by_the_claim():
                with suppress(OvertakenError):
                    await _after_the_answer(work, outcome)
                await work.log()
        case _:
            await ordering.carry_on(work, profile_changed=True)


async def _after_no_quote(work: UnitOfWork, step: Step, proposal: Proposal, error: ProviderError) -> None:
    cause = blame(work.deps, step.venue, error.words, proposal.offer.seller)
    if error.failure in _PASSING:
        await revisions.bring_back(work, step, replies.price_unchecked(cause))
    else:
        await work.edit_step(transitions.void_and_log, step, error.words)
        await next_steps.after_refusal(work, work.step(step.id), proposal.operation, error.failure, cause)


def _propose_afresh(work: UnitOfWork, tx: Transaction, step: Step, proposal: Proposal, offer: Offer) -> None:
    if proposal.edit:
        edits.propose_again(work, tx, step, proposal.edit, "it was replaced")
        present.show(work, tx, step.id, replies.RULES_CHANGED, prompted=False)
        return
    _keep_the_new_terms(work, tx, step, proposal, offer)
    transitions.propose(work, tx, step, proposal.operation, offer)
    present.show(work, tx, step.id, objections.why_not(Objection.TERMS_CHANGED), prompted=False)


def _keep_the_new_terms(_: UnitOfWork, tx: Transaction, step: Step, proposal: Proposal, offer: Offer) -> None:
    transitions.void(tx, step.id, "its terms had changed at the provider")
    tx.append(facts.Offered(step=step.id, operation=proposal.operation, offers=(offer,), rules=step.search.shaped_by))


async def _after_the_answer(work: UnitOfWork, outcome: gate.Answered) -> None:
    step, claim, answer, late = outcome
    if isinstance(answer, Booking):
        await (recovery.take_late_answer(work, claim, answer) if late else next_steps.after_booking(work, step, answer))
    elif isinstance(answer, Refusal) and not late:
        cause = news.refused(work.deps, step, claim, answer.words)
        await next_steps.after_refusal(work, work.step(step.id), claim.proposal.operation, answer.failure, cause)
    elif not late:
        await recovery.reconcile(work, work.step(step.id))
