"""The moves of a step that need no provider. Each is made inside its caller's transaction."""

from decimal import Decimal

from sayso.core import entries as facts
from sayso.core import itinerary, stays
from sayso.core.lifecycle import State
from sayso.core.plans import Step
from sayso.core.proposal import BOOK, DIGEST_VERSION, LONGEST_LIFE, Proposal
from sayso.core.request import Source
from sayso.kit import Failure, Offer, Stage
from sayso.scaffold.planning import caps
from sayso.scaffold.render import changes, replies
from sayso.scaffold.render.caps import over_the_limit
from sayso.scaffold.render.news import Remark
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Transaction

_LONGEST_INTENT = 500


def add(work: UnitOfWork, tx: Transaction, domain: str, intent: str, plan_id: str | None = None) -> str:
    """Add an empty step to a plan, or to a new one with this intent, and return its id."""
    if plan_id is None:
        plan_id = f"pl_{work.deps.new_id(8)}"
        tx.append(facts.PlanOpened(plan=plan_id, intent=intent[:_LONGEST_INTENT]))
    step_id = f"{plan_id}.{len(tx.state.plans[plan_id].steps) + 1}"
    tx.append(facts.StepAdded(step=step_id, domain=domain))
    return step_id


def propose(work: UnitOfWork, tx: Transaction, step: Step, operation: str, offer: Offer) -> None:
    """Make an offer the step's card, in place of any other. One over the operator's limit becomes a setback."""
    provider, request = work.deps.provider_at(step.venue), step.request
    tolerance = provider.adapter.mutations[operation].tolerance
    void(tx, step.id, "it was replaced")
    checked = caps.checks(work, tx, step, operation, offer)
    if limit := next((check for check in checked if check.hard and check.over), None):
        tx.append(step.set_back(operation, Failure.INVALID, over_the_limit(limit)))
        return
    option = request.values.get(provider.adapter.domain.option)
    source = Source.SAID if operation != BOOK or request.choice else option.source if option else Source.DEFAULT
    source = Source.ASSUMED if request.choice and request.choice_is_assumed else source
    preferences = (given.rule for name, given in request.given.items() if given.rule and name in request.values)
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
        rules=(*preferences, *step.search.shaped_by) if operation == BOOK else step.search.shaped_by,
        caps=checked,
        expires_at=min(tx.now + LONGEST_LIFE, offer.expires_at or tx.now + LONGEST_LIFE),
        digest_version=DIGEST_VERSION,
    )
    tx.append(facts.Proposed(step=step.id, proposal=proposal, digest=proposal.digest))


def void(tx: Transaction, step_id: str, reason: str) -> None:
    """Close the step's card, if it has one."""
    step = tx.state.step(step_id)
    if step and step.proposal:
        tx.append(facts.Voided(step=step_id, proposal=step.proposal.id, reason=reason))


def void_and_log(_: UnitOfWork, tx: Transaction, step: Step, reason: str, *then: facts.Fact) -> None:
    void(tx, step.id, reason)
    tx.extend(then)


def void_all(tx: Transaction, reason: str) -> list[Step]:
    """Close every open card, and return the steps that had one."""
    carded = [step for step in tx.state.open_steps() if step.proposal]
    for step in carded:
        void(tx, step.id, reason)
    return carded


def drop(tx: Transaction, step: Step, reason: str) -> None:
    """End a step that has nothing booked. It has failed if a booking let the user down, and none takes its place."""
    void(tx, step.id, reason)
    if step.history.let_down and not (tx.state.replaced_by(step) or tx.state.successor_of(step)):
        tx.append(facts.Ended(step=step.id, state="failed", reason=step.history.let_down_by or reason))
    else:
        tx.append(facts.Ended(step=step.id, state="cancelled", reason=reason))


def turn_down(work: UnitOfWork, tx: Transaction, step: Step, reason: str) -> str:
    """Drop an unbooked step, or withdraw the card on a booked one. Returns what to tell the user."""
    if step.booking is None:
        drop(tx, step, reason)
    else:
        void(tx, step.id, reason)
        if step.request.amendment:
            tx.append(facts.Withdrawn(step=step.id))
    return replies.turned_down(tx.state, step, changes.of_step(work.deps, tx.state, step))


def ripple(tx: Transaction, before: Step, *, may_move_back: bool = False) -> None:
    """Mark the steps that are touched by what this transaction has done to a booking. `dependents` follows them up."""
    after = tx.state.step(before.id) or before
    if before.booking and not after.stands:
        _unsettle_dependents(tx, before, after, Remark.CALLED_OFF.about(before))
    elif itinerary.has_moved(before, after):
        change = (Remark.MOVED if before.booking else Remark.BOOKED).about(before)
        _unsettle_dependents(tx, before, after, f"{change} {Remark.MAY_MOVE_BACK.value}" if may_move_back else change)
    old = tx.state.step(after.request.replaces or "")
    was_accepted, is_accepted = (bool(it.booking and it.booking.stage is not Stage.REQUESTED) for it in (before, after))
    if old and not old.ending and is_accepted and not was_accepted:
        tx.append(facts.Superseded(step=old.id, by=after.id))
        _unsettle_dependents(tx, old, after, Remark.MOVED.about(old))
        tx.append(facts.Unsettled(step=old.id, reason=Remark.NOW_TWO.about(old)))


def _unsettle_dependents(tx: Transaction, before: Step, after: Step, reason: str) -> None:
    """Mark the steps that are linked to this one, and the stays that went by its days with no link."""
    touched = stays.touched(tx.state, before, after) if after.stands else {}
    for other in list(tx.state.open_steps()):
        if other.id in touched or (after.id in other.depends_on and other.state is not State.QUEUED):
            tx.append(facts.Unsettled(step=other.id, reason=reason, links=touched.get(other.id, {})))
