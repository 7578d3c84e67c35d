"""Encryption. Each user has a key, wrapped by a master key that is kept outside the database."""

import hmac
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from sayso.core.errors import StoreError

_KEY_BYTES = 32
_NONCE_BYTES = 12


class UnreadableError(StoreError):
    """It was altered, or sealed with another key."""


class Key:
    """AES-256-GCM and HMAC-SHA256, under separate subkeys."""

    def __init__(self, secret: bytes) -> None:
        self._cipher = AESGCM(hmac.digest(secret, b"encrypt", "sha256"))
        self._mac = hmac.new(hmac.digest(secret, b"authenticate", "sha256"), digestmod="sha256")

    def seal(self, plain: bytes, place: str) -> bytes:
        """`place` says where the result is kept, so that it cannot be moved to another row."""
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, plain, place.encode())

    def open(self, sealed: bytes, place: str) -> bytes:
        try:
            return self._cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], place.encode())
        except (InvalidTag, TypeError, ValueError):
            raise UnreadableError(
                f"Cannot decrypt {place}: it was altered, or sayso.key is not the one it was written with."
            ) from None

    def mac(self, data: bytes) -> bytes:
        mac = self._mac.copy()
        mac.update(data)
        return mac.digest()

    def wrap_new(self, user: str) -> bytes:
        return self.seal(secrets.token_bytes(_KEY_BYTES), f"the key of {user}")

    def unwrap(self, user: str, wrapped: bytes) -> "Key":
        return Key(self.open(wrapped, f"the key of {user}"))


def read_master_key(path: Path) -> Key:
    try:
        secret = bytes.fromhex(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise StoreError(f"{path} is missing, and the data beside it cannot be read without it.") from None
    except ValueError:
        secret = b""
    if len(secret) != _KEY_BYTES:
        raise StoreError(f"{path} is damaged: it should hold {_KEY_BYTES * 2} hexadecimal digits.")
    return Key(secret)


def create_master_key(path: Path) -> None:
    """Whole or not at all, and never over another's, even if two processes start at once."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        draft.write(secrets.token_hex(_KEY_BYTES) + "\n")
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            os.link(draft.name, path)
