"""What an adapter is handed for one call.

The kit's vaults and checkpoints are plain functions, and the store is awaited. So they work in memory, and what is put
in them is stored before the adapter's next request leaves, and when it returns.
"""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Any

from pydantic import JsonValue

from sayso.core.entries import Checkpointed
from sayso.core.proposal import Claim
from sayso.core.text import storable_data
from sayso.kit import Booking, Call, Mode, Values
from sayso.scaffold.adapter_calls.http import RecordingHttp, secrets_in
from sayso.scaffold.deps import Provider
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Secrets, Transaction

SCOPE_HEADER = "x-sandbox-scope"


def sandbox_scope(user: str) -> dict[str, str]:
    """Return the header that keeps one user's faults and records in the sandbox apart from another's."""
    return {SCOPE_HEADER: hashlib.sha256(user.encode()).hexdigest()[:16]}


@dataclass
class ScopedVault:
    """One account's part of a store of secrets. What passes through joins `seen`, to be scrubbed from the log."""

    prefix: str
    seen: set[str]
    unsaved: list[tuple[str, str, datetime]] = field(default_factory=list)
    stored: dict[str, str] = field(default_factory=dict)

    def get(self, name: str) -> str | None:
        put = [secret for key, secret, _ in self.unsaved if key == name]
        if secret := put[-1] if put else self.stored.get(name):
            self.seen.add(secret)
        return secret

    def put(self, name: str, secret: str, expires_at: datetime) -> None:
        self.seen.add(secret)
        self.unsaved.append((name, secret, expires_at))

    def sync(self, secrets: Secrets) -> None:
        """Store what has been put, and read what is stored. This blocks, so it runs in one of the store's jobs."""
        for name, secret, expires_at in (saving := list(self.unsaved)):
            secrets.put(self.prefix + name, secret, expires_at)
        self.stored = secrets.under(self.prefix)
        del self.unsaved[: len(saving)]


class CallContext:
    def __init__(self, work: UnitOfWork, provider: Provider) -> None:
        self.work, self.provider = work, provider
        self._account = provider.account.for_user(work.user)
        headers = sandbox_scope(work.user) if self._account.mode is Mode.SANDBOX else {}
        self.http = RecordingHttp(work.deps.client, headers, set(secrets_in(self._account)), sync=self._sync)
        self.http.carrier = provider.carrier and partial(provider.carrier, work.user)
        self._shared, self._own = (ScopedVault(provider.key, self.http.secrets) for _ in range(2))
        self._checkpoints: list[tuple[Claim, str, JsonValue]] = []

    async def open(self, values: Values, booking: Booking | None = None) -> Call[Any]:
        stored = await self.work.store.read_secrets(lambda shared, own: shared.both_under(own, self.provider.key))
        self._shared.stored, self._own.stored = stored
        return Call(self._account, values, self.http, self._shared, self._own, self.work.now, booking)

    def checkpoint(self, claim: Claim, name: str, value: JsonValue) -> None:
        self._checkpoints.append((claim, name, storable_data(value)))

    async def _sync(self, reread: bool) -> None:
        if reread or self._shared.unsaved or self._own.unsaved:
            await self.work.store.write_secrets(self._sync_vaults)
        if self._checkpoints:
            reached, self._checkpoints = self._checkpoints, []
            await self.work.edit(_log_checkpoints, reached)

    def _sync_vaults(self, shared: Secrets, own: Secrets) -> None:
        self._shared.sync(shared)
        self._own.sync(own)


def _log_checkpoints(_: UnitOfWork, tx: Transaction, reached: list[tuple[Claim, str, JsonValue]]) -> None:
    for claim, name, value in reached:
        step = tx.state.step(claim.proposal.step)
        if step and step.attempt and step.attempt.claim.key == claim.key:
            tx.append(Checkpointed(step=step.id, name=name, value=value))
