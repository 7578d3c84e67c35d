"""What cancelling gives back, for flights and stays alike."""

from sayso.kit import Money, Offer, Price, Refund, Term

TO_THE_BALANCE = "in cash, to the Duffel balance that paid"


def offer_to_cancel(currency: str, refund: Refund, *, notes: tuple[Term, ...]) -> Offer:
    """Make the offer to cancel, which costs nothing more than what has been paid."""
    return Offer(key="cancel", title="Cancel", price=Price.exactly(Money.of(0, currency)), refund=refund, notes=notes)
