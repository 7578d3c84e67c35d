"""A fresh reading of a booking: logged if it is news, and only then told, as the adapter and the user would have it."""

from sayso.core import entries as facts
from sayso.core.plans import Step
from sayso.core.rules import Notices
from sayso.core.schedule import LAPSE
from sayso.kit import Booking, Disposition, Money, Phase, ProviderError, Stage
from sayso.scaffold.adapter_calls import operations
from sayso.scaffold.execution import settlement
from sayso.scaffold.planning import dependents, present, transitions
from sayso.scaffold.render import steps
from sayso.scaffold.render.providers import whom
from sayso.scaffold.unit_of_work import UnitOfWork

_ENDED = (Stage.COMPLETED, Stage.CANCELLED, Stage.FAILED)


async def tracked(work: UnitOfWork, step: Step, booking: Booking) -> None:
    with work.edit_step(step) as tx:
        latest = tx.state.step(step.id)
        if latest is None or latest.booking is None or latest.booking != step.booking:
            return  # a later reading got here first
        if was_silent := bool(latest.tracking.silence):
            tx.append(facts.HeardAgain(step=step.id))
        phase = _event(work, step, latest.booking, booking)
        disposition = _disposition(work, step, phase)
        superseded = booking.stage is Stage.FAILED and tx.state.successor_of(step) is not None
        replacing = booking.stage is Stage.FAILED and disposition is Disposition.OFFER and not superseded
        if phase:
            if booking.stage in _ENDED:
                transitions.void(tx, step.id, "the booking had ended")
            watching = settlement.stale_after(work, step, booking)
            tx.append(facts.Tracked(step=step.id, booking=booking, stale_after=watching, offering=replacing))
            settlement.end_if_over(work, tx, step, booking)
            dependents.ripple(tx, latest, tx.state.step(step.id) or latest, " A delay can shrink again, so leave room.")
        if superseded:
            transitions.drop(tx, step, "another had already been booked in its place")
        unexpected = booking.stage is Stage.COMPLETED and _is_unexpected(step, booking.charged)
        if not replacing and (was_silent or unexpected or disposition is not Disposition.SILENT):
            back = f"{whom(work.deps, step)} is answering again." * was_silent
            text = steps.lines(back, steps.progress(step, booking), _charge_line(step, booking))
            offering = disposition is Disposition.OFFER and booking.stage not in _ENDED and not step.attempt
            if offering:
                work.send(tx, steps.next_steps(work.deps, step, booking, text), prompted=False)
            else:
                is_off = booking.stage in (Stage.CANCELLED, Stage.FAILED)
                present.notify(work, tx, step, text, urgent=is_off or bool(phase and phase.urgent))
    if replacing:
        await settlement.offer_another(work, work.step(step.id))


async def fetch_charge(work: UnitOfWork, step: Step) -> None:
    """For a booking that ended before its provider could say what it cost."""
    try:
        booking = await operations.track(work, step)
    except ProviderError:
        booking = None
    charged = booking.charged if booking else None
    if charged is None and work.now - step.moved_at < LAPSE:
        return
    with work.edit_step(step) as tx:
        if (latest := tx.state.step(step.id)) and latest.awaits_charge:
            tx.append(facts.Charged(step=step.id, amount=charged))
            if booking and charged and booking.stage is Stage.COMPLETED and _is_unexpected(step, charged):
                present.notify(work, tx, step, f"Your {step.label}. {_charge_line(step, booking)}")


def _event(work: UnitOfWork, step: Step, old: Booking, new: Booking) -> Phase | None:
    if any(
        getattr(old, part) != getattr(new, part) for part in ("status", "details", "starts_at", "over_at", "itinerary")
    ):
        return settlement.phase_of(work, step, new)
    return work.deps.provider_at(step.venue).adapter.progress if old.progress != new.progress else None


def _disposition(work: UnitOfWork, step: Step, phase: Phase | None) -> Disposition:
    if phase is None:
        return Disposition.SILENT
    wishes = work.state.chat.profile.of_kind(Notices, step.domain)
    return next((wish.disposition for wish in wishes if wish.event == phase.event), phase.disposition)


def _is_unexpected(step: Step, charged: Money | None) -> bool:
    agreed = step.purchase.offer.price if step.purchase.offer else None
    return bool(charged and agreed and not (agreed.low.within(charged) and charged.within(agreed.high)))


def _charge_line(step: Step, booking: Booking) -> str:
    charged, agreed = booking.charged, step.purchase.offer.price if step.purchase.offer else None
    if charged is None:
        return ""
    if not (agreed and booking.stage is Stage.COMPLETED and _is_unexpected(step, charged)):
        return f"Charged: {charged}"
    if charged.currency != agreed.high.currency:
        return f"Charged: {charged}, though it was booked at {agreed}"
    over = not charged.within(agreed.high)
    gap = charged.but(amount=charged.amount - agreed.high.amount if over else agreed.low.amount - charged.amount)
    return f"Charged: {charged}, which is {gap} {'more' if over else 'less'} than the {agreed} it was booked at"
