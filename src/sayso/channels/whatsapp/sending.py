"""Sends while the user's window is open. While it is closed their messages wait, and the template goes once."""

import logging

from sayso.channels.chats.http import CallError
from sayso.channels.chats.outbox import HeldError, Parcel
from sayso.channels.chats.rate_limit import Rate
from sayso.channels.whatsapp import drawing
from sayso.channels.whatsapp.api import CHANNEL, WINDOW_CLOSED, Api
from sayso.channels.whatsapp.failures import tracker
from sayso.channels.whatsapp.window import Window
from sayso.core.messages import Message
from sayso.scaffold.deps import Deps
from sayso.store import AsyncStore

logger = logging.getLogger(__name__)


class WhatsApp:
    name = CHANNEL
    each_user = Rate(every_seconds=6, burst=40)
    overall = Rate(every_seconds=1 / 60, burst=20)

    def __init__(self, deps: Deps, store: AsyncStore, api: Api) -> None:
        self._store = store
        self._deps = deps
        self._api = api

    def wrap(self, user: str, seq: int, message: Message) -> list[Parcel]:
        tracked = {"biz_opaque_callback_data": tracker(self._api.number, user, seq)}
        return [Parcel(fields | tracked) for fields in drawing.draw(message)]

    async def clear_the_way(self, user: str, address: str) -> None:
        window = await self._store.read(Window, self._deps.clock, user)
        if window.is_open:
            return
        if not window.knocked:
            await self._knock(user, address)
            await self._store.write(user, lambda _: window.note_knock())
        raise HeldError("WhatsApp's 24-hour window was closed, and they did not write")

    async def send(self, user: str, address: str, parcel: Parcel) -> None:
        window = await self._store.read(Window, self._deps.clock, user)
        try:
            await self._api.send(address, parcel.fields)
        except CallError as error:
            if error.code == WINDOW_CLOSED:
                await self._store.write(user, lambda _: window.note_closed())  # so the next try knocks instead
            raise

    async def say(self, address: str, text: str) -> None:
        await self._api.send(address, drawing.as_text(text))

    async def _knock(self, user: str, address: str) -> None:
        number = self._api.number
        if number.template is None:
            logger.warning("News for %s waits until they write, since channels.whatsapp.template is not set.", user)
            return
        template = {"name": number.template, "language": {"code": number.template_language}}
        try:
            await self._api.send(address, {"type": "template", "template": template})
        except CallError as error:
            if error.passing:
                raise
            logger.warning("News for %s waits until they write, since the template failed: %s.", user, error)
