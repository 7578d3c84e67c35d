"""Picks the domain that a request is for: by its words where they decide, and otherwise by embedding similarity."""

import asyncio
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from sayso.agent.basic.embedding import Embedder, Similarity
from sayso.agent.basic.english import GAP, any_of, has, meaningful
from sayso.agent.basic.phrases import PEOPLE, airport_of, is_surely_a_place
from sayso.agent.basic.slot_filling import Reading, read
from sayso.agent.basic.vocabulary import Vocabulary
from sayso.kit import ChoiceField, PlaceField
from sayso.resolve import airports

# These four are cosine similarities. If no domain reaches the minimums, the user is asked.
_MIN_EXAMPLE_SIMILARITY = 0.45
_MIN_LEAD_OVER_RUNNER_UP = 0.05
_MIN_NOUN_SIMILARITY = 0.6
_NOUN_MATCH_BONUS = 0.2
# Nothing stands between these words and the place, so no other thing is being asked for.
_MOVE_ME = rf"(get|take|bring|book) (me|us) (back )?({GAP}+|home)"
# After these a noun is a landmark or an aside: "to the Ritz <noun>", "for my <noun>".
_IN_PASSING = (
    r"\b(?:(?i:my|our)|(?i:to|from|at|near) the(?: \w+){0,2}|(?i:the|to|from|at)(?: [A-Z]\w+)+"
    r"|(?i:(?<!can )(?<!could )(?:i|we)(?: have|'ve got| have got) an?(?: \w+)?)"
    r"|(?i:(?:booked|took|caught|ordered|missed) (?:an?|the))"
    r"|^(?i:(?:(?:no|wait|actually),? )*the)) $"
)
_WANTING = r"need|want|like|book|find|reserv\w+"
_FAR_KM = 120


@dataclass
class Router:
    domains: Mapping[str, Vocabulary]
    embedder: Embedder | None

    async def prepare(self) -> None:
        """Load the airports and compile the patterns in another thread, since the first message would take a second."""
        await airports.load()
        if "_example_words" not in vars(self):
            await asyncio.to_thread(lambda: self._example_words)

    def read(self, text: str, domain: str, payments: Sequence[str] = (), asked: Sequence[str] = ()) -> Reading:
        """Read the text as a request in one domain. Words that the domain's examples use do not count as left over."""
        return read(text, self.domains[domain], payments, self._example_words[domain], asked)

    def by_words(self, readings: Sequence[Reading], zone: str) -> Reading | None:
        """Pick the domain that is asked for first, or else the one that best accounts for the whole message."""
        if linked := [it for it in readings if it.has_a_link]:
            return linked[0]
        if named := {at: it for it in readings if (at := self.named_at(it)) is not None}:
            return named[min(named)]
        fitting = [reading for reading in readings if self._accounts_for(reading)]
        is_at_a_place = any(not it.left and it.has_main_place and not it.vocabulary.place("origin") for it in fitting)
        far = not is_at_a_place and any(_goes_far(reading, zone) for reading in readings)
        scores = [
            (self._echoes_an_example(it), bool(_airports_said(it)) == far, -len(it.left), _has_a_choice(it))
            for it in fitting
        ]
        best = [reading for reading, score in zip(fitting, scores, strict=True) if score == max(scores)]
        if len(best) == 1:
            return best[0]
        mentioned = [it for it in readings if has(any_of(it.vocabulary.nouns), it.sentence.text)]
        is_wanted = len(mentioned) == 1 and (has(_WANTING, mentioned[0].sentence.text) or not mentioned[0].left)
        return mentioned[0] if is_wanted else None

    def named_at(self, reading: Reading) -> int | None:
        """Find the first noun that only this domain has. One inside a place's name counts as said in passing."""
        names = [str(reading.values.get(field.name, "")) for field in reading.vocabulary.of(PlaceField)]
        text = re.sub(any_of(filter(None, names)), lambda name: "X" * len(name[0]), reading.sentence.text)
        others = "|".join(nouns for name, nouns in self._own_nouns.items() if name != reading.vocabulary.name)
        # Of two nouns in a row, the first only describes the second.
        nouns = re.finditer(rf"(?i){self._own_nouns[reading.vocabulary.name]}(?! (?:{others or '(?!)'}))", text)
        return next((it.start() for it in nouns if not re.search(_IN_PASSING, text[: it.start()])), None)

    async def by_meaning(self, text: str, readings: Sequence[Reading]) -> Reading | None:
        similarity = await self.embedder.ready() if self.embedder and readings and meaningful(text) else None
        return await asyncio.to_thread(_most_similar, similarity, text, readings) if similarity else None

    def _accounts_for(self, reading: Reading) -> bool:
        vocabulary = reading.vocabulary
        if any(is_surely_a_place(name) and not airport_of(name) for name in _airports_said(reading)):
            return False
        names_a_place = reading.has_main_place or any(map(is_surely_a_place, reading.left))
        going = vocabulary.place("destination") and names_a_place
        if going and moves_the_user(reading):
            return True
        if going and any(has(f"the {any_of(it.kinds)}", reading.sentence.text) for it in self.domains.values()):
            return False  # to "go to the <kind>" may be to want one, and not a way there
        echoes = self._echoes_an_example(reading)
        is_dated = vocabulary.last_day is not None and vocabulary.last_day.name in reading.values
        has_an_end = any(it.name in reading.values for it in vocabulary.of(PlaceField) if it.role == "origin")
        evidence = going or echoes or is_dated or has_an_end or _has_a_choice(reading)
        return bool(evidence) and all(
            reading.is_a_place(phrase)
            or (echoes and phrase.istitle())
            or re.fullmatch(rf"(?i)(?:my |our )?(?:{PEOPLE})", phrase)
            for phrase in reading.left
        )

    def _echoes_an_example(self, reading: Reading) -> bool:
        return bool(meaningful(reading.sentence.rest) & self._example_words[reading.vocabulary.name])

    @cached_property
    def _own_nouns(self) -> dict[str, str]:
        users = Counter(noun for vocabulary in self.domains.values() for noun in vocabulary.nouns)
        return {name: any_of(noun for noun in it.nouns if users[noun] == 1) for name, it in self.domains.items()}

    @cached_property
    def _example_words(self) -> dict[str, set[str]]:
        """Collect, for each domain, the words that its examples use besides their values."""
        found = {}
        for name, vocabulary in self.domains.items():
            rests = (read(example, vocabulary).sentence.rest for example in vocabulary.domain.examples)
            said = {word for rest in rests for word in meaningful(rest)} - vocabulary.nouns
            found[name] = {word for word in said if not is_surely_a_place(word)}
        return found


