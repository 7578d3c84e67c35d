"""Tokens, encrypted under their owner's key, or the master key for the operator's. They are never in the log."""

from collections.abc import Callable
from datetime import datetime

from sqlalchemy import Engine, bindparam, select

from sayso.store.database import transaction
from sayso.store.keys import Key
from sayso.store.tables import secrets

_OWNED = secrets.c.owner == bindparam("user")
_NAMED = _OWNED & (secrets.c.name == bindparam("secret"))
_LIVE = secrets.c.expires_at > bindparam("now")
_GET = select(secrets.c.body).where(_NAMED, _LIVE)
_TAKE = secrets.delete().where(_NAMED, _LIVE).returning(secrets.c.body)
_MAKE_ROOM = secrets.delete().where(_NAMED | (_OWNED & ~_LIVE))


class Secrets:
    def __init__(self, engine: Engine, owner: str, key: Callable[[], Key], clock: Callable[[], datetime]) -> None:
        self._engine = engine
        self._owner = owner
        self._key = key
        self._clock = clock

    def get(self, name: str) -> str | None:
        with transaction(self._engine) as connection:
            sealed = connection.scalar(_GET, self._naming(name))
        return self._open(name, sealed)

    def take(self, name: str) -> str | None:
        """As `get`, but only once."""
        with transaction(self._engine, writing=True) as connection:
            sealed = connection.scalar(_TAKE, self._naming(name))
        return self._open(name, sealed)

    def put(self, name: str, secret: str, expires_at: datetime) -> None:
        sealed = self._key().seal(secret.encode(), f"the token {name}")
        with transaction(self._engine, writing=True) as connection:
            connection.execute(_MAKE_ROOM, self._naming(name))
            row = {"owner": self._owner, "name": name, "body": sealed, "expires_at": expires_at}
            connection.execute(secrets.insert(), row)

    def clear(self, prefix: str) -> None:
        named = secrets.c.name.startswith(prefix, autoescape=True)
        with transaction(self._engine, writing=True) as connection:
            connection.execute(secrets.delete().where(_OWNED, named), {"user": self._owner})

    def _naming(self, name: str) -> dict[str, object]:
        return {"user": self._owner, "secret": name, "now": self._clock()}

    def _open(self, name: str, sealed: bytes | None) -> str | None:
        return self._key().open(sealed, f"the token {name}").decode() if sealed else None
