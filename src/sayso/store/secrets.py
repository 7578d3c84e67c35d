"""Tokens, encrypted under their owner's key, or the master key for the operator's. They are never in the log."""

from collections.abc import Callable
from contextlib import nullcontext
from datetime import UTC, datetime

from sqlalchemy import bindparam, func, select, text

from sayso.store.database import Database, Row, Session, upsert
from sayso.store.keys import Key
from sayso.store.tables import secrets

OPERATOR = ""
"""The owner of the secrets that belong to no user."""
NEVER = datetime.max.replace(tzinfo=UTC)
"""The expiry of a secret that is kept until it is dropped."""

_OWNED = secrets.c.owner == bindparam("user")
_NAMED = _OWNED & (secrets.c.name == bindparam("secret"))
_LIVE = secrets.c.expires_at > bindparam("now")
_GET = select(secrets.c.body).where(_NAMED, _LIVE)
_TAKE = secrets.delete().where(_NAMED, _LIVE).returning(secrets.c.body)
_DROP = secrets.delete().where(_NAMED)
_PUT = upsert(secrets)
_ADD = text(
    "INSERT INTO secrets (owner, name, body, expires_at) VALUES (:user, :secret, :body, :expires_at)"
    " ON CONFLICT DO NOTHING RETURNING name"
)
_DROP_UNCHANGED = secrets.delete().where(_NAMED, secrets.c.body == bindparam("old")).returning(secrets.c.name)
_PURGE = secrets.delete().where(_OWNED, ~_LIVE)
_PREFIXED = func.substr(secrets.c.name, 1, bindparam("length")) == bindparam("prefix")
_UNDER = select(secrets.c.owner, secrets.c.name, secrets.c.body).where(_PREFIXED, _LIVE)
_OWN_UNDER = _UNDER.where(_OWNED)
_BOTH_UNDER = _UNDER.where(secrets.c.owner.in_([bindparam("user"), bindparam("other")]))
_CLEAR = secrets.delete().where(_OWNED, _PREFIXED)


class Secrets:
    def __init__(self, database: Database, owner: str, key: Callable[[], Key], clock: Callable[[], datetime]) -> None:
        self._database = database
        self._owner = owner
        self._key = key
        self._clock = clock

    def get(self, name: str, session: Session | None = None) -> str | None:
        read = session.run if session else self._database.read
        return self._open(name, read(_GET, user=self._owner, secret=name, now=self._clock()))

    def under(self, prefix: str, session: Session | None = None) -> dict[str, str]:
        """Return every secret whose name begins with the prefix, by the rest of its name."""
        read = session.run if session else self._database.read
        rows = read(_OWN_UNDER, user=self._owner, length=len(prefix), prefix=prefix, now=self._clock())
        return self._open_own(rows, prefix)

    def both_under(self, other: "Secrets", prefix: str) -> tuple[dict[str, str], dict[str, str]]:
        """As `under`, for this owner and another in one round trip."""
        owners = {"user": self._owner, "other": other._owner}
        rows = self._database.read(_BOTH_UNDER, length=len(prefix), prefix=prefix, now=self._clock(), **owners)
        return self._open_own(rows, prefix), other._open_own(rows, prefix)

    def take(self, name: str) -> str | None:
        """Return a secret and delete it, so that only one caller gets it."""
        with self._database.writing() as session:
            rows = session.run(_TAKE, user=self._owner, secret=name, now=self._clock())
        return self._open(name, rows)

    def put(self, name: str, secret: str, expires_at: datetime, within: Session | None = None) -> None:
        sealed = self._key().seal(secret.encode(), secret_place(name))
        with nullcontext(within) if within else self._database.writing() as session:
            session.run(_PURGE, user=self._owner, now=self._clock())
            session.run(_PUT, owner=self._owner, name=name, body=sealed, expires_at=expires_at)

    def swap(self, name: str, expected: str | None, secret: str | None, expires_at: datetime) -> bool:
        """Replace a secret only if it is still `expected`, and say whether it was. None stands for no secret."""
        sealed = None if secret is None else self._key().seal(secret.encode(), secret_place(name))
        held = self._database.read(_GET, user=self._owner, secret=name, now=self._clock())
        if self._open(name, held) != expected:
            return False
        with self._database.writing() as session:
            session.run(_PURGE, user=self._owner, now=self._clock())
            if held and not session.run(_DROP_UNCHANGED, user=self._owner, secret=name, old=held[0]["body"]):
                return False
            return not sealed or bool(
                session.run(_ADD, user=self._owner, secret=name, body=sealed, expires_at=expires_at)
            )

    def drop(self, name: str, within: Session) -> None:
        within.run(_DROP, user=self._owner, secret=name)

    def clear(self, prefix: str) -> None:
        with self._database.writing() as session:
            session.run(_CLEAR, user=self._owner, length=len(prefix), prefix=prefix)

    def _open(self, name: str, rows: list[Row]) -> str | None:
        return self._key().open(rows[0]["body"], secret_place(name)).decode() if rows else None

    def _open_own(self, rows: list[Row], prefix: str) -> dict[str, str]:
        sealed = {row["name"]: row["body"] for row in rows if row["owner"] == self._owner}
        if not sealed:  # finding a user's key takes a query
            return {}
        key = self._key()
        return {name.removeprefix(prefix): key.open(body, secret_place(name)).decode() for name, body in sealed.items()}


def secret_place(name: str) -> str:
    return f"the token {name}"
