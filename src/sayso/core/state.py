"""Everything that a decision about one user may depend on."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import takewhile

from sayso.core import conversation, plan_fold
from sayso.core.active_plans import ActivePlans
from sayso.core.conversation import IDLE_LIMIT, Conversation
from sayso.core.entries import Entry
from sayso.core.lifecycle import ENDINGS, UNRESOLVED, State
from sayso.core.messages import plan_of
from sayso.core.plans import Step
from sayso.core.request import Goal
from sayso.kit import Booking


@dataclass(frozen=True)
class UserState:
    seq: int = 0
    chat: Conversation = field(default_factory=Conversation)
    plans: ActivePlans = field(default_factory=ActivePlans)
    """The active ones, oldest first, so that a turn's cost does not grow with history."""

    def step(self, step_id: str) -> Step | None:
        plan = self.plans.get(plan_of(step_id))
        return plan.steps.get(step_id) if plan else None

    def open_steps(self) -> Iterator[Step]:
        return (step for plan in self.plans.values() for step in plan.steps.values() if step.state not in ENDINGS)

    def awaiting_answers(self, now: datetime) -> Iterator[Step]:
        """Yield the steps that have lately asked the user something, or are about to, and have had no answer."""
        for step in self.open_steps():
            is_unseen = not step.follow_up.shown
            asks = step.proposal or step.request.questions or (is_unseen and (step.search.offers or step.hand_off))
            if (
                asks
                and (is_unseen or now - step.moved_at < IDLE_LIMIT)
                and step.request.goal not in (Goal.QUOTE, Goal.LOOK)
            ):
                yield step

    def has_anything_to_bring_up(self, now: datetime) -> bool:
        """Say whether any step may be put to the user next, once another has been settled."""
        is_waiting = any(step.is_changing or step.awaits_users_word for step in self.open_steps())
        return is_waiting or any(self.awaiting_answers(now))

    def linkable_steps(self) -> Iterator[Step]:
        """Yield the steps that another may take a value from. Of a booking and its replacement, that is only one."""
        for step in self.open_steps():
            if not (step.incidental or self.successor_of(step) or (step.unbooked and step.request.replaces)):
                yield step

    def follows(self, booking: Booking) -> bool:
        """Say whether an open step already has this booking."""
        ours = (step.booking for step in self.open_steps() if not step.is_from_elsewhere)
        return any(it and it.reference == booking.reference for it in ours)

    def unresolved_beside(self, step: Step) -> tuple[Step, ...]:
        """Return the other steps in this one's domain that may or may not be booked."""
        alike = (other for other in self.open_steps() if other.domain == step.domain and other.id != step.id)
        return tuple(other for other in alike if other.state in UNRESOLVED)

    def must_wait(self, step: Step, *, for_its_turn: bool) -> bool:
        """Say whether a step must wait for one that it takes a value from or, `for_its_turn`, for any before it."""
        earlier = takewhile(lambda it: it.id != step.id, self.plans[plan_of(step.id)].steps.values())
        before = [it for it in earlier if for_its_turn and not (it.state is State.DEFERRED or it.request.replaces)]
        needed = filter(None, map(self.step, step.depends_on))
        return any(it.unbooked or (it.attempt and not it.booking) for it in (*before, *needed))

    def next_in(self, plan_id: str) -> Step | None:
        """Return a queued step of this plan whose turn has come."""
        steps = self.plans[plan_id].steps.values() if plan_id in self.plans else ()
        queued = (step for step in steps if step.state is State.QUEUED)
        return next((step for step in queued if not self.must_wait(step, for_its_turn=True)), None)

    def replaced_by(self, step: Step) -> Step | None:
        """Return the booking that this step is to take the place of, while that stands."""
        old = self.step(step.request.replaces or "")
        return old if old and old.stands else None

    def successor_of(self, step: Step) -> Step | None:
        return next((it for it in self.open_steps() if it.request.replaces == step.id and it.booking), None)

    def changes_in(self, plan_id: str) -> list[Step]:
        """List a plan's changes that are not settled yet, in the order that they are put to the user."""
        if (plan := self.plans.get(plan_id)) is None:
            return []
        changing = (it for it in plan.steps.values() if it.is_changing and (it.booking or self.replaced_by(it)))
        return sorted(changing, key=plan.place_of)

    def after(self, entry: Entry) -> "UserState":
        plans, plan_id = self.plans, entry.fact.about()
        if plan_id and (plan := plan_fold.fold(plans.get(plan_id), entry)):
            plans = plans.with_plan(plan)
        return UserState(entry.seq, conversation.fold(self.chat, entry), plans)

    def pruned(self) -> "UserState":
        return UserState(self.seq, self.chat, self.plans.pruned())
