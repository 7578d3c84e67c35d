"""Checks that a key ring belongs to a database, and moves the database on to the ring's newest key.

A rotation first adds a key to the file, and then rewraps everything in one transaction. After a crash between the two
the database is under an older key of the ring, as a restored backup may be, and opening it finishes the job.
"""

from contextlib import suppress
from datetime import UTC, datetime

from sqlalchemy import Column, Table, bindparam, select

from sayso.core.errors import StoreError, UnreadableError
from sayso.store import chain
from sayso.store.database import Database, Session, upsert
from sayso.store.keys import KEY_FILE, Key, Ring, key_place
from sayso.store.secrets import OPERATOR, secret_place
from sayso.store.tables import checks, identities, log, secrets, users

_KEY_CHECK = "key check"
_LEGACY_PROOF = b"ok"  # what the first release stored as the key check
_OWNED_BY_OPERATOR = secrets.c.owner == OPERATOR
_READ_CHECK = select(secrets.c.body).where(_OWNED_BY_OPERATOR, secrets.c.name == _KEY_CHECK)
_PUT_SECRET = upsert(secrets)
_FIRST_ENTRY = select(log, users.c.wrapped_key).join(users, (log.c.owner == users.c.name) & (log.c.seq == 1))
_OLDEST_USER = _FIRST_ENTRY.order_by(log.c.at, log.c.owner).limit(1)
_CHANGE_USER = users.update().where(users.c.name == bindparam("user"))


def check_ring(session: Session, ring: Ring) -> Ring | None:
    """Return the ring up to the key that the data is under, or None if the database has no key yet.

    Raises StoreError for a wrong ring. This only reads, and only what the first schema had, so a wrong key is refused
    before even a migration.
    """
    stages = [Ring(ring.keys[:count]) for count in range(len(ring.keys), 0, -1)]
    checked = session.run(_READ_CHECK)
    if fitting := [stage for stage in stages if checked and _passes_key_check(stage, checked[0]["body"])]:
        return fitting[0]
    oldest = session.run(_OLDEST_USER)  # only now, since it reads every user's first entry
    if oldest and not checked and _wrote_first_entry(stages[-1].newest, oldest[0]):
        return stages[-1]
    # A local file with no users has nothing to lose. In a shared database, other machines may be about to add a user.
    if oldest or (checked and session.database.is_shared):
        raise StoreError(
            f"{KEY_FILE} is not the one that {session.database.name} was written with, so nothing was changed."
            " Put that file back whole, as its last rotation left it, or copy it from the first machine."
        )
    return None


def adopt_ring(database: Database, ring: Ring) -> None:
    """Move the database to the ring's newest key, or refuse the ring. Nothing is written if it is there already."""
    with database.snapshot() as session:
        if check_ring(session, ring) == ring and session.run(_READ_CHECK):
            return
    with database.writing_alone() as session:
        old = check_ring(session, ring)
        if old is None:
            session.run(secrets.delete().where(_OWNED_BY_OPERATOR))
        elif old != ring:
            _rewrap(session, old, ring)
        proof = ring.newest.seal(_proof(ring), secret_place(_KEY_CHECK))
        never = datetime.max.replace(tzinfo=UTC)
        session.run(_PUT_SECRET, owner=OPERATOR, name=_KEY_CHECK, body=proof, expires_at=never)


def _rewrap(session: Session, old: Ring, new: Ring) -> None:
    """Re-encrypt users' keys and the operator's secrets under the new key, anchor each chain, and renew the hashes."""

    def resealed(sealed: bytes, place: str) -> bytes:
        try:
            return new.newest.seal(old.newest.open(sealed, place), place)
        except UnreadableError:  # left for `log verify` to report, so that one damaged row cannot shut everyone out
            return sealed

    for row in session.run(select(users)):
        user, head = row["name"], chain.Head(row["seq"], row["head"])
        wrapped = row["wrapped_key"] and resealed(row["wrapped_key"], key_place(user))
        session.run(_CHANGE_USER, user=user, wrapped_key=wrapped, anchor=chain.anchor(user, head, new.newest))
    for row in session.run(select(secrets).where(_OWNED_BY_OPERATOR)):
        session.run(_PUT_SECRET, **row | {"body": resealed(row["body"], secret_place(row["name"]))})
    added = Ring(new.keys[len(old.keys) :])
    _rehash_column(session, identities, identities.c.fingerprint, added)
    _rehash_column(session, checks, checks.c.booking, added)


def _rehash_column(session: Session, table: Table, column: Column[bytes], added: Ring) -> None:
    stored = [row[column.name] for row in session.run(select(column).where(column.is_not(None)).distinct())]
    change = table.update().where(column == bindparam("old"))
    session.run_for_each(change, ({"old": old, column.name: added.fingerprint(old)} for old in stored))


def _proof(ring: Ring) -> bytes:
    """Compute the key check's value. It depends on every key, so a ring that has lost an old one is refused too."""
    return ring.fingerprint(_KEY_CHECK.encode())


def _passes_key_check(ring: Ring, sealed: bytes) -> bool:
    with suppress(UnreadableError):
        proof = ring.newest.open(sealed, secret_place(_KEY_CHECK))
        return proof == _proof(ring) or (proof == _LEGACY_PROOF and len(ring.keys) == 1)
    return False


def _wrote_first_entry(key: Key, first_entry: chain.Row) -> bool:
    """Say whether `key` wrapped this user's key or signed their first entry.

    This identifies the key of SQLite data from release 0.1, which has no key check.
    """
    with suppress(UnreadableError):
        return bool(key.unwrap(first_entry["owner"], first_entry["wrapped_key"]))
    return bool(chain.link(chain.GENESIS, first_entry, key) == first_entry["hash"])
