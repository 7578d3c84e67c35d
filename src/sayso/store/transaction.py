"""One user's state, locked. Entries and everything that follows from them commit together or not at all."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime

from sqlalchemy import String, bindparam, select

from sayso.core.buttons import command_in, message_in, place_of
from sayso.core.entries import Entry, Fact
from sayso.core.errors import UnreadableError
from sayso.core.messages import Command, Message
from sayso.core.spending import Charge
from sayso.core.state import UserState
from sayso.store import chain
from sayso.store.database import Row, Session
from sayso.store.keys import Key, Ring
from sayso.store.projections import Projections
from sayso.store.sealing import open_projection
from sayso.store.secrets import Secrets
from sayso.store.tables import charges, inbox, log, message_keys, users

_USER = bindparam("user", type_=String)
_APPEND = log.insert()
_MOVE_HEAD = users.update().where(users.c.name == _USER)
_CHARGES = select(charges.c.key, charges.c.body).where(charges.c.owner == _USER, charges.c.at >= bindparam("since"))
_FIND_KEY = select(message_keys).where(message_keys.c.owner == _USER, message_keys.c.fingerprint == bindparam("mac"))
_ENTRY = select(log).where(log.c.owner == _USER, log.c.seq == bindparam("seq"))
_IN_THE_INBOX = log.c.seq.in_(select(inbox.c.seq).where(inbox.c.owner == _USER))
UNHANDLED = select(log).where(log.c.owner == _USER, _IN_THE_INBOX).order_by(log.c.seq)


class Transaction:
    """Folds each appended fact into `state` at once, and writes them all at the end. It never spans a network call."""

    def __init__(
        self, session: Session, user: str, key: Key, state: UserState, clock: Callable[[], datetime], shared: Secrets
    ) -> None:
        self.user = user
        self.state = state
        self.now = clock()
        self.cause: int | None = None
        """The entry that leads to the next one. Each append moves it on."""
        self.entries: list[Entry] = []
        self.callbacks: list[Callable[[], object]] = []
        """Each is called once the transaction has ended well, in the same thread."""
        self._session, self._run = session, session.run
        self._key = key
        self._before = state
        self._shared = shared
        self._own = Secrets(session.database, user, lambda: key, clock)

    def append(self, fact: Fact) -> Entry:
        entry = Entry(self.state.seq + 1, self.now, self.cause, fact)
        self.state = self.state.after(entry)
        self.entries.append(entry)
        self.cause = entry.seq
        return entry

    def extend(self, facts: Iterable[Fact]) -> None:
        for fact in facts:
            self.append(fact)

    def has_received(self, message_key: str) -> bool:
        return bool(self._run(_FIND_KEY, user=self.user, mac=self._key.mac(message_key.encode())))

    def unhandled(self) -> list[Entry]:
        """Return the inbox, in order. Nothing can join it while this transaction holds the lock."""
        return [chain.from_row(row, self._key) for row in self._run(UNHANDLED, user=self.user)]

    def sent(self, seq: int) -> Message | None:
        """Return the message that was sent to the user at this place in their log."""
        return message_in(self._entries_at(seq))

    def pressed(self, action_id: str) -> Command | None:
        """Return what the button with this id does, if it was ever sent to this user."""
        return command_in(self._entries_at(place_of(action_id)), action_id)

    def _entries_at(self, seq: int) -> list[Entry]:
        with suppress(UnreadableError):  # it is from before the user was erased
            return [chain.from_row(row, self._key) for row in self._run(_ENTRY, user=self.user, seq=seq)]
        return []

    def charges(self, since: datetime) -> list[Charge]:
        """Return the charges committed before this transaction. It holds the lock, so no other can be on its way."""
        return charges_since(self._run, self.user, self._key, since)

    def operators_secret(self, name: str) -> str | None:
        return self._shared.get(name, self._session)

    def secrets_under(self, prefix: str) -> dict[str, str]:
        return self._own.under(prefix, self._session)

    def put_secret(self, name: str, secret: str, expires_at: datetime) -> None:
        """Put a secret in the user's vault, as part of this transaction."""
        self._own.put(name, secret, expires_at, self._session)

    def drop_secret(self, name: str) -> None:
        self._own.drop(name, self._session)

    def write(self, head: bytes, ring: Ring) -> bytes:
        """Write what was appended after this hash, and return the chain's new head."""
        rows = [chain.to_row(self.user, entry, self._key) for entry in self.entries]
        for row in rows:
            head = row["hash"] = chain.link(head, row, ring.newest)
        self._session.run_for_each(_APPEND, rows)
        projections = Projections(self._session, self.user, self._key, ring)
        moved: dict[str, object] = {"seq": self.state.seq, "head": head}
        if self.state.chat is not self._before.chat:
            moved |= projections.conversation_columns(self.state)
        self._run(_MOVE_HEAD, user=self.user, **moved)
        projections.write(self._before, self.state, self.entries)
        return head


def charges_since(read: Callable[..., list[Row]], user: str, key: Key, since: datetime) -> list[Charge]:
    rows = read(_CHARGES, user=user, since=since)
    return [open_projection(Charge, row["body"], key, f"{row['key']} of {user}") for row in rows]