def moves_the_user(reading: Reading) -> bool:
    return has(_MOVE_ME, reading.sentence.rest)


def _has_a_choice(reading: Reading) -> bool:
    return any(field.name in reading.values for field in reading.vocabulary.of(ChoiceField))


def _airports_said(reading: Reading) -> list[str]:
    """List the places in a message, if its domain takes them as airports."""
    fields = [field for field in reading.vocabulary.of(PlaceField) if field.airport]
    said = [reading.values[field.name] for field in fields if field.name in reading.values]
    return said + [phrase for phrase in reading.left if fields and reading.is_a_place(phrase)]


def _goes_far(reading: Reading, zone: str) -> bool:
    """Say whether the journey is between distant airports, or to a city in another time zone."""
    ends = {name: airport for name in _airports_said(reading) if (airport := airport_of(name))}
    if len(ends) < 2:
        return any(it.zone != zone and len(name) > 3 and has("international|any", str(it)) for name, it in ends.items())
    one, other, *_ = ends.values()
    return one.km_to(other.latitude, other.longitude) > _FAR_KM


def _most_similar(similarity: Similarity, text: str, readings: Sequence[Reading]) -> Reading | None:
    """Pick the clearly closest domain, comparing the message with its examples and the things named with its nouns."""
    has_the_thing = [_names_the_same_thing(similarity, reading) for reading in readings]
    scores = [
        max((similarity(text, example) for example in it.vocabulary.domain.examples), default=0)
        + (_NOUN_MATCH_BONUS if same else 0)
        for it, same in zip(readings, has_the_thing, strict=True)
    ]
    best, runner_up = sorted([*scores, 0.0], reverse=True)[:2]
    if best < _MIN_EXAMPLE_SIMILARITY or best - runner_up < _MIN_LEAD_OVER_RUNNER_UP:
        return None
    # A request for something that no domain offers can be worded just like one that does.
    reading = readings[at := scores.index(best)]
    wants_a_thing = reading.left and (has("^an?", reading.left[0]) or reading.vocabulary.place("destination"))
    return reading if has_the_thing[at] or not wants_a_thing else None


def _names_the_same_thing(similarity: Similarity, reading: Reading) -> bool:
    things = reading.left[:1] + [phrase for phrase in reading.left[1:4] if has("^an?", phrase)]
    return any(similarity(thing, noun) >= _MIN_NOUN_SIMILARITY for thing in things for noun in reading.vocabulary.nouns)
