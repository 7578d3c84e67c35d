"""When a business takes bookings, and which of those times other people have. Both follow from the date."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator

from sayso.sandbox import faults
from sayso.sandbox.calls import Call
from sayso.sandbox.faults import Fault

NEW_YORK = ZoneInfo("America/New_York")
MINUTE = 60
HOUR = 3600
DAY = 86_400
RFC_3339 = re.compile(r"2\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)")
TAKEN_ONE_IN = 4
FULLY_BOOKED_SECONDS = 7 * DAY


@dataclass(frozen=True)
class Hours:
    zone: ZoneInfo
    days_a_week: int  # counted from Monday
    spans: tuple[tuple[int, int], ...]  # local hours: the first start, and the hour before which the last one falls
    step_minutes: int

    def starts(self, since: float, until: float) -> Iterator[float]:
        """Each time at which a booking may start, from `since` to just before `until`."""
        day, last = self.local(since).date(), self.local(until).date()
        while day <= last:
            for opens, closes in self.spans if day.weekday() < self.days_a_week else ():
                for minute in range(opens * 60, closes * 60, self.step_minutes):
                    start = datetime.combine(day, time(*divmod(minute, 60)), self.zone).timestamp()
                    if since <= start < until:
                        yield start
            day += timedelta(days=1)

    def has_start(self, at: float) -> bool:
        return at in self.starts(at, at + 1)

    def local(self, at: float) -> datetime:
        return datetime.fromtimestamp(at, self.zone)


def taken_by_others(call: Call, resource: str, start: float) -> bool:
    if start < call.now + FULLY_BOOKED_SECONDS and faults.find(call, Fault.FULLY_BOOKED):
        return True
    return hashlib.sha256(f"{resource} {start:.0f}".encode()).digest()[0] % TAKEN_ONE_IN == 0


def epoch(text: str) -> float:
    if not RFC_3339.fullmatch(text):
        raise ValueError("must be an RFC 3339 date and time in this millennium, with seconds and an offset")
    return datetime.fromisoformat(text).timestamp()


def in_utc(at: float, timespec: str = "seconds") -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec=timespec).replace("+00:00", "Z")


def _checked(text: str) -> str:
    epoch(text)
    return text


Instant = Annotated[str, AfterValidator(_checked)]
