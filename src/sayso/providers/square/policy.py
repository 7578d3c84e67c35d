"""A seller's booking profile: who accepts, where the work is done, and what cancelling costs."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sayso.kit import Money, Price, Term, describe_time
from sayso.providers.shared.offers import stated
from sayso.providers.square import api
from sayso.providers.square.account import Seller, SquareCall


@dataclass(frozen=True)
class Policy:
    takes_bookings: bool
    accepts_by_hand: bool
    comes_to_you: bool
    lets_you_cancel: bool
    notice: timedelta | None
    """Until how long before the visit it may be cancelled, or cancelled for free."""
    no_show_fee: Money | None
    late_fee: Money | None
    words: str
    """The seller's own, which may name a cost that the figures do not."""

    def fee(self, starts_at: datetime, now: datetime, currency: str) -> Money | None:
        """For cancelling now. None is unknown."""
        if self.late_fee and self.notice is not None:
            return self.late_fee if starts_at - now < self.notice else Money.of(0, self.late_fee.currency)
        return None if self.late_fee or self.words else Money.of(0, currency)

    def is_refundable(self, price: Price | None, starts_at: datetime, now: datetime) -> bool | None:
        """Say whether cancelling now would save any of the price. None is unknown."""
        if price is None or not price.high.amount or not self.lets_you_cancel:
            return None
        fee = self.fee(starts_at, now, price.high.currency)
        return None if fee is None else not price.high.within(fee)

    def cancellation(self, starts_at: datetime, now: datetime, zone: str) -> str | None:
        if not self.lets_you_cancel:
            return "Only by contacting them"
        if self.notice is None or not (self.notice or self.late_fee):
            return None if self.late_fee or self.words else "They list no fee"
        is_late, deadline = starts_at - now < self.notice, describe_time(starts_at - self.notice, zone)
        if not self.late_fee:
            return "It is already past their deadline for cancelling" if is_late else f"Possible until {deadline}"
        if is_late:
            return f"{self.late_fee}, as it is already too close to cancel for free"
        return f"Free until {deadline}, then {self.late_fee}"

    @property
    def terms(self) -> tuple[Term, ...]:
        return stated({"Fee for missing it": self.no_show_fee, "Their policy": self.words})


async def of(call: SquareCall, seller: Seller) -> Policy:
    profile = (await api.read(call, seller, "GET", "/bookings/business-booking-profile"))["business_booking_profile"]
    settings = profile.get("business_appointment_settings") or {}
    places = settings.get("location_types") or ["BUSINESS_LOCATION"]
    seconds, fee = settings.get("cancellation_window_seconds"), settings.get("cancellation_fee_money")
    # The fee is for not turning up. Only this policy extends it to cancelling late.
    applies = settings.get("cancellation_policy") == "CANCELLATION_TREATED_AS_NO_SHOW"
    return Policy(
        takes_bookings=bool(profile.get("booking_enabled")) and set(places) != {"PHONE"},
        accepts_by_hand=profile.get("booking_policy") == "REQUIRES_ACCEPTANCE",
        comes_to_you="BUSINESS_LOCATION" not in places,
        lets_you_cancel=profile.get("allow_user_cancel") is not False,
        notice=None if seconds is None else timedelta(seconds=seconds),
        no_show_fee=api.money(fee) if fee else None,
        late_fee=api.money(fee) if fee and applies else None,
        words=str(settings.get("cancellation_policy_text") or "")[:1000],
    )
