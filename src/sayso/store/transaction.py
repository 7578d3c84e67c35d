"""One user's state, locked. Entries and everything that follows from them commit together or not at all."""

from collections.abc import Callable, Mapping
from datetime import datetime

from sqlalchemy import BigInteger, String, bindparam, select

from sayso.core import entries as facts
from sayso.core.entries import Entry, Fact
from sayso.core.plans import Plan, Step
from sayso.core.spending import Charge
from sayso.core.state import UserState
from sayso.kit import Frozen
from sayso.store import agenda, chain
from sayso.store.database import Session, upsert
from sayso.store.keys import Key
from sayso.store.tables import charges, checks, inbox, log, message_keys, outbox, plans, users

_USER, _SEQ = bindparam("user", type_=String), bindparam("number", type_=BigInteger)
_APPEND = log.insert()
_MOVE_HEAD = users.update().where(users.c.name == _USER)
_ADD_PLAN = plans.insert()
_SAVE_PLAN = plans.update().where(plans.c.owner == _USER, plans.c.id == bindparam("plan"))
_SAVE_CHECK = upsert(checks)
_DROP_CHECK = checks.delete().where(checks.c.owner == _USER, checks.c.step == bindparam("check"))
_ADD_CHARGE = charges.insert()
_DROP_CHARGE = charges.delete().where(charges.c.owner == _USER, charges.c.key == bindparam("charge"))
_CHARGES = select(charges.c.key, charges.c.body).where(charges.c.owner == _USER, charges.c.at >= bindparam("since"))
_QUEUE_IN = inbox.insert()
_HANDLED = inbox.delete().where(inbox.c.owner == _USER, inbox.c.seq == _SEQ)
_QUEUE_OUT = outbox.insert()
_DELIVERED = outbox.delete().where(outbox.c.owner == _USER, outbox.c.seq <= _SEQ)
_GIVEN_UP = outbox.delete().where(outbox.c.owner == _USER, outbox.c.seq == _SEQ)
_NOTE_KEY = message_keys.insert()
_FIND_KEY = select(message_keys).where(message_keys.c.owner == _USER, message_keys.c.fingerprint == bindparam("mac"))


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

    def charges(self, since: datetime) -> list[Charge]:
        """Those committed before this transaction, which holds the lock, so no other can be on its way."""
        rows = self._run(_CHARGES, user=self.user, since=since)
        return [Charge.model_validate_json(self._key.open(it["body"], f"{it['key']} of {self.user}")) for it in rows]

    def write(self, head: bytes, master: Key) -> bytes:
        """Write what was appended after this hash, and return the chain's new head."""
        rows = [chain.to_row(self.user, entry, self._key) for entry in self.entries]
        for row in rows:
            head = row["hash"] = chain.link(head, row, master)
        self._session.run_for_each(_APPEND, rows)
        moved: dict[str, object] = {"seq": self.state.seq, "head": head}
        if (chat := self.state.chat) is not self._before.chat:
            moved |= {"channel": chat.channel, "conversation": self._sealed(chat, "the conversation")}
        self._run(_MOVE_HEAD, user=self.user, **moved)
        self._write_plans(master)
        for entry in self.entries:
            self._write_queues(entry)
        return head

    def _write_plans(self, master: Key) -> None:
        for plan in self.state.plans.values():
            before = self._before.plans.get(plan.id)
            if plan is before:
                continue
            row: dict[str, object] = {"body": self._sealed(plan, plan.id)}
            if not (before and before.active and plan.active):  # setting it rewrites an index
                row["active"] = plan.active
            self._write_charges(_charges_of(before), _charges_of(plan))
            self._write_checks(before.steps if before else {}, plan.steps, master)
            if before:
                self._run(_SAVE_PLAN, user=self.user, plan=plan.id, **row)
            else:
                self._run(_ADD_PLAN, owner=self.user, id=plan.id, seq=plan.seq, **row)

    def _write_checks(self, old: Mapping[str, Step], new: Mapping[str, Step], master: Key) -> None:
        for step in new.values():
            if step is not old.get(step.id):
                if row := agenda.row_for(step, master):
                    self._run(_SAVE_CHECK, owner=self.user, step=step.id, **row)
                else:
                    self._run(_DROP_CHECK, user=self.user, check=step.id)

    def _write_charges(self, old: list[Charge], new: list[Charge]) -> None:
        for charge in old:
            if charge not in new:
                self._run(_DROP_CHARGE, user=self.user, charge=charge.key)
        for charge in new:
            if charge not in old:
                self._run(
                    _ADD_CHARGE, owner=self.user, key=charge.key, at=charge.at, body=self._sealed(charge, charge.key)
                )

    def _write_queues(self, entry: Entry) -> None:
        match fact := entry.fact:
            case facts.Received():
                self._run(_QUEUE_IN, owner=self.user, seq=entry.seq)
                if fact.key is not None:
                    self._run(_NOTE_KEY, owner=self.user, fingerprint=self._key.mac(fact.key.encode()))
            case facts.HostCalled():
                self._run(_QUEUE_IN, owner=self.user, seq=entry.seq)
            case facts.NotTold():
                self._run(_GIVEN_UP, user=self.user, number=fact.message)
            case facts.Signalled():
                self._run(_NOTE_KEY, owner=self.user, fingerprint=self._key.mac(fact.key.encode()))
            case facts.TurnEnded():
                self._run(_HANDLED, user=self.user, number=fact.message)
            case facts.Sent():
                self._run(_QUEUE_OUT, owner=self.user, seq=entry.seq, at=entry.at)
            case facts.Delivered():
                self._run(_DELIVERED, user=self.user, number=fact.through)

    def _sealed(self, projection: Frozen, name: str) -> bytes:
        return self._key.seal(projection.model_dump_json().encode(), f"{name} of {self.user}")


def _charges_of(plan: Plan | None) -> list[Charge]:
    return [charge for step in plan.steps.values() for charge in step.charges] if plan else []
