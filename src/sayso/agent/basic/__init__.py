"""The built-in reasoner (basic mode), for when there is no language model. It knows only what domains declare.

It takes plain requests, and otherwise asks or offers buttons: mend a misreading with a question, not with another rule
of English. A message is tried against each of `_HANDLERS`, then `intents` and `remarks`. Anything else goes to
`requests`: `multi_request` splits it, `routing` picks a domain, and `slot_filling` fills that domain's fields by type.
`answers` applies it to a step in hand, and `changes` to a booking. The scaffold asks about whatever is missing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sayso.agent.basic import answers, changes, intents, memory, multi_request, news, remarks, requests, results, rules
from sayso.agent.basic.embedding import Embedder
from sayso.agent.basic.english import tidy
from sayso.agent.basic.routing import Router
from sayso.agent.basic.turn import Turn, left_out
from sayso.agent.basic.vocabulary import Vocabulary
from sayso.agent.reasoner import Prompt, Reasoner, Thought
from sayso.kit import Adapter, CountField, Field, TextField

MAX_MESSAGE_CHARS = 500  # this also bounds the work of every pattern
_HANDLERS = (changes.chosen, remarks.correction, news.respond, memory.respond, rules.respond)


@dataclass
class _Basic:
    router: Router
    installed: Router | None
    """Knows the domains with no provider too, if there are any."""
    name: str = "basic"

    async def think(self, prompt: Prompt) -> Thought:
        if prompt.rounds:
            return results.conclude(prompt.rounds[-1], prompt.snapshot)
        if len(prompt.message) > MAX_MESSAGE_CHARS:
            return Thought("That's more than I can follow in basic mode. Try it in a sentence or two.")
        await self.router.prepare()
        turn = Turn(tidy(prompt.message), prompt.snapshot, self.router.domains).as_an_answer()
        if thought := answers.to_a_providers_question(turn, prompt.message):
            return thought
        if turn.text.startswith(changes.ANOTHER):
            return await requests.respond(turn, self.router)
        if thought := next(filter(None, (handle(turn) for handle in _HANDLERS)), None):
            return thought
        if self.installed is None:
            return await self._respond(turn)
        text, unserved = multi_request.without_unserved(turn, self.router, self.installed)
        thought = Thought() if unserved and not text else await self._respond(replace(turn, text=text))
        return replace(thought, unserved=unserved)

    async def _respond(self, turn: Turn) -> Thought:
        text, errands = multi_request.without_errands(turn.text, self.router)
        turn = replace(turn, text=text)
        thought = (
            multi_request.ask_which_first(turn, self.router)
            or intents.respond(turn)
            or answers.about_people(turn)
            or remarks.respond(turn)
            or await requests.respond(turn, self.router)
        )
        return replace(thought, text=f"{thought.text}\n{left_out(errands)}".strip())


def basic_reasoner(
    adapters: Sequence[Adapter[Any]], embedding_model: str, unserved: Sequence[Adapter[Any]] = ()
) -> Reasoner:
    """Build the reasoner. `embedding_model` is a Hugging Face name, a folder or "off", and loads only when needed."""
    names = frozenset(adapter.domain.name for adapter in (*adapters, *unserved))
    router = Router(_vocabularies(adapters, names), None if embedding_model == "off" else Embedder(embedding_model))
    return _Basic(router, Router(_vocabularies([*adapters, *unserved], names), None) if unserved else None)


def _vocabularies(adapters: Sequence[Adapter[Any]], names: frozenset[str]) -> dict[str, Vocabulary]:
    vocabularies = {}
    for name, domain in {adapter.domain.name: adapter.domain for adapter in adapters}.items():
        serving = [adapter for adapter in adapters if adapter.domain.name == name]
        fields = {field.name: _as_read(field) for adapter in serving for field in adapter.fields if _is_read(field)}
        details = {it.name: it for adapter in serving for it in adapter.fields if _is_read_by_label(it)}
        providers = tuple(adapter.name for adapter in serving)
        vocabularies[name] = Vocabulary(domain, tuple(fields.values()), providers, tuple(details.values()), names)
    return vocabularies


def _is_read(field: Field[Any]) -> bool:
    """A detail with no cue or unit is never picked out of a sentence."""
    return bool(field.cues or getattr(field, "units", ())) or not field.detail


def _is_read_by_label(field: Field[Any]) -> bool:
    return field.type == "text" and not (_is_read(field) or field.is_further)


def _as_read(field: Field[Any]) -> Field[Any]:
    """Take a list of counts for text that lists numbers, which its tool also accepts."""
    if not (isinstance(field, CountField) and field.position):
        return field
    return TextField(name=field.name, label=field.label, question=field.question, required=False, cues=field.cues)
