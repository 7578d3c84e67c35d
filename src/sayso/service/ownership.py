"""Which process does what. On one machine that goes by file locks, and on several by leases."""

import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from filelock import FileLock, Timeout

from sayso.store import Store, StoreError
from sayso.store.leases import LIFE_SECONDS, Leases

MONITOR = "sayso"
PLATFORMS = "platforms"
"""Polling and sending on the chat platforms, which only a server can do."""

_HEARTBEAT_SECONDS = 3


class Ownership(Protocol):
    """Says what this process may do. On PostgreSQL, all but `holds` wait for the database."""

    def holds(self, role: str) -> bool: ...

    def keep_up(self) -> None:
        """Take any of this process's roles that is free, and keep those held. It must be called often."""

    def take_turns_of(self, user: str) -> bool: ...

    def leave_turns_of(self, user: str) -> None: ...

    def give_up(self) -> None: ...


def ownership_of(store: Store, home: Path, roles: Sequence[str]) -> Ownership:
    if store.database.is_shared:
        return _Shared(Leases(store.database, secrets.token_hex(8)), roles)
    return _Sole({role: FileLock(home / f"{role}.lock", blocking=False, thread_local=False) for role in roles})


class _Sole:
    """Whoever runs the monitor takes every turn. Others attach through the inbox and outbox, until it exits."""

    def __init__(self, locks: dict[str, FileLock]) -> None:
        self._locks = locks

    def holds(self, role: str) -> bool:
        return role in self._locks and self._locks[role].is_locked

    def keep_up(self) -> None:
        for lock in self._locks.values():
            with suppress(Timeout):
                if not lock.is_locked:
                    lock.acquire()

    def take_turns_of(self, user: str) -> bool:
        return self.holds(MONITOR)

    def leave_turns_of(self, user: str) -> None:
        pass

    def give_up(self) -> None:
        for lock in self._locks.values():
            lock.release()


class _Shared:
    """A lease only saves work being done twice. What keeps that safe, after a pause, is in the log."""

    def __init__(self, leases: Leases, roles: Sequence[str]) -> None:
        self._leases = leases
        self._roles = roles
        self._held: set[str] = set()
        self._beat_at = time.monotonic() - LIFE_SECONDS

    def holds(self, role: str) -> bool:
        return role in self._held and time.monotonic() - self._beat_at < LIFE_SECONDS - _HEARTBEAT_SECONDS

    def keep_up(self) -> None:
        if (now := time.monotonic()) - self._beat_at >= _HEARTBEAT_SECONDS:
            self._held = self._leases.renew(self._held) if self._held else set()
            self._beat_at = now
            for role in set(self._roles) - self._held:
                self._take(role)

    def take_turns_of(self, user: str) -> bool:
        return self._take(f"turns of {user}")

    def leave_turns_of(self, user: str) -> None:
        self._release(f"turns of {user}")

    def give_up(self) -> None:
        for name in list(self._held):
            self._release(name)

    def _take(self, name: str) -> bool:
        if taken := self._leases.take(name):
            self._held.add(name)
        return taken

    def _release(self, name: str) -> None:
        self._held.discard(name)
        with suppress(StoreError):  # then it lapses
            self._leases.release(name)
