"""The digests of the tools that the operator has accepted. They are in the database, so every worker sees them.

They are kept by the server's name alone. A new command or address, such as a later version, does not reset them.
"""

import json
from collections.abc import Mapping

from sayso.store import Store
from sayso.store.secrets import NEVER

Pins = Mapping[str, str]
"""Each tool's digest, by its name."""


def read(store: Store, server: str) -> Pins | None:
    held = store.secrets.get(_place(server))
    return None if held is None else json.loads(held)


def replace(store: Store, server: str, pins: Pins) -> None:
    store.secrets.put(_place(server), json.dumps(pins), NEVER)


def keep_first(store: Store, server: str, pins: Pins) -> Pins:
    """Store these unless the server has pins already, and return those that stand."""
    store.secrets.swap(_place(server), None, json.dumps(pins), NEVER)
    return read(store, server) or {}


def _place(server: str) -> str:
    return f"pinned tools of {server}"
