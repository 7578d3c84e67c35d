"""What bookings have really cost: paid, refunded, lost and still due. It all comes from their charges."""

from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple, Self

from sayso.core.lifecycle import State
from sayso.core.plans import Step
from sayso.kit import Money, Offer


class Sum(NamedTuple):
    """Amounts added up, with currencies kept apart. It is false if it comes to nothing."""

    amounts: tuple[Money, ...] = ()
    has_unknown: bool = False

    @classmethod
    def of(cls, amounts: Iterable[Money | None]) -> Self:
        """Add up amounts, of which None is an unknown one."""
        listed, sums = list(amounts), dict[str, Decimal]()
        for it in filter(None, listed):
            sums[it.currency] = sums.get(it.currency, Decimal()) + it.amount
        return cls(tuple(Money.of(amount, currency) for currency, amount in sums.items()), None in listed)

    @property
    def money(self) -> Money | None:
        """Return it as one amount, if it is known and in one currency."""
        return self.amounts[0] if len(self.amounts) == 1 and not self.has_unknown else None

    def plus(self, other: "Sum") -> "Sum":
        return Sum.of((*self.amounts, *other.amounts))._replace(has_unknown=self.has_unknown or other.has_unknown)

    def minus(self, other: "Sum") -> "Sum":
        return self.plus(other._replace(amounts=tuple(it.but(amount=-it.amount) for it in other.amounts)))

    def __bool__(self) -> bool:
        return self.has_unknown or any(it.amount for it in self.amounts)

    def __str__(self) -> str:
        known = [str(it) for it in self.amounts if it.amount]
        return " plus ".join([*known, *(["an unknown amount"] if self.has_unknown else ())]) or "nothing"


class Cost(NamedTuple):
    """For what was cancelled, `paid` is `refunded`, `credit` and `lost` together."""

    paid: Sum
    refunded: Sum
    credit: Sum
    lost: Sum
    due: Sum
    """Still to be paid."""
    total: Sum
    """What is paid and due, less what was refunded."""


class _Amounts(NamedTuple):
    paid: list[Money | None]
    refunded: list[Money | None]
    credit: list[Money | None]
    due: list[Money | None]
    is_off: bool


def highest_price(offer: Offer) -> Money | None:
    return offer.price.high if offer.price else None


def all_in(offer: Offer) -> Sum:
    """Return an offer's highest price, with all that is due later."""
    later = [] if offer.due_later is None else [offer.due_later if isinstance(offer.due_later, Money) else None]
    return Sum.of([highest_price(offer), *later])


def of_steps(steps: Iterable[Step]) -> Cost:
    return _added([_so_far(step) for step in steps])


def if_cancelled(cancellations: Iterable[tuple[Step, Offer]]) -> Cost:
    """Return what these steps will have cost, if each is cancelled on the terms of its offer."""
    return _added([_after_cancelling(step, offer) for step, offer in cancellations])


def _so_far(step: Step) -> _Amounts:
    purchase, is_off = step.purchase, not (step.stands or step.attempt)
    found, is_ahead = _Amounts([], [], [], [], is_off), not is_off and step.state is not State.COMPLETED
    for charge in purchase.charges:
        if charge.amount and charge.amount.amount < 0:
            found.refunded.append(_negative(charge.amount))
        else:
            is_paid_later = charge.direct or bool(purchase.offer and purchase.offer.charged_after)
            (found.due if is_paid_later and is_ahead and not charge.final else found.paid).append(charge.amount)
        if charge.due_later:
            (found.due if is_ahead else found.paid).append(charge.due_later)
    if is_ahead and purchase.offer and purchase.offer.due_later == "unknown":
        found.due.append(None)
    if purchase.cancellation and (refund := purchase.cancellation.refund) and not (refund.cash and refund.amount):
        (found.refunded if refund.cash else found.credit).append(refund.amount)
    elif is_off and step.booking and not (purchase.cancellation or step.booking.charged) and Sum.of(found.paid):
        found.refunded.append(None)  # it was cancelled elsewhere, so we were not told what comes back
    return found


def _after_cancelling(step: Step, offer: Offer) -> _Amounts:
    fee, before = highest_price(offer), _so_far(step)
    if offer.refund is None:  # nothing was paid ahead
        return _Amounts([fee], [], [], [], is_off=True)
    (before.refunded if offer.refund.cash else before.credit).append(offer.refund.amount)
    return _Amounts([*before.paid, fee], before.refunded, before.credit, [], is_off=True)


def _added(each: list[_Amounts]) -> Cost:
    paid, due = [amount for it in each for amount in it.paid], [amount for it in each for amount in it.due]
    refunded = [amount for it in each for amount in it.refunded]
    credit = [amount for it in each for amount in it.credit]
    lost = (amount for it in each if it.is_off for amount in (*it.paid, *map(_negative, (*it.refunded, *it.credit))))
    total = (*paid, *due, *map(_negative, refunded))
    return Cost(Sum.of(paid), Sum.of(refunded), Sum.of(credit), _as_a_loss(Sum.of(lost)), Sum.of(due), Sum.of(total))


def _as_a_loss(net: Sum) -> Sum:
    """Return a net sum as a loss. That is unknown if any of what comes back is, or is in another currency."""
    is_unclear = net.has_unknown or any(it.amount < 0 for it in net.amounts)
    return Sum(has_unknown=True) if is_unclear else net


def _negative(amount: Money | None) -> Money | None:
    return amount and amount.but(amount=-amount.amount)
