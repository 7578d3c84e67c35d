"""Cuts text into tokens with one spelling each, so that the grammar need know only "21st", "tuesday" and "pm"."""

import re
import unicodedata
from dataclasses import dataclass


def words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


WEEKDAYS = words("monday tuesday wednesday thursday friday saturday sunday")
MONTHS = words("january february march april may june july august september october november december")

_CARDINALS = words(
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty"
)
_ORDINALS = words(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_NUMBERS = {
    **{word: str(n) for n, word in enumerate(_CARDINALS, 1)},
    **{word: f"{n}th" for n, word in enumerate(_ORDINALS, 1)},
    **{word: f"{n}0" for n, word in enumerate(words("thirty forty fifty sixty seventy eighty ninety"), 3)},
    "thirtieth": "30th",
}
_VARIANTS = {
    "tuesday": "tues",
    "wednesday": "weds",
    "thursday": "thur thurs",
    "september": "sept",
    "tomorrow": "tmr tmrw tmw tomoz tomorow tommorow tommorrow",
    "tonight": "tonite",
    "morning": "morn",
    "night": "nite",
    "noon": "midday noonish",
    "rest": "remainder remaining",
    "time": "timezone",
    "sec": "secs seconds",
    "minute": "minutes min mins m",
    "hour": "hours hr hrs h",
    "day": "days",
    "week": "weeks wk wks",
    "fortnight": "fortnights",
    "month": "months",
    "year": "years yr yrs",
    "until": "till til",
    "through": "thru",
    "christmas": "xmas",
    "a": "an",
    "at": "@",
    "-": "\N{EN DASH} \N{EM DASH} \N{MINUS SIGN}",
}
_SPELLINGS = {
    **_NUMBERS,
    **{name[:3]: name for name in WEEKDAYS + MONTHS},
    **{variant: word for word, variants in _VARIANTS.items() for variant in words(variants)},
}
_COMPOUNDS = {
    pair.replace(" ", joint): whole
    for pair, whole in {
        "any time": "anytime",
        "or so": "ish",
        "- ish": "ish",
        "some time": "sometime",
        "any day": "anytime",
        "all day": "anytime",
        "some day": "sometime",
        "mid day": "noon",
        "mid night": "midnight",
        "week end": "weekend",
        "thanks giving": "thanksgiving",
        "less than": "within",
        "time zone": "time",
        "how about": "maybe",
        "what about": "maybe",
        "lunch time": "lunchtime",
        "dinner time": "dinnertime",
    }.items()
    for joint in (" ", " - ")
}

# No inhabited place is 12 hours behind UTC, so "T09:00-12:00" is a range.
ISO = r"\d{4}-?\d\d-?\d\dt\d\d(?::?\d\d){0,2}(?:\.\d{1,9})?(?:z|(?:\+\d\d|-0\d|-1[01])(?::?\d\d)?)?"
# Without seconds, "10:00-11:00" is a range rather than an offset.
_ISO_WITH_A_SPACE = (
    r"\d{4}-\d\d-\d\d\ \d\d:\d\d(?::\d\d(?:\.\d{1,9})?(?:-\d\d:?\d\d)?)?(?:z|\+\d\d:?\d\d)?(?![\d:-]|\ ?[ap]\.?m)"
)
_TOKEN = re.compile(
    rf"""
      (?P<iso> {ISO} | {_ISO_WITH_A_SPACE} )
    | (?P<meridiem> [ap] (?:\ ?\.\ ?|\ )? m\b | (?<=\d) p\b | (?<=[:.]\d\d) a\b )
    | (?P<oclock> o ['"\u2019\ ]? clock\b )
    | (?P<ordinal> \d+ (?:st|nd|rd|th)\b )
    | \d\d? h \d\d\b
    | \b (?: mid (?=week|morning|afternoon) | work (?=week) )
    | (?:africa|america|antarctica|asia|atlantic|australia|europe|indian|pacific|etc|us) (?:/[\w+-]+){{1,2}}
    | [$£€\#]? \d+ (?:[:.]\d+)*
    | [^\W\d_]+ (?:['\u2019][^\W\d_]+)?
    | [^\s,.!?;()"]
    """,
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Token:
    word: str  # every ordinal ends in "th": "1th", "22th"
    start: int
    end: int
    spelled: bool = False  # a number that was written in words


def tokenise(text: str) -> list[Token]:
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        _append(tokens, Token(_spelling(match), *match.span(), spelled=match[0].lower() in _NUMBERS))
    return tokens


def _spelling(match: re.Match[str]) -> str:
    plain = unicodedata.normalize("NFKD", match[0]).lower()
    word = "".join(str(unicodedata.decimal(c, c)) for c in plain if c not in "'\u2019" and not unicodedata.combining(c))
    match match.lastgroup:
        case "iso":
            return word.replace(" ", "t")
        case "meridiem":
            return f"{word[0]}m"
        case "oclock":
            return "oclock"
        case "ordinal":
            return f"{word[:-2]}th"
    return _SPELLINGS.get(word) or "".join(word.split()) or "?"


def _append(tokens: list[Token], token: Token) -> None:
    """Add a token, joining pairs like "twenty one" and dropping "the", which means something only in "the 18"."""
    if token.spelled and len(tokens) > 1 and tokens[-1].word == "-" and tokens[-2].spelled:
        tokens.pop()
    last = tokens[-1] if tokens else None
    if last and token.spelled and re.fullmatch(r"\d(th)?", token.word):
        tens = "0" if last.word in ("oh", "o") else last.word[0] if last.spelled else ""
        if tens == "0" or (tens and re.fullmatch("[2-9]0", last.word)):
            tokens[-1] = Token(tens + token.word, last.start, token.end, spelled=True)
            return
    for count in (1, 2):
        if whole := _COMPOUNDS.get(" ".join(it.word for it in (*tokens[-count:], token))):
            tokens[-count:] = [Token(whole, tokens[-count].start, token.end)]
            return
    if last and last.word == "the" and not token.word.isdigit():
        tokens.pop()
    tokens.append(token)
