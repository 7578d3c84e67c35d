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
    user: str
    entries: int
    fault: str | None
    """What is first wrong."""


def verify(
    database: Database, ring: Ring, only: str | None, earlier: Mapping[str, chain.Head], *, with_projections: bool
) -> Iterator[Verdict]:
    """Each user is read at one moment, so this can run beside a server."""
    names = [only] if only else sorted({*earlier, *(row["name"] for row in database.read(_CHAINS))})
    with Database.scratch() if with_projections else nullcontext() as scratch:
        for user in names:
            with database.snapshot() as session:
                row = next(iter(session.run(_USER, user=user)), None)
                fault = chain.first_break(session, row, earlier.get(user), ring) if row else "its user was removed"
                if scratch and row and row["wrapped_key"] and not fault:
                    fault = _disagreement(session, row, ring, scratch)
            yield Verdict(user, row["seq"] if row else 0, fault)


def _disagreement(session: Session, user: Row, ring: Ring, scratch: Database) -> str | None:
    """Rebuild the projections elsewhere, by the code that writes them, and compare."""
    name = user["name"]
    try:
        key = ring.newest.unwrap(name, user["wrapped_key"])
        with scratch.writing() as rebuilding:
            rebuilding.run(users.insert(), **user)
            rebuilt = Projections(rebuilding, name, key, ring)
            rebuilt.rebuild(chain.entries(session, user, key))
            if user["projection_version"] != projections.VERSION:  # they are replaced before they are read
                return None
            differing = Projections(session, name, key, ring).first_difference(rebuilt)
    except UnreadableError as error:
        return str(error).rstrip(".")
    return differing and f"the {differing} projection disagrees with the log: run `sayso log rebuild`"
