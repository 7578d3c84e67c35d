"""A channel's line to one user's conversation. All that it does goes through the store, so any process can hold one."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from sayso.core import entries as facts
from sayso.core.messages import Message
from sayso.core.redaction import without_card_numbers
from sayso.core.text import storable
from sayso.store import Store

LONGEST_MESSAGE = 8000
_LONGEST_ID = 256
_POLL_SECONDS = 0.2  # for what other processes write; our own commits wake us at once


class BadMessageError(ValueError):
    """Refused before it reached the inbox. The message says why, in a sentence for the user."""


class TakenOverError(Exception):
    """Another client now holds this conversation."""


class Line:
    def __init__(self, store: Store, user: str, channel: str) -> None:
        self.user = user
        self._store = store
        self._changed = asyncio.Event()
        with store.edit(user) as tx:
            self._client = tx.append(facts.Attached(channel=channel)).seq
        store.listeners.append(self._on_commit)

    def close(self) -> None:
        self._store.listeners.remove(self._on_commit)

    def send(self, text: str, key: str | None = None) -> None:
        """Durable once this returns. A `key` seen before makes it a repeat, which is ignored."""
        if not text.strip():
            raise BadMessageError("That message is empty.")
        if len(text) > LONGEST_MESSAGE:
            raise BadMessageError(f"That message has {len(text):,} characters, and the limit is {LONGEST_MESSAGE:,}.")
        self._receive(facts.Received(text=without_card_numbers(storable(text.strip())), key=key))

    def press(self, action: str, key: str | None = None) -> None:
        self._receive(facts.Received(press=storable(action[:_LONGEST_ID]), key=key))

    @property
    def busy(self) -> bool:
        """Whether any message from the user has yet to be handled."""
        return bool(self._store.unhandled(self.user))

    async def deliveries(self, *, until_idle: bool = False) -> AsyncIterator[Message]:
        """Messages for the user, in order. Each counts as delivered once the next is asked for."""
        while True:
            self._changed.clear()
            self._check_held(self._store.state(self.user).chat.client)
            idle = not self.busy  # read first: a turn's messages commit no later than its end
            for entry in self._store.undelivered(self.user):
                if isinstance(entry.fact, facts.Sent):
                    yield entry.fact.message
                with self._store.edit(self.user) as tx:
                    tx.append(facts.Delivered(through=entry.seq))
            if idle and until_idle:
                return
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    await self._changed.wait()

    def _receive(self, received: facts.Received) -> None:
        key = received.key and storable(received.key)
        if key and len(key) > _LONGEST_ID:
            raise BadMessageError(f"That message's id is over {_LONGEST_ID} characters.")
        with self._store.edit(self.user) as tx:
            self._check_held(tx.state.chat.client)
            if key and tx.has_received(key):
                return
            focus = tx.state.chat.focus
            tx.append(received.but(key=key or None, saw=focus.seq if focus and focus.delivered_at else None))

    def _check_held(self, client: int | None) -> None:
        if client != self._client:
            raise TakenOverError("This conversation has moved to another window.")

    def _on_commit(self, user: str) -> None:
        if user == self.user:
            self._changed.set()
