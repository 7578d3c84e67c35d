"""What to offer the user once a write is settled. Whatever it is takes a new confirmation."""

from sayso.core.charges import is_direct
from sayso.core.plans import Step
from sayso.core.proposal import BOOK
from sayso.core.request import Given, Source
from sayso.kit import Booking, Failure, Payment, Stage
from sayso.scaffold.planning import fallback, ordering, present, revisions
from sayso.scaffold.render import news
from sayso.scaffold.unit_of_work import UnitOfWork


async def after_booking(work: UnitOfWork, step: Step, booking: Booking) -> None:
    """Offer another if the booking has failed, and otherwise bring up whatever was waiting behind it."""
    if booking.stage is Stage.FAILED:
        await offer_another(work, work.step(step.id))
    else:
        work.has_booked |= not step.is_a_tool_call
        await ordering.carry_on(work, after=step)


async def after_refusal(work: UnitOfWork, step: Step, operation: str, failure: Failure, cause: str) -> None:
    """Say why in the provider's words, and offer the next thing to try."""
    lead = cause if is_direct(step.request.values) else news.uncharged(cause)
    if failure in (Failure.PRICE_CHANGED, Failure.EXPIRED):
        await revisions.renew(work, step, operation)
    elif failure is Failure.PAYMENT and operation == BOOK and (other := _other_payment(work, step)):
        await revisions.revise(work, step, other, afresh=True)
    else:
        await work.log(step.set_back(operation, failure, cause))
        await fallback.turn_elsewhere(work, work.step(step.id))
        lead = ""
    await present.volunteer(work, step.id, lead)


async def offer_another(work: UnitOfWork, step: Step) -> None:
    """Give the news that a step holds, in one message with its fresh card. Whoever comes second says nothing."""
    if not await fallback.turn_elsewhere(work, step):
        await revisions.renew(work, work.step(step.id), BOOK)
    await work.edit(present.show_if_untold, step.id)


def _other_payment(work: UnitOfWork, step: Step) -> dict[str, Given]:
    payments = work.deps.provider_at(step.venue).payments(work.user)
    untried = [payment for payment in payments if payment.id not in step.history.declined_payments]
    fields = [name for name, item in step.request.values.items() if isinstance(item.value, Payment)]
    return {name: Given(value=untried[0], source=Source.ASSUMED) for name in fields if untried}
