"""Open connections, kept for reuse by any thread."""

from typing import Any, Protocol

from sqlalchemy import Engine

_MOST_TO_POSTGRES = 16
_WAIT_SECONDS = 5
_RECONNECT_SECONDS = 2  # after which the pool stops backing off, and the next caller makes it try again


class Pool(Protocol):
    """The part of psycopg's pool that is used."""

    def getconn(self) -> Any: ...

    def putconn(self, conn: Any) -> None: ...

    def drain(self) -> None:
        """Discard the connections, so that later callers get new ones."""

    def close(self) -> None: ...


def postgres_pool(engine: Engine, options: dict[str, Any]) -> Pool:
    from psycopg_pool import ConnectionPool  # an optional dependency

    _, address = engine.dialect.create_connect_args(engine.url)
    return ConnectionPool(
        kwargs={**address, **options},
        min_size=1,
        max_size=_MOST_TO_POSTGRES,
        timeout=_WAIT_SECONDS,
        reconnect_timeout=_RECONNECT_SECONDS,
        open=True,
    )


class SqlitePool:
    """Hands out the connection that was used last, whose page cache is the warmest."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._idle: list[Any] = []

    def getconn(self) -> Any:
        try:
            return self._idle.pop()
        except IndexError:
            return self._engine.raw_connection()

    def putconn(self, conn: Any) -> None:
        self._idle.append(conn)

    def drain(self) -> None:
        idle, self._idle = self._idle, []
        while idle:
            idle.pop().invalidate()  # closing would first roll back, and log a traceback if it is broken

    close = drain
