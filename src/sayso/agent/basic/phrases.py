"""Finds where a name ends in a sentence, and tells whether a phrase looks like a place or a day."""

import re
from functools import lru_cache

from sayso.agent.basic.english import FILLERS, GAP, VERBS, any_of, has, words
from sayso.kit import Place
from sayso.resolve import airports, places
from sayso.resolve.counts import read_count

_END_OF_NAME = re.compile(
    rf"[{GAP};!?]|(?<!\bSt)(?<!\bMt)(?<!\b[A-Z])\.(?!\w)| - |,(?! (?:[A-Z][a-z]+|[A-Z]{{2}} \d))"
    r"|, (?=\w+ (?:me|us|it)\b)"
    r"|\b(?:and|or)\b(?! [A-HJ-Z\d])"
    r"|\b(?i:to|from|for|with|without|but|so|because|if|then|please|thanks|instead|via|by|using|that|which|when|"
    r"i|we|in an?|on (?:my|the)|(?:be|get) there|arriv\w+|leav\w+|as soon|"
    r"(?:in|on) time|the (?:day|night) (?:before|after)|under|every|each|starting|ideally|preferably)\b"
)
_PURPOSE_VERBS = frozenset(words("buy catch check drink eat finding meet pick rent speak stay talk visit watch"))
_LANDMARKS = (
    "street|st|avenue|ave|road|rd|lane|drive|boulevard|blvd|broadway|square|plaza|station|terminal|airport|park|"
    "center|centre|central|bridge|building|tower|museum|library|hospital|university|stadium|garden|hall|mall|market"
)
_STREETS = "street|st|avenue|ave|road|rd|lane|ln|drive|boulevard|blvd|way|place|court|square|plaza|terrace|broadway"
_FLAT = (
    r"(?:(?:apt|apartment|flat|unit|suite|ste|floor|building)\.? #?|#)(?:\w?\d[\w/-]*|[a-z]\b)"
    r"|(?:\d+\w\w|ground|top|first|second|third) floor"
)
_NOT_IN_A_STREET = "to|from|at|on|in|near|for|of|by|the|and|my|a|one|[ap]m|people|nights?"
_STREET = rf"\d[\w/-]*(?<![ap]m) (?:(?!(?:{_NOT_IN_A_STREET}) )[\w.'-]+ ){{0,4}}(?:{_STREETS})"
ADDRESS = rf"(?<!:)(?:(?:{_FLAT}),? (?:at )?)*{_STREET}(?:\.?,? (?:{_FLAT}))*|(?:{_FLAT}), \d\w*(?= \w)"
_ALSO_SURNAMES = "park|hall|lane|street|bridge|tower|garden"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY = (
    rf"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|{_MONTH}|to(?:day|night|morrow)"
    r"|(?!a(?:rou)?nd|past)\w*(?:st|nd|rd|th)|\d+[/-]\d+|week\w*"
)
_BARE_DAY = r"(?i)(?:the )?(\d\d?)(?:st|nd|rd|th)?"
PEOPLE = (
    r"wife|husband|partner|spouse|family|children|mum|mom|dad|baby|(?:(?:grand)?(?:parent|mother|father|kid|child|son"
    r"|daughter)|brother|sister|sibling|cousin|aunt|uncle|in-law|(?:girl|boy)?friend|colleague|co-?worker|client|mate"
    r"|guest|guy|girl|boy|adult|teen|teenager|toddler)s?"
)
WITH_YEAR = rf"\d{{4}}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{{4}}|(?:\d\w* (?:of )?{_MONTH}|{_MONTH} \d\w*),? \d{{4}}"


def name_at(text: str, start: int, trailing: frozenset[str], stops: tuple[str, ...] = ()) -> str:
    """Return the name that begins at `start`, up to any of `stops` and less `trailing` words, or "" if none does."""
    name = re.split(f"(?i){any_of(stops)}", _END_OF_NAME.split(text[start:], maxsplit=1)[0], maxsplit=1)[0]
    parts = name.split(" ")
    while parts and set(words(parts[-1])) <= trailing and not _ends_a_name(parts):
        parts.pop()
    return " ".join(parts).rstrip(", ")


def could_be_a_place(name: str) -> bool:
    first = next(iter(words(name)), "a")
    is_a_kind_of_thing = first in ("a", "an") and not places.is_any_airport(name)
    is_a_verb = first in VERBS | _PURPOSE_VERBS and not name.istitle()
    names_nothing = has("(^|the )(wrong|other|same|different)", name) and not name.istitle()
    return not (is_a_kind_of_thing or is_a_verb or names_nothing or read_count(name) is not None)


def could_be_a_person(name: str) -> bool:
    """Say whether a name may be a person's. Some words for landmarks, such as "Park", are also surnames."""
    return not is_surely_a_place(name) or has(rf"^[^\W\d]+ ({_ALSO_SURNAMES})$", name)


def is_surely_a_place(name: str) -> bool:
    own = places.is_nickname(re.sub(r"(?i)^(my|our) ", "", name))
    is_an_airport_code = bool(re.fullmatch("[A-Z]{3}|[^aeiouy]{3}", name) and places.as_airports(name, None))
    plain = own or bool(re.match(f"(?i){ADDRESS}", name)) or is_an_airport_code
    return plain or (could_be_a_place(name) and len(words(name)) <= 5 and has(f"({_LANDMARKS})( \\w)?$", name))


@lru_cache(maxsize=256)
def airport_of(name: str) -> Place | None:
    """Return an airport that `name` may stand for, as a city's name or as the airport's own."""
    return next(iter(airports.by_city(name) or places.as_airports(name, None)), None)


def names_a_day(said: str) -> bool:
    return has(rf"{_DAY}|days?|nights", said)


def two_days(said: str) -> tuple[str, str] | None:
    """Split a range into two days that can each stand alone: "3 to 10 March" is "3 March" and "10 March"."""
    inner = re.sub(r"(?i)^(from|between|on|for) ", "", said)
    ends = re.split(r"(?i) (?:to|until|till|through|thru|and|-) ", inner)
    ends = ends if len(ends) > 1 else re.split("[-\N{EN DASH}]", inner)
    if len(ends) != 2:
        return None
    month = re.search(rf"(?i)\b{_MONTH}", inner)
    numbers = [int(number[0]) for end in ends if (number := re.search(r"\d+", end))]
    if month and numbers == sorted(numbers):
        ends = [f"{day[1]} {month[0]}" if (day := re.fullmatch(_BARE_DAY, end)) else end for end in ends]
    return (ends[0], ends[1]) if all(map(names_a_day, ends)) else None


def _ends_a_name(parts: list[str]) -> bool:
    """Say whether the last word belongs to the name, as in "Pier One" or "my place", though it means nothing alone."""
    name = " ".join(parts)
    titled = len(parts) > 1 and parts[-1].istitle() and parts[-2].istitle() and parts[-1].casefold() in FILLERS
    return titled or (len(parts) == 2 and places.is_nickname(name) and parts[-1] == "place") or places.is_here(name)
