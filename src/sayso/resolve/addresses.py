"""Street addresses: the flat, which no geocoder knows, and whether a geocoder's answer is the address asked for."""

import re
from typing import NamedTuple

from sayso.kit import Place
from sayso.resolve.spelling import fold, key, words_of

_KINDS_OF_UNIT = "apartment|apt|apto|appt|flat|suite|ste|unit|floor|room|rm|piso|depto|appartement|wohnung"
_UNIT = re.compile(
    rf"""\b(?:{_KINDS_OF_UNIT})(?:\b\.?\s*(?:no\b\.?|\#)?\s*(?:[a-z]{{0,2}}-?\d[\w/-]*|[a-z](?![\w']))|\d[\w/-]*)
    | \b(?:\d+(?:st|nd|rd|th)|ground|first|second|third|top)\ (?:floor|fl\b\.?)(?:\ flat\b(?!\ \w\b))?
    | \b(?:basement|garden)\ flat\b
    | \bfl\.?\ \d{{1,2}}\b  # with more digits, that is Florida and a ZIP code
    """,
    re.IGNORECASE | re.VERBOSE,
)
_BARE_UNIT = re.compile(r"#\s?\w[\w-]*|(?<=[ ,])\d{1,3}[A-Z](?=,|$)")
"""A flat only where the address starts with a house number: in "Reforma #222", this is that number."""
_NUMBER = r"(?P<number>\d{1,5}(?:[-/]\d{1,4})?[a-z]?)"
_NUMBER_FIRST = re.compile(rf"#?{_NUMBER} (?P<street>.*[^\W\d].*)")
_NUMBER_LAST = re.compile(rf"(?P<street>.*[^\W\d]\.?) #?(?!\d{{5}}){_NUMBER}")
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_ABBREVIATIONS = """street=st avenue=ave av=ave avenida=ave avda=ave road=rd boulevard=blvd bd=blvd lane=ln drive=dr
    doctor=dr place=pl court=ct square=sq terrace=ter parkway=pkwy highway=hwy circle=cir crescent=cres plaza=plz
    north=n south=s east=e west=w northwest=nw northeast=ne southwest=sw southeast=se junior=jr"""
_SHORT = dict(pair.split("=") for pair in _ABBREVIATIONS.split())
_SHORT |= {word: str(number) for number, word in enumerate(_ORDINALS.split(), 1)}
_STREET_KINDS = frozenset(words_of("st ave rd blvd ln dr pl ct sq ter pkwy hwy cir cres plz way calle rue via rua"))
_DIRECTIONS = frozenset("nsew")
_QUADRANTS = frozenset({"nw", "ne", "sw", "se"})
_SMALL_WORDS = frozenset(words_of("the of de del la le du des di da do"))


class _Line(NamedTuple):
    number: str
    street: list[str]
    """Its words, with those of any town that follows without a comma."""


def split_unit(words: str) -> tuple[str, str]:
    """Return an address without its flat, suite or floor, and that part as it was written."""
    units = _UNIT.findall(words)
    address = _tidy(_UNIT.sub(",", words))
    unmarked = _tidy(_BARE_UNIT.sub(",", address))
    if _NUMBER_FIRST.match(unmarked.casefold()):
        units, address = units + _BARE_UNIT.findall(address), unmarked
    return (address, ", ".join(units)) if units and address else (words, "")


def with_unit(place: Place, unit: str) -> Place:
    """Return the place with a flat or a note after its street, unless it has it already."""
    unit = " ".join(unit.split()).strip(" ,")
    if not unit or f", {unit}," in f"{place.address},":
        return place
    parts = place.address.split(", ")
    if (flat := split_unit(place.address)[1]) and key(unit) in (key(flat), words_of(flat)[-1]):
        return place
    parts = [part for part in parts if part != words_of(unit)[-1].upper()] if _UNIT.fullmatch(unit) else parts
    is_named = len(parts) > 1 and _NUMBER_FIRST.fullmatch(parts[1].casefold()) and not split_unit(place.address)[1]
    after = 2 if is_named else 1
    return place.but(address=", ".join((*parts[:after], unit, *parts[after:])))


def has_house_number(words: str) -> bool:
    return _line(words) is not None


def is_as_asked(words: str, place: Place) -> bool:
    """Say whether a geocoder's answer has the house number and street in these words, if they have any."""
    asked = _line(words)
    if asked is None or place.airport:
        return True
    lines = filter(None, map(_line, place.address.split(", ")[:2]))  # a building's name may come before its street
    return any(line.number == asked.number and _is_same_street(asked.street, line.street) for line in lines)


def best_fits(words: str, found: list[Place]) -> list[Place]:
    """Keep the answers with the number and street asked for, if any have them, and then those in the town named."""
    fitting = [place for place in found if is_as_asked(words, place)] or found
    asked = {*_street_words(words)}
    shared = [len(asked & {*_street_words(place.address.partition(",")[2])}) for place in fitting]
    return [place for place, count in zip(fitting, shared, strict=True) if count == max(shared)]


def _tidy(address: str) -> str:
    address = re.sub(r"\(\s*,\s*\)", ",", address)
    return re.sub(r"^(?:at|in|of) ", "", re.sub(r"\s*,[\s,]*", ", ", address).strip(" ,-"))


def _line(words: str) -> _Line | None:
    """Find the house number and street, in either order: "10, Downing Street", or "Calle Mayor, 5"."""
    text = re.sub(r"^(\d+[a-z]?), ", r"\1 ", fold(words))
    parts = [part.strip() for part in re.sub(r", (\d{1,4}[a-z]?)(?=,|$)", r" \1", text, count=1).split(",")]
    # Further on, a number may be a postcode, as in "75001 Paris", unless a kind of street follows it.
    later = (
        it for part in parts[1:] if (it := _NUMBER_FIRST.fullmatch(part)) and _STREET_KINDS & {*_street_words(part)}
    )
    match = _NUMBER_FIRST.fullmatch(parts[0]) or next(later, None) or _NUMBER_LAST.fullmatch(parts[0])
    return _Line(match["number"], _street_words(match["street"])) if match else None


def _street_words(street: str) -> list[str]:
    street = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", fold(street).replace(".", " "))
    street = re.sub(r"\b([ns]) ([ew])\b", r"\1\2", re.sub(r" ?str(asse)?\b", "strasse", street))
    return [_SHORT.get(word, word) for word in words_of(street) if word not in _SMALL_WORDS]


def _is_same_street(asked: list[str], found: list[str]) -> bool:
    """Compare two streets. What was asked may leave out "Street" or "NW", and may run on into its town."""
    end = next((index + 1 for index, word in enumerate(asked) if index and word in _STREET_KINDS), 0)
    if end and asked[end : end + 1] and asked[end] in _DIRECTIONS | _QUADRANTS:
        end += 1
    needed = {*asked[:end]} if end else {*asked[:1]}
    may_be_left_out = _QUADRANTS if end else _QUADRANTS | _STREET_KINDS
    return "".join(asked) == "".join(found) or (needed <= {*found} and {*found} - may_be_left_out <= {*asked})
