"""Checks that each user's chain is whole, and that their projections are what their log folds to."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from typing import NamedTuple

from sqlalchemy import bindparam, select, union

from sayso.core.errors import UnreadableError
from sayso.store import chain, projections
from sayso.store.database import Database, Row, Session
from sayso.store.keys import Ring
from sayso.store.projections import Projections
from sayso.store.tables import log, users

_CHAINS = union(select(users.c.name), select(log.c.owner))
_USER = select(users).where(users.c.name == bindparam("user"))


class Verdict(NamedTuple):
    """The result of verifying one user's log."""

    user: str
    entries: int
    fault: str | None
    """The first fault that was found, or None if there is none."""


def verify(
    database: Database, ring: Ring, only: str | None, earlier: Mapping[str, chain.Head], *, with_projections: bool
) -> Iterator[Verdict]:
    """Verify every user's log, or `only` one, and yield a verdict for each.

    Each user is read from one database snapshot, so this can run beside a server.
    """
    names = [only] if only else sorted({*earlier, *(row["name"] for row in database.read(_CHAINS))})
    with Database.scratch() if with_projections else nullcontext() as scratch:
        for user in names:
            with database.snapshot() as session:
                row = next(iter(session.run(_USER, user=user)), None)
                fault = chain.first_break(session, row, earlier.get(user), ring) if row else "its user was removed"
                if scratch and row and row["wrapped_key"] and not fault:
                    fault = _projection_fault(session, row, ring, scratch)
            yield Verdict(user, row["seq"] if row else 0, fault)


def _projection_fault(session: Session, user: Row, ring: Ring, scratch: Database) -> str | None:
    """Rebuild a user's projections in `scratch`, by the code that writes them, and describe the first difference."""
    name = user["name"]
    try:
        key = ring.newest.unwrap(name, user["wrapped_key"])
        with scratch.writing() as rebuilding:
            rebuilding.run(users.insert(), **user)
            rebuilt = Projections(rebuilding, name, key, ring)
            rebuilt.rebuild(chain.entries(session, user, key))
            if user["projection_version"] != projections.VERSION:  # outdated ones are rebuilt before they are read
                return None
            differing = Projections(session, name, key, ring).first_difference(rebuilt)
    except UnreadableError as error:
        return str(error).rstrip(".")
    return differing and f"the {differing} projection disagrees with the log: run `sayso log rebuild`"
