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

    async def turn(self, address: str) -> None:
        # One after the other, so that an address that must wait holds no place in the common queue.
        await pause(self._clock, self._reserve(address, self._each))
        await pause(self._clock, self._reserve(None, self._overall))

    def forget_the_idle(self) -> None:
        now = self._clock()
        self._spent_until = {key: until for key, until in self._spent_until.items() if until > now}

    def _reserve(self, key: str | None, rate: Rate) -> float:
        now = self._clock()
        until = self._spent_until[key] = max(self._spent_until.get(key, now), now) + timedelta(0, rate.every_seconds)
        return (until - now).total_seconds() - rate.every_seconds * rate.burst


def back_off_seconds(failures: int) -> int:
    """1, 4, 16, and then 64 each time."""
    return 1 << 2 * min(failures - 1, _MOST_QUADRUPLINGS)


async def pause(clock: Callable[[], datetime], seconds: float) -> None:
    """In short naps, since the clock may jump while the event loop's does not."""
    until = clock() + timedelta(seconds=seconds)
    while True:
        if (left := (until - clock()).total_seconds()) <= 0:
            return
        await asyncio.sleep(min(left, _LONGEST_NAP_SECONDS))
