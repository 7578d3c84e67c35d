"""Tool calls from outside the agent, such as another assistant's. They wait in the inbox, as messages do."""

from pydantic import JsonValue

from sayso.core import entries as facts
from sayso.core.conversation import MOST_A_MINUTE
from sayso.core.redaction import without_card_numbers
from sayso.scaffold.inbound.connection import BadMessageError, FloodError, changes
from sayso.store import Store

_MOST_FOR_A_HOST = MOST_A_MINUTE - 10  # the rest is kept for the user, who must be able to answer a card


async def call_tool(store: Store, user: str, called: facts.HostCalled) -> dict[str, JsonValue]:
    """Runs a tool in the user's turn lane, for a reasoner other than ours. Any card goes to the user's own channel."""
    with store.edit(user) as tx:
        if tx.state.chat.welcome is False:
            raise BadMessageError("This user has been disabled.")
        if len(tx.state.chat.arrivals_before(tx.now)) >= _MOST_FOR_A_HOST:
            raise FloodError(f"That's more than {_MOST_FOR_A_HOST} calls and messages in a minute.")
        call = called.call.but(arguments=_redacted(called.call.arguments))
        seq = read = tx.append(called.but(call=call)).seq
    with changes(store, user) as changed:
        while True:
            for entry in list(store.log(user, after=read)):
                read = entry.seq
                if isinstance(entry.fact, facts.HostAnswered) and entry.fact.call == seq:
                    return entry.fact.result
                if entry.fact == facts.TurnEnded(message=seq):
                    return {"error": "That was interrupted. Check the status before trying it again."}
            await changed()


def _redacted(value: JsonValue) -> JsonValue:
    if isinstance(value, dict):
        return {name: _redacted(part) for name, part in value.items()}
    if isinstance(value, list):
        return [_redacted(part) for part in value]
    text = without_card_numbers(str(value))
    return value if text == str(value) else text
