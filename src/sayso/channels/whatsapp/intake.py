"""Stores a webhook's events. Each is safe to take twice, since a failure brings the whole batch again."""

import logging
from collections.abc import Iterable
from functools import partial
from itertools import groupby

from sayso.channels.chats.inbox import Arrival, Inbox, moment, skipping
from sayso.channels.chats.outbox import Outbox
from sayso.channels.whatsapp import failures
from sayso.channels.whatsapp.api import CHANNEL, Number
from sayso.channels.whatsapp.events import Changed, Event, Failure, Party, Said
from sayso.channels.whatsapp.window import Window
from sayso.core import entries as facts
from sayso.core.messages import Kind, Message
from sayso.scaffold.deps import Deps
from sayso.scaffold.planning import transitions
from sayso.store import AsyncStore

# Notices and statuses may give only the phone number. It finds the user for those, and never admits anyone.
_PHONE = "whatsapp phone"
_UNLINKED = "WhatsApp said that your number or its owner had changed, so I unlinked it and closed any open card."

logger = logging.getLogger(__name__)


class Intake:
    def __init__(self, deps: Deps, store: AsyncStore, number: Number, outbox: Outbox) -> None:
        self._deps = deps
        self._store = store.blocking
        self._identities = store.blocking.identities
        self._number = number
        self._inbox = Inbox(deps, store, outbox)

    async def take(self, events: Iterable[Event]) -> None:
        for address, burst in groupby(sorted(events, key=_precedence), lambda event: event.party.address):
            await self._inbox.take(address, partial(self._take_each, list(burst)))

    def _take_each(self, events: list[Event]) -> None:
        for event in events:
            with skipping("An event from WhatsApp"):
                self._take(event)

    def _take(self, event: Event) -> None:
        match event:
            case Said():
                self._hear(event)
            case Failure() if user := self._concerned(event.party):
                failures.take(self._store, self._deps, self._number, user, event)
            case Changed() if not self._inbox.has_seen(event.id):
                if user := self._concerned(event.party):
                    self._unlink(user)
                self._inbox.note_seen(event.id)

    def _hear(self, said: Said) -> None:
        address, phone = said.party.address, said.party.phone
        known = self._inbox.user_at(address)
        user = self._inbox.admit(Arrival(address, said.id, said.content, moment(said.at))) if said.content else known
        if user is None:
            return
        is_new_phone = phone and self._identities.owner(_PHONE, phone) != user
        if is_new_phone or user != known:
            self._identities.revoke(user, _PHONE)
            if phone:
                self._identities.bind(_PHONE, phone, user)
        # Only now, so that an answer is stored before any held card is shown, and cannot count as a yes to it.
        Window(self._store, self._deps.clock, user).note_message(said.at)

    def _concerned(self, party: Party) -> str | None:
        return self._inbox.user_at(party.address) or self._identities.owner(_PHONE, party.phone or "")

    def _unlink(self, user: str) -> None:
        """Nothing shows that the same person holds the account now, so only a new invitation lets them back."""
        with self._store.edit(user) as tx:
            transitions.void_all(tx, "the user's WhatsApp number or identity changed")
        for kind in (CHANNEL, _PHONE):
            self._identities.revoke(user, kind)
        with self._store.edit(user) as tx:  # only now, or the outbox could send it to whoever holds the number
            tx.append(facts.Sent(message=Message(kind=Kind.NOTICE, body=_UNLINKED)))
        logger.warning("The WhatsApp number or identity of %s changed, so they need a new invitation.", user)


def _precedence(event: Event) -> tuple[int, str, int]:
    """Changes of identity and failed cards come first, since a yes in the same batch must not outrun them."""
    if isinstance(event, Changed):
        return 0, "", 0
    return 1 if isinstance(event, Failure) else 2, event.party.address, event.at
