"""After a lost answer: never send again, but look until the provider's own records say what happened."""

from datetime import timedelta

from sayso.core import entries as facts
from sayso.core.lifecycle import State
from sayso.core.messages import plan_of
from sayso.core.plans import Attempt, Step
from sayso.core.proposal import BOOK, CANCEL, Claim, Proposal
from sayso.core.request import Goal
from sayso.core.schedule import DOUBT_LIFE
from sayso.kit import Booking, Failure, Lookup, ProviderError, Stage
from sayso.scaffold.adapter_calls import operations
from sayso.scaffold.execution import settlement, tracking
from sayso.scaffold.planning import dependents, present, revisions, transitions
from sayso.scaffold.render import steps
from sayso.scaffold.render.providers import blame, whom
from sayso.scaffold.unit_of_work import UnitOfWork

_INTERRUPTED = ProviderError(Failure.OUTAGE, "Sayso stopped before it had logged the answer")


def enter(work: UnitOfWork, step: Step, error: ProviderError) -> None:
    with work.edit_step(step) as tx:
        latest = tx.state.step(step.id)
        if latest and latest.state is State.SENDING:
            tx.append(facts.Lost(step=step.id, reason=error.words, pending=error.failure is Failure.PENDING))
            if error is not _INTERRUPTED:
                unknown = steps.unknown_outcome(work.deps, tx.state.step(step.id) or step)
                present.notify(
                    work, tx, step, f"{blame(work.deps, step.venue, error.words, step.seller)} {unknown}", urgent=True
                )


async def resume(work: UnitOfWork, step: Step) -> None:
    """Take up a write whose sender has gone. Look before speaking, so that the user is usually told just once."""
    enter(work, step, _INTERRUPTED)
    if not await reconcile(work, work.step(step.id)):
        with work.edit_step(step) as tx:
            present.notify(work, tx, step, f"I was interrupted. {steps.unknown_outcome(work.deps, step)}", urgent=True)


async def reconcile(work: UnitOfWork, step: Step) -> bool:
    """Look for the step's lost write. Returns whether there was anything to tell the user."""
    if (attempt := step.attempt) is None:
        return True
    claim, proposal, asked_at = attempt.claim, attempt.claim.proposal, work.now
    provider = whom(work.deps, step)
    lookup = await _look_up(work, step, attempt)
    if lookup.found:
        first, *others = lookup.found
        found = f"I found it in {provider}'s records: it did go through."
        if lookup.guessed:
            found = f"{provider} has one just like it, made at that moment, so I take it to be this one."
        await settlement.succeeded(work, step, claim, first, found)
        for stray in others:
            await _adopt(work, step, claim, stray, "That one request turned into more than one booking.")
        return True
    if lookup.current and await _carry_on_watching(work, step, lookup.current):
        return True
    overdue = asked_at >= claim.deadline + _lag(work, proposal)
    if overdue and lookup.conclusive:
        cause = f"{provider} has no record of my request to {proposal.operation} your {step.label}."
        give_up(work, step, facts.FoundAbsent(step=step.id), cause)
        return True
    if overdue and not attempt.referred:
        with work.edit_step(step) as tx:
            tx.append(facts.Referred(step=step.id))
            present.show_in(work, tx, step.id, prompted=False)
        return True
    work.log()
    return False


def _lag(work: UnitOfWork, proposal: Proposal) -> timedelta:
    """Where the provider is no longer set up, there is nothing to wait for before asking the user."""
    try:
        return operations.mutation_at(work, proposal.venue, proposal.operation).lag
    except ProviderError:
        return timedelta()


async def take_late_answer(work: UnitOfWork, claim: Claim, booking: Booking) -> None:
    """Act on a write's own answer that came after its claim had been settled without it."""
    step, cause = work.any_step(claim.proposal.step), "The answer to my request has come after all."
    is_open = not (step.ending or step.attempt)
    if claim.proposal.operation != BOOK:
        if is_open and step.booking and step.booking.reference == claim.proposal.reference:
            await tracking.tracked(work, step, booking)
    elif is_open and step.purchase.users_word and step.history.spent[-1] == claim.proposal.id:
        await tracking.tracked(work, step, booking)
    elif any(doubt.claim.key == claim.key for doubt in step.history.doubts):
        await _adopt(work, step, claim, booking, cause)
        failed = (booking.reference,) if booking.stage is Stage.FAILED else ()
        work.log(facts.DoubtsChecked(step=step.id, closed=(claim.key,), fell_through=failed))


