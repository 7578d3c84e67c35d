"""What follows a provider's answer: log it, tell the user in the same transaction, and keep a way forward."""

from datetime import timedelta

from sayso.core import entries as facts
from sayso.core.charges import is_direct
from sayso.core.plans import Step
from sayso.core.profile import DETAILS
from sayso.core.proposal import BOOK, Claim
from sayso.core.request import Given, Source
from sayso.kit import Booking, Failure, Payment, Person, Phase, Place, PlaceField, Refusal, Stage
from sayso.reports.calendar import calendar_of
from sayso.resolve.people import is_same_person
from sayso.scaffold.planning import dependents, fallback, ordering, present, revisions, transitions
from sayso.scaffold.planning.profile import memories
from sayso.scaffold.render import cards, steps
from sayso.scaffold.render.providers import blame
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Transaction


async def succeeded(work: UnitOfWork, step: Step, claim: Claim, booking: Booking, lead: str = "") -> None:
    with work.edit_step(step) as tx:
        before, failed, watching = step, booking.stage is Stage.FAILED, stale_after(work, step, booking)
        tx.append(facts.Succeeded(step=step.id, booking=booking, stale_after=watching, offering=failed))
        if not failed:
            end_if_over(work, tx, step, booking)
            step = tx.state.step(step.id) or step
            made = claim.proposal.operation == BOOK
            receipt = cards.receipt(work.deps, step, claim, booking).but(calendar=calendar_of(step))
            footer = steps.lines(
                receipt.footer, steps.plan_standing(tx.state, step), _offer_to_remember(tx) if made else ""
            )
            dependents.ripple(tx, before, step)
            work.send(tx, steps.about(step, receipt.but(body=lead, footer=footer)))
    if failed:
        await offer_another(work, work.step(step.id))
    else:
        await ordering.carry_on(work)


async def refused(work: UnitOfWork, step: Step, claim: Claim, refusal: Refusal) -> None:
    operation = claim.proposal.operation
    with work.edit_step(step) as tx:
        tx.append(facts.Refused(step=step.id, failure=refusal.failure, words=refusal.words))
    cause = f"That didn't go through. {blame(work.deps, step.venue, refusal.words, claim.offer.seller)}"
    await way_forward(work, work.step(step.id), operation, refusal.failure, cause)


async def way_forward(work: UnitOfWork, step: Step, operation: str, failure: Failure, cause: str) -> None:
    """Say why in the provider's words, and offer the next thing to try. It always takes a new confirmation."""
    lead = cause if is_direct(step.request.values) else f"{cause} Nothing was charged."
    if failure in (Failure.PRICE_CHANGED, Failure.EXPIRED):
        await revisions.renew(work, step, operation)
    elif failure is Failure.PAYMENT and operation == BOOK and (other := _other_payment(work, step)):
        await revisions.revise(work, step, other, afresh=True)
    else:
        work.log(transitions.setback(step, operation, failure, cause))
        await fallback.turn_elsewhere(work, work.step(step.id))
        lead = ""
    present.show(work, step.id, lead, prompted=False)


async def offer_another(work: UnitOfWork, step: Step) -> None:
    """Give the news that a step holds, in one message with its fresh card. Whoever comes second says nothing."""
    if not await fallback.turn_elsewhere(work, step):
        await revisions.renew(work, work.step(step.id), BOOK)
    with work.edit() as tx:
        if (latest := tx.state.step(step.id)) and latest.follow_up.news:
            present.show_in(work, tx, step.id, prompted=False)


def _offer_to_remember(tx: Transaction) -> str:
    """Made once ever. It is no card, so a yes does not answer it."""
    unsaved = [] if tx.state.chat.profile.offered else memories.from_the_session(tx.state)
    if not unsaved:
        return ""
    tx.append(facts.MemoryOffered())
    *others, last = (it.label.lower() for it in unsaved)
    listed = " and ".join(filter(None, (", ".join(others), last)))
    return f'Say "remember that" and I\'ll keep {listed} for next time.'


def stale_after(work: UnitOfWork, step: Step, booking: Booking) -> timedelta | None:
    return phase_of(work, step, booking).stale_after if work.deps.provider_at(step.venue).adapter.track else None


def phase_of(work: UnitOfWork, step: Step, booking: Booking) -> Phase:
    return work.deps.provider_at(step.venue).adapter.phases.get(booking.status, Phase())


def end_if_over(work: UnitOfWork, tx: Transaction, step: Step, booking: Booking) -> bool:
    if booking.stage is Stage.CANCELLED:
        tx.append(facts.Ended(step=step.id, state="cancelled", reason=booking.summary))
    elif booking.stage is Stage.COMPLETED:
        tx.append(facts.Ended(step=step.id, state="completed", reason=booking.summary))
        _move_user(work, tx, step)
    return booking.stage in (Stage.CANCELLED, Stage.COMPLETED)


def _move_user(work: UnitOfWork, tx: Transaction, step: Step) -> None:
    """They are now at its destination, unless it was for somebody else."""
    session, fields = tx.state.chat.session, work.deps.fields(step.domain)
    people = [item.value for item in step.request.values.values() if isinstance(item.value, Person)]
    profile = tx.state.chat.profile
    oneself = session.person or profile.recall(DETAILS, Person)
    if people and not (oneself and is_same_person(people[0], oneself)):
        return
    for name, item in step.request.values.items():
        field = fields.get(name)
        if isinstance(field, PlaceField) and field.role == "destination" and isinstance(item.value, Place):
            if profile.has_forgotten(item.value):
                return
            tx.append(facts.SessionChanged(session=session.but(location=item.value)))


def _other_payment(work: UnitOfWork, step: Step) -> dict[str, Given]:
    payments = work.deps.provider_at(step.venue).payments(work.user)
    untried = [payment for payment in payments if payment.id not in step.history.declined_payments]
    fields = [name for name, item in step.request.values.items() if isinstance(item.value, Payment)]
    return {name: Given(value=untried[0], source=Source.ASSUMED) for name in fields if untried}
