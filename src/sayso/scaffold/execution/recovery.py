"""After a lost answer: never send again, but look until the provider's own records say what happened."""

from datetime import timedelta

from sayso.core import entries as facts
from sayso.core.messages import plan_of
from sayso.core.plans import Attempt, Step
from sayso.core.proposal import BOOK, CANCEL, Claim, Proposal
from sayso.core.request import Goal
from sayso.core.schedule import DOUBT_LIFE
from sayso.kit import Booking, Lookup, ProviderError, Stage
from sayso.scaffold.adapter_calls import operations
from sayso.scaffold.execution import next_steps, settlement, tracking
from sayso.scaffold.planning import present, revisions, transitions
from sayso.scaffold.render import news, steps
from sayso.scaffold.render.news import Remark
from sayso.scaffold.render.text import lines
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Transaction


async def resume(work: UnitOfWork, step: Step) -> None:
    """Take up a write whose sender has gone. Look before speaking, so that the user is usually told just once."""
    await work.edit_step(settlement.lost, step, None)
    if not await reconcile(work, work.step(step.id)):
        await work.edit_step(present.notify, step, news.answer_lost(work.deps, step, None), urgent=True)


async def reconcile(work: UnitOfWork, step: Step) -> bool:
    """Look for the step's lost write, and say whether there was anything to tell the user."""
    if (attempt := step.attempt) is None:
        return True
    claim, asked_at = attempt.claim, work.now
    lookup = await _look_up(work, step, attempt)
    if lookup.found:
        first, *others = lookup.found
        lead = news.found(work.deps, step, guessed=lookup.guessed)
        await work.edit_step(settlement.succeeded, step, claim, first, lead)
        await next_steps.after_booking(work, step, first)
        for stray in others:
            await _adopt(work, step, claim, stray, Remark.MADE_TWICE)
        return True
    if lookup.current and await _carry_on_watching(work, step, lookup.current):
        return True
    overdue = step.is_a_tool_call or asked_at >= claim.deadline + _lag(work, claim.proposal)
    if overdue and lookup.conclusive:
        await work.edit_step(give_up, step, news.no_record(work.deps, step, claim.proposal.operation))
    elif overdue and not attempt.referred:
        await work.edit_step(present.log_and_show, step, facts.Referred(step=step.id))
    else:
        await work.log()
        return False
    return True


def give_up(work: UnitOfWork, tx: Transaction, step: Step, cause: str, *, users_word: bool = False) -> None:
    """Take it that a lost write came to nothing. `check_doubts` goes on looking for a while."""
    operation = step.attempt.claim.proposal.operation if step.attempt else step.search.operation
    tx.append(facts.FoundAbsent(step=step.id, users_word=users_word))
    present.log_and_show(work, tx, step, facts.SetBack(step=step.id, operation=operation, reason=cause))


async def take_late_answer(work: UnitOfWork, claim: Claim, booking: Booking) -> None:
    """Act on a write's own answer that came after its claim had been settled without it."""
    step = await work.any_step(claim.proposal.step)
    is_open = not (step.ending or step.attempt)
    if claim.proposal.operation != BOOK:
        if is_open and step.booking and step.booking.reference == claim.proposal.reference:
            await tracking.tracked(work, step, booking)
    elif is_open and step.purchase.users_word and step.history.spent[-1] == claim.proposal.id:
        await tracking.tracked(work, step, booking)
    elif any(doubt.claim.key == claim.key for doubt in step.history.doubts):
        await _adopt(work, step, claim, booking, Remark.ANSWERED_LATE)
        failed = (booking.reference,) if booking.stage is Stage.FAILED else ()
        await work.log(facts.DoubtsChecked(step=step.id, closed=(claim.key,), fell_through=failed))


