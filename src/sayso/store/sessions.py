"""A connection that is in use: how statements are run on it, and where it comes from."""

from collections.abc import Mapping
from typing import Any, Protocol

from sqlalchemy import Engine


class Pool(Protocol):
    """The part of psycopg's pool that is used."""

    def getconn(self) -> Any: ...

    def putconn(self, conn: Any) -> None: ...

    def drain(self) -> None:
        """Discard the connections, so that later callers get new ones."""

    def close(self) -> None: ...


class Sender(Protocol):
    """Sends the statements of one transaction. Any but a query may be held back until the next query or the commit."""

    def begin(self, statement: str) -> None: ...

    def execute(self, sql: str, values: Mapping[str, object]) -> None: ...

    def query(self, sql: str, values: Mapping[str, object]) -> Any:
        """Return a cursor at the statement's result."""

    def commit(self) -> None: ...


class SqliteSender:
    def __init__(self, connection: Any) -> None:
        self._connection, self._cursor = connection, connection.cursor()

    def begin(self, statement: str) -> None:
        self._cursor.execute(statement)

    def execute(self, sql: str, values: Mapping[str, object]) -> None:
        self._cursor.execute(sql, values)

    def query(self, sql: str, values: Mapping[str, object]) -> Any:
        return self._cursor.execute(sql, values)

    def commit(self) -> None:
        self._connection.commit()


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
