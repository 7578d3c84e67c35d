"""Which domain a request is for: by its words where they decide, and otherwise by its meaning."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from sayso.agent.basic import english
from sayso.agent.basic.embedding import Embedder, Similarity
from sayso.agent.basic.english import FILLERS, GAP, any_of, has, meaningful, words
from sayso.agent.basic.phrases import is_surely_a_place
from sayso.agent.basic.reading import Reading, read
from sayso.agent.basic.vocabulary import Vocabulary

# Cosine similarities. Below these, the user is asked.
_ALIKE = 0.45
_CLEAR_LEAD = 0.05
_SAME_THING = 0.6
# Nothing stands between these words and the place, so no other thing is being asked for.
_MOVE_ME = rf"(get|take|bring|book) (me|us) (back )?({GAP}+|home)"


@dataclass
class Router:
    domains: Mapping[str, Vocabulary]
    embedder: Embedder | None

    def tidy(self, message: str) -> str:
        return english.tidy(message, self._corrections)

    def read(self, text: str, domain: str, payments: Sequence[str] = ()) -> Reading:
        """Words that the domain's own examples use are not left over."""
        return read(text, self.domains[domain], payments, self._example_words[domain])

    def by_words(self, readings: Sequence[Reading]) -> Reading | None:
        """The domain that is named first, or else the only one that can account for the whole message."""
        named = {at: reading for reading in readings if (at := _named_at(reading)) is not None}
        if named:
            return named[min(named)]
        fitting = [reading for reading in readings if self._accounts_for(reading)]
        if len(fitting) > 1:
            fitting = [reading for reading in fitting if self._echoes_an_example(reading)]
        return fitting[0] if len(fitting) == 1 else None

    async def by_meaning(self, text: str, readings: Sequence[Reading]) -> Reading | None:
        similarity = await self.embedder.ready() if self.embedder and readings and meaningful(text) else None
        return await asyncio.to_thread(_likest, similarity, text, readings) if similarity else None

    def _accounts_for(self, reading: Reading) -> bool:
        vocabulary = reading.vocabulary
        going = vocabulary.place("destination") and (
            reading.has_main_place or any(map(is_surely_a_place, reading.left))
        )
        if going and has(_MOVE_ME, reading.sentence.rest):
            return True
        telling = (field for field in vocabulary.fields if getattr(field, "role", None) or field.type == "choice")
        evidence = going or any(field.name in reading.values for field in telling) or self._echoes_an_example(reading)
        return bool(evidence) and all(map(is_surely_a_place, reading.left))

    def _echoes_an_example(self, reading: Reading) -> bool:
        return bool(meaningful(reading.sentence.rest) & self._example_words[reading.vocabulary.name])

    @cached_property
    def _example_words(self) -> dict[str, set[str]]:
        """What the examples say besides their values."""
        found = {}
        for name, vocabulary in self.domains.items():
            rests = (read(example, vocabulary).sentence.rest for example in vocabulary.domain.examples)
            found[name] = {word for rest in rests for word in meaningful(rest) if not is_surely_a_place(word)}
        return found

    @cached_property
    def _corrections(self) -> dict[str, str]:
        keywords = [word for it in self.domains.values() for word in words(" ".join(sorted(it.nouns | it.choices)))]
        known = FILLERS.union(keywords, *(it.known for it in self.domains.values()), *self._example_words.values())
        return english.corrections(keywords, known)


def _named_at(reading: Reading) -> int | None:
    """A noun inside a place's name has been read already, and so does not count."""
    noun = re.search(any_of(reading.vocabulary.nouns), reading.sentence.rest, re.IGNORECASE)
    return noun.start() if noun else None


def _likest(similarity: Similarity, text: str, readings: Sequence[Reading]) -> Reading | None:
    scores = [max((similarity(text, e) for e in it.vocabulary.domain.examples), default=0) for it in readings]
    best, runner_up = sorted([*scores, 0.0], reverse=True)[:2]
    reading = readings[scores.index(best)]
    if best < _ALIKE or best - runner_up < _CLEAR_LEAD:
        return None
    # A request for something that no domain offers can be worded just like one that does, so the thing is checked too.
    thing = next(iter(reading.left), "")
    if thing and (has("^an?", thing) or reading.vocabulary.place("destination")):
        return reading if max(similarity(thing, noun) for noun in reading.vocabulary.nouns) >= _SAME_THING else None
    return reading
