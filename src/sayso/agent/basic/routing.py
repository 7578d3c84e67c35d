"""Which domain a request is for: by its words where they decide, and otherwise by its meaning."""

import asyncio
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from sayso.agent.basic import english
from sayso.agent.basic.embedding import Embedder, Similarity
from sayso.agent.basic.english import FILLERS, GAP, any_of, has, meaningful, words
from sayso.agent.basic.phrases import airport_of, is_surely_a_place
from sayso.agent.basic.reading import Reading, read
from sayso.agent.basic.vocabulary import Vocabulary
from sayso.kit import PlaceField

# Cosine similarities. Below these, the user is asked.
_ALIKE = 0.45
_CLEAR_LEAD = 0.05
_SAME_THING = 0.6
# Nothing stands between these words and the place, so no other thing is being asked for.
_MOVE_ME = rf"(get|take|bring|book) (me|us) (back )?({GAP}+|home)"
# After these a noun is a landmark or an aside: "to the Ritz <noun>", "for my <noun>".
_IN_PASSING = r"\b(?:(?i:my|our)|(?i:to|from|at) the(?: \w+){0,2}|(?i:the|to|from|at)(?: [A-Z]\w+)+) $"
_FAR_KM = 120


@dataclass
class Router:
    domains: Mapping[str, Vocabulary]
    embedder: Embedder | None

    def tidy(self, message: str) -> str:
        return english.tidy(message, self._corrections)

    def read(self, text: str, domain: str, payments: Sequence[str] = (), asked: Sequence[str] = ()) -> Reading:
        """Words that the domain's own examples use are not left over."""
        return read(text, self.domains[domain], payments, self._example_words[domain], asked)

    def by_words(self, readings: Sequence[Reading], zone: str) -> Reading | None:
        """The domain that is asked for first, or else the one that best accounts for the whole message."""
        if asked := _first_named(readings, named_at):
            return asked
        far = any(_goes_far(reading, zone) for reading in readings)
        fitting = [reading for reading in readings if self._accounts_for(reading)]
        scores = [(self._echoes_an_example(it), bool(_airports_said(it)) == far, -len(it.left)) for it in fitting]
        best = [reading for reading, score in zip(fitting, scores, strict=True) if score == max(scores)]
        return best[0] if len(best) == 1 else _first_named(readings, partial(named_at, in_passing=True))

    async def by_meaning(self, text: str, readings: Sequence[Reading]) -> Reading | None:
        similarity = await self.embedder.ready() if self.embedder and readings and meaningful(text) else None
        return await asyncio.to_thread(_likest, similarity, text, readings) if similarity else None

    def _accounts_for(self, reading: Reading) -> bool:
        vocabulary = reading.vocabulary
        if any(is_surely_a_place(name) and not airport_of(name) for name in _airports_said(reading)):
            return False
        going = vocabulary.place("destination") and (
            reading.has_main_place or any(map(is_surely_a_place, reading.left))
        )
        if going and has(_MOVE_ME, reading.sentence.rest):
            return True
        telling = (it for it in vocabulary.fields if any(getattr(it, key, 0) for key in ("role", "choices", "after")))
        evidence = going or any(field.name in reading.values for field in telling) or self._echoes_an_example(reading)
        return bool(evidence) and all(map(reading.is_a_place, reading.left))

    def _echoes_an_example(self, reading: Reading) -> bool:
        return bool(meaningful(reading.sentence.rest) & self._example_words[reading.vocabulary.name])

    @cached_property
    def _example_words(self) -> dict[str, set[str]]:
        """What the examples say besides their values."""
        found = {}
        for name, vocabulary in self.domains.items():
            rests = (read(example, vocabulary).sentence.rest for example in vocabulary.domain.examples)
            said = {word for rest in rests for word in meaningful(rest)} - vocabulary.nouns
            found[name] = {word for word in said if not is_surely_a_place(word)}
        return found

    @cached_property
    def _corrections(self) -> dict[str, str]:
        keywords = [word for it in self.domains.values() for word in words(" ".join(sorted(it.nouns | it.choices)))]
        known = FILLERS.union(keywords, *(it.known for it in self.domains.values()), *self._example_words.values())
        return english.corrections(keywords, known)


def named_at(reading: Reading, *, in_passing: bool = False) -> int | None:
    """Where the domain is first named. A noun inside one of its own places does not count."""
    names = [str(reading.values.get(field.name, "")) for field in reading.vocabulary.of(PlaceField)]
    text = re.sub(any_of(filter(None, names)), lambda name: "X" * len(name[0]), reading.sentence.text)
    nouns = re.finditer(any_of(reading.vocabulary.nouns), text, re.IGNORECASE)
    return next((it.start() for it in nouns if in_passing or not re.search(_IN_PASSING, text[: it.start()])), None)


def _first_named(readings: Sequence[Reading], position: Callable[[Reading], int | None]) -> Reading | None:
    named = {at: reading for reading in readings if (at := position(reading)) is not None}
    return named[min(named)] if named else None


def _airports_said(reading: Reading) -> list[str]:
    """The places in a message, if its domain takes them as airports."""
    fields = [field for field in reading.vocabulary.of(PlaceField) if field.airport]
    said = [reading.values[field.name] for field in fields if field.name in reading.values]
    return said + [phrase for phrase in reading.left if fields and reading.is_a_place(phrase)]


def _goes_far(reading: Reading, zone: str) -> bool:
    """Whether the journey is between distant airports, or to a city on another clock."""
    ends = {name: airport for name in _airports_said(reading) if (airport := airport_of(name))}
    if len(ends) < 2:
        return any(it.zone != zone and len(name) > 3 and has("international|any", str(it)) for name, it in ends.items())
    one, other, *_ = ends.values()
    return one.km_to(other.latitude, other.longitude) > _FAR_KM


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
