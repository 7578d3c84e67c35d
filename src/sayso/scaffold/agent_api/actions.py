"""All that the agent can do. It can put a card in front of the user, and has no way to confirm one."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import JsonValue

from sayso.core import entries as facts
from sayso.core.conversation import IDLE_LIMIT
from sayso.core.lifecycle import State
from sayso.core.messages import Action, Asked, Kind, Message, Say, plan_of
from sayso.core.plans import Step
from sayso.core.profile import Memory
from sayso.core.proposal import CANCEL
from sayso.core.request import Given, Goal, Session, Source
from sayso.core.rules import Rule
from sayso.kit import Place, ProviderError
from sayso.resolve import places
from sayso.scaffold import fields
from sayso.scaffold.adapter_calls import operations
from sayso.scaffold.agent_api.reply import PendingReply
from sayso.scaffold.agent_api.snapshot import (
    OfferView,
    Snapshot,
    StepView,
    offer_view,
    snapshot_of,
    spending_of,
    step_view,
)
from sayso.scaffold.execution import hand_offs
from sayso.scaffold.monitor import checks
from sayso.scaffold.planning import ordering, revisions, search, transitions
from sayso.scaffold.planning.profile import edits, memories, rules
from sayso.scaffold.planning.profile.rules import Heard
from sayso.scaffold.render import overview, profile, steps
from sayso.scaffold.render.providers import blame
from sayso.scaffold.unit_of_work import ActionError, UnitOfWork

__all__ = ["ActionError", "AgentActions", "Heard"]

MOST_OPEN_PLANS = 50
SAME_PLAN = "same"


class AgentActions:
    """For one turn."""

    def __init__(self, work: UnitOfWork, message: str) -> None:
        self.message = message
        self._work = work
        self._last_plan: str | None = None
        self._reply = PendingReply()
        self._edits: str | None = None
        self._shown_to_model = work.state
        self.awaits_the_model = False
        """A tool has returned something that only the model will see, so the turn goes on until it has."""

    @property
    def has_the_floor(self) -> bool:
        """Whether there is now a card, list, question or answer for the user, which ends the turn."""
        return bool(self._reply.items) or self._reply.answered

    @property
    def has_acted(self) -> bool:
        return self._reply != PendingReply()

    def snapshot(self) -> Snapshot:
        self._shown_to_model = self._work.state
        return snapshot_of(self._work)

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

    def announce_basic_mode(self, reason: str, *, once: bool) -> None:
        with self._work.edit() as tx:
            session = tx.state.chat.session
            if not (once and session.knows_basic_mode):
                tx.append(facts.SessionChanged(session=session.but(knows_basic_mode=True)))
                self._work.send(tx, Message(kind=Kind.NOTICE, body=reason))

    async def find(
        self,
        domain: str,
        changes: Mapping[str, Given],
        goal: Goal | None,
        *,
        step_id: str | None = None,
        plan_id: str | None = None,
        from_quote: bool = False,
        ignore_rules: bool | None = None,
        provider: str | None = None,
        show: bool = True,
    ) -> StepView:
        plan_id = self._last_plan if plan_id == SAME_PLAN else plan_id
        changes = {name: given.but(said_at=self._work.now) for name, given in changes.items()}
        changes = ordering.tied(
            self._work, domain, changes, plan_of(step_id) if step_id else plan_id or self._last_plan
        )
        step = self._open_step(step_id) if step_id else self._same_request(domain, changes, goal or Goal.PROPOSE)
        if step and step.domain != domain:
            raise ActionError(f"{step.id} is a {step.domain} step, not a {domain} one.")
        is_new = step is None
        if step and goal is Goal.QUOTE and step.request.goal is not Goal.QUOTE:  # a question must not disturb a plan
            step = self._new_step(domain, None).with_request(given=step.request.given)
        elif step is None:
            plan_id = plan_id or next((plan_of(it.tie.step) for it in changes.values() if it.tie), None)
            quoted = self._quoted(domain) if from_quote else {}
            step = self._new_step(domain, None if goal is Goal.QUOTE else plan_id).with_request(given=quoted)
        elif step.hand_off and step.state is not State.REPORTED and changes.keys() & hand_offs.PARTICULARS:
            hand_offs.keep_particulars(self._work, step, step.hand_off, changes)
            return self._report(step.id)
        elif not step.unbooked or step.state is State.REPORTED:
            return await self._change(step, changes, show=show)
        self._last_plan = plan_of(step.id) if goal is not Goal.QUOTE else self._last_plan
        afresh = ignore_rules not in (None, step.request.ignore_rules)
        step = step.with_request(ignore_rules=ignore_rules) if afresh else step
        if provider and provider != step.request.provider:
            step, afresh = step.with_request(provider=provider, choice=None), True
        if (
            step.proposal and step.search.offers and not (show or changes or afresh)
        ):  # a look at the rest leaves the card open
            return self._report(step.id, show=False)
        wish = step.with_request(given=fields.merge(step.request.given, changes))
        if goal is not Goal.QUOTE and self._work.state.must_wait(wish, for_its_turn=is_new):
            ordering.enqueue(self._work, step, changes, goal)
            return self._report(step.id) if not self._reply.items else step_view(self._work, self._work.step(step.id))
        await revisions.revise(self._work, step, changes, goal, afresh=afresh)
        return self._report(step.id, show=show)

    async def _change(self, step: Step, changes: Mapping[str, Given], *, show: bool) -> StepView:
        """For a step that is, or may be, booked."""
        if step.state is State.REPORTED:
            await hand_offs.take_particulars(self._work, step, changes)
            if (latest := self._work.step(step.id)).booking:
                self._reply.answered = True
                return step_view(self._work, latest)
        elif step.attempt or step.tracking.silence:
            return await self._blocked(step)
        elif not (changes or step.request.amendment):
            raise ActionError(f"{step.id} is booked. Give the fields to change, or `query` it.")
        elif operation := revisions.operation_for(self._work, step, changes):
            await revisions.amend(self._work, step, operation, changes)
        else:
            return self._report(await ordering.replace(self._work, step, changes), show=show)
        return self._report(step.id, show=show)

    async def propose(self, step_id: str, operation: str, option: int | None) -> StepView:
        step = self._open_step(step_id)
        if step.tracking.silence:
            with suppress(ProviderError):  # it may be back
                await checks.refresh(self._work, step)
            step = self._open_step(step_id)
        if step.attempt:
            if operation != step.attempt.claim.proposal.operation:
                self._reply.told.append("I can't act on it until I know how it stands. Ask me again when I do.")
            return await self._blocked(step)
        if step.tracking.silence or step.purchase.users_word:
            self._reply.told.append(f"I can't {operation[:20]} it from here, so contact the provider.")
            return self._report(step.id)
        self._check_operation(step, operation)
        if step.hand_off or (self._work.state.must_wait(step, for_its_turn=False) and step.unbooked):
            return self._report(step.id)
        offers = step.search.offers if step.search.operation == operation else ()
        if option is not None and not 1 <= option <= len(offers):
            raise ActionError(f"{step.id} has no option {option}: it has {len(offers)}.")
        choice, card = offers[option - 1].key if option else None, step.proposal
        stands = card and card.operation == operation and choice in (None, card.offer.key)
        if not (stands and card and card.expires_at > self._work.now):
            await revisions.pick(self._work, step, operation, choice)
        return self._report(step.id)

    async def propose_cheapest(self, step_id: str) -> StepView:
        await revisions.pick_cheapest(self._work, self._work.any_step(step_id))
        return step_view(self._work, self._work.any_step(step_id))

    async def status(self, step_id: str) -> StepView:
        step, sent_before, looked = self._open_step(step_id), self._work.messages_sent, True
        try:
            await checks.refresh(self._work, step)
        except ProviderError as error:
            cause, looked = blame(self._work.deps, step.venue, error.words, step.seller), False
            if not step.tracking.silence:
                self._reply.told.append(f"I couldn't get a fresh status. {cause} This is the last that I knew.")
        step = self._work.any_step(step_id)
        if self._work.messages_sent > sent_before:  # there was news, and the user has just been given it
            self._reply.answered = True
        elif step.booking and not (step.attempt or step.tracking.silence or step.purchase.users_word):
            self._reply.items.append(steps.status(step, step.booking))
        else:
            if looked and step.attempt and not step.tracking.failures:
                self._reply.told.append("I've just looked again, and there is no news of it.")
            self._reply.items.append(step_id)
        return step_view(self._work, step)

    async def preview(self, step_id: str, operation: str) -> list[OfferView]:
        step = self._open_step(step_id)
        self._check_operation(step, operation)
        self.awaits_the_model = True
        if step.proposal and step.proposal.operation == operation:  # asking again could kill the quote on the card
            return [offer_view(step.proposal.offer)]
        try:
            offers = await operations.search(self._work, step, operation)
        except ProviderError as error:
            raise ActionError(blame(self._work.deps, step.venue, error.words, step.seller)) from None
        return [offer_view(offer) for offer in offers.items[: search.MOST_OPTIONS]]

    def look(self, what: Literal["plans", "rules", "memory"]) -> None:
        work, chat = self._work, self._work.state.chat
        if what == "plans":
            self._reply.items.append(overview.plans_message(work.state, work.deps.store.plans(work.user)))
        else:
            self._reply.items.append(
                profile.rules_message(chat, work.now) if what == "rules" else profile.memory_message(chat)
            )

    def spending(self) -> dict[str, list[str]]:
        self.awaits_the_model = True
        return spending_of(self._work)

    async def propose_rule(self, heard: Heard, replaces: str | None) -> None:
        self._propose_edit([await rules.write(self._work, heard)], [replaces] if replaces else [])

    async def propose_memory(self, what: memories.What, name: str, words: str) -> None:
        self._propose_edit(await memories.write(self._work, what, name, words), [])

    def propose_removal(self, ids: Sequence[str]) -> None:
        self._propose_edit([], ids)

    def _propose_edit(self, add: Sequence[Rule | Memory], remove: Sequence[str]) -> None:
        """All of a turn's edits go on one card."""
        self._edits = edits.propose(self._work, self.message, self._edits, add, remove)
        self._report(self._edits)

    async def find_places(self, words: str) -> list[Place]:
        context, self.awaits_the_model = search.context_of(self._work), True
        try:
            return await fields.find_places(words, context.place, context) or []
        except ProviderError as error:
            raise ActionError(f"The geocoder failed: {error.words}.") from None

    async def note_context(self, details: str | None, location: str | None, named: Mapping[str, str]) -> None:
        noted = Session(
            person=memories.person_from(self._work, details, self._work.state.chat.session.person) if details else None,
            location=await memories.place_from(self._work, location) if location else None,
            places={
                places.nickname_key(name): await memories.place_from(self._work, words) for name, words in named.items()
            },
        )
        with self._work.edit() as tx:
            old = tx.state.chat.session
            new = old.but(person=noted.person or old.person, location=noted.location or old.location)
            tx.append(facts.SessionChanged(session=new.but(places=old.places | noted.places)))
        known = {
            "you are": noted.person,
            "you are at": noted.location,
            **{f"{n} is": p for n, p in noted.places.items()},
        }
        self._reply.told += (f"For this session, {what} {value}." for what, value in known.items() if value)

    def write_notes(self, plan_id: str, notes: str) -> None:
        self._check_plan(plan_id)
        self._work.log(facts.PlanNoted(plan=plan_id, notes=notes))

    async def drop(self, step_id: str) -> None:
        if plan := self._work.state.plans.get(step_id):
            await self._abandon([step for step in plan.steps.values() if not step.ending])
            return
        step = self._open_step(step_id)
        if step.attempt or (step.booking and not (step.proposal or step.request.amendment)):
            raise ActionError(f"{step.id} is or may be booked, so it cannot be dropped. Propose cancelling it instead.")
        with self._work.edit_step(step) as tx:
            self._reply.told.append(transitions.turn_down(tx, step, "the user no longer wanted it"))
        self._reply.answered = True

    async def _abandon(self, parts: Sequence[Step]) -> None:
        """What is not booked is dropped. What is booked stands, and gets a card of its own."""
        for step in parts:
            if step.unbooked:
                await self.drop(step.id)
        for step in parts:
            if step.booking and CANCEL in step_view(self._work, step).operations:
                await self.propose(step.id, CANCEL, None)
            elif not step.unbooked:
                self._report(step.id)

    def ask(self, questions: Sequence[tuple[str, Sequence[str]]], step_id: str | None) -> None:
        """A question about a step means that its card is not what the user wants, so that is withdrawn."""
        message = steps.questions(
            (
                Asked(name="answer", type="choice" if choices else "text"),
                question,
                (Action(label=label, command=Say(words=label)) for label in choices),
            )
            for question, choices in questions
        )
        if step_id:
            step = self._open_step(step_id)
            with self._work.edit() as tx:
                transitions.void(tx, step.id, "the user asked for a change")
            message = steps.about(step, message)
        self._reply.items.append(message)

    def finish(self, prose: str = "", *, problem: str = "") -> None:
        self._reply.send(self._work, prose, problem)

    def answer_host(self, host: str, result: dict[str, JsonValue]) -> None:
        self._reply.answer_host(self._work, host, result)

    def _report(self, step_id: str, *, show: bool = True) -> StepView:
        step = self._work.any_step(step_id)
        holds_back = not (show or step.request.questions or step.search.setback)
        self.awaits_the_model |= holds_back
        shown = self._reply.held_back if holds_back else self._reply.items
        if step_id not in shown:
            shown.append(step_id)
        return step_view(self._work, step, all_options=not show)

    async def _blocked(self, step: Step) -> StepView:
        """No retry while an outcome is unknown. Looking again is what we can do instead."""
        self._work.note(facts.Rejected(step=step.id, reason="a retry was asked for while the outcome was unknown"))
        return await self.status(step.id)

    def _open_step(self, step_id: str) -> Step:
        step = self._work.state.step(step_id)
        if step is None or step.ending:
            known = ", ".join(step.id for step in self._work.state.open_steps()) or "none"
            raise ActionError(f"There is no open step {step_id[:40]!r}. Open steps: {known}.")
        return step

    def _same_request(self, domain: str, changes: Mapping[str, Given], goal: Goal) -> Step | None:
        """An unbooked step made from these very words, so that asking twice does not leave two cards."""
        said = {name: given.words.casefold() for name, given in changes.items() if given.words}
        for step in self._work.state.open_steps():
            before = {
                name: g.words.casefold()
                for name, g in step.request.given.items()
                if g.words and g.source is not Source.DEFAULT
            }
            if (
                (step.domain, step.request.goal, before) == (domain, goal, said)
                and step.unbooked
                and self._is_just_now(step)
            ):
                return step if step.id not in self._reply.items else None
        return None

    def _is_just_now(self, step: Step) -> bool:
        """The same words mean something else on another day."""
        now, zone = self._work.now, ZoneInfo(self._work.state.chat.local_zone)
        return now - step.moved_at < IDLE_LIMIT and now.astimezone(zone).date() == step.moved_at.astimezone(zone).date()

    def _new_step(self, domain: str, plan_id: str | None) -> Step:
        if plan_id:
            self._check_plan(plan_id)
        if sum(1 for _ in self._work.state.open_steps()) >= MOST_OPEN_PLANS:
            raise ActionError(f"You have {MOST_OPEN_PLANS} open plans, which is the limit: drop one, or use /new.")
        with self._work.edit() as tx:
            step_id = transitions.add(self._work, tx, domain, self.message, plan_id)
        return self._work.step(step_id)

    def _quoted(self, domain: str) -> dict[str, Given]:
        inquiry = self._work.state.chat.session.inquiry
        if inquiry is None or inquiry.domain != domain:
            raise ActionError(f"There is no {domain} quote to start from.")
        self._work.log(facts.SessionChanged(session=self._work.state.chat.session.but(inquiry=None)))
        return inquiry.given

    def _check_plan(self, plan_id: str) -> None:
        if not any(step.id.startswith(f"{plan_id}.") for step in self._work.state.open_steps()):
            raise ActionError(f"There is no open plan {plan_id[:40]!r}.")

    def _check_operation(self, step: Step, operation: str) -> None:
        possible = step_view(self._work, step).operations
        if operation not in possible:
            raise ActionError(
                f"{step.id} is {step.state.public}, so it takes only: {', '.join(possible) or 'nothing'}."
            )
        revises = operations.mutation_at(self._work, step.venue, operation).revises if step.booking else ()
        if revises and (step.request.amendment is None or step.request.questions):
            raise ActionError(f"To {operation} it, call find_{step.domain} with this step and: {' or '.join(revises)}.")
