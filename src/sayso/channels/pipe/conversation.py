"""The order of things on a pipe, whichever form its lines take."""

from typing import BinaryIO, Protocol

from sayso.channels.pipe.reading import decoded, next_line
from sayso.channels.racing import first_of
from sayso.core.messages import Kind, Message
from sayso.scaffold.inbound.connection import Connection
from sayso.scaffold.inbound.inbox import BadMessageError
from sayso.store import StoreError


class Form(Protocol):
    async def take(self, text: str) -> None:
        """Pass one line on. Raises `BadMessageError` to refuse it, and `EOFError` if it ends the chat."""

    def show(self, message: Message) -> None:
        """Written and flushed by the time it returns."""

    def idle(self) -> None:
        """All input so far has been handled."""


async def converse(connection: Connection, form: Form, source: BinaryIO) -> None:
    while True:
        await _deliver(connection, form, until_idle=True)
        form.idle()
        raw = await first_of(next_line(source), _deliver(connection, form, until_idle=False))
        if not raw:
            return
        try:
            await form.take(decoded(raw))
        except (BadMessageError, StoreError) as error:
            form.show(Message(kind=Kind.ERROR, body=str(error)))
        except EOFError:
            return


async def _deliver(connection: Connection, form: Form, *, until_idle: bool) -> None:
    async for message in connection.deliveries(until_idle=until_idle):
        form.show(message)
