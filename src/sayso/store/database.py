"""Opening the database, at the current schema. All that is particular to SQLite is here or in a migration."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, text
from sqlalchemy.exc import DBAPIError

from sayso.core.errors import StoreError

SCHEMA = "0001"

_BUSY_TIMEOUT_SECONDS = 10


@contextmanager
def using_folder(home: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise StoreError(f"Cannot use {home} as the data folder ({cause}): set SAYSO_HOME to another.") from error


def open_database(path: Path) -> Engine:
    if not path.exists():
        path.touch(mode=0o600)
    engine = create_engine(URL.create("sqlite", database=str(path)), connect_args={"timeout": _BUSY_TIMEOUT_SECONDS})
    event.listen(engine, "connect", _configure)
    event.listen(engine, "begin", _begin)
    with transaction(engine) as connection:
        current = _schema_of(connection) == SCHEMA
    if not current:
        with transaction(engine, writing=True) as connection:
            _migrate(connection)
    return engine


@contextmanager
def transaction(engine: Engine, *, writing: bool = False) -> Iterator[Connection]:
    try:
        with engine.connect() as connection:
            connection.info["writing"] = writing
            with connection.begin():
                yield connection
    except DBAPIError as error:
        verb = "write to" if writing else "read"
        raise StoreError(f"Cannot {verb} {engine.url.database}: {error.orig}.") from error


def leave_no_copies(engine: Engine) -> None:
    """Rewrite the file and empty the write-ahead log, where old versions of a deleted row would linger."""
    with transaction(engine) as connection:
        connection.exec_driver_sql("VACUUM")
        busy = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
    if busy:
        raise StoreError(
            f"The user is erased, but a copy of their key may linger until {engine.url.database} is closed."
        )


def _configure(connection: sqlite3.Connection, _record: object) -> None:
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


def _begin(connection: Connection) -> None:
    # A writer takes the lock before it reads, which is what FOR UPDATE does elsewhere.
    if connection.info["writing"]:
        connection.exec_driver_sql("BEGIN IMMEDIATE")


def _schema_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))  # type: ignore[no-any-return]


def _migrate(connection: Connection) -> None:
    from alembic import command, config, util  # slow to import, and seldom needed

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", "sayso.store:migrations")
    try:
        command.upgrade(settings, "head")
    except util.CommandError as error:
        raise StoreError(
            f"{connection.engine.url.database} was written by a newer Sayso: upgrade to open it."
        ) from error
