"""Shares out a provider's limit on reading bookings, between the monitor and what users ask for.

Each share is a bucket: a read uses up some time, and time can be drawn only so far ahead of now. In any hour the
monitor takes at most 90% of the limit and users' questions 10%, so no amount of asking can leave a booking unwatched.
"""

from datetime import timedelta

from sayso.kit import Failure, Refusal
from sayso.scaffold.deps import Deps, Provider
from sayso.scaffold.unit_of_work import UnitOfWork

_HOUR = timedelta(hours=1)
_MONITORS_STEADY_SHARE = 0.8
_MONITORS_AHEAD = _HOUR / 8
_ASKED_STEADY_SHARE = 0.05
_RESERVE_FOR_ACTING = 6  # reads that are left to a user who has used up their share, so that they can still cancel
_WITHOUT_BOUND = timedelta(days=3650)
_REST_WHEN_THROTTLED = timedelta(minutes=1)
_USED_UP = "it limits how often a booking can be read, so ask again in a few minutes"


def take_for_the_monitor(deps: Deps, provider: str, limit: int, wanted: int, *, urgent: bool) -> int:
    """How many of these reads may be made now. Routine ones leave half, so that a webhook is followed up at once."""
    each = _monitors_each(limit)
    ahead = _MONITORS_AHEAD if urgent else _MONITORS_AHEAD / 2
    return deps.store.rate_budget.take_reads(provider, wanted, each, max(ahead, each))


def take_for_a_status(work: UnitOfWork, provider: Provider) -> None:
    """Raise `Refusal` unless both this user's share and that of all users have a read left."""
    limit = provider.account.reads_per_hour
    if limit and not (_take_the_users(work, provider, limit, 0) and _take_everyones(work, provider, limit)):
        raise Refusal(Failure.THROTTLED, _USED_UP)


def take_for_acting(work: UnitOfWork, provider: Provider, *, asked: bool) -> None:
    """Count a read on the way to changing or cancelling a booking. Only the asker's own share can refuse it."""
    if (limit := provider.account.reads_per_hour) is None:
        return
    if asked and not _take_the_users(work, provider, limit, _RESERVE_FOR_ACTING):
        raise Refusal(Failure.THROTTLED, _USED_UP)
    if not _take_everyones(work, provider, limit):
        work.deps.store.rate_budget.take_reads(provider.adapter.name, 1, _monitors_each(limit), _WITHOUT_BOUND)


def rest(deps: Deps, provider: str) -> None:
    """Empty the shared buckets, after the provider has said that it is asked too often."""
    until = deps.clock() + _REST_WHEN_THROTTLED
    deps.store.rate_budget.rest(provider, until + _MONITORS_AHEAD)
    deps.store.rate_budget.rest(f"{provider} asked", until + _HOUR)


def _monitors_each(limit: int) -> timedelta:
    return _HOUR / (limit * _MONITORS_STEADY_SHARE)


def _take_everyones(work: UnitOfWork, provider: Provider, limit: int) -> bool:
    return _take_one(work, f"{provider.adapter.name} asked", _HOUR / (limit * _ASKED_STEADY_SHARE), 0)


def _take_the_users(work: UnitOfWork, provider: Provider, limit: int, reserve: int) -> bool:
    """One user has half of what all have."""
    each = 2 * _HOUR / (limit * _ASKED_STEADY_SHARE)
    return _take_one(work, f"{provider.adapter.name} asked by {work.user}", each, reserve)


def _take_one(work: UnitOfWork, bucket: str, each: timedelta, reserve: int) -> bool:
    return work.deps.store.rate_budget.take_reads(bucket, 1, each, max(_HOUR, each) + reserve * each) == 1
