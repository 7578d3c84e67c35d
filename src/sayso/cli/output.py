"""Puts a report on standard output."""

import sys

from rich.console import Console, RenderableType

_UNWRAPPED = 10_000


def show(renderable: RenderableType) -> None:
    console = _console()
    with console.capture() as captured:
        console.print(renderable)
    for line in captured.get().splitlines():
        print(line.rstrip())


def width() -> int:
    return _console().width


def _console() -> Console:
    """On a pipe nothing wraps, so that a search finds a whole phrase."""
    return Console(width=None if sys.stdout.isatty() else _UNWRAPPED)
