"""What may enter a user's inbox, and by which route. `Connection` is how a channel on the event loop uses this."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from pydantic import SecretStr, ValidationError

from sayso.core import entries as facts
from sayso.core.conversation import MOST_A_MINUTE, Conversation
from sayso.core.redaction import without_card_numbers, without_private_addresses, without_secrets
from sayso.core.text import one_line, storable
from sayso.scaffold.inbound.withholding import withhold
from sayso.scaffold.planning import transitions
from sayso.scaffold.render import replies
from sayso.scaffold.turns import slash_commands
from sayso.store import Transaction

LONGEST_MESSAGE = 8000
_LONGEST_ID = 256


class BadMessageError(ValueError):
    """A message was refused before it reached the inbox. The error says why, in a sentence for the user."""


class FloodError(BadMessageError):
    """Too many messages have come. The user has been told so already, through the outbox."""


class TakenOverError(Exception):
    def __init__(self) -> None:
        super().__init__("This conversation has moved to another window.")


def words(text: str, sent_at: datetime | None = None, *, direct: bool = True) -> facts.Received:
    """Check a typed message. A forward, or a reply to some earlier message, is not `direct`, and so answers nothing."""
    if not text.strip():
        raise BadMessageError("That message is empty.")
    if len(text) > LONGEST_MESSAGE:
        raise BadMessageError(f"That message has {len(text):,} characters, and the limit is {LONGEST_MESSAGE:,}.")
    kept = withhold(storable(text))
    secret = SecretStr(kept.secret) if kept.secret and direct else None
    return facts.Received(
        text=without_card_numbers(kept.text), withheld=kept.kind, secret=secret, sent_at=sent_at, direct=direct
    )


def filled_form(message: int, answers: Mapping[str, Mapping[str, str]]) -> facts.Received:
    """Check what was typed into the form of the question at this entry. Its text is those answers in a row."""
    typed = {
        storable(field): {storable(part): one_line(text) for part, text in parts.items() if text.strip()}
        for field, parts in answers.items()
    }
    if not any(typed.values()):
        raise BadMessageError("Nothing is filled in.")
    in_a_row = "\n".join(", ".join(parts.values()) for parts in typed.values() if parts)
    received = words(in_a_row, direct=False)
    if received.withheld:  # its turn will only say so
        return received
    kept = {field: {part: without_secrets(text) for part, text in parts.items()} for field, parts in typed.items()}
    return received.but(form=facts.FilledForm(message=message, answers=kept))


def press(action_id: str) -> facts.Received:
    return facts.Received(press=without_private_addresses(storable(action_id[:_LONGEST_ID])))


def location(latitude: float, longitude: float, label: str = "", sent_at: datetime | None = None) -> facts.Received:
    try:
        pin = facts.Pin(
            latitude=latitude, longitude=longitude, label=without_secrets(one_line(label)[:300])[:300] or None
        )
    except ValidationError:
        raise BadMessageError("That is not a place on Earth.") from None
    return facts.Received(pin=pin, sent_at=sent_at)


def unreadable(what: str) -> facts.Received:
    """Stand in for something such as "a voice note". The user is told what to send instead."""
    return facts.Received(unreadable=one_line(what)[:60])


def refuse_the_disabled(chat: Conversation) -> None:
    if chat.welcome is False:
        raise BadMessageError("This user has been disabled.")


@dataclass(frozen=True)
class Route:
    """A way to and from a user. Their conversation moves to it when a message comes by it."""

    channel: str
    address: str | None = None
    client: int | None = None
    """Set for a local client, which holds the conversation until another takes it, and has no rate limit."""
    moves: bool = True
    """False for a card's own page, where a press leaves the conversation and its cards where they are."""

    def is_in_use(self, chat: Conversation) -> bool:
        return (chat.channel, chat.address) == (self.channel, self.address)

    def is_current(self, chat: Conversation) -> bool:
        return self.is_in_use(chat) and self.client in (None, chat.client)

    def receive(self, tx: Transaction, received: facts.Received, key: str | None) -> None:
        """Put a message in the inbox. A `key` seen before makes it a repeat, which is ignored."""
        key = storable(key) if key else None
        if key and len(key) > _LONGEST_ID:
            raise BadMessageError(f"That message's id is over {_LONGEST_ID} characters.")
        if key and tx.has_received(key):
            return
        self.enter(tx, moving=self.moves and not received.is_late(tx.now))
        arrived = len(tx.state.chat.arrivals_before(tx.now)) if self.client is None else 0
        if arrived >= MOST_A_MINUTE:
            raise FloodError(replies.TOO_MANY.body)
        focus = tx.state.chat.focus
        seen = focus and focus.delivered_at and focus.delivered_at <= (received.sent_at or tx.now)
        saw = focus.seq if focus and seen and received.direct else None
        entry = tx.append(received.but(key=key, saw=saw, secret=None))
        if received.secret and not received.is_late(tx.now):
            slash_commands.hold_secret(tx, entry.seq, received.secret.get_secret_value())
        if arrived == MOST_A_MINUTE - 1:
            tx.append(facts.Sent(message=replies.TOO_MANY))

    def enter(self, tx: Transaction, *, moving: bool = True) -> None:
        """Check that the user may come in this way, and move the conversation here if it is elsewhere."""
        refuse_the_disabled(tx.state.chat)
        if self.client not in (None, tx.state.chat.client):
            raise TakenOverError
        if moving and not self.is_in_use(tx.state.chat):
            self.attach(tx)

    def attach(self, tx: Transaction) -> int:
        """Take the conversation over, and return the client's number. Cards shown on another channel are closed."""
        moving = tx.state.chat.channel is not None and not self.is_in_use(tx.state.chat)
        client = tx.append(facts.Attached(channel=self.channel, address=self.address)).seq
        if moving and (closed := transitions.void_all(tx, "the conversation moved to another channel")):
            tx.append(facts.Sent(message=replies.moved_here(closed)))
        return client

    def delivered(self, tx: Transaction, seq: int) -> None:
        """Log that this message and all before it have been shown."""
        if self.is_in_use(tx.state.chat):
            tx.append(facts.Delivered(through=seq))
