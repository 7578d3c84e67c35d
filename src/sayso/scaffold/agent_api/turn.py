"""What the tools of one turn share: the user's words, the plan in hand, and the reply so far."""

from dataclasses import dataclass, field

from sayso.core.plans import Step
from sayso.scaffold import fields
from sayso.scaffold.agent_api.reply import PendingReply
from sayso.scaffold.agent_api.snapshot import StepView, step_view
from sayso.scaffold.execution import elsewhere
from sayso.scaffold.unit_of_work import ActionError, UnitOfWork

_SAME_PLAN = "same"


@dataclass
class AgentTurn:
    work: UnitOfWork
    message: str
    writing: fields.Writing | None
    """None for another assistant's call, which comes with none of the user's words."""
    reply: PendingReply = field(default_factory=PendingReply)
    last_plan: str | None = None
    whole_plan: str | None = None
    """A plan that this turn moves or cancels as a whole."""
    awaits_the_model: bool = False
    """A tool has returned something that only the model will see, so the turn goes on until it has."""

    def plan_meant(self, plan_id: str | None) -> str | None:
        return self.last_plan if plan_id == _SAME_PLAN else plan_id

    def open_step(self, step_id: str) -> Step:
        step = self.work.state.step(step_id)
        if step is None or step.ending:
            known = ", ".join(step.id for step in self.work.state.open_steps()) or "none"
            raise ActionError(f"There is no open step {step_id[:40]!r}. Open steps: {known}.")
        return step

    async def report(self, step_id: str, *, show: bool = True) -> StepView:
        """Add a step to the reply, or hold it back for the model, and return the model's view of it."""
        step = await self.work.any_step(step_id)
        holds_back = not (show or step.request.questions or step.search.setback)
        self.awaits_the_model |= holds_back
        shown = self.reply.held_back if holds_back else self.reply.items
        if step_id not in shown:
            shown.append(step_id)
        return step_view(self.work, step, all_options=not show)

    def about_elsewhere(self, step: Step, *, to_remove: bool = False) -> StepView:
        others = (it for it in self.reply.items if isinstance(it, str) or it.step != step.id)
        self.reply.items = [*others, elsewhere.message(step, to_remove=to_remove)]
        return step_view(self.work, step)
