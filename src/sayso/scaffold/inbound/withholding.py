"""Takes secrets out of a message before it is logged, shown again or read by a model."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches

from sayso.core.entries import SecretKind
from sayso.core.redaction import HIDDEN, without_booking_links, without_keys, without_private_addresses
from sayso.scaffold.render.commands import HELP

_TAKES_A_SECRET: dict[str, SecretKind] = {"/calendar": "address", "/key": "key"}
_NOT_SECRET = {
    "/calendar": re.compile(r"(off[.!]?)?", re.IGNORECASE),
    "/key": re.compile(r"([a-z.-]{1,12}|[a-z.-]{1,12}\s+off[.!]?)?", re.IGNORECASE),
}
_COMMAND = re.compile(r"(/calendar(?=https?:|webcals?:)|/[a-z]{1,20})(?:@\w+bot\b)?[\s:=]*(.*)", re.I | re.DOTALL)
_PLAIN_WORD = re.compile(r"[^\W\d_]{1,15}[.,!?]?|\d{1,4}")
_WITHOUT_ITS_SLASH: dict[SecretKind, re.Pattern[str]] = {
    "address": re.compile(r"(\W{0,2}cal[ae]nd[ae]r[\s:=]+)\S+://\S+", re.IGNORECASE),
    "key": re.compile(r"(\W{0,2}key\s+\S+\s+)(?=\S*\d)[!-~]{16,}", re.IGNORECASE),
}
_IN_A_SENTENCE: dict[SecretKind, re.Pattern[str]] = {
    "address": re.compile(r"((?<![\w/])/calendar[\s:=]+)\S*://\S+", re.IGNORECASE),
    "key": re.compile(r"((?<![\w/])/key\s+)(?:\S+\s+)?(?=\S*\d)\S{8,}", re.IGNORECASE),
}


@dataclass(frozen=True)
class Withheld:
    text: str
    """The message as it may be kept."""
    kind: SecretKind | None = None
    """What was taken out, if anything was."""
    secret: str | None = field(default=None, repr=False)
    """What followed a command that takes a secret. Any other secret is dropped."""


def withhold(typed: str) -> Withheld:
    """Split a message into what may be kept and what may not."""
    text = typed.strip()
    if command := _COMMAND.fullmatch(text):
        name, rest = command[1].lower(), command[2]
        if name in _TAKES_A_SECRET:
            if _NOT_SECRET[name].fullmatch(rest):
                return Withheld(f"{name} {rest}".strip())
            return Withheld(f"{name} {HIDDEN}", _TAKES_A_SECRET[name], rest)
        if name not in HELP and rest:
            return _mistyped(name, rest)
    for kind, pattern in _WITHOUT_ITS_SLASH.items():
        if meant := pattern.fullmatch(text):
            return Withheld(meant[1] + HIDDEN, kind)
    return _strays_in(text)


def _mistyped(name: str, rest: str) -> Withheld:
    """Keep only the plain words of an unknown command, or none if it is nearly one that takes a secret."""
    nearest = next(iter(get_close_matches(name, HELP, n=1)), "")
    if nearest in _TAKES_A_SECRET and not _NOT_SECRET[nearest].fullmatch(rest):
        return Withheld(f"{name} {HIDDEN}", _TAKES_A_SECRET[nearest])
    words = (word if _PLAIN_WORD.fullmatch(word) else HIDDEN for word in rest.split())
    return Withheld(" ".join((name, *words)), _strays_in(rest).kind)


def _strays_in(text: str) -> Withheld:
    no_addresses = without_private_addresses(_IN_A_SENTENCE["address"].sub(rf"\1{HIDDEN}", text))
    no_links = without_booking_links(no_addresses)
    kept = without_keys(_IN_A_SENTENCE["key"].sub(rf"\1{HIDDEN}", no_links))
    stages: dict[SecretKind, str] = {"address": no_addresses, "booking link": no_links, "key": kept}
    return Withheld(kept, next((kind for kind, left in stages.items() if left != text), None))
