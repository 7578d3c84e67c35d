"""The reply to an agent's turn. It is held until the turn ends, so that prose comes before any card."""

from collections.abc import Container
from dataclasses import dataclass, field
from functools import partial

from pydantic import JsonValue

from sayso.core.entries import HostAnswered
from sayso.core.message_parts import ANY_ANSWER
from sayso.core.messages import Kind, Message, Settle
from sayso.core.request import Goal
from sayso.core.state import UserState
from sayso.scaffold.agent_api import looks
from sayso.scaffold.planning import present
from sayso.scaffold.render import steps, tracker
from sayso.scaffold.render.text import lines, questions
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Transaction

_LONGEST_PROSE = 4000

Item = str | Message
"""A step's id, to be drawn as it then stands, or a finished message."""


@dataclass
class PendingReply:
    told: list[str] = field(default_factory=list)
    """The scaffold's own lines about what the tools did."""
    doubts: list[str] = field(default_factory=list)
    """What could not be kept. It is asked about, unless something else needs an answer."""
    items: list[Item] = field(default_factory=list)
    held_back: list[Item] = field(default_factory=list)
    """Steps whose options went to the model. They are shown if it then says nothing."""
    answered: bool = False
    """The user has their answer although there is no item."""

    def send(self, work: UnitOfWork, tx: Transaction, prose: str, problem: str) -> None:
        prose = prose.strip()[:_LONGEST_PROSE]
        items = _in_order(tx.state, self.items if self.items or prose else self.held_back)
        looks.clear(tx, (*self.items, *items))
        told = self.told
        if self.doubts and any(_needs_reply(tx.state, item) for item in items):
            told = [*told, *self.doubts]
        elif self.doubts:
            items.append(questions((ANY_ANSWER, doubt, ()) for doubt in self.doubts))
        # A model may say anything, so what is so is stated beneath it. Basic mode's words are our own.
        is_ours = work.reasoner == "basic" and tx.state.chat.session.knows_basic_mode
        drawn = {item for item in items if isinstance(item, str)}
        beneath = partial(tracker.with_what_is_new, state=tx.state, drawn=drawn)
        stated = (lambda it: it) if is_ours and not problem else beneath
        asks = any(isinstance(item, Message) and item.kind is Kind.QUESTION for item in items)
        if body := lines(*dict.fromkeys(told), prose, problem):
            # A model may ask in prose. Its reply must then go back to it, and not be taken for a yes to nothing.
            fields = (ANY_ANSWER,) if prose.endswith("?") else ()
            said = Message(kind=Kind.ERROR if problem else Kind.TEXT, body=body, fields=fields)
            work.send(tx, stated(said) if (prose or problem) and not asks else said)
        for item in items:
            if isinstance(item, Message):
                work.send(tx, stated(item) if item.kind is Kind.QUESTION and not item.rows else item)
            else:
                present.show(work, tx, item)

    async def send_past_the_host(self, work: UnitOfWork, lead: str, costs: Container[Message]) -> dict[str, JsonValue]:
        """Send the user these costs, and whatever only their word can settle. Returns more for the host's result."""
        result: dict[str, JsonValue] = {}
        for message in [item for item in self.items if isinstance(item, Message)]:
            needs_their_word = any(isinstance(action.command, Settle) for action in message.actions)
            if needs_their_word or message in costs:
                await work.edit(UnitOfWork.send, message.but(body=lead), prompted=False)
            if needs_their_word:
                self.items.remove(message)
                result["awaiting_user_on"] = work.state.chat.channel
        return result

    def answer_host(self, work: UnitOfWork, tx: Transaction, lead: str, result: dict[str, JsonValue]) -> None:
        """Send what only the user may answer to their own channel. The rest is for the host to put to them."""
        said = [*self.told, *self.doubts, *(item.text for item in self.items if isinstance(item, Message))]
        for step in filter(None, (tx.state.step(item) for item in self.items if isinstance(item, str))):
            message = None if step.ending else steps.draw(work.deps, tx.state, step)
            if message and message.needs_the_user:
                present.show(work, tx, step.id, lead, prompted=False)
                result = result | {"awaiting_user_on": tx.state.chat.channel}
            elif step.request.goal is Goal.QUOTE and step.search.offers:
                present.close_quote(tx, step)
                result = {name: part for name, part in result.items() if name not in ("id", "state", "operations")}
        looks.clear(tx, (), keep=looks.MOST_FOR_A_HOST)
        told = tx.state.chat.profile.without_forgotten(lines(*said))
        tx.append(HostAnswered(call=work.message or 0, result=result | ({"says": told} if told else {})))


def _in_order(state: UserState, items: list[Item]) -> list[Item]:
    """Put answers first, then the one thing that needs a reply. Others that need one are named on it."""
    still_open = {step.id for step in state.open_steps()}
    items = [item for item in items if isinstance(item, Message) or item in still_open]
    asking = [item for item in items if _needs_reply(state, item)]
    # A rule goes before a booking that it may bear on.
    edits = [step.id for step in state.open_steps() if step.id in asking and step.request.goal is Goal.EDIT]
    return [item for item in items if item not in asking] + [*edits, *asking][:1]


def _needs_reply(state: UserState, item: Item) -> bool:
    if isinstance(item, Message):
        return item.asks
    if (step := state.step(item)) is None:
        return False
    has_options = step.search.offers and step.request.goal is not Goal.QUOTE
    return bool(step.proposal or step.request.questions or step.hand_off or has_options)
