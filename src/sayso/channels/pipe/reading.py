"""Lines from a pipe, a file or a terminal, in bounded memory and without holding up the event loop."""

import asyncio
from concurrent.futures import Future
from threading import Thread
from typing import BinaryIO

from sayso.scaffold.inbound.inbox import LONGEST_MESSAGE, BadMessageError

LONGEST_LINE_BYTES = 256 * 1024  # the longest message fits even with every character escaped


async def next_line(source: BinaryIO) -> bytes:
    """Empty at the end of the input. An over-long line is cut short, and the rest of it is skipped."""
    line: Future[bytes] = Future()
    line.set_running_or_notify_cancel()

    def read() -> None:
        try:
            line.set_result(_read_line(source))
        except OSError as error:
            line.set_exception(error)

    # Not the loop's executor: it joins its threads at exit, and a read cannot be interrupted.
    Thread(target=read, daemon=True).start()
    return await asyncio.wrap_future(line)


def decoded(line: bytes) -> str:
    if len(line) > LONGEST_LINE_BYTES:
        raise BadMessageError(f"That line is too long: the limit for a message is {LONGEST_MESSAGE:,} characters.")
    if b"\0" in line:  # UTF-16 has one beside each plain letter, and would pass for UTF-8 after its first line
        raise BadMessageError("That line has a NUL in it, as UTF-16 does: send UTF-8.")
    try:
        return line.decode("utf-8-sig").strip()
    except UnicodeDecodeError:
        raise BadMessageError("That line is not valid UTF-8.") from None


def _read_line(source: BinaryIO) -> bytes:
    line = rest = source.readline(LONGEST_LINE_BYTES + 1)
    while len(rest) > LONGEST_LINE_BYTES and not rest.endswith(b"\n"):
        rest = source.readline(LONGEST_LINE_BYTES + 1)
    return line
