"""Tickets: data that is encrypted and given to someone else to hold, and that only this Sayso can read back.

Whatever a stranger may ask for without limit is a ticket, so that a flood has no table to fill. The key is one of the
operator's secrets, so all workers share it, and a rotation of the master key leaves tickets good.
"""

import base64
import secrets
from contextlib import suppress

from sayso.core.errors import UnreadableError
from sayso.store.keys import Key
from sayso.store.secrets import NEVER
from sayso.store.store import Store

_KEY_NAME = "ticket key"
_KEY_BYTES = 32


def key_of(store: Store) -> Key:
    """Return the key, which the first call makes. Call this outside any transaction."""
    if (secret := store.secrets.get(_KEY_NAME)) is None:
        with store.database.writing_alone() as session:
            if (secret := store.secrets.get(_KEY_NAME, session)) is None:
                store.secrets.put(_KEY_NAME, secret := secrets.token_hex(_KEY_BYTES), NEVER, session)
    return Key(bytes.fromhex(secret))


def issue(key: Key, purpose: str, text: str) -> str:
    """Make a ticket that is safe in an address, and can be read for this purpose alone. No two are alike."""
    return _spelled(key.seal(text.encode(), purpose))


def read(key: Key, purpose: str, ticket: str) -> str | None:
    with suppress(ValueError, UnreadableError):
        sealed = base64.urlsafe_b64decode(f"{ticket}==")
        if _spelled(sealed) == ticket:  # the decoder skips stray characters, which would give one ticket many spellings
            return key.open(sealed, purpose).decode()
    return None


def _spelled(sealed: bytes) -> str:
    return base64.urlsafe_b64encode(sealed).decode().rstrip("=")
