"""The store: `edit` to decide and append, and the rest to read."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from sqlalchemy import Select, String, bindparam, func, or_, select, text, true, union

from sayso.core.conversation import Conversation
from sayso.core.entries import Entry, UserCreated, UserErased
from sayso.core.errors import StoreError
from sayso.core.plans import Plan
from sayso.core.spending import Charge
from sayso.core.state import UserState
from sayso.store import chain, tables
from sayso.store.agenda import Agenda
from sayso.store.database import Database, Row, Session, using_folder
from sayso.store.identities import Identities
from sayso.store.keys import Key, UnreadableError, create_master_key, read_master_key
from sayso.store.secrets import Secrets
from sayso.store.tables import inbox, log, outbox, plans, users
from sayso.store.transaction import Transaction

KEY_FILE = "sayso.key"
_DATABASE = "sayso.db"
_USERS_CACHED = 512
_PAGE = 500
_FOR_EVER = 2**62

_USER = bindparam("user", type_=String)
_NAMES = select(users.c.name).where(users.c.wrapped_key.is_not(None)).order_by(users.c.name)
_CHAINS = union(select(users.c.name), select(log.c.owner))
_ADD_USER = text("INSERT INTO users (name, first_seq, seq, head) VALUES (:user, 1, 0, :head) ON CONFLICT DO NOTHING")
_WHOLE_USER = select(users).where(users.c.name == _USER)
_HEAD = select(users.c.head, users.c.seq, users.c.wrapped_key).where(users.c.name == _USER)
_LOCKED_HEAD = _HEAD.with_for_update()
_CHANGE_USER = users.update().where(users.c.name == _USER)
_PLANS = select(plans.c.id, plans.c.seq, plans.c.body).where(plans.c.owner == _USER)
_ACTIVE_PLANS = _PLANS.where(plans.c.active == true()).order_by(plans.c.seq)
_EARLIER_PLANS = _PLANS.where(plans.c.seq < bindparam("seq")).order_by(plans.c.seq.desc()).limit(_PAGE)
_ONE_PLAN = _PLANS.where(plans.c.id == bindparam("plan"))
_LOG = select(log).where(log.c.owner == _USER)
_LATER_ENTRIES = _LOG.where(log.c.seq > bindparam("seq")).order_by(log.c.seq).limit(_PAGE)
_PLAN_ENTRIES = _LATER_ENTRIES.where(log.c.plan == bindparam("plan"))
_UNHANDLED = _LOG.where(log.c.seq.in_(select(inbox.c.seq).where(inbox.c.owner == _USER))).order_by(log.c.seq)
_UNDELIVERED = _LOG.where(log.c.seq.in_(select(outbox.c.seq).where(outbox.c.owner == _USER))).order_by(log.c.seq)
_WAITING_USERS = select(inbox.c.owner).distinct()
_WITH_NEWS = users.join(outbox, outbox.c.owner == users.c.name)
_AWAITING_NEWS = select(users.c.name).select_from(_WITH_NEWS).where(users.c.channel == bindparam("via")).distinct()
_OLDEST_NEWS = (
    select(users.c.channel, func.min(outbox.c.at).label("at")).select_from(_WITH_NEWS).group_by(users.c.channel)
)


class _Loaded(NamedTuple):
    head: bytes
    key: Key
    state: UserState
    first_seq: int


class Store:
    def __init__(self, database: Database, master: Key, clock: Callable[[], datetime]) -> None:
        self.database = database
        self.secrets = Secrets(database, "", lambda: master, clock)
        self.agenda = Agenda(database, master, clock)
        self.identities = Identities(database, master, clock)
        self.listeners: list[Callable[[str, list[Entry]], None]] = []
        """Called after each commit by this process, with the user and the entries."""
        self._master = master
        self._clock = clock
        self._cache: OrderedDict[str, _Loaded] = OrderedDict()

    @classmethod
    def open(cls, home: Path, clock: Callable[[], datetime], url: str | None = None) -> Self:
        """With a URL the data is in PostgreSQL, and the folder holds only the key."""
        key = home / KEY_FILE
        with using_folder(home):
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            shared = Database.on_server(url) if url else None
            if not (key.exists() or (shared.read(_NAMES) if shared else cls.exists(home))):
                create_master_key(key)
            master = read_master_key(key)
            store = cls(shared or Database.in_file(home / _DATABASE), master, clock)
        if shared:
            store._check_key()
        return store

    @staticmethod
    def exists(home: Path) -> bool:
        with using_folder(home), suppress(FileNotFoundError):
            return bool((home / _DATABASE).stat())
        return False

    def close(self) -> None:
        self.database.close()

    def ensure_user(self, name: str, zone: str) -> None:
        """A name that was erased starts afresh, under a new key, on the same chain."""
        with self.database.writing() as session:
            session.run(_ADD_USER, user=name, head=chain.GENESIS)
            [row] = session.run(_LOCKED_HEAD, user=name)
            if row["wrapped_key"]:
                return
            session.run(_CHANGE_USER, user=name, wrapped_key=self._master.wrap_new(name), first_seq=row["seq"] + 1)
            self._cache.pop(name, None)
            loaded = self._load(name, session)
            del self._cache[name]  # until it is committed
            first = Transaction(session, name, loaded.key, loaded.state, self._clock)
            first.append(UserCreated(zone=zone))
            first.write(loaded.head, self._master)

    def erase(self, user: str) -> None:
        """Destroy the user's key, and all that was derived from their log. The chain stays, and still verifies."""
        with self.database.writing() as session:
            head, key, state, _ = self._load(user, session)
            if unresolved := [step.id for step in state.open_steps() if step.attempt]:
                raise StoreError(
                    f"Cannot erase {user} while the outcome of {unresolved[0]} is unknown: settle it first."
                )
            last = Transaction(session, user, key, state, self._clock)
            last.append(UserErased())
            last.write(head, self._master)
            session.run(_CHANGE_USER, user=user, wrapped_key=None, conversation=None, channel=None)
            for table in tables.metadata.sorted_tables:
                if "owner" in table.c and table is not log:
                    session.run(table.delete().where(table.c.owner == _USER), user=user)
        del self._cache[user]
        self.database.leave_no_copies()

    @contextmanager
    def edit(self, user: str) -> Iterator[Transaction]:
        with self.database.writing() as session:
            head, key, state, first_seq = self._load(user, session)
            tx = Transaction(session, user, key, state, self._clock)
            yield tx
            if not tx.entries:
                return
            head = tx.write(head, self._master)
        self._cache[user] = _Loaded(head, key, tx.state.pruned(), first_seq)
        for listener in tuple(self.listeners):
            listener(user, tx.entries)

    def state(self, user: str) -> UserState:
        return self._load(user).state

    def last_known(self, user: str) -> UserState:
        """As this process last saw it. Another may have moved it on, which `edit` and `state` would show."""
        return self._cache[user].state if user in self._cache else self.state(user)

    def secrets_of(self, user: str) -> Secrets:
        return Secrets(self.database, user, lambda: self._load(user).key, self._clock)

    def users(self) -> list[str]:
        return [row["name"] for row in self.database.read(_NAMES)]

    def plans(self, user: str) -> Iterator[Plan]:
        """Newest first, ended ones too."""
        key = self._load(user).key
        return (_plan_from(row, user, key) for row in self._pages(_EARLIER_PLANS, _FOR_EVER, user=user))

    def plan(self, user: str, plan_id: str) -> Plan | None:
        key, rows = self._load(user).key, self.database.read(_ONE_PLAN, user=user, plan=_findable(plan_id))
        return _plan_from(rows[0], user, key) if rows else None

    def log(self, user: str, after: int = 0) -> Iterator[Entry]:
        loaded = self._load(user)
        rows = self._pages(_LATER_ENTRIES, max(after, loaded.first_seq - 1), user=user)
        return (chain.from_row(row, loaded.key) for row in rows)

    def latest(self, user: str, limit: int, *, before: int | None = None, kinds: Iterable[str] = ()) -> list[Entry]:
        """A page of the log, newest first."""
        return self._entries(user, _latest(tuple(kinds)), seq=min(before or _FOR_EVER, _FOR_EVER), most=limit)

    def entries(self, user: str, seqs: Iterable[int]) -> list[Entry]:
        wanted = sorted({seq for seq in seqs if 0 < seq < _FOR_EVER})
        batches = (wanted[start : start + _PAGE] for start in range(0, len(wanted), _PAGE))
        named = ({f"seq{place}": seq for place, seq in enumerate(batch)} for batch in batches)
        return [entry for batch in named for entry in self._entries(user, _among(len(batch)), **batch)]

    def plan_entries(self, user: str, plan_id: str) -> list[Entry]:
        loaded = self._load(user)
        rows = self._pages(_PLAN_ENTRIES, loaded.first_seq - 1, user=user, plan=_findable(plan_id))
        return [chain.from_row(row, loaded.key) for row in rows]

    def unhandled(self, user: str) -> list[Entry]:
        """The inbox, in order."""
        return self._entries(user, _UNHANDLED)

    def undelivered(self, user: str) -> list[Entry]:
        """The outbox, in order."""
        return self._entries(user, _UNDELIVERED)

    def charges(self, user: str, since: datetime) -> list[Charge]:
        with self.edit(user) as tx:
            return tx.charges(since)

    def waiting_users(self) -> list[str]:
        return [row["owner"] for row in self.database.read(_WAITING_USERS)]

    def awaiting_news(self, channel: str) -> list[str]:
        """Users on this channel with anything in their outbox."""
        return [row["name"] for row in self.database.read(_AWAITING_NEWS, via=channel)]

    def oldest_undelivered(self) -> dict[str | None, datetime]:
        """By channel."""
        return {row["channel"]: row["at"] for row in self.database.read(_OLDEST_NEWS)}

    def heads(self) -> dict[str, chain.Head]:
        return {row["name"]: chain.Head(row["seq"], row["head"]) for row in self.database.read(select(users))}

    def verify(
        self, only: str | None = None, earlier: Mapping[str, chain.Head] = {}
    ) -> Iterator[tuple[str, int, str | None]]:
        """For each chain: its user, its length, and what is first wrong with it. It must pass through `earlier`."""
        for user in [only] if only else sorted({*earlier, *(row["name"] for row in self.database.read(_CHAINS))}):
            if not (found := self.database.read(_HEAD, user=user)):
                yield user, 0, "its user was removed"
                continue
            head = chain.Head(found[0]["seq"], found[0]["head"])
            rows = self._pages(_LATER_ENTRIES, 0, user=user)
            yield user, head.seq, chain.first_break(rows, head, earlier.get(user), self._master)

    def _check_key(self) -> None:
        """Every machine must hold the same one, or they would write what the others cannot read."""
        try:
            if self.secrets.get("key check") is None:
                self.secrets.put("key check", "ok", datetime.max.replace(tzinfo=UTC))
        except UnreadableError:
            raise StoreError(
                f"{KEY_FILE} is not the key of {self.database.name}: copy it from the first machine."
            ) from None

    def _pages(self, query: Select[Any], seq: int, **values: object) -> Iterator[Row]:
        """Rows from a place on, a page at a time, so that nothing is held open meanwhile."""
        while rows := self.database.read(query, seq=seq, **values):
            yield from rows
            if len(rows) < _PAGE:
                return
            seq = rows[-1]["seq"]

    def _entries(self, user: str, query: Select[Any], **values: object) -> list[Entry]:
        if not (rows := self.database.read(query, user=user, **values)):
            return []
        loaded = self._load(user)
        return [chain.from_row(row, loaded.key) for row in rows if row["seq"] >= loaded.first_seq]

    def _load(self, user: str, locking: Session | None = None) -> _Loaded:
        read = locking.run if locking else self.database.read
        if not (found := read(_LOCKED_HEAD if locking else _HEAD, user=user)):
            raise StoreError(f"There is no user named {user!r}.")
        loaded = self._cache.get(user)
        if loaded is None or loaded.head != found[0]["head"] or found[0]["wrapped_key"] is None:
            [row] = read(_WHOLE_USER, user=user)
            if row["wrapped_key"] is None:
                raise StoreError(f"The user {user} has been erased.")
            key, chat = self._master.unwrap(user, row["wrapped_key"]), Conversation()
            if row["conversation"]:
                chat = Conversation.model_validate_json(key.open(row["conversation"], f"the conversation of {user}"))
            active = {plan["id"]: _plan_from(plan, user, key) for plan in read(_ACTIVE_PLANS, user=user)}
            loaded = self._cache[user] = _Loaded(
                row["head"], key, UserState(row["seq"], chat, active), row["first_seq"]
            )
        self._cache.move_to_end(user)
        if len(self._cache) > _USERS_CACHED:
            self._cache.popitem(last=False)
        return loaded


@cache
def _among(count: int) -> Select[Any]:
    return _LOG.where(log.c.seq.in_([bindparam(f"seq{place}") for place in range(count)])).order_by(log.c.seq)


@cache
def _latest(kinds: tuple[str, ...]) -> Select[Any]:
    query = _LOG.where(log.c.seq < bindparam("seq")).order_by(log.c.seq.desc()).limit(bindparam("most"))
    return query.where(or_(*(log.c.kind == kind for kind in kinds))) if kinds else query


def _findable(plan_id: str) -> str:
    """One from outside may hold what a database cannot take."""
    return plan_id if plan_id.isascii() and plan_id.isprintable() else ""


def _plan_from(row: Row, user: str, key: Key) -> Plan:
    return Plan.model_validate_json(key.open(row["body"], f"{row['id']} of {user}"))
