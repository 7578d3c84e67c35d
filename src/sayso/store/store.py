"""The store: `edit` decides and appends, and the rest reads. It blocks, so the event loop uses `AsyncStore`."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, Self

from cachetools import LRUCache
from sqlalchemy import Select, String, bindparam, func, or_, select, text, true

from sayso.core.active_plans import ActivePlans
from sayso.core.conversation import Conversation
from sayso.core.entries import Entry, UserCreated, UserErased
from sayso.core.errors import StoreError, UnreadableError
from sayso.core.plans import Plan
from sayso.core.spending import Charge
from sayso.core.state import UserState
from sayso.store import audit, chain, jobs, projections, tables, verification
from sayso.store.database import Database, Row, Session, using_folder
from sayso.store.due_checks import DueChecks
from sayso.store.identities import Identities
from sayso.store.keys import KEY_FILE, Key, Ring, create_ring, read_ring
from sayso.store.projections import Projections
from sayso.store.rate_budget import RateBudget
from sayso.store.rotation import adopt_ring, check_ring
from sayso.store.sealing import open_projection
from sayso.store.secrets import OPERATOR, Secrets
from sayso.store.tables import inbox, log, outbox, plans, users
from sayso.store.transaction import UNHANDLED, Transaction, charges_since

_DATABASE = "sayso.db"
_USERS_AND_PLANS_CACHED = 1000  # a booked plan takes about 100 kB
_PAGE = 500
_FOR_EVER = 2**62

_USER = bindparam("user", type_=String)
_NAMES = select(users.c.name).where(users.c.wrapped_key.is_not(None)).order_by(users.c.name)
_OUTDATED = _NAMES.where(users.c.projection_version < projections.VERSION)
_ADD_USER = text("INSERT INTO users (name, first_seq, seq, head) VALUES (:user, 1, 0, :head) ON CONFLICT DO NOTHING")
_WHOLE_USER = select(users).where(users.c.name == _USER)
_LOCKED_USER = _WHOLE_USER.with_for_update()
_HEAD = select(users.c.head, users.c.wrapped_key, users.c.rebuilds).where(users.c.name == _USER)
_STAMP = _HEAD.selected_columns.keys()
_LOCKED_HEAD = _HEAD.with_for_update()
_CHANGE_USER = users.update().where(users.c.name == _USER)
_PLANS = select(plans.c.id, plans.c.seq, plans.c.body).where(plans.c.owner == _USER)
_WITH_ANY_PLANS = users.outerjoin(plans, (plans.c.owner == users.c.name) & (plans.c.active == true()))
_STATE = _WHOLE_USER.add_columns(plans.c.id, plans.c.body).select_from(_WITH_ANY_PLANS).order_by(plans.c.seq)
_EARLIER_PLANS = _PLANS.where(plans.c.seq < bindparam("seq")).order_by(plans.c.seq.desc()).limit(_PAGE)
_ONE_PLAN = _PLANS.where(plans.c.id == bindparam("plan"))
_LOG = select(log).where(log.c.owner == _USER)
_LATER_ENTRIES = _LOG.where(log.c.seq > bindparam("seq")).order_by(log.c.seq).limit(_PAGE)
_PLAN_ENTRIES = _LATER_ENTRIES.where(log.c.plan == bindparam("plan"))
_UNDELIVERED = _LOG.where(log.c.seq.in_(select(outbox.c.seq).where(outbox.c.owner == _USER))).order_by(log.c.seq)
_WITH_ANY_NEWS = users.outerjoin(outbox, outbox.c.owner == users.c.name).outerjoin(
    log, (log.c.owner == outbox.c.owner) & (log.c.seq == outbox.c.seq)
)
_MAILBOX = _HEAD.add_columns(*log.c).select_from(_WITH_ANY_NEWS).order_by(log.c.seq)
_WAITING_USERS = select(inbox.c.owner).distinct()
_WITH_NEWS = users.join(outbox, outbox.c.owner == users.c.name)
_AWAITING_NEWS = select(users.c.name).select_from(_WITH_NEWS).where(users.c.channel == bindparam("via")).distinct()
_OLDEST_NEWS = (
    select(users.c.channel, func.min(outbox.c.at).label("at")).select_from(_WITH_NEWS).group_by(users.c.channel)
)


class _Loaded(NamedTuple):
    stamp: Row
    """The columns of `_HEAD`. While they stay the same, so does the rest."""
    key: Key
    state: UserState
    first_seq: int


class _OutdatedError(Exception):
    """The user's projections were written by another version of Sayso."""


