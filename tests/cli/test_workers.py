"""Real processes on PostgreSQL, with a wrong clock or a silent database."""

from contextlib import closing
from datetime import UTC, datetime

import pytest

from sayso.core import entries as facts
from sayso.store import Store
from tests.cli.driving import PATIENCE_SECONDS
from tests.link import link_to
from tests.skew import skewed_by


@pytest.mark.parametrize("minutes", [5, -5])
def test_a_worker_whose_clock_is_wrong_goes_by_the_databases(sayso, postgres, minutes):
    url, began = postgres.new_database(), datetime.now(UTC)
    said = sayso.run("chat", input="/sample\nGet me home\nyes\n", SAYSO_DATABASE_URL=url, **skewed_by(minutes))
    assert (said.returncode, said.stderr) == (0, "")
    with closing(Store.open(sayso.home, url=url)) as store:
        log = list(store.log("local"))
    assert any(isinstance(entry.fact, facts.Claimed) for entry in log)
    assert all(began <= entry.at <= datetime.now(UTC) for entry in log)


def test_sigterm_stops_a_worker_whose_database_is_silent(sayso, postgres):
    with link_to(postgres.new_database()) as link:
        sayso.env["SAYSO_DATABASE_URL"] = link.url
        server = sayso.start("serve", "--port", "0")
        assert b"Sayso is at" in server.stdout.readline()
        link.silence()
        server.terminate()
        assert server.wait(PATIENCE_SECONDS) == 0
