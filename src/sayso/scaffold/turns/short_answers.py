"""Typed answers plain enough to need no model: a number from a list, a choice by name, or just what was asked for."""

import re
from datetime import datetime

from sayso.core.entries import FilledForm
from sayso.core.messages import Action, Answer, Browse, Command, Message
from sayso.core.request import Given
from sayso.core.yes_no import Reply, read_reply
from sayso.kit import describe_clock
from sayso.resolve import amounts, people, places
from sayso.resolve.counts import read_count, read_days, read_position
from sayso.resolve.links import links_in
from sayso.resolve.times import is_time_of_day, read_time

_LONGEST = 200
_RANGE = re.compile(r"(?i)\b(to|until|till|through|and|weekend)\b|\d ?[-\u2013] ?\d\d?(?![-\d])(?<!-\d\d-\d\d)")
_CLOCK = re.compile(r"(?i)(?:the |at )?(?P<hour>\d\d?)(?::(?P<minute>\d\d)|(?= ?[ap]m)) ?(?P<half>[ap]m)?(?: one)?")
_AROUND_MORE = frozenset({"any", "me", "see", "options", "results", "times"})
_FILLERS = frozenset({"the", "please", "one", "time"})


def plain_answer(text: str, asked: Message, now: datetime) -> list[Command]:
    """Return what the text stands for, or nothing unless every word of it is accounted for."""
    if len(text) > _LONGEST:
        return []
    text = text.strip(" .!")
    return _chosen(text, asked) or _typed(text, asked, now)


def from_a_form(form: FilledForm, asked: Message, now: datetime) -> list[Command]:
    """Return the answers that a form gives to the questions that it was shown for."""
    answers: list[Command] = []
    for field in asked.fields:
        typed = form.answers.get(field.name, {})
        parts = {it.name: typed[it.name] for it in field.inputs if it.name in typed}
        given = Given(parts=parts, words="" if field.inputs else typed.get("words", ""), said_at=now)
        if asked.step and not given.is_empty:
            answers.append(Answer(step=asked.step, field=field.name, given=given))
    return answers


def changes_from(commands: list[Command]) -> dict[str, Given]:
    """Merge answers into changes. Two may be about one field: which time, and whether that is leaving or arriving."""
    changes: dict[str, Given] = {}
    for answer in commands:
        if isinstance(answer, Answer):
            stated = {name: value for name, value in answer.given if value}
            changes[answer.field] = changes.get(answer.field, Given()).but(**stated)
            changes |= answer.others
    return changes


def _chosen(text: str, asked: Message) -> list[Command]:
    if whole := _choice(text, asked):
        return [whole.command]
    parts = re.findall(r"\d+", text) if re.fullmatch(r"[\d ,]+", text) else re.split(r",| and ", text)
    chosen = [_choice(part.strip(), asked) for part in parts]
    commands = [action.command for action in chosen if action]
    # Several at once must answer different questions.
    questions = {(c.field, c.given.means is None) for c in commands if isinstance(c, Answer)}
    return commands if len(questions) == len(parts) else []


def _choice(text: str, asked: Message) -> Action | None:
    choices = asked.choices
    if (position := read_position(text)) is not None:
        # Beside a question about how many, "2" may not mean the second choice.
        unclear = any(field.type == "count" for field in asked.fields) or _has_numbers_to_choose(asked)
        return choices[position - 1] if 1 <= position <= len(choices) and not unclear else None
    if len(choices) == 1 and [it.type for it in asked.fields] == ["place"] and read_reply(text) is Reply.ASSENT:
        return choices[0]
    if asked.options and (clock := _CLOCK.fullmatch(text)):
        return _starting_at(clock, asked)
    words = _words(text)
    named = [action for action in choices if words and words == _words(action.label)]
    named = named or [action for action in choices if words and words <= _words(action.label)]
    named = named or [action for action in asked.shortcuts if words == _words(action.label)]
    named = named or [action for action in asked.actions if _asks_to_browse(words, action)]
    return named[0] if len(named) == 1 else None


def _starting_at(clock: re.Match[str], asked: Message) -> Action | None:
    """Return the one option of a list that starts at this time of day."""
    time = f"{int(clock['hour'])}:{clock['minute'] or '00'} {(clock['half'] or '').lower()}"
    numbers = [
        it.number for it in asked.options if it.legs and describe_clock(it.legs[0].local_start.time()).startswith(time)
    ]
    return next((it for it in asked.choices if [it.number] == numbers), None)


def _has_numbers_to_choose(asked: Message) -> bool:
    """Say whether a provider's own question has choices such as "2 to 10", beside which "3" may be an amount."""
    has_numbers = any(re.search(r"\d", it.label) for it in asked.choices)
    return has_numbers and any(field.type == "answer" for field in asked.fields)


def _asks_to_browse(words: set[str], action: Action) -> bool:
    """A sort must be named in full, since "cheapest" alone picks that one."""
    if not isinstance(browse := action.command, Browse):
        return False
    if browse.lengthens:
        return "more" in words and words <= _words(action.label) | _AROUND_MORE
    return words in (_words(action.label), {"sort", "by", browse.by})


def _typed(text: str, asked: Message, now: datetime) -> list[Command]:
    """Answer the first question of the type that the text plainly is."""
    if sum(field.type == "window" for field in asked.fields) > 1 and (read_days(text) or _RANGE.search(text)):
        return []  # it is not simply the first of them
    counts = [field for field in asked.fields if field.type == "count"]
    if counts and len(asked.fields) > 1 and read_count(text.casefold().removeprefix("for ")) is not None:
        return []  # it could be an hour, a day or how many
    for field in asked.fields if asked.step else ():
        if _is_plainly(field.type, text, now) and asked.step:
            return [Answer(step=asked.step, field=field.name, given=Given(words=text, said_at=now))]
    return []


def _is_plainly(field_type: str, text: str, now: datetime) -> bool:
    match field_type:
        case "place":
            return places.is_plain_address(text)
        case "person":
            return people.is_plain_details(text)
        case "money":
            return amounts.is_plain_amount(text)
        case "link":
            return [it.span for it in links_in(text)] == [(0, len(text))]
        case "count":
            return read_count(text) is not None
        case "window" if is_time_of_day(text, now) and not text.isdigit():
            return False  # it does not say which day
        case "time" | "window":
            return read_time(text, now).problem is None or (field_type == "window" and read_days(text) is not None)
    return False


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold())) - _FILLERS
