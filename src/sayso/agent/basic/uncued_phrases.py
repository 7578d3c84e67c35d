"""Finds fields for the phrases that had no cue, from what they look like and what the step has asked."""

import re
from datetime import timedelta
from typing import Any

from sayso.agent.basic import phrases
from sayso.agent.basic.english import GAP, has, meaningful, words
from sayso.agent.basic.phrases import could_be_a_place, is_surely_a_place
from sayso.agent.basic.slot_filling import ARRIVING, LEAVING, NUMBER, Reading, value_for
from sayso.agent.basic.turn import CORRECTING, Turn, ask
from sayso.agent.basic.vocabulary import names_of
from sayso.agent.reasoner import Thought
from sayso.kit import Field, PersonField, TextField, TimeField, WindowField
from sayso.resolve import places
from sayso.scaffold.agent_api.snapshot import StepView

_MAX_NAME_CHARS = 60
_A_WEEK = timedelta(days=7)
_WHICH_FIELD = 'What should "{}" be?'
_ABOUT_WHICH_FIELD = re.compile(_WHICH_FIELD.format("(.+)").replace("?", r"\?"))


def place_in_request(reading: Reading) -> None:
    """Assign leftover phrases to a new request's fields. With no step to go by, only sure places and names count."""
    main, origin = reading.vocabulary.main_place, reading.vocabulary.place("origin")
    for phrase in reversed([phrase for phrase in reading.left if reading.is_a_place(phrase)]):
        if main and main.name not in reading.values:
            _fill(reading, main, phrase)
        elif origin and origin.name not in reading.values and f"{phrase} {GAP}" in reading.sentence.rest:  # "A to B"
            _fill(reading, origin, phrase)
    for name in list(reading.left):
        if field := field_for_name(reading, name):
            _fill(reading, field, name)


def field_for_name(reading: Reading, phrase: str) -> Field[Any] | None:
    """Return the field for a capitalised name with no cue: the only required text field that is still empty."""
    needed = [it for it in reading.vocabulary.of(TextField) if it.required and it.name not in reading.values]
    return needed[0] if len(needed) == 1 and phrase.istitle() else None


def place_as_kind(reading: Reading) -> None:
    """Use the thing asked for as the kind, in a request routed by meaning, whose domain does not list that thing."""
    if (kind := reading.vocabulary.kind) and kind.name not in reading.values:
        for thing in [phrase for phrase in reading.left if has(r"^an? \w+( \w+)?$", phrase)][:1]:
            _fill(reading, kind, thing)


def place_in_step(turn: Turn, reading: Reading, step: StepView) -> Thought | None:
    """Assign leftover phrases to an existing step's fields. Return a question if a phrase would fit several."""
    _answer_which_field(turn, reading)
    keep_the_day(turn, reading, step)
    for phrase in list(reading.left):
        fields = _fitting_fields(turn, reading, step, phrase)
        if len(fields) > 1 and not reading.values:
            return ask(_WHICH_FIELD.format(phrase), [f"{field.label}: {phrase}" for field in fields], step)
        if fields:
            _fill(reading, fields[0], phrase)
    for time in reading.vocabulary.of(TimeField):
        read_against_held_time(turn, reading, step, time)
    return None


def keep_the_day(turn: Turn, reading: Reading, step: StepView) -> None:
    """Merge a new time with the step's. Hours narrow its days, and a weekday picks one of them and keeps the hours."""
    is_picked, today = reading.vocabulary.domain.seller and (step.card or step.booking), turn.snapshot.now.date()
    _use_nearest_date(turn, reading, step)
    for name in (field.name for field in reading.vocabulary.of(WindowField) if reading.values.get(field.name)):
        said, held = reading.values[name], step.fields.get(name, "")
        if said == "asap":
            continue
        if not phrases.names_a_day(said):
            if days := phrases.dates_in(step.label if is_picked else held, today):
                reading.values[name] = f"{' to '.join(map(phrases.short, days))} {said}"
        elif not (is_picked and step.booking):
            days, hours = phrases.dates_in(held, today), re.search(r"between .+ and .+ [ap]m", held)
            day = (phrases.weekday_from(days[0], said) if len(days) > 1 else None) or said
            keeps_hours = hours and not phrases.names_hours(said) and not turn.says("any ?time|all day")
            reading.values[name] = f"{day} {hours[0]}" if hours and keeps_hours else day


def _use_nearest_date(turn: Turn, reading: Reading, step: StepView) -> None:
    """For a step a week or more away, read "Saturday" or "the 9th" as the one nearest to it, and not the next one."""
    today = turn.snapshot.now.date()
    for name in (field.name for field in reading.vocabulary.times[:1] if reading.values.get(field.name)):
        shown = step.label if step.booking or step.card else step.fields.get(name, "")
        held = phrases.dates_in(shown, today)
        is_one_day = len(held) == 1 or (held and reading.vocabulary.last_day)
        if is_one_day and held[0] - today >= _A_WEEK:
            reading.values[name] = phrases.nearest_to(held[0], reading.values[name], today)


