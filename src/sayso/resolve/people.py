"""A person's details from words such as "Ana Silva, +1 212 555 0123"."""

import re

from sayso.kit import Person

_EMAIL = re.compile(r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+")
_PHONE = re.compile(r"\+?\(?\d[\d ().-]{3,24}\d")
_NAME_WORD = re.compile(r"[^\W\d_]+(?:['\u2019.-][^\W\d_]+)*")
_LEAD_INS = re.compile(
    r"(?i)\b(i['\u2019]?m|i am|it['\u2019]?s|this is|call me|my|the|and|is|are|at|on|for|"
    r"(first |last |full )?name|surname|phone|mobile|cell|number|tel|e-?mail)\b(?![-'\u2019])"
)
_LONGEST_NAME_WORDS = 5


def read_person(words: str, country: str | None) -> Person:
    """Whatever details the words hold. Raises ValueError, in words for the user, for one that is wrong."""
    email = _EMAIL.search(words)
    words = _EMAIL.sub(" ", words)
    phone = _PHONE.search(words)
    names = _NAME_WORD.findall(_LEAD_INS.sub(" ", _PHONE.sub(" ", words)))
    if len(names) > _LONGEST_NAME_WORDS:
        raise ValueError("I can't pick a name out of that.")
    return Person(
        given_name=names[0] if names else None,
        family_name=" ".join(names[1:]) or None,
        phone=_e164(phone[0], country) if phone else None,
        email=email[0] if email else None,
    )


def combine(known: Person, said: Person) -> Person:
    """Adds to what is known, unless a new name shows that this is someone else."""
    if known.given_name and said.given_name and not known.family_name and not said.family_name:
        if said.given_name.casefold() != known.given_name.casefold():  # the last name that we asked for
            said = said.but(given_name=None, family_name=said.given_name)
    elif not is_same_person(known, said):
        return said
    return known.but(**said.model_dump(exclude_none=True))


def is_same_person(one: Person, other: Person) -> bool:
    """Whether their names agree, as far as both go."""
    pairs = ((one.given_name, other.given_name), (one.family_name, other.family_name))
    return all(a.casefold() == b.casefold() for a, b in pairs if a and b)


def is_plain_details(words: str) -> bool:
    """A phone number, with at most a capitalised name beside it."""
    rest = _PHONE.sub(" ", words, count=1).replace(",", " ").split()
    return bool(_PHONE.search(words)) and len(rest) <= 3 and all(word[0].isupper() for word in rest)


def _e164(digits: str, country: str | None) -> str:
    import phonenumbers  # large, and seldom needed

    try:
        number = phonenumbers.parse(digits, country)
    except phonenumbers.NumberParseException:
        number = None
    if number and phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE:
        return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    raise ValueError(f"{digits} isn't a whole phone number: give it with its country code, like +1 212 555 0123.")
