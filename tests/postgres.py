"""A throwaway PostgreSQL cluster on loopback, from the binaries on this machine."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

from sayso.store.database import Database


def binaries():
    found = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs PostgreSQL's binaries")
    return Path(found).resolve().parent


class Cluster:
    def __init__(self, folder, *, durable):
        self._bin, self._data, self._numbers = binaries(), Path(folder, "data"), itertools.count()
        self._as = {"user": "postgres"} if os.geteuid() == 0 else {}  # it refuses to run as root
        if self._as:
            shutil.chown(folder, "postgres")
        self._run("initdb", "-U", "sayso", "-A", "trust", "-E", "UTF8", "--no-sync")
        with socket.create_server(("127.0.0.1", 0)) as free:  # at the last moment, or another test could take it
            port = free.getsockname()[1]
        self._url = f"postgresql://sayso@127.0.0.1:{port}"
        self._options = f"-h 127.0.0.1 -p {port} -k {folder} -c fsync={'on' if durable else 'off'}"
        self.start()
        Database.on_server(self.new_database("template1")).close()

    def start(self):
        self._run("pg_ctl", "start", "-w", "-o", self._options, "-l", str(self._data / "log"))

    def crash(self):
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def new_database(self, template="db0"):
        """Its URL. By default it is already migrated."""
        name = f"db{next(self._numbers)}"
        with psycopg.connect(f"{self._url}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return f"{self._url}/{name}"

    def _run(self, program, *arguments):
        command = [self._bin / program, "-D", self._data, *arguments]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=self._data.parent, **self._as)


@contextmanager
def cluster(*, durable=False):
    with tempfile.TemporaryDirectory() as folder:
        running = Cluster(folder, durable=durable)
        try:
            yield running
        finally:
            running.crash()
