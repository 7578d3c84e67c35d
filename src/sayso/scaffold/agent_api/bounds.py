"""Cuts a snapshot down to a fixed size for a model. What is left out is counted, and `recall` fetches it."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import takewhile

from sayso.core.text import cut
from sayso.kit import Frozen
from sayso.scaffold.agent_api.snapshot import PlanView, Snapshot, StepView

_MOST_BYTES = 7200
"""For the snapshot and the new message together."""
_LEAST_BYTES = 1800
_LONGEST_INTENT = 120
_NEWEST = 3


@dataclass
class _Budget:
    left: int

    def fits(self, item: object, share: int) -> bool:
        """Spend on an item, if that leaves at least `share` bytes."""
        text = (
            item.model_dump_json(exclude_defaults=True)
            if isinstance(item, Frozen)
            else json.dumps(item, ensure_ascii=False)
        )
        if self.left - len(text.encode()) < share:
            return False
        self.left -= len(text.encode())
        return True

    def keeping(self, fraction: float) -> int:
        return int(self.left * fraction)

    def some(self, items: Mapping[str, str], fraction: float) -> dict[str, str]:
        """Take the items that fit in this fraction of what is left."""
        rest = self.keeping(1 - fraction)
        return dict(it for it in items.items() if self.fits(it, rest))


def bounded(whole: Snapshot, message: str) -> Snapshot:
    """Keep the step in focus, then a line for each other, then the user's profile and talk, then more of each step."""
    budget, user = _Budget(max(_MOST_BYTES - len(message.encode()), _LEAST_BYTES)), whole.user
    bare = user.but(places={}, remembered={}, rules={}, instructions={}, standing={})
    budget.fits(whole.but(user=bare, plans=(), recent=(), last_quote=None, last_ended=None), -budget.left)
    plans = _by_relevance(whole.plans)
    steps = [step for plan in plans for step in plan.steps]
    shown = {step.id: _as_much_as_fits(step, budget) for step in steps if step.in_focus}
    rest = budget.keeping(0.65)
    listed = list(takewhile(lambda plan: budget.fits(_in_lines(plan), rest) or plan is plans[0], plans))
    kept = {name: budget.some(getattr(user, name), share) for name, share in _PROFILE_SHARES.items()}
    rest = budget.keeping(0.3)
    recent = list(takewhile(lambda said: budget.fits(said, rest), reversed(whole.recent)))
    lately = {name: it if (it := getattr(whole, name)) and budget.fits(it, 0) else None for name in _LATELY}
    for step in (step for plan in listed for step in plan.steps if step.id not in shown):
        if budget.fits(fuller := _with_options(step, 0), 0):
            shown[step.id] = fuller
    left_out = {"plans": len(plans) - len(listed)} | {
        name: len(getattr(user, name)) - len(it) for name, it in kept.items()
    }
    in_order = (_in_lines(plan) for plan in whole.plans if plan in listed)
    return whole.but(
        user=user.but(**kept),
        plans=tuple(plan.but(steps=tuple(shown.get(step.id, step) for step in plan.steps)) for plan in in_order),
        recent=tuple(reversed(recent)),
        left_out={name: count for name, count in left_out.items() if count},
        **lately,
    )


def as_a_line(step: StepView) -> StepView:
    return StepView(id=step.id, domain=step.domain, label=step.label, state=step.state, in_focus=step.in_focus)


_PROFILE_SHARES = {"instructions": 0.3, "standing": 0.3, "places": 0.15, "remembered": 0.25, "rules": 0.25}
_LATELY = ("last_quote", "last_ended")


def _by_relevance(oldest_first: Iterable[PlanView]) -> list[PlanView]:
    def rank(numbered: tuple[int, PlanView]) -> tuple[bool, bool, bool]:
        age, plan = numbered
        return not plan.in_focus, age >= _NEWEST, not any(it.booking for it in plan.steps)

    return [plan for _, plan in sorted(enumerate(reversed(list(oldest_first))), key=rank)]


def _in_lines(plan: PlanView) -> PlanView:
    return plan.but(intent=cut(plan.intent, _LONGEST_INTENT), steps=tuple(map(as_a_line, plan.steps)))


def _as_much_as_fits(step: StepView, budget: _Budget) -> StepView:
    rest = budget.keeping(0.4)
    smaller = (_with_options(step, count) for count in range(len(step.options), -1, -1))
    return next((it for it in smaller if budget.fits(it, rest)), as_a_line(step))


def _with_options(step: StepView, count: int) -> StepView:
    return step.but(options=step.options[:count], more_options=step.more_options + len(step.options[count:]))
