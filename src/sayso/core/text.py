"""Makes text from users, models and providers safe to store, and safe to print without steering a terminal."""

import re
import unicodedata
from typing import Any

MAX_NESTING_LEVELS = 64
"""How many levels of data from outside are kept. A parser stops near 200, and an entry adds a few of its own."""

# Group 1 is a JSON escape to keep: an escaped backslash or a whole surrogate pair. Any other match is a lone surrogate.
_ESCAPES = re.compile(rb"(?i)\\(?:(\\|ud[89ab]..\\ud[c-f]..)|ud[89a-f]..)")
_BREAKS = re.compile(r"\r\n|[\r\v\f\x85\u2028\u2029]")
# Control codes, the marks that reorder text, and surrogates. Joiners stay, since scripts and emoji need them.
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Remove the characters that could steer a terminal. Each line break becomes a newline, and each tab a space."""
    return _UNPRINTABLE.sub("", _BREAKS.sub("\n", text).replace("\t", " "))


def one_line(text: str) -> str:
    """Return printable text on a single line. In a title or a row, a line break could pass for the start of another."""
    return " ".join(printable(text).split())


def folded(text: str) -> str:
    """Return text without its case and accents, for comparing."""
    return unaccented(text.casefold())


def unaccented(text: str) -> str:
    return "".join(it for it in unicodedata.normalize("NFKD", text) if not unicodedata.combining(it))


def has_every_word(text: str, words: str) -> bool:
    """Say whether text holds each of these words, whatever their case and accents."""
    text = folded(text)
    return all(word in text for word in folded(words).split())


def cut(text: str, longest: int) -> str:
    """Shorten text to `longest` characters. An ellipsis marks the cut, so half a price is not taken for the whole."""
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def storable(text: str) -> str:
    """Replace each lone surrogate with "?", since JSON can carry one and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def storable_data(value: Any, levels: int = MAX_NESTING_LEVELS) -> Any:
    """Copy data from outside, making its text storable. Whatever is nested too deep to read back becomes None."""
    if isinstance(value, str):
        return value if value.isascii() else storable(value)
    if not isinstance(value, dict | list | tuple):
        return value
    if levels == 0:
        return None
    if isinstance(value, dict):
        return {storable_data(name): storable_data(part, levels - 1) for name, part in value.items()}
    return [storable_data(part, levels - 1) for part in value]


def whole_characters(json_text: bytes) -> bytes:
    """Replace invalid UTF-8 and lone surrogates in JSON, since one makes a strict parser refuse the whole answer."""
    valid = json_text.decode(errors="replace").encode()
    return _ESCAPES.sub(lambda found: found[0] if found[1] else rb"\ufffd", valid)
