"""How an adapter's bookings and offers are followed: how often, what the user hears, and the provider's webhooks."""

import base64
import hmac
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from enum import StrEnum
from typing import Any, Literal

from sayso.kit.call import read_json


class Disposition(StrEnum):
    OFFER = "offer"
    """Tell the user, and offer the next step."""
    NOTIFY = "notify"
    SILENT = "silent"


@dataclass(frozen=True)
class Phase:
    """How a booking is watched in one status, and whether the user hears that it got there."""

    disposition: Disposition = Disposition.NOTIFY
    stale_after: timedelta = timedelta(minutes=1)
    event: str | None = None
    """One of the domain's events, by which a user overrides the disposition with every provider at once."""
    urgent: bool = False
    """The user must act on it now, so it does not wait behind a card that they are reading."""


@dataclass(frozen=True, kw_only=True)
class Pace:
    """How often a watch searches: every 24th of the time left, within these bounds."""

    slowest: timedelta = timedelta(hours=6)
    fastest: timedelta = timedelta(minutes=15)


class ForgedError(Exception):
    """A webhook's signature does not hold."""


@dataclass(frozen=True)
class Webhook:
    """One delivery, not yet verified."""

    url: str
    headers: Mapping[str, str]
    """By lower-case name."""
    body: bytes = field(repr=False)
    secret: str = field(repr=False)

    def verified(self, signature: str, encoding: Literal["hex", "base64"], prefix: str = "") -> Any:
        """The body as JSON, if this is the HMAC-SHA256 of the prefix and the body."""
        mac = hmac.digest(self.secret.encode(), prefix.encode() + self.body, "sha256")
        expected = mac.hex().encode() if encoding == "hex" else base64.b64encode(mac)
        if not hmac.compare_digest(expected, signature.encode()):
            raise ForgedError
        return read_json(self.body)


@dataclass(frozen=True)
class Signal:
    """All that is taken from a webhook. What has happened is then read from the provider."""

    id: str
    """The same on each repeat of it."""
    type: str
    booking: str
    """Its `Booking.id`, or else its reference."""
    worth_a_read: bool = True
