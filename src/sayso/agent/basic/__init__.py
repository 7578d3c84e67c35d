"""The built-in reasoner, for when there is no language model. It knows only what domains declare.

After its `repairs` and `shifts`, a message is tried against `news`, `memory`, `rules`, `swaps`, the fixed `intents` and
mere `remarks`, and otherwise taken as one of the `requests`, or as several `wants`. There, `routing` picks a domain,
and `reading` fills its fields by type. The scaffold asks for the rest, and about any `doubts`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sayso.agent.basic import (
    changes,
    intents,
    memory,
    multi_request,
    news,
    remarks,
    repairs,
    requests,
    results,
    rules,
    shifts,
    swaps,
    unread_words,
)
from sayso.agent.basic.embedding import Embedder
from sayso.agent.basic.routing import Router
from sayso.agent.basic.turn import Turn, left_out
from sayso.agent.basic.vocabulary import Vocabulary
from sayso.agent.reasoner import Prompt, Reasoner, Thought
from sayso.kit import Adapter

LONGEST_MESSAGE = 500  # which also bounds the work of every pattern


@dataclass
class _Basic:
    router: Router
    name: str = "basic"

    async def think(self, prompt: Prompt) -> Thought:
        if prompt.rounds:
            return results.conclude(prompt.rounds[-1], prompt.snapshot, self.router.tidy(prompt.message))
        if len(prompt.message) > LONGEST_MESSAGE:
            return Thought("That's more than I can follow in basic mode. Try it in a sentence or two.")
        turn = Turn(self.router.tidy(prompt.message), prompt.snapshot, self.router.domains)
        turn = replace(turn, text=self.router.tidy(unread_words.with_the_answer(turn)))
        turn = replace(turn, text=repairs.repaired(turn))
        turn = replace(turn, text=shifts.spelt_out(turn))
        thought = repairs.respond(turn) or news.respond(turn) or memory.respond(turn) or rules.respond(turn)
        return thought or await swaps.respond(turn, self.router) or await self._one_thing(turn)

    async def _one_thing(self, turn: Turn) -> Thought:
        """Whatever is asked for beside an intent or a change lends it no details, and is named as left out."""
        fixed = intents.respond(turn)
        if fixed or changes.is_wanted(turn):
            text, others = multi_request.without_others(turn, self.router, amending=fixed is None)
            if others and text:
                turn = replace(turn, text=text)
                thought = intents.respond(turn) or fixed or await requests.respond(turn, self.router)
                note = left_out(others, "as I take one thing at a time")
                return replace(thought, text=f"{thought.text}\n{note}".strip())
        return fixed or remarks.respond(turn) or await requests.respond(turn, self.router)


def basic_reasoner(adapters: Sequence[Adapter[Any]], embedding_model: str) -> Reasoner:
    """`embedding_model` is a Hugging Face name, a folder, or "off". Nothing is loaded until it is needed."""
    vocabularies = {}
    for name, domain in {adapter.domain.name: adapter.domain for adapter in adapters}.items():
        serving = [adapter for adapter in adapters if adapter.domain.name == name]
        fields = {field.name: field for adapter in serving for field in adapter.fields}
        vocabularies[name] = Vocabulary(domain, tuple(fields.values()), tuple(adapter.name for adapter in serving))
    return _Basic(Router(vocabularies, None if embedding_model == "off" else Embedder(embedding_model)))
