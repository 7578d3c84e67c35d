"""A fresh reading of a booking: logged if it is news, and only then told, as the adapter and the user would have it."""

from contextlib import suppress

from sayso.core import entries as facts
from sayso.core.charges import is_unexpected
from sayso.core.plans import Step
from sayso.core.rules import Notices
from sayso.core.schedule import LAPSE
from sayso.kit import Booking, Disposition, Phase, ProviderError, Stage
from sayso.scaffold.adapter_calls import operations
from sayso.scaffold.execution import next_steps, settlement
from sayso.scaffold.planning import present, transitions
from sayso.scaffold.render import news, steps
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Transaction

_OFF = (Stage.CANCELLED, Stage.FAILED)
_ENDED = (Stage.COMPLETED, *_OFF)
_PARTS_THAT_ARE_NEWS = ("status", "details", "starts_at", "over_at", "itinerary")


async def tracked(work: UnitOfWork, step: Step, booking: Booking) -> None:
    if await work.edit_step(_log_reading, step, booking):
        await next_steps.offer_another(work, work.step(step.id))


async def fetch_charge(work: UnitOfWork, step: Step) -> None:
    """Ask what a booking cost, where it ended before its provider could say."""
    booking = None
    with suppress(ProviderError):
        booking = await operations.track(work, step)
    if (booking and booking.charged) or work.now - step.moved_at >= LAPSE:
        await work.edit_step(_log_charge, step, booking)


def _log_reading(work: UnitOfWork, tx: Transaction, step: Step, booking: Booking) -> bool:
    """Log and tell what is new, and say whether the user is owed an offer in place of a failed booking."""
    latest = tx.state.step(step.id)
    if latest is None or latest.booking is None or latest.booking != step.booking:
        return False  # a later reading got here first
    if was_silent := bool(latest.tracking.silence):
        tx.append(facts.HeardAgain(step=step.id))
    phase = _new_phase(work, step, latest.booking, booking)
    disposition = _disposition(tx, step, phase)
    superseded = booking.stage is Stage.FAILED and tx.state.successor_of(step) is not None
    replacing = booking.stage is Stage.FAILED and disposition is Disposition.OFFER and not superseded
    if phase:
        if booking.stage in _ENDED:
            transitions.void(tx, step.id, "the booking had ended")
        watching = settlement.stale_after(work, step, booking)
        tx.append(facts.Tracked(step=step.id, booking=booking, stale_after=watching, offering=replacing))
        settlement.end_if_over(work, tx, step, booking)
        transitions.ripple(tx, latest, may_move_back=True)
    if superseded:
        transitions.drop(tx, step, "another had already been booked in its place")
    if not replacing and (was_silent or _cost_otherwise(step, booking) or disposition is not Disposition.SILENT):
        text = news.tracked(work.deps, step, booking, was_silent=was_silent)
        if disposition is Disposition.OFFER and booking.stage not in _ENDED and not step.attempt:
            work.send(tx, steps.next_steps(work.deps, step, booking, text), prompted=False)
        else:
            present.notify(work, tx, step, text, urgent=booking.stage in _OFF or bool(phase and phase.urgent))
    return replacing


def _log_charge(work: UnitOfWork, tx: Transaction, step: Step, booking: Booking | None) -> None:
    if (latest := tx.state.step(step.id)) and latest.awaits_charge:
        tx.append(facts.Charged(step=step.id, amount=booking.charged if booking else None))
        if booking and _cost_otherwise(step, booking):
            present.notify(work, tx, step, news.charged(step, booking))


def _new_phase(work: UnitOfWork, step: Step, old: Booking, new: Booking) -> Phase | None:
    if any(getattr(old, part) != getattr(new, part) for part in _PARTS_THAT_ARE_NEWS):
        return settlement.phase_of(work, step, new)
    return work.deps.provider_at(step.venue).adapter.progress if old.progress != new.progress else None


def _disposition(tx: Transaction, step: Step, phase: Phase | None) -> Disposition:
    if phase is None:
        return Disposition.SILENT
    wishes = tx.state.chat.profile.of_kind(Notices, step.domain)
    return next((wish.disposition for wish in wishes if wish.event == phase.event), phase.disposition)


def _cost_otherwise(step: Step, booking: Booking) -> bool:
    return booking.stage is Stage.COMPLETED and is_unexpected(booking.charged, step.agreed_price)
