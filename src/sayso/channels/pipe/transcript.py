"""Plain text each way, with each input echoed so that the output reads as a transcript."""

from typing import TextIO

from sayso.channels.keyboard import Keyboard, hints, is_quit, with_own_commands
from sayso.core.messages import Message
from sayso.core.text import one_line
from sayso.scaffold.inbound.connection import Connection
from sayso.scaffold.inbound.inbox import LONGEST_MESSAGE
from sayso.scaffold.inbound.withholding import withhold


class Transcript:
    def __init__(self, connection: Connection, out: TextIO) -> None:
        self._connection = connection
        self._keyboard = Keyboard()
        self._out = out

    async def take(self, text: str) -> None:
        self._write(f"> {one_line(withhold(text[:LONGEST_MESSAGE]).text)}")
        if is_quit(text):
            raise EOFError
        await self._connection.receive(self._keyboard.enter(text))

    def show(self, message: Message) -> None:
        self._write(message_as_text(with_own_commands(message)))
        self._keyboard.shown(message)

    def idle(self) -> None:
        self._keyboard.begin()

    def _write(self, text: str) -> None:
        self._out.write(f"{text}\n\n")
        self._out.flush()


def message_as_text(message: Message) -> str:
    """Of a card's lines only the rows are indented, so nothing else in it can pass for one."""
    hint = " or ".join(word + note for word, note in hints(message))
    return "\n".join(map(str, (*message.lines(row_indent=2), *([f"Type {hint}."] if hint else ()))))