async def _carry_on_watching(work: UnitOfWork, step: Step, booking: Booking) -> bool:
    """A booking goes on while a write to it is in doubt. If it ends some other way, that settles the doubt."""
    if over := booking.stage in (Stage.COMPLETED, Stage.FAILED):
        with work.edit_step(step) as tx:
            tx.append(facts.FoundAbsent(step=step.id))
    await tracking.tracked(work, work.step(step.id), booking)
    return over


def give_up(work: UnitOfWork, step: Step, absent: facts.FoundAbsent, cause: str) -> None:
    operation = step.attempt.claim.proposal.operation if step.attempt else step.search.operation
    with work.edit_step(step) as tx:
        tx.append(absent)
        tx.append(facts.SetBack(step=step.id, operation=operation, reason=cause))
        present.show_in(work, tx, step.id, prompted=False)


async def check_doubts(work: UnitOfWork, step: Step) -> None:
    """A write found absent may still turn up, perhaps beside the booking made in its place."""
    closed, failed = list[str](), list[str]()
    for doubt in step.history.doubts:
        lookup = await _look_up(work, step, doubt)
        for stray in lookup.found:
            await _adopt(work, step, doubt.claim, stray, "A booking that I had found no record of has now turned up.")
        failed += (stray.reference for stray in lookup.found if stray.stage is Stage.FAILED)
        if lookup.found or work.now - doubt.claim.at > DOUBT_LIFE:
            closed.append(doubt.claim.key)
    work.log(facts.DoubtsChecked(step=step.id, closed=tuple(closed), fell_through=tuple(failed)))


async def _look_up(work: UnitOfWork, step: Step, attempt: Attempt) -> Lookup:
    try:
        lookup = await operations.look_up(work, step, attempt)
    except ProviderError:
        return Lookup(conclusive=False)
    if not lookup.guessed:
        return lookup
    # A likeness counts only if it is the only one, and is not a booking that we already follow.
    known = {other.booking.reference for other in work.state.open_steps() if other.booking}
    found = tuple(booking for booking in lookup.found if booking.reference not in known)
    return lookup.but(found=found if len(found) == 1 else (), conclusive=lookup.conclusive and not found)


async def _adopt(work: UnitOfWork, origin: Step, claim: Claim, booking: Booking, cause: str) -> None:
    """Watch a stray booking, and offer to cancel it. It fills its own step if that still wants it."""
    known = (step.booking.reference for step in work.state.open_steps() if step.booking)
    if booking.stage is Stage.FAILED or booking.reference in known:
        return
    venue, values = claim.proposal.venue, claim.proposal.values
    with work.edit() as tx:
        step = tx.state.step(origin.id)
        if wanted := bool(step and step.unbooked and step.request.values == values):
            step_id = origin.id
            transitions.void(tx, step_id, "the earlier booking turned up")
        else:
            step_id = transitions.add(work, tx, origin.domain, f"A stray booking from {plan_of(origin.id)}")
            tx.append(
                facts.Revised(step=step_id, label=origin.label, goal=Goal.PROPOSE, venue=venue, given={}, values=values)
            )
        step = tx.state.plans[plan_of(step_id)].steps[step_id]
        watching = settlement.stale_after(work, step, booking)
        # A second booking from one claim needs a charge of its own.
        source = claim.but(key=f"{claim.key} {step_id}")
        tx.append(facts.Tracked(step=step_id, booking=booking, stale_after=watching, claim=source))
        over = settlement.end_if_over(work, tx, step, booking)
        dependents.ripple(tx, step, tx.state.step(step_id) or step)
        offer = "There's no need to book it again. If you no longer want it, ask me to cancel it." if wanted else ""
        present.notify(work, tx, step, steps.lines(cause, steps.status(step, booking).body, offer), urgent=True)
    if not (over or wanted) and CANCEL in work.deps.provider_at(venue).adapter.mutations:
        await revisions.renew(work, work.step(step_id), CANCEL)
        present.show(work, step_id, "If you don't want it, I can cancel it.", prompted=False)
