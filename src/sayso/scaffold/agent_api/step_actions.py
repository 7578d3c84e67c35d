"""What the agent can do with one step: propose an operation on it, price one, or ask how it stands."""

from contextlib import suppress
from dataclasses import dataclass

from sayso.core import entries as facts
from sayso.core import offers
from sayso.core.plans import Step
from sayso.core.proposal import CANCEL
from sayso.kit import ProviderError
from sayso.scaffold.adapter_calls import operations
from sayso.scaffold.agent_api.snapshot import OfferView, StepView, operations_for, step_view, terms_view
from sayso.scaffold.agent_api.turn import AgentTurn
from sayso.scaffold.monitor import checks
from sayso.scaffold.planning import clashes, revisions, search
from sayso.scaffold.render import news, steps
from sayso.scaffold.render.news import Remark
from sayso.scaffold.render.providers import blame
from sayso.scaffold.unit_of_work import ActionError, UserError


@dataclass(frozen=True)
class StepActions:
    _turn: AgentTurn

    async def propose(self, step_id: str, operation: str, option: int | None) -> StepView:
        step = self._turn.open_step(step_id)
        if step.is_from_elsewhere:
            return self._turn.about_elsewhere(step, to_remove=operation == CANCEL)
        if step.tracking.silence:
            with suppress(ProviderError):  # it may be back
                await checks.refresh(self._turn.work, step)
            step = self._turn.open_step(step_id)
        if step.attempt:
            if operation != step.attempt.claim.proposal.operation:
                self._turn.reply.told.append(Remark.NOT_UNTIL_KNOWN.value)
            return await self.blocked(step)
        if step.is_untracked:
            self._turn.reply.told.append(news.cannot(operation))
            return await self._turn.report(step.id)
        self._check_operation(step, operation)
        if step.hand_off or (self._turn.work.state.must_wait(step, for_its_turn=False) and step.unbooked):
            return await self._turn.report(step.id)
        listed = step.search.offers if step.search.operation == operation else ()
        if option is not None and not 1 <= option <= len(listed):
            raise ActionError(f"{step.id} has no option {option}: it has {len(listed)}.")
        if option and not step.follow_up.shown and offers.is_needlessly_dear(step, listed[option - 1]):
            raise ActionError(f"All in, option {option} is over max_price, and others are not. Clear that to pick it.")
        choice, card = listed[option - 1].key if option else None, step.proposal
        is_the_same = card and card.operation == operation and choice in (None, card.offer.key)
        if not (is_the_same and step.live_card(self._turn.work.now)):
            saw_the_list = step.follow_up.shown > 0 and card is None
            await revisions.pick(self._turn.work, step, operation, choice, by_user=saw_the_list)
        return await self._turn.report(step.id)

    async def propose_cheapest(self, step_id: str) -> StepView:
        await revisions.pick_cheapest(self._turn.work, await self._turn.work.any_step(step_id))
        return step_view(self._turn.work, await self._turn.work.any_step(step_id))

    async def status(self, step_id: str) -> StepView:
        step, sent_before, looked = self._turn.open_step(step_id), self._turn.work.messages_sent, True
        if step.is_from_elsewhere:
            return self._turn.about_elsewhere(step)
        try:
            await checks.refresh(self._turn.work, step)
        except ProviderError as error:
            looked = False
            if not step.tracking.silence:
                self._turn.reply.told.append(news.stale(self._turn.work.deps, step, error))
        step = await self._turn.work.any_step(step_id)
        if self._turn.work.messages_sent > sent_before:  # there was news, and the user has just been given it
            self._turn.reply.answered = True
        elif step.booking and not (step.attempt or step.is_untracked):
            self._turn.reply.items.append(steps.status(step, step.booking))
        else:
            if looked and step.attempt and not (step.tracking.failures or step.is_a_tool_call):
                self._turn.reply.told.append(Remark.STILL_NO_NEWS.value)
            self._turn.reply.items.append(step_id)
        return step_view(self._turn.work, step)

    async def preview(self, step_id: str, operation: str) -> list[OfferView]:
        step = self._turn.open_step(step_id)
        self._check_operation(step, operation)
        self._turn.awaits_the_model = True
        if step.proposal and step.proposal.operation == operation:  # asking again could kill the quote on the card
            return [terms_view(step, operation, step.proposal.offer)]
        try:
            offers = await operations.search(self._turn.work, step, operation)
        except ProviderError as error:
            raise UserError(blame(self._turn.work.deps, step.venue, error.words, step.seller)) from None
        shown = (await clashes.free_first(self._turn.work, step, operation, offers))[: search.MOST_OPTIONS]
        step = step.with_search(calendar=await clashes.check(self._turn.work, step, operation, shown))
        return [terms_view(step, operation, offer) for offer in shown]

    async def blocked(self, step: Step) -> StepView:
        """Refuse a retry while an outcome is unknown, and look again instead."""
        self._turn.work.note(facts.Rejected(step=step.id, reason="a retry was asked for while the outcome was unknown"))
        return await self.status(step.id)

    def _check_operation(self, step: Step, operation: str) -> None:
        if operation not in (possible := operations_for(self._turn.work, step)):
            raise ActionError(
                f"{step.id} is {step.state.public}, so it takes only: {', '.join(possible) or 'nothing'}."
            )
        revises = operations.mutation_at(self._turn.work, step.venue, operation).revises if step.booking else ()
        if revises and (step.request.amendment is None or step.request.questions):
            raise ActionError(f"To {operation} it, call find_{step.domain} with this step and: {' or '.join(revises)}.")