class Store:
    def __init__(self, database: Database, ring: Ring, clock: Callable[[], datetime]) -> None:
        """Take over the database. Raises `StoreError`, having closed it, if the ring is not its own."""
        try:
            adopt_ring(database, ring)
        except StoreError:
            database.close()
            raise
        self.database, self.clock = database, clock
        self.secrets = Secrets(database, OPERATOR, lambda: ring.newest, clock)
        self.due_checks = DueChecks(database, ring, clock)
        self.rate_budget = RateBudget(database, clock)
        self.identities = Identities(database, ring, clock)
        self.listeners: list[Callable[[str, list[Entry]], None]] = []
        """Each is called after every commit by this process, in the thread that made it."""
        self._ring = ring
        self._cache: LRUCache[str, _Loaded] = LRUCache(_USERS_AND_PLANS_CACHED, _weight_of)
        self._cache_lock = threading.Lock()

    @classmethod
    def open(cls, home: Path, clock: Callable[[], datetime] | None = None, url: str | None = None) -> Self:
        """Open the data folder, creating it if need be. With a URL the data is in PostgreSQL, and only the key here."""
        key = home / KEY_FILE
        with using_folder(home):
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not (key.exists() or (_has_users(url) if url else cls.exists(home))):
                create_ring(key)
            ring = read_ring(key)
            guard = partial(check_ring, ring=ring)
            database = Database.on_server(url, guard) if url else Database.in_file(home / _DATABASE, guard)
        store = cls(database, ring, clock or database.clock)
        # Now, since the monitor reads the due checks of all users without loading any.
        for row in database.read(_OUTDATED):
            with suppress(UnreadableError):  # it is raised again when that user is read, and shuts nobody else out
                store.rebuild(row["name"])
        return store

    @staticmethod
    def exists(home: Path) -> bool:
        with using_folder(home), suppress(FileNotFoundError):
            return bool((home / _DATABASE).stat())
        return False

    def close(self) -> None:
        self.database.close()

    def ensure_user(self, name: str, zone: str) -> None:
        """Create the user unless they exist. One who was erased starts afresh, under a new key, on the same chain."""
        with self.database.writing() as session:
            session.run(_ADD_USER, user=name, head=chain.GENESIS)
            [row] = session.run(_LOCKED_USER, user=name)
            if row["wrapped_key"]:
                return
            check_ring(session, self._ring)  # it may have been rotated since this process read it
            wrapped, first_seq = self._ring.newest.wrap_new(name), row["seq"] + 1
            session.run(
                _CHANGE_USER,
                user=name,
                wrapped_key=wrapped,
                first_seq=first_seq,
                projection_version=projections.VERSION,
            )
            self._append_alone(session, row | {"wrapped_key": wrapped}, UserCreated(zone=zone))

    def erase(self, user: str) -> None:
        """Destroy the user's key, and all that was derived from their log. The chain stays, and still verifies."""
        with suppress(UnreadableError):
            self._load(user)  # rebuilds their projections, if need be
        with self.database.writing() as session:
            row = self._locked(session, user)
            with suppress(UnreadableError, _OutdatedError):  # data that nobody can read can still be erased
                if unresolved := [step.id for step in self._fetch(user, session).state.open_steps() if step.attempt]:
                    raise StoreError(
                        f"Cannot erase {user} while the outcome of {unresolved[0]} is unknown."
                        " They can settle it from /plans in their chat."
                    )
            self._append_alone(session, row, UserErased())
            session.run(_CHANGE_USER, user=user, wrapped_key=None, conversation=None, channel=None)
            for table in tables.metadata.sorted_tables:
                if "owner" in table.c and table is not log:
                    session.run(table.delete().where(table.c.owner == _USER), user=user)
            jobs.announce(session, user)
        with self._cache_lock:
            self._cache.pop(user, None)
        self.database.leave_no_copies()

    def rebuild(self, user: str) -> None:
        """Make the user's projections again from their log. If its chain is broken, they are left as they are."""
        with self.database.writing() as session:
            row = self._locked(session, user)
            if fault := chain.first_break(session, row, None, self._ring):
                raise UnreadableError(f"Cannot rebuild from the log of {user}, as {fault}.")
            key = self._ring.newest.unwrap(user, row["wrapped_key"])
            Projections(session, user, key, self._ring).rebuild(chain.entries(session, row, key))

    @contextmanager
    def edit(self, user: str) -> Iterator[Transaction]:
        """Lock the user for one transaction, and commit whatever is appended to it."""
        with self._locking(user) as (session, loaded):
            tx = Transaction(session, user, loaded.key, loaded.state, self.clock, self.secrets)
            yield tx
            head = tx.write(loaded.stamp["head"], self._ring) if tx.entries else None
            if self.database.is_shared:
                jobs.follow_from(session, tx)
        for callback in tx.callbacks:
            callback()
        if head:
            self._remember(user, loaded._replace(stamp=loaded.stamp | {"head": head}, state=tx.state.pruned()), loaded)
            for listener in tuple(self.listeners):
                listener(user, tx.entries)

    def state(self, user: str, about: str | None = None) -> UserState:
        """Return the user's state. If it is wanted `about` one plan, the others are parsed only if they are used."""
        state = self._load(user).state
        state.plans.parse(only=about)
        return state

    def last_known(self, user: str) -> UserState | None:
        """Return the state as this process last saw it, with no I/O. Another process may have moved it on."""
        loaded = self._cached(user)
        return loaded.state if loaded else None

    def secrets_of(self, user: str) -> Secrets:
        return Secrets(self.database, user, lambda: self._load(user).key, self.clock)

    def users(self) -> list[str]:
        return [row["name"] for row in self.database.read(_NAMES)]

    def plans(self, user: str, *, before: int | None = None) -> Iterator[Plan]:
        """Yield all of the user's plans, or those opened `before` an entry, newest first."""
        key = self._load(user).key
        return (_plan_from(row, user, key) for row in self._pages(_EARLIER_PLANS, before or _FOR_EVER, user=user))

    def plan(self, user: str, plan_id: str) -> Plan | None:
        key, rows = self._load(user).key, self.database.read(_ONE_PLAN, user=user, plan=_findable(plan_id))
        return _plan_from(rows[0], user, key) if rows else None

    def log(self, user: str, after: int = 0) -> Iterator[Entry]:
        loaded = self._load(user)
        rows = self._pages(_LATER_ENTRIES, max(after, loaded.first_seq - 1), user=user)
        return (chain.from_row(row, loaded.key) for row in rows)

    def latest(self, user: str, limit: int, *, before: int | None = None, kinds: Iterable[str] = ()) -> list[Entry]:
        """Return a page of the log, newest first."""
        return self._entries(user, _latest(tuple(kinds)), seq=min(before or _FOR_EVER, _FOR_EVER), most=limit)

    def audited(self, user: str, *, before: int | None = None) -> Iterator[audit.Audited]:
        """Yield the log newest first, with each row checked as it is read. A damaged row stops none of the others."""
        row = _living(user, self.database.read(_WHOLE_USER, user=user))
        return audit.backwards(self.database, row, before or _FOR_EVER, self._ring)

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
        """Return the inbox, in order."""
        return self._entries(user, UNHANDLED)

    def undelivered(self, user: str) -> list[Entry]:
        """Return the outbox, in order."""
        return self._entries(user, _UNDELIVERED)

    def mailbox(self, user: str) -> tuple[UserState, list[Entry]]:
        """Return the state and the outbox. That takes one query, unless another process has moved the state on."""
        loaded, rows = self._cached(user), self.database.read(_MAILBOX, user=user)
        if loaded and rows and loaded.stamp == _stamp_of(rows[0]):
            return loaded.state, [chain.from_row(row, loaded.key) for row in rows if row["seq"]]
        return self.state(user), self.undelivered(user)  # in this order, as a turn's messages commit by its end

    def charges(self, user: str, since: datetime) -> list[Charge]:
        return charges_since(self.database.read, user, self._load(user).key, since)

    def waiting_users(self) -> list[str]:
        return [row["owner"] for row in self.database.read(_WAITING_USERS)]

    def awaiting_news(self, channel: str) -> list[str]:
        """Return the users on this channel who have anything in their outbox."""
        return [row["name"] for row in self.database.read(_AWAITING_NEWS, via=channel)]

    def oldest_undelivered(self) -> dict[str | None, datetime]:
        """Return, for each channel, when its oldest undelivered message was written."""
        return {row["channel"]: row["at"] for row in self.database.read(_OLDEST_NEWS)}

    def heads(self) -> dict[str, chain.Head]:
        return {row["name"]: chain.Head(row["seq"], row["head"]) for row in self.database.read(select(users))}

    def verify(
        self, only: str | None = None, earlier: Mapping[str, chain.Head] = {}, *, with_projections: bool = True
    ) -> Iterator[verification.Verdict]:
        """Check each user's chain, which must pass through `earlier`, and then their projections."""
        return verification.verify(self.database, self._ring, only, earlier, with_projections=with_projections)

    def _append_alone(self, session: Session, user: Row, fact: UserCreated | UserErased) -> None:
        """Append the first or the last entry under a user's key, which needs none of their state."""
        key = self._ring.newest.unwrap(user["name"], user["wrapped_key"])
        tx = Transaction(session, user["name"], key, UserState(user["seq"]), self.clock, self.secrets)
        tx.append(fact)
        tx.write(user["head"], self._ring)

    def _pages(self, query: Select[Any], seq: int, **values: object) -> Iterator[Row]:
        """Yield the rows after `seq`. They are read a page at a time, so that nothing is held open meanwhile."""
        while rows := self.database.read(query, seq=seq, **values):
            yield from rows
            if len(rows) < _PAGE:
                return
            seq = rows[-1]["seq"]

    def _entries(self, user: str, query: Select[Any], **values: object) -> list[Entry]:
        if not (rows := self.database.read(_stamped(query), user=user, **values)):
            return []
        loaded = self._cached(user)
        if loaded is None or loaded.stamp != _stamp_of(rows[0]):
            loaded = self._load(user)
        return [chain.from_row(row, loaded.key) for row in rows if row["seq"] >= loaded.first_seq]

    def _locked(self, session: Session, user: str) -> Row:
        return _living(user, session.run(_LOCKED_USER, user=user))

    @contextmanager
    def _locking(self, user: str) -> Iterator[tuple[Session, _Loaded]]:
        while True:
            with self.database.writing() as session:
                loaded = None
                with suppress(_OutdatedError):
                    loaded = self._fetch(user, session)
                if loaded:
                    yield session, loaded
                    return
            self.rebuild(user)

    def _load(self, user: str) -> _Loaded:
        try:
            return self._fetch(user)
        except _OutdatedError:
            with self._locking(user) as (_, loaded):
                return loaded

    def _fetch(self, user: str, locking: Session | None = None) -> _Loaded:
        """Return the user's state from the cache if the database shows it to be current, and otherwise read it."""
        read, loaded = locking.run if locking else self.database.read, self._cached(user)
        if locking or loaded:
            stamp = _living(user, read(_LOCKED_HEAD if locking else _HEAD, user=user))
            if loaded and loaded.stamp == stamp:
                return loaded
        row = _living(user, rows := read(_STATE, user=user))
        if row["projection_version"] != projections.VERSION:
            raise _OutdatedError
        key = self._ring.newest.unwrap(user, row["wrapped_key"])
        chat = open_projection(Conversation, row["conversation"], key, f"the conversation of {user}")
        unparsed = {plan["id"]: cache(partial(_plan_from, plan, user, key)) for plan in rows if plan["id"]}
        state = UserState(row["seq"], chat, ActivePlans(unparsed))
        return self._remember(user, _Loaded(_stamp_of(row), key, state, row["first_seq"]), loaded)

    def _cached(self, user: str) -> _Loaded | None:
        with self._cache_lock:
            return self._cache.get(user)

    def _remember(self, user: str, loaded: _Loaded, replacing: _Loaded | None) -> _Loaded:
        """Cache the state, unless another thread has cached a later one since `replacing` was found there."""
        with self._cache_lock:
            cached = self._cache.get(user)
            if cached is None or cached is replacing or cached.state.seq <= loaded.state.seq:
                self._cache[user] = loaded
        return loaded


