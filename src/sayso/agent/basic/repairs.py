"""Handles a self-correction within a message. The new words replace the old, or the user is asked to say it again."""

import re

from sayso.agent.basic import phrases
from sayso.agent.basic.english import any_of, clauses, has, meaningful
from sayso.agent.basic.slot_filling import NUMBER
from sayso.agent.basic.turn import Turn, ask
from sayso.agent.reasoner import Thought
from sayso.kit import ChoiceField
from sayso.resolve.times import find_times

_SURE_MARKERS = r"no,? wait|wait,? no|i meant?|(?:scratch|strike) that|or rather|correction|(?<=, )no(?=,)"
_POSSIBLE_MARKERS = r"sorry|actually|oops|wait|make that|no(?=,| (?:sorry|actually|make)\b)"
_MARKER = rf"(?i)[ ,.;!-]+(?:(?:{_SURE_MARKERS}|{_POSSIBLE_MARKERS})\b[ ,.:;!-]*)+(?:make it )?"
_ORDINAL = r"\d\d?(?:st|nd|rd|th)?"
_CUE = r"(?:to|from|at|in|near) "


def repaired(turn: Turn) -> str:
    text = turn.text
    for marker in reversed(_markers(text)):
        head, tail = text[: marker.start()], text[marker.end() :]
        mended = _repair_time(head, tail) or _repair_number(head, tail)
        text = mended or _repair_choice(turn, head, tail) or _repair_place(head, tail) or text
    return text


def respond(turn: Turn) -> Thought | None:
    """Ask the user to say it again if the message still holds a correction that `repaired` could not apply."""
    for marker in _markers(turn.text):
        head, tail = turn.text[: marker.start()], turn.text[marker.end() :]
        is_sure = has(_SURE_MARKERS, marker[0]) or _says_it_twice(head, tail)
        if is_sure and meaningful(head) and meaningful(tail) and not has("never mind|forget it", tail):
            question = f'I can\'t tell what "{tail[:80]}" replaces. Can you say it again, just as you want it?'
            return ask(question, [], turn.current if turn.current and turn.current.in_focus else None)
    return None


def _markers(text: str) -> list[re.Match[str]]:
    """Find the words that may mark a correction. Those after a negation ("not Friday") have nothing to replace."""
    found = re.finditer(_MARKER, text)
    return [it for it in found if not has(r"not|\w+n't", clauses(text[: it.start()])[-1][1])]


def _says_it_twice(head: str, tail: str) -> bool:
    """Say whether the tail opens with a kind of detail that the head already has."""
    if any(start == 0 for start, _ in find_times(tail)):
        return bool(find_times(head))
    opening = re.match(rf"(?i)(?:{_CUE}|for |(?P<count>{NUMBER})\b)", tail)
    return opening is not None and has(NUMBER if opening["count"] else opening[0].strip(), head)


def _ends_in_a_time(head: str) -> bool:
    return any(end == len(head) for _, end in find_times(head))


def _repair_time(head: str, tail: str) -> str | None:
    """Apply a corrected time. A day replaces the day and an hour the hour, and the rest of the old phrase stands."""
    length = next((end for start, end in find_times(tail) if start == 0), 0)
    if not (length and _ends_in_a_time(head)):
        return None
    start = find_times(head)[-1][0]
    old, new = head[start:], tail[:length]
    if phrases.two_days(old):
        return None
    day, is_a_day, is_an_hour = phrases.day_of(old), phrases.names_a_day(new), phrases.names_hours(new)
    if (bare := re.fullmatch(rf"(?i)(?:on )?the ({_ORDINAL})(.*)", new)) and has(_ORDINAL, day):
        new = re.sub(rf"\b{_ORDINAL}\b", bare[1], re.sub(r"(?i)\b\w+day,? ", "", day), count=1) + bare[2]
    lead = re.match(r"(?i)(?:by|before|after|at) ", old)
    if is_a_day and not is_an_hour and phrases.names_hours(old):
        new = old.replace(day, new) if day and day in old and not phrases.names_hours(day) else ""
    elif not is_a_day and phrases.names_a_day(old):
        new = f"{day} {new}" if day else ""
    elif not is_a_day and lead and new[0].isdigit():
        new = lead[0] + new
    return head[:start] + new + tail[length:] if new else None


def _repair_number(head: str, tail: str) -> str | None:
    old = re.search(rf"(?i)(?<![:.])\b{NUMBER}(?P<unit> ?[ap]m| of us| [a-z]+s| people)?$", head)
    new = re.match(rf"(?i)(?:for )?(?P<it>{NUMBER})\b(?![:.]\d| (?-i:[A-Z]))", tail)
    if not (old and new):
        return None
    unit, rest = old["unit"] or "", tail[new.end() :]
    if unit and re.match(r" (?!(?:on|at|in|for|to|from|please|tomorrow|tonight)\b)\w", rest):
        return head[: old.start()] + new["it"] + rest if rest.startswith(unit) else None
    return head[: old.start()] + new["it"] + unit + rest


def _repair_choice(turn: Turn, head: str, tail: str) -> str | None:
    for field in (field for it in turn.domains.values() for field in it.of(ChoiceField)):
        one = any_of(word for name, others in field.choices.items() for word in (name, *others))
        if (old := re.search(f"(?i){one}$", head)) and (new := re.match(f"(?i)(?:an? )?({one}.*)", tail)):
            return head[: old.start()] + new[1]
    return None


def _repair_place(head: str, tail: str) -> str | None:
    old = re.fullmatch(rf"(?i)(.*)\b({_CUE}|(?=home$))([^,;]+)", head)
    cue = re.match(f"(?i){_CUE}", tail)
    rest = tail[cue.end() :] if cue else tail
    if old is None or (cue and cue[0].casefold() != (old[2].casefold() or "to ")) or _ends_in_a_time(head):
        return None
    new = phrases.name_at(rest[: min((start for start, _ in find_times(rest)), default=None)], 0, frozenset())
    are_places = all(phrases.is_surely_a_place(it) or (it[:1].isupper() and meaningful(it)) for it in (old[3], new))
    return f"{old[1]}{old[2] or 'to '}{rest}" if are_places else None
