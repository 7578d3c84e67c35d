"""Where a name of something starts and stops in a sentence, and whether it looks like a place."""

import re
from functools import lru_cache

from sayso.agent.basic.english import FILLERS, GAP, VERBS, any_of, has, words
from sayso.kit import Place
from sayso.resolve import airports, places
from sayso.resolve.counts import read_count

_ENDS = re.compile(
    rf"[{GAP};!?]|(?<!\bSt)(?<!\bMt)(?<!\b[A-Z])\.(?!\w)| - |,(?! (?:[A-Z][a-z]+|[A-Z]{{2}} \d))"
    r"|, (?=\w+ (?:me|us|it)\b)"
    r"|\b(?:and|or)\b(?! [A-HJ-Z\d])"
    r"|\b(?i:to|from|for|with|without|but|so|because|if|then|please|thanks|instead|via|by|using|that|which|when|"
    r"i|we|in an?|on (?:my|the)|(?:be|get) there|arriv\w+|leav\w+|as soon|under|ideally|preferably)\b"
)
_PURPOSES = frozenset(words("buy catch check drink eat meet pick rent speak stay talk visit watch"))
_LANDMARKS = (
    "street|st|avenue|ave|road|rd|lane|drive|boulevard|blvd|broadway|square|plaza|station|terminal|airport|park|"
    "center|centre|central|bridge|building|tower|museum|library|hospital|university|stadium|garden|hall|mall|market"
)


def name_at(text: str, start: int, trailing: frozenset[str], stops: tuple[str, ...] = ()) -> str:
    """The name that starts here, short of any of `stops` and without `trailing` words. Empty if there is none."""
    name = re.split(f"(?i){any_of(stops)}", _ENDS.split(text[start:], maxsplit=1)[0], maxsplit=1)[0]
    parts = name.split(" ")
    while parts and set(words(parts[-1])) <= trailing and not _ends_a_name(parts):
        parts.pop()
    return " ".join(parts).rstrip(", ")


def could_be_a_place(name: str) -> bool:
    first = next(iter(words(name)), "a")
    is_a_kind_of_thing = first in ("a", "an") and not places.is_any_airport(name)
    return not (
        is_a_kind_of_thing or (first in VERBS | _PURPOSES and not name.istitle()) or read_count(name) is not None
    )


def is_surely_a_place(name: str) -> bool:
    own = places.is_nickname(re.sub(r"(?i)^(my|our) ", "", name))
    plain = (
        own
        or places.is_plain_address(name)
        or bool(re.fullmatch("[A-Z]{3}|[^aeiouy]{3}", name) and _is_an_airport(name))
    )
    return plain or (could_be_a_place(name) and len(words(name)) <= 5 and has(f"({_LANDMARKS})( \\w)?$", name))


@lru_cache(maxsize=256)
def airport_of(name: str) -> Place | None:
    """One that a city's name, or its own, may stand for."""
    return next(iter(airports.by_city(name) or places.as_airports(name, None)), None)


def _is_an_airport(name: str) -> bool:
    return bool(places.as_airports(name, None))


def _ends_a_name(parts: list[str]) -> bool:
    """As the last word of "Pier One" or "my place" does, though it would mean nothing alone."""
    name = " ".join(parts)
    titled = len(parts) > 1 and parts[-1].istitle() and parts[-2].istitle() and parts[-1].casefold() in FILLERS
    return titled or (len(parts) == 2 and places.is_nickname(name) and parts[-1] == "place") or places.is_here(name)
