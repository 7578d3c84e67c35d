"""All that the agent can do. It can put a card in front of the user, and has no way to confirm one."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import partial
from typing import Literal

from pydantic import JsonValue

from sayso.core import entries as facts
from sayso.core.message_parts import Asked
from sayso.core.messages import Action, Kind, Message, Say
from sayso.core.profile import Memory
from sayso.core.request import Given
from sayso.core.rules import Rule
from sayso.kit import Place, ProviderError
from sayso.reports.agenda import item_as_json, upcoming
from sayso.reports.standing_requests import Days
from sayso.scaffold import fields
from sayso.scaffold.agent_api import bounds, gathering, notes, outside, recall, snapshot
from sayso.scaffold.agent_api.plan_actions import PlanActions
from sayso.scaffold.agent_api.reply import PendingReply
from sayso.scaffold.agent_api.request_actions import RequestActions
from sayso.scaffold.agent_api.snapshot import Snapshot
from sayso.scaffold.agent_api.standing_actions import StandingActions
from sayso.scaffold.agent_api.step_actions import StepActions
from sayso.scaffold.agent_api.turn import AgentTurn
from sayso.scaffold.fields import is_oneself
from sayso.scaffold.planning import search, transitions
from sayso.scaffold.planning.profile import edits, listing, memories, rules
from sayso.scaffold.planning.profile.rules import Heard
from sayso.scaffold.render import agenda, gaps, news, overview, profile, replies
from sayso.scaffold.render.standing import news as standing_news
from sayso.scaffold.render.text import about, questions
from sayso.scaffold.unit_of_work import ActionError, UnitOfWork, UserError
from sayso.store import Transaction

__all__ = ["ActionError", "AgentActions", "Heard", "UserError", "is_oneself"]

_MOST_ITEMS = 100


class AgentActions:
    """What the agent can do in one turn. Its reply builds up as it does, and is sent by `finish`."""

    def __init__(
        self, work: UnitOfWork, message: str, *, for_a_host: bool = False, typed: Sequence[str] = (), unsent: str = ""
    ) -> None:
        self._turn = AgentTurn(work, message, None if for_a_host else fields.Writing([message, *typed]))
        self.message = message
        self.unsent = unsent
        """The outside writes that the model is to draft again in this turn."""
        self.steps = StepActions(self._turn)
        self.requests = RequestActions(self._turn, self.steps)
        self.plans = PlanActions(self._turn, self.steps)
        self.standing = StandingActions(self._turn)
        self._edits: str | None = None
        self._shown_to_model = work.state

    @property
    def awaits_the_model(self) -> bool:
        return self._turn.awaits_the_model

    @property
    def has_the_floor(self) -> bool:
        """Say whether there is now a card, list, question or answer for the user, which ends the turn."""
        return bool(self._turn.reply.items) or self._turn.reply.answered

    @property
    def has_acted(self) -> bool:
        return self._turn.reply != PendingReply()

    @property
    def user_is_invited(self) -> bool:
        """Say whether the user was let in by the operator, and so is not the operator."""
        return self._turn.work.state.chat.welcome is not None

    async def snapshot(self, *, whole: bool) -> Snapshot:
        """Return the situation. A model gets it cut to a fixed size, but for what concerns outside tools."""
        self._shown_to_model = self._turn.work.state
        seen = await snapshot.snapshot_of(self._turn.work)
        if self._turn.writing:
            # A bare number was a pick from a list, and says nothing of a time or a count.
            lately = (it.text for it in seen.recent if it.by == "user" and not it.text.isdigit())
            self._turn.writing = fields.Writing(
                [self._turn.message, *lately, *(it.intent for it in seen.plans if it.in_focus)]
            )
        seen = seen if whole else bounds.bounded(seen, self._turn.message)
        calls = await outside.calls_made(self._turn.work, whole=whole)
        seen = seen.but(servers=await outside.names(self._turn.work), calls_made=calls)
        return snapshot.without_forgotten(self._turn.work, seen) if calls else seen

    def record_answer(self, model: str, text: str, calls: tuple[facts.ToolCall, ...], tokens: tuple[int, int]) -> None:
        state, self._turn.awaits_the_model = self._shown_to_model, False
        answer = facts.ModelAnswered(
            model=model,
            state_seq=state.seq,
            messages=state.chat.recent,
            text=text,
            calls=calls,
            input_tokens=tokens[0],
            output_tokens=tokens[1],
        )
        self._turn.work.note(answer)

    def record(self, fact: facts.ModelFailed | facts.ToolCalled) -> None:
        self._turn.work.note(fact)

    async def announce_basic_mode(self, model_failure: str | None = None) -> None:
        """Tell the user that basic mode is answering: each time that a model fails, or else once a session."""

        def announce(work: UnitOfWork, tx: Transaction) -> None:
            tx.append(facts.SessionChanged(session=tx.state.chat.session.but(knows_basic_mode=True)))
            work.send(tx, replies.basic_mode(model_failure))

        if model_failure or not self._turn.work.state.chat.session.knows_basic_mode:
            await self._turn.work.edit(announce)

    async def describe_tools(self, name: str) -> dict[str, JsonValue]:
        self._turn.awaits_the_model = True
        return await outside.definitions(self._turn.work, name)

    async def look(self, what: Literal["plans", "rules", "memory", "standing"]) -> None:
        work, chat = self._turn.work, self._turn.work.state.chat
        if what == "plans":
            message = overview.plans_message(work.state, await work.store.plans(overview.latest_plans))
        elif what == "standing":
            message = standing_news.listing(work.state)
        else:
            message = await listing.of_rules(work) if what == "rules" else profile.memory_message(chat)
        self._turn.reply.items.append(message)

    def show_agenda(self, first: date | None, last: date | None) -> list[dict[str, JsonValue]]:
        """Show what is coming, between two days if they are given, and return it as data."""
        work = self._turn.work
        items = upcoming(work.state, work.now, Days(first, last) if first or last else None)
        self._turn.reply.items.append(agenda.message(items, news.period(first, last)))
        return [item_as_json(snapshot.without_forgotten(work, it)) | {"step": it.step} for it in items[:_MOST_ITEMS]]

    async def spending(self) -> dict[str, list[str]]:
        self._turn.awaits_the_model = True
        return await recall.spending_of(self._turn.work)

    async def fetch(self, what: recall.What, about: str) -> dict[str, JsonValue]:
        self._turn.awaits_the_model = True
        return await recall.recall(self._turn.work, what, about)

    async def propose_rule(self, heard: Heard, replaces: str | None) -> None:
        await self.propose_edit([await rules.write(self._turn.work, heard)], [replaces] if replaces else [])

    async def propose_memory(self, what: memories.What, name: str, given: Given) -> None:
        await self.propose_edit(await memories.write(self._turn.work, what, name, given), [])

    async def propose_edit(self, add: Sequence[Rule | Memory], remove: Sequence[str]) -> None:
        """Propose adding these and removing those ids. All of a turn's edits go on one card."""
        self._edits = await self._turn.work.edit(edits.propose, self._turn.message, self._edits, add, remove)
        await self._turn.report(self._edits)

    async def find_places(self, words: str) -> list[Place]:
        context, self._turn.awaits_the_model = search.context_of(self._turn.work), True
        try:
            return await fields.find_places(words, context.place, context) or []
        except ProviderError as error:
            raise ActionError(f"The geocoder failed: {error.words}.") from None

    async def note_context(
        self, details: Given | None, location: Given | None, named: Mapping[str, Given]
    ) -> list[str]:
        """Keep what is right, and return what is wrong with the rest. The user will be asked about that."""
        noted = await notes.read(self._turn.work, details, location, named, self._turn.writing)
        await self._turn.work.edit(notes.keep, noted)
        self._turn.reply.told += replies.noted(noted.person, noted.location, noted.places)
        self._turn.reply.doubts += noted.problems
        return noted.problems

    async def ask(
        self, to_ask: Sequence[tuple[str, Sequence[str]]], step_id: str | None, *, topic: str = "", phrase: str = ""
    ) -> None:
        """Ask the user. A question about a step means that its card is not what they want, so that is withdrawn."""
        asked = []
        for question, choices in to_ask:
            actions = [Action(label=label, command=Say(words=label)) for label in choices]
            field = Asked(name="answer", type="choice" if choices else "text", topic=topic, phrase=phrase)
            asked.append((field, question, actions))
        message = questions(asked)
        if step_id:
            message = about(step := self._turn.open_step(step_id), message)
            await self._turn.work.edit(transitions.void_and_log, step, "the user asked for a change")
        self._turn.reply.items.append(message)

    def say_unserved(self, domains: Sequence[str]) -> None:
        if lack := gaps.no_provider(self._turn.work.deps, domains, to_the_operator=not self.user_is_invited):
            self._turn.reply.told.append(lack)

    async def finish(self, prose: str = "", *, problem: str = "") -> None:
        await gathering.gather_changes(self._turn.work, self._turn.reply, self._turn.whole_plan)
        # A model knows nothing of a domain that has no provider. If it did something else, the domain may have been
        # mentioned in passing, so its own words must name it too.
        reply = self._turn.reply
        only_asks = all(isinstance(it, Message) and it.kind is Kind.QUESTION and not it.step for it in reply.items)
        did_nothing = only_asks and not (reply.told or reply.held_back or reply.answered)
        texts = [self._turn.message] if did_nothing else [self._turn.message, prose]
        if lack := gaps.named_in(self._turn.work.deps, texts, to_the_operator=not self.user_is_invited):
            reply.told.append(lack)
        await self._turn.work.reply(partial(reply.send, prose=prose, problem=problem))

    async def give_up(self, model_failure: str | None = None) -> None:
        await self.finish(problem=replies.gave_up(model_failure))

    async def answer_host(self, host: str, result: dict[str, JsonValue]) -> None:
        costs = await gathering.gather_changes(self._turn.work, self._turn.reply, self._turn.whole_plan)
        lead = "" if self._turn.writing else replies.sent_by(host)  # a form is the user's own doing
        result = result | await self._turn.reply.send_past_the_host(self._turn.work, lead, costs)
        await self._turn.work.edit(self._turn.reply.answer_host, lead, result)
