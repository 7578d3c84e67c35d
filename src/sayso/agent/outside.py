"""The two tools by which a model reaches other people's. They are offered only where the operator has set a server up.

A server's definitions come as a result, and never join the list of tools. So the prompt's prefix stays the same for
every user, and a stranger's schema cannot make a model's provider refuse it.
"""

import json
from typing import Annotated

import pydantic
from pydantic import BeforeValidator, JsonValue, WithJsonSchema

from sayso.agent.values import Arguments, Words
from sayso.core.entries import ToolCall
from sayso.core.outside import SEPARATOR, USE_TOOL

CARRY_ON = (
    "[No new message. `calls_made` has new results. Do what is left of their request,"
    " as `recent` amends it, or else tell them the result. It began as:]"
)
_REWRITE = (
    "[No new message. The booking, change or cancellation is done, perhaps not as first asked: do not make it again."
    " Your calls below were dropped unsent. Make each again to fit how things now stand, or say why not.\n{unsent}\n"
    "Their request, which `recent` may amend, began as:]"
)


def why_resumed(unsent: str) -> str:
    return _REWRITE.format(unsent=unsent) if unsent else CARRY_ON


def _parsed(value: object) -> object:
    return json.loads(value or "{}") if isinstance(value, str) else value


class Tools(Arguments):
    """Return the definitions of a server in `servers`, or of one SERVER__TOOL. Try these if no find_* fits."""

    name: Words


class UseTool(Arguments):
    """Use SERVER__TOOL. A read returns to you. A write shows a card; once it is confirmed you get its result.

    You get no turn after a booking, change or cancellation unless you call this now, after that call. Once that is
    confirmed, you are asked to write this again with the outcome. Promise nothing else for later.
    """

    tool: Words
    arguments: Annotated[dict[str, JsonValue], BeforeValidator(_parsed), WithJsonSchema({"type": "object"})] = {}
    step: str | None = pydantic.Field(None, description="To replace its card, or retry.")
    plan: str | None = None


def as_use_tool(call: ToolCall) -> ToolCall:
    """Read a call that names an outside tool directly, with that tool's own arguments."""
    if SEPARATOR not in call.name:
        return call
    return call.but(name=USE_TOOL, arguments={"tool": call.name, "arguments": call.arguments or {}})
