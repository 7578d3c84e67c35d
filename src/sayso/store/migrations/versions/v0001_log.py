"""Creates the log and its projections."""

from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Integer, LargeBinary, String

revision = "0001"
down_revision = None

_REFUSE = "BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END"
_APPEND_ONLY = {
    "sqlite": (
        f"CREATE TRIGGER log_no_update BEFORE UPDATE ON log {_REFUSE}",
        f"CREATE TRIGGER log_no_delete BEFORE DELETE ON log {_REFUSE}",
        # INSERT OR REPLACE deletes without firing the trigger above.
        "CREATE TRIGGER log_no_replace BEFORE INSERT ON log"
        f" WHEN EXISTS (SELECT 1 FROM log WHERE owner = NEW.owner AND seq = NEW.seq) {_REFUSE}",
    ),
    "postgresql": (
        "CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql"
        " AS $$ BEGIN RAISE EXCEPTION 'the log is append-only'; END $$",
        "CREATE TRIGGER log_no_update BEFORE UPDATE ON log EXECUTE FUNCTION refuse_change()",
        "CREATE TRIGGER log_no_delete BEFORE DELETE OR TRUNCATE ON log EXECUTE FUNCTION refuse_change()",
    ),
}


def _owner() -> Column[str]:
    return Column("owner", String, primary_key=True)


def _seq() -> Column[int]:
    return Column("seq", BigInteger, primary_key=True, autoincrement=False)


def _create_narrow(name: str, *columns: Column[Any]) -> None:
    """Create a table with no rowid. SQLite keeps its rows in the key's own tree, which saves a page at each commit."""
    op.create_table(name, *columns, sqlite_with_rowid=False)


def upgrade() -> None:
    op.create_table(
        "users",
        Column("name", String, primary_key=True),
        Column("wrapped_key", LargeBinary),
        Column("first_seq", BigInteger, nullable=False),
        Column("seq", BigInteger, nullable=False),
        Column("head", LargeBinary, nullable=False),
        Column("channel", String),
        Column("conversation", LargeBinary),
    )
    op.create_table(
        "identities",
        Column("fingerprint", LargeBinary, primary_key=True),
        Column("owner", String, nullable=False),
        Column("kind", String, nullable=False),
        Column("expires_at", BigInteger),
    )
    op.create_index("identities_by_owner", "identities", ["owner"])
    op.create_table(
        "log",
        _owner(),
        _seq(),
        Column("at", BigInteger, nullable=False),
        Column("kind", String, nullable=False),
        Column("version", Integer, nullable=False),
        Column("actor", String, nullable=False),
        Column("plan", String),
        Column("cause", BigInteger),
        Column("body", LargeBinary, nullable=False),
        Column("hash", LargeBinary, nullable=False),
    )
    op.create_index("log_by_plan", "log", ["owner", "plan", "seq"])
    for trigger in _APPEND_ONLY[op.get_bind().dialect.name]:
        op.execute(trigger)

    op.create_table(
        "plans",
        _owner(),
        Column("id", String, primary_key=True),
        Column("seq", BigInteger, nullable=False),
        Column("active", Boolean, nullable=False),
        Column("body", LargeBinary, nullable=False),
    )
    op.create_index("plans_by_age", "plans", ["owner", "seq"])
    op.create_index("plans_active", "plans", ["owner", "active", "seq"])

    _create_narrow(
        "checks",
        _owner(),
        Column("step", String, primary_key=True),
        Column("due_at", BigInteger, nullable=False),
        Column("stale_at", BigInteger),
        Column("provider", String),
        Column("urgent", Boolean, nullable=False),
        Column("behind", Boolean, nullable=False),
        Column("unresolved", Boolean, nullable=False),
        Column("booking", LargeBinary),
    )
    op.create_index("checks_due", "checks", ["due_at"])
    op.create_index("checks_by_booking", "checks", ["booking"])
    op.create_table(
        "leases",
        Column("name", String, primary_key=True),
        Column("worker", String, nullable=False),
        Column("expires_at", BigInteger, nullable=False),
    )
    op.create_table(
        "allowances", Column("provider", String, primary_key=True), Column("spent_until", BigInteger, nullable=False)
    )

    op.create_table(
        "charges",
        _owner(),
        Column("key", String, primary_key=True),
        Column("at", BigInteger, nullable=False),
        Column("body", LargeBinary, nullable=False),
    )
    op.create_index("charges_by_age", "charges", ["owner", "at"])

    _create_narrow("inbox", _owner(), _seq())
    _create_narrow("outbox", _owner(), _seq(), Column("at", BigInteger, nullable=False))
    _create_narrow("message_keys", _owner(), Column("fingerprint", LargeBinary, primary_key=True))
    op.create_table(
        "secrets",
        _owner(),
        Column("name", String, primary_key=True),
        Column("body", LargeBinary, nullable=False),
        Column("expires_at", BigInteger, nullable=False),
    )
