"""Keeps a user's connections to hosts in their vault, so that each is encrypted, lapses, and is erased with them."""

from collections.abc import Mapping
from datetime import timedelta

from sayso.core.entries import HostConnected
from sayso.core.host_connections import HostConnection
from sayso.store.secrets import Secrets
from sayso.store.transaction import Transaction

_PREFIX = "host connection "


def find(own: Secrets, connection_id: str) -> HostConnection | None:
    held = own.get(_PREFIX + connection_id)
    return HostConnection.model_validate_json(held) if held else None


def listed(own: Secrets) -> list[HostConnection]:
    """List the connections, oldest first."""
    return list(_by_id(own.under(_PREFIX)).values())


def locked(tx: Transaction) -> dict[str, HostConnection]:
    """Return the connections by id. No other worker can change them while this transaction lasts."""
    return _by_id(tx.secrets_under(_PREFIX))


def save(tx: Transaction, connection: HostConnection, life: timedelta) -> None:
    tx.put_secret(_PREFIX + connection.id, connection.model_dump_json(), tx.now + life)


def end(tx: Transaction, connection: HostConnection, reason: str) -> None:
    tx.drop_secret(_PREFIX + connection.id)
    request = connection.request
    tx.append(HostConnected(connection=connection.id, name=request.name, site=request.site, ended=reason))


def end_all(tx: Transaction, reason: str) -> None:
    for connection in locked(tx).values():
        end(tx, connection, reason)


def _by_id(held: Mapping[str, str]) -> dict[str, HostConnection]:
    connections = map(HostConnection.model_validate_json, held.values())
    return {it.id: it for it in sorted(connections, key=lambda it: (it.allowed_at, it.id))}