async def check_doubts(work: UnitOfWork, step: Step) -> None:
    """Look again for writes that were found absent. One may still turn up, beside the booking made in its place."""
    closed, failed = list[str](), list[str]()
    for doubt in step.history.doubts:
        lookup = await _look_up(work, step, doubt)
        for stray in lookup.found:
            await _adopt(work, step, doubt.claim, stray, Remark.TURNED_UP)
        failed += (stray.reference for stray in lookup.found if stray.stage is Stage.FAILED)
        if lookup.found or work.now - doubt.claim.at > DOUBT_LIFE:
            closed.append(doubt.claim.key)
    await work.log(facts.DoubtsChecked(step=step.id, closed=tuple(closed), fell_through=tuple(failed)))


def _lag(work: UnitOfWork, proposal: Proposal) -> timedelta:
    """Return how long a write may take to show. If the provider is no longer set up, there is nothing to wait for."""
    try:
        return operations.mutation_at(work, proposal.venue, proposal.operation).lag
    except ProviderError:
        return timedelta()


async def _carry_on_watching(work: UnitOfWork, step: Step, booking: Booking) -> bool:
    """Follow a booking while a write to it is in doubt, and say whether it has ended, which settles the doubt."""
    if over := booking.stage in (Stage.COMPLETED, Stage.FAILED):
        await work.log_step(step, facts.FoundAbsent(step=step.id))
    await tracking.tracked(work, work.step(step.id), booking)
    return over


async def _look_up(work: UnitOfWork, step: Step, attempt: Attempt) -> Lookup:
    try:
        lookup = await operations.look_up(work, step, attempt)
    except ProviderError:
        return Lookup(conclusive=False)
    if not lookup.guessed:
        return lookup
    # A likeness counts only if it is the only one, and is not a booking that we already follow.
    found = tuple(booking for booking in lookup.found if not work.state.follows(booking))
    return lookup.but(found=found if len(found) == 1 else (), conclusive=lookup.conclusive and not found)


async def _adopt(work: UnitOfWork, origin: Step, claim: Claim, booking: Booking, cause: Remark) -> None:
    """Watch a stray booking, and offer to cancel it unless it is still wanted."""
    if booking.stage is Stage.FAILED or work.state.follows(booking):
        return
    unwanted = await work.edit(_log_stray, origin, claim, booking, cause)
    if unwanted and CANCEL in work.deps.provider_at(claim.proposal.venue).adapter.mutations:
        await revisions.renew(work, work.step(unwanted), CANCEL)
        await present.volunteer(work, unwanted, Remark.MAY_CANCEL.value)


def _log_stray(
    work: UnitOfWork, tx: Transaction, origin: Step, claim: Claim, booking: Booking, cause: Remark
) -> str | None:
    """Give a stray booking to its own step if that still wants it. If not, return a new step's id while it stands."""
    venue, values, step = claim.proposal.venue, claim.proposal.values, tx.state.step(origin.id)
    if wanted := bool(step and step.unbooked and step.request.values == values):
        step_id = origin.id
        transitions.void(tx, step_id, "the earlier booking turned up")
    else:
        step_id = transitions.add(work, tx, origin.domain, news.stray_from(origin))
        request = facts.Revised(
            step=step_id, label=origin.label, goal=Goal.PROPOSE, venue=venue, given={}, values=values
        )
        tx.append(request)
    step = tx.state.plans[plan_of(step_id)].steps[step_id]
    source = claim.but(key=f"{claim.key} {step_id}")  # a second booking from one claim needs a charge of its own
    watching = settlement.stale_after(work, step, booking)
    tx.append(facts.Tracked(step=step_id, booking=booking, stale_after=watching, claim=source))
    over = settlement.end_if_over(work, tx, step, booking)
    transitions.ripple(tx, step)
    advice = Remark.NO_NEED_TO_BOOK.value if wanted else ""
    present.notify(work, tx, step, lines(cause.value, steps.status(step, booking).text, advice), urgent=True)
    return None if over or wanted else step_id
