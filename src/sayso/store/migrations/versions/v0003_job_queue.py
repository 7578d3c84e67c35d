"""Puts Procrastinate's tables in place of the leases, and records when a check and a rate budget were last written.

A worker of release 0.1 would defer no jobs, so none may be running. One that was paused finds no leases when it wakes,
and can take no work.
"""

from alembic import op
from sqlalchemy import BigInteger, Column

from sayso.core.errors import StoreError

revision = "0003"
down_revision = "0002"

_LIVE_LEASES = "SELECT count(*) FROM leases WHERE expires_at > extract(epoch FROM clock_timestamp()) * 1000000"


def upgrade() -> None:
    connection = op.get_bind()
    if connection.dialect.name == "postgresql":
        from procrastinate.schema import SchemaManager

        connection.exec_driver_sql("LOCK TABLE leases")
        if connection.exec_driver_sql(_LIVE_LEASES).scalar():
            raise StoreError(
                "A worker of an older Sayso is running on this database. Stop them all, wait 15 seconds, and try again."
            )
        connection.exec_driver_sql(SchemaManager.get_schema().replace("%", "%%"))
    op.drop_table("leases")
    op.add_column("checks", Column("read_at", BigInteger))
    op.create_index("checks_read", "checks", ["read_at"])
    op.add_column("allowances", Column("written_at", BigInteger))
