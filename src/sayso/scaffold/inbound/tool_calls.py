"""Tool calls from outside the agent, such as another assistant's. They wait in the inbox, as messages do."""

from collections.abc import Callable
from contextlib import suppress

from pydantic import JsonValue

from sayso.core import entries as facts
from sayso.core.conversation import MOST_A_MINUTE
from sayso.core.outside import USE_TOOL
from sayso.core.redaction import without_card_numbers, without_secrets
from sayso.scaffold.deps import Deps
from sayso.scaffold.inbound.inbox import BadMessageError, FloodError, refuse_the_disabled
from sayso.scaffold.planning import present
from sayso.scaffold.render import replies
from sayso.scaffold.unit_of_work import OvertakenError, UnitOfWork
from sayso.store import Transaction, UserStore

_MOST_FOR_A_HOST = MOST_A_MINUTE - 10  # the rest is kept for the user, who must be able to answer a card


async def call_tool(store: UserStore, called: facts.HostCalled) -> dict[str, JsonValue]:
    """Run a tool as one of the user's turns, for a reasoner other than ours. Cards go to the user's own channel."""
    seq = read = await store.edit(lambda tx: _put_in_the_inbox(tx, called))
    with store.changes() as changed:
        while True:
            for entry in await store.log(after=read):
                read = entry.seq
                if isinstance(entry.fact, facts.HostAnswered) and entry.fact.call == seq:
                    return entry.fact.result
                if entry.fact == facts.TurnEnded(message=seq):
                    return {"error": replies.TOOL_CALL_INTERRUPTED}
            await changed()


async def bring_up(deps: Deps, store: UserStore, step_id: str) -> None:
    """Send the user a step that a call has left without a card: its list, its questions or its setback."""
    with suppress(OvertakenError):  # it has ended since
        await present.volunteer(UnitOfWork(deps, store), step_id)


def _put_in_the_inbox(tx: Transaction, called: facts.HostCalled) -> int:
    refuse_the_disabled(tx.state.chat)
    if len(tx.state.chat.arrivals_before(tx.now)) >= _MOST_FOR_A_HOST:
        raise FloodError(f"That's more than {_MOST_FOR_A_HOST} calls and messages in a minute.")
    arguments = called.call.arguments
    if called.call.name != USE_TOOL:
        arguments = _redacted(arguments, without_secrets)
    elif _redacted(arguments, without_card_numbers) != arguments:  # these are passed on, so they are never altered
        raise BadMessageError("The arguments hold what looks like a card number, which Sayso never takes.")
    return tx.append(called.but(call=called.call.but(arguments=arguments))).seq


def _redacted(value: JsonValue, redact: Callable[[str], str]) -> JsonValue:
    if isinstance(value, dict):
        return {name: _redacted(part, redact) for name, part in value.items()}
    if isinstance(value, list):
        return [_redacted(part, redact) for part in value]
    text = redact(str(value))
    return value if text == str(value) else text
