"""How a provider call fails. Only a `Refusal` says that a write had no effect."""

from enum import StrEnum


class Failure(StrEnum):
    UNAVAILABLE = "unavailable"
    UNSERVED = "unserved"
    """It has no business of that kind. The words are a whole sentence, and are told only if no provider has."""
    PRICE_CHANGED = "price_changed"
    EXPIRED = "expired"
    PAYMENT = "payment"
    INVALID = "invalid"
    SETUP = "setup"
    UNLINKED = "unlinked"
    """The user has to link their own account, or link it again."""
    THROTTLED = "throttled"
    OUTAGE = "outage"
    UNREADABLE = "unreadable"
    PENDING = "pending"
    """The provider took the write, but has no booking to show for it yet."""


class ProviderError(Exception):
    """The call failed. If it sent a write, the outcome is unknown."""

    def __init__(self, failure: Failure, words: str) -> None:
        super().__init__(words)
        self.failure = failure
        self.words = words


class Refusal(ProviderError):
    """The provider said no, so nothing is booked, changed or cancelled. At most a hold or the like is left."""
