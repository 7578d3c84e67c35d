"""Leases that divide work among the workers that share PostgreSQL. One lapses unless its worker's heartbeat renews it.

Leases go by the database's clock, so that machines need not agree on the time.
"""

from sqlalchemy import text

from sayso.store.database import Database

LIFE_SECONDS = 15

_NOW = "CAST(extract(epoch FROM clock_timestamp()) * 1000000 AS bigint)"
_UNTIL = f"{_NOW} + {LIFE_SECONDS * 1_000_000}"
_TAKE = text(
    f"INSERT INTO leases VALUES (:name, :worker, {_UNTIL}) ON CONFLICT (name) DO UPDATE"
    f" SET worker = :worker, expires_at = {_UNTIL}"
    f" WHERE leases.worker = :worker OR leases.expires_at < {_NOW} RETURNING name"
)
_RENEW = text(f"UPDATE leases SET expires_at = {_UNTIL} WHERE worker = :worker AND name = ANY(:names) RETURNING name")
_RELEASE = text("DELETE FROM leases WHERE worker = :worker AND name = :name")


class Leases:
    def __init__(self, database: Database, worker: str) -> None:
        self._database = database
        self._worker = worker

    def take(self, name: str) -> bool:
        """Take or extend a lease, and say whether that worked. It fails while another worker holds the lease."""
        with self._database.writing() as session:
            return bool(session.run(_TAKE, name=name, worker=self._worker))

    def renew(self, names: set[str]) -> set[str]:
        """Extend the named leases, and return those that this worker still holds."""
        with self._database.writing() as session:
            return {row["name"] for row in session.run(_RENEW, names=list(names), worker=self._worker)}

    def release(self, name: str) -> None:
        with self._database.writing() as session:
            session.run(_RELEASE, name=name, worker=self._worker)
