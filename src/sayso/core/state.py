"""Everything that a decision about one user may depend on."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from sayso.core import conversation, folding
from sayso.core.conversation import Conversation
from sayso.core.entries import Entry
from sayso.core.lifecycle import ENDINGS, UNRESOLVED
from sayso.core.messages import plan_of
from sayso.core.plans import Plan, Step


@dataclass(frozen=True)
class UserState:
    seq: int = 0
    chat: Conversation = field(default_factory=Conversation)
    plans: Mapping[str, Plan] = field(default_factory=dict)
    """The active ones, oldest first, so that a turn's cost does not grow with history."""

    def step(self, step_id: str) -> Step | None:
        plan = self.plans.get(plan_of(step_id))
        return plan.steps.get(step_id) if plan else None

    def open_steps(self) -> Iterator[Step]:
        return (step for plan in self.plans.values() for step in plan.steps.values() if step.state not in ENDINGS)

    def unresolved_beside(self, step: Step) -> tuple[Step, ...]:
        """Other steps in its domain that may or may not be booked."""
        alike = (other for other in self.open_steps() if other.domain == step.domain and other.id != step.id)
        return tuple(other for other in alike if other.state in UNRESOLVED)

    def after(self, entry: Entry) -> "UserState":
        state = replace(self, seq=entry.seq, chat=conversation.fold(self.chat, entry))
        plan_id = entry.fact.about()
        if plan_id and (plan := folding.fold(self.plans.get(plan_id), entry)):
            return replace(state, plans={**self.plans, plan_id: plan})
        return state

    def pruned(self) -> "UserState":
        return replace(self, plans={plan.id: plan for plan in self.plans.values() if plan.active})
