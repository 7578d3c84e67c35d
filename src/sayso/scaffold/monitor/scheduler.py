"""Which due steps are checked now: within each provider's rate limit, and with a fair share for every user."""

from collections import Counter, defaultdict
from datetime import datetime
from functools import partial

from sayso.core import entries as facts
from sayso.core.schedule import staleness_bound
from sayso.kit import Failure
from sayso.scaffold.adapter_calls import rate_budget
from sayso.scaffold.deps import Deps
from sayso.scaffold.monitor import checks
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Check

_MOST_AT_ONCE = 64  # for each provider, so that one that hangs holds up no other


class Scheduler:
    def __init__(self, deps: Deps) -> None:
        self.reads: Counter[tuple[str, str]] = Counter()
        """By provider, and by "in_bound", "late" or "failed"."""
        self.held_up: dict[str, int] = {}
        """How many checks each provider's limit kept waiting, at the last sweep."""
        self._deps = deps
        self._limits = {it.adapter.name: it.account.reads_per_hour for it in deps.providers}
        self._running: dict[str | None, set[tuple[str, str]]] = defaultdict(set)
        self._served: dict[str | None, dict[str, datetime]] = defaultdict(dict)

    def take(self) -> list[Check]:
        """Each must then be passed to `run`, and then to `release`."""
        waiting: dict[str | None, list[Check]] = defaultdict(list)
        self.held_up = dict.fromkeys((name for name, limit in self._limits.items() if limit), 0)
        running = set().union(*self._running.values())
        for check in self._deps.store.due_checks.due():
            if (check.owner, check.step) not in running:
                waiting[check.provider].append(check)
        taken = [check for provider, checks in waiting.items() for check in self._share_out(provider, checks)]
        for check in taken:
            self._running[check.provider].add((check.owner, check.step))
            self._served[check.provider][check.owner] = self._deps.clock()
        return taken

    async def run(self, check: Check) -> None:
        failure = await checks.check_step(self._deps, check.owner, check.step)
        now = self._deps.clock()
        if check.provider and check.stale_at:
            self.reads[check.provider, "failed" if failure else "late" if now > check.stale_at else "in_bound"] += 1
        if check.provider and failure is Failure.THROTTLED:
            rate_budget.rest(self._deps, check.provider)

    def release(self, check: Check) -> None:
        self._running[check.provider].discard((check.owner, check.step))

    def _share_out(self, provider: str | None, checks: list[Check]) -> list[Check]:
        queue = self._in_fair_order(provider, checks)
        room = _MOST_AT_ONCE - len(self._running[provider])
        if provider is None or (limit := self._limits.get(provider)) is None or not room:
            return queue[:room]
        take = partial(rate_budget.take_for_the_monitor, self._deps, provider, limit)
        wanted = min(len(queue), room)
        urgent = min(sum(check.urgent for check in queue), wanted)
        granted = take(urgent, urgent=True) if urgent else 0
        if urgent == granted < wanted:
            granted += take(wanted - urgent, urgent=False)
        held_up = queue[granted:] if granted < wanted else []
        self.held_up[provider] = len(held_up)
        for check in held_up:
            if not check.behind and check.stale_at and check.stale_at < self._deps.clock():
                self._log_as_behind(check, limit)
        return queue[:granted]

    def _in_fair_order(self, provider: str | None, checks: list[Check]) -> list[Check]:
        """Everyone's first before anyone's second, starting with whoever has waited longest for a turn."""
        served, place, ranks = self._served[provider], Counter[str](), {}
        for check in checks:
            place[check.owner] += 1
            last = served[check.owner].timestamp() if check.owner in served else 0
            ranks[check] = (not check.urgent, place[check.owner], last)
        return sorted(checks, key=ranks.__getitem__)

    def _log_as_behind(self, check: Check, limit: int) -> None:
        with UnitOfWork(self._deps, check.owner).edit() as tx:
            if (step := tx.state.step(check.step)) and (bound := staleness_bound(step)):
                tx.append(facts.FellBehind(step=step.id, bound=bound, reads_per_hour=limit))
