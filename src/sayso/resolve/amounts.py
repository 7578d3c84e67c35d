"""Sums of money as people type them: "$50", "50 dollars", "1,200", "€1.200,50"."""

import re
from decimal import Decimal

from sayso.kit import Money
from sayso.resolve.countries import country_of

_NAMES = {
    "USD": "$ us$ dollar dollars buck bucks",
    "EUR": "€ euro euros",
    "GBP": "£ pound pounds quid",
    "JPY": "¥ yen",
    "INR": "₹ rupee rupees",
    "CAD": "c$ ca$",
    "AUD": "a$ au$",
    "CHF": "franc francs",
}
_BY_NAME = {name: code for code, names in _NAMES.items() for name in names.split()}
_EURO_AREA = "AT BE BG CY DE EE ES FI FR GR HR IE IT LT LU LV MT NL PT SI SK"
_BY_COUNTRY = {"US": "USD", "GB": "GBP", "CA": "CAD", "AU": "AUD", "NZ": "NZD", "CH": "CHF", "JP": "JPY", "IN": "INR"}
_BY_COUNTRY |= dict.fromkeys(_EURO_AREA.split(), "EUR")
_DOLLARS = ("USD", "CAD", "AUD", "NZD")
_WORDS = {"ten": 10, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80}
_WORDS |= {"ninety": 90, "a hundred": 100, "one hundred": 100, "a thousand": 1000, "one thousand": 1000}

_AMOUNT = re.compile(
    rf"(?P<minus>[-\u2212] ?)?(?P<before>[^\W\d]{{0,3}}[$€£¥₹]|[a-z]{{3}})? ?(?P<minus2>[-\u2212])?"
    rf"(?P<figure>[0-9][0-9.,' ]{{0,24}}?|{'|'.join(_WORDS)})(?P<thousands>k)? ?(?P<after>[$€£¥₹]|[a-z]{{2,20}})?"
)
_GROUPED = re.compile(
    r"(?P<whole>[1-9]\d{0,2}(?P<by>[.,' ])\d{3}(?:(?P=by)\d{3})*|\d+)(?:(?!(?P=by))[.,](?P<cents>\d\d?))?"
)


NOTHING = frozenset({"free", "nothing", "it's free"})


def is_plain_amount(words: str) -> bool:
    try:
        return words.casefold() in NOTHING or bool(read_amount(words, "USD"))
    except ValueError:
        return False


def read_amount(words: str, usual: str | None) -> Money:
    """`usual` is the currency of a bare number. Raises ValueError, in words for the user."""
    match = _AMOUNT.fullmatch(" ".join(words.casefold().split()).rstrip("."))
    unreadable = ValueError(f'I can\'t read "{words[:40]}" as an amount: write it like $50 or 1,200.50 EUR.')
    if match is None or _contradicts(match["before"], match["after"]):
        raise unreadable
    name = match["after"] or match["before"]
    if name is None and usual is None:
        raise ValueError(f"Which currency is {words.strip()} in? Say it like {words.strip()} USD.")
    currency = _BY_NAME.get(name, name.upper()) if name else usual or ""
    if name in ("$", "dollar", "dollars") and usual in _DOLLARS:
        currency = usual
    try:
        has_three_decimals = Money.of(0, currency).amount.as_tuple().exponent == -3
    except ValueError:
        raise ValueError(f'I don\'t know the currency "{name}": use its code, like USD or EUR.') from None
    text = match["figure"].strip()
    if has_three_decimals and re.fullmatch(r"\d{1,3},\d{3}", text):
        whole, fraction = text.split(",")
        raise ValueError(f"Is that {whole}.{fraction} or {whole}{fraction} {currency}? Write it in one of those ways.")
    is_decimal = has_three_decimals and re.fullmatch(r"(\d+|\d{1,3}(,\d{3})+)\.\d{3}", text)
    if (figure := Decimal(text.replace(",", "")) if is_decimal else _figure(text)) is None:
        raise unreadable
    return Money.of(
        figure * (1000 if match["thousands"] else 1) * (-1 if match["minus"] or match["minus2"] else 1), currency
    )


def currency_in(zone: str) -> str | None:
    """The money used where this is the time zone, for the commonest places."""
    return _BY_COUNTRY.get(country_of(zone) or "")


def _contradicts(before: str | None, after: str | None) -> bool:
    """As "€50 dollars" does, and "$50 CAD" does not."""
    if not (before and after):
        return False
    second = _BY_NAME.get(after, after.upper())
    return _BY_NAME.get(before, before.upper()) != second and not (before == "$" and second in _DOLLARS)


def _figure(text: str) -> Decimal | None:
    """Three digits after a separator are thousands, and one or two are cents."""
    if text in _WORDS:
        return Decimal(_WORDS[text])
    match = _GROUPED.fullmatch(text)
    return Decimal(f"{re.sub('[^0-9]', '', match['whole'])}.{match['cents'] or 0}") if match else None
