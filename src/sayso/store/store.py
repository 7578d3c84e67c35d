"""The store: `edit` to decide and append, and the rest to read."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, Self

from sqlalchemy import Connection, Engine, Select, String, bindparam, func, select, true, union

from sayso.core.conversation import Conversation
from sayso.core.entries import Entry, UserCreated, UserErased
from sayso.core.errors import StoreError
from sayso.core.plans import Plan
from sayso.core.spending import Charge
from sayso.core.state import UserState
from sayso.store import chain
from sayso.store.agenda import Agenda
from sayso.store.database import leave_no_copies, open_database, transaction, using_folder
from sayso.store.identities import Identities
from sayso.store.keys import Key, create_master_key, read_master_key
from sayso.store.secrets import Secrets
from sayso.store.tables import charges, checks, identities, inbox, log, message_keys, outbox, plans, secrets, users
from sayso.store.transaction import Transaction

_DATABASE = "sayso.db"
_USERS_CACHED = 512
_PAGE = 500

_USER = bindparam("user", type_=String)
_NAMES = select(users.c.name).where(users.c.wrapped_key.is_not(None)).order_by(users.c.name)
_HEAD = select(users).where(users.c.name == _USER)
_CHANGE_USER = users.update().where(users.c.name == _USER)
_LOCKED_HEAD = _HEAD.with_for_update()
_PLANS = select(plans.c.id, plans.c.body).where(plans.c.owner == _USER)
_ACTIVE_PLANS = _PLANS.where(plans.c.active == true()).order_by(plans.c.seq)
_NEWEST_PLANS = _PLANS.order_by(plans.c.seq.desc())
_ONE_PLAN = _PLANS.where(plans.c.id == bindparam("plan"))
_CHAIN = select(log).where(log.c.owner == _USER).order_by(log.c.seq)
_LOG = _CHAIN.where(log.c.seq >= bindparam("first"))
_SOME_ENTRIES = _LOG.where(log.c.seq.in_(bindparam("seqs", expanding=True)))
_PLAN_ENTRIES = _LOG.where(log.c.plan == bindparam("plan"))
_UNHANDLED = _LOG.where(log.c.seq.in_(select(inbox.c.seq).where(inbox.c.owner == _USER)))
_UNDELIVERED = _LOG.where(log.c.seq.in_(select(outbox.c.seq).where(outbox.c.owner == _USER)))
_AWAITING_NEWS = select(users.c.name).where(
    users.c.channel == bindparam("via"), users.c.name.in_(select(outbox.c.owner))
)
_OLDEST_NEWS = (
    select(users.c.channel, func.min(outbox.c.at))
    .join(outbox, outbox.c.owner == users.c.name)
    .group_by(users.c.channel)
)
_WAITING_USERS = select(inbox.c.owner).distinct()


class _Loaded(NamedTuple):
    head: bytes
    key: Key
    state: UserState
    first_seq: int


class Store:
    def __init__(self, engine: Engine, master: Key, clock: Callable[[], datetime]) -> None:
        self.secrets = Secrets(engine, "", lambda: master, clock)
        self.agenda = Agenda(engine, master, clock)
        self.identities = Identities(engine, master, clock)
        self.listeners: list[Callable[[str, list[Entry]], None]] = []
        """Called after each commit by this process, with the user and the entries."""
        self._engine = engine
        self._master = master
        self._clock = clock
        self._cache: OrderedDict[str, _Loaded] = OrderedDict()

    @classmethod
    def open(cls, home: Path, clock: Callable[[], datetime]) -> Self:
        key = home / "sayso.key"
        with using_folder(home):
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not cls.exists(home) and not key.exists():
                create_master_key(key)
            master = read_master_key(key)
            return cls(open_database(home / _DATABASE), master, clock)

    @staticmethod
    def exists(home: Path) -> bool:
        with using_folder(home), suppress(FileNotFoundError):
            return bool((home / _DATABASE).stat())
        return False

    def close(self) -> None:
        self._engine.dispose()

    def ensure_user(self, name: str, zone: str) -> None:
        """A name that was erased starts afresh, under a new key, on the same chain."""
        with transaction(self._engine, writing=True) as connection:
            row = connection.execute(_LOCKED_HEAD, {"user": name}).first()
            if row and row.wrapped_key:
                return
            fresh = {"wrapped_key": self._master.wrap_new(name), "first_seq": row.seq + 1 if row else 1}
            if row:
                connection.execute(_CHANGE_USER, {"user": name, **fresh})
            else:
                connection.execute(users.insert(), {"name": name, "seq": 0, "head": chain.GENESIS, **fresh})
            self._cache.pop(name, None)
            loaded = self._load(connection, name, _LOCKED_HEAD)
            first = Transaction(connection, name, loaded.key, loaded.state, self._clock)
            first.append(UserCreated(zone=zone))
            first.write(loaded.head, self._master)

    def erase(self, user: str) -> None:
        """Destroy the user's key, and all that was derived from their log. The chain stays, and still verifies."""
        with transaction(self._engine, writing=True) as connection:
            head, key, state, _ = self._load(connection, user, _LOCKED_HEAD)
            if unresolved := [step.id for step in state.open_steps() if step.attempt]:
                raise StoreError(
                    f"Cannot erase {user} while the outcome of {unresolved[0]} is unknown: settle it first."
                )
            last = Transaction(connection, user, key, state, self._clock)
            last.append(UserErased())
            last.write(head, self._master)
            connection.execute(_CHANGE_USER, {"user": user, "wrapped_key": None, "conversation": None, "channel": None})
            for table in (plans, checks, charges, inbox, outbox, message_keys, secrets, identities):
                connection.execute(table.delete().where(table.c.owner == user))
        del self._cache[user]
        leave_no_copies(self._engine)

    @contextmanager
    def edit(self, user: str) -> Iterator[Transaction]:
        with transaction(self._engine, writing=True) as connection:
            head, key, state, first_seq = self._load(connection, user, _LOCKED_HEAD)
            tx = Transaction(connection, user, key, state, self._clock)
            yield tx
            if not tx.entries:
                return
            head = tx.write(head, self._master)
        self._cache[user] = _Loaded(head, key, tx.state.pruned(), first_seq)
        for listener in tuple(self.listeners):
            listener(user, tx.entries)

    def state(self, user: str) -> UserState:
        with transaction(self._engine) as connection:
            return self._load(connection, user).state

    def last_known(self, user: str) -> UserState:
        """As this process last saw it. Another may have moved it on, which `edit` and `state` would show."""
        return self._cache[user].state if user in self._cache else self.state(user)

    def secrets_of(self, user: str) -> Secrets:
        return Secrets(self._engine, user, lambda: self._key_of(user), self._clock)

    def users(self) -> list[str]:
        with transaction(self._engine) as connection:
            return list(connection.scalars(_NAMES))

    def plans(self, user: str) -> Iterator[Plan]:
        """Newest first, ended ones too."""
        return self._stream(_NEWEST_PLANS, _plan_from_row, user)

    def plan(self, user: str, plan_id: str) -> Plan | None:
        return next(iter(list(self._stream(_ONE_PLAN, _plan_from_row, user, plan=plan_id))), None)

    def log(self, user: str, after: int = 0) -> Iterator[Entry]:
        return self._stream(_LOG, _entry_from_row, user, after=after)

    def latest(self, user: str, limit: int, *, before: int | None = None, kinds: Iterable[str] = ()) -> list[Entry]:
        """A page of the log, newest first."""
        query = _LOG.order_by(None).order_by(log.c.seq.desc()).limit(limit)
        query = query.where(log.c.seq < before) if before else query
        return list(self._stream(query.where(log.c.kind.in_(kinds)) if kinds else query, _entry_from_row, user))

    def entries(self, user: str, seqs: Iterable[int]) -> list[Entry]:
        return list(self._stream(_SOME_ENTRIES, _entry_from_row, user, seqs=list(seqs)))

    def plan_entries(self, user: str, plan_id: str) -> list[Entry]:
        return list(self._stream(_PLAN_ENTRIES, _entry_from_row, user, plan=plan_id))

    def unhandled(self, user: str) -> list[Entry]:
        """The inbox, in order."""
        return list(self._stream(_UNHANDLED, _entry_from_row, user))

    def undelivered(self, user: str) -> list[Entry]:
        """The outbox, in order."""
        return list(self._stream(_UNDELIVERED, _entry_from_row, user))

    def charges(self, user: str, since: datetime) -> list[Charge]:
        with self.edit(user) as tx:
            return tx.charges(since)

    def waiting_users(self) -> list[str]:
        with transaction(self._engine) as connection:
            return list(connection.scalars(_WAITING_USERS))

    def awaiting_news(self, channel: str) -> list[str]:
        """Users on this channel with anything in their outbox."""
        with transaction(self._engine) as connection:
            return list(connection.scalars(_AWAITING_NEWS, {"via": channel}))

    def oldest_undelivered(self) -> dict[str | None, datetime]:
        """By channel."""
        with transaction(self._engine) as connection:
            return dict(connection.execute(_OLDEST_NEWS).tuples().all())

    def verify(self, only: str | None = None) -> Iterator[tuple[str, int, str | None]]:
        """For each chain: its user, its length, and what is first wrong with it, if anything."""
        with transaction(self._engine) as connection:
            for user in (
                [only] if only else sorted(connection.scalars(union(select(users.c.name), select(log.c.owner))))
            ):
                head = connection.execute(_HEAD, {"user": user}).first()
                if head is None:
                    yield user, 0, "its user was removed"
                    continue
                # Entries appended since the head was read are for the next check.
                rows = connection.execute(_CHAIN.where(log.c.seq <= head.seq), {"user": user}).yield_per(_PAGE)
                yield user, head.seq, chain.first_break(rows.mappings(), head.seq, head.head, self._master)

    def _key_of(self, user: str) -> Key:
        with transaction(self._engine) as connection:
            return self._load(connection, user).key

    def _stream(
        self, query: Select[Any], read: Callable[..., Any], user: str, after: int = 0, **values: Any
    ) -> Iterator[Any]:
        with transaction(self._engine) as connection:
            _, key, _, first_seq = self._load(connection, user)
            rows = connection.execute(query, {"user": user, "first": max(first_seq, after + 1), **values})
            for row in rows.yield_per(_PAGE).mappings():
                yield read(row, user, key)

    def _load(self, connection: Connection, user: str, query: Select[Any] = _HEAD) -> _Loaded:
        row = connection.execute(query, {"user": user}).first()
        if row is None:
            raise StoreError(f"There is no user named {user!r}.")
        if row.wrapped_key is None:
            raise StoreError(f"The user {user} has been erased.")
        loaded = self._cache.get(user)
        if loaded is None or loaded.head != row.head:
            key = self._master.unwrap(user, row.wrapped_key)
            chat = Conversation()
            if row.conversation:
                chat = Conversation.model_validate_json(key.open(row.conversation, f"the conversation of {user}"))
            rows = connection.execute(_ACTIVE_PLANS, {"user": user}).mappings()
            active = {plan["id"]: _plan_from_row(plan, user, key) for plan in rows}
            loaded = self._cache[user] = _Loaded(row.head, key, UserState(row.seq, chat, active), row.first_seq)
        self._cache.move_to_end(user)
        if len(self._cache) > _USERS_CACHED:
            self._cache.popitem(last=False)
        return loaded


def _plan_from_row(row: chain.Row, user: str, key: Key) -> Plan:
    return Plan.model_validate_json(key.open(row["body"], f"{row['id']} of {user}"))


def _entry_from_row(row: chain.Row, user: str, key: Key) -> Entry:
    return chain.from_row(row, key)
