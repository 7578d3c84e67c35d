"""Entries for requests to providers, and for their webhooks."""

from datetime import timedelta

from pydantic import JsonValue

from sayso.core.entries.base import Actor, Fact
from sayso.kit import Failure, Frozen


class Exchange(Frozen):
    """One HTTP request to a provider, and its response."""

    request: str
    status: int | None
    milliseconds: int
    answer: str | None = None
    """The response's body, which is kept whole for a write or an error."""


class Called(Fact):
    """An adapter was called through the pipeline. If its answer was news, the next entry records our reading of it."""

    kind = "provider.called"
    actor = Actor.PROVIDER
    step: str | None = None
    provider: str
    function: str
    gates: dict[str, bool] = {}
    confidence: float = 1
    exchanges: tuple[Exchange, ...]
    error: str | None = None
    check: bool = False
    """True for a poll or a look-up, from which the next one is timed."""
    answers: int | None = None
    """The latest webhook entry that came before this call."""
    failure: Failure | None = None


class Signalled(Fact):
    """A verified webhook arrived. All that it can do is bring the next read of the booking forward."""

    kind = "provider.signalled"
    actor = Actor.PROVIDER
    step: str
    key: str
    type: str
    worth_a_read: bool


class FellBehind(Fact):
    """The provider's rate limit kept a booking from being read as often as its phase asks."""

    kind = "watch.behind"
    step: str
    bound: timedelta
    reads_per_hour: int


class Writing(Fact):
    """A write is about to be sent to a provider. This entry is committed before the request leaves."""

    kind = "provider.writing"
    step: str
    request: str
    body: JsonValue
