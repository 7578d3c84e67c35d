"""All that the agent can do. It can put a card in front of the user, and has no way to confirm one."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import Literal

from pydantic import JsonValue

from sayso.core import entries as facts
from sayso.core import offers, step_links
from sayso.core.lifecycle import State
from sayso.core.message_parts import Asked
from sayso.core.messages import Action, Kind, Message, Say, plan_of
from sayso.core.outside import domain_of
from sayso.core.plans import ELSEWHERE, Step
from sayso.core.profile import Memory
from sayso.core.proposal import CANCEL
from sayso.core.request import Given, Goal
from sayso.core.rules import Rule
from sayso.kit import Place, ProviderError
from sayso.reports.agenda import item_as_json, upcoming
from sayso.scaffold import fields
from sayso.scaffold.adapter_calls import operations
from sayso.scaffold.agent_api import bounds, gathering, looks, notes, outside, recall, requests, snapshot
from sayso.scaffold.agent_api.reply import PendingReply
from sayso.scaffold.agent_api.snapshot import OfferView, Snapshot, StepView, operations_for, step_view, terms_view
from sayso.scaffold.execution import elsewhere, hand_offs
from sayso.scaffold.fields import is_oneself
from sayso.scaffold.monitor import checks
from sayso.scaffold.planning import budgets, clashes, ordering, revisions, search, shifts, transitions, whole_trip
from sayso.scaffold.planning.outside import as_request
from sayso.scaffold.planning.profile import edits, listing, memories, rules
from sayso.scaffold.planning.profile.rules import Heard
from sayso.scaffold.planning.revisions import Changes
from sayso.scaffold.render import agenda, gaps, news, overview, profile, replies, steps, trips
from sayso.scaffold.render.news import Remark
from sayso.scaffold.render.providers import blame
from sayso.scaffold.render.text import about
from sayso.scaffold.unit_of_work import ActionError, UnitOfWork, UserError
from sayso.store import Transaction

__all__ = ["ActionError", "AgentActions", "Heard", "UserError", "is_oneself"]

SAME_PLAN = "same"
_MOST_ITEMS = 100
_NOT_WANTED = "the user no longer wanted it"


class AgentActions:
    """What the agent can do in one turn. Its reply builds up here, and is sent by `finish`."""

    def __init__(self, work: UnitOfWork, message: str, *, for_a_host: bool = False, typed: Sequence[str] = ()) -> None:
        self.message = message
        self._writing = None if for_a_host else fields.Writing([message, *typed])
        self._work = work
        self._last_plan: str | None = None
        self._reply = PendingReply()
        self._whole_plan: str | None = None
        """A plan that this turn moves or cancels as a whole."""
        self._edits: str | None = None
        self._shown_to_model = work.state
        self.awaits_the_model = False
        """A tool has returned something that only the model will see, so the turn goes on until it has."""

    @property
    def has_the_floor(self) -> bool:
        """Say whether there is now a card, list, question or answer for the user, which ends the turn."""
        return bool(self._reply.items) or self._reply.answered

    @property
    def has_acted(self) -> bool:
        return self._reply != PendingReply()

    @property
    def user_is_invited(self) -> bool:
        """Say whether the user was let in by the operator, and so is not the operator."""
        return self._work.state.chat.welcome is not None

    async def snapshot(self, *, whole: bool, with_result: bool = False) -> Snapshot:
        """Return the situation. A model gets it cut to a fixed size, but for what concerns outside tools."""
        self._shown_to_model = self._work.state
        seen = await snapshot.snapshot_of(self._work)
        if self._writing:
            # A bare number was a pick from a list, and says nothing of a time or a count.
            lately = (it.text for it in seen.recent if it.by == "user" and not it.text.isdigit())
            self._writing = fields.Writing([self.message, *lately, *(it.intent for it in seen.plans if it.in_focus)])
        seen = seen if whole else bounds.bounded(seen, self.message)
        calls = await outside.calls_made(self._work, in_full=with_result)
        return seen.but(servers=await outside.names(self._work), calls_made=calls)

    def record_answer(self, model: str, text: str, calls: tuple[facts.ToolCall, ...], tokens: tuple[int, int]) -> None:
        state, self.awaits_the_model = self._shown_to_model, False
        answer = facts.ModelAnswered(
            model=model,
            state_seq=state.seq,
            messages=state.chat.recent,
            text=text,
            calls=calls,
            input_tokens=tokens[0],
            output_tokens=tokens[1],
        )
        self._work.note(answer)

    def record(self, fact: facts.ModelFailed | facts.ToolCalled) -> None:
        self._work.note(fact)

    async def announce_basic_mode(self, model_failure: str | None = None) -> None:
        """Tell the user that basic mode is answering: each time that a model fails, or else once a session."""

        def announce(work: UnitOfWork, tx: Transaction) -> None:
            tx.append(facts.SessionChanged(session=tx.state.chat.session.but(knows_basic_mode=True)))
            work.send(tx, replies.basic_mode(model_failure))

        if model_failure or not self._work.state.chat.session.knows_basic_mode:
            await self._work.edit(announce)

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
        work, plan_id = self._work, self._last_plan if plan_id == SAME_PLAN else plan_id
        named = self._open_step(step_id) if step_id else None
        if named and named.domain != domain:
            raise ActionError(f"{named.id} is a {named.domain} step, not a {domain} one.")
        changes = self._taken(domain, named, changes, plan_of(step_id) if step_id else plan_id or self._last_plan)
        if max_price:  # so that a bad one leaves no empty step behind
            budgets.read_sum(work, "max_price", max_price)
        if goal is Goal.LOOK and (plan_id or (named and not looks.is_unseen(named))):
            goal = Goal.LIST  # it is the user's own already
        old = named or requests.asked_before(work, domain, changes, goal or Goal.PROPOSE)
        if old is None or (not step_id and old.id in self._reply.items):  # asked twice in a turn, it is wanted twice
            plan_id = plan_id or next((plan_of(it.tie.step) for it in changes.values() if it.tie), None)
            given, old = await requests.take_quote(work, domain) if from_quote else {}, None
            step = await requests.create(work, domain, self.message, None if goal is Goal.QUOTE else plan_id)
        elif goal is Goal.QUOTE and old.request.goal is not Goal.QUOTE:  # a question must not disturb a plan
            given, step = old.request.given, await requests.create(work, domain, self.message, None)
        elif old.state is State.REPORTED or (old.hand_off and changes.keys() & hand_offs.PARTICULARS):
            return await self._take_particulars(old, changes, show=show)
        elif old.attempt or old.tracking.silence:
            return await self._blocked(old)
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
        step = self._open_step(step_id)
        known = [*dict.fromkeys([*(it.field for it in step.request.questions), *step.request.values])]
        if step.is_a_tool_call:
            raise ActionError(f"{step.id} has no questions. To change its arguments, call use_tool with `step`.")
        if name not in known:
            raise ActionError(f"{step.id} has no field {name[:60]!r}. It has: {', '.join(known) or 'none'}.")
        return await self.find(step.domain, {name: given}, None, step_id=step.id)

    async def _change(self, booked: Step, changes: Changes, max_price: str | None, *, show: bool) -> StepView:
        if not (changes or booked.request.amendment):
            raise ActionError(f"{booked.id} is booked. Give the fields to change, or `query` it.")
        step_id = await ordering.change(self._work, budgets.with_budget(self._work, booked, max_price), changes)
        if max_price and step_id == booked.id:
            self._reply.told.append(Remark.NO_BUDGET_FOR_A_CHANGE.value)
        return await self._report(step_id, show=show)

    def _taken(self, domain: str, step: Step | None, changes: Changes, plan_id: str | None) -> Changes:
        """Date the changes, follow their links and shifts, and record which are the user's own."""
        work = self._work
        declared = work.deps.fields(domain, *((step.picked, *step.search.offers) if step else ()))
        dated = {name: given.but(said_at=work.now) for name, given in changes.items()}
        linked = ordering.with_links(work, domain, dated, plan_id)
        traced = {
            name: fields.traced(declared[name], it, self._writing) for name, it in linked.items() if name in declared
        }
        return shifts.applied(work, domain, step, linked | traced)

    async def _revise(
        self, step: Step, changes: Changes, goal: Goal | None, *, is_new: bool, afresh: bool, show: bool
    ) -> StepView:
        """Take an unbooked step as far as it will go, or queue it behind the steps that it must wait for."""
        self._last_plan = plan_of(step.id) if goal not in (Goal.QUOTE, Goal.LOOK) else self._last_plan
        if step.proposal and step.search.offers and not (show or changes or afresh):
            return await self._report(step.id, show=False)  # a look at the other offers leaves the card open
        if goal is Goal.QUOTE or not requests.must_queue(self._work, step, changes, is_new=is_new):
            await revisions.revise(self._work, step, changes, goal, afresh=afresh)
            return await self._report(step.id, show=show)
        await ordering.enqueue(self._work, step, changes, goal)
        return step_view(self._work, self._work.step(step.id)) if self._reply.items else await self._report(step.id)

    async def _take_particulars(self, step: Step, changes: Changes, *, show: bool) -> StepView:
        if step.hand_off and step.state is not State.REPORTED:
            await hand_offs.keep_particulars(self._work, step, step.hand_off, changes)
            return await self._report(step.id)
        await hand_offs.take_particulars(self._work, step, changes)
        if (latest := self._work.step(step.id)).booking is None:
            return await self._report(step.id, show=show)
        self._reply.answered = True
        return step_view(self._work, latest)

    async def describe_tools(self, name: str) -> dict[str, JsonValue]:
        self.awaits_the_model = True
        return await outside.definitions(self._work, name)

    async def use_tool(
        self, name: str, arguments: Mapping[str, JsonValue], step_id: str | None, plan_id: str | None
    ) -> StepView | dict[str, JsonValue]:
        """Run an outside tool that only reads. Any other becomes a step, and goes only as far as its card."""
        server, tool = await outside.checked(self._work, name, arguments)
        if tool.name in server.read_only:
            self.awaits_the_model = True
            return await outside.read(self._work, name, arguments)
        changes = as_request(tool, arguments)
        return await self.find(domain_of(server.name), changes, Goal.PROPOSE, step_id=step_id, plan_id=plan_id)

    async def propose(self, step_id: str, operation: str, option: int | None) -> StepView:
        step = self._open_step(step_id)
        if step.is_from_elsewhere:
            return self._about_elsewhere(step, to_remove=operation == CANCEL)
        if step.tracking.silence:
            with suppress(ProviderError):  # it may be back
                await checks.refresh(self._work, step)
            step = self._open_step(step_id)
        if step.attempt:
            if operation != step.attempt.claim.proposal.operation:
                self._reply.told.append(Remark.NOT_UNTIL_KNOWN.value)
            return await self._blocked(step)
        if step.is_untracked:
            self._reply.told.append(news.cannot(operation))
            return await self._report(step.id)
        self._check_operation(step, operation)
        if step.hand_off or (self._work.state.must_wait(step, for_its_turn=False) and step.unbooked):
            return await self._report(step.id)
        listed = step.search.offers if step.search.operation == operation else ()
        if option is not None and not 1 <= option <= len(listed):
            raise ActionError(f"{step.id} has no option {option}: it has {len(listed)}.")
        if option and not step.follow_up.shown and offers.is_needlessly_dear(step, listed[option - 1]):
            raise ActionError(f"All in, option {option} is over max_price, and others are not. Clear that to pick it.")
        choice, card = listed[option - 1].key if option else None, step.proposal
        is_the_same = card and card.operation == operation and choice in (None, card.offer.key)
        if not (is_the_same and card and card.expires_at > self._work.now):
            saw_the_list = step.follow_up.shown > 0 and card is None
            await revisions.pick(self._work, step, operation, choice, by_user=saw_the_list)
        return await self._report(step.id)

    async def propose_cheapest(self, step_id: str) -> StepView:
        await revisions.pick_cheapest(self._work, await self._work.any_step(step_id))
        return step_view(self._work, await self._work.any_step(step_id))

    async def status(self, step_id: str) -> StepView:
        step, sent_before, looked = self._open_step(step_id), self._work.messages_sent, True
        if step.is_from_elsewhere:
            return self._about_elsewhere(step)
        try:
            await checks.refresh(self._work, step)
        except ProviderError as error:
            looked = False
            if not step.tracking.silence:
                self._reply.told.append(news.stale(self._work.deps, step, error))
        step = await self._work.any_step(step_id)
        if self._work.messages_sent > sent_before:  # there was news, and the user has just been given it
            self._reply.answered = True
        elif step.booking and not (step.attempt or step.is_untracked):
            self._reply.items.append(steps.status(step, step.booking))
        else:
            if looked and step.attempt and not step.tracking.failures:
                self._reply.told.append(Remark.STILL_NO_NEWS.value)
            self._reply.items.append(step_id)
        return step_view(self._work, step)

    async def preview(self, step_id: str, operation: str) -> list[OfferView]:
        step = self._open_step(step_id)
        self._check_operation(step, operation)
        self.awaits_the_model = True
        if step.proposal and step.proposal.operation == operation:  # asking again could kill the quote on the card
            return [terms_view(step, operation, step.proposal.offer)]
        try:
            offers = await operations.search(self._work, step, operation)
        except ProviderError as error:
            raise UserError(blame(self._work.deps, step.venue, error.words, step.seller)) from None
        shown = (await clashes.free_first(self._work, step, operation, offers))[: search.MOST_OPTIONS]
        step = step.with_search(calendar=await clashes.check(self._work, step, operation, shown))
        return [terms_view(step, operation, offer) for offer in shown]

    async def look(self, what: Literal["plans", "rules", "memory"]) -> None:
        work, chat = self._work, self._work.state.chat
        if what == "plans":
            message = overview.plans_message(work.state, await work.store.plans(overview.latest_plans))
        else:
            message = await listing.of_rules(work) if what == "rules" else profile.memory_message(chat)
        self._reply.items.append(message)

    def show_agenda(self, first: date | None, last: date | None) -> list[dict[str, JsonValue]]:
        """Show what is coming, between two days if they are given, and return it as data."""
        work, items = self._work, upcoming(self._work.state.plans.values(), self._work.now)
        items = [it for it in items if first is None or it.occasion.local_end.date() >= first]
        items = [it for it in items if last is None or it.occasion.local_start.date() <= last]
        self._reply.items.append(agenda.message(items, news.period(first, last)))
        return [item_as_json(snapshot.without_forgotten(work, it)) | {"step": it.step} for it in items[:_MOST_ITEMS]]

    async def spending(self) -> dict[str, list[str]]:
        self.awaits_the_model = True
        return await recall.spending_of(self._work)

    async def fetch(self, what: recall.What, about: str) -> dict[str, JsonValue]:
        self.awaits_the_model = True
        return await recall.recall(self._work, what, about)

    async def propose_rule(self, heard: Heard, replaces: str | None) -> None:
        await self.propose_edit([await rules.write(self._work, heard)], [replaces] if replaces else [])

    async def propose_memory(self, what: memories.What, name: str, given: Given) -> None:
        await self.propose_edit(await memories.write(self._work, what, name, given), [])

    async def propose_edit(self, add: Sequence[Rule | Memory], remove: Sequence[str]) -> None:
        """Propose adding these and removing those ids. All of a turn's edits go on one card."""
        self._edits = await self._work.edit(edits.propose, self.message, self._edits, add, remove)
        await self._report(self._edits)

    async def find_places(self, words: str) -> list[Place]:
        context, self.awaits_the_model = search.context_of(self._work), True
        try:
            return await fields.find_places(words, context.place, context) or []
        except ProviderError as error:
            raise ActionError(f"The geocoder failed: {error.words}.") from None

    async def note_context(
        self, details: Given | None, location: Given | None, named: Mapping[str, Given]
    ) -> list[str]:
        """Keep what is right, and return what is wrong with the rest. The user will be asked about that."""
        noted = await notes.read(self._work, details, location, named, self._writing)
        await self._work.edit(notes.keep, noted)
        self._reply.told += replies.noted(noted.person, noted.location, noted.places)
        self._reply.doubts += noted.problems
        return noted.problems

    async def write_notes(self, plan_id: str, notes: str) -> None:
        requests.check_plan(self._work, plan_id)
        await self._work.log(facts.PlanNoted(plan=plan_id, notes=notes))

    async def track_elsewhere(self, words: Mapping[str, str], step_id: str | None, plan_id: str | None) -> StepView:
        """Put to the user the details of something that they booked themselves, or a correction of those."""
        work, step = self._work, self._open_step(step_id) if step_id else None
        if step and not step.is_from_elsewhere:
            raise ActionError(f"{step.id} is Sayso's own request, so use find_{step.domain} or `query`.")
        details = elsewhere.read(work, step, words, self._writing)
        plan_id = self._last_plan if plan_id == SAME_PLAN else plan_id
        step = step or await requests.create(work, ELSEWHERE.domain, self.message, plan_id)
        await elsewhere.draft(work, step, details)
        self._last_plan = plan_of(step.id)
        return self._about_elsewhere(work.step(step.id))

    def _about_elsewhere(self, step: Step, *, to_remove: bool = False) -> StepView:
        others = (it for it in self._reply.items if isinstance(it, str) or it.step != step.id)
        self._reply.items = [*others, elsewhere.message(step, to_remove=to_remove)]
        return step_view(self._work, step)

    async def shift_plan(self, plan_id: str, words: str) -> None:
        """Ask for every time in a plan to be moved by as much. An unbooked step that follows another is left to."""
        work = self._work
        requests.check_plan(work, plan_id)
        if not (by := step_links.offset_in(words)):
            raise ActionError('shift: give it like "+1d" or "-2h".')
        plan, self._whole_plan = work.state.plans[plan_id], plan_id
        for step in sorted((it for it in work.state.linkable_steps() if it.id in plan.steps), key=plan.place_of):
            if step.unbooked and step.depends_on:
                continue
            is_ours_to_move = not (step.attempt or step.is_untracked or step.is_from_elsewhere)
            if is_ours_to_move and (shown := await whole_trip.shift(work, work.step(step.id), by)):
                await self._report(shown)
            else:
                self._reply.told.append(trips.not_shifted(step))
        self._reply.answered = True

    async def drop(self, step_id: str) -> None:
        if plan := self._work.state.plans.get(step_id):
            self._whole_plan = plan.id
            await self._abandon([step for step in plan.steps.values() if not step.ending])
            return
        step = self._open_step(step_id)
        if step.is_from_elsewhere and not step.awaits_users_word:
            self._about_elsewhere(step, to_remove=True)
            return
        if step.attempt or (step.booking and not (step.proposal or step.request.amendment)):
            raise ActionError(f"{step.id} is or may be booked, so it cannot be dropped. Propose cancelling it instead.")
        answer = await self._work.edit_step(whole_trip.turn_down, step, _NOT_WANTED)
        self._reply.answered = True
        if answer.tracker is None:
            self._reply.told += (answer.body, *answer.warnings)
            return
        self._reply.items.append(answer)
        if change := ordering.next_change(self._work, plan_of(step.id)):
            await revisions.freshen(self._work, change, anew=True)
            self._reply.items.append(change.id)

    async def _abandon(self, parts: Sequence[Step]) -> None:
        """Drop what is not booked. What is booked stands, and gets a card of its own."""
        for step in parts:
            if step.unbooked and (latest := self._work.state.step(step.id)) and not latest.ending:
                said = await self._work.edit_step(transitions.turn_down, step, _NOT_WANTED)
                self._reply.told += [] if step.request.replaces else [said]
                self._reply.answered = True
        ours = [step for step in parts if step.booking and CANCEL in operations_for(self._work, step)]
        for step in ours:
            await self.propose(step.id, CANCEL, None)
        for step in (it for it in parts if not (it.unbooked or it in ours)):
            if ours and not step.attempt:
                self._reply.told.append(Remark.CANCEL_IT_YOURSELF.about(step))
            elif step.is_from_elsewhere:
                self._about_elsewhere(step, to_remove=True)
            else:
                await self._report(step.id)

    async def ask(
        self, questions: Sequence[tuple[str, Sequence[str]]], step_id: str | None, *, topic: str = "", phrase: str = ""
    ) -> None:
        """Ask the user. A question about a step means that its card is not what they want, so that is withdrawn."""
        asked = []
        for question, choices in questions:
            actions = [Action(label=label, command=Say(words=label)) for label in choices]
            asked.append(
                (
                    Asked(name="answer", type="choice" if choices else "text", topic=topic, phrase=phrase),
                    question,
                    actions,
                )
            )
        message = steps.questions(asked)
        if step_id:
            message = about(step := self._open_step(step_id), message)
            await self._work.edit(transitions.void_and_log, step, "the user asked for a change")
        self._reply.items.append(message)

    async def finish(self, prose: str = "", *, problem: str = "") -> None:
        await gathering.gather_changes(self._work, self._reply, self._whole_plan)
        # A reasoner knows nothing of a domain that has no provider. If it did something else, the domain may have been
        # mentioned in passing, so its own words must name it too.
        reply = self._reply
        only_asks = all(isinstance(it, Message) and it.kind is Kind.QUESTION and not it.step for it in reply.items)
        did_nothing = only_asks and not (reply.told or reply.held_back or reply.answered)
        texts = [self.message] if did_nothing else [self.message, prose]
        if lack := gaps.named_in(self._work.deps, texts, to_the_operator=not self.user_is_invited):
            reply.told.append(lack)
        await self._work.edit(self._reply.send, prose, problem)

    async def give_up(self, model_failure: str | None = None) -> None:
        await self.finish(problem=replies.gave_up(model_failure))

    async def answer_host(self, host: str, result: dict[str, JsonValue]) -> None:
        costs = await gathering.gather_changes(self._work, self._reply, self._whole_plan)
        lead = "" if self._writing else replies.sent_by(host)  # a form is the user's own doing
        result = result | await gathering.send_past_the_host(self._work, self._reply, lead, costs)
        await self._work.edit(self._reply.answer_host, lead, result)

    async def _report(self, step_id: str, *, show: bool = True) -> StepView:
        """Add a step to the reply, or hold it back for the model, and return the model's view of it."""
        step = await self._work.any_step(step_id)
        holds_back = not (show or step.request.questions or step.search.setback)
        self.awaits_the_model |= holds_back
        shown = self._reply.held_back if holds_back else self._reply.items
        if step_id not in shown:
            shown.append(step_id)
        return step_view(self._work, step, all_options=not show)

    async def _blocked(self, step: Step) -> StepView:
        """Refuse a retry while an outcome is unknown, and look again instead."""
        self._work.note(facts.Rejected(step=step.id, reason="a retry was asked for while the outcome was unknown"))
        return await self.status(step.id)

    def _open_step(self, step_id: str) -> Step:
        step = self._work.state.step(step_id)
        if step is None or step.ending:
            known = ", ".join(step.id for step in self._work.state.open_steps()) or "none"
            raise ActionError(f"There is no open step {step_id[:40]!r}. Open steps: {known}.")
        return step

    def _check_operation(self, step: Step, operation: str) -> None:
        if operation not in (possible := operations_for(self._work, step)):
            raise ActionError(
                f"{step.id} is {step.state.public}, so it takes only: {', '.join(possible) or 'nothing'}."
            )
        revises = operations.mutation_at(self._work, step.venue, operation).revises if step.booking else ()
        if revises and (step.request.amendment is None or step.request.questions):
            raise ActionError(f"To {operation} it, call find_{step.domain} with this step and: {' or '.join(revises)}.")
