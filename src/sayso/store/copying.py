"""Copies one database to another, SQLite or PostgreSQL. Rows are copied unchanged, so hash chains stay valid."""

from sqlalchemy import select

from sayso.core.errors import StoreError
from sayso.store import tables
from sayso.store.database import Database


def copy(source: Database, target: Database) -> None:
    """Copy a snapshot of `source` in one transaction. The target must hold no user."""
    with source.snapshot() as reading, target.writing() as writing:
        if writing.run(select(tables.users.c.name).limit(1)):
            raise StoreError(f"Cannot copy into {target.name}, which already holds users: use a new one.")
        for table in tables.metadata.sorted_tables:
            if table is not tables.log:
                writing.run(table.delete())
            insert, flags = table.insert(), [column.name for column in table.c if column.type.python_type is bool]
            for page in reading.pages(table):
                writing.run_for_each(insert, (row | {name: bool(row[name]) for name in flags} for row in page))
