"""Adds columns for each user's projection version, their rebuild count, and their chain's head at the last rotation."""

from alembic import op
from sqlalchemy import Column, Integer, LargeBinary

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("users", Column("projection_version", Integer, nullable=False, server_default="1"))
    op.add_column("users", Column("rebuilds", Integer, nullable=False, server_default="0"))
    op.add_column("users", Column("anchor", LargeBinary))
