"""Has a field asked about when unread words look like its value, since a default in their place would be a guess."""

import re

from sayso.agent.basic.english import any_of, has
from sayso.agent.basic.phrases import PEOPLE
from sayso.agent.basic.slot_filling import NUMBER, Reading
from sayso.agent.basic.turn import Turn, ask
from sayso.agent.reasoner import Thought
from sayso.kit import ChoiceField, CountField, PersonField
from sayso.scaffold.agent_api.snapshot import StepView

_SOMEONE = rf"(?:{PEOPLE})\b(?!'|(?: \w+)? seat)"
_MORE_PEOPLE = (
    rf"(?:{NUMBER}|couple of|few|several|dozen) (?:of (?:my|our) )?(?:\w+ )?(?:{_SOMEONE}|others)"
    rf"|(?:plus|and) (?:{NUMBER}(?: more|(?=\W*$))|(?:an?|the) {_SOMEONE})|{NUMBER} of them"
    rf"|(?:{NUMBER} (?:more|fewer|less|extra)|another|an extra) (?:people|persons?|{_SOMEONE})"
)
_COMPANY = (
    rf"(?:me|myself),? (?:and|plus) (?:my|our|an?|the|{NUMBER}|(?-i:[A-Z]\w+))|{_SOMEONE} and (?:me|i|myself)(?!')"
    rf"|(?:with|and|plus|me,|bringing|taking) (?:my|our|his|her|an?|the|some) (?:\w+ )?{_SOMEONE}"
    rf"|{_SOMEONE} (?:is|are) (?:coming|joining)|(?:all|both|few|several|bunch|lot|dozen) of us"
    r"|(?:the|my|our|a) (?:\w+ )?(?:group|team|crew|family)(?! \w)|(?:group|family|team) of|the whole (?:family|team)"
)
_ONLY_PEOPLE = rf"^(?:(?:my|our|the|an?|add|more|fewer|less|extra|{NUMBER}|people|persons?|{_SOMEONE})(?: |$))+$"
_BY_ANOTHER_DAY = r"the (?:day|night|evening|morning) (?:before|after)(?! tomorrow)"
_BY_AN_EVENT = r"(?:in|on) time(?! for \d)|(?:before|after|when) (?:it|that|we|i|the \w+|my \w+) \w+s"
_UNKNOWN_COUNT = 0  # an invalid count, so the scaffold asks for one
_MENTIONED = 'You mentioned "{}".'
_NOT_NEEDED = "Not needed"


def open_questions(reading: Reading) -> None:
    """Give a count or a time that unread words put in doubt a value that the scaffold must ask about."""
    rest, values = reading.sentence.rest, reading.values
    says_who = any(person.name in reading.asked for person in reading.vocabulary.of(PersonField))
    for count in (it for it in reading.vocabulary.of(CountField) if "people" in it.units and not says_who):
        if has(_MORE_PEOPLE, rest) or (count.name not in values and has(_COMPANY, rest)):
            values[count.name] = _UNKNOWN_COUNT
            reading.left = [phrase for phrase in reading.left if not has(_ONLY_PEOPLE, phrase)]
    for time in reading.vocabulary.times[:1]:
        relative = _BY_ANOTHER_DAY if time.name in values else f"{_BY_ANOTHER_DAY}|{_BY_AN_EVENT}"
        if said := reading.sentence.find(relative):
            values[time.name] = said[0][0]


def ask_about_hint(reading: Reading, step: StepView | None = None) -> Thought | None:
    """Ask about a choice field whose cues the message uses without saying which choice, if any, is wanted."""
    for field in reading.vocabulary.of(ChoiceField):
        is_settled = field.name in (*reading.values, *reading.unwanted, *(step.fields if step else ()))
        hints = reading.sentence.find(_hints(field)) if field.cues else []
        if hints and not is_settled:
            return ask(f"{_MENTIONED.format(hints[0][0])} {field.question}", [*field.choices, _NOT_NEEDED], step)
    return None


def with_hint_answered(turn: Turn) -> str:
    """If the message answers `ask_about_hint`, return the earlier message with the answer in place of its hints."""
    question = turn.last_said("sayso")
    for field in (field for it in turn.domains.values() for field in it.of(ChoiceField) if field.cues):
        if re.search(rf"{_MENTIONED.format('.+')} {re.escape(field.question)}", question):
            answers = {name.casefold(): name for name in field.choices}
            answers |= dict.fromkeys((_NOT_NEEDED.casefold(), "no", "nothing", "none"), "")
            answers |= dict.fromkeys(("yes", "yeah"), *field.choices) if len(field.choices) == 1 else {}
            if (answer := answers.get(turn.plain.casefold().removeprefix("a "))) is not None:
                return re.sub(f"(?i){_hints(field)}", f"{answer};", turn.last_said("user"))
    return turn.text


def _hints(field: ChoiceField) -> str:
    return any_of((*field.cues, *field.choices))
