"""The built-in reasoner."""

from collections.abc import Callable, Mapping
from typing import Any

from sayso.agent.reasoner import Prompt, Reasoner, ReasonerError, Thought
from sayso.kit import Domain, Field


class _Unbuilt:
    name = "basic"

    async def think(self, prompt: Prompt) -> Thought:
        raise ReasonerError("is not built")


def basic_reasoner(
    domains: Mapping[str, Domain], fields: Callable[[str], Mapping[str, Field[Any]]], embedding_model: str
) -> Reasoner:
    return _Unbuilt()
