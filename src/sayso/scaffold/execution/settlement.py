"""Logs what became of a write or a booking, and tells the user in the same transaction. Nothing here waits."""

from datetime import timedelta

from sayso.core import entries as facts
from sayso.core.lifecycle import State
from sayso.core.plans import Step
from sayso.core.proposal import BOOK, Claim
from sayso.kit import Booking, Failure, Person, Phase, Place, PlaceField, ProviderError, Refusal, Stage
from sayso.reports.calendar import calendar_of
from sayso.resolve.people import is_same_person
from sayso.scaffold.planning import present, transitions
from sayso.scaffold.render import cards, news, profile, steps, tracker
from sayso.scaffold.render.standing import shortcuts
from sayso.scaffold.render.standing.news import ended_with
from sayso.scaffold.render.text import about, lines
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Transaction


def settle(work: UnitOfWork, tx: Transaction, step: Step, claim: Claim, answer: Booking | ProviderError) -> None:
    if isinstance(answer, Booking):
        succeeded(work, tx, step, claim, answer)
        if answer.stage is not Stage.FAILED and not tx.state.has_anything_to_bring_up(tx.now):
            work.end_turn_in(tx)
    elif isinstance(answer, Refusal):
        tx.append(facts.Refused(step=step.id, failure=answer.failure, words=answer.words))
    else:
        lost(work, tx, step, answer)


def succeeded(work: UnitOfWork, tx: Transaction, step: Step, claim: Claim, booking: Booking, lead: str = "") -> None:
    """Log the booking and send its receipt. If it has failed already, the user is told with the next offer."""
    failed, watching, before = booking.stage is Stage.FAILED, stale_after(work, step, booking), tx.state
    tx.append(facts.Succeeded(step=step.id, booking=booking, stale_after=watching, offering=failed))
    if failed:
        return
    end_if_over(work, tx, step, booking)
    booked = tx.state.step(step.id) or step
    receipt = cards.receipt(work.deps, step, booked, claim, booking).but(calendar=calendar_of(booked))
    footer = lines(receipt.footer, *ended_with(before, tx.state))
    if claim.proposal.operation == BOOK:
        footer = lines(footer, _offer_to_remember(tx))
        receipt = receipt.but(actions=tuple(shortcuts.on_a_receipt(work.deps, booked)))
    receipt = receipt.but(tracker=tracker.of_trip(tx.state, booked), footer=footer)
    transitions.ripple(tx, step)
    work.send(tx, about(booked, receipt.but(body=lead)))


def lost(work: UnitOfWork, tx: Transaction, step: Step, error: ProviderError | None) -> None:
    """Log that a write's outcome is unknown. With no error its sender has gone, and the user is not told yet."""
    latest = tx.state.step(step.id)
    if latest is None or latest.state is not State.SENDING:
        return
    if error is None:
        tx.append(facts.Lost(step=step.id, reason="Sayso stopped before it had logged the answer"))
        return
    tx.append(facts.Lost(step=step.id, reason=error.words, pending=error.failure is Failure.PENDING))
    present.notify(work, tx, step, news.answer_lost(work.deps, tx.state.step(step.id) or step, error), urgent=True)


def on_their_word(stage: Stage, summary: str) -> Booking:
    """Make a booking that no provider has told us of."""
    return Booking(reference="unknown", status="vouched", stage=stage, summary=summary)


def self_booked(work: UnitOfWork, tx: Transaction, step: Step, booking: Booking) -> None:
    """Log a booking that the user made themselves, and acknowledge it."""
    tx.append(facts.Vouched(step=step.id, booking=booking, stale_after=None))
    transitions.ripple(tx, step)
    work.send(tx, steps.self_booked(tx.state, tx.state.step(step.id) or step, booking))


def stale_after(work: UnitOfWork, step: Step, booking: Booking) -> timedelta | None:
    """Return how long this reading of a booking stays fresh, or None if its provider cannot be asked again."""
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


def _offer_to_remember(tx: Transaction) -> str:
    """Offer to remember the user's details, once per user. This is plain text, so a yes cannot confirm it."""
    if tx.state.chat.profile.offered or not (unsaved := tx.state.chat.unsaved):
        return ""
    tx.append(facts.MemoryOffered())
    return profile.offer_to_remember(unsaved)


def _move_user(work: UnitOfWork, tx: Transaction, step: Step) -> None:
    """Put the user at a finished journey's destination, unless it was for somebody else."""
    chat, fields = tx.state.chat, work.deps.fields(step.domain)
    people = [item.value for item in step.request.values.values() if isinstance(item.value, Person)]
    if people and not (chat.oneself and is_same_person(people[0], chat.oneself)):
        return
    for name, item in step.request.values.items():
        field = fields.get(name)
        is_destination = isinstance(field, PlaceField) and field.role == "destination"
        if is_destination and isinstance(item.value, Place) and not chat.profile.has_forgotten(item.value):
            tx.append(facts.SessionChanged(session=chat.session.but(location=item.value)))
