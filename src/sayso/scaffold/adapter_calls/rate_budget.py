"""Shares out a provider's limit on reading bookings, between the monitor and what users ask for.

Each share is a bucket: a read uses up some time, and time can be drawn only so far ahead of now. In any hour the
monitor takes at most 90% of the limit and users' questions 10%, so no amount of asking can leave a booking unwatched.
"""

from datetime import datetime, timedelta
from functools import partial

from sayso.kit import Failure, Refusal
from sayso.scaffold.deps import Provider
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import RateBudget, Store

_HOUR = timedelta(hours=1)
_MONITORS_STEADY_SHARE = 0.8
_MONITORS_AHEAD = _HOUR / 8
_ASKED_STEADY_SHARE = 0.05
_RESERVE_FOR_ACTING = 6  # reads that are left to a user who has used up their share, so that they can still cancel
_WITHOUT_BOUND = timedelta(days=3650)
_REST_WHEN_THROTTLED = timedelta(minutes=1)
_USED_UP = "it limits how often a booking can be read, so ask again in a few minutes"


def take_for_the_monitor(store: Store, provider: str, limit: int, wanted: int, urgent: int) -> int:
    """Return how many of the reads wanted may be made now. Routine ones leave half of the bucket for urgent ones."""
    each, take = _monitors_interval(limit), partial(store.rate_budget.take_reads, provider)
    granted = take(urgent, each, max(_MONITORS_AHEAD, each)) if urgent else 0
    if urgent == granted < wanted:
        granted += take(wanted - urgent, each, max(_MONITORS_AHEAD / 2, each))
    return granted


def take_for_watches(store: Store, provider: str, limit: int, wanted: int) -> int:
    """Return how many searches may be made now. They get only what routine reads of bookings leave unused."""
    each = _monitors_interval(limit)
    return store.rate_budget.take_reads(provider, wanted, each, max(_MONITORS_AHEAD / 4, each))


def rest(store: Store, provider: str, now: datetime) -> None:
    """Empty the shared buckets, after the provider has said that it is asked too often."""
    store.rate_budget.rest(provider, now + _REST_WHEN_THROTTLED + _MONITORS_AHEAD)
    store.rate_budget.rest(f"{provider} asked", now + _REST_WHEN_THROTTLED + _HOUR)


async def take_for_a_status(work: UnitOfWork, provider: Provider) -> None:
    """Raise `Refusal` unless both this user's share and that of all users have a read left."""
    name, limit = provider.adapter.name, provider.account.reads_per_hour or 0

    def take(budget: RateBudget) -> bool:
        return _take_one(budget, name, limit, user=work.user) and _take_one(budget, name, limit)

    if limit and not await work.store.draw_on_rate_budget(take):
        raise Refusal(Failure.THROTTLED, _USED_UP)


async def take_for_acting(work: UnitOfWork, provider: Provider, *, asked: bool) -> None:
    """Count a read on the way to changing or cancelling a booking. Only the asker's own share can refuse it."""
    name, limit = provider.adapter.name, provider.account.reads_per_hour or 0

    def take(budget: RateBudget) -> None:
        if asked and not _take_one(budget, name, limit, user=work.user, reserve=_RESERVE_FOR_ACTING):
            raise Refusal(Failure.THROTTLED, _USED_UP)
        if not _take_one(budget, name, limit):
            budget.take_reads(name, 1, _monitors_interval(limit), _WITHOUT_BOUND)

    if limit:
        await work.store.draw_on_rate_budget(take)


def _monitors_interval(limit: int) -> timedelta:
    return _HOUR / (limit * _MONITORS_STEADY_SHARE)


def _take_one(budget: RateBudget, provider: str, limit: int, *, user: str | None = None, reserve: int = 0) -> bool:
    """Take a read from the share of all users together, or from one user's, which is half as large."""
    bucket = f"{provider} asked by {user}" if user else f"{provider} asked"
    each = (2 if user else 1) * _HOUR / (limit * _ASKED_STEADY_SHARE)
    return budget.take_reads(bucket, 1, each, max(_HOUR, each) + reserve * each) == 1
