"""A channel's hold on one user's conversation. All that it does goes through the store, so any process can have one."""

from collections.abc import AsyncIterator
from typing import Self

from sayso.core import entries as facts
from sayso.core.messages import Message
from sayso.scaffold.inbound import inbox
from sayso.scaffold.inbound.inbox import Route, TakenOverError
from sayso.store import AsyncStore, UserStore


class Connection:
    def __init__(self, store: AsyncStore, user: str, route: Route) -> None:
        self.user, self.route, self.store = user, route, UserStore(store, user)
        self.busy = False
        """A message from the user had yet to be handled, when this last looked."""

    @classmethod
    async def held(cls, store: AsyncStore, user: str, channel: str) -> Self:
        """Take the conversation over for a local client."""
        client, chat = await UserStore(store, user).edit(lambda tx: (Route(channel).attach(tx), tx.state.chat))
        connection = cls(store, user, Route(channel, client=client))
        connection.busy = chat.is_busy
        return connection

    async def send(self, text: str, key: str | None = None) -> None:
        await self.receive(inbox.words(text), key)

    async def press(self, action_id: str, key: str | None = None) -> None:
        await self.receive(inbox.press(action_id), key)

    async def receive(self, received: facts.Received, key: str | None = None) -> None:
        """Put a message in the inbox. It is durable once this returns."""
        await self.store.edit(lambda tx: self.route.receive(tx, received, key))
        self.busy = True

    async def delivered(self, seq: int) -> None:
        await self.store.edit(lambda tx: self.route.delivered(tx, seq))

    async def deliveries(self, *, until_idle: bool = False) -> AsyncIterator[Message]:
        """Yield the messages for the user, in order. Each counts as delivered once the next is asked for."""
        with self.store.changes() as changed:
            while True:
                state, undelivered = await self.store.mailbox()
                self.busy = state.chat.is_busy
                if not self.route.is_current(state.chat):
                    raise TakenOverError
                for entry in undelivered:
                    if isinstance(entry.fact, facts.Sent):
                        yield entry.fact.message
                    await self.delivered(entry.seq)
                if until_idle and not state.chat.is_busy:
                    return
                await changed()
