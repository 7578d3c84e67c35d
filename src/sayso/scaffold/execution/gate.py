"""From a yes to one write: check it, re-validate, claim, send once, settle. Nothing else calls `operations.send`.

The gate only returns what happened. `turns/confirmations.py` decides what to search for and show next.
"""

from collections.abc import Iterator
from typing import NamedTuple

from sayso.core import entries as facts
from sayso.core.confirmation import Consent, Objection, objection_to, objection_to_claim
from sayso.core.messages import Command
from sayso.core.plans import Step
from sayso.core.profile import Edit
from sayso.core.proposal import Claim, Proposal
from sayso.kit import Booking, Offer, ProviderError
from sayso.scaffold.adapter_calls import operations
from sayso.scaffold.execution import settlement
from sayso.scaffold.planning import caps
from sayso.scaffold.planning.profile import edits
from sayso.scaffold.render.providers import title_of
from sayso.scaffold.unit_of_work import OvertakenError, UnitOfWork
from sayso.store import Transaction


class NotQuoted(NamedTuple):
    """The provider would not say how the offer stands, so nothing was sent."""

    step: Step
    proposal: Proposal
    error: ProviderError


class Outdated(NamedTuple):
    """The card no longer says what would happen, so nothing was sent. `offer` is how it stands now."""

    step: Step
    proposal: Proposal
    offer: Offer


class Answered(NamedTuple):
    """The write was sent. A `Refusal` means that nothing came of it, and any other error that nobody knows."""

    step: Step
    claim: Claim
    answer: Booking | ProviderError
    late: bool = False
    """The claim had been settled without this answer, as by a worker that took this one for dead."""


Outcome = Objection | NotQuoted | Outdated | Answered | Edit
"""An `Edit` is a change to the user's rules or memory that has been made."""


async def confirm(work: UnitOfWork, consent: Consent) -> Outcome:
    state, card = work.state, consent.card
    objection, step = objection_to(consent, state, work.now), state.step(card.step)
    if objection or step is None or (proposal := step.proposal) is None:
        return objection or Objection.CLOSED
    work.note(facts.Confirmed(step=step.id, proposal=proposal.id, digest=card.digest, pressed=consent.pressed))
    if proposal.edit:
        return await work.edit(_edit, consent, step, proposal, proposal.edit)
    try:
        offer = await operations.quote(work, step, proposal)
    except ProviderError as error:
        return NotQuoted(step, proposal, error)
    await caps.fetch_rates(work, step, (offer,))
    if not proposal.covers(offer):
        return Outdated(step, proposal, offer)
    claim = await work.edit(_claim, consent, step, proposal, offer)
    if isinstance(claim, Objection):
        return claim
    with work.fenced_by_the_claim():
        return await _send(work, await work.any_step(step.id), claim)


def _claim(
    work: UnitOfWork, tx: Transaction, consent: Consent, step: Step, proposal: Proposal, offer: Offer
) -> Claim | Objection:
    """Spend the confirmation. All is checked again under the lock, so of two racing for a card or cap, one loses."""
    if objection := _objection(work, tx, consent, step, offer):
        return objection
    checked = caps.checks(work, tx, step, proposal.operation, offer)
    key = f"sayso-{work.deps.new_id(20)}"
    deadline = tx.now + operations.mutation_at(work, proposal.venue, proposal.operation).timeout
    claim = Claim(
        key=key, proposal=proposal, offer=offer, caps=checked, at=tx.now, deadline=deadline, message=consent.message
    )
    tx.append(facts.Claimed(step=step.id, claim=claim))
    return claim


def _edit(work: UnitOfWork, tx: Transaction, consent: Consent, step: Step, proposal: Proposal, edit: Edit) -> Outcome:
    """Change the user's rules or memory. With no provider to ask, that takes one transaction."""
    if objection := _objection(work, tx, consent, step, proposal.offer):
        return objection
    if not edits.is_current(work.deps, tx, edit):
        return Outdated(step, proposal, proposal.offer)
    edits.apply(work, tx, step, proposal, edit)
    return edit


def _objection(work: UnitOfWork, tx: Transaction, consent: Consent, step: Step, offer: Offer) -> Objection | None:
    provider, budget, since = title_of(work.deps, step.venue), caps.budget(work, tx, step), _sent_since(tx, consent)
    return objection_to_claim(
        consent, tx.state, tx.now, offer=offer, provider=provider, budget=budget, sent_since=since
    )


def _sent_since(tx: Transaction, consent: Consent) -> Iterator[str | Command]:
    """Yield what the user has typed or pressed that is waiting in the inbox behind the yes."""
    if tx.state.chat.received == consent.message:
        return
    for entry in tx.unhandled():
        if entry.seq > consent.message and isinstance(said := entry.fact, facts.Received):
            yield from filter(None, (said.text, said.press and tx.pressed(said.press)))


async def _send(work: UnitOfWork, step: Step, claim: Claim) -> Answered:
    """Send the write and settle the claim. The provider's answer is logged even if it comes too late for that."""
    answer: Booking | ProviderError
    try:
        answer = await operations.send(work, step, claim)
    except ProviderError as error:
        answer = error
    try:
        await work.edit_step(settlement.settle, step, claim, answer)
    except OvertakenError:
        await work.log()
        return Answered(step, claim, answer, late=True)
    return Answered(step, claim, answer)
