"""Finds the text that is about a person, and tells one person's from the next. The scaffold reads its parts."""

import re
from typing import Any

from sayso.agent.basic import phrases
from sayso.agent.basic.english import FILLERS, GAP, HELD, Sentence, has, meaningful, words
from sayso.kit import PersonField
from sayso.resolve import airports
from sayso.resolve.counts import read_position
from sayso.resolve.people import NAME, find_parts

_PHONE = r"(?!\d{4}-\d\d-\d\d\b)\+?\(?\d(?:[ ().\u2010-\u2015\u2212-]{0,2}\d){6,14}(?!:)"
_EMAIL = r"[^\s,;:]+@[^\s,;]*\w"
_CONTACT = rf"(?:(?:my |her |his )?(?:phone|mobile|cell|e-?mail|number)(?: number)?(?: is|:)? )?(?:{_PHONE}|{_EMAIL})"
_OF_A_PHONE = "my|our|her|his|their|the|and|with|new|(?:tele)?phone|mobile|cell|contact|passport"
_SOME_OTHER_NUMBER = rf"(?!(?:{_OF_A_PHONE}) )(?-i:[a-z]+) number(?: is|:)?(?: \w\w)? (?:{_PHONE})"
_TITLE = r"(?:mrs|mr|ms|mx|miss|dr)\b\.?"
_BIRTH = rf"(?:(?:born|dob|date of birth|birthday)(?: on| is|:)? )?(?:{phrases.WITH_YEAR})"
_PASSPORT = rf"passport[^;]{{5,40}}?(?:{phrases.WITH_YEAR})"
_GENDER = "female|male|woman|man"
_PARTICULARS = (_PASSPORT, _BIRTH, _GENDER, rf"{_TITLE}(?=,|$)", r"(?:(?:first|last|given|family) |sur)name [^,;]*\w")
_SIGNS = rf"born|dob|birth|passport|(fe)?male|(?:{phrases.WITH_YEAR})(?:(?<=19\d\d)|(?<=20[01]\d))"
_WORD = rf"(?:(?!\d)[^\s,;:.!?@(){HELD}{GAP}])+(?:(?<=\b\w)\.)?"
_NAME = rf"(?:{_TITLE} )?{_WORD}(?: (?!(?:and|my|at|on|to|from|for|with|please)\b){_WORD}){{0,4}}"
_ALSO_NAMES = frozenset({"will", "may", "bill"})
_NUMBERED = (
    r"(?i)(?:^|(?<=[;,.] )|(?<= and ))(?:the |[a-z]+[ _]#?)?(\d|one|two|three|first|second|third)"
    r"(?:(?<=st|nd|rd) (?!name)[a-z]+)? ?(?::|[.)]|-| is) "
)
_BETWEEN_PEOPLE = rf"(?i)(;|,? (?:and|&) |(?<=\w{{4}})\. |(?<=\d)\. |, (?={_TITLE} \w))"


def take_details(sentence: Sentence, known: frozenset[str], *, is_asked: bool) -> str:
    """Take out a person's name and details, each as it was typed. A name needs an introduction or a detail after it."""
    # Unless the text is about a person, a date is the booking's.
    patterns = (*(_PARTICULARS if is_asked or has(_SIGNS, sentence.rest) else ()), _CONTACT)
    spans = []
    for other in sentence.find(_SOME_OTHER_NUMBER):
        sentence.use(*other.span(), HELD)
    for pattern in patterns:
        while detail := sentence.take(pattern):
            spans.append(detail.span())
    introduced = sentence.find(rf"(?:(?:my |the )?name(?: is|'s|:)|(?:this is|i'm|i am)(?= (?-i:[A-Z]))) ({_NAME})")
    name = introduced[0] if introduced else _name_before(sentence.rest[: min(spans)[0] if spans else 0])
    if name and not set(words(name[1])) & (known - _ALSO_NAMES):
        spans.append(name.span(1))
        sentence.use(name.start(0 if introduced else 1), name.end(1))
    return ", ".join(sentence.text[start:end] for start, end in sorted(spans))


def _name_before(text: str) -> re.Match[str] | None:
    """Find the name that the text ends with. Words alone between an address and a comma may be its town."""
    name = re.search(rf"(?i)(?:.*\b(?:for|and|it's) |^|[,;.:] )({_NAME}),? (?:on |at )?$", text)
    if name is None or not phrases.could_be_a_person(name[1]) or airports.by_city(name[1]):
        return None
    may_be_a_town = text[: name.start(1)].endswith(f"{HELD}, ") and text.endswith(", ")
    return None if may_be_a_town else name


def by_number(text: str) -> dict[int, str]:
    """Split text that numbers its people, as in "Guest 1: ...; guest 2: ...". Any other gives nothing."""
    before, *rest = re.split(_NUMBERED, text)
    texts = (re.sub(r"(?:[ ;,.]| and)+$", "", it) for it in rest[1::2])
    return {} if before else dict(zip((read_position(it) or 0 for it in rest[::2]), texts, strict=True))


def one_by_one(text: str) -> list[str]:
    """Split text wherever another full name opens a line or a clause."""
    first, *rest = re.split(_BETWEEN_PEOPLE, text)
    found = [first]
    for joint, piece in zip(rest[::2], rest[1::2], strict=True):
        if _opens_with_a_name(piece) and _opens_with_a_name(found[-1]):
            found.append(piece.strip())
        else:
            found[-1] += joint + piece
    return found


def _opens_with_a_name(text: str) -> bool:
    name = re.match(rf"(?i) ?(?:{_TITLE} )?({_WORD} {_WORD})", text)
    labels = FILLERS | {"name", "born", "date", "phone", "email", "number", "passport"}
    return name is not None and not set(words(name[1])) & (labels - _ALSO_NAMES)


def without_asides(text: str) -> tuple[str, list[str]]:
    """Take out the clauses after a person's first that give no detail of them, and return those too."""
    asides = [clause for clause in re.split(r"[.!;,] ", text.strip(" .!"))[1:] if _is_an_aside(clause)]
    for aside in asides:
        text = text.replace(aside, "").strip(" .!;,")
    return text, asides


def _is_an_aside(clause: str) -> bool:
    is_a_sentence = len(words(clause)) > 2 and not (FILLERS - _ALSO_NAMES).isdisjoint(words(clause))
    may_name_them = has(r"\w*names?", clause) or re.search(r" [A-Z][a-z]", clause)
    return bool(is_a_sentence and meaningful(clause) and not may_name_them and set(find_parts(clause)) <= {NAME})


def is_of_several(text: str) -> bool:
    """Say whether text holds some detail twice, so that it cannot be about one person."""
    text = re.sub(f"(?i){_PASSPORT}", "", text)
    return any(len(Sentence(text).find(it)) > 1 for it in (_BIRTH, _PHONE, _EMAIL, _TITLE, _GENDER))


def as_arguments(texts: dict[str, str], fields: list[PersonField]) -> dict[str, Any]:
    """Turn each person's text, by field name, into a tool's arguments, where one field lists all of its people."""
    arguments: dict[str, Any] = {}
    for field in (it for it in fields if not it.is_further):
        listed = [texts.get(field.nth(number).name, "") for number in range(1, field.most + 1)]
        while listed and not listed[-1]:
            listed.pop()
        if listed:
            arguments[field.name] = listed if len(listed) > 1 else listed[0]
    return arguments
