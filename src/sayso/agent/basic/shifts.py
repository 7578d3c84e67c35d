"""Reads a relative change, such as "half an hour later", as a shift. The scaffold counts it from the step's time."""

import re
from typing import Any

from sayso.agent.basic.english import has, words
from sayso.agent.basic.slot_filling import NUMBER
from sayso.agent.basic.turn import Turn, act, ask
from sayso.agent.basic.vocabulary import names_of
from sayso.agent.reasoner import Thought
from sayso.kit import Field
from sayso.resolve.counts import read_count
from sayso.scaffold.agent_api.snapshot import StepView

_AMOUNT = rf"(?i)\b(?P<count>{NUMBER}|half an|an?|another) ?(?:more |extra )?(?P<unit>min|hour|hr|day|night|week)\w*"
_UNITS = {"min": (1, "m"), "hour": (1, "h"), "hr": (1, "h"), "day": (1, "d"), "night": (1, "d"), "week": (7, "d")}
_EARLIER, _LATER = "earlier|sooner", r"later|postpone|delay|push\b.* back"
_EITHER_WAY = (
    r"back(?! by)(?=( by)? ;|\W*$)|forward|up|ahead|bring|more|extra|another|add|longer|extend|short\w+|less|fewer"
)
_SHIFTING = rf"{_EARLIER}|{_LATER}|{_EITHER_WAY}|by ;|(?:move|push|shift)(?!.* (?:to|for|in) ;)"


def respond(turn: Turn, step: StepView) -> Thought | None:
    """Shift one of the step's times. Offer buttons unless the words leave one field and one direction."""
    if not (amount := re.search(_AMOUNT, turn.text)):
        return None
    rest, vocabulary = turn.text.replace(amount[0], ";", 1), turn.domains[step.domain]
    held = [it for it in vocabulary.times if it.name in step.fields]
    fields = _named(vocabulary.times, rest) or held
    is_an_answer = any(it.name in turn.asked_of(step) or it not in held for it in fields)
    if is_an_answer or not fields or not has(_SHIFTING, rest):
        return None
    other_words = set(words(re.sub(rf"(?i)\b(?:{_EARLIER}|later|{_EITHER_WAY}|push|shift|postpone|delay)", "", rest)))
    if other_words - vocabulary.known - turn.words_for(step) or has("half|quarter|and ;|; and", rest):
        example = f'"{fields[0].label}: {amount[0]} later"'
        return ask(f"I can move a time only when that is all you ask, as in {example}. What should it be?", [], step)
    is_later = has(_LATER, rest) or not has(f"{_EARLIER}|{_EITHER_WAY}", rest)
    ways = ["earlier"] if has(_EARLIER, rest) else ["later"] if is_later else ["later", "earlier"]
    length = re.sub("(?i)more |extra ", "", amount[0]).replace("another", "one").replace("an night", "a night")
    if len(fields) > 1 or len(ways) > 1:
        choices = [f"{field.label}: {length} {way}" for field in fields for way in ways]
        return ask("Which do you mean?", turn.about(step, choices), step)
    size, unit = _UNITS[amount["unit"].casefold()]
    count = read_count(amount["count"])
    shift = "30m" if has("half", amount[0]) else f"{size * (1 if count is None else count)}{unit}"
    sign = "+" if ways == ["later"] else "-"
    return act(f"find_{step.domain}", step=step.id, **{fields[0].name: f"{sign}{shift}"})


def _named(fields: list[Field[Any]], text: str) -> list[Field[Any]]:
    """List the fields that the text names by a word of their own. "Back" may only say which way to move."""
    said = set(words(re.sub(r"(?i)\b(move|push|shift|put)\b(.*) back\b", r"\2", text)))
    own = ((it, names_of(it).difference(*(names_of(other) for other in fields if other is not it))) for it in fields)
    return [field for field, names in own if said & names - {"on", "time"}]
