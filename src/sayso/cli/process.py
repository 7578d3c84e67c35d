"""How the process behaves, whatever the command: what it says when it cannot go on, and how it stops."""

import gc
import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from typing import TYPE_CHECKING, NoReturn

from sayso.core.text import one_line
from sayso.core.tracebacks import frames_of

if TYPE_CHECKING:
    import asyncio

DEFAULT_USER = "local"
DEFAULT_PORT = 8800

_FAILED = 1
_STOPPING_SECONDS = 9  # Docker kills after ten
_INTERRUPTED = 128 + signal.SIGINT
_LONG_RUNNING_COMMANDS = {"chat", "mcp", "sandbox", "serve"}


class CommandError(Exception):
    """The command cannot go on. The message says why, in one sentence."""


def warn(sentence: str) -> None:
    print(f"sayso: {one_line(sentence)}", file=sys.stderr, flush=True)


def collect_garbage_seldom() -> None:
    """A full collection stops every user, and need not walk what was loaded at start."""
    gc.freeze()
    gc.set_threshold(20_000, 20, 100)


def stop_in_any_case() -> None:
    """Exit soon, whatever a graceful stop is waiting for. That is as safe as a crash."""
    timer = threading.Timer(_STOPPING_SECONDS, os._exit, [0])
    timer.daemon = True
    timer.start()


@contextmanager
def well_behaved() -> Iterator[None]:
    """Only a bug gets a traceback."""
    _keep_libraries_quiet()
    if _LONG_RUNNING_COMMANDS.intersection(sys.argv[1:2]):
        _stop_safely_on_sigterm()
    else:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    if sys.stdout is None:
        sys.exit("sayso: Standard output is closed.")
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        try:
            yield
        finally:
            sys.stdout.flush()  # now, since a failure at exit cannot be caught
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:
        _abandon_output()
    except OSError as error:
        warn(f"Cannot use {error.filename or 'the input or output'}: {error.strerror or error}.")
        _abandon_output()
    except Exception as error:
        if not _explains_itself(error):
            raise
        warn(str(error))
        sys.exit(_FAILED)


@contextmanager
def watching_for_sigterm() -> Iterator["asyncio.Event"]:
    """Let a write that is under way finish, where exiting at once would leave its outcome unknown."""
    import asyncio

    loop, terminated = asyncio.get_running_loop(), asyncio.Event()

    def on_signal(*_: object) -> None:
        stop_in_any_case()
        loop.call_soon_threadsafe(terminated.set)

    before = signal.signal(signal.SIGTERM, on_signal)
    try:
        yield terminated
    finally:
        signal.signal(signal.SIGTERM, before)


def _stop_safely_on_sigterm() -> None:
    """Handle SIGTERM until the command sets a handler of its own.

    A signal handler interrupts any code at all, so an exception from it may be swallowed or leave an object half built.
    """
    import asyncio  # slow to import, and `sayso --help` does not need it

    def on_signal(*_: object) -> None:
        stop_in_any_case()
        try:
            asyncio.get_running_loop().call_soon_threadsafe(between_tasks)
        except RuntimeError:  # there is no event loop, so no work is under way
            os._exit(0)

    def between_tasks() -> None:
        if signal.getsignal(signal.SIGTERM) is on_signal:
            sys.exit(0)
        signal.raise_signal(signal.SIGTERM)  # for the handler that the command has set since

    signal.signal(signal.SIGTERM, on_signal)


def _explains_itself(error: Exception) -> bool:
    if isinstance(error, CommandError):
        return True
    from sayso.service.settings import SettingsError  # slow to import, so not before they are needed
    from sayso.store import StoreError

    return isinstance(error, SettingsError | StoreError)


def _abandon_output() -> NoReturn:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python tries to flush it again at exit
    sys.exit(_FAILED)


class _EachWarningOnce(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (sentence := record.getMessage()) not in self._said:
            self._said.add(sentence)
            warn(sentence)
            if record.exc_info and (error := record.exc_info[1]):
                print(*(f"  {line}" for line in frames_of(error)), sep="\n", file=sys.stderr, flush=True)


def _keep_libraries_quiet() -> None:
    logging.captureWarnings(True)
    logging.getLogger().addHandler(logging.NullHandler())
    logging.getLogger("sayso").addHandler(_EachWarningOnce())
