"""The database, SQLite or PostgreSQL, at the current schema. `sessions` and `postgres` hold how each is spoken to.

Statements are written in SQLAlchemy Core, compiled once, and run straight on the DB-API, which is several times faster.
"""

import re
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, Self
from weakref import WeakKeyDictionary

from sqlalchemy import (
    URL,
    Engine,
    NullPool,
    Select,
    Table,
    TextClause,
    bindparam,
    create_engine,
    event,
    func,
    make_url,
    select,
    text,
    tuple_,
)
from sqlalchemy.exc import ArgumentError, DBAPIError

from sayso.core.errors import StoreError
from sayso.store.sessions import Pool, Sender, SqlitePool, SqliteSender
from sayso.store.tables import Instant, from_microseconds, metadata, microseconds

SCHEMA = "0003"

_BUSY_TIMEOUT_SECONDS = 10
_ROWS_A_PAGE = 500
_ALONE_ON_POSTGRES = f"BEGIN; SELECT pg_advisory_xact_lock({0x5A150})"
_HAS_NO_ANSWER = re.compile(r"(?:INSERT|UPDATE|DELETE)(?!.*RETURNING)", re.DOTALL)
_VERSION = text("SELECT version_num FROM alembic_version")

Row = dict[str, Any]
Guard = Callable[["Session"], object]
"""Reads a database that is about to be migrated, and raises to leave it as it is."""


