"""One user's state, locked. Entries and everything that follows from them commit together or not at all."""

from collections.abc import Callable
from datetime import datetime

from sqlalchemy import String, bindparam, select

from sayso.core.entries import Entry, Fact
from sayso.core.spending import Charge
from sayso.core.state import UserState
from sayso.store import chain
from sayso.store.database import Session
from sayso.store.keys import Key, Ring
from sayso.store.projections import Projections
from sayso.store.sealing import open_projection
from sayso.store.tables import charges, inbox, log, message_keys, users

_USER = bindparam("user", type_=String)
_APPEND = log.insert()
_MOVE_HEAD = users.update().where(users.c.name == _USER)
_CHARGES = select(charges.c.key, charges.c.body).where(charges.c.owner == _USER, charges.c.at >= bindparam("since"))
_FIND_KEY = select(message_keys).where(message_keys.c.owner == _USER, message_keys.c.fingerprint == bindparam("mac"))
_IN_THE_INBOX = log.c.seq.in_(select(inbox.c.seq).where(inbox.c.owner == _USER))
UNHANDLED = select(log).where(log.c.owner == _USER, _IN_THE_INBOX).order_by(log.c.seq)


class Transaction:
    """Never await while holding one: no transaction spans a network call."""

    def __init__(self, session: Session, user: str, key: Key, state: UserState, clock: Callable[[], datetime]) -> None:
        self.user = user
        self.state = state
        self.now = clock()
        self.cause: int | None = None
        """The entry that leads to the next one. Each append moves it on."""
        self.entries: list[Entry] = []
        self._session, self._run = session, session.run
        self._key = key
        self._before = state

    def append(self, fact: Fact) -> Entry:
        entry = Entry(self.state.seq + 1, self.now, self.cause, fact)
        self.state = self.state.after(entry)
        self.entries.append(entry)
        self.cause = entry.seq
        return entry

    def has_received(self, message_key: str) -> bool:
        return bool(self._run(_FIND_KEY, user=self.user, mac=self._key.mac(message_key.encode())))

    def unhandled(self) -> list[Entry]:
        """The inbox, in order. Nothing can join it while this transaction holds the lock."""
        return [chain.from_row(row, self._key) for row in self._run(UNHANDLED, user=self.user)]

    def charges(self, since: datetime) -> list[Charge]:
        """Those committed before this transaction, which holds the lock, so no other can be on its way."""
        rows = self._run(_CHARGES, user=self.user, since=since)
        return [open_projection(Charge, row["body"], self._key, f"{row['key']} of {self.user}") for row in rows]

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
