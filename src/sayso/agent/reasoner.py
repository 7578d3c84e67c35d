"""The interface between the loop and whatever does the reasoning: a language model, or the built-in reasoner."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Protocol

from pydantic import JsonValue

from sayso.core.entries import ToolCall
from sayso.scaffold.agent_api.snapshot import Snapshot, UserView


@dataclass(frozen=True)
class Tool:
    """A function that a reasoner may call."""

    name: str
    description: str
    parameters: dict[str, Any]
    """The tool's arguments, as a JSON Schema."""


@dataclass(frozen=True)
class Thought:
    """One answer from a reasoner: words for the user, tool calls, or both."""

    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    input_tokens: int = 0
    output_tokens: int = 0
    native: object = None
    """The answer in the model's own form, which some providers need back unchanged."""
    unserved: tuple[str, ...] = ()
    """The domains that were asked for and have no provider. The scaffold says so."""


@dataclass(frozen=True)
class Round:
    """One answer from a reasoner, with the results of its tool calls."""

    thought: Thought
    results: tuple[dict[str, JsonValue], ...]
    """One result for each call. The result of a refused call has the key "error"."""


@dataclass(frozen=True)
class Prompt:
    """Everything that a reasoner is given for one answer."""

    instructions: str
    tools: tuple[Tool, ...]
    """The tools and the instructions are the same on every turn, so that a model's provider can cache them."""
    snapshot: Snapshot
    message: str
    rounds: tuple[Round, ...] = ()
    """What has happened so far in this turn."""


class ReasonerError(Exception):
    """The model gave no usable answer. The message says why, in words for any user."""

    def __init__(self, reason: str, *, hint: str = "", said: str = "") -> None:
        super().__init__(reason)
        self.hint = hint
        self.said = said
        """The server's own words, less secrets."""

    @property
    def for_the_operator(self) -> str:
        """Add the hint and the server's words to the message. They may tell of the operator's account or machines."""
        details = "; ".join(filter(None, (self.hint, self.said and f'it said "{self.said}"')))
        return f"{self} ({details})" if details else str(self)


class ContextError(ReasonerError):
    """The prompt does not fit in the model's context."""

    def __init__(self, reason: str = "has too small a context", *, hint: str = "", said: str = "") -> None:
        super().__init__(reason, hint=hint, said=said)


class Reasoner(Protocol):
    name: str

    async def think(self, prompt: Prompt) -> Thought: ...


def first_prompt(instructions: str, tools: tuple[Tool, ...], message: str) -> Prompt:
    """Build the prompt for a message from a user of whom nothing is known, to test a model with."""
    now = datetime.now(UTC).replace(microsecond=0)
    return Prompt(instructions, tools, Snapshot(now=now, weekday=f"{now:%A}", zone="UTC", user=UserView()), message)


def ping() -> Prompt:
    """Build a prompt that any model that can call tools answers with a call."""
    tool = Tool("ping", "Call this.", {"type": "object", "properties": {}})
    return first_prompt("Call the ping tool.", (tool,), "Ping.")
