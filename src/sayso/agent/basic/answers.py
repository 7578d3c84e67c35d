"""Applies a message to an existing step. Words with no cue go to a field only if no other could be meant."""

import re
from typing import Any

from sayso.agent.basic import people, phrases
from sayso.agent.basic.english import FILLERS, HELD, any_of, has, words
from sayso.agent.basic.slot_filling import ARRIVING, LEAVING, NUMBER, Reading, read
from sayso.agent.basic.turn import CORRECTING, Topic, Turn, act, ask, call, find_without
from sayso.agent.basic.vocabulary import names_of
from sayso.agent.reasoner import Thought
from sayso.kit import Field, PersonField, PlaceField, TimeField
from sayso.resolve import places
from sayso.scaffold.agent_api.snapshot import StepView

_MAX_NAME_CHARS = 60
_ONE_AT_A_TIME = "I can't tell whose details are whose. Give me one person at a time, starting with the first."


def to_a_providers_question(turn: Turn, message: str) -> Thought | None:
    """Pass on the whole message, whatever it says. It was asked alone, and the card will show it."""
    if (step := turn.current) and step.in_focus and [it.type for it in step.questions] == ["answer"]:
        return act("answer", step=step.id, field=step.questions[0].field, value=message)
    return None


def about_people(turn: Turn) -> Thought | None:
    """Pass on an answer that is only about people, each one's text whole."""
    if (step := turn.current) is None:
        return None
    fields = turn.domains[step.domain].of(PersonField)
    everyone = [it.nth(number).name for it in fields for number in range(1, it.most + 1)]
    asked = {it.field: it.text for it in step.questions if it.type == "person"}
    numbered = people.by_number(turn.text) if asked or turn.says(any_of(everyone[:1])) else {}
    if numbered and all(0 < number <= len(everyone) for number in numbered):
        texts = {everyone[number - 1]: text for number, text in numbered.items()}
    elif asked and (said := _only_about_people(turn, step)):
        texts = _share_out(said, asked, [it for it in everyone if it in {*asked, *step.fields}])
    else:
        return None
    if not texts or any(map(people.is_of_several, texts.values())):
        return Thought(_ONE_AT_A_TIME, (call(f"find_{step.domain}", step=step.id),))
    asides = []
    for name, text in texts.items():
        texts[name], unused = people.without_asides(text)
        asides += unused
    return find_without(step.domain, asides, step=step.id, **people.as_arguments(texts, fields))


def _only_about_people(turn: Turn, step: StepView) -> list[str]:
    """Return each person's text, or nothing if the message may hold anything else."""
    reading = read(turn.text, turn.domains[step.domain], turn.snapshot.user.payment_methods, asked=turn.asked)
    texts, asks_more = people.one_by_one(turn.text), any(it.type != "person" for it in step.questions)
    is_about_more = reading.values or reading.location or reading.nicknames or (asks_more and reading.left)
    if is_about_more or "?" in turn.text or has(f"{turn.nouns}|cancel|forget|{HELD}+", reading.sentence.rest):
        return []
    if reading.details and not reading.left and len(texts) == 1:
        return [reading.details]  # without words such as "she is", which might pass for a name
    is_a_name = not asks_more and re.fullmatch(r"(?![a-z])[^\W\d]\D* (?![a-z])[^\W\d]\S*", turn.text)
    return texts if reading.details or is_a_name or len(texts) > 1 or has(r"\w*names?", turn.text) else []


def _share_out(texts: list[str], asked: dict[str, str], everyone: list[str]) -> dict[str, str]:
    """Give each text to the question that names that person, and the rest in order. Too many texts give nothing."""
    slots = [*asked] if len(texts) <= len(asked) else everyone
    names = {slot: re.search(r" for ([A-Z][^?]+)\?", question) for slot, question in asked.items()}
    found = {slot: text for slot, name in names.items() for text in texts if name and name[1] in text}
    others = [text for text in texts if text not in found.values()]
    free = [slot for slot in slots if slot not in found]
    return found | dict(zip(free, others, strict=False)) if len(others) <= len(free) else {}


