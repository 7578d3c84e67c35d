"""Reads the two details of a flight that are given as text: seats, and loyalty numbers."""

import re
from typing import NamedTuple

POSITIONS = ("window", "aisle", "middle")
TOGETHER = "together"

_NO_SEAT = frozenset({"none", "any"})
_FILLERS = frozenset({"a", "an", "the", "seat", "seats", "and", "by", "please"})
_SEAT_NUMBER = re.compile(r"[1-9][0-9]{0,2}[a-z]")
_ACCOUNT = re.compile(r"([A-Z][A-Z0-9]|[0-9][A-Z])[ :#-]+([A-Z0-9][A-Z0-9 -]{2,30})")


class SeatWish(NamedTuple):
    """The seats wanted on one leg. With neither a kind nor numbers, none is wanted."""

    kind: str | None = None
    """One of `POSITIONS`, for the first traveller with the others beside them, or `TOGETHER`."""
    numbers: tuple[str, ...] = ()
    """One for each traveller who has a seat, in order."""


class LoyaltyAccount(NamedTuple):
    airline: str
    """Its IATA code."""
    number: str

    def __str__(self) -> str:
        return f"{self.airline} {self.number}"


def read_seats(text: str) -> tuple[SeatWish, ...] | None:
    """Read one wish for all legs, or one for each with semicolons between. Return None if any cannot be read."""
    wishes = [_seat_wish(part) for part in text.casefold().strip("; ").split(";")]
    return None if None in wishes else tuple(wish for wish in wishes if wish is not None)


def read_accounts(text: str) -> tuple[LoyaltyAccount, ...] | None:
    """Read one traveller's accounts. Return None if any cannot be read.

    The airline's code must stand apart, since some programmes' own numbers start with two letters.
    """
    if text.strip().casefold() in ("", "none"):
        return ()
    accounts = []
    for part in filter(None, map(str.strip, re.split(r"[,;]|\bAND\b", text.upper()))):
        match = _ACCOUNT.fullmatch(part)
        if match is None or not all(re.search("[0-9]", group) for group in match[2].split()):
            return None
        accounts.append(LoyaltyAccount(match[1], re.sub("[ -]", "", match[2])))
    return tuple(dict.fromkeys(accounts))


def _seat_wish(text: str) -> SeatWish | None:
    words = [word for word in re.findall(r"\w+", text) if word not in _FILLERS]
    if words and all(map(_SEAT_NUMBER.fullmatch, words)):
        return SeatWish(numbers=tuple(word.upper() for word in words))
    match [word for word in words if word != TOGETHER]:
        case [] if words:
            return SeatWish(TOGETHER)
        case [word] if word in POSITIONS:
            return SeatWish(word)
        case [word] if word in _NO_SEAT:
            return SeatWish(TOGETHER if TOGETHER in words else None)
    return None
