"""Which due steps are checked now: within each provider's rate limit, and with a fair share for every user."""

from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import datetime

from sayso.core import entries as facts
from sayso.core.schedule import staleness_bound
from sayso.kit import Failure
from sayso.scaffold.adapter_calls import rate_budget
from sayso.scaffold.deps import Deps
from sayso.scaffold.monitor import checks
from sayso.store import AsyncStore, Check, Store, UserStore

MOST_AT_ONCE = 64  # for each provider, so that one that hangs holds up no other
_MOST_LOOKS_AT_ONCE = 8  # beside those, since a search costs far more than a read
_QUEUE = "the monitor"


class Scheduler:
    def __init__(self, deps: Deps, store: AsyncStore, most_at_once: int = MOST_AT_ONCE) -> None:
        self.reads: Counter[tuple[str, str]] = Counter()
        """By provider, and by "in_bound", "late", "failed" or "for_a_watch"."""
        self.held_up: dict[str, int] = {}
        """How many checks each provider's limit kept waiting, when checks were last taken."""
        self._deps, self._store, self._most_at_once = deps, store, most_at_once
        self._limits = {it.adapter.name: it.account.reads_per_hour for it in deps.providers}
        self._running: Counter[str | None] = Counter()
        self._served: dict[str | None, dict[str, datetime]] = defaultdict(dict)

    async def take(self, running: Collection[Check] = ()) -> list[Check]:
        """Return the checks to make now, beside those that are still running. Each must be passed to `run`."""
        waiting: dict[str | None, list[Check]] = defaultdict(list)
        looks: dict[str | None, list[Check]] = defaultdict(list)
        self._running = Counter(check.provider for check in running if not check.is_a_look)
        looking = Counter(check.provider for check in running if check.is_a_look)
        under_way = {_identity(check) for check in running}
        for check in await self._store.read(lambda store: store.due_checks.due()):
            if _identity(check) not in under_way and (check.owner, check.step, None) not in under_way:
                (looks if check.is_a_look else waiting)[check.provider].append(check)
        self.held_up = dict.fromkeys((name for name, limit in self._limits.items() if limit), 0)
        taken = [check for provider, checks in waiting.items() for check in await self._share_out(provider, checks)]
        for check in taken:
            if not check.held_up_by:
                self._served[check.provider][check.owner] = self._deps.clock()
        for provider, due in looks.items():
            taken += await self._share_out_looks(provider or "", due, looking[provider])
        return taken

    async def run(self, check: Check) -> None:
        if limit := check.held_up_by:
            await self._store.write(check.owner, _log_as_behind, check, limit)
            return
        failure = await checks.check_step(self._deps, UserStore(self._store, check.owner), check.step)
        now = self._deps.clock()
        if check.provider and check.stale_at:
            self.reads[check.provider, "failed" if failure else "late" if now > check.stale_at else "in_bound"] += 1
        elif check.provider and check.is_a_look:
            self.reads[check.provider, "for_a_watch"] += 1
        if check.provider and failure is Failure.THROTTLED:
            await self._store.write(_QUEUE, rate_budget.rest, check.provider, now)

    async def _share_out(self, provider: str | None, checks: list[Check]) -> list[Check]:
        queue = self._in_fair_order(provider, checks)
        room = max(self._most_at_once - self._running[provider], 0)
        if provider is None or (limit := self._limits.get(provider)) is None or not room:
            return queue[:room]
        wanted = min(len(queue), room)
        urgent = min(sum(check.urgent for check in queue), wanted)
        granted = await self._store.write(_QUEUE, rate_budget.take_for_the_monitor, provider, limit, wanted, urgent)
        held_up, now = queue[granted:] if granted < wanted else [], self._deps.clock()
        self.held_up[provider] = len(held_up)
        behind = [check for check in held_up if not check.behind and check.stale_at and check.stale_at < now]
        return [*(check._replace(held_up_by=limit) for check in behind[:room]), *queue[:granted]]

    async def _share_out_looks(self, provider: str, checks: list[Check], looking: int) -> list[Check]:
        """Give watches what is left, the longest due first. They get nothing while any booking is kept waiting."""
        is_busy = self.held_up.get(provider) or self._running[provider] >= self._most_at_once
        room = 0 if is_busy else _MOST_LOOKS_AT_ONCE - looking
        wanted = min(len(checks), max(room, 0))
        if wanted and (limit := self._limits.get(provider)):
            wanted = await self._store.write(_QUEUE, rate_budget.take_for_watches, provider, limit, wanted)
        return checks[:wanted]

    def _in_fair_order(self, provider: str | None, checks: list[Check]) -> list[Check]:
        """Put everyone's first check before anyone's second, starting with whoever has waited longest for a turn."""
        served, place, ranks = self._served[provider], Counter[str](), {}
        for check in checks:
            place[check.owner] += 1
            last = served[check.owner].timestamp() if check.owner in served else 0
            ranks[check] = (not check.urgent, place[check.owner], last)
        return sorted(checks, key=ranks.__getitem__)


def _identity(check: Check) -> tuple[str, str, datetime | None]:
    """Return what tells a check from those under way. A read with a new due time is another, but other work is not."""
    return check.owner, check.step, check.due_at if check.provider else None


def _log_as_behind(store: Store, check: Check, limit: int) -> None:
    with store.edit(check.owner) as tx:
        if (step := tx.state.step(check.step)) and (bound := staleness_bound(step)):
            tx.append(facts.FellBehind(step=step.id, bound=bound, reads_per_hour=limit))
