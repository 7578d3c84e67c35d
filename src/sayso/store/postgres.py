"""Connections to PostgreSQL, which give up on a server that has gone silent and spend few round trips.

It needs the `postgres` extra, so it is imported only where there is such a database.
"""

import time
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, ClassVar

import psycopg
from psycopg_pool import AsyncConnectionPool, ConnectionPool

_LOCK_SECONDS = 15
_MOST_CONNECTIONS = 16
_MOST_FOR_THE_QUEUE = 4
# After `reconnect_timeout` a pool stops backing off, until its next caller.
_POOL: dict[str, Any] = {"min_size": 1, "timeout": 5, "reconnect_timeout": 2}
# A worker that is paused inside a transaction must not keep its user's row locked.
_SERVER_OPTIONS = f"-c idle_in_transaction_session_timeout=10s -c lock_timeout={_LOCK_SECONDS}s -c synchronous_commit="
OPTIONS = {"options": f"{_SERVER_OPTIONS}on", "connect_timeout": 5, "tcp_user_timeout": 15_000}

_READ_THE_CLOCK = "SELECT clock_timestamp()"
_MOST_HELD_BACK_CHARACTERS = 256_000


def _silence(seconds: float) -> psycopg.OperationalError:
    return psycopg.OperationalError(f"it did not answer within {seconds:g} seconds")


class Connection(psycopg.Connection[Any]):
    """Closes itself if an answer never comes. TCP cannot tell, where a proxy takes each packet and passes on none."""

    patience_seconds: ClassVar[float] = _LOCK_SECONDS + 1

    def wait(self, gen: Any, *arguments: Any, **named: Any) -> Any:
        try:
            return super().wait(gen, *arguments, **{"timeout": self.patience_seconds} | named)
        except psycopg.errors._WaitTimeout:
            self.pgconn.finish()
            raise _silence(self.patience_seconds) from None


class AsyncConnection(psycopg.AsyncConnection[Any]):
    """The same for the job queue and for notifications, which wait for no user's lock."""

    patience_seconds: ClassVar[float] = 5

    async def wait(self, gen: Any, *arguments: Any, **named: Any) -> Any:
        if "timeout" in named:  # it is waiting for a notification
            return await super().wait(gen, *arguments, **named)
        try:
            return await super().wait(gen, *arguments, **{"timeout": self.patience_seconds} | named)
        except psycopg.errors._WaitTimeout:
            self.pgconn.finish()
            raise _silence(self.patience_seconds) from None


def pool(address: Mapping[str, Any]) -> ConnectionPool[Any]:
    options = {**address, **OPTIONS, "autocommit": True}
    return ConnectionPool(connection_class=Connection, kwargs=options, max_size=_MOST_CONNECTIONS, open=True, **_POOL)


def queue_pool(address: Mapping[str, Any]) -> AsyncConnectionPool[Any]:
    """Make a pool for taking and finishing jobs. Those need not wait for the disk, as a job is safe to run twice."""
    return AsyncConnectionPool(
        connection_class=AsyncConnection,
        kwargs={**address, **OPTIONS, "options": f"{_SERVER_OPTIONS}off"},
        configure=lambda connection: connection.set_autocommit(True),
        max_size=_MOST_FOR_THE_QUEUE,
        open=False,
        **_POOL,
    )


class ServerClock:
    """The database's time, so that workers need not agree on it. Between readings it runs on the monotonic clock."""

    def __init__(self) -> None:
        self._at_zero = datetime.now(UTC) - timedelta(seconds=time.monotonic())

    def __call__(self) -> datetime:
        return self._at_zero + timedelta(seconds=time.monotonic())

    def set(self, reading: datetime, *, asked_at: float) -> None:
        """Take a reading that has just come. It was true at some moment since it was asked for."""
        earliest, latest = (reading.astimezone(UTC) - timedelta(seconds=it) for it in (time.monotonic(), asked_at))
        self._at_zero = min(max(self._at_zero, earliest), latest)


class Batch:
    """Holds back each statement that has no answer, and sends it with the next that has.

    So a transaction takes two round trips: one to begin and lock, and one to write and commit. A pipeline would do as
    much, but the server's limit on an idle transaction does not run in the middle of one.
    """

    def __init__(self, connection: Connection, clock: ServerClock) -> None:
        self._connection, self._clock = connection, clock
        self._cursor = psycopg.ClientCursor(connection)
        self._held_back: list[str] = []
        self._size = 0

    def begin(self, statement: str) -> None:
        self._held_back.append(statement)

    def execute(self, sql: str, values: Mapping[str, object]) -> None:
        self._held_back.append(statement := self._cursor.mogrify(sql, values))
        self._size += len(statement)
        if self._size > _MOST_HELD_BACK_CHARACTERS:
            self._send()

    def query(self, sql: str, values: Mapping[str, object]) -> Any:
        if not self._held_back:
            return self._connection.execute(sql, values)  # which the server has prepared
        self._held_back.append(self._cursor.mogrify(sql, values))
        return self._send()

    def commit(self) -> None:
        self._cursor.execute("; ".join((*self._held_back, "COMMIT")))

    def _send(self) -> Any:
        """Send what is held back, and return the cursor at its last result. The clock is read on the way."""
        statements, self._held_back, self._size, asked_at = self._held_back, [], 0, time.monotonic()
        self._cursor.execute("; ".join((*statements, _READ_THE_CLOCK)))
        self._clock.set(self._cursor.set_result(-1).fetchall()[0][0], asked_at=asked_at)
        return self._cursor.set_result(-2)