def _weight_of(loaded: _Loaded) -> int:
    return min(1 + len(loaded.state.plans), _USERS_AND_PLANS_CACHED)


def _has_users(url: str) -> bool:
    with closing(Database.on_server(url)) as database:
        return bool(database.read(_NAMES))


def _living(user: str, rows: list[Row]) -> Row:
    if not rows:
        raise StoreError(f"There is no user named {user!r}.")
    if rows[0]["wrapped_key"] is None:
        raise StoreError(f"The user {user} has been erased.")
    return rows[0]


def _stamp_of(row: Row) -> Row:
    return {name: row[name] for name in _STAMP}


@cache
def _stamped(entries: Select[Any]) -> Select[Any]:
    """Add the user's stamp to a query of their log, so that the cached key is checked in the same round trip."""
    return entries.add_columns(*_HEAD.selected_columns).join(users, users.c.name == log.c.owner)


@cache
def _among(count: int) -> Select[Any]:
    return _LOG.where(log.c.seq.in_([bindparam(f"seq{place}") for place in range(count)])).order_by(log.c.seq)


@cache
def _latest(kinds: tuple[str, ...]) -> Select[Any]:
    query = _LOG.where(log.c.seq < bindparam("seq")).order_by(log.c.seq.desc()).limit(bindparam("most"))
    return query.where(or_(*(log.c.kind == kind for kind in kinds))) if kinds else query


def _findable(plan_id: str) -> str:
    """Blank an id that holds characters which a database would refuse. It may have come from outside."""
    return plan_id if plan_id.isascii() and plan_id.isprintable() else ""


def _plan_from(row: Row, user: str, key: Key) -> Plan:
    return open_projection(Plan, row["body"], key, f"{row['id']} of {user}")
