"""A person's details, from typed parts or from words such as "Ana Silva, +1 212 555 0123".

Each part is checked by itself, so one that is wrong costs none of the others.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from difflib import SequenceMatcher
from typing import NamedTuple

from sayso.core.text import cut, folded
from sayso.kit import Passport, Person
from sayso.resolve import names

NAME = "name"
"""The key of a name that has not been split. The other keys are `Person`'s own."""
PASSPORT_EXAMPLE = "passport X1234567 US expires 1 May 2031"

_MIN_NAME_LIKENESS = 0.88
_TITLES = ("mrs", "mr", "ms", "miss", "dr")
_GENDERS = dict.fromkeys(("female", "woman", "girl"), "female") | dict.fromkeys(("male", "man", "boy"), "male")
_EMAIL = re.compile(r"[^\s@]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+")
_DATE = (
    r"(?i:\b(?:\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}"
    r"|\d\d?(?:st|nd|rd|th)? (?:of )?[a-z]{3,9},? \d{4}|[a-z]{3,9} \d\d?(?:st|nd|rd|th)?,? \d{4})\b)"
)
_PASSPORT = re.compile(
    r"(?i:passport)(?: (?i:number|no\.?))?:? (?P<number>[A-Z0-9]{5,12}),? \(?(?P<country>[A-Z]{2})\)?,?"
    rf" (?i:exp\w*\.?)(?: on)? (?P<expiry>{_DATE})"
)
# In the order in which they are taken out of the words. What is left is the name.
_PATTERNS = {
    "email": re.compile(r"(?<![^\s,;:<(\"])[^\s,;:<>()\"@]+@[^\s,;:<>()\"]*"),
    "passport": re.compile(rf"{_PASSPORT.pattern}|(?i:passport)[^,;]*"),
    "born_on": re.compile(_DATE),
    "phone": re.compile(r"\+?\(?\d[\d ().-]{3,24}\d"),
    "title": re.compile(rf"(?i)(?<![\w'-])(?:{'|'.join(_TITLES)})\b\.?"),
    "gender": re.compile(r"\b(?:(?i:female|male)|woman|girl|man|boy)\b(?=\s*(?:[,;.]|$|born|and|\d))"),
    "given_name": re.compile(r"(?i:\b(?:first|given) names?(?: is)?):? (?P<it>[^,;]+?)(?=[,;]| and |$| (?i:last|sur))"),
    "family_name": re.compile(r"(?i:\b(?:(?:last|family) name|surname)(?: is)?):? (?P<it>[^,;]+?)(?=[,;]| and |$)"),
}
_LABELS = re.compile(
    r"(?i)\b(?:(?:my|his|her|the) )?(?:i'?m|i am|it'?s|s?he(?:'s| is)|this is|call me|born|dob|date of birth|birthday"
    r"|gender|title|(?:first |last |full )?name(?:'s)?|surname|phone|mobile|cell|number|tel|e-?mail)\b(?![-'])"
)
# Only in lower case, since "My" and "An" are names.
_SMALL_WORDS = re.compile(r"(?<!\S)(?:my|s?he|his|her|the|and|is|are|was|at|on|for)(?!\S)")
_NO_NAME = frozenset({"I", "i", "no", "not", "none", "don't", "have", "has", "only"})
_RELATION = re.compile(
    r"(?i)(?:for )?(?:my|our) (?:\d+[- ]year[- ]old |little |eldest |youngest )?"
    r"((?:grand|step)?(?:daughter|son|child|mother|father|ma|pa)|kid|baby|boy|girl|wife|husband|partner|mum|mom|dad|sister|brother"
    r"|aunt|uncle|niece|nephew|friend|colleague|boss|client|neighbou?r)\b(?:['\u2019]s)?"
)
_AGE = re.compile(r"(?i)\b(?:aged?|(?:s?he|who)(?:'s| is)) \w+(?: years? old)?|\b\w+[- ](?:years?|months?)[- ]old")
_DATE_FORMS = ("%Y-%m-%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d/%m/%Y", "%m/%d/%Y")
_AS_TYPED = str.maketrans(
    {"\u2019": "'", "\u02bc": "'", "\n": ", "} | dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-")
)


class Details(NamedTuple):
    person: Person
    """The parts that are right. A name whose split is in doubt is all in `given_name`."""
    problems: dict[str, str]
    """What is wrong with each of the others, in words for the user."""


def find_parts(words: str) -> dict[str, str]:
    """Take words apart into the text of each detail that they hold."""
    words, parts = _plain(words), {}
    for part, pattern in _PATTERNS.items():
        if found := pattern.search(words):
            parts[part] = (found.groupdict().get("it") or found[0]).strip(" .'")
            words = f"{words[: found.start()]},{words[found.end() :]}"
    pieces = re.split(r"[,;:]", _LABELS.sub(",", _AGE.sub(",", words)))
    runs = [[*filter(None, map(_name_words, _SMALL_WORDS.split(piece)))] for piece in pieces]
    unbroken = [it for it in runs if len(it) == 1]  # any other is likelier a clause, as "It is for my boss" is
    if name := ", ".join(" ".join(it) for it in unbroken or runs if it):
        parts.setdefault("given_name" if "family_name" in parts else NAME, name)
    return parts


def _name_words(text: str) -> str:
    return " ".join(filter(names.is_a_word, (word.strip('.!?"()') for word in text.split())))


def checked(parts: Mapping[str, str], countries: Sequence[str]) -> Details:
    """Check each part's form. `countries` are where a phone number without its code may be from, likeliest first."""
    values: dict[str, object] = {}
    problems = {}
    for part, text in parts.items():
        try:
            values[part] = _value(part, _plain(text), countries)
        except ValueError as error:
            problems[part] = str(error)
    if name := values.pop(NAME, None):
        values = dict(zip(("given_name", "family_name"), names.split(str(name)), strict=True)) | values
    return Details(Person.model_validate(values), problems)


