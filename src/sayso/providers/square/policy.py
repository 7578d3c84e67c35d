"""A seller's booking profile: who accepts, where the work is done, and what cancelling costs."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sayso.kit import Money, Term, describe_time
from sayso.providers.square import api
from sayso.providers.square.account import Seller, SquareCall


@dataclass(frozen=True)
class Policy:
    takes_bookings: bool
    accepts_by_hand: bool
    comes_to_you: bool
    lets_you_cancel: bool
    notice: timedelta | None
    late_fee: Money | None
    words: str
    """The seller's own, which may name a cost that the figures do not."""

    def fee(self, starts_at: datetime, now: datetime, currency: str) -> Money | None:
        """For cancelling now. None is unknown."""
        if self.late_fee and self.notice is not None:
            return self.late_fee if starts_at - now < self.notice else Money.of(0, self.late_fee.currency)
        return None if self.late_fee or self.words else Money.of(0, currency)

    def cancellation(self, starts_at: datetime, now: datetime, zone: str) -> str | None:
        if not self.lets_you_cancel:
            return "Only by contacting them"
        if not self.late_fee or self.notice is None:
            return None if self.late_fee or self.words else "They list no fee"
        if starts_at - now < self.notice:
            return f"{self.late_fee}, as it is already too close to cancel for free"
        return f"Free until {describe_time(starts_at - self.notice, zone)}, then {self.late_fee}"

    @property
    def terms(self) -> tuple[Term, ...]:
        return (Term(label="Their policy", text=self.words),) if self.words else ()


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
        late_fee=api.money(fee) if fee and applies else None,
        words=str(settings.get("cancellation_policy_text") or "")[:1000],
    )
