"""Opening the database, at the current schema. All that is particular to SQLite is here or in a migration."""

import sqlite3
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


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # we issue BEGIN ourselves
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")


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
