"""The tables that are derived from a user's log: how new entries update them, and how they are rebuilt and compared."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

from sqlalchemy import BigInteger, String, Table, bindparam, select

from sayso.core import entries as facts
from sayso.core.entries import Entry
from sayso.core.errors import UnreadableError
from sayso.core.lifecycle import IllegalMoveError
from sayso.core.plans import Plan, Step
from sayso.core.spending import Charge
from sayso.core.state import UserState
from sayso.kit import Frozen
from sayso.store import due_checks
from sayso.store.database import Row, Session, upsert
from sayso.store.keys import Key, Ring
from sayso.store.sealing import seal, unseal
from sayso.store.tables import charges, checks, inbox, message_keys, outbox, plans, users

VERSION = 8
"""Raise this whenever the same log would fold to other rows. Each user's rows are then rebuilt before use."""

TABLES = (plans, checks, charges, inbox, outbox, message_keys)
_REBUILD_BATCH_ENTRIES = 500

_USER, _SEQ = bindparam("user", type_=String), bindparam("number", type_=BigInteger)
_CONVERSATION = select(users.c.channel, users.c.conversation).where(users.c.name == _USER)
_MARK_REBUILT = users.update().where(users.c.name == _USER).values(rebuilds=users.c.rebuilds + 1)
_ADD_PLAN = plans.insert()
_SAVE_PLAN = plans.update().where(plans.c.owner == _USER, plans.c.id == bindparam("plan"))
_SAVE_CHECK = upsert(checks)
_DROP_CHECK = checks.delete().where(checks.c.owner == _USER, checks.c.step == bindparam("check"))
_ADD_CHARGE = charges.insert()
_DROP_CHARGE = charges.delete().where(charges.c.owner == _USER, charges.c.key == bindparam("charge"))
_ADD_TO_INBOX = inbox.insert()
_DROP_FROM_INBOX = inbox.delete().where(inbox.c.owner == _USER, inbox.c.seq == _SEQ)
_ADD_TO_OUTBOX = outbox.insert()
_DROP_DELIVERED = outbox.delete().where(outbox.c.owner == _USER, outbox.c.seq <= _SEQ)
_DROP_UNDELIVERABLE = outbox.delete().where(outbox.c.owner == _USER, outbox.c.seq == _SEQ)
_ADD_MESSAGE_KEY = message_keys.insert()
_CLEAR = [table.delete().where(table.c.owner == _USER) for table in TABLES]


