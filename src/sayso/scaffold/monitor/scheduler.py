"""Which due steps are checked now: within each provider's rate limit, and with a fair share for every user."""

from collections import Counter, defaultdict
from datetime import datetime

from sayso.core import entries as facts
from sayso.core.schedule import staleness_bound
from sayso.kit import Failure
from sayso.scaffold.adapter_calls import rate_budget
from sayso.scaffold.deps import Deps
from sayso.scaffold.monitor import checks
from sayso.store import AsyncStore, Check, Store, UserStore

_MOST_AT_ONCE = 64  # for each provider, so that one that hangs holds up no other
_MOST_LOOKS_AT_ONCE = 8  # of those, since a search costs far more than a read
_QUEUE = "the monitor"


class Scheduler:
    def __init__(self, deps: Deps, store: AsyncStore) -> None:
        self.reads: Counter[tuple[str, str]] = Counter()
        """By provider, and by "in_bound", "late", "failed" or "for_a_watch"."""
        self.held_up: dict[str, int] = {}
        """How many checks each provider's limit kept waiting, when checks were last taken."""
        self._deps, self._store = deps, store
        self._fallen_behind: dict[Check, int] = {}
        """Checks that may not read, with the limit that stops them. Running one only logs that."""
        self._limits = {it.adapter.name: it.account.reads_per_hour for it in deps.providers}
        self._running: dict[str | None, set[tuple[str, str]]] = defaultdict(set)
        self._served: dict[str | None, dict[str, datetime]] = defaultdict(dict)

    async def take(self) -> list[Check]:
        """Return the checks to make now. Each must be passed to `run`, and then to `release`."""
        waiting: dict[str | None, list[Check]] = defaultdict(list)
        looks: dict[str | None, list[Check]] = defaultdict(list)
        running = set().union(*self._running.values())
        for check in await self._store.read(lambda store: store.due_checks.due()):
            if (check.owner, check.step) not in running:
                (looks if check.is_a_look else waiting)[check.provider].append(check)
        self.held_up = dict.fromkeys((name for name, limit in self._limits.items() if limit), 0)
        taken = [check for provider, checks in waiting.items() for check in await self._share_out(provider, checks)]
        for check in taken:
            self._running[check.provider].add((check.owner, check.step))
            if check not in self._fallen_behind:
                self._served[check.provider][check.owner] = self._deps.clock()
        for provider, due in looks.items():
            taken += (granted := await self._share_out_looks(provider or "", due))
            self._running[provider].update((check.owner, check.step) for check in granted)
        return taken

    async def run(self, check: Check) -> None:
        if limit := self._fallen_behind.pop(check, None):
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

    def release(self, check: Check) -> None:
        self._running[check.provider].discard((check.owner, check.step))

    async def _share_out(self, provider: str | None, checks: list[Check]) -> list[Check]:
        queue = self._in_fair_order(provider, checks)
        room = max(_MOST_AT_ONCE - len(self._running[provider]), 0)
        if provider is None or (limit := self._limits.get(provider)) is None or not room:
            return queue[:room]
        wanted = min(len(queue), room)
        urgent = min(sum(check.urgent for check in queue), wanted)
        granted = await self._store.write(_QUEUE, rate_budget.take_for_the_monitor, provider, limit, wanted, urgent)
        held_up, now = queue[granted:] if granted < wanted else [], self._deps.clock()
        self.held_up[provider] = len(held_up)
        behind = [check for check in held_up if not check.behind and check.stale_at and check.stale_at < now]
        self._fallen_behind |= dict.fromkeys(behind, limit)
        return [*behind, *queue[:granted]]

    async def _share_out_looks(self, provider: str, checks: list[Check]) -> list[Check]:
        """Give watches what is left, the longest due first. They get nothing while any booking is kept waiting."""
        room = 0 if self.held_up.get(provider) else _MOST_LOOKS_AT_ONCE - len(self._running[provider])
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


def _log_as_behind(store: Store, check: Check, limit: int) -> None:
    with store.edit(check.owner) as tx:
        if (step := tx.state.step(check.step)) and (bound := staleness_bound(step)):
            tx.append(facts.FellBehind(step=step.id, bound=bound, reads_per_hour=limit))
