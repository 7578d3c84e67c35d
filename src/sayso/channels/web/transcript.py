"""The conversation as the page shows it, read from the log."""

from dataclasses import dataclass, replace
from datetime import datetime

from sayso.channels.web.button_state import ButtonState, button_state_of, supersedes
from sayso.channels.web.sessions import CHANNEL
from sayso.core.buttons import action_in, place_of
from sayso.core.entries import Entry, Received, Sent
from sayso.core.messages import Message
from sayso.scaffold.deps import Deps
from sayso.store import Store

_PAGE = 60
_KINDS = (Sent.kind, Received.kind)


@dataclass(frozen=True)
class Item:
    seq: int
    at: datetime
    said: str = ""
    """The user's words, or the label of what they pressed."""
    pressed: bool = False
    message: Message | None = None
    standing: ButtonState | None = None
    """None if it never had buttons."""


class Transcript:
    """Starts from the latest page of messages, or that `before` an entry, and keeps up with the log. It blocks."""

    def __init__(self, store: Store, deps: Deps, user: str, before: int = 0) -> None:
        self._store, self._deps, self._user, self._past = store, deps, user, bool(before)
        self._state = store.state(user)
        self._read, self._looked_at = self._state.seq, deps.clock()
        self._unread, self.has_earlier = self._first_page(before or self._read + 1)
        self._unsettled: dict[int, tuple[Message, Item]] = {}
        self._superseded: set[int] = set()
        self.first = self._unread[0].seq if self._unread else 0

    @property
    def elsewhere(self) -> str | None:
        """The channel that has the conversation, if it is not this one."""
        return None if self._state.chat.channel in (None, CHANNEL) else self._state.chat.channel

    @property
    def zone(self) -> str:
        return self._state.chat.local_zone

    @property
    def holds_until(self) -> datetime | None:
        """When the next card expires, which changes the page and not the log."""
        ends = (step.proposal.expires_at for step in self._state.open_steps() if step.proposal)
        return min((end for end in ends if end > self._looked_at), default=None)

    def news(self) -> list[Item]:
        """What is new since the last call, and whatever now stands differently. Oldest first."""
        self._looked_at = self._deps.clock()
        self._state = state = self._store.state(self._user)
        entries, self._unread = self._unread, []
        if state.seq > self._read and not self._past:
            entries += self._between(self._read, state.seq)
            self._read = state.seq
        news = {entry.seq: self._take_in(entry) for entry in entries}
        for seq, (message, item) in list(self._unsettled.items()):
            standing = button_state_of(
                self._store, self._deps, self._user, state, seq, message, seq in self._superseded
            )
            if standing is not item.standing:
                news[seq] = replace(item, standing=standing)
                self._unsettled[seq] = message, news[seq]
            if standing.is_final:
                del self._unsettled[seq]
                self._superseded.discard(seq)
        return [news[seq] for seq in sorted(news)]

    def _first_page(self, before: int) -> tuple[list[Entry], bool]:
        store = self._store
        entries = store.latest(self._user, _PAGE + 1, before=before, kinds=_KINDS)[::-1]
        if len(entries) <= _PAGE:
            return entries, False
        # Showing a message marks all before it as shown, so none that is waiting may be left off.
        waiting = [] if self._past else store.undelivered(self._user)
        if waiting and waiting[0].seq < entries[1].seq:
            return self._between(waiting[0].seq - 1, before - 1), True
        return entries[1:], True

    def _between(self, after: int, through: int) -> list[Entry]:
        return [it for it in self._store.log(self._user, after) if it.seq <= through and it.fact.kind in _KINDS]

    def _take_in(self, entry: Entry) -> Item:
        if not isinstance(entry.fact, Sent):
            return self._from_the_user(entry)
        message = entry.fact.message
        self._superseded |= {seq for seq, (earlier, _) in self._unsettled.items() if supersedes(message, earlier)}
        item = Item(entry.seq, entry.at, message=message)
        if message.actions or message.has_a_form or message.calendar:
            self._unsettled[entry.seq] = message, item
        return item

    def _from_the_user(self, entry: Entry) -> Item:
        match entry.fact:
            case Received(text=str(text)):
                return Item(entry.seq, entry.at, text)
            case Received(press=str(action)):
                return Item(entry.seq, entry.at, self._label_of(action), pressed=True)
            case Received(unreadable=str(what)):
                return Item(entry.seq, entry.at, f"Sent {what}", pressed=True)
        return Item(entry.seq, entry.at, "Shared a location", pressed=True)

    def _label_of(self, action_id: str) -> str:
        action = action_in(self._store.entries(self._user, [place_of(action_id)]), action_id)
        return action.label if action else "An unknown button"
