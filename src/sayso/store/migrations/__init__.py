"""Alembic migrations. `database.SCHEMA` names the newest."""
