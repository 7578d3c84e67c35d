"""The built-in reasoner (basic mode), for when there is no language model. It knows only what domains declare.

`repairs` and `shifts` rewrite a message, which is then tried against `news`, `memory`, `rules`, `swaps`, `intents` and
`remarks`. Anything else goes to `requests`: `multi_request` splits it, `routing` picks a domain, and `slot_filling`
fills that domain's fields by type. The scaffold asks about missing fields, and about those that `unread_words` flags.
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

MAX_MESSAGE_CHARS = 500  # this also bounds the work of every pattern


@dataclass
class _Basic:
    router: Router
    name: str = "basic"

    async def think(self, prompt: Prompt) -> Thought:
        if prompt.rounds:
            return results.conclude(prompt.rounds[-1], prompt.snapshot, self.router.tidy(prompt.message))
        if len(prompt.message) > MAX_MESSAGE_CHARS:
            return Thought("That's more than I can follow in basic mode. Try it in a sentence or two.")
        turn = Turn(self.router.tidy(prompt.message), prompt.snapshot, self.router.domains)
        turn = replace(turn, text=self.router.tidy(unread_words.with_hint_answered(turn)))
        turn = replace(turn, text=repairs.repaired(turn))
        turn = replace(turn, text=shifts.as_absolute_time(turn))
        thought = repairs.respond(turn) or news.respond(turn) or memory.respond(turn) or rules.respond(turn)
        return thought or await swaps.respond(turn, self.router) or await self._intent_or_request(turn)

    async def _intent_or_request(self, turn: Turn) -> Thought:
        """Answer an intent, a remark or a request. Anything asked beside an intent or a change is named as left out."""
        fixed = intents.respond(turn)
        if fixed or changes.is_wanted(turn):
            # The other requests are removed first, so that their details do not end up in this one.
            text, others = multi_request.without_others(turn, self.router, amending=fixed is None)
            if others and text:
                turn = replace(turn, text=text)
                thought = intents.respond(turn) or fixed or await requests.respond(turn, self.router)
                note = left_out(others, "as I take one thing at a time")
                return replace(thought, text=f"{thought.text}\n{note}".strip())
        return fixed or remarks.respond(turn) or await requests.respond(turn, self.router)


def basic_reasoner(adapters: Sequence[Adapter[Any]], embedding_model: str) -> Reasoner:
    """Build the reasoner. `embedding_model` is a Hugging Face name, a folder or "off", and loads only when needed."""
    vocabularies = {}
    for name, domain in {adapter.domain.name: adapter.domain for adapter in adapters}.items():
        serving = [adapter for adapter in adapters if adapter.domain.name == name]
        fields = {field.name: field for adapter in serving for field in adapter.fields}
        vocabularies[name] = Vocabulary(domain, tuple(fields.values()), tuple(adapter.name for adapter in serving))
    return _Basic(Router(vocabularies, None if embedding_model == "off" else Embedder(embedding_model)))
