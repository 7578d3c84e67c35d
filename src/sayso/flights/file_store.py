"""Events on disk, as JSON Lines.

Writers take turns through a lock file. Readers take no lock, so a read-only folder will do: they count a line as read
only once its newline is there, and the only bytes that a writer ever removes come after the last newline.
"""

import os
import threading
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

import msgspec
from filelock import FileLock, Timeout
from pydantic import ValidationError

from sayso.core.errors import StoreError
from sayso.flights.store import EventStore
from sayso.reports.events import Event, read_event

_LOCK_TIMEOUT_SECONDS = 30
_LOCK_POLL_SECONDS = 0.005


class EventStoreError(StoreError):
    """The events cannot be read or written. The message names the file, and the line if one is at fault."""


class FileEventStore(EventStore):
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        self._lock = threading.Lock()
        self._start_over()

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        """Read the file, if it exists. The first append creates it, and its folders."""
        store = cls(path)
        store._everything()
        return store

    def append(self, *events: Event) -> None:
        """Add those whose ids are new. They are on the disk when this returns."""
        with self._in_use(), self._turn_to_write():
            unended = self._catch_up()
            if self._is_utf_16:
                raise EventStoreError(f"{self.path} is in UTF-16, which is only read: save it as UTF-8 to add to it.")
            new: dict[str, bytes] = {}
            for event in events:
                if event.event_id not in self._events:
                    new.setdefault(event.event_id, f"{event.to_json()}\n".encode())
            if new:
                self._write(b"".join(new.values()), unended)

    def _everything(self) -> list[Event]:
        with self._in_use():
            self._catch_up()
            return list(self._events.values())

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except Timeout:
            raise EventStoreError(f"Another writer has held {self.path} for {_LOCK_TIMEOUT_SECONDS} s.") from None
        except OSError as error:
            raise EventStoreError(f"Cannot use {self.path} for events: {error.strerror or error}.") from None

    def _turn_to_write(self) -> FileLock:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(f"{self.path.resolve()}.lock", _LOCK_TIMEOUT_SECONDS, poll_interval=_LOCK_POLL_SECONDS)

    def _start_over(self) -> None:
        self._events: dict[str, Event] = {}
        self._is_utf_16 = False
        self._last_line = b""
        self._lines_read = self._bytes_read = 0

    def _catch_up(self) -> bytes:
        """Take in what was appended since the last look. Returns whatever follows the last newline."""
        *lines, unended = self._unread().split(b"\n")
        for line in lines:
            self._take(line)
            self._last_line = line + b"\n"
            self._lines_read += 1
            self._bytes_read += len(self._last_line)
        if not _is_torn(unended):
            self._take(unended)
        return unended

    def _unread(self) -> bytes:
        with suppress(FileNotFoundError), self.path.open("rb") as file:
            if (mark := file.read(2)) in (BOM_UTF16_LE, BOM_UTF16_BE):  # as PowerShell saves a command's output
                self._start_over()
                self._is_utf_16 = True
                return (mark + file.read()).decode("utf-16", "replace").encode()
            self._is_utf_16 = False
            file.seek(self._bytes_read - len(self._last_line))
            if file.read(len(self._last_line)) != self._last_line:  # it was emptied, rotated or edited
                self._start_over()
                file.seek(0)
            # Only as far as it goes now: a writer may be about to replace a torn line.
            return file.read(max(0, os.fstat(file.fileno()).st_size - self._bytes_read))
        self._start_over()
        return b""

    def _take(self, line: bytes) -> None:
        if not (text := line.removeprefix(BOM_UTF8).strip()):
            return
        try:
            event = read_event(msgspec.json.decode(text, type=dict))
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            where = f"{self.path}, line {self._lines_read + 1}"
            raise EventStoreError(f"{where}, is not an event ({_fault(error)}): mend or remove that line.") from None
        self._events.setdefault(event.event_id, event)

    def _write(self, lines: bytes, unended: bytes) -> None:
        with self.path.open("ab") as file:
            if _is_torn(unended):
                file.truncate(self._bytes_read)  # its writer died, and never told anyone that it was saved
            elif unended:
                file.write(b"\n")
            file.write(lines)
            file.flush()
            os.fsync(file.fileno())
        if not self._bytes_read:
            _sync_folder(self.path.parent)


def _is_torn(line: bytes) -> bool:
    """Whether it is an object cut short. Anything else may be somebody's data, and is never removed."""
    text = line.removeprefix(BOM_UTF8).rstrip(b"\0").strip()  # after a power cut, unwritten bytes read as zeros
    if not text.startswith(b"{"):
        return not text and line.endswith(b"\0")
    return _ends_early(text) or _ends_early(text + b"0")  # a number cut at "-" or "." reads as malformed


def _ends_early(text: bytes) -> bool:
    try:
        msgspec.json.decode(text, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError) as error:
        return "truncated" in str(error)
    return False


def _fault(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return "it is not one JSON object in UTF-8"
    first = error.errors()[0]
    return f"{first['loc'][0]} is {'missing' if first['type'] == 'missing' else 'wrong'}"


def _sync_folder(folder: Path) -> None:
    """A new file's name is saved apart from its contents."""
    with suppress(PermissionError):  # Windows cannot open a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
