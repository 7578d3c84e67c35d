"""The moves of a step that need no provider. Each is made inside its caller's transaction."""

from decimal import Decimal

from sayso.core import entries as facts
from sayso.core.plans import Step
from sayso.core.proposal import BOOK, LONGEST_LIFE, Proposal
from sayso.core.request import Source
from sayso.kit import Failure, Offer
from sayso.scaffold.work import Work
from sayso.store import Transaction

_LONGEST_INTENT = 500


def add(work: Work, tx: Transaction, domain: str, intent: str, plan_id: str | None = None) -> str:
    if plan_id is None:
        plan_id = f"pl_{work.world.new_id(8)}"
        tx.append(facts.PlanOpened(plan=plan_id, intent=intent[:_LONGEST_INTENT]))
    step_id = f"{plan_id}.{len(tx.state.plans[plan_id].steps) + 1}"
    tx.append(facts.StepAdded(step=step_id, domain=domain))
    return step_id


def propose(work: Work, tx: Transaction, step: Step, operation: str, offer: Offer) -> None:
    provider = work.world.provider_at(step.venue)
    tolerance = provider.adapter.mutations[operation].tolerance
    picked = operation != BOOK or step.choice or provider.adapter.domain.option in step.values
    proposal = Proposal(
        id=f"pr_{work.world.new_id(10)}",
        user=work.user,
        step=step.id,
        venue=provider.venue,
        operation=operation,
        reference=step.booking.reference if step.booking else None,
        values=step.wanted(operation),
        offer=offer,
        offer_source=Source.SAID if picked else Source.DEFAULT,
        ceiling=offer.price.high.plus_share(tolerance or Decimal()) if offer.price else None,
        exact=tolerance is None,
        expires_at=min(tx.now + LONGEST_LIFE, offer.expires_at or tx.now + LONGEST_LIFE),
    )
    void(tx, step.id, "it was replaced")
    tx.append(facts.Proposed(step=step.id, proposal=proposal, digest=proposal.digest))


def setback(step: Step, operation: str, failure: Failure, reason: str) -> facts.SetBack:
    return facts.SetBack(
        step=step.id, operation=operation, reason=reason, worth_retrying=failure is not Failure.INVALID
    )


def void(tx: Transaction, step_id: str, reason: str) -> None:
    step = tx.state.step(step_id)
    if step and step.proposal:
        tx.append(facts.Voided(step=step_id, proposal=step.proposal.id, reason=reason))


def drop(tx: Transaction, step: Step, reason: str) -> None:
    """End a step that has nothing booked."""
    void(tx, step.id, reason)
    tx.append(facts.Ended(step=step.id, state="failed" if step.let_down else "cancelled", reason=reason))


def turn_down(tx: Transaction, step: Step, reason: str) -> str:
    """Drop an unbooked step, or withdraw the card on a booked one. Returns what to tell the user."""
    if step.booking:
        void(tx, step.id, reason)
        if step.amendment:
            tx.append(facts.Withdrawn(step=step.id))
        return f"OK, your {step.label} stands."
    drop(tx, step, reason)
    return f"OK, I've dropped the {step.label}. Nothing was booked."
