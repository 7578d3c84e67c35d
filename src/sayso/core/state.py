"""Everything that a decision about one user may depend on."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import takewhile

from sayso.core import conversation, plan_fold
from sayso.core.conversation import Conversation
from sayso.core.entries import Entry
from sayso.core.lifecycle import ENDINGS, UNRESOLVED, State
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

    def must_wait(self, step: Step, *, for_its_turn: bool) -> bool:
        """For a step that it takes a value from or, if it has not been asked for out of turn, any before it."""
        earlier = takewhile(lambda it: it.id != step.id, self.plans[plan_of(step.id)].steps.values())
        before = [it for it in earlier if for_its_turn and not (it.state is State.DEFERRED or it.request.replaces)]
        needed = filter(None, map(self.step, step.depends_on))
        return any(it.unbooked or (it.attempt and not it.booking) for it in (*before, *needed))

    def next_in(self, plan_id: str) -> Step | None:
        """A queued step whose turn has come."""
        steps = self.plans[plan_id].steps.values() if plan_id in self.plans else ()
        return next(
            (it for it in steps if it.state is State.QUEUED and not self.must_wait(it, for_its_turn=True)), None
        )

    def replaced_by(self, step: Step) -> Step | None:
        """The booking that it is to take the place of, while that stands."""
        old = self.step(step.request.replaces or "")
        return old if old and old.stands else None

    def successor_of(self, step: Step) -> Step | None:
        return next((it for it in self.open_steps() if it.request.replaces == step.id and it.booking), None)

    def after(self, entry: Entry) -> "UserState":
        plans, plan_id = self.plans, entry.fact.about()
        if plan_id and (plan := plan_fold.fold(plans.get(plan_id), entry)):
            plans = {**plans, plan_id: plan}
        return UserState(entry.seq, conversation.fold(self.chat, entry), plans)

    def pruned(self) -> "UserState":
        return UserState(self.seq, self.chat, {plan.id: plan for plan in self.plans.values() if plan.active})
