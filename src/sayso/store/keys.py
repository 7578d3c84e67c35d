"""Encryption keys. Each user has a key, wrapped by a master key that is kept outside the database."""

import hmac
import os
import secrets
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from sayso.core.errors import StoreError, UnreadableError

KEY_FILE = "sayso.key"
_KEY_BYTES = 32
_NONCE_BYTES = 12


class Key:
    """A key that encrypts with AES-256-GCM and authenticates with HMAC-SHA256, under separate subkeys."""

    def __init__(self, secret: bytes) -> None:
        self._cipher = AESGCM(hmac.digest(secret, b"encrypt", "sha256"))
        self._mac = hmac.new(hmac.digest(secret, b"authenticate", "sha256"), digestmod="sha256")

    def seal(self, plain: bytes, place: str) -> bytes:
        """Encrypt `plain`, bound to the `place` where it will be kept, so that it cannot be moved to another row."""
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, plain, place.encode())

    def open(self, sealed: bytes, place: str) -> bytes:
        """Decrypt what was sealed for `place`, or raise UnreadableError."""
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
        """Generate a key for a user, and return it encrypted under this key."""
        return self.seal(secrets.token_bytes(_KEY_BYTES), key_place(user))

    def unwrap(self, user: str, wrapped: bytes) -> "Key":
        return Key(self.open(wrapped, key_place(user)))


@dataclass(frozen=True)
class Ring:
    """The master keys, oldest first. Only the newest encrypts or signs anything new."""

    keys: tuple[Key, ...]

    @property
    def newest(self) -> Key:
        return self.keys[-1]

    def fingerprint(self, data: bytes) -> bytes:
        """Hash `data` under each key in turn, so that a rotation can renew a stored hash without knowing its input."""
        for key in self.keys:
            data = key.mac(data)
        return data


def key_place(user: str) -> str:
    return f"the key of {user}"


def read_ring(path: Path) -> Ring:
    return Ring(tuple(map(Key, _read_secrets(path))))


def create_ring(path: Path) -> None:
    """Create the key file atomically. An existing one is never overwritten, even if two processes start at once."""
    with suppress(FileExistsError):
        _write_with_a_new_key(path, [], os.link)


def add_key(path: Path) -> None:
    """Replace the key file, atomically, with one that has a new key at its end."""
    _write_with_a_new_key(path.resolve(), _read_secrets(path), os.replace)


def _read_secrets(path: Path) -> list[bytes]:
    try:
        held = bytes.fromhex(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise StoreError(f"{path} is missing, and the data beside it cannot be read without it.") from None
    except ValueError:
        held = b""
    if not held or len(held) % _KEY_BYTES:
        raise StoreError(f"{path} is damaged: each line should hold {_KEY_BYTES * 2} hexadecimal digits, in UTF-8.")
    return [held[start : start + _KEY_BYTES] for start in range(0, len(held), _KEY_BYTES)]


def _write_with_a_new_key(path: Path, older: list[bytes], put_in_place: Callable[[Path, Path], None]) -> None:
    """Write a key file that holds the `older` secrets and a new one.

    Both the file and its directory entry are synced to disk, since data is about to be encrypted under the new key.
    """
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(mode=0o600)
        with draft.open("w") as file:
            file.writelines(f"{secret.hex()}\n" for secret in (*older, secrets.token_bytes(_KEY_BYTES)))
            file.flush()
            os.fsync(file.fileno())
        put_in_place(draft, path)
    if os.name == "posix":
        folder_handle = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder_handle)
        finally:
            os.close(folder_handle)
