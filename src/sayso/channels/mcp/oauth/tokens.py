"""A connection's code, access token and refresh token.

Each is a ticket that names its user and connection, and the connection keeps the hashes of those that are current. So
one that is ours but no longer current is known to be spent, with no list of spent ones. These functions block.
"""

import hashlib
import json
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from sayso.channels.mcp import addresses
from sayso.core.entries import HostConnected
from sayso.core.host_connections import HostConnection, HostRequest
from sayso.scaffold.deps import Deps
from sayso.scaffold.inbound.inbox import refuse_the_disabled
from sayso.store import Store, host_connections, tickets
from sayso.store.keys import Key

CODE_LIFE = timedelta(minutes=5)
ACCESS_LIFE = timedelta(hours=1)
UNUSED_LIFE = timedelta(days=30)
MOST_CONNECTIONS = 20

_ID_LENGTH = 6


class Kind(StrEnum):
    """Each is also how its tokens begin."""

    CODE = "sayso_code_"
    ACCESS = "sayso_access_"
    REFRESH = "sayso_refresh_"


class TooManyError(Exception):
    def __init__(self) -> None:
        super().__init__(f"You have {MOST_CONNECTIONS} connections, which is the limit. Revoke one, and try again.")


class Held(NamedTuple):
    """The connection that a token was issued for. The token may have been spent since."""

    user: str
    connection: HostConnection


class Pair(NamedTuple):
    access: str
    refresh: str


def hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def connect(store: Store, deps: Deps, user: str, request: HostRequest) -> str:
    """Make a connection, and return its code. It lapses unless the host spends that soon."""
    key = tickets.key_of(store)
    with store.edit(user) as tx:
        refuse_the_disabled(tx.state.chat)
        if len(host_connections.locked(tx)) >= MOST_CONNECTIONS:
            raise TooManyError
        connection = HostConnection(id=deps.new_id(_ID_LENGTH), request=request, allowed_at=tx.now)
        code = _issue(key, Kind.CODE, Held(user, connection))
        host_connections.save(tx, connection.but(hashes=(hashed(code),)), CODE_LIFE)
        tx.append(HostConnected(connection=connection.id, name=request.name, site=request.site))
    return code


def find(store: Store, kind: Kind, token: str) -> Held | None:
    if not token.startswith(kind):
        return None
    if (named := tickets.read(tickets.key_of(store), kind, token.removeprefix(kind))) is None:
        return None
    user, connection_id = json.loads(named)
    connection = host_connections.find(store.secrets_of(user), connection_id)
    return Held(user, connection) if connection else None


def spend(store: Store, held: Held, token: str) -> Pair | None:
    """Exchange a code or a refresh token for new tokens. One that was spent before may be stolen, so it ends all."""
    key = tickets.key_of(store)
    with store.edit(held.user) as tx:
        if (connection := host_connections.locked(tx).get(held.connection.id)) is None:
            return None
        if hashed(token) not in connection.hashes:
            host_connections.end(tx, connection, "one of its tokens was used twice")
            return None
        pair = Pair(_issue(key, Kind.ACCESS, held), _issue(key, Kind.REFRESH, held))
        host_connections.save(tx, connection.but(hashes=tuple(map(hashed, pair)), renewed_at=tx.now), UNUSED_LIFE)
    return pair


def revoke(store: Store, user: str, connection_id: str, reason: str) -> None:
    with store.edit(user) as tx:
        if connection := host_connections.locked(tx).get(connection_id):
            host_connections.end(tx, connection, reason)


def owner(store: Store, token: str, site: str, now: datetime) -> str | None:
    """Return the user of an access token, if it is current and was issued for /mcp at this address."""
    if (held := find(store, Kind.ACCESS, token)) is None:
        return None
    connection = held.connection
    is_fresh = connection.renewed_at is not None and now < connection.renewed_at + ACCESS_LIFE
    is_for_us = addresses.is_resource_at(site, connection.request.resource)
    return held.user if is_fresh and is_for_us and hashed(token) in connection.hashes else None


def _issue(key: Key, kind: Kind, held: Held) -> str:
    return kind + tickets.issue(key, kind, json.dumps([held.user, held.connection.id]))
