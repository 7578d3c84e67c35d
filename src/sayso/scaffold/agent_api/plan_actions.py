"""What the agent can do with a plan: add what was booked elsewhere, move it all, or drop some or all of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sayso.core import entries as facts
from sayso.core import step_links
from sayso.core.messages import plan_of
from sayso.core.plans import ELSEWHERE, Step
from sayso.core.proposal import CANCEL
from sayso.scaffold.agent_api import requests
from sayso.scaffold.agent_api.snapshot import StepView, operations_for
from sayso.scaffold.agent_api.step_actions import StepActions
from sayso.scaffold.agent_api.turn import AgentTurn
from sayso.scaffold.execution import elsewhere
from sayso.scaffold.planning import ordering, revisions, transitions, whole_trip
from sayso.scaffold.render import trips
from sayso.scaffold.render.news import Remark
from sayso.scaffold.unit_of_work import ActionError

_MOST_LEFT_OUT = 8
_NOT_WANTED = "the user no longer wanted it"


@dataclass(frozen=True)
class PlanActions:
    _turn: AgentTurn
    _steps: StepActions

    async def write_notes(self, plan_id: str, notes: str) -> None:
        requests.check_plan(self._turn.work, plan_id)
        await self._turn.work.log(facts.PlanNoted(plan=plan_id, notes=notes))

    async def keep_left_out(self, step_id: str, phrases: Sequence[str]) -> None:
        """Keep words that were not acted on, so that the step's card says so however much later it comes."""
        work = self._turn.work
        if work.reasoner != "basic":  # no model may write on a card
            return
        if (step := work.state.step(step_id)) and (plan := work.state.plans.get(plan_of(step_id))):
            kept = tuple(dict.fromkeys((*plan.left_out.get(step.request_key, ()), *phrases)))[-_MOST_LEFT_OUT:]
            await work.log(facts.PlanNoted(plan=plan.id, notes=plan.notes, left_out={step.request_key: kept}))

    async def track_elsewhere(self, words: Mapping[str, str], step_id: str | None, plan_id: str | None) -> StepView:
        """Put to the user the details of something that they booked themselves, or a correction of those."""
        work, step = self._turn.work, self._turn.open_step(step_id) if step_id else None
        if step and not step.is_from_elsewhere:
            raise ActionError(f"{step.id} is Sayso's own request, so use find_{step.domain} or `query`.")
        details = elsewhere.read(work, step, words, self._turn.writing)
        plan_id = self._turn.plan_meant(plan_id)
        step = step or await requests.create(work, ELSEWHERE.domain, self._turn.message, plan_id)
        await elsewhere.draft(work, step, details)
        self._turn.last_plan = plan_of(step.id)
        return self._turn.about_elsewhere(work.step(step.id))

    async def shift_plan(self, plan_id: str, words: str) -> None:
        """Ask for every time in a plan to be moved by as much. An unbooked step that follows another is left to."""
        work = self._turn.work
        requests.check_plan(work, plan_id)
        if not (by := step_links.offset_in(words)):
            raise ActionError('shift: give it like "+1d" or "-2h".')
        plan, self._turn.whole_plan = work.state.plans[plan_id], plan_id
        for step in sorted((it for it in work.state.linkable_steps() if it.id in plan.steps), key=plan.place_of):
            if step.unbooked and step.depends_on:
                continue
            is_ours_to_move = not (step.attempt or step.is_untracked or step.is_from_elsewhere)
            if is_ours_to_move and (shown := await whole_trip.shift(work, work.step(step.id), by)):
                await self._turn.report(shown)
            else:
                self._turn.reply.told.append(trips.not_shifted(step))
        self._turn.reply.answered = True

    async def drop(self, step_id: str) -> None:
        if plan := self._turn.work.state.plans.get(step_id):
            self._turn.whole_plan = plan.id
            await self._abandon([step for step in plan.steps.values() if not step.ending])
            return
        step = self._turn.open_step(step_id)
        if step.is_from_elsewhere and not step.awaits_users_word:
            self._turn.about_elsewhere(step, to_remove=True)
            return
        if step.attempt or (step.booking and not (step.proposal or step.request.amendment)):
            raise ActionError(f"{step.id} is or may be booked, so it cannot be dropped. Propose cancelling it instead.")
        answer = await self._turn.work.edit_step(whole_trip.turn_down, step, _NOT_WANTED)
        self._turn.reply.answered = True
        if answer.tracker is None:
            self._turn.reply.told += (answer.body, *answer.warnings)
            return
        self._turn.reply.items.append(answer)
        if change := ordering.next_change(self._turn.work, plan_of(step.id)):
            await revisions.freshen(self._turn.work, change, anew=True)
            self._turn.reply.items.append(change.id)

    async def _abandon(self, parts: Sequence[Step]) -> None:
        """Drop what is not booked. What is booked stands, and gets a card of its own."""
        for step in parts:
            if step.unbooked and (latest := self._turn.work.state.step(step.id)) and not latest.ending:
                said = await self._turn.work.edit_step(transitions.turn_down, step, _NOT_WANTED)
                self._turn.reply.told += [] if step.request.replaces else [said]
                self._turn.reply.answered = True
        ours = [step for step in parts if step.booking and CANCEL in operations_for(self._turn.work, step)]
        for step in ours:
            await self._steps.propose(step.id, CANCEL, None)
        for step in (it for it in parts if not (it.unbooked or it in ours)):
            if ours and not step.attempt:
                self._turn.reply.told.append(Remark.CANCEL_IT_YOURSELF.about(step))
            elif step.is_from_elsewhere:
                self._turn.about_elsewhere(step, to_remove=True)
            else:
                await self._turn.report(step.id)
