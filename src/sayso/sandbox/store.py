"""The SQLite file behind every stand-in. Each module brings its own tables; times are epoch seconds."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

LOCK_WAIT_SECONDS = 10


def connect(path: Path | None, schemas: Iterable[str]) -> sqlite3.Connection:
    if path is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)  # it holds names, phone numbers and addresses
        path.chmod(0o600)
    # The thread that builds the app need not be the one that serves it.
    db = sqlite3.connect(path or ":memory:", timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False)
    db.row_factory = sqlite3.Row
    _use_wal(db)
    db.execute("PRAGMA synchronous = NORMAL")  # a commit outlives a killed process without waiting for the disk
    db.executescript(f"BEGIN IMMEDIATE; {''.join(schemas)} COMMIT;")
    return db


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """Hold the write lock throughout. Requests share the connection, so never await inside."""
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def _use_wal(db: sqlite3.Connection) -> None:
    # When two processes open a new file together, this pragma fails at once instead of waiting for the lock.
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def erase(path: Path, scope: str) -> None:
    """Remove every record made under one scope, leaving no copy in the file."""
    with closing(connect(path, ())) as db:
        tables = "SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE c.name = 'scope'"
        with transaction(db):
            for (table,) in db.execute(f"{tables} AND t.type = 'table'").fetchall():
                db.execute(f"DELETE FROM {table} WHERE scope = ?", (scope,))
        db.execute("VACUUM")
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
