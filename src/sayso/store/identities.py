"""Maps each chat address, cookie, token and invitation to its user. Only a keyed hash of each is kept."""

from collections.abc import Callable
from datetime import datetime, timedelta

from sqlalchemy import bindparam, select

from sayso.store import jobs
from sayso.store.database import Database, upsert
from sayso.store.keys import Ring
from sayso.store.tables import identities, users

FEED = "calendar feed"
"""The kind of a calendar feed's address. It shows its user's bookings, and lets nobody in."""

_EXPIRED = identities.c.expires_at <= bindparam("now")
_LIVE = identities.c.expires_at.is_(None) | ~_EXPIRED
_MATCHES_FINGERPRINT = identities.c.fingerprint == bindparam("mac")
_OWNED = identities.c.owner == bindparam("user")
_BIND = upsert(identities)
_PURGE = identities.delete().where(_EXPIRED)
_REVOKE = identities.delete().where(_OWNED)
_OF_KIND = identities.c.kind == bindparam("which")
_REVOKE_KIND = _REVOKE.where(_OF_KIND)
_REVOKE_EVERYONES = identities.delete().where(_OF_KIND)
_OWNER = select(identities.c.owner).where(_MATCHES_FINGERPRINT, _LIVE)
_TAKE = identities.delete().where(_MATCHES_FINGERPRINT, _LIVE).returning(identities.c.owner)
_KINDS = select(identities.c.kind).where(_OWNED, _LIVE).distinct().order_by(identities.c.kind)
_KINDS_IN_USE = select(identities.c.kind).join(users, users.c.name == identities.c.owner).where(_LIVE).distinct()


class Identities:
    def __init__(self, database: Database, ring: Ring, clock: Callable[[], datetime]) -> None:
        self._database = database
        self._ring = ring
        self._clock = clock
        self.on_revoking: Callable[[str], None] = lambda _: None
        """Hears, after the commit, of each user who has lost an identity. Their open tabs must then end."""

    def bind(self, kind: str, secret: str, user: str, life: timedelta | None = None) -> None:
        """Record that `secret` identifies `user`, for `life` or for good. Expired identities are purged first."""
        now = self._clock()
        with self._database.writing() as session:
            session.run(_PURGE, now=now)
            session.run(
                _BIND, fingerprint=self._mac(kind, secret), owner=user, kind=kind, expires_at=life and now + life
            )

    def owner(self, kind: str, secret: str, *, lasting: timedelta = timedelta()) -> str | None:
        """Return the user that `secret` identifies, if it has more than `lasting` left to live."""
        rows = self._database.read(_OWNER, mac=self._mac(kind, secret), now=self._clock() + lasting)
        return rows[0]["owner"] if rows else None

    def take(self, kind: str, secret: str) -> str | None:
        """Return the user that `secret` identifies, and delete the identity, so that it works only once."""
        with self._database.writing() as session:
            if not (rows := session.run(_TAKE, mac=self._mac(kind, secret), now=self._clock())):
                return None
            user: str = rows[0]["owner"]
            jobs.announce(session, user)
        self.on_revoking(user)
        return user

    def exchange(self, kind: str, secret: str, new_kind: str, new_secret: str, life: timedelta) -> str | None:
        """Take one identity and bind another to its user. It is one transaction, so there is always one of the two."""
        now, fingerprint = self._clock(), self._mac(new_kind, new_secret)
        with self._database.writing() as session:
            if not (rows := session.run(_TAKE, mac=self._mac(kind, secret), now=now)):
                return None
            user: str = rows[0]["owner"]
            session.run(_BIND, fingerprint=fingerprint, owner=user, kind=new_kind, expires_at=now + life)
        return user

    def secret_from(self, seed: str) -> str:
        """Derive a secret that is the same each time, and that nobody can work out without the master key."""
        return self._mac("derived", seed).hex()

    def kinds(self, user: str) -> list[str]:
        """List the kinds of identity that let this user in."""
        return [kind for kind in self._held_by(user) if kind != FEED]

    def kinds_in_use(self) -> set[str]:
        """Return the kinds of identity that let any user in."""
        return {row["kind"] for row in self._database.read(_KINDS_IN_USE, now=self._clock())} - {FEED}

    def has_feed(self, user: str) -> bool:
        return FEED in self._held_by(user)

    def revoke(self, user: str, kind: str | None = None) -> None:
        """Delete a user's identities of one kind, or all of them if no kind is given."""
        with self._database.writing() as session:
            session.run(_REVOKE_KIND if kind else _REVOKE, user=user, which=kind)
            jobs.announce(session, user)
        self.on_revoking(user)

    def revoke_everyones(self, kind: str) -> None:
        with self._database.writing() as session:
            session.run(_REVOKE_EVERYONES, which=kind)

    def _held_by(self, user: str) -> list[str]:
        return [row["kind"] for row in self._database.read(_KINDS, user=user, now=self._clock())]

    def _mac(self, kind: str, secret: str) -> bytes:
        return self._ring.fingerprint(f"{kind} {secret}".encode(errors="replace"))