def place_own_facts(turn: Turn, reading: Reading, step: StepView | None) -> None:
    """Move what the user says about themselves into the request where it fits, so the scaffold can ask about it."""
    vocabulary, values = reading.vocabulary, reading.values
    for person in vocabulary.of(PersonField)[:1]:
        said = values.get(person.name, "")
        if isinstance(said, str) and (said := ", ".join(filter(None, (said, reading.details)))):
            asked = (re.fullmatch(rf"{person.name}(?:_(\d+))?", it.field) for it in (step.questions if step else ()))
            number = next((int(match[1] or 1) for match in asked if match), 1)
            values[person.name], reading.details = [""] * (number - 1) + [said] if number > 1 else said, ""
    origin = vocabulary.place("origin")
    if reading.location and origin and origin.name not in values:
        values[origin.name] = reading.location
        reading.location = reading.location if turn.snapshot.user.location else ""
    for nickname, address in list(reading.nicknames.items()):
        wanting = [name for name, said in values.items() if places.nickname_key(str(said)) == nickname]
        wanting += [it.field for it in (step.questions if step else ()) if f'"{nickname}"' in it.text]
        if wanting:
            values[wanting[0]] = f"{nickname}: {address}"
            del reading.nicknames[nickname]


def _fitting_fields(turn: Turn, reading: Reading, step: StepView, phrase: str) -> list[Field[Any]]:
    free = {field.name: field for field in reading.vocabulary.fields if field.name not in reading.values}
    questions = [question for question in step.questions if question.field in free]
    asked = [free[name] for name in turn.asked if name in free]
    if re.fullmatch(NUMBER, phrase, re.IGNORECASE):
        numeric = [field for field in free.values() if field.type in ("time", "count")]
        numeric += [field for field in asked if field is reading.vocabulary.last_day]
        in_range = [it for it in numeric if (phrase.isdigit() and int(phrase)) <= getattr(it, "most", 24)]
        return [field for field in numeric if field in asked] or in_range
    said = meaningful(phrase)
    offering = [
        it for it in questions if said <= set(words(" ".join(it.choices))) or said & {"airport"} & set(words(it.text))
    ]
    if offering and offering[0].type == "place":
        return [free[offering[0].field]]
    kind = reading.vocabulary.kind
    if kind and kind in asked and not reading.is_a_place(phrase):
        return [kind]
    spots = [field for field in asked if field.type == "place"]
    main: list[Field[Any]] = [field for field in free.values() if field is reading.vocabulary.main_place]
    is_a_name = re.fullmatch(r"(?!(?i:the|my) )[^\W\d_][\w'-]*( [^\W\d_][\w'-]*){0,2}", phrase)
    others = [field for field in asked if field.type == "text" or (field.type == "person" and is_a_name)]
    is_place_or_person = is_surely_a_place(phrase) and phrases.could_be_a_person(phrase)
    if others and not spots and phrase == turn.plain and is_place_or_person:
        return others[:1]
    if reading.is_a_place(phrase) and (is_surely_a_place(phrase) or spots or turn.says(f"{CORRECTING}|about")):
        own = places.is_nickname(phrase) and not spots
        return (main if own or turn.says("^no|instead") else spots[:1] or main) or spots[:1]
    if not could_be_a_place(phrase) or len(phrase) > _MAX_NAME_CHARS:
        return [field for field in asked if field.type == "text"][:1]
    return spots[:1] + others[:1] or (main if phrase.istitle() and has(CORRECTING, turn.text) else [])


def _answer_which_field(turn: Turn, reading: Reading) -> None:
    """Apply an answer to "What should ... be?". The user may name the field in their own way: "the time", "people"."""
    question = turn.last_said("sayso")
    if reading.values or not (about := _ABOUT_WHICH_FIELD.match(question)):
        return
    offered = (field for field in reading.vocabulary.fields if f". {field.label}: " in question)
    meant = [field for field in offered if meaningful(turn.text) & {*names_of(field), *getattr(field, "units", ())}]
    if len(meant) == 1:
        reading.left = [about[1]]
        _fill(reading, meant[0], about[1])


def read_against_held_time(turn: Turn, reading: Reading, step: StepView, time: TimeField) -> None:
    """Interpret words such as "later" and "arrive", which mean something only beside the step's existing time."""
    values, rest, means = reading.values, reading.sentence.rest, f"{time.name}_means"
    was_now = step.fields.get(time.name, "").endswith("(default)")
    if not was_now and has("later|earlier", values.get(time.name, "")):  # it would be counted from now
        reading.left.append(values.pop(time.name))
    at_issue = time.name in values or any(question.field == time.name for question in step.questions)
    if time.arrival_buffer is None or means in values or not at_issue:
        return
    if has(f"{ARRIVING}|{LEAVING}", rest) or (was_now and not turn.says("for")):
        values[means] = "arrival" if has(ARRIVING, rest) else "departure"
        reading.left = [phrase for phrase in reading.left if not has(f"{ARRIVING}|{LEAVING}", phrase)]


def _fill(reading: Reading, field: Field[Any], phrase: str) -> None:
    reading.values[field.name] = value_for(field, phrase)
    reading.left.remove(phrase)
