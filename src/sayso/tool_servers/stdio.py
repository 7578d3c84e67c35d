"""Runs a server as a process. The SDK's own transport would buffer a line of any length, so this replaces it."""

import asyncio
import os
import shutil
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
from anyio.abc import ObjectReceiveStream, ObjectSendStream, Process
from anyio.streams.buffered import BufferedByteReceiveStream
from mcp.client.stdio import get_default_environment
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter

from sayso.core.text import whole_characters
from sayso.tool_servers.limits import LARGEST_ANSWER_BYTES, LEAST_BYTES_PER_MESSAGE, Allowance, weight
from sayso.tool_servers.settings import ServerSettings

_INHERITED = ("PATH", "HOME")
_GRACE_SECONDS = 2
_LAST_WORDS_SECONDS = 0.5
_POLL_SECONDS = 0.01
_STDERR_KEPT_BYTES = 20_000
_CLOSED = (anyio.IncompleteRead, anyio.BrokenResourceError, anyio.ClosedResourceError, OSError)


class Stdio:
    def __init__(self, settings: ServerSettings, allowance: Allowance) -> None:
        self.stderr = b""
        """The end of what the process has written there."""
        self._settings = settings
        self._allowance = allowance
        self._process: Process | None = None
        self._has_hung_up = False

    @property
    def has_ended(self) -> bool:
        return self._has_hung_up or (self._process is not None and self._process.returncode is not None)

    @asynccontextmanager
    async def streams(self) -> AsyncIterator[Any]:
        """Start the process, and give the pair of streams that the SDK's client takes."""
        environment = _inherited() | {name: value.get_secret_value() for name, value in self._settings.env.items()}
        program, *arguments = self._settings.command or ()
        program = shutil.which(program, path=environment.get("PATH")) or program  # on Windows, npx is npx.cmd
        # In a session of its own, so that Ctrl-C does not stop it in the middle of a write.
        process = self._process = await anyio.open_process(
            [program, *arguments], env=environment, start_new_session=True
        )
        to_client, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
        outgoing, from_client = anyio.create_memory_object_stream[SessionMessage]()
        self._has_hung_up = False
        errors = asyncio.create_task(self._read_stderr(process))
        writing = asyncio.create_task(self._write(process, from_client))
        reading = asyncio.create_task(self._read(process, to_client, errors))
        # As soon as it hangs up, since after a while its id could belong to another process.
        stopping = asyncio.create_task(_stop(process, after=reading))
        try:
            with incoming, outgoing:
                yield incoming, outgoing
        finally:
            with anyio.CancelScope(shield=True):
                reading.cancel()
                await asyncio.wait([stopping])
                writing.cancel()
                errors.cancel()
                with anyio.move_on_after(_GRACE_SECONDS):
                    await process.aclose()

    async def _read(
        self, process: Process, to_client: ObjectSendStream[SessionMessage | Exception], errors: asyncio.Task[None]
    ) -> None:
        assert process.stdout
        lines = BufferedByteReceiveStream(process.stdout)
        async with to_client:
            try:
                while not self._allowance.is_exceeded:
                    line = await lines.receive_until(b"\n", LARGEST_ANSWER_BYTES)
                    if self._allowance.spend(max(weight(line), LEAST_BYTES_PER_MESSAGE)):
                        with suppress(ValueError):  # many servers print a banner
                            await to_client.send(await _parsed(line))
                    await asyncio.sleep(0)  # lines that are already buffered would not let other tasks run
            except anyio.DelimiterNotFound:
                self._allowance.spend(LARGEST_ANSWER_BYTES + 1)
            except _CLOSED:
                self._has_hung_up = True
                await asyncio.wait([errors], timeout=_LAST_WORDS_SECONDS)

    async def _write(self, process: Process, from_client: ObjectReceiveStream[SessionMessage]) -> None:
        assert process.stdin
        async with from_client:
            with suppress(*_CLOSED):
                async for it in from_client:
                    line = it.message.model_dump_json(by_alias=True, exclude_unset=True)
                    await process.stdin.send(f"{line}\n".encode())

    async def _read_stderr(self, process: Process) -> None:
        assert process.stderr
        with suppress(*_CLOSED):
            async for chunk in process.stderr:
                self.stderr = (self.stderr + chunk)[-_STDERR_KEPT_BYTES:]
                await asyncio.sleep(_POLL_SECONDS)  # a process that floods it is slowed, and we are not


async def _parsed(line: bytes) -> SessionMessage:
    """Parse a line, mending any half of a character. JavaScript leaves one wherever it cuts text through an emoji."""
    try:
        return SessionMessage(jsonrpc_message_adapter.validate_json(line, by_name=False))
    except ValueError:
        if not line.startswith(b"{"):
            raise
    mended = await asyncio.to_thread(whole_characters, line)
    return SessionMessage(jsonrpc_message_adapter.validate_json(mended, by_name=False))


def _inherited() -> dict[str, str]:
    if sys.platform == "win32":  # little starts there without its system folders
        return get_default_environment()
    return {name: os.environ[name] for name in _INHERITED if name in os.environ}


async def _stop(process: Process, after: asyncio.Task[None]) -> None:
    """Close the process's input, then ask it to end, and then kill it, with whatever it has started."""
    assert process.stdin
    with suppress(asyncio.CancelledError):  # as the event loop ends, the process must still be stopped
        await asyncio.wait([after])
    with suppress(*_CLOSED), anyio.move_on_after(_GRACE_SECONDS):
        await process.stdin.aclose()
    await _wait_for_exit(process)
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGTERM)
            await _wait_for_exit(process)
            os.killpg(process.pid, signal.SIGKILL)


async def _wait_for_exit(process: Process) -> None:
    with anyio.move_on_after(_GRACE_SECONDS):
        while process.returncode is None:  # noqa: ASYNC110  # wait() would also wait for a child that holds the pipes
            await asyncio.sleep(_POLL_SECONDS)
