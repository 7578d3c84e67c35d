"""Tracks how much of each provider's rate limit is left, for all workers together."""

from collections.abc import Callable
from datetime import datetime, timedelta

from sqlalchemy import bindparam, select

from sayso.core.schedule import CLOCK_JITTER
from sayso.store.database import Database, upsert
from sayso.store.tables import allowances

_SPENT_UNTIL = select(allowances).where(allowances.c.provider == bindparam("name")).with_for_update()
_SPEND = upsert(allowances)


class RateBudget:
    def __init__(self, database: Database, clock: Callable[[], datetime]) -> None:
        self._database = database
        self._clock = clock

    def take_reads(self, provider: str, wanted: int, each: timedelta, ahead: timedelta) -> int:
        """Take up to `wanted` reads from a provider's budget, and return how many were granted.

        The budget is kept as time: a read costs `each`, and may be drawn from no further than `ahead` of now.
        """
        now = self._clock()
        with self._database.writing() as session:
            start, has_stepped_back = now, False
            for row in session.run(_SPENT_UNTIL, name=provider):  # a clock that steps back takes the budget with it
                step = max((row["written_at"] or now) - now - CLOCK_JITTER, timedelta())
                start, has_stepped_back = max(now, row["spent_until"] - step), bool(step)
            if (granted := max(min(wanted, (now + ahead - start) // each), 0)) or has_stepped_back:
                session.run(_SPEND, provider=provider, spent_until=start + granted * each, written_at=now)
        return granted

    def rest(self, provider: str, until: datetime) -> None:
        """Mark a provider's budget as spent up to `until`."""
        with self._database.writing() as session:
            session.run(_SPEND, provider=provider, spent_until=until, written_at=self._clock())
