"""A restaurant's configuration, as it bears on one party."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from sayso.kit import Money, Part, Question, Term, describe_time
from sayso.providers.shared.offers import stated
from sayso.providers.wix import api
from sayso.providers.wix.account import Restaurant, WixCall
from sayso.providers.wix.api import Json

_UNITS = {"MINUTES": timedelta(minutes=1), "HOURS": timedelta(hours=1), "DAYS": timedelta(days=1)}
_PAYMENT_OPTIONS = {"PER_GUEST": "perGuestOptions", "PER_RESERVATION": "perReservationOptions"}
_TAKES_A_NOTE = re.compile(r"(?i)request|\bnotes?\b|comment|message|anything else")


@dataclass(frozen=True)
class Policy:
    closed: str | None
    """Why nobody can reserve online."""
    wrong_size: str | None
    """Why a party of this size cannot, and must ask the restaurant."""
    hand_off: str | None
    """Why it can, but not through Sayso."""
    parts: tuple[Part, ...]
    questions: tuple[Question, ...]
    note_field: str | None
    """Wix has no field for a note, so one goes in an optional field of the restaurant's that seems meant for it."""
    least_ahead: timedelta
    most_ahead: timedelta
    late_fee: Money
    notice: timedelta | None
    """Without one, the fee is due however early the table is given up."""
    words: str
    """The restaurant's own, which may name a cost that the figures do not."""
    conditions: str

    def fee(self, starts_at: datetime, now: datetime) -> Money | None:
        """For cancelling now. None is unknown."""
        if self.words and not self.late_fee.amount:
            return None
        is_early = self.notice is not None and starts_at - now >= self.notice
        return Money.of(0, self.late_fee.currency) if is_early else self.late_fee

    def cancellation(self, starts_at: datetime, now: datetime, zone: str) -> str | None:
        if not self.late_fee.amount:
            return None if self.words else "They list no fee"
        if self.notice is None:
            return f"{self.late_fee} for your party, at any time"
        if starts_at - now < self.notice:
            return f"{self.late_fee} for your party, as it is already too close to cancel for free"
        return f"Free until {describe_time(starts_at - self.notice, zone)}, then {self.late_fee} for your party"

    @property
    def terms(self) -> tuple[Term, ...]:
        return stated({"Their policy": self.words[:1000], "Their terms": self.conditions[:1000]})


async def of(call: WixCall, restaurant: Restaurant, party: int) -> Policy:
    location = (await api.read(call, restaurant, "GET", api.location_path(restaurant)))["reservationLocation"]
    configuration = location["configuration"]
    form, cancelling = (configuration.get(name) or {} for name in ("reservationForm", "cancellationPolicy"))
    fee, conditions = cancelling.get("cancellationFee") or {}, form.get("termsAndConditions") or {}
    online = configuration.get("onlineReservations") or {}
    own_fields = form.get("customFieldDefinitions") or ()
    wanted: dict[Part, bool] = {
        "given_name": True,
        "family_name": bool(form.get("lastNameRequired")),
        "phone": True,
        "email": bool(form.get("emailRequired")),
    }
    return Policy(
        closed=_closed(restaurant, location),
        wrong_size=_wrong_size(restaurant, online, party),
        hand_off=_prepayment(restaurant, configuration.get("paymentPolicy") or {}, party),
        parts=tuple(part for part, needed in wanted.items() if needed),
        questions=tuple(Question(name=it["id"], text=it["name"]) for it in own_fields if it.get("required")),
        note_field=next(
            (it["id"] for it in own_fields if not it.get("required") and _TAKES_A_NOTE.search(it["name"])), None
        ),
        least_ahead=_length(online.get("minimumReservationNotice")) or timedelta(),
        most_ahead=_length(online.get("maximumReservationNotice")) or timedelta.max,
        late_fee=_for_party(restaurant, fee.get("amount") or 0, fee.get("unit"), party * _applies(fee, party)),
        notice=_length(fee.get("freeCancellationWindow")),
        words=str(cancelling.get("guestPolicy") or ""),
        conditions=str(conditions.get("url") or conditions.get("text") or "")
        if conditions.get("enabled", True)
        else "",
    )


def _length(span: Json | None) -> timedelta | None:
    """One in a unit that we do not know counts as not given."""
    return (span.get("number") or 0) * _UNITS[span["unit"]] if span and span.get("unit") in _UNITS else None


def _closed(restaurant: Restaurant, location: Json) -> str | None:
    online = location["configuration"].get("onlineReservations") or {}
    if location.get("archived") or not online.get("onlineReservationsEnabled"):
        return f"tables cannot be reserved online at {restaurant.name}"
    return None


def _wrong_size(restaurant: Restaurant, online: Json, party: int) -> str | None:
    sizes = online.get("partySize") or {}
    least, most = sizes.get("min") or 1, sizes.get("max") or party
    if not least <= party <= most:
        limit = f"at least {least}" if party < least else f"at most {most}"
        return f"a table reserved online at {restaurant.name} is for {limit}"
    return None


def _prepayment(restaurant: Restaurant, payment: Json, party: int) -> str | None:
    unit = payment.get("paymentPolicyType")
    options = payment.get(_PAYMENT_OPTIONS.get(str(unit), "")) or {}
    if not (unit and _applies(options, party)):
        return None
    amount = _for_party(restaurant, options["price"], unit, party) if options.get("price") else "payment"
    return f"they take {amount} in advance"


def _applies(charge: Json, party: int) -> bool:
    return party >= int(charge.get("minPartySize") or 1)


def _for_party(restaurant: Restaurant, amount: object, unit: object, guests: int) -> Money:
    times = min(guests, 1) if unit == "PER_RESERVATION" else guests
    return Money.of(Decimal(str(amount)) * times, restaurant.currency)
