"""How the agent makes or changes a watch, a repeat or a reminder, which goes as far as the card that saves it."""

from dataclasses import dataclass
from datetime import date, timedelta

from sayso.core.messages import plan_of
from sayso.core.request import Goal
from sayso.core.standing_requests.kinds import Reminder
from sayso.scaffold.agent_api import requests
from sayso.scaffold.agent_api.snapshot import StepView
from sayso.scaffold.agent_api.turn import AgentTurn
from sayso.scaffold.planning import revisions
from sayso.scaffold.planning.standing import drafts, reminders
from sayso.scaffold.unit_of_work import ActionError


@dataclass(frozen=True)
class StandingActions:
    _turn: AgentTurn

    async def draft(
        self,
        domain: str,
        key: str | None,
        goal: Goal | None,
        *,
        watch: bool,
        rule: str | None,
        is_once: bool,
        from_quote: bool,
    ) -> str | None:
        """Return the step that drafts the watch or repeat that a request is about, or None if it is about none.

        `key` names a step, or a saved request. A draft becomes an ordinary request when it is given a goal, but a
        repeat's takes `is_once` for that, since a model may well "propose" one.
        """
        work, message = self._turn.work, self._turn.message
        if watch and rule:
            raise ActionError("A watch is for one booking, and cannot repeat. Give one or the other.")
        recurrence = drafts.read_rule(rule) if rule else None
        step, saved = work.state.step(key or ""), work.state.chat.profile.standing.get(key or "")
        if (saved and not saved.covers(domain)) or (step and step.domain != domain):
            raise ActionError(f"{key} is no {domain}.")
        draft = step.draft if step and not step.ending else None
        stays = draft and not (watch or is_once if draft.rule else rule or goal)
        if key and (saved or stays):
            return await work.edit(drafts.reopen, key, message, recurrence)
        if not (watch or rule):
            return None
        plan = await work.store.plan(plan_of(key)) if key else None  # a booking that has ended can be repeated
        source = plan.steps.get(key or "") if plan else None
        if key and source is None:
            raise ActionError(f"There is no step or standing request {key[:40]!r}.")
        if source and source.reason == drafts.BECAME_A_REQUEST:  # which may have been changed since
            raise ActionError(f"{source.id} became a watch or a repeat. Give that one's id as the `step`.")
        if source and (source.domain != domain or source.attempt):
            raise ActionError(f"{source.id} is no {domain} step that is settled.")
        given = await requests.take_quote(work, domain) if from_quote and not source else {}
        return await work.edit(drafts.open_new, domain, message, recurrence, source or given)

    async def remind(self, key: str, minutes: int | None) -> StepView:
        work, before = self._turn.work, None if minutes is None else timedelta(minutes=minutes)
        if isinstance(work.state.chat.profile.standing.get(key), Reminder):
            key = work.state.chat.progress[key].booking or key
        elif (card := self._turn.open_step(key).proposal) and card.edit:  # one that is not saved yet
            key = next((it.booking for it in card.edit.add if isinstance(it, Reminder)), key)
        return await self._turn.report(await work.edit(reminders.propose, self._turn.message, key, before))

    async def reschedule(
        self, key: str, skip: tuple[date, ...] | None, paused_until: date | None, until: date | None
    ) -> StepView:
        work, step = self._turn.work, self._turn.work.state.step(key)
        key = step.repeat if step and step.repeat else key
        step_id = await work.edit(drafts.reschedule, key, self._turn.message, skip, paused_until, until)
        await revisions.revise(work, work.step(step_id), {})
        return await self._turn.report(step_id)