def place_in_step(turn: Turn, reading: Reading, step: StepView) -> Thought | None:
    """Give leftover phrases to the fields that they alone fit. Ask about a lone phrase that fits several."""
    _take_the_field_named(turn, reading)
    takes_words = [it.type for it in step.questions if it.type in ("place", "person", "text")]
    if len(reading.left) > 1 and (whole := ", ".join(reading.left)) in turn.text and len(takes_words) == 1:
        reading.left = [whole]  # one question has one answer: "Paris, France"
    fitting = {phrase: _fitting_fields(turn, reading, step, phrase) for phrase in reading.left}
    fitting |= _take_back_times(turn, reading, step)
    for phrase, fields in fitting.items():
        if len(fields) == 1 and sum(fields == others for others in fitting.values()) == 1:
            reading.fill(fields[0], phrase)
            if reading.details == phrase and len(fitting) == 1 and not reading.values:
                reading.details = turn.plain  # a word that means nothing alone may be part of a name
        elif len(fields) > 1 and len(fitting) == 1 and not (reading.values or reading.details):
            choices = turn.about(step, [f"{field.label}: {phrase}" for field in fields])
            return ask(f'What should "{phrase}" be?', choices, step, topic=Topic.WHICH_FIELD, phrase=phrase)
    for time in reading.vocabulary.of(TimeField):
        _settle_meaning(turn, reading, step, time)
    return None


def _take_the_field_named(turn: Turn, reading: Reading) -> None:
    """Apply an answer that names the field which was asked for, in the user's own way: "the time", "people"."""
    asked, said = turn.last, set(words(turn.text))
    offered = (it for it in reading.vocabulary.fields if any(f"{it.label}: " in choice for choice in asked.choices))
    meant = [it for it in offered if said & {*names_of(it), *getattr(it, "units", ())} - FILLERS]
    if asked.topic == Topic.WHICH_FIELD and len(meant) == 1 and not reading.values:
        reading.left = [asked.phrase]
        reading.fill(meant[0], asked.phrase)


def _take_back_times(turn: Turn, reading: Reading, step: StepView) -> dict[str, list[Field[Any]]]:
    """Unfill a time that is relative, or that would replace a settled one in an answer about something else."""
    asked, doubted = [it for it in reading.vocabulary.fields if it.name in turn.asked_of(step)], {}
    for field in (it for it in reading.vocabulary.times if it.name in reading.values and it.name in step.fields):
        said = reading.values[field.name]
        is_named = has(CORRECTING, turn.text) or names_of(field) & set(words(turn.text)) or has("^(at|by|on)", said)
        is_stray = asked and not is_named and not step.fields[field.name].endswith("(default)")
        is_relative = has("later|earlier|(next|following) day", said) or (said == "now" and len(reading.values) > 1)
        if field not in asked and (is_stray or is_relative):
            reading.left.append(reading.values.pop(field.name))
            doubted[said] = [field, asked[0]] if is_stray else []
    return doubted


def _fitting_fields(turn: Turn, reading: Reading, step: StepView, phrase: str) -> list[Field[Any]]:
    free = {field.name: field for field in reading.vocabulary.fields if field.name not in reading.values}
    asked = [free[name] for name in dict.fromkeys(turn.asked_of(step)) if name in free]
    if re.fullmatch(NUMBER, phrase, re.IGNORECASE):
        return _fields_for_a_number(turn, reading, phrase, asked)
    kind, is_a_place = reading.vocabulary.kind, reading.is_a_place(phrase)
    if kind and kind in asked and not is_a_place:
        return [kind]
    # Of several questions of one type, an answer is to the first.
    spots = [it for it in asked if it.type == "place" and phrases.could_be_a_place(phrase)][:1]
    is_a_sentence = not FILLERS.isdisjoint(phrase.split()) or has(r".*\d.*", phrase)
    could_be_a_name = phrases.could_be_a_person(phrase) and not (reading.details or is_a_sentence)
    others = [it for it in asked if it.type == "text" or (it.type == "person" and could_be_a_name)][:1]
    if (spots or others) and len(phrase) <= _MAX_NAME_CHARS:
        return spots + others
    is_correcting = has(f"{CORRECTING}|about|not", turn.text)
    may_be_a_place = (is_a_place or phrase.istitle()) and f"for {phrase}" not in turn.text
    if phrases.is_surely_a_place(phrase) or (is_correcting and may_be_a_place):
        return spots or _places_to_correct(reading, step, phrase, is_correcting=is_correcting)
    return []