@contextmanager
def using_folder(home: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise StoreError(f"Cannot use {home} as the data folder ({cause}): set SAYSO_HOME to another.") from error


def upsert(table: Table) -> TextClause:
    """Build a statement that inserts a whole row, or replaces the one with its key, on either database."""
    names, key = [f'"{column.name}"' for column in table.columns], [f'"{column.name}"' for column in table.primary_key]
    values = ", ".join(f":{column.name}" for column in table.columns)
    changes = ", ".join(f"{name} = excluded.{name}" for name in names if name not in key)
    insert = f"INSERT INTO {table.name} ({', '.join(names)}) VALUES ({values})"
    return text(f"{insert} ON CONFLICT ({', '.join(key)}) DO UPDATE SET {changes}")


class _Compiled(NamedTuple):
    sql: str
    constants: Mapping[str, object]
    instants: tuple[str, ...]
    """The columns of its result that hold times."""
    is_a_query: bool


_COMPILED: dict[str, WeakKeyDictionary[Any, dict[tuple[str, ...], _Compiled]]] = {}


class Database:
    def __init__(
        self, engine: Engine, pool: Pool, sender: Callable[[Any], Sender], clock: Callable[[], datetime]
    ) -> None:
        self.clock = clock
        """The time that every process on this database goes by."""
        self.engine = engine
        """Compiles statements and runs migrations. All else goes through the pool."""
        self.is_shared = engine.dialect.name == "postgresql"
        self.name = f"the database {engine.url.database}" if self.is_shared else str(engine.url.database)
        self._errors: tuple[type[Exception], ...] = (engine.dialect.loaded_dbapi.Error, DBAPIError)
        self._begin_alone = _ALONE_ON_POSTGRES if self.is_shared else "BEGIN IMMEDIATE"
        self._pool, self._sender = pool, sender
        self._compiled = _COMPILED.setdefault(engine.dialect.name, WeakKeyDictionary())

    @classmethod
    def in_file(cls, path: Path, guard: Guard | None = None) -> Self:
        return cls._sqlite(path)._migrated(guard)

    @classmethod
    @contextmanager
    def scratch(cls) -> Iterator[Self]:
        """Make a temporary database with the tables alone, which is quicker than migrating one."""
        with tempfile.TemporaryDirectory() as folder, closing(cls._sqlite(Path(folder, "scratch"))) as database:
            metadata.create_all(database.engine, checkfirst=False)
            yield database

    @classmethod
    def _sqlite(cls, path: Path) -> Self:
        if not path.exists():
            path.touch(mode=0o600)
        options = {"timeout": _BUSY_TIMEOUT_SECONDS, "check_same_thread": False}
        url = URL.create("sqlite", database=str(path))
        engine = create_engine(url, connect_args=options, poolclass=NullPool, paramstyle="named")
        event.listen(engine, "connect", _configure_sqlite)
        return cls(engine, SqlitePool(engine), SqliteSender, partial(datetime.now, UTC))

    @classmethod
    def on_server(cls, url: str, guard: Guard | None = None) -> Self:
        try:
            from sayso.store import postgres

            address = make_url(url).set(drivername="postgresql+psycopg")
            engine = create_engine(address, connect_args=postgres.OPTIONS | {"autocommit": True}, poolclass=NullPool)
            clock = postgres.ServerClock()
            with engine.connect() as connection:  # a pool would only say that it had timed out, and not why
                asked_at = time.monotonic()
                clock.set(connection.execute(select(func.clock_timestamp())).scalar_one(), asked_at=asked_at)
            pool = postgres.pool(_address_of(engine))
            database = cls(engine, pool, partial(postgres.Batch, clock=clock), clock)
        except ImportError:
            raise StoreError("PostgreSQL needs more packages: pip install 'sayso[postgres]'") from None
        except (ArgumentError, ValueError):
            raise StoreError("SAYSO_DATABASE_URL is not like postgresql://user:password@host/name.") from None
        except DBAPIError as error:
            raise cannot("open", f"the database {address.database}", error) from error
        return database._migrated(guard)

    @property
    def address(self) -> Mapping[str, Any]:
        """Return what psycopg needs in order to connect."""
        return _address_of(self.engine)

    def close(self) -> None:
        self._pool.close()

    def read(self, statement: Any, /, **values: object) -> list[Row]:
        with self._session("read", None) as session:
            return session.run(statement, **values)

    def writing(self) -> AbstractContextManager["Session"]:
        """Begin a transaction. SQLite's takes its one lock before it reads, as FOR UPDATE does on PostgreSQL."""
        return self._session("write to", "BEGIN" if self.is_shared else "BEGIN IMMEDIATE")

    def writing_alone(self) -> AbstractContextManager["Session"]:
        """Begin a transaction that waits for any other of its kind, and for a migration."""
        return self._session("write to", self._begin_alone)

    def snapshot(self) -> AbstractContextManager["Session"]:
        """Begin a read-only transaction, whose reads all see one moment."""
        repeatable = (
            "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL idle_in_transaction_session_timeout = 0"
        )
        return self._session("read", repeatable if self.is_shared else "BEGIN")

    def leave_no_copies(self) -> None:
        """Rewrite the file and empty the write-ahead log, where old versions of a deleted row would linger."""
        with self._session("write to", None) as session:
            if self.is_shared:
                session.run(text("VACUUM FULL users"))
                return
            session.run(text("VACUUM"))
            if session.run(text("PRAGMA wal_checkpoint(TRUNCATE)"))[0]["busy"]:
                raise StoreError(f"It is done, but a copy of an old key may linger until {self.name} is closed.")

    def compile(self, statement: Any, names: tuple[str, ...]) -> _Compiled:
        """Compile a statement once for each set of value names, which say what an INSERT or an UPDATE sets."""
        if (forms := self._compiled.get(statement)) is None:
            forms = self._compiled[statement] = {}
        if names not in forms:
            compiled = statement.compile(dialect=self.engine.dialect, column_keys=list(names))
            columns = getattr(statement, "exported_columns", ())
            instants = tuple(column.key for column in columns if isinstance(column.type, Instant))
            forms[names] = _Compiled(str(compiled), compiled.params, instants, not _HAS_NO_ANSWER.match(str(compiled)))
        return forms[names]

    @contextmanager
    def _session(self, verb: str, begin: str | None) -> Iterator["Session"]:
        try:
            connection = self._pool.getconn()
            try:
                sender = self._sender(connection)
                if begin:
                    sender.begin(begin)
                yield Session(self, sender)
                if begin:
                    sender.commit()
            except BaseException:
                with suppress(*self._errors):
                    connection.rollback()
                raise
            finally:
                self._pool.putconn(connection)
        except self._errors as error:
            self._pool.drain()  # whatever broke one connection may have broken them all
            raise cannot(verb, self.name, error) from error

    def _migrated(self, guard: Guard | None) -> Self:
        try:
            self._migrate(guard)
        except BaseException:
            self.close()
            raise
        return self

    def _migrate(self, guard: Guard | None) -> None:
        versions = []
        with suppress(StoreError):
            versions = [row["version_num"] for row in self.read(_VERSION)]
        if versions == [SCHEMA]:
            return
        if guard and versions and versions[0] < SCHEMA:
            with self.snapshot() as session:
                guard(session)
        from alembic import command, config, util  # slow to import, and seldom needed

        try:
            with self.engine.connect() as connection:
                connection.exec_driver_sql(self._begin_alone)
                settings = config.Config(attributes={"connection": connection})
                settings.set_main_option("script_location", "sayso.store:migrations")
                command.upgrade(settings, "head")
                connection.commit()
        except util.CommandError as error:
            raise StoreError(f"{self.name} was written by a newer Sayso: upgrade to open it.") from error
        except DBAPIError as error:
            raise cannot("open", self.name, error) from error


class Session:
    def __init__(self, database: Database, sender: Sender) -> None:
        self.database = database
        self.sender = sender

    def run(self, statement: Any, /, **values: object) -> list[Row]:
        compiled = self.database.compile(statement, tuple(values))
        if not compiled.is_a_query:
            self.sender.execute(compiled.sql, _bound(compiled, values))
            return []
        cursor = self.sender.query(compiled.sql, _bound(compiled, values))
        if (columns := cursor.description) is None or not (found := cursor.fetchall()):
            return []
        names = [column[0] for column in columns]
        rows = [dict(zip(names, row, strict=True)) for row in found]
        for name in compiled.instants:
            for row in rows:
                row[name] = from_microseconds(row[name])
        return rows

    def run_for_each(self, statement: Any, rows: Iterable[Row]) -> None:
        for row in rows:
            self.run(statement, **row)

    def pages(self, table: Table, owner: str | None = None) -> Iterator[list[Row]]:
        """Yield a table's rows in pages. One owner's come in the same order from both databases."""
        first, later = _paging(table, one_owner=owner is not None, is_shared=self.database.is_shared)
        page = self.run(first, owner=owner)
        while page:
            last = {column.name: page[-1][column.name] for column in table.primary_key}
            yield page
            page = self.run(later, **last)


@cache
def _paging(table: Table, *, one_owner: bool, is_shared: bool) -> tuple[Select[Any], Select[Any]]:
    """Build the queries for the first page, and for the page after a key."""
    key = [column for column in table.primary_key if not (one_owner and column.name == "owner")]
    rows = select(table).where(table.c.owner == bindparam("owner")) if one_owner else select(table)
    # SQLite sorts text by its bytes. A whole table needs no particular order, and is quicker by its index.
    by_bytes = is_shared and one_owner
    order = [it.collate("C") if by_bytes and it.type.python_type is str else it for it in key]
    first = rows.order_by(*order).limit(_ROWS_A_PAGE)
    return first, first.where(tuple_(*order) > tuple_(*(bindparam(column.name) for column in key)))


def cannot(verb: str, database: str, error: BaseException) -> StoreError:
    """Word a library's error, of which only the first line is of use to an operator."""
    cause = str(getattr(error, "orig", error)).strip().splitlines()[0].rstrip(".")
    return StoreError(f"Cannot {verb} {database}: {cause}.")


def _address_of(engine: Engine) -> Mapping[str, Any]:
    return engine.dialect.create_connect_args(engine.url)[1]


def _bound(compiled: _Compiled, values: Mapping[str, object]) -> dict[str, object]:
    bound = {**compiled.constants, **values}
    for name, value in values.items():
        if isinstance(value, datetime):
            bound[name] = microseconds(value)
    return bound


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # we issue BEGIN ourselves
    _use_wal(connection)
    connection.execute("PRAGMA secure_delete = ON")  # so that a destroyed key leaves no copy in a free page
    connection.execute("PRAGMA synchronous = FULL")


def _use_wal(connection: sqlite3.Connection) -> None:
    # Of two processes that open a new file together, one is refused at once rather than made to wait.
    for _ in range(_BUSY_TIMEOUT_SECONDS * 10):
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            time.sleep(0.1)
    raise sqlite3.OperationalError("database is locked")
