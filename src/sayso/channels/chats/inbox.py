"""Admits a sender, and stores what they sent. Once `admit` returns, the platform may be told that we have it."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Annotated

from pydantic import Field

from sayso.channels.chats.outbox import Outbox
from sayso.scaffold.deps import Deps
from sayso.scaffold.inbound import invitations
from sayso.scaffold.inbound.connection import BadMessageError, Connection, FloodError

UNKNOWN_KIND = "that kind of message"
_REDELIVERED_FOR = timedelta(days=8)

UnixTime = Annotated[int, Field(ge=0, lt=2**35)]


@dataclass(frozen=True)
class Words:
    text: str
    direct: bool = True


@dataclass(frozen=True)
class Press:
    action: str


@dataclass(frozen=True)
class Pin:
    latitude: float
    longitude: float
    label: str = ""


@dataclass(frozen=True)
class Unreadable:
    what: str


Content = Words | Press | Pin | Unreadable


@dataclass(frozen=True)
class Arrival:
    address: str
    id: str
    """The platform's, by which a repeat is recognised."""
    content: Content
    sent_at: datetime | None = None


def moment(unix_seconds: int) -> datetime:
    return datetime.fromtimestamp(unix_seconds, UTC)


class Inbox:
    def __init__(self, deps: Deps, outbox: Outbox) -> None:
        self._deps = deps
        self._identities = deps.store.identities
        self._outbox = outbox
        self._channel = outbox.platform.name

    def admit(self, arrival: Arrival) -> str | None:
        """Returns the user that the sender is, if any."""
        address, content = arrival.address, arrival.content
        if code := _code_in(content):
            if self.has_seen(arrival.id):
                return self.user_at(address)
            if user := invitations.join(self._deps, code, self._channel, address):
                self.note_seen(arrival.id)
                return user
            content = Unreadable("an invitation that is used, expired or mistyped")
        if user := self.user_at(address):
            # A flood has been told so already, and a disabled user is owed no answer.
            with suppress(BadMessageError):
                self._store(Connection(self._deps.store, user, self._channel, address), arrival, content)
        elif self._outbox.takes_errands and invitations.is_new_stranger(self._deps.store, self._channel, address):
            self._outbox.tell_stranger(address, invitations.REFUSAL)
        return user

    def user_at(self, address: str) -> str | None:
        return self._identities.owner(self._channel, address)

    def has_seen(self, message_id: str) -> bool:
        """For a message that never enters the inbox, which is where other repeats are caught."""
        return self._identities.owner(f"seen {self._channel}", message_id) is not None

    def note_seen(self, message_id: str) -> None:
        self._identities.bind(f"seen {self._channel}", message_id, "", _REDELIVERED_FOR)

    def _store(self, connection: Connection, arrival: Arrival, content: Content) -> None:
        key = f"{self._channel} {arrival.id}"
        try:
            match content:
                case Words():
                    connection.send(content.text, key, sent_at=arrival.sent_at, direct=content.direct)
                case Press():
                    connection.press(content.action, key)
                case Pin():
                    connection.locate(content.latitude, content.longitude, content.label, key, arrival.sent_at)
                case Unreadable():
                    connection.unreadable(content.what, key)
        except FloodError:
            raise
        except BadMessageError:
            connection.unreadable("that location" if isinstance(content, Pin) else "an empty or overlong message", key)


def _code_in(content: Content) -> str | None:
    """Wherever a sender can put one, so that none is logged. A phone's keyboard may have capitalised it."""
    match content:
        case Words(text=text) | Press(action=text) | Pin(label=text):
            return invitations.code_in(text.lower())
    return None
