"""Entries for what a reasoner answered, and the tools that it called."""

from sayso.core.entries.base import Actor, Fact
from sayso.core.entries.conversation import ToolCall


class ModelAnswered(Fact):
    kind = "model.answered"
    actor = Actor.MODEL
    model: str
    state_seq: int
    """The model was shown the state as of this entry, along with the entries in `messages`."""
    messages: tuple[int, ...]
    text: str
    calls: tuple[ToolCall, ...]
    input_tokens: int
    output_tokens: int


class ModelFailed(Fact):
    kind = "model.failed"
    actor = Actor.MODEL
    model: str
    reason: str


class ToolCalled(Fact):
    kind = "tool.called"
    actor = Actor.MODEL
    step: str | None
    name: str
    refused: bool
    result: str


class ResultsShown(Fact):
    """The model has been given what these writes to outside tools returned."""

    kind = "model.results_shown"
    steps: tuple[str, ...]