def dates_in(words: str) -> Iterator[date]:
    """Yield each date that the words plainly hold."""
    for text in _PATTERNS["born_on"].findall(_plain(words)):
        with suppress(ValueError):
            yield _date(text)


def split_relation(words: str) -> tuple[str | None, str]:
    """Take "my daughter, Mia" apart."""
    match = _RELATION.match(words)
    return (match[1].casefold(), words[match.end() :]) if match else (None, words)


def is_same_person(one: Person, other: Person) -> bool:
    """Say whether their names agree, as far as both go."""
    pairs = ((one.given_name, other.given_name), (one.family_name, other.family_name))
    return all(folded(a) == folded(b) for a, b in pairs if a and b) or whole_name(one) == whole_name(other)


def is_renamed(before: Person, after: Person) -> bool:
    """Say whether only the spelling of a name has changed. Relatives may share a phone, so the names must be close."""
    pairs = [(getattr(before, part), getattr(after, part)) for part in ("gender", "born_on", "phone", "email")]
    known = [one == other for one, other in pairs if one and other]
    old, new = whole_name(before), whole_name(after)
    is_close = SequenceMatcher(None, old, new).ratio() >= _MIN_NAME_LIKENESS or old.endswith(f" {new}")
    return bool(after.family_name and known) and all(known) and is_close


def pooled(accounts: Iterable[Person]) -> Person:
    """Put together several accounts of one person. A later one wins, unless its name has yet to be split."""
    in_order = sorted(accounts, key=lambda person: person.family_name is not None)
    return Person().but(**{part: value for person in in_order for part, value in person if value is not None})


def name_of(person: Person) -> str:
    return str(person.only(("given_name", "family_name")))


def whole_name(person: Person) -> str:
    """Return a name in the form in which names are compared."""
    return folded(name_of(person))


def is_plain_details(words: str) -> bool:
    """Say whether the words are one person's phone number, email address or date, with at most a name and the like."""
    rest, found = _plain(words), set()
    for part, pattern in _PATTERNS.items():
        rest, count = pattern.subn(",", rest, count=1)
        found |= {part} if count else set()
    runs = [run for piece in re.sub(r"(?i)\bborn( on)?\b", "", rest).split(",") if (run := piece.split())]
    is_one_name = len(runs) <= 1 and all(len(run) <= 3 for run in runs)
    are_names = all(names.is_a_word(word) and not word[0].islower() for run in runs for word in run)
    return bool(found & {"phone", "email", "born_on", "passport"}) and is_one_name and are_names


def _plain(text: str) -> str:
    """Undo what copying and keyboards do to text: wide digits, separate accents, fancy dashes and apostrophes."""
    letters = unicodedata.normalize("NFKC", text).translate(_AS_TYPED)
    return " ".join("".join(it for it in letters if unicodedata.category(it) != "Cf" or it in "\u200c\u200d").split())


def _value(part: str, text: str, countries: Sequence[str]) -> object:
    match part:
        case "title" if text.casefold() in _TITLES:
            return text.casefold()
        case "title":
            raise ValueError("A title is one of Mr, Ms, Mrs, Miss and Dr.")
        case "gender" if text.casefold() in _GENDERS:
            return _GENDERS[text.casefold()]
        case "gender":
            raise ValueError("I need the gender as on their ID: female or male.")
        case "born_on":
            return _date(text)
        case "phone":
            return _e164(text, countries)
        case "email" if _EMAIL.fullmatch(text):
            return text
        case "email":
            raise ValueError(f"{cut(text, 60)} isn't a whole email address.")
        case "passport" if found := _PASSPORT.fullmatch(text):
            return Passport(number=found["number"], country=found["country"], expires_on=_date(found["expiry"]))
        case "passport":
            raise ValueError(f'I need a passport\'s number, country and expiry, like "{PASSPORT_EXAMPLE}".')
    if not names.is_a_name(text) or _NO_NAME.intersection(text.split()):
        raise ValueError("I can't pick a name out of that.")
    return text


def _date(words: str) -> date:
    plain = re.sub(r"(?i)(?<=\d)(st|nd|rd|th)\b|,| of", "", words).replace(".", "/")
    readings = set()
    for form in _DATE_FORMS:
        with suppress(ValueError):
            readings.add(datetime.strptime(plain, form).replace(tzinfo=UTC).date())
    if len(readings) != 1:
        fault = "reads two ways" if readings else "isn't a date"
        raise ValueError(f"{words} {fault}: write it like 3 April 1990.")
    return readings.pop()


def _e164(digits: str, countries: Sequence[str]) -> str:
    """Read a number in the first country where it is in use, or else in the first of all if it has the right length."""
    import phonenumbers  # large, and seldom needed

    numbers = {}
    for place, country in enumerate(countries or [None]):
        with suppress(phonenumbers.NumberParseException):
            numbers[place] = phonenumbers.parse(digits, country)
    fitting = [number for number in numbers.values() if phonenumbers.is_valid_number(number)]
    if (
        0 in numbers
        and phonenumbers.is_possible_number_with_reason(numbers[0]) == phonenumbers.ValidationResult.IS_POSSIBLE
    ):
        fitting.append(numbers[0])
    if not fitting:
        raise ValueError(
            f"{cut(digits, 40)} isn't a whole phone number here: give it with its country code, like +1 212 555 0123."
        )
    return phonenumbers.format_number(fitting[0], phonenumbers.PhoneNumberFormat.E164)
