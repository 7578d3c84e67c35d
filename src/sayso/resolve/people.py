"""A person's details from words such as "Ana Silva, +1 212 555 0123"."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime

from sayso.kit import Passport, Person

_EMAIL = re.compile(r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+")
_PHONE = re.compile(r"\+?\(?\d[\d ().-]{3,24}\d")
_DATE = re.compile(
    r"(?i)\b(?:\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}"
    r"|\d\d?(?:st|nd|rd|th)? (?:of )?[a-z]{3,9},? \d{4}|[a-z]{3,9} \d\d?(?:st|nd|rd|th)?,? \d{4})\b"
)
_PASSPORT = re.compile(
    rf"(?i:passport)(?: (?i:number|no\.?))?:? (?P<number>[A-Z0-9]{{5,12}}),? \(?(?P<country>[A-Z]{{2}})\)?,?"
    rf" (?i:exp\w*\.?)(?: on)? (?P<expiry>(?i:{_DATE.pattern.removeprefix('(?i)')}))"
)
_TITLE = re.compile(r"(?i)\b(mrs|mr|ms|miss|dr)\b\.?")
_GENDER = re.compile(r"(?i)\b(?:(?P<female>female|woman|girl)|male|man|boy)\b(?=\s*(?:[,;.]|$|born|and|\d))")
_NAME_WORD = re.compile(r"[^\W\d_]+(?:['\u2019.-][^\W\d_]+)*")
_LEAD_INS = re.compile(
    r"(?i)\b(i['\u2019]?m|i am|it['\u2019]?s|this is|call me|my|his|her|the|and|is|are|was|at|on|for|born|dob|"
    r"date of birth|birthday|gender|title|(first |last |full )?name|surname|phone|mobile|cell|number|tel|e-?mail)\b"
    r"(?![-'\u2019])"
)
_RELATION = re.compile(
    r"(?i)(?:for )?(?:my|our) (?:\d+[- ]year[- ]old |little |eldest |youngest )?"
    r"((?:grand|step)?(?:daughter|son|child|mother|father|ma|pa)|kid|baby|boy|girl|wife|husband|partner|mum|mom|dad|sister|brother"
    r"|aunt|uncle|niece|nephew|friend|colleague|boss|client|neighbou?r)\b(?:['\u2019]s)?"
)
_AGE = re.compile(
    r"(?i)\b(?:aged?|(?:s?he|who)(?:['\u2019]s| is)) \w+(?: years? old)?|\b\w+[- ](?:years?|months?)[- ]old"
)
_DATE_FORMS = ("%Y-%m-%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d/%m/%Y", "%m/%d/%Y")
_LONGEST_NAME_WORDS = 5

PASSPORT_EXAMPLE = "passport X1234567 US expires 1 May 2031"


def read_person(words: str, country: str | None) -> Person:
    """Whatever details the words hold. Raises ValueError, in words for the user, for one that is wrong."""

    def take(pattern: re.Pattern[str]) -> re.Match[str] | None:
        nonlocal words
        found = pattern.search(words)
        words = pattern.sub(",", words, count=1)
        return found

    email, passport, born, phone, title, gender = map(take, (_EMAIL, _PASSPORT, _DATE, _PHONE, _TITLE, _GENDER))
    if "passport" in words.casefold():
        raise ValueError(f'I need a passport\'s number, country and expiry, like "{PASSPORT_EXAMPLE}".')
    names = _NAME_WORD.findall(_LEAD_INS.sub(" ", _AGE.sub(" ", words)))
    if len(names) > _LONGEST_NAME_WORDS:
        raise ValueError("I can't pick a name out of that.")
    details = {
        "title": title and title[1].casefold(),
        "given_name": names[0] if names else None,
        "family_name": " ".join(names[1:]) or None,
        "gender": gender and ("female" if gender["female"] else "male"),
        "born_on": born and _date(born[0]),
        "phone": phone and _e164(phone[0], country),
        "email": email and email[0],
        "passport": passport
        and Passport(number=passport["number"], country=passport["country"], expires_on=_date(passport["expiry"])),
    }
    return Person.model_validate(details)


def split_relation(words: str) -> tuple[str | None, str]:
    """Takes "my daughter, Mia" apart."""
    match = _RELATION.match(words)
    return (match[1].casefold(), words[match.end() :]) if match else (None, words)


def combine(known: Person, said: Person) -> Person:
    """Adds to what is known, unless a new name shows that this is someone else."""
    if known.given_name and said.given_name and not known.family_name and not said.family_name:
        if said.given_name.casefold() != known.given_name.casefold():  # the last name that we asked for
            said = said.but(given_name=None, family_name=said.given_name)
    elif not is_same_person(known, said):
        return said
    return known.but(**{part: value for part, value in said if value is not None})


def is_same_person(one: Person, other: Person) -> bool:
    """Whether their names agree, as far as both go."""
    pairs = ((one.given_name, other.given_name), (one.family_name, other.family_name))
    return all(a.casefold() == b.casefold() for a, b in pairs if a and b)


def is_plain_details(words: str) -> bool:
    """A phone number, an email address or a date, with at most a capitalised name beside the other details."""
    if not any(pattern.search(words) for pattern in (_PHONE, _EMAIL, _DATE)):
        return False
    for pattern in (_EMAIL, _PASSPORT, _DATE, _PHONE, _TITLE, _GENDER):
        words = pattern.sub(",", words, count=1)
    rest = re.sub(r"(?i),|\bborn( on)?\b", " ", words).split()
    return len(rest) <= 3 and all(word[0].isupper() for word in rest)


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


def _e164(digits: str, country: str | None) -> str:
    import phonenumbers  # large, and seldom needed

    try:
        number = phonenumbers.parse(digits, country)
    except phonenumbers.NumberParseException:
        number = None
    if number and phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE:
        return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    raise ValueError(f"{digits} isn't a whole phone number: give it with its country code, like +1 212 555 0123.")
