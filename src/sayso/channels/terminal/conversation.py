"""Joins the prompt to the connection: what is typed is sent at once, and what arrives is printed above it."""

import asyncio
from collections.abc import Sequence

from sayso.channels.keyboard import OWN_COMMANDS, Keyboard, is_quit, with_own_commands
from sayso.channels.racing import first_of
from sayso.channels.terminal.drawing import draw, draw_typed
from sayso.channels.terminal.prompt import Prompt
from sayso.core.entries import Received
from sayso.core.messages import Kind, Message
from sayso.core.text import printable
from sayso.scaffold.inbound.connection import Connection
from sayso.scaffold.inbound.inbox import BadMessageError
from sayso.scaffold.inbound.withholding import withhold
from sayso.scaffold.render.commands import HELP
from sayso.store import StoreError


async def converse(connection: Connection, greeting: Message, history: Sequence[str]) -> None:
    """`history` is what the user typed before, oldest first."""
    await _Conversation(connection, history).run(greeting)


class _Conversation:
    def __init__(self, connection: Connection, history: Sequence[str]) -> None:
        self._connection = connection
        self._keyboard = Keyboard()
        self._unsent: asyncio.Queue[Received] = asyncio.Queue()
        self._leaving = asyncio.Event()
        self._prompt = Prompt(
            on_begin=self._keyboard.begin,
            on_enter=self._enter,
            commands=HELP | OWN_COMMANDS,
            history=[printable(text) for text in history],
        )

    async def run(self, greeting: Message) -> None:
        self._prompt.print(draw(greeting))
        spinning = self._prompt.spin_while(lambda: self._connection.busy)
        await first_of(self._prompt.run(), spinning, self._listen(), self._send())

    async def _send(self) -> None:
        while True:
            try:
                await self._connection.receive(await self._unsent.get())
            except (BadMessageError, StoreError) as error:
                self._complain(error)
            self._unsent.task_done()

    async def _listen(self) -> None:
        await self._prompt.started.wait()
        await first_of(self._deliver(until_idle=False), self._leaving.wait())
        await self._unsent.join()
        await self._deliver(until_idle=True)  # whoever says yes and leaves should still see the receipt

    async def _deliver(self, *, until_idle: bool) -> None:
        async for message in self._connection.deliveries(until_idle=until_idle):
            # All that was typed before a card is stored before it shows, so that none is taken as an answer to it.
            while True:
                await self._unsent.join()
                self._prompt.take_keys()
                if self._unsent.empty():
                    break
            self._prompt.print(draw(with_own_commands(message)))
            self._keyboard.shown(message)

    def _enter(self, text: str) -> None:
        if is_quit(text):
            self._leaving.set()
            return
        self._prompt.print(draw_typed(withhold(text).text))
        try:
            self._unsent.put_nowait(self._keyboard.enter(text))
        except BadMessageError as error:
            self._complain(error)

    def _complain(self, error: Exception) -> None:
        self._prompt.print(draw(Message(kind=Kind.ERROR, body=str(error))))
