"""Asks about unread words that look like a value, since a default in their place would be a guess."""

import calendar
import re
from difflib import get_close_matches

from sayso.agent.basic.english import FILLERS, GAP, any_of, has, words
from sayso.agent.basic.phrases import PEOPLE
from sayso.agent.basic.slot_filling import NUMBER, Reading
from sayso.agent.basic.turn import GO_ON, Topic, Turn, ask
from sayso.agent.reasoner import Thought
from sayso.kit import ChoiceField, CountField, PersonField, TextField
from sayso.resolve.people import split_relation
from sayso.scaffold.agent_api.snapshot import StepView

_SOMEONE = rf"(?:{PEOPLE}|people|persons?|others|group|team)\b(?!'|(?: \w+)? seat)"
_SOMEONE_KNOWN = "he|she|him|her|his"
_MORE_PEOPLE = rf"(?:{NUMBER}|couple|few|several|another|extra) (?:\w+ ){{0,2}}{_SOMEONE}|plus {NUMBER}|{NUMBER} more$"
_COMPANY = (
    rf"(?:with|and|plus|me,|bringing|taking|whole|add) (?:\w+ ){{0,2}}{_SOMEONE}|(?:me|myself) and|of us"
    rf"|{_SOMEONE} (?:and (?:me|i)|(?:is|are) (?:coming|joining))|(?:group|family) of"
)
_BY_ANOTHER_DAY = r"the (?:day|night|evening|morning) (?:before|after)(?! tomorrow)"
_BY_AN_EVENT = r"(?:in|on) time(?! for \d)|(?:before|after|when) (?:it|that|we|i|the \w+|my \w+) \w+s"
_UNKNOWN_COUNT = 0  # an invalid count, so the scaffold asks for one
_A_COUPLE = 2
_DAY_WORDS = words(" ".join((*calendar.day_name, *calendar.month_name, "tomorrow tonight morning afternoon evening")))
_MIN_LIKENESS = 0.8
_NAME = r"[A-Z][\w'-]+(?: [A-Z][\w'-]+)*"
_REPEATING = r"every|each \w*(day|week|month)|weekdays|daily|weekly|monthly"
_HOW_TO_REPEAT = ' To repeat a booking, book the first one and then pick "Repeat this".'


def open_questions(reading: Reading) -> None:
    """Give a count or a time that unread words put in doubt a value that the scaffold must ask about."""
    rest, values = reading.sentence.rest, reading.values
    if any(it.name in values for it in listing_fields(reading)):  # "me and my two kids", who are listed apart
        rest = re.sub(rf"(?i)\b(me|myself) and (my |our |the )?(?={GAP})", "", rest)
    says_who = any(person.name in reading.asked for person in reading.vocabulary.of(PersonField))
    for count in (it for it in reading.vocabulary.of(CountField) if "people" in it.units and not says_who):
        if has(_MORE_PEOPLE, rest) or (count.name not in values and has(_COMPANY, rest)):
            values[count.name] = _UNKNOWN_COUNT
            reading.left = [phrase for phrase in reading.left if not has(f"{_SOMEONE}|more", phrase)]
        elif _is_in_doubt(count, reading):
            values[count.name] = _UNKNOWN_COUNT
    for time in reading.vocabulary.times[:1]:
        relative = _BY_ANOTHER_DAY if time.name in values else f"{_BY_ANOTHER_DAY}|{_BY_AN_EVENT}"
        if said := reading.sentence.find(relative):
            values[time.name] = said[0][0]
        for phrase in [phrase for phrase in reading.left if _is_a_misspelt_day(phrase)]:
            values[time.name] = f"{phrase} {values.get(time.name, '')}".strip()
            reading.left.remove(phrase)


def _is_in_doubt(count: CountField, reading: Reading) -> bool:
    """Say whether a count was ruled out with no other given, or may take in people who are to be listed apart."""
    if count.name not in reading.values:
        return has(rf"{NUMBER} {any_of(count.units)}", reading.ruled_out)
    is_named = count.name in reading.asked or has(f"{re.escape(count.label)}?", reading.sentence.text)
    return bool(listing_fields(reading)) and reading.values[count.name] > _A_COUPLE and not is_named


def listing_fields(reading: Reading) -> list[TextField]:
    """List the text fields that hold a number for each item, such as an age for each child."""
    return [it for it in reading.vocabulary.of(TextField) if it.cues and it.name != reading.vocabulary.domain.seller]


