"""Entries for messages in and out, turns and sessions."""

from datetime import datetime, timedelta
from typing import Literal

from pydantic import AwareDatetime, Field, JsonValue, SecretStr

from sayso.core.entries.base import Actor, Fact
from sayso.core.messages import Message
from sayso.core.request import Session
from sayso.kit import Frozen

SecretKind = Literal["address", "key", "booking link"]


class Attached(Fact):
    """A client took over the conversation."""

    kind = "client.attached"
    actor = Actor.USER
    channel: str
    address: str | None = None
    """Where that channel reaches the user."""


class Pin(Frozen):
    """A location that the user shared."""

    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=180)
    label: str | None = Field(None, max_length=300)


class ToolCall(Frozen):
    id: str = ""
    name: str
    arguments: JsonValue


class FilledForm(Frozen):
    message: int
    """The entry of the message that asked."""
    answers: dict[str, dict[str, str]]
    """By field, and then by part. A field with no parts has the one part "words"."""


class Received(Fact):
    """A message arrived from the user. It holds text, a button press, a pin, or the name of something unreadable."""

    kind = "message.received"
    actor = Actor.USER
    text: str | None = None
    form: FilledForm | None = None
    """Set if the text was typed into the form of a question."""
    press: str | None = None
    pin: Pin | None = None
    unreadable: str | None = None
    sent_at: AwareDatetime | None = None
    """When the user sent the message, by the chat platform's clock."""
    direct: bool = True
    """False for a forward, or a reply to some earlier message."""
    key: str | None = None
    """The channel's id for the message, by which a repeat is recognised."""
    saw: int | None = None
    """The message that was delivered and in focus when this one arrived."""
    withheld: SecretKind | None = None
    """The kind of secret that was taken out of the text, if one was."""
    secret: SecretStr | None = Field(None, exclude=True)
    """What was given to a command that takes a secret, on its way to the vault. It is never part of an entry."""

    def is_late(self, now: datetime) -> bool:
        """Say whether the message was sent so long ago that what it asks for may no longer be wanted."""
        return self.sent_at is not None and now - self.sent_at > timedelta(minutes=10)


class HostCalled(Fact):
    """A tool call arrived from outside, such as another assistant's. It is queued, and can confirm nothing."""

    kind = "host.called"
    actor = Actor.MODEL
    host: str
    call: ToolCall


class FormSent(HostCalled):
    """The user made a tool call by filling in a form."""

    kind = "form.sent"
    actor = Actor.USER


class HostAnswered(Fact):
    """A tool call from outside was answered."""

    kind = "host.answered"
    call: int
    result: dict[str, JsonValue]


class Sent(Fact):
    """A message to the user was put in the outbox."""

    kind = "message.sent"
    upgrades = (dict,)  # version 2 has lists and questions as parts, and changes no older body
    message: Message
    answers: int | None = None
    prompted: bool = True
    """False for a card that the user did not just ask for."""
    held: int | None = None
    """The entry at which the message was held back, if it was."""

    def step_id(self) -> str | None:
        return self.message.step


class Held(Fact):
    """A notice was held back behind a card. It is sent ahead of the next message, or when its time is up."""

    kind = "message.held"
    upgrades = (dict,)
    message: Message
    until: AwareDatetime

    def step_id(self) -> str | None:
        return self.message.step


class Delivered(Fact):
    """The messages up to and including entry `through` reached the user."""

    kind = "message.delivered"
    through: int


class NotTold(Fact):
    """A message could not be delivered, and will not be tried again."""

    kind = "message.undelivered"
    message: int
    reason: str


class TurnBegan(Fact):
    kind = "turn.began"
    message: int


class TurnEnded(Fact):
    kind = "turn.ended"
    message: int


class SessionChanged(Fact):
    kind = "session.changed"
    session: Session


class SessionEnded(Fact):
    kind = "session.ended"
    reason: Literal["idle", "asked", "forgetting"]


class Faulted(Fact):
    """A bug of ours raised an error, as opposed to a refusal or a provider's failure."""

    kind = "scaffold.faulted"
    error: str
    frames: tuple[str, ...] = ()
