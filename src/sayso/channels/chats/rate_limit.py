"""Rate limits and back-off, by the world's clock."""

import asyncio
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import NamedTuple

_LONGEST_NAP_SECONDS = 0.1
_MOST_QUADRUPLINGS = 3


class Rate(NamedTuple):
    every_seconds: float
    burst: int


class RateLimiter:
    """Hands out turns to send, first come first served, to each address and to all of them together."""

    def __init__(self, clock: Callable[[], datetime], each: Rate, overall: Rate) -> None:
        self._clock = clock
        self._each = each
        self._overall = overall
        self._spent_until: dict[str | None, datetime] = {}
        self._last = clock()

    async def turn(self, address: str) -> None:
        # One after the other, so that an address that must wait holds no place in the common queue.
        await pause(self._clock, self._reserve(address, self._each))
        await pause(self._clock, self._reserve(None, self._overall))

    def _reserve(self, key: str | None, rate: Rate) -> float:
        now = self._clock()
        step_back, self._last = min(now - self._last, timedelta()), now
        self._spent_until = {it: then + step_back for it, then in self._spent_until.items() if then + step_back > now}
        until = self._spent_until[key] = max(self._spent_until.get(key, now), now) + timedelta(0, rate.every_seconds)
        return (until - now).total_seconds() - rate.every_seconds * rate.burst


def back_off_seconds(failures: int) -> int:
    """1, 4, 16, and then 64 each time."""
    return 1 << 2 * min(failures - 1, _MOST_QUADRUPLINGS)


async def pause(clock: Callable[[], datetime], seconds: float) -> None:
    """In short naps, since the clock may jump while the event loop's does not. A step back makes it no longer."""
    left, last = timedelta(seconds=seconds), clock()
    while left > timedelta():
        await asyncio.sleep(min(left.total_seconds(), _LONGEST_NAP_SECONDS))
        now = clock()
        left, last = left - max(now - last, timedelta()), now
