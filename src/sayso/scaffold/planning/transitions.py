"""The moves of a step that need no provider. Each is made inside its caller's transaction."""

from decimal import Decimal
from typing import Any

from sayso.core import entries as facts
from sayso.core.lifecycle import State
from sayso.core.messages import plan_of
from sayso.core.plans import Step
from sayso.core.proposal import BOOK, CANCEL, DIGEST_VERSION, LONGEST_LIFE, Proposal
from sayso.core.request import Goal, Source
from sayso.core.rules import Prohibition, ProviderDefault, Ranking
from sayso.core.state import UserState
from sayso.kit import Failure, Offer
from sayso.scaffold.planning import caps
from sayso.scaffold.render.providers import title_of
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Transaction

_LONGEST_INTENT = 500


def add(work: UnitOfWork, tx: Transaction, domain: str, intent: str, plan_id: str | None = None) -> str:
    if plan_id is None:
        plan_id = f"pl_{work.deps.new_id(8)}"
        tx.append(facts.PlanOpened(plan=plan_id, intent=intent[:_LONGEST_INTENT]))
    step_id = f"{plan_id}.{len(tx.state.plans[plan_id].steps) + 1}"
    tx.append(facts.StepAdded(step=step_id, domain=domain))
    return step_id


def offered(work: UnitOfWork, step: Step, operation: str, offers: tuple[Offer, ...]) -> facts.Offered | facts.SetBack:
    """The offers as the user's rules leave them."""
    profile, shaped_by = work.state.chat.profile, []
    for offer in offers:
        if rule := prohibition(work, work.state, step, operation, offer):
            offers = tuple(other for other in offers if other is not offer)
            shaped_by.append(rule.text)
    if not offers:
        return setback(step, operation, Failure.INVALID, f"Your rule forbids that: {shaped_by[0]}. Remove it first.")
    if operation == BOOK and not step.request.ignore_rules:
        shaped_by += (
            rule.text
            for rule in profile.of_kind(ProviderDefault, step.domain)
            if step.venue and rule.provider == step.venue.provider
        )
        for ranking in profile.of_kind(Ranking, step.domain)[:1] if len(offers) > 1 else ():
            offers = tuple(ranking.sorted(offers))
            shaped_by.append(ranking.text)
    return facts.Offered(step=step.id, operation=operation, offers=offers, rules=tuple(dict.fromkeys(shaped_by)))


def prohibition(work: UnitOfWork, state: UserState, step: Step, operation: str, offer: Offer) -> Prohibition | None:
    rules = state.chat.profile.of_kind(Prohibition, step.domain) if operation != CANCEL else []
    provider = f"{title_of(work.deps, step.venue)} {offer.seller or ''}"
    return next((rule for rule in rules if rule.forbids(provider, offer, step.wanted(operation))), None)


def propose(work: UnitOfWork, tx: Transaction, step: Step, operation: str, offer: Offer) -> None:
    provider = work.deps.provider_at(step.venue)
    tolerance = provider.adapter.mutations[operation].tolerance
    void(tx, step.id, "it was replaced")
    checked = caps.checks(work, tx, step, operation, offer)
    if limit := next((check for check in checked if check.hard and check.over), None):
        reason = f"That would pass the limit set by whoever runs Sayso, which no confirmation can. {limit.text}."
        tx.append(setback(step, operation, Failure.INVALID, reason))
        return
    option = step.request.values.get(provider.adapter.domain.option)
    source = Source.SAID if operation != BOOK or step.request.choice else option.source if option else Source.DEFAULT
    preferences = (
        given.rule for name, given in step.request.given.items() if given.rule and name in step.request.values
    )
    rules = (*preferences, *step.search.shaped_by) if operation == BOOK else step.search.shaped_by
    proposal = Proposal(
        id=f"pr_{work.deps.new_id(10)}",
        user=work.user,
        step=step.id,
        venue=provider.venue,
        operation=operation,
        reference=step.booking.reference if step.booking else None,
        values=step.wanted(operation),
        offer=offer,
        offer_source=source,
        ceiling=offer.price.high.plus_share(tolerance or Decimal()) if offer.price else None,
        exact=tolerance is None,
        rules=rules,
        caps=checked,
        expires_at=min(tx.now + LONGEST_LIFE, offer.expires_at or tx.now + LONGEST_LIFE),
        digest_version=DIGEST_VERSION,
    )
    tx.append(facts.Proposed(step=step.id, proposal=proposal, digest=proposal.digest))


def setback(step: Step, operation: str, failure: Failure, reason: str) -> facts.SetBack:
    return facts.SetBack(step=step.id, operation=operation, reason=reason, failure=failure)


def as_revised(step: Step, *, same_search: bool = False, queued: bool | None = None) -> facts.Revised:
    """Return the entry that gives a step this request. It stays in or out of the queue, unless `queued` is given."""
    request = {name: value for name, value in step.request if name != "amendment"}
    queued = step.state is State.QUEUED if queued is None else queued
    about: dict[str, Any] = {"step": step.id, "label": step.label, "venue": step.venue}
    return facts.Revised(same_search=same_search, queued=queued, **about, **request)


def void(tx: Transaction, step_id: str, reason: str) -> None:
    step = tx.state.step(step_id)
    if step and step.proposal:
        tx.append(facts.Voided(step=step_id, proposal=step.proposal.id, reason=reason))


def void_all(tx: Transaction, reason: str) -> list[str]:
    """Returns the labels of the steps that had a card."""
    carded = [step for step in tx.state.open_steps() if step.proposal]
    for step in carded:
        void(tx, step.id, reason)
    return [step.label for step in carded]


def unsettle_dependants(tx: Transaction, step: Step, reason: str) -> None:
    for other in list(tx.state.open_steps()):
        if step.id in other.depends_on and other.state is not State.QUEUED:
            tx.append(facts.Unsettled(step=other.id, reason=reason))


def drop(tx: Transaction, step: Step, reason: str) -> None:
    """End a step that has nothing booked."""
    void(tx, step.id, reason)
    covered = tx.state.replaced_by(step) or tx.state.successor_of(step)
    tx.append(
        facts.Ended(
            step=step.id, state="failed" if step.history.let_down and not covered else "cancelled", reason=reason
        )
    )


def turn_down(tx: Transaction, step: Step, reason: str) -> str:
    """Drop an unbooked step, or withdraw the card on a booked one. Returns what to tell the user."""
    if step.booking:
        void(tx, step.id, reason)
        if step.request.amendment:
            tx.append(facts.Withdrawn(step=step.id))
        return f"OK, your {step.label} stands."
    plan = tx.state.plans[plan_of(step.id)]
    drop(tx, step, reason)
    if step.request.goal is Goal.EDIT:
        return "OK, I've changed nothing."
    others_stand = any(other.stands for other in plan.steps.values())
    return f"OK, I've dropped the {step.label}. {'It was not' if others_stand else 'Nothing was'} booked."
