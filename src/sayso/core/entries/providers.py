"""Requests to providers, and their webhooks."""

from datetime import timedelta

from pydantic import JsonValue

from sayso.core.entries.base import Actor, Fact
from sayso.kit import Failure, Frozen


class Exchange(Frozen):
    request: str
    status: int | None
    milliseconds: int
    answer: str | None = None
    """Kept whole for a write or an error."""


class Called(Fact):
    """One trip through the pipeline. Our reading of the answer is the entry that follows, if it was news."""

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
    """A poll or a look-up, from which the next one is timed."""
    answers: int | None = None
    """The latest signal that it was made after."""
    failure: Failure | None = None


class Signalled(Fact):
    """A verified webhook. It can only bring the next read forward."""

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
    """Committed before the request leaves."""

    kind = "provider.writing"
    step: str
    request: str
    body: JsonValue
