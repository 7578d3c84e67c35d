"""Admits a sender, and stores what they sent. Once `take` returns, the platform may be told that we have it."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Annotated

from pydantic import Field

from sayso.channels.chats.outbox import Outbox, explained, if_a_bug
from sayso.core.entries import Received
from sayso.scaffold.deps import Deps
from sayso.scaffold.inbound import inbox, invitations
from sayso.scaffold.inbound.inbox import BadMessageError, Route
from sayso.scaffold.render import replies
from sayso.store import AsyncStore, StoreError

UNKNOWN_KIND = "that kind of message"
_REDELIVERED_FOR = timedelta(days=8)

UnixTime = Annotated[int, Field(ge=0, lt=2**35)]

logger = logging.getLogger(__name__)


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


@contextmanager
def skipping(what: str) -> Iterator[None]:
    """Log and pass over any failure but the store's, since it would come again with each redelivery."""
    try:
        yield
    except StoreError:
        raise
    except Exception as error:
        logger.error("%s was skipped, because of %s.", what, explained(error), exc_info=if_a_bug(error))


class Inbox:
    """Every method but `take` blocks, and is for the job that `take` is given."""

    def __init__(self, deps: Deps, store: AsyncStore, outbox: Outbox) -> None:
        self._deps = deps
        self._awaited, self._store = store, store.blocking
        self._identities = store.blocking.identities
        self._strangers: set[str] = set()
        self._outbox = outbox
        self._channel = outbox.platform.name

    async def take(self, address: str, job: Callable[[], None]) -> None:
        """Store all that one sender has just sent, in one job, so that a stop is there before a yes is claimed.

        On SQLite that is certain. On PostgreSQL the yes's turn may begin meanwhile, but must first ask the provider.
        """
        async with self._outbox.receiving(address):
            await self._awaited.write(f"{self._channel} {address}", lambda _: job())
        if address in self._strangers:
            self._strangers.remove(address)
            self._outbox.tell_stranger(address, replies.PRIVATE)

    def admit(self, arrival: Arrival) -> str | None:
        """Store a message, and return the user that the sender is, if any."""
        address, content = arrival.address, arrival.content
        if code := _code_in(content):
            if self.has_seen(arrival.id):
                return self.user_at(address)
            if user := invitations.join(self._store, self._deps, code, self._channel, address):
                self.note_seen(arrival.id)
                return user
            content = Unreadable("an invitation that is used, expired or mistyped")
        if user := self.user_at(address):
            # A flood has been told so already, and a disabled user is owed no answer.
            with suppress(BadMessageError):
                self._receive(user, arrival, content)
        elif self._outbox.takes_errands and invitations.is_new_stranger(self._store, self._channel, address):
            self._strangers.add(address)
        return user

    def user_at(self, address: str) -> str | None:
        return self._identities.owner(self._channel, address)

    def has_seen(self, message_id: str) -> bool:
        """For a message that never enters the inbox, which is where other repeats are caught."""
        return self._identities.owner(f"seen {self._channel}", message_id) is not None

    def note_seen(self, message_id: str) -> None:
        self._identities.bind(f"seen {self._channel}", message_id, "", _REDELIVERED_FOR)

    def _receive(self, user: str, arrival: Arrival, content: Content) -> None:
        try:
            received = _checked(content, arrival.sent_at)
        except BadMessageError:
            received = inbox.unreadable("that location" if isinstance(content, Pin) else "an empty or overlong message")
        with self._store.edit(user) as tx:
            Route(self._channel, arrival.address).receive(tx, received, f"{self._channel} {arrival.id}")


def _checked(content: Content, sent_at: datetime | None) -> Received:
    match content:
        case Words():
            return inbox.words(content.text, sent_at, direct=content.direct)
        case Press():
            return inbox.press(content.action)
        case Pin():
            return inbox.location(content.latitude, content.longitude, content.label, sent_at)
    return inbox.unreadable(content.what)


def _code_in(content: Content) -> str | None:
    """Wherever a sender can put one, so that none is logged. A phone's keyboard may have capitalised it."""
    match content:
        case Words(text=text) | Press(action=text) | Pin(label=text):
            return invitations.code_in(text.lower())
    return None