@dataclass(frozen=True)
class Projections:
    """One user's projections, read and written inside one transaction."""

    session: Session
    user: str
    key: Key
    ring: Ring

    def write(self, before: UserState, after: UserState, entries: Sequence[Entry]) -> None:
        """Write what these entries changed, except the conversation, which shares a row with the chain's head."""
        for plan_id in dict.fromkeys(filter(None, (entry.fact.about() for entry in entries))):
            if (plan := after.plans.get(plan_id)) and plan is not (old := before.plans.get(plan_id)):
                self._write_plan(old, plan)
        if after.chat.held != before.chat.held:
            self._write_check(due_checks.HELD_NOTICES, due_checks.row_for_notices(after.chat.held.values()))
        old_rows, rows = map(due_checks.rows_for_standing_requests, (before, after))
        for name in old_rows | rows:
            if rows.get(name) != old_rows.get(name):
                self._write_check(name, rows.get(name))
        for entry in entries:
            self._write_queues(entry)

    def conversation_columns(self, state: UserState) -> Row:
        return {"channel": state.chat.channel, "conversation": self._sealed(state.chat, "the conversation")}

    def rebuild(self, log: Iterable[Entry]) -> None:
        """Drop every row and fold the log anew, a batch at a time, so that memory does not grow with its length."""
        for clear in _CLEAR:
            self.session.run(clear, user=self.user)
        state, log = UserState(), iter(log)
        while batch := list(islice(log, _REBUILD_BATCH_ENTRIES)):
            before = state = state.pruned()
            for entry in batch:
                try:
                    state = state.after(entry)
                except IllegalMoveError as error:
                    raise UnreadableError(f"Cannot replay entry {entry.seq} of {self.user}: {error}.") from None
            self.write(before, state, batch)
        self.session.run(_MARK_REBUILT, user=self.user, projection_version=VERSION, **self.conversation_columns(state))

    def first_difference(self, other: "Projections") -> str | None:
        """Name the first projection in which the two differ."""
        compared = {"conversation": (self._conversation(), other._conversation())}
        compared |= {table.name: (self._rows(table), other._rows(table)) for table in TABLES}
        for name, (ours, theirs) in compared.items():
            try:
                if any(one != another for one, another in zip_longest(ours, theirs)):
                    return name
            except UnreadableError:
                return name
        return None

    def _conversation(self) -> Iterator[Row]:
        for row in self.session.run(_CONVERSATION, user=self.user):
            yield row | {"conversation": self._unsealed(row["conversation"], "the conversation")}

    def _rows(self, table: Table) -> Iterator[Row]:
        """Yield the user's rows decrypted, so that they can be compared: no value seals to the same bytes twice."""
        for page in self.session.pages(table, owner=self.user):
            for row in page:
                if "body" in row:
                    row["body"] = self._unsealed(row["body"], row.get("id") or row["key"])
                yield row

    def _write_plan(self, before: Plan | None, plan: Plan) -> None:
        row: Row = {"body": self._sealed(plan, plan.id)}
        if not (before and before.active and plan.active):  # setting it rewrites an index
            row["active"] = plan.active
        self._write_charges(_charges_of(before), _charges_of(plan))
        self._write_checks(before.steps if before else {}, plan.steps)
        if before:
            self.session.run(_SAVE_PLAN, user=self.user, plan=plan.id, **row)
        else:
            self.session.run(_ADD_PLAN, owner=self.user, id=plan.id, seq=plan.seq, **row)

    def _write_checks(self, old: Mapping[str, Step], new: Mapping[str, Step]) -> None:
        for step in new.values():
            if step is not old.get(step.id):
                self._write_check(step.id, due_checks.row_for(step, self.ring))

    def _write_check(self, name: str, row: Row | None) -> None:
        """Save a due check, or delete it if `row` is None."""
        if row:
            self.session.run(_SAVE_CHECK, owner=self.user, step=name, **row)
        else:
            self.session.run(_DROP_CHECK, user=self.user, check=name)

    def _write_charges(self, old: list[Charge], new: list[Charge]) -> None:
        for charge in old:
            if charge not in new:
                self.session.run(_DROP_CHARGE, user=self.user, charge=charge.key)
        for charge in new:
            if charge not in old:
                body = self._sealed(charge, charge.key)
                self.session.run(_ADD_CHARGE, owner=self.user, key=charge.key, at=charge.at, body=body)

    def _write_queues(self, entry: Entry) -> None:
        """Update the inbox, the outbox and the keys that detect repeats, for one entry."""
        run = self.session.run
        match fact := entry.fact:
            case facts.Received():
                run(_ADD_TO_INBOX, owner=self.user, seq=entry.seq)
                if fact.key is not None:
                    run(_ADD_MESSAGE_KEY, owner=self.user, fingerprint=self.key.mac(fact.key.encode()))
            case facts.HostCalled():
                run(_ADD_TO_INBOX, owner=self.user, seq=entry.seq)
            case facts.NotTold():
                run(_DROP_UNDELIVERABLE, user=self.user, number=fact.message)
            case facts.Signalled():
                run(_ADD_MESSAGE_KEY, owner=self.user, fingerprint=self.key.mac(fact.key.encode()))
            case facts.TurnEnded():
                run(_DROP_FROM_INBOX, user=self.user, number=fact.message)
            case facts.Sent():
                run(_ADD_TO_OUTBOX, owner=self.user, seq=entry.seq, at=entry.at)
            case facts.Delivered():
                run(_DROP_DELIVERED, user=self.user, number=fact.through)

    def _sealed(self, projection: Frozen, name: str) -> bytes:
        return seal(projection, self.key, f"{name} of {self.user}")

    def _unsealed(self, sealed: bytes, name: str) -> bytes:
        return unseal(sealed, self.key, f"{name} of {self.user}")


def _charges_of(plan: Plan | None) -> list[Charge]:
    return [charge for step in plan.steps.values() for charge in step.purchase.charges] if plan else []
