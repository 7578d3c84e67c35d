"""How the agent makes or changes a request, which goes at most as far as a card."""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import JsonValue

from sayso.core.lifecycle import State
from sayso.core.messages import plan_of
from sayso.core.outside import domain_of
from sayso.core.plans import Step
from sayso.core.request import Given, Goal
from sayso.kit import ListField
from sayso.scaffold import fields
from sayso.scaffold.agent_api import looks, outside, requests
from sayso.scaffold.agent_api.snapshot import StepView, step_view
from sayso.scaffold.agent_api.step_actions import StepActions
from sayso.scaffold.agent_api.turn import AgentTurn
from sayso.scaffold.execution import hand_offs
from sayso.scaffold.planning import booking_changes, budgets, ordering, revisions, shifts
from sayso.scaffold.planning.outside import as_request
from sayso.scaffold.planning.revisions import Changes
from sayso.scaffold.render import details
from sayso.scaffold.render.news import Remark
from sayso.scaffold.unit_of_work import ActionError, UserError


@dataclass(frozen=True)
class RequestActions:
    _turn: AgentTurn
    _steps: StepActions

    async def find(
        self,
        domain: str,
        changes: Changes,
        goal: Goal | None,
        *,
        step_id: str | None = None,
        plan_id: str | None = None,
        from_quote: bool = False,
        ignore_rules: bool | None = None,
        provider: str | None = None,
        max_price: str | None = None,
        show: bool = True,
    ) -> StepView:
        """Work out which step a request is about, and hand it to the function for a step in that state."""
        work, plan_id = self._turn.work, self._turn.plan_meant(plan_id)
        named = self._turn.open_step(step_id) if step_id else None
        if named and named.domain != domain:
            raise ActionError(f"{named.id} is a {named.domain} step, not a {domain} one.")
        changes = self._taken(domain, named, changes, plan_of(step_id) if step_id else plan_id or self._turn.last_plan)
        if max_price:  # so that a bad one leaves no empty step behind
            budgets.read_sum(work, "max_price", max_price)
        if goal is Goal.LOOK and (plan_id or (named and not looks.is_unseen(named))):
            goal = Goal.LIST  # it is the user's own already
        old = named or requests.asked_before(work, domain, changes, goal or Goal.PROPOSE)
        # What is asked for twice in one turn is wanted twice.
        if old is None or (not step_id and old.id in self._turn.reply.items):
            plan_id = plan_id or next((plan_of(it.tie.step) for it in changes.values() if it.tie), None)
            given, old = await requests.take_quote(work, domain) if from_quote else {}, None
            plan_id = None if goal is Goal.QUOTE else plan_id
            step = await requests.create(work, domain, self._turn.message, plan_id, changes)
        elif goal is Goal.QUOTE and old.request.goal is not Goal.QUOTE:  # a question must not disturb a plan
            given, step = old.request.given, await requests.create(work, domain, self._turn.message, None)
        elif old.state is State.REPORTED or (old.hand_off and changes.keys() & hand_offs.PARTICULARS):
            return await self._take_particulars(old, changes, show=show)
        elif old.attempt or old.tracking.silence:
            return await self._steps.blocked(old)
        elif old.booking:
            return await self._change(old, changes, max_price, show=show)
        else:
            given, step = old.request.given, old
        wish = step.with_request(
            given=given, ignore_rules=step.request.ignore_rules if ignore_rules is None else ignore_rules
        )
        if provider and provider != step.request.provider:
            wish = wish.with_request(provider=provider, choice=None)
        wish = budgets.with_budget(work, wish, max_price)
        was, now = ((it.request.provider, it.request.ignore_rules, it.request.budget) for it in (step, wish))
        return await self._revise(wish, changes, goal, is_new=old is None, afresh=now != was, show=show)

    async def answer(self, step_id: str, name: str, given: Given) -> StepView:
        """Give one field a value, by the name that its question has. That may be an offer's own, or part of a list."""
        step = self._turn.open_step(step_id)
        asked = [*(it.field for it in step.request.questions), *(hand_offs.PARTICULARS if step.hand_off else ())]
        known = [*dict.fromkeys([*asked, *step.request.values])]
        if step.is_a_tool_call:
            raise ActionError(f"{step.id} has no questions. To change its arguments, call use_tool with `step`.")
        if name not in known:
            raise ActionError(f"{step.id} has no field {name[:60]!r}. It has: {', '.join(known) or 'none'}.")
        lists = (it for one in self._turn.work.deps.serving(step.domain) for it in one.adapter.declared)
        if any(isinstance(it, ListField) and it.name == name for it in lists):
            raise ActionError(f"Give all of {name} to find_{step.domain}, with this step.")
        return await self.change_fields(step.id, {name: given})

    async def change_fields(self, step_id: str, changes: Changes) -> StepView:
        return await self.find(self._turn.open_step(step_id).domain, changes, None, step_id=step_id)

    async def use_tool(
        self, name: str, arguments: Mapping[str, JsonValue], step_id: str | None, plan_id: str | None
    ) -> StepView | dict[str, JsonValue]:
        """Run an outside tool that only reads. Any other becomes a step, and goes only as far as its card."""
        server, tool = await outside.checked(self._turn.work, name, arguments)
        if tool.name in server.read_only:
            self._turn.awaits_the_model = True
            for unknown in self._turn.work.state.open_steps():  # the read may be to find out, so it is asked again
                if unknown.attempt and unknown.domain == domain_of(server.name):
                    await self._turn.report(unknown.id)
            return await outside.read(self._turn.work, name, arguments)
        changes = as_request(tool, arguments)
        return await self.find(domain_of(server.name), changes, Goal.PROPOSE, step_id=step_id, plan_id=plan_id)

    async def _change(self, booked: Step, changes: Changes, max_price: str | None, *, show: bool) -> StepView:
        if not (changes or booked.request.amendment):
            raise ActionError(f"{booked.id} is booked. Give the fields to change, or `query` it.")
        work = self._turn.work
        if late := await booking_changes.too_late_to_add(work, booked, changes):
            said = details.only_when_booking(work.deps, booked, late)
            others = {name: it for name, it in changes.items() if name not in late}
            changes = {name: it for name, it in others.items() if name in booked.request.given or not it.is_empty}
            if not changes:
                raise UserError(said)
            self._turn.reply.told.append(said)
        step_id = await booking_changes.change(work, budgets.with_budget(work, booked, max_price), changes)
        if max_price and step_id == booked.id:
            self._turn.reply.told.append(Remark.NO_BUDGET_FOR_A_CHANGE.value)
        return await self._turn.report(step_id, show=show)

    def _taken(self, domain: str, step: Step | None, changes: Changes, plan_id: str | None) -> Changes:
        """Date the changes, follow their links and shifts, and record which are the user's own."""
        work = self._turn.work
        declared = work.deps.fields(domain, *((step.picked, *step.search.offers) if step else ()))
        dated = {name: given.but(said_at=work.now) for name, given in changes.items()}
        linked = ordering.with_links(work, domain, dated, plan_id)
        traced = {
            name: fields.traced(declared[name], it, self._turn.writing)
            for name, it in linked.items()
            if name in declared
        }
        return shifts.applied(work, domain, step, linked | traced)

    async def _revise(
        self, step: Step, changes: Changes, goal: Goal | None, *, is_new: bool, afresh: bool, show: bool
    ) -> StepView:
        """Take an unbooked step as far as it will go, or queue it behind the steps that it must wait for."""
        if (goal or step.request.goal) in (Goal.PROPOSE, Goal.LIST):
            self._turn.last_plan = plan_of(step.id)
        if step.proposal and step.search.offers and not (show or changes or afresh):
            return await self._turn.report(step.id, show=False)  # a look at the other offers leaves the card open
        if (goal or step.request.goal) in (Goal.QUOTE, Goal.EDIT) or not requests.must_queue(
            self._turn.work, step, changes, is_new=is_new
        ):
            await revisions.revise(self._turn.work, step, changes, goal, afresh=afresh)
            return await self._turn.report(step.id, show=show)
        await ordering.enqueue(self._turn.work, step, changes, goal)
        if self._turn.reply.items:
            return step_view(self._turn.work, self._turn.work.step(step.id))
        return await self._turn.report(step.id)

    async def _take_particulars(self, step: Step, changes: Changes, *, show: bool) -> StepView:
        if step.hand_off and step.state is not State.REPORTED:
            await hand_offs.keep_particulars(self._turn.work, step, step.hand_off, changes)
            return await self._turn.report(step.id)
        await hand_offs.take_particulars(self._turn.work, step, changes)
        if (latest := self._turn.work.step(step.id)).booking is None:
            return await self._turn.report(step.id, show=show)
        self._turn.reply.answered = True
        return step_view(self._turn.work, latest)
