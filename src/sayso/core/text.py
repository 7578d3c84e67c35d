"""Words from users, models and providers, made safe to print: they stay text, and cannot steer a terminal."""

import re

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
