"""What an update means. Only a person writing in their own private chat is heard."""

from typing import Any

from pydantic import ConfigDict, Field

from sayso.channels.chats.http import Schema
from sayso.channels.chats.inbox import UNKNOWN_KIND, Arrival, Content, Pin, Press, UnixTime, Unreadable, Words, moment

WANTED = ("message", "edited_message", "callback_query")

_SECOND_HAND = ("forward_origin", "forward_date", "reply_to_message", "external_reply", "reply_to_story", "via_bot")
_UNREADABLE = {
    "voice": "a voice note",
    "audio": "a recording",
    "photo": "a photo",
    "video": "a video",
    "video_note": "a video",
    "animation": "a video",
    "sticker": "a sticker",
    "document": "a file",
    "contact": "a contact card",
}


class _Person(Schema):
    id: int
    is_bot: bool = False


class _Chat(Schema):
    id: int
    type: str

    def is_with(self, person: _Person) -> bool:
        return self.type == "private" and self.id == person.id


class _Point(Schema):
    latitude: float
    longitude: float


class _Venue(Schema):
    location: _Point
    title: str = ""
    address: str = ""


class _Message(Schema):
    model_config = ConfigDict(extra="allow")

    sender: _Person | None = Field(None, alias="from")
    chat: _Chat
    date: UnixTime
    text: str | None = None
    location: _Point | None = None
    venue: _Venue | None = None

    @property
    def content(self) -> Content:
        rest: dict[str, Any] = self.model_extra or {}
        if self.text is not None:
            # The app sends "/start" by itself whenever the chat is opened afresh.
            text = "/help" if self.text.strip() == "/start" else self.text
            return Words(text, direct=all(rest.get(mark) is None for mark in _SECOND_HAND))
        if venue := self.venue:
            label = ", ".join(filter(None, (venue.title, venue.address)))
            return Pin(venue.location.latitude, venue.location.longitude, label)
        if self.location:
            return Pin(self.location.latitude, self.location.longitude)
        return Unreadable(next((what for kind, what in _UNREADABLE.items() if kind in rest), UNKNOWN_KIND))


class _Tapped(Schema):
    chat: _Chat


class _Tap(Schema):
    id: str
    sender: _Person = Field(alias="from")
    data: str = ""
    message: _Tapped | None = None


class Numbered(Schema):
    update_id: int = Field(ge=0, lt=2**63)


class Update(Numbered):
    message: _Message | None = None
    edited_message: _Message | None = None
    callback_query: _Tap | None = None

    def arrival(self, bot_id: str) -> Arrival | None:
        key = f"{bot_id} {self.update_id}"
        if tap := self.callback_query:
            private = tap.message is None or tap.message.chat.is_with(tap.sender)
            return Arrival(str(tap.sender.id), key, Press(tap.data)) if private and tap.data else None
        message = self.message or self.edited_message
        if not (message and message.sender and message.chat.is_with(message.sender)) or message.sender.is_bot:
            return None
        if self.message:
            return Arrival(str(message.sender.id), key, message.content, moment(message.date))
        # A live location is a stream of edits, none of which deserves an answer.
        return Arrival(str(message.sender.id), key, Unreadable("an edited message")) if message.text else None
