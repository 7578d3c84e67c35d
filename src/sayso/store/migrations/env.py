"""Runs the migrations inside the transaction that `database.open_database` holds."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
