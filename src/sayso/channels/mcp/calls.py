"""A host's call, from its arguments to its answer."""

import asyncio
import json
from collections.abc import Sequence

from pydantic import JsonValue

from sayso.agent.reasoner import Tool
from sayso.agent.tools import Result
from sayso.channels.mcp import status
from sayso.channels.nesting import is_deeper
from sayso.core.entries import HostCalled, ToolCall
from sayso.core.text import storable
from sayso.scaffold.deps import Deps
from sayso.scaffold.inbound import inbox, tool_calls
from sayso.store import AsyncStore, StoreError, UserStore

STATUS = Tool(
    "status",
    "Return the time, what is known of the user, their open plans, and the steps that ended last, with why."
    " This is how to learn what they did with a card. It changes nothing, and asks no provider.",
    {"type": "object", "properties": {}, "additionalProperties": False},
)

# It heads the user's card, so it is never the name that a host gives itself.
_HOST = "your assistant"
_DEEPEST_ARGUMENTS = 8  # the log can write JSON that is nested too deeply to read back
_PATIENCE_SECONDS = 120


def offered(tools: Sequence[Tool]) -> list[Tool]:
    """A host asks its own questions."""
    return [*(tool for tool in tools if tool.name != "ask"), STATUS]


async def answer(
    deps: Deps,
    store: AsyncStore,
    tools: Sequence[Tool],
    user: str,
    name: str,
    arguments: dict[str, JsonValue],
    site: str | None,
) -> Result:
    """Whatever goes wrong comes back as an `error` that the host's model can act on."""
    if fault := _fault_in(tools, name, arguments):
        return {"error": fault}
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            called = HostCalled(host=_HOST, call=ToolCall(name=name, arguments=arguments))
            result = await tool_calls.call_tool(UserStore(store, user), called)
        if name == STATUS.name and "error" not in result:
            return result | await store.read(status.beyond_open_plans, deps, user, site)
        if "awaiting_user_on" in result:
            rest = {key: value for key, value in result.items() if key != "awaiting_user_on"}
            return rest | await store.read(status.awaiting, deps, user, site)
    except inbox.BadMessageError as error:
        return {"error": str(error)}
    except TimeoutError:
        return {"error": "That is taking too long, and may yet be done. Read `status` before trying it again."}
    except StoreError:  # its words can name the operator's files
        return {"error": "Sayso cannot use this user's records just now. Read `status` before trying that again."}
    return result


def _fault_in(tools: Sequence[Tool], name: str, arguments: dict[str, JsonValue]) -> str | None:
    """Only what should not reach the log. Each tool checks its own arguments."""
    names = [tool.name for tool in offered(tools)]
    if name not in names:
        return f"There is no tool {name[:60]!r}, and only the user can confirm. The tools: {', '.join(names)}."
    if name == STATUS.name and arguments:
        return "status takes no arguments."
    if is_deeper(arguments, _DEEPEST_ARGUMENTS):
        return "The arguments are nested too deeply."
    text = json.dumps(arguments, ensure_ascii=False)
    if len(text) > inbox.LONGEST_MESSAGE:
        return f"The arguments have {len(text):,} characters, and the limit is {inbox.LONGEST_MESSAGE:,}."
    return None if storable(text) == text else "The arguments are not valid Unicode."
