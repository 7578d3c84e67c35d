"""One message, start to finish. Answers to cards and plain answers are handled here; the rest goes to the agent."""

from contextlib import suppress
from typing import NamedTuple, Protocol
from zoneinfo import ZoneInfo

from pydantic import JsonValue

from sayso.core import emergency
from sayso.core import entries as facts
from sayso.core.confirmation import Consent
from sayso.core.conversation import IDLE_LIMIT, Turn
from sayso.core.entries import Entry
from sayso.core.lifecycle import State
from sayso.core.messages import Command, Confirm, Message, Say
from sayso.core.plans import Step
from sayso.core.proposal import BOOK
from sayso.kit import ProviderError
from sayso.scaffold.agent_api.actions import AgentActions
from sayso.scaffold.deps import Deps
from sayso.scaffold.execution import recovery
from sayso.scaffold.planning import dependents, revisions
from sayso.scaffold.render import replies, secrets
from sayso.scaffold.render.news import Remark
from sayso.scaffold.turns import (
    buttons,
    confirmations,
    shared_location,
    short_answers,
    slash_commands,
    tool_results,
    yes_no,
)
from sayso.scaffold.unit_of_work import OvertakenError, SupersededError, UnitOfWork, UserError
from sayso.store import StoreError, Transaction, UserStore

_MOST_TRIES = 3


class Agent(Protocol):
    async def __call__(self, actions: AgentActions) -> None: ...

    async def carry_on(self, actions: AgentActions) -> None: ...

    async def serve(self, actions: AgentActions, call: facts.ToolCall) -> dict[str, JsonValue]: ...


class _Incoming(NamedTuple):
    entry: Entry
    received: facts.Received | facts.HostCalled
    seen: Message | None
    """The message that was in focus as this arrived. A press names its own, and has none here."""
    turn: Turn


async def handle_inbox(deps: Deps, agent: Agent, store: UserStore) -> None:
    """Handle each waiting message in order. Run one of these at a time for a user; it is safe to run again."""
    with suppress(SupersededError):
        while await _answer_the_next(UnitOfWork(deps, store), agent):
            pass


async def _answer_the_next(work: UnitOfWork, agent: Agent) -> bool:
    """Handle the first message in the inbox, if there is one, and say whether another is waiting."""
    if incoming := await work.edit(_begin):
        work.message, work.turn = incoming.entry.seq, incoming.turn
        await _answer(work, agent, incoming)
    return incoming is not None and work.state.chat.is_busy


def _begin(_: UnitOfWork, tx: Transaction) -> _Incoming | None:
    if not (waiting := tx.unhandled()):
        return None
    entry = waiting[0]
    if not isinstance(received := entry.fact, facts.Received | facts.HostCalled):
        raise StoreError(f"The inbox of {tx.user} points at entry {entry.seq}, which is not a message.")
    if entry.seq <= tx.state.chat.handled:
        raise SupersededError
    tx.state.plans.parse()
    tx.cause, last = entry.seq, tx.state.chat.active_at
    if last and entry.at - last > IDLE_LIMIT:
        tx.append(facts.SessionEnded(reason="idle"))
    tx.append(facts.TurnBegan(message=entry.seq))
    saw = received.saw if isinstance(received, facts.Received) and not received.press else None
    return _Incoming(entry, received, tx.sent(saw) if saw else None, tx.state.chat.turn or Turn(message=entry.seq))


async def _answer(work: UnitOfWork, agent: Agent, incoming: _Incoming) -> None:
    entry, received = incoming.entry, incoming.received
    try:
        await _take_turn(work, agent, incoming)
        await dependents.follow_up(work)
        if work.calls_to_rewrite:
            await tool_results.rewrite(work, agent.carry_on, entry.seq)
        await work.end_turn()
    except StoreError:
        raise
    except Exception as error:
        if not isinstance(error, OvertakenError | ProviderError | UserError):
            work.note_bug(error)
        apology = replies.apology(work.state, None if isinstance(error, OvertakenError) else error)
        apology = replies.refused(str(error)) if isinstance(error, UserError) else apology
        if isinstance(received, facts.HostCalled):
            await work.log(facts.HostAnswered(call=entry.seq, result={"error": apology.text}))
        else:
            await work.say(apology)
        await work.end_turn()


