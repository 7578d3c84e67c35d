"""Which process does what. On one machine the holder of a file lock does it all, and on several, leases share it."""

import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from filelock import FileLock, Timeout

from sayso.store import Store, StoreError
from sayso.store.leases import LIFE_SECONDS, Leases

_HEARTBEAT_SECONDS = 3
_LEADING = "the monitor"


class Ownership(Protocol):
    @property
    def leads(self) -> bool:
        """Whether this process runs the monitor, and sends on the chat platforms."""

    def keep_up(self) -> None:
        """Called often. Takes the lead if it is free."""

    def take_turns_of(self, user: str) -> bool: ...

    def leave_turns_of(self, user: str) -> None: ...

    def give_up(self) -> None: ...


def ownership_of(store: Store, home: Path) -> Ownership:
    return _Shared(Leases(store.database, secrets.token_hex(8))) if store.database.is_shared else _Sole(home)


class _Sole:
    """Any other process attaches through the inbox and outbox, and takes over when this one exits."""

    def __init__(self, home: Path) -> None:
        self._lock = FileLock(home / "sayso.lock", blocking=False, thread_local=False)

    @property
    def leads(self) -> bool:
        return self._lock.is_locked

    def keep_up(self) -> None:
        with suppress(Timeout):
            if not self._lock.is_locked:
                self._lock.acquire()

    def take_turns_of(self, user: str) -> bool:
        return self.leads

    def leave_turns_of(self, user: str) -> None:
        pass

    def give_up(self) -> None:
        self._lock.release()


class _Shared:
    """A lease only saves work being done twice. What keeps that safe, after a pause, is in the log."""

    def __init__(self, leases: Leases) -> None:
        self._leases = leases
        self._held: set[str] = set()
        self._beat_at = -float(LIFE_SECONDS)

    @property
    def leads(self) -> bool:
        return _LEADING in self._held and time.monotonic() - self._beat_at < LIFE_SECONDS - _HEARTBEAT_SECONDS

    def keep_up(self) -> None:
        if (now := time.monotonic()) - self._beat_at >= _HEARTBEAT_SECONDS:
            self._held = self._leases.renew(self._held) if self._held else set()
            self._beat_at = now
            if _LEADING not in self._held:
                self._take(_LEADING)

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
