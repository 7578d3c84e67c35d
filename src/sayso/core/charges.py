"""Updates a step's charges as things happen to its booking."""

from collections.abc import Mapping

from sayso.core import costs
from sayso.core.proposal import CANCEL, Claim
from sayso.core.request import Resolved
from sayso.core.spending import Charge
from sayso.kit import Booking, Money, Payment, Price, Stage

Charges = tuple[Charge, ...]


def claimed(charges: Charges, claim: Claim) -> Charges:
    """Add the charge for a claim. A price range counts at its upper end."""
    venue, amount = claim.proposal.venue, costs.highest_price(claim.offer)
    charge = Charge(key=claim.key, at=claim.at, domain=venue.domain, mode=venue.mode, amount=amount)
    due_later = claim.offer.due_later if isinstance(claim.offer.due_later, Money) else None
    return (*charges, charge.but(due_later=due_later, direct=is_direct(claim.proposal.values)))


def is_direct(values: Mapping[str, Resolved]) -> bool:
    """Say whether the user pays the business themselves, so that Sayso moves no money."""
    return not any(isinstance(item.value, Payment) for item in values.values())


def is_unexpected(charged: Money | None, agreed: Price | None) -> bool:
    """Say whether a charge is outside the price that was agreed, where both are known."""
    return bool(charged and agreed and not (agreed.low.within(charged) and charged.within(agreed.high)))


def came_to_nothing(charges: Charges, claim: Claim) -> Charges:
    """Remove the charge for a claim whose write did not take effect."""
    return tuple(charge for charge in charges if charge.key != claim.key)


def succeeded(charges: Charges, claim: Claim) -> Charges:
    """Update the charges after a write succeeded, allowing for any refund or cancellation.

    Only money that comes back reduces spending. Credit does not, and nor does a refund of unknown size.
    """
    refund, first = claim.offer.refund, next((charge for charge in charges if not charge.final), None)
    if refund is None:
        # Where nothing is refunded because nothing was paid ahead, the fee is all that it cost.
        cancelled = claim.proposal.operation == CANCEL
        return tuple(charge for charge in charges if charge.final or charge.key == claim.key or not cancelled)
    if not (refund.cash and refund.amount and first):
        return charges
    back = refund.amount.but(amount=-refund.amount.amount)
    return (*charges, first.but(key=f"{claim.key} refund", amount=back, due_later=None))


def as_booked(charges: Charges, booking: Booking) -> Charges:
    """Settle the charges once a booking has ended. The provider's final charge replaces what we had counted."""
    settled, current = [c for c in charges if c.final], [c for c in charges if not c.final]
    if booking.stage not in (Stage.COMPLETED, Stage.CANCELLED, Stage.FAILED) or not current:
        return charges
    if booking.stage is not Stage.COMPLETED:  # nothing more is owed for what did not take place
        current = [charge.but(due_later=None) for charge in current]
    if booking.charged:
        due_later = next((charge.due_later for charge in reversed(current) if charge.due_later), None)
        return (*settled, current[0].but(amount=booking.charged, due_later=due_later, final=True))
    never_paid = booking.stage is Stage.CANCELLED and all(it.direct and it.amount is None for it in current)
    return tuple(settled) if booking.stage is Stage.FAILED or never_paid else (*settled, *current)
