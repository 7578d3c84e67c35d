"""A PostgreSQL database of release 0.1.0 upgrades, with the work that was waiting in it."""

import asyncio
import json
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import psycopg
import pytest
from alembic import command, config
from sqlalchemy import NullPool, create_engine, make_url

from sayso.core.lifecycle import UNRESOLVED
from sayso.service.runner import runner_for
from sayso.store import Store, StoreError
from tests.channels.web.site import until
from tests.rig import Rig

RELEASE = Path(__file__).parent / "0.1.0"


@pytest.fixture
def home(tmp_path):
    return shutil.copytree(RELEASE / "home", tmp_path / "home")


@pytest.fixture
def url(postgres, home):
    """The release's rows, in the tables that its own migration makes."""
    url = postgres.new_database("template1")
    with create_engine(make_url(url).set(drivername="postgresql+psycopg"), poolclass=NullPool).begin() as connection:
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", "sayso.store:migrations")
        command.upgrade(settings, "0001")
    with closing(sqlite3.connect(home / "sayso.db")) as source, psycopg.connect(url) as target:
        target.execute("SET session_replication_role = replica")  # so that tables may come in any order
        for [table] in source.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'alem%'"):
            rows = source.execute(f"SELECT * FROM {table}")
            columns = ", ".join(f'"{column[0]}"' for column in rows.description)
            with target.cursor().copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
    return url


async def test_its_waiting_turn_and_its_due_checks_are_done_and_nothing_is_sent_again(home, url):
    rig = Rig(home, sandbox_file=home / "sandbox.db", database_url=url)
    rig.now = datetime.fromisoformat(json.loads((RELEASE / "expected.json").read_text())["now"]) + timedelta(minutes=2)
    async with rig:
        before, due = await rig.writes(), rig.store.due_checks.due()
        assert rig.store.waiting_users() == ["dee"] and due
        async with runner_for(rig.app, rig.settings).running():
            await until(lambda: not rig.store.waiting_users() and not set(due) & set(rig.store.due_checks.due()))
            async with asyncio.timeout(30):
                while any(step.state in UNRESOLVED for step in rig.store.state("dee").open_steps()):
                    rig.now += timedelta(seconds=5)
                    await asyncio.sleep(0.1)
        assert await rig.writes() == before
        assert [verdict.fault for verdict in rig.store.verify()] == [None] * 5


def test_it_is_not_upgraded_while_one_of_its_workers_runs(home, url):
    with psycopg.connect(url, autocommit=True) as old_worker:
        old_worker.execute("INSERT INTO leases VALUES ('sayso', 'a', extract(epoch FROM now() + '1 min') * 1000000)")
        with pytest.raises(StoreError, match="A worker of an older Sayso is running"):
            Store.open(home, url=url)
        assert old_worker.execute("SELECT * FROM alembic_version").fetchall() == [("0001",)]
        old_worker.execute("UPDATE leases SET expires_at = 0")
    with closing(Store.open(home, url=url)) as store:
        assert store.waiting_users() == ["dee"]
