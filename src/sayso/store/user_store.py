"""The awaited store, narrowed to one user. It is all that a turn or a check is given, which keeps users apart."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from datetime import datetime
from typing import TypeVar

from sayso.core.buttons import command_in, message_in, place_of
from sayso.core.entries import Entry
from sayso.core.messages import Command, Message
from sayso.core.plans import Plan
from sayso.core.spending import Charge
from sayso.core.state import UserState
from sayso.store.awaited import AsyncStore
from sayso.store.changes import Watcher
from sayso.store.rate_budget import RateBudget
from sayso.store.secrets import Secrets
from sayso.store.store import Store
from sayso.store.transaction import Transaction

T = TypeVar("T")

SecretsJob = Callable[[Secrets, Secrets], T]
"""Is given the operator's secrets, and then the user's."""


class UserStore:
    """Reaches one user's rows, and two things that belong to no user: the operator's secrets and the rate budget."""

    def __init__(self, store: AsyncStore, user: str) -> None:
        self.user = user
        self._store = store

    async def edit(self, decide: Callable[[Transaction], T]) -> T:
        """Lock the user, call `decide` in another thread, and commit what it appended."""

        def job(store: Store) -> T:
            with store.edit(self.user) as tx:
                return decide(tx)

        return await self._store.write(self.user, job)

    def last_known(self) -> UserState | None:
        return self._store.blocking.last_known(self.user)

    async def state(self, about: str | None = None) -> UserState:
        return await self._store.read(Store.state, self.user, about)

    async def plan(self, plan_id: str) -> Plan | None:
        return await self._store.read(Store.plan, self.user, plan_id)

    async def plans(self, choose: Callable[[Iterator[Plan]], Iterable[Plan]]) -> list[Plan]:
        """Return the plans that `choose` takes from all of them, newest first. Only as many are read as it needs."""
        return await self._store.read(lambda store: list(choose(store.plans(self.user))))

    async def entries(self, seqs: Iterable[int]) -> list[Entry]:
        return await self._store.read(Store.entries, self.user, seqs)

    async def sent(self, seq: int | None) -> Message | None:
        """Return the message that was sent to the user at this place in their log."""
        return message_in(await self.entries([seq])) if seq else None

    async def pressed(self, action_id: str) -> Command | None:
        """Return what the button with this id does, if it was ever sent to this user."""
        return command_in(await self.entries([place_of(action_id)]), action_id)

    async def log(self, after: int) -> list[Entry]:
        return await self._store.read(lambda store: list(store.log(self.user, after)))

    async def unhandled(self) -> list[Entry]:
        return await self._store.read(Store.unhandled, self.user)

    async def mailbox(self) -> tuple[UserState, list[Entry]]:
        """Return the state and the outbox. Unless the conversation is busy, the outbox has every reply."""
        return await self._store.read(Store.mailbox, self.user)

    async def charges(self, since: datetime) -> list[Charge]:
        return await self._store.read(Store.charges, self.user, since)

    async def read_secrets(self, job: SecretsJob[T]) -> T:
        return await self._store.read(lambda store: job(store.secrets, store.secrets_of(self.user)))

    async def write_secrets(self, job: SecretsJob[T]) -> T:
        return await self._store.write(self.user, lambda store: job(store.secrets, store.secrets_of(self.user)))

    async def draw_on_rate_budget(self, job: Callable[[RateBudget], T]) -> T:
        return await self._store.write(self.user, lambda store: job(store.rate_budget))

    def changes(self) -> AbstractContextManager[Watcher]:
        return self._store.changes.watching(self.user)
