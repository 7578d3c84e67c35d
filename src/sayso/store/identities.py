"""Who a chat address, a cookie, a token or an invitation belongs to. Only a keyed hash of each is kept."""

from collections.abc import Callable
from datetime import datetime, timedelta

from sqlalchemy import Engine, bindparam, select

from sayso.store.database import transaction
from sayso.store.keys import Key
from sayso.store.tables import identities

_EXPIRED = identities.c.expires_at <= bindparam("now")
_LIVE = identities.c.expires_at.is_(None) | ~_EXPIRED
_NAMED = identities.c.fingerprint == bindparam("mac")
_OWNED = identities.c.owner == bindparam("user")
_OWNER = select(identities.c.owner).where(_NAMED, _LIVE)
_TAKE = identities.delete().where(_NAMED, _LIVE).returning(identities.c.owner)
_KINDS = select(identities.c.kind).where(_OWNED, _LIVE).distinct().order_by(identities.c.kind)


class Identities:
    def __init__(self, engine: Engine, master: Key, clock: Callable[[], datetime]) -> None:
        self._engine = engine
        self._master = master
        self._clock = clock

    def bind(self, kind: str, secret: str, user: str, life: timedelta | None = None) -> None:
        naming = self._naming(kind, secret)
        row = {"fingerprint": naming["mac"], "owner": user, "kind": kind, "expires_at": life and self._clock() + life}
        with transaction(self._engine, writing=True) as connection:
            connection.execute(identities.delete().where(_NAMED | _EXPIRED), naming)
            connection.execute(identities.insert(), row)

    def owner(self, kind: str, secret: str) -> str | None:
        with transaction(self._engine) as connection:
            owner: str | None = connection.scalar(_OWNER, self._naming(kind, secret))
        return owner

    def take(self, kind: str, secret: str) -> str | None:
        """As `owner`, but only once."""
        with transaction(self._engine, writing=True) as connection:
            owner: str | None = connection.scalar(_TAKE, self._naming(kind, secret))
        return owner

    def kinds(self, user: str) -> list[str]:
        with transaction(self._engine) as connection:
            return list(connection.scalars(_KINDS, {"user": user, "now": self._clock()}))

    def revoke(self, user: str, kind: str | None = None) -> None:
        """All of one kind, or all."""
        theirs = identities.delete().where(_OWNED)
        with transaction(self._engine, writing=True) as connection:
            connection.execute(theirs.where(identities.c.kind == kind) if kind else theirs, {"user": user})

    def _naming(self, kind: str, secret: str) -> dict[str, object]:
        return {"mac": self._master.mac(f"{kind} {secret}".encode(errors="replace")), "now": self._clock()}
