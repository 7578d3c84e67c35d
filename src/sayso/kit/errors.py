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


_PLAIN_WORDS = {
    Failure.UNAVAILABLE: "it has nothing to offer for that",
    Failure.UNSERVED: "I know of nowhere for that",
    Failure.PRICE_CHANGED: "its price has changed",
    Failure.EXPIRED: "it no longer has that on offer",
    Failure.PAYMENT: "it did not accept the payment",
    Failure.INVALID: "it turned the request down",
    Failure.SETUP: "it is not set up properly here, which whoever runs Sayso can put right",
    Failure.UNLINKED: "it needs you to link your account again",
    Failure.THROTTLED: "it is too busy just now",
    Failure.OUTAGE: "it is having trouble just now",
    Failure.UNREADABLE: "its answer could not be read",
    Failure.PENDING: "it took the request, but does not show it yet",
}


class ProviderError(Exception):
    """The call failed. If it sent a write, the outcome is unknown.

    The user reads `words`, in which a leading "it" stands for the provider. Each failure has plain ones by default.
    The operator reads `detail` in their place, if there is one. It may hold a status, a code or a setting's name.
    """

    def __init__(self, failure: Failure, words: str = "", *, detail: str = "") -> None:
        self.failure = failure
        self.words = words or _PLAIN_WORDS[failure]
        self.detail = detail
        super().__init__(detail or self.words)


class Refusal(ProviderError):
    """The provider said no, so nothing is booked, changed or cancelled. At most a hold or the like is left."""