def _fields_for_a_number(turn: Turn, reading: Reading, phrase: str, asked: list[Field[Any]]) -> list[Field[Any]]:
    vocabulary, size = reading.vocabulary, int(phrase) if phrase.isdigit() else 0
    free = [it for it in vocabulary.fields if it.name not in reading.values and size <= getattr(it, "most", 24)]
    hours = [it for it in free if it in vocabulary.times and not vocabulary.last_day]
    counts = [it for it in free if it.type == "count"]
    answered = [it for it in asked if it in hours + counts or it is vocabulary.last_day]
    return answered or (hours if turn.says("move|push|reschedule") else hours + counts)


def _places_to_correct(reading: Reading, step: StepView, phrase: str, *, is_correcting: bool) -> list[Field[Any]]:
    """List the places that a phrase may replace: the one it repeats, the only one the user gave, or else any."""
    fields = [it for it in reading.vocabulary.of(PlaceField) if it.searched and it.name not in reading.values]
    held = {it.name: step.fields.get(it.name, "") for it in fields}
    repeated = [it for it in fields if held[it.name] and has(re.escape(held[it.name].partition(",")[0]), phrase)]
    own = [it for it in fields if it.name not in step.follows]
    given = [it for it in own if held[it.name] and not held[it.name].endswith("(assumed)")]
    return [*(repeated or (given if is_correcting and len(given) == 1 else own))]


def _settle_meaning(turn: Turn, reading: Reading, step: StepView, time: TimeField) -> None:
    """Read whether a time that is given or asked about is when to leave or when to arrive."""
    values, rest, means = reading.values, reading.sentence.rest, f"{time.name}_means"
    if time.arrival_buffer is None or means in values or time.name not in (*values, *turn.asked_of(step)):
        return
    was_now = step.fields.get(time.name, "").endswith("(default)")
    if has(f"{ARRIVING}|{LEAVING}", rest) or (was_now and not turn.says("for")):
        values[means] = "arrival" if has(ARRIVING, rest) else "departure"
        reading.left = [phrase for phrase in reading.left if not has(f"{ARRIVING}|{LEAVING}", phrase)]


def place_own_facts(turn: Turn, reading: Reading, step: StepView | None) -> None:
    """Move what the user says about themselves into the request where it fits, so the scaffold can ask about it."""
    vocabulary, values, questions = reading.vocabulary, reading.values, step.questions if step else ()
    if reading.details and (persons := vocabulary.of(PersonField)):
        asked = (it.field for it in questions if it.type == "person")
        name = next((it.name for it in persons if it.name in values), None) or next(asked, persons[0].name)
        if people.is_of_several(reading.details):
            reading.left.append(reading.details)
        else:
            values |= people.as_arguments({name: f"{values.get(name, '')}, {reading.details}".strip(", ")}, persons)
        reading.details = ""
    who = set(words(" ".join(str(values.get(it.name, "")) for it in vocabulary.of(PersonField))))
    reading.left = [it for it in reading.left if not (who and {*words(it.removesuffix("'s"))} <= who)]
    origin = vocabulary.place("origin")
    if reading.location and origin and origin.name not in values:
        values[origin.name] = reading.location
        reading.location = reading.location if turn.snapshot.user.location else ""
    for nickname, address in list(reading.nicknames.items()):
        wanting = [name for name, said in values.items() if places.nickname_key(str(said)) == nickname]
        wanting += [it.field for it in questions if f'"{nickname}"' in it.text]
        if wanting:
            values[wanting[0]] = f"{nickname}: {address}"
            del reading.nicknames[nickname]
