"""Gives a user's busy times from their calendar's address, and remembers the answer briefly."""

import asyncio
import hashlib
import json
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import NamedTuple

from sayso.calendars.download import Downloader
from sayso.calendars.errors import CalendarError
from sayso.core.busy import Busy, Spans

HORIZON = timedelta(days=400)
_LOOK_BACK = timedelta(days=1)
_REMEMBERED_FOR = timedelta(minutes=3)
_MOST_PROCESSES = 8
_EXPANSION = Path(__file__).with_name("expansion.py")


@dataclass(frozen=True)
class Reading:
    until: datetime
    """Nothing is known of later times."""
    periods: list[tuple[float, float, bool, str | None]] = field(default_factory=list)
    """In order, and in Unix time, since there may be tens of thousands and only a few are ever wanted."""
    unread: int = 0
    problem: str | None = None
    """Why the calendar could not be read, as a clause."""

    def during(self, spans: Spans) -> list[Busy]:
        return [
            Busy(starts_at=_moment(start), ends_at=_moment(end), all_day=all_day, step=step)
            for start, end, all_day, step in self.periods
            if spans.overlap(start, end)
        ]


class _Remembered(NamedTuple):
    asked: bytes
    """A hash of the address and the zone."""
    at: datetime
    reading: Reading


@dataclass
class CalendarReader:
    downloader: Downloader
    clock: Callable[[], datetime]
    timeout_seconds: float = 10
    """For expanding a file, once it has been downloaded."""
    _remembered: dict[str, _Remembered] = field(default_factory=dict)
    _one_each: dict[str, asyncio.Lock] = field(default_factory=lambda: defaultdict(asyncio.Lock))
    _processes: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_MOST_PROCESSES))

    async def read(self, user: str, address: str, zone: str, *, afresh: bool = False) -> Reading:
        """Read a calendar, or say why not. A failure is remembered too, so that a slow one is waited for once."""
        asked = hashlib.sha256(f"{zone} {address}".encode()).digest()
        async with self._one_each[user]:
            now = self.clock()
            self._remembered = {name: it for name, it in self._remembered.items() if now - it.at < _REMEMBERED_FOR}
            if not afresh and (known := self._remembered.get(user)) and known.asked == asked:
                return known.reading
            try:
                reading = await self._expand(await self.downloader.get(address), zone, now)
            except CalendarError as error:
                reading = Reading(now + HORIZON, problem=str(error))
            self._remembered[user] = _Remembered(asked, self.clock(), reading)
            return reading

    async def _expand(self, file: bytes, zone: str, now: datetime) -> Reading:
        until = now + HORIZON
        try:
            async with asyncio.timeout(self.timeout_seconds), self._processes:
                answer = json.loads(await _run(file, zone, (now - _LOOK_BACK).isoformat(), until.isoformat()))
        except TimeoutError:
            raise CalendarError(f"its events took more than {self.timeout_seconds:g} seconds to work out") from None
        except (ValueError, OSError):
            raise CalendarError("its events could not be worked out") from None
        return Reading(until, **answer)


async def _run(file: bytes, *arguments: str) -> bytes:
    command = (sys.executable, "-P", str(_EXPANSION), *arguments)  # -P keeps its folder off the import path
    process = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
    try:
        return (await process.communicate(file))[0]
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


def _moment(unix_seconds: float) -> datetime:
    return datetime.fromtimestamp(unix_seconds, UTC)
