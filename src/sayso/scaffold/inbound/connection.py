"""A channel's line to one user's conversation. All that it does goes through the store, so any process can hold one."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime

from pydantic import ValidationError

from sayso.core import entries as facts
from sayso.core.conversation import MOST_A_MINUTE
from sayso.core.messages import Kind, Message
from sayso.core.redaction import without_card_numbers
from sayso.core.text import one_line, storable
from sayso.scaffold.planning import transitions
from sayso.store import Store, Transaction

LONGEST_MESSAGE = 8000
_LONGEST_ID = 256
_POLL_SECONDS = 0.2  # for what other processes write; our own commits wake us at once
_TOO_MANY = f"That's {MOST_A_MINUTE} messages in a minute, which is the limit, so I'm ignoring any more for now."


class BadMessageError(ValueError):
    """Refused before it reached the inbox. The message says why, in a sentence for the user."""


class FloodError(BadMessageError):
    """The user has been told so already, through the outbox."""


class TakenOverError(Exception):
    """Another client now holds this conversation."""


class Connection:
    """A network channel's is made for each request, and moves the conversation there only when a message comes."""

    def __init__(self, store: Store, user: str, channel: str, address: str | None = None) -> None:
        self.user = user
        self._store = store
        self._route = (channel, address)
        self._client: int | None = None

    @classmethod
    def held(cls, store: Store, user: str, channel: str) -> "Connection":
        """A local client's, which takes the conversation over until another does. It has no rate limit."""
        connection = cls(store, user, channel)
        with store.edit(user) as tx:
            connection._client = connection._attach(tx)
        return connection

    def move_here(self) -> None:
        with self._store.edit(self.user) as tx:
            self._check_way_in(tx)

    def send(self, text: str, key: str | None = None, *, sent_at: datetime | None = None, direct: bool = True) -> None:
        """Durable once this returns. A `key` seen before makes it a repeat, which is ignored.

        A forward, or a reply to some earlier message, is not `direct`, and so answers nothing.
        """
        if not text.strip():
            raise BadMessageError("That message is empty.")
        if len(text) > LONGEST_MESSAGE:
            raise BadMessageError(f"That message has {len(text):,} characters, and the limit is {LONGEST_MESSAGE:,}.")
        self._receive(facts.Received(text=without_card_numbers(storable(text.strip())), sent_at=sent_at), key, direct)

    def press(self, action: str, key: str | None = None) -> None:
        self._receive(facts.Received(press=storable(action[:_LONGEST_ID])), key)

    def locate(
        self,
        latitude: float,
        longitude: float,
        label: str = "",
        key: str | None = None,
        sent_at: datetime | None = None,
    ) -> None:
        try:
            pin = facts.Pin(latitude=latitude, longitude=longitude, label=one_line(label)[:300] or None)
        except ValidationError:
            raise BadMessageError("That is not a place on Earth.") from None
        self._receive(facts.Received(pin=pin, sent_at=sent_at), key)

    def unreadable(self, what: str, key: str | None = None) -> None:
        """Such as "a voice note". The user is told what to send instead."""
        self._receive(facts.Received(unreadable=one_line(what)[:60]), key)

    @property
    def busy(self) -> bool:
        """Whether any message from the user has yet to be handled."""
        return bool(self._store.unhandled(self.user))

    @property
    def is_current(self) -> bool:
        chat = self._store.state(self.user).chat
        return (chat.channel, chat.address) == self._route and self._client in (None, chat.client)

    def delivered(self, seq: int) -> None:
        """This message and all before it have been shown."""
        with self._store.edit(self.user) as tx:
            if (tx.state.chat.channel, tx.state.chat.address) == self._route:
                tx.append(facts.Delivered(through=seq))

    def not_told(self, seq: int, reason: str) -> None:
        with self._store.edit(self.user) as tx:
            tx.append(facts.NotTold(message=seq, reason=reason))

    async def deliveries(self, *, until_idle: bool = False) -> AsyncIterator[Message]:
        """Messages for the user, in order. Each counts as delivered once the next is asked for."""
        with changes(self._store, self.user) as changed:
            while True:
                if not self.is_current:
                    raise TakenOverError("This conversation has moved to another window.")
                idle = not self.busy  # read first: a turn's messages commit no later than its end
                for entry in self._store.undelivered(self.user):
                    if isinstance(entry.fact, facts.Sent):
                        yield entry.fact.message
                    self.delivered(entry.seq)
                if idle and until_idle:
                    return
                await changed()

    def _receive(self, received: facts.Received, key: str | None, direct: bool = True) -> None:
        key = storable(key) if key else None
        if key and len(key) > _LONGEST_ID:
            raise BadMessageError(f"That message's id is over {_LONGEST_ID} characters.")
        with self._store.edit(self.user) as tx:
            if key and tx.has_received(key):
                return
            self._check_way_in(tx, moving=not received.is_late(tx.now))
            arrived = len(tx.state.chat.arrivals_before(tx.now)) if self._client is None else 0
            if arrived >= MOST_A_MINUTE:
                raise FloodError(_TOO_MANY)
            focus = tx.state.chat.focus
            seen = focus and focus.delivered_at and focus.delivered_at <= (received.sent_at or tx.now)
            tx.append(received.but(key=key, direct=direct, saw=focus.seq if focus and seen and direct else None))
            if arrived == MOST_A_MINUTE - 1:
                tx.append(facts.Sent(message=Message(kind=Kind.NOTICE, body=_TOO_MANY)))

    def _check_way_in(self, tx: Transaction, *, moving: bool = True) -> None:
        chat = tx.state.chat
        if chat.welcome is False:
            raise BadMessageError("This user has been disabled.")
        if self._client not in (None, chat.client):
            raise TakenOverError("This conversation has moved to another window.")
        if moving and (chat.channel, chat.address) != self._route:
            self._attach(tx)

    def _attach(self, tx: Transaction) -> int:
        chat, (channel, address) = tx.state.chat, self._route
        moving = chat.channel is not None and (chat.channel, chat.address) != self._route
        client = tx.append(facts.Attached(channel=channel, address=address)).seq
        if moving and (closed := transitions.void_all(tx, "the conversation moved to another channel")):
            said = f"We've moved here, so I closed the open card for: {'; '.join(closed)}. Ask, and I'll show it again."
            tx.append(facts.Sent(message=Message(kind=Kind.NOTICE, body=said)))
        return client


@contextmanager
def changes(store: Store, user: str, poll_seconds: float = _POLL_SECONDS) -> Iterator[Callable[[], Awaitable[None]]]:
    """Gives a function that waits until the user's log may have grown since it last returned."""
    grown = asyncio.Event()

    def listen(whose: str, _entries: object) -> None:
        if whose == user:
            grown.set()

    async def changed() -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(poll_seconds):
                await grown.wait()
        grown.clear()

    store.listeners.append(listen)
    try:
        yield changed
    finally:
        store.listeners.remove(listen)
