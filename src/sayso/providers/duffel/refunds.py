"""What cancelling gives back, for flights and stays alike."""

from decimal import Decimal

from sayso.kit import Money, Offer, Price, Refund, Term

TO_THE_BALANCE = "in cash, to the Duffel balance that paid"


def offer_to_cancel(paid: Money, refund: Refund) -> Offer:
    """It costs nothing more, but says plainly what is lost."""
    back = refund.amount
    comparable = back is not None and back.currency == paid.currency
    lost = Money.of(max(paid.amount - back.amount, Decimal()), paid.currency) if comparable and back else None
    terms = (Term(label="Booking total", text=str(paid)), Term(label="You lose", text=str(lost or "unknown")))
    return Offer(
        key="cancel", title="Cancel", price=Price.exactly(Money.of(0, paid.currency)), refund=refund, terms=terms
    )
