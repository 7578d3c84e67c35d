"""The schema. Every `body` and `conversation` is encrypted; times are microseconds since the epoch."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def microseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def from_microseconds(count: int | None) -> datetime | None:
    # SQLite lets a column hold anything. A bad value reads as the epoch, so that verification can name the entry.
    try:
        return None if count is None else _EPOCH + count * _MICROSECOND
    except (TypeError, OverflowError):
        return _EPOCH


class Instant(BigInteger):
    """A column type for a time, stored as an integer of microseconds.

    Databases disagree on zones and precision, and the chain hashes the exact value.
    """


metadata = MetaData()

users = Table(
    "users",
    metadata,
    Column("name", String, primary_key=True),
    Column("wrapped_key", LargeBinary),
    Column("first_seq", BigInteger, nullable=False),  # earlier entries were under a key since destroyed
    Column("seq", BigInteger, nullable=False),
    Column("head", LargeBinary, nullable=False),
    Column("channel", String),
    Column("conversation", LargeBinary),
    Column("projection_version", Integer, nullable=False, server_default="1"),
    # Counts the rebuilds of the projections, so that other processes know to drop what they cached.
    Column("rebuilds", Integer, nullable=False, server_default="0"),
    Column("anchor", LargeBinary),  # the head when the master key was last rotated, sealed with the new key
)

identities = Table(
    "identities",
    metadata,
    Column("fingerprint", LargeBinary, primary_key=True),  # a keyed hash of an address, a cookie or a token
    Column("owner", String, nullable=False),
    Column("kind", String, nullable=False),
    Column("expires_at", Instant),
    Index("identities_by_owner", "owner"),
)

log = Table(
    "log",
    metadata,
    Column("owner", String, primary_key=True),
    Column("seq", BigInteger, primary_key=True, autoincrement=False),
    Column("at", Instant, nullable=False),
    Column("kind", String, nullable=False),
    Column("version", Integer, nullable=False),
    Column("actor", String, nullable=False),
    Column("plan", String),
    Column("cause", BigInteger),
    Column("body", LargeBinary, nullable=False),
    Column("hash", LargeBinary, nullable=False),
    Index("log_by_plan", "owner", "plan", "seq"),
)

plans = Table(
    "plans",
    metadata,
    Column("owner", String, primary_key=True),
    Column("id", String, primary_key=True),
    Column("seq", BigInteger, nullable=False),
    Column("active", Boolean, nullable=False),
    Column("body", LargeBinary, nullable=False),
    Index("plans_by_age", "owner", "seq"),
    Index("plans_active", "owner", "active", "seq"),
)

checks = Table(
    "checks",
    metadata,
    Column("owner", String, primary_key=True),
    Column("step", String, primary_key=True),
    Column("due_at", Instant, nullable=False),
    Column("stale_at", Instant),
    Column("provider", String),  # whose rate limit the check draws on
    Column("urgent", Boolean, nullable=False),
    Column("behind", Boolean, nullable=False),
    Column("unresolved", Boolean, nullable=False),
    Column("booking", LargeBinary),  # a keyed hash, by which a webhook finds this check
    Column("read_at", Instant),  # its last read, which lies ahead if the clock has stepped back
    Index("checks_due", "due_at"),
    Index("checks_read", "read_at"),
    Index("checks_by_booking", "booking"),
)

allowances = Table(
    "allowances",
    metadata,
    Column("provider", String, primary_key=True),
    Column("spent_until", Instant, nullable=False),
    Column("written_at", Instant),
)

charges = Table(
    "charges",
    metadata,
    Column("owner", String, primary_key=True),
    Column("key", String, primary_key=True),
    Column("at", Instant, nullable=False),
    Column("body", LargeBinary, nullable=False),
    Index("charges_by_age", "owner", "at"),
)

inbox = Table(
    "inbox",
    metadata,
    Column("owner", String, primary_key=True),
    Column("seq", BigInteger, primary_key=True, autoincrement=False),
)

outbox = Table(
    "outbox",
    metadata,
    Column("at", Instant, nullable=False),
    Column("owner", String, primary_key=True),
    Column("seq", BigInteger, primary_key=True, autoincrement=False),
)

message_keys = Table(
    "message_keys",
    metadata,
    Column("owner", String, primary_key=True),
    Column("fingerprint", LargeBinary, primary_key=True),
)

secrets = Table(
    "secrets",
    metadata,
    Column("owner", String, primary_key=True),  # empty for the operator's secrets
    Column("name", String, primary_key=True),
    Column("body", LargeBinary, nullable=False),
    Column("expires_at", Instant, nullable=False),
)
