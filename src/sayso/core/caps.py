"""Which caps apply to an offer, and how it stands against each. What cannot be worked out counts as over."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from typing import Literal

from sayso.core import costs
from sayso.core.charges import is_direct
from sayso.core.conversation import Conversation
from sayso.core.plans import ELSEWHERE, Step
from sayso.core.proposal import CANCEL
from sayso.core.rules import LIMIT, Cap
from sayso.core.spending import CapCheck, Charge, Clock, Rates, since
from sayso.kit import Mode, Money, Offer


@dataclass(frozen=True)
class Budget:
    """What an offer is checked against."""

    caps: Sequence[Cap] = ()
    charges: Sequence[Charge] = ()
    """All that the user has been charged since `counted_from`."""
    rates: Rates | None = None


@dataclass(frozen=True, kw_only=True)
class CapReading:
    """One offer against one cap."""

    cap: Cap
    over: bool
    price: Money | None
    due_later: Money | Literal["unknown"] | None
    spent: Money | None
    """What counts toward the cap without this offer. None if that cannot be worked out."""
    total: Money | None
    factors: dict[str, Decimal | None]
    """The exchange rate from each other currency involved, if there is one."""
    rates: Rates | None

    @property
    def hard(self) -> bool:
        """Say whether it is the operator's limit, which no confirmation can pass."""
        return self.cap.id == LIMIT


def applying(chat: Conversation, step: Step, default_limit: Cap | None, now: datetime) -> list[Cap]:
    """List the user's caps that cover this step now, and then the operator's limit."""
    is_live = step.venue is not None and step.venue.mode is Mode.LIVE
    limit = limit_for(chat, default_limit if is_live else None)
    caps = [*chat.profile.of_kind(Cap, step.domain), *filter(None, [limit])]
    begun = (cap for cap in caps if cap.covers(step.domain) and (cap.starts or now) <= now)
    return [cap for cap in begun if not (cap.until and cap.until <= now)]


def limit_for(chat: Conversation, default: Cap | None) -> Cap | None:
    """Return the operator's limit. An invited user has the default one, until the operator sets or lifts theirs."""
    return default if chat.welcome and not chat.profile.limit_set else chat.profile.limit


def counted_from(caps: Iterable[Cap], chat: Conversation, now: datetime) -> datetime | None:
    """Return when the longest of these caps' periods began, or None if each is for one booking."""
    starts = (since(cap, Clock(now, chat.zone_of(cap), chat.session_began or now)) for cap in caps)
    return min(filter(None, starts), default=None)


def readings(
    budget: Budget, chat: Conversation, step: Step, operation: str, offer: Offer, now: datetime
) -> list[CapReading]:
    """Check an offer against each cap. None holds up cancelling, or anything that is wholly free."""
    price = costs.highest_price(offer)
    costs_nothing_now = price is not None and not price.amount
    if operation == CANCEL or (costs_nothing_now and not offer.due_later):
        return []
    found = []
    for cap in budget.caps:
        earlier, counted = _counted_so_far(cap, budget, chat, step, now), price
        # Sayso pays nothing of what the user pays directly, so the limit lets that go unpriced.
        if cap.id == LIMIT and price is None and is_direct(step.request.values) and not step.is_a_tool_call:
            if not isinstance(offer.due_later, Money):
                continue
            counted = Money.of(0, cap.amount.currency)
        reading = check(cap, counted, offer.due_later, earlier, budget.rates)
        adds_only_an_unknown_sum = costs_nothing_now and offer.due_later == "unknown"  # which bars nothing
        found.append(replace(reading, over=False) if adds_only_an_unknown_sum else reading)
    return found


def check(
    cap: Cap,
    price: Money | None,
    due_later: Money | Literal["unknown"] | None,
    earlier: Sequence[Charge],
    rates: Rates | None,
) -> CapReading:
    """Check a price, and any known sum due later, against a cap. `earlier` is what already counts toward it."""
    currency = cap.amount.currency
    amounts = [charge.amount for charge in earlier] + [charge.due_later for charge in earlier if charge.due_later]
    owed = [price, due_later] if isinstance(due_later, Money) else [price]
    foreign = sorted({amount.currency for amount in (*owed, *amounts) if amount and amount.currency != currency})
    factors = {old: rates.between(old, currency) if rates else None for old in foreign}
    spent, total = _sum(amounts, factors, currency), _sum([*owed, *amounts], factors, currency)
    over = total is None or not total.within(cap.amount)
    return CapReading(
        cap=cap, over=over, price=price, due_later=due_later, spent=spent, total=total, factors=factors, rates=rates
    )


def unacknowledged(shown: Iterable[CapCheck], now: Iterable[CapReading]) -> bool:
    """Say whether a cap would now be passed in a way that the card did not show."""
    seen = {check.cap: check.spent for check in shown if check.over and not check.hard}

    def was_shown(reading: CapReading) -> bool:
        if reading.cap.id not in seen or reading.hard:
            return False
        then = seen[reading.cap.id]
        return reading.spent == then or bool(reading.spent and then and reading.spent.within(then))

    return any(reading.over and not was_shown(reading) for reading in now)


def toward(cap: Cap, charges: Iterable[Charge]) -> list[Charge]:
    """List the charges that a cap covers, as it counts them.

    None covers what was booked elsewhere, so no word on its cost can move one. The operator's limit takes an unknown
    sum that the user pays directly as nothing, or that one sum would bar every later booking.
    """
    covered = [it for it in charges if cap.covers(it.domain) and it.domain != ELSEWHERE.domain]
    zero = Money.of(0, cap.amount.currency)
    return [it.but(amount=zero) if cap.id == LIMIT and it.direct and not it.amount else it for it in covered]


def _counted_so_far(cap: Cap, budget: Budget, chat: Conversation, step: Step, now: datetime) -> list[Charge]:
    """List the charges that count toward a cap. Real money and play money are counted apart."""
    if start := counted_from([cap], chat, now):
        charges = [charge for charge in budget.charges if charge.at >= start]
    else:
        charges = [charge for charge in step.purchase.charges if not charge.final]
    is_real = step.venue is None or step.venue.mode is Mode.LIVE
    return [charge for charge in toward(cap, charges) if (charge.mode is Mode.LIVE) == is_real]


def _sum(amounts: Sequence[Money | None], factors: dict[str, Decimal | None], currency: str) -> Money | None:
    total = Decimal()
    for amount in amounts:
        if amount is None or (factor := factors.get(amount.currency, Decimal(1))) is None:
            return None
        total += amount.amount * factor
    return Money.of(total, currency)
