"""Copies everything from one database to another, of either kind. Rows go as they are, so chains stay whole."""

from collections.abc import Iterator

from sqlalchemy import Table, bindparam, select, tuple_

from sayso.core.errors import StoreError
from sayso.store import tables
from sayso.store.database import Database, Row, Session

_PAGE = 1000


def copy(source: Database, target: Database) -> None:
    """As of one moment, and whole or not at all. The target must hold no user."""
    with source.snapshot() as reading, target.writing() as writing:
        if writing.run(select(tables.users.c.name).limit(1)):
            raise StoreError(f"Cannot copy into {target.name}, which already holds users: use a new one.")
        for table in tables.metadata.sorted_tables:
            if table is tables.leases:
                continue
            if table is not tables.log:
                writing.run(table.delete())
            insert, flags = table.insert(), [column.name for column in table.c if column.type.python_type is bool]
            for page in _pages(reading, table):
                writing.run_for_each(insert, (row | {name: bool(row[name]) for name in flags} for row in page))


def _pages(session: Session, table: Table) -> Iterator[list[Row]]:
    key = list(table.primary_key)
    first = select(table).order_by(*key).limit(_PAGE)
    later = first.where(tuple_(*key) > tuple_(*(bindparam(column.name) for column in key)))
    page = session.run(first)
    while page:
        yield page
        page = session.run(later, **{column.name: page[-1][column.name] for column in key})
