"""What cancelling costs. Uber offers no preview, so it is worked out from the policy in the estimate."""

from datetime import datetime, timedelta
from typing import Any, Self

from sayso.kit import Frozen, Money

# Errs toward showing the fee, since the request takes a moment to reach Uber.
_MARGIN = timedelta(seconds=10)


class Policy(Frozen):
    fee: Money
    grace_seconds: int
    free_until_minutes_before: int | None = None
    """Set for a reservation."""

    @classmethod
    def of(cls, product: dict[str, Any], currency: str | None, *, scheduled: bool) -> Self | None:
        terms = product.get("cancellation") or {}
        if currency is None or terms.get("min_cancellation_fee") is None:
            return None
        reserved = scheduled and product.get("advance_booking_type") == "RESERVE"
        return cls(
            fee=Money.of(terms["min_cancellation_fee"], currency),
            grace_seconds=terms.get("cancellation_grace_period_threshold_sec") or 0,
            free_until_minutes_before=product["reserve_info"]["free_cancellation_threshold_minutes"]
            if reserved
            else None,
        )

    def describe(self) -> str:
        if self.free_until_minutes_before is not None:
            return f"Free until {self.free_until_minutes_before} min before pickup, then from {self.fee}"
        return f"Free until {self.grace_seconds / 60:g} min after a driver accepts, then from {self.fee}"

    def fee_at(self, now: datetime, pickup_at: datetime | None, driverless_at: datetime) -> Money:
        """`driverless_at` is the last moment known to be without a driver, so the grace began no earlier."""
        if self.free_until_minutes_before is not None and pickup_at:
            free_until = pickup_at - timedelta(minutes=self.free_until_minutes_before)
        else:
            free_until = driverless_at + timedelta(seconds=self.grace_seconds)
        return Money.of(0, self.fee.currency) if now + _MARGIN < free_until else self.fee