async def _take_turn(work: UnitOfWork, agent: Agent, incoming: _Incoming) -> None:
    entry, received, seen, turn = incoming
    calls = tool_results.open_calls(work)
    work.may_end_with_its_reply = not (calls or turn.answered)  # or else a tool's result may follow, as below
    if turn.answered:  # by a process that then died
        await _finish_interrupted(work, turn)
    elif turn.tries > _MOST_TRIES:
        await work.say(replies.INTERRUPTED_EACH_TIME)
    elif isinstance(received, facts.HostCalled):
        is_a_form, given = isinstance(received, facts.FormSent), received.call.arguments
        typed = [str(it) for name, it in given.items() if name != "step"] if isinstance(given, dict) else []
        actions = AgentActions(work, replies.asked_by(received.host), for_a_host=not is_a_form, typed=typed)
        await actions.answer_host(received.host, await agent.serve(actions, received.call))
    elif received.sent_at and received.is_late(work.now):
        await _warn_of_an_emergency(work, received.text or "")
        late = replies.late(received.sent_at, work.state.chat.local_zone)
        await work.say(secrets.with_reminder_to_delete(late, work.state.chat) if received.withheld else late)
    elif received.withheld:
        await _warn_of_an_emergency(work, received.text or "")
        await slash_commands.run_with_secret(work, entry.seq, received.text or "", received.withheld)
    elif received.unreadable:
        await work.say(replies.unreadable(received.unreadable))
    elif received.pin:
        asked = seen if work.state.chat.is_in_focus(received.saw) else None
        if answer := await work.edit(shared_location.take, received.pin, asked):
            await _obey(work, agent, [answer])
    elif received.form:
        asked = await work.store.sent(received.form.message)
        meant = short_answers.from_a_form(received.form, asked, entry.at) if asked else []
        await (buttons.carry_out(work, meant) if meant else work.say(replies.choice_closed(work.state)))
    elif received.text is None:
        await _on_press(work, agent, entry, received.press or "")
    elif received.direct and slash_commands.is_command(received.text):
        await slash_commands.run(work, received.text)
    else:
        await _on_text(work, agent, entry, received.text, received.saw, seen)
    may_have_been_cut_short = turn.answered and turn.tries <= _MOST_TRIES and work.state.chat.calls
    if (calls - tool_results.open_calls(work) or may_have_been_cut_short) and not work.calls_to_rewrite:
        await tool_results.pass_on(work, agent.carry_on, entry.seq)


async def _warn_of_an_emergency(work: UnitOfWork, text: str) -> None:
    """Give the emergency number if need be. This comes before any model is asked, so it cannot be slow or left out."""
    if emergency.is_described_in(text):
        await work.say(replies.emergency_warning(work.state.chat.country))


async def _finish_interrupted(work: UnitOfWork, turn: Turn) -> None:
    for step in work.state.open_steps():
        if step.attempt and step.attempt.claim.message == turn.message:
            with suppress(OvertakenError):  # the worker that sent it was only slow, and has settled it
                await recovery.resume(work, step)
        elif _was_never_shown(work, step):
            found = step.search.offers or step.search.setback or step.request.questions
            if not (found or step.proposal or step.hand_off or step.deferral):
                await revisions.renew(work, step, BOOK)
            await revisions.bring_back(work, work.step(step.id), Remark.INTERRUPTED.about(step))


def _was_never_shown(work: UnitOfWork, step: Step) -> bool:
    focus = work.state.chat.focus
    can_wait = step.state is State.QUEUED or step.follow_up.unsettled or (step.incidental and not step.proposal)
    return step.unbooked and not can_wait and step.seq > (focus.seq if focus else 0)


async def _on_text(
    work: UnitOfWork, agent: Agent, entry: Entry, text: str, saw: int | None, seen: Message | None
) -> None:
    if await yes_no.handle(work, entry, text, saw, seen):
        return
    await _warn_of_an_emergency(work, text)
    chat = work.state.chat
    now = entry.at.astimezone(ZoneInfo(chat.local_zone))
    meant = short_answers.plain_answer(text, seen, now) if seen and chat.is_in_focus(saw) else []
    if card := yes_no.card_perhaps_agreed_to(text, seen):
        work.may_end_with_its_reply = False
    await _obey(work, agent, meant or [Say(words=text)])
    if card:
        await yes_no.bring_back_after_words(work, card)


async def _on_press(work: UnitOfWork, agent: Agent, entry: Entry, action_id: str) -> None:
    match command := await work.store.pressed(action_id):
        case None:
            work.note(facts.Rejected(step=None, reason="the action id was unknown"))
            await work.say(replies.UNKNOWN_BUTTON)
        case Confirm():
            await confirmations.confirm(work, Consent(work.user, command, entry.seq, entry.at, pressed=True))
        case _:
            await _obey(work, agent, [command])


async def _obey(work: UnitOfWork, agent: Agent, meant: list[Command]) -> None:
    if isinstance(meant[0], Say):
        await agent(AgentActions(work, meant[0].words))
    else:
        await buttons.carry_out(work, meant)
