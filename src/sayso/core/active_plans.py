"""A user's active plans, each parsed only when it is first wanted.

The monitor reads one booking at a time, for more users than fit in memory. Parsing their other plans as well would be
the largest part of its work.
"""

from collections.abc import Callable, Iterator, Mapping

from sayso.core.plans import Plan

Unparsed = Callable[[], Plan]
"""Returns a stored plan, which is active. It must return the same object each time."""


class ActivePlans(Mapping[str, Plan]):
    def __init__(self, plans: Mapping[str, Plan | Unparsed] = {}) -> None:
        self._plans = plans

    def __getitem__(self, plan_id: str) -> Plan:
        plan = self._plans[plan_id]
        return plan() if callable(plan) else plan

    def __iter__(self) -> Iterator[str]:
        return iter(self._plans)

    def __len__(self) -> int:
        return len(self._plans)

    def with_plan(self, plan: Plan) -> "ActivePlans":
        return ActivePlans({**self._plans, plan.id: plan})

    def pruned(self) -> "ActivePlans":
        """Leave out those that have ended since they were read."""
        return ActivePlans({key: plan for key, plan in self._plans.items() if callable(plan) or plan.active})

    def parse(self, only: str | None = None) -> None:
        """Parse them now, or `only` one, so that it is not left for the event loop to do."""
        for plan_id in [only] if only else self._plans:
            self.get(plan_id)
