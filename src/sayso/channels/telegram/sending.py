"""A message, as Telegram takes it. No parse mode is ever set, so all text is plain."""

from collections.abc import Container
from typing import Any

from sayso.channels.chats import layout
from sayso.channels.chats.outbox import Parcel
from sayso.channels.chats.rate_limit import Rate
from sayso.channels.telegram.api import Api
from sayso.core.messages import Action, Message
from sayso.core.text import one_line, printable
from sayso.reports.calendar import as_icalendar

_LONGEST_TEXT = 4096
_LONGEST_CHOICE = 60
_MOST_BUTTONS = 100


class Telegram:
    name = "telegram"
    each_user = Rate(every_seconds=1, burst=3)
    overall = Rate(every_seconds=1 / 20, burst=10)

    def __init__(self, api: Api) -> None:
        self._api = api

    def wrap(self, user: str, seq: int, message: Message) -> list[Parcel]:
        *leading, last = layout.split(printable(message.text).strip() or "…", _LONGEST_TEXT)
        strong = {str(line) for line in message.lines() if line.is_strong}
        # A row each, since a phone clips labels that share one, and a label may hold the price.
        rows = [[{"text": _label(message, action), "callback_data": action.id}] for action in message.actions]
        parcels = [Parcel(_text(part, strong)) for part in leading]
        for start in range(0, len(rows) or 1, _MOST_BUTTONS):
            keyboard = {"reply_markup": {"inline_keyboard": rows[start : start + _MOST_BUTTONS]}} if rows else {}
            parcels.append(Parcel(_text(layout.MORE_CHOICES if start else last, strong) | keyboard))
        if message.calendar:
            file = ("booking.ics", as_icalendar([message.calendar]).encode(), "text/calendar")
            parcels.append(Parcel({"disable_notification": True}, file))
        return parcels

    async def clear_the_way(self, user: str, address: str) -> None:
        """A bot may write at any time."""

    async def send(self, user: str, address: str, parcel: Parcel) -> None:
        method = "sendDocument" if parcel.file else "sendMessage"
        await self._api.call(method, {"chat_id": int(address), **parcel.fields}, document=parcel.file)

    async def say(self, address: str, text: str) -> None:
        await self.send("", address, Parcel(_text(text)))


def _text(text: str, strong: Container[str] = ()) -> dict[str, Any]:
    """Bold is given by its place in the text, so that no character in it is ever read as markup."""
    entities, offset = [], 0
    for line in text.split("\n"):
        if line in strong:
            entities.append({"type": "bold", "offset": offset, "length": layout.size(line)})
        offset += layout.size(line) + 1
    return {"text": text, "link_preview_options": {"is_disabled": True}} | ({"entities": entities} if entities else {})


def _label(message: Message, action: Action) -> str:
    if action not in message.choices:
        return one_line(action.label)
    return layout.shortened(f"{message.choices.index(action) + 1}. {action.label}", _LONGEST_CHOICE)