def ask_for_every_number(reading: Reading, step: StepView) -> Thought | None:
    """Ask again if an answer has fewer numbers than the items that the user spoke of."""
    for field in (it for it in listing_fields(reading) if it.name in reading.values):
        held = " ".join(text for name, text in step.fields.items() if name.startswith(field.name))
        wanted = len(re.findall(any_of(field.cues), held.casefold()))
        if 0 < len(re.findall(r"\d+", reading.values[field.name])) < wanted:
            return ask(f"{field.question} Give me {wanted} numbers, in one message.", [], step)
    return None


def _is_a_misspelt_day(phrase: str) -> bool:
    return any(len(it) > 4 and get_close_matches(it, _DAY_WORDS, cutoff=_MIN_LIKENESS) for it in words(phrase))


def ask_about_hint(turn: Turn, reading: Reading, step: StepView | None = None) -> Thought | None:
    """Ask about a choice field whose cues the message uses without saying which choice, if any, is wanted."""
    for field in (it for it in reading.vocabulary.of(ChoiceField) if it.cues):
        is_settled = field.name in (*reading.values, *reading.unwanted, *(step.fields if step else ()))
        if not is_settled and (hints := reading.sentence.find(any_of(field.cues))):
            choices = [f"{turn.plain}; {no}{name}" for name in field.choices for no in ("", "no ")]
            return ask(f'You mentioned "{hints[0][0]}". {field.question}', choices, step, topic=Topic.A_GUESS)
    return None


def ask_before_going_on(turn: Turn, step: StepView | None, *readings: Reading) -> Thought | None:
    """Ask first if unread words may say who, where, how many or how often. Any others are reported as left out."""
    unread = [it for one in readings for it in (*one.left, one.second) if it and _may_be_a_term(it, one, turn.whole)]
    persons = readings[0].vocabulary.of(PersonField)[:1] if len(readings) == 1 else []
    if persons and persons[0].name not in readings[0].values and turn.snapshot.user.others and step is None:
        unread += [it[0] for it in readings[0].sentence.find(_SOMEONE_KNOWN)[:1]]
    if not (unread and turn.whole):
        return None
    listed = " and ".join(f'"{phrase[:60]}"' for phrase in dict.fromkeys(unread))
    names = _people_meant(turn, unread) if persons else []
    whose = [f"{persons[0].label}: {name}" for name in names]
    question, choices = "Shall I go on without that?", [f"{GO_ON} {listed}", *whose]
    if len(names) == 1 and names[0] in turn.snapshot.user.others:
        question, choices = f"Is it for {names[0]}?", choices[::-1]
    question = f"I didn't follow {listed}. {question} If not, say it all again in other words."
    if has(_REPEATING, listed):
        question += _HOW_TO_REPEAT
    elif any(one.is_a_place(it) for one in readings for it in re.findall(_NAME, listed)):
        question += " For several places, ask for one booking at a time."
    return ask(question, choices, step, topic=Topic.UNREAD_WORDS, phrase=turn.whole)


def ask_who(turn: Turn, reading: Reading, step: StepView) -> Thought | None:
    """Ask who a step is for, if unread words may name someone."""
    persons, names = reading.vocabulary.of(PersonField), _people_meant(turn, reading.left)
    if not (persons and names):
        return None
    choices = turn.about(step, [f"{persons[0].label}: {name}" for name in names[:7]], always=True)
    return ask(f'Who is it for? For anyone else, say "{persons[0].label}:" and their name.', choices, step)


def _people_meant(turn: Turn, unread: list[str]) -> list[str]:
    """List whom unread words may mean: those they name, or else everyone known if they point to someone."""
    known, whom = turn.snapshot.user.others, [it.partition(":")[0] for it in unread if f"for {it}" in turn.text]
    said = [name for it in whom for name in re.findall(_NAME, it) or ([] if FILLERS & {*words(it)} else [it])]
    named = [name for name in known if any(has(re.escape(name.split()[0]), it) for it in unread)]
    strangers = [it for it in said if not any({*words(it)} <= {*words(name)} for name in named)]
    is_vague = any(has(f"{_SOMEONE_KNOWN}|^my", it) for it in unread)
    return [*named, *strangers] or [*(known if is_vague else ())]


def _may_be_a_term(phrase: str, reading: Reading, message: str) -> bool:
    is_a_name = any(re.search(rf"[\w,] {re.escape(name)}", message) for name in re.findall(_NAME, phrase))
    is_for_someone = f"for {phrase}" in message and not has("^(an?|my|our|the)", phrase)
    is_counted = any("people" in it.units and it.name in reading.values for it in reading.vocabulary.of(CountField))
    is_a_person = (has(_SOMEONE, phrase) or split_relation(phrase)[0]) and not is_counted
    is_a_number = has(rf"\w*\d\w*|(?!one){NUMBER}|{_REPEATING}", phrase)
    return bool(is_a_name or is_for_someone or is_a_person or is_a_number or reading.is_a_place(phrase))
