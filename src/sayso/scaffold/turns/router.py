"""One message, start to finish. Answers to cards and plain answers are handled here; the rest goes to the agent."""

from contextlib import suppress
from typing import Protocol
from zoneinfo import ZoneInfo

from pydantic import JsonValue

from sayso.core import emergency
from sayso.core import entries as facts
from sayso.core.confirmation import Consent
from sayso.core.conversation import IDLE_LIMIT, Turn
from sayso.core.entries import Entry
from sayso.core.lifecycle import State
from sayso.core.messages import Command, Confirm, Kind, Message, Say
from sayso.core.proposal import BOOK
from sayso.kit import ProviderError, describe_time
from sayso.scaffold.agent_api.actions import AgentActions
from sayso.scaffold.deps import Deps
from sayso.scaffold.execution import gate, recovery
from sayso.scaffold.planning import dependents, present, revisions
from sayso.scaffold.render import steps
from sayso.scaffold.turns import buttons, shared_location, short_answers, slash_commands, yes_no
from sayso.scaffold.unit_of_work import OvertakenError, SupersededError, UnitOfWork
from sayso.store import StoreError

_MOST_TRIES = 3


class Agent(Protocol):
    async def __call__(self, actions: AgentActions) -> None: ...

    async def serve(self, actions: AgentActions, call: facts.ToolCall) -> dict[str, JsonValue]: ...


async def handle_inbox(deps: Deps, agent: Agent, user: str) -> None:
    """Handle each waiting message in order. Run one of these at a time for a user; it is safe to run again."""
    while waiting := deps.store.unhandled(user):
        entry = waiting[0]
        if not isinstance(entry.fact, facts.Received | facts.HostCalled):
            raise StoreError(f"The inbox of {user} points at entry {entry.seq}, which is not a message.")
        work = UnitOfWork(deps, user, cause=entry.seq, message=entry.seq)
        try:
            await _answer(work, agent, entry, entry.fact)
        except SupersededError:
            return


async def _answer(work: UnitOfWork, agent: Agent, entry: Entry, received: facts.Received | facts.HostCalled) -> None:
    try:
        await _take_turn(work, agent, entry, received)
        await dependents.follow_up(work)
        work.log(facts.TurnEnded(message=entry.seq))
    except StoreError:
        raise
    except Exception as error:
        apology = _apology(work, error)
        if isinstance(received, facts.HostCalled):
            work.log(facts.HostAnswered(call=entry.seq, result={"error": apology}))
        else:
            work.say(Message(kind=Kind.ERROR, body=apology))
        work.log(facts.TurnEnded(message=entry.seq))


async def _take_turn(work: UnitOfWork, agent: Agent, entry: Entry, received: facts.Received | facts.HostCalled) -> None:
    turn = work.turn = _begin(work, entry)
    if turn.answered:  # by a process that then died
        await _finish_interrupted(work, turn)
    elif turn.tries > _MOST_TRIES:
        work.say(
            Message(kind=Kind.ERROR, body="I was interrupted each time I tried your last message, so I've left it.")
        )
    elif isinstance(received, facts.HostCalled):
        actions = AgentActions(work, f"Asked by {received.host}")
        actions.answer_host(received.host, await agent.serve(actions, received.call))
    elif received.sent_at and received.is_late(work.now):
        sent = describe_time(received.sent_at, work.state.chat.local_zone)
        _warn_of_an_emergency(work, received.text or "")
        work.say(
            Message(
                kind=Kind.NOTICE,
                body=f"Your message of {sent} has only just reached me, so I did nothing. Send it again if need be.",
            )
        )
    elif received.unreadable:
        work.say(
            Message(
                kind=Kind.NOTICE,
                body=f"I can't act on {received.unreadable}. Type a new message, share a location, or press a button.",
            )
        )
    elif received.pin:
        asked = work.sent(received.saw) if work.state.chat.is_in_focus(received.saw) else None
        if answer := shared_location.take(work, received.pin, asked):
            await _obey(work, agent, [answer])
    elif received.text is None:
        await _on_press(work, agent, entry, received.press or "")
    elif received.direct and slash_commands.is_command(received.text):
        await slash_commands.run(work, received.text)
    else:
        await _on_text(work, agent, entry, received.text, received.saw)


def _begin(work: UnitOfWork, entry: Entry) -> Turn:
    with work.edit() as tx:
        if entry.seq <= tx.state.chat.handled:
            raise SupersededError
        last = tx.state.chat.active_at
        if last and entry.at - last > IDLE_LIMIT:
            tx.append(facts.SessionEnded(reason="idle"))
        tx.append(facts.TurnBegan(message=entry.seq))
        return tx.state.chat.turn or Turn(message=entry.seq)


def _warn_of_an_emergency(work: UnitOfWork, text: str) -> None:
    """Before any model is asked, so that it cannot be slow, or left out."""
    location = work.state.chat.session.location
    if warning := emergency.warning_for(text, location.country if location else None):
        work.say(Message(kind=Kind.NOTICE, body=warning))


async def _finish_interrupted(work: UnitOfWork, turn: Turn) -> None:
    for step in work.state.open_steps():
        if step.attempt and step.attempt.claim.message == turn.message:
            with suppress(OvertakenError):  # the worker that sent it was only slow, and has settled it
                await recovery.resume(work, step)
        elif (
            step.seq > (work.state.chat.focus.seq if work.state.chat.focus else 0)
            and step.unbooked
            and not (step.state is State.QUEUED or step.follow_up.unsettled or (step.incidental and not step.proposal))
        ):
            if not (
                step.proposal
                or step.search.offers
                or step.request.questions
                or step.search.setback
                or step.hand_off
                or step.deferral
            ):
                await revisions.renew(work, step, BOOK)
            await present.show_again(work, work.step(step.id), f"I was interrupted. Your {step.label} is not booked.")


async def _on_text(work: UnitOfWork, agent: Agent, entry: Entry, text: str, saw: int | None) -> None:
    seen = work.sent(saw)
    if await yes_no.handle(work, entry, text, saw, seen):
        return
    _warn_of_an_emergency(work, text)
    chat = work.state.chat
    now = entry.at.astimezone(ZoneInfo(chat.local_zone))
    meant = short_answers.plain_answer(text, seen, now) if seen and chat.is_in_focus(saw) else []
    await _obey(work, agent, meant or [Say(words=text)])


async def _on_press(work: UnitOfWork, agent: Agent, entry: Entry, action_id: str) -> None:
    match command := work.pressed(action_id):
        case None:
            work.note(facts.Rejected(step=None, reason="the action id was unknown"))
            work.say(Message(kind=Kind.ERROR, body="I don't recognise that button, so I did nothing."))
        case Confirm():
            await gate.confirm(work, Consent(work.user, command, entry.seq, entry.at, pressed=True))
        case _:
            await _obey(work, agent, [command])


async def _obey(work: UnitOfWork, agent: Agent, meant: list[Command]) -> None:
    if isinstance(meant[0], Say):
        await agent(AgentActions(work, meant[0].words))
    else:
        await buttons.carry_out(work, meant)


def _apology(work: UnitOfWork, error: Exception) -> str:
    if isinstance(error, OvertakenError):
        cause = "That changed while I was working on it."
    elif isinstance(error, ProviderError):
        cause = f"I can't do that: {error.words}."
    else:
        work.note_bug(error)
        cause = f"Something went wrong on my side ({type(error).__name__}), and it's in the log."
    return f"{cause} {steps.status_line(work.state)}"
