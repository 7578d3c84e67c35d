"""After a lost answer: never send again, but look until the provider's own records say what happened."""

from sayso.core import entries as facts
from sayso.core.messages import plan_of
from sayso.core.plans import Attempt, Step
from sayso.core.proposal import CANCEL, Claim
from sayso.core.request import Goal
from sayso.core.schedule import DOUBT_LIFE
from sayso.kit import Booking, Lookup, ProviderError, Stage
from sayso.scaffold import calls, drawing, outcomes, requests, showing, steps
from sayso.scaffold.work import Work

INTERRUPTED = "Sayso stopped before it had logged the answer"


def enter(work: Work, step: Step, reason: str, *, quietly: bool = False) -> None:
    with work.edit_step(step) as tx:
        latest = tx.state.step(step.id)
        if latest and latest.attempt and not latest.attempt.lost:
            tx.append(facts.Lost(step=step.id, reason=reason))
            if not quietly:
                showing.notify(
                    work,
                    tx,
                    step,
                    f"{work.world.blame(step.venue, reason)} {drawing.unknown_outcome(work.world, step)}",
                )


async def resume(work: Work, step: Step) -> None:
    """Take up a write whose sender has gone. Look before speaking, so that the user is usually told just once."""
    enter(work, step, INTERRUPTED, quietly=True)
    if not await reconcile(work, work.step(step.id)):
        with work.edit_step(step) as tx:
            showing.notify(work, tx, step, f"I was interrupted. {drawing.unknown_outcome(work.world, step)}")


async def reconcile(work: Work, step: Step) -> bool:
    """Look for the step's lost write. Returns whether that settled it."""
    if step.attempt is None:
        return True
    claim, asked_at = step.attempt.claim, work.now
    lookup = await _look_up(work, step, step.attempt)
    if lookup.found:
        first, *others = lookup.found
        lead = f"I found it in {work.world.title_of(step.venue)}'s records: it did go through."
        await outcomes.succeeded(work, step, claim, first, lead)
        for stray in others:
            await _adopt(work, step, claim, stray, "That one request turned into more than one booking.")
        return True
    proposal = claim.proposal
    if (
        not lookup.conclusive
        or asked_at < claim.deadline + calls.mutation_at(work, proposal.venue, proposal.operation).lag
    ):
        work.log()
        return False
    with work.edit_step(step) as tx:
        tx.append(facts.FoundAbsent(step=step.id))
        gone = (
            f"{work.world.title_of(step.venue)} has no record of my request to {proposal.operation} your {step.label}."
        )
        tx.append(facts.SetBack(step=step.id, operation=proposal.operation, reason=gone))
        showing.show_in(work, tx, step.id, prompted=False)
    return True


async def check_doubts(work: Work, step: Step) -> None:
    """A write found absent may still turn up, perhaps beside the booking made in its place."""
    closed = []
    for doubt in step.doubts:
        lookup = await _look_up(work, step, doubt)
        for stray in lookup.found:
            await _adopt(work, step, doubt.claim, stray, "A booking that I had found no record of has now turned up.")
        if lookup.found or work.now - doubt.claim.at > DOUBT_LIFE:
            closed.append(doubt.claim.key)
    work.log(facts.DoubtsChecked(step=step.id, closed=tuple(closed)))


async def _look_up(work: Work, step: Step, attempt: Attempt) -> Lookup:
    try:
        return await calls.look_up(work, step, attempt)
    except ProviderError:
        return Lookup(conclusive=False)


async def _adopt(work: Work, origin: Step, claim: Claim, booking: Booking, cause: str) -> None:
    """Give a stray booking a plan of its own, so that it is watched, and offer to cancel it."""
    known = (step.booking.reference for step in work.state.open_steps() if step.booking)
    if booking.stage is Stage.FAILED or booking.reference in known:
        return
    proposal = claim.proposal
    with work.edit() as tx:
        step_id = steps.add(work, tx, origin.domain, f"A stray booking from {plan_of(origin.id)}")
        venue, values = proposal.venue, proposal.values
        tx.append(
            facts.Revised(step=step_id, label=origin.label, goal=Goal.PROPOSE, venue=venue, given={}, values=values)
        )
        step = tx.state.plans[plan_of(step_id)].steps[step_id]
        tx.append(facts.Tracked(step=step_id, booking=booking, stale_after=outcomes.stale_after(work, step, booking)))
        over = outcomes.end_if_over(work, tx, step, booking)
        showing.notify(
            work, tx, step, drawing.lines(cause, drawing.progress(step, booking), f"Reference: {booking.reference}")
        )
    if not over and CANCEL in work.world.provider_at(proposal.venue).adapter.mutations:
        await requests.renew(work, work.step(step_id), CANCEL)
        showing.show(work, step_id, "If you don't want it, I can cancel it.", prompted=False)
