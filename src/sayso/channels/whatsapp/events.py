"""What a webhook's body holds. Each item is read alone, so that a bad one spoils no other."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from sayso.channels.chats.http import Schema, read
from sayso.channels.chats.inbox import UNKNOWN_KIND, Content, Pin, Press, UnixTime, Unreadable, Words
from sayso.channels.whatsapp.api import Fault

_CHANGES = ("user_changed_number", "customer_changed_number", "user_changed_user_id", "customer_identity_changed")
_UNREADABLE = {
    "audio": "a voice note",
    "image": "a photo",
    "video": "a video",
    "sticker": "a sticker",
    "document": "a file",
    "contacts": "a contact card",
    "edit": "an edited message",
}

logger = logging.getLogger(__name__)

_UserId = Annotated[str, Field(pattern=r"^[A-Z]{2}\.[A-Za-z0-9.]{1,140}$")]
_Phone = Annotated[str, Field(pattern=r"^\+?[0-9]{0,20}$")]


@dataclass(frozen=True)
class Party:
    user_id: str | None
    phone: str | None

    @property
    def address(self) -> str:
        """Never the phone number when there is an id: numbers pass to other people."""
        return self.user_id or self.phone or ""


@dataclass(frozen=True)
class Said:
    party: Party
    id: str
    at: int
    content: Content | None
    """None for a reaction or the template's button, which only open the window."""


@dataclass(frozen=True)
class Changed:
    """The number, or whoever holds it."""

    party: Party
    id: str


@dataclass(frozen=True)
class Failure:
    party: Party
    at: int
    code: int | None
    tracker: str


Event = Said | Changed | Failure


class _Contact(Schema):
    wa_id: _Phone | None = None
    user_id: _UserId | None = None


class _Text(Schema):
    body: str


class _Reply(Schema):
    id: str


class _Interactive(Schema):
    button_reply: _Reply | None = None
    list_reply: _Reply | None = None


class _Location(Schema):
    latitude: float
    longitude: float
    name: str | None = None
    address: str | None = None


class _System(Schema):
    type: str = ""


class _Message(Schema):
    id: str = Field(min_length=1, max_length=240)
    timestamp: UnixTime
    type: str = ""
    phone: _Phone | None = Field(None, alias="from")
    from_user_id: _UserId | None = None
    group_id: Any = None
    context: Any = None
    text: _Text | None = None
    interactive: _Interactive | None = None
    location: _Location | None = None
    system: _System | None = None

    @property
    def content(self) -> Content | None:
        match self.type:
            case "reaction" | "button":
                return None
            case "text" if self.text:
                return Words(self.text.body, direct=not self.context)  # a context marks a forward or a reply
            case "interactive" if (it := self.interactive) and (reply := it.button_reply or it.list_reply):
                return Press(reply.id)
            case "location" if pin := self.location:
                return Pin(pin.latitude, pin.longitude, ", ".join(filter(None, (pin.name, pin.address))))
        return Unreadable(_UNREADABLE.get(self.type, UNKNOWN_KIND))


class _Status(Schema):
    status: str
    timestamp: UnixTime
    recipient_id: _Phone | None = None
    recipient_user_id: _UserId | None = None
    biz_opaque_callback_data: str = ""
    errors: tuple[Fault, ...] = ()


def events_in(body: dict[str, Any], phone_number_id: str) -> Iterator[Event]:
    """One app's webhook hears of all its numbers, and only ours matters."""
    changes = (change for entry in _items(body, "entry") for change in _items(entry, "changes"))
    for change in changes if body.get("object") == "whatsapp_business_account" else ():
        match change:
            case {"field": "messages", "value": {"metadata": {"phone_number_id": ours}} as value}:
                if ours == phone_number_id:
                    yield from _events_of(value)


def _events_of(value: object) -> Iterator[Event]:
    contacts = filter(None, (read(_Contact, raw) for raw in _items(value, "contacts")))
    ids = {contact.wa_id: contact.user_id for contact in contacts if contact.wa_id}

    def party(user_id: str | None, phone: str | None) -> Party:
        return Party(user_id or ids.get(phone or ""), f"+{phone.lstrip('+')}" if phone else None)

    for raw in _items(value, "messages"):
        message = read(_Message, raw)
        if message is None or not (sender := party(message.from_user_id, message.phone)).address:
            logger.warning("A message from WhatsApp could not be read, and was skipped.")
        elif message.system and message.system.type in _CHANGES:
            yield Changed(sender, message.id)
        elif message.type != "system" and not message.group_id:
            yield Said(sender, message.id, message.timestamp, message.content)
    for raw in _items(value, "statuses"):
        if (status := read(_Status, raw)) and status.status == "failed":
            code = status.errors[0].code if status.errors else None
            recipient = party(status.recipient_user_id, status.recipient_id)
            yield Failure(recipient, status.timestamp, code, status.biz_opaque_callback_data)


def _items(holder: object, name: str) -> list[object]:
    items = holder.get(name) if isinstance(holder, dict) else None
    return items if isinstance(items, list) else []
