"""Words from users, models and providers, made safe to store and to print, where they cannot steer a terminal."""

import re
from typing import Any

DEEPEST = 64
"""How many levels of data from outside are kept. A parser stops near 200, and an entry adds a few of its own."""

# First the escapes to step over, which are a backslash's and a whole pair, and then a surrogate on its own.
_ESCAPES = re.compile(rb"(?i)\\(?:(\\|ud[89ab]..\\ud[c-f]..)|ud[89a-f]..)")
_BREAKS = re.compile(r"\r\n|[\r\v\f\x85\u2028\u2029]")
# Control codes, the marks that reorder text, and surrogates. Joiners stay, since scripts and emoji need them.
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", _BREAKS.sub("\n", text).replace("\t", " "))


def one_line(text: str) -> str:
    """For a title or a row, where a line break could pass for the start of another."""
    return " ".join(printable(text).split())


def cut(text: str, longest: int) -> str:
    """Marked, so that half a price is not taken for the whole."""
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def storable(text: str) -> str:
    """Without lone surrogates, which JSON can carry and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def storable_data(value: Any, levels: int = DEEPEST) -> Any:
    """Data from outside with its text made storable, and with None for whatever is nested too deep to read back."""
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
    """JSON with any half of a character replaced, since a strict parser would refuse the whole answer for it."""
    valid = json_text.decode(errors="replace").encode()
    return _ESCAPES.sub(lambda found: found[0] if found[1] else rb"\ufffd", valid)
