"""Sayso never holds a card number, even one that a user types unasked."""

import re

_CARD_LIKE = re.compile(r"(?<![+\w])(?<![0-9][ -])[2-6](?:[ -]?[0-9]){14,15}(?!\w)")


def without_card_numbers(text: str) -> str:
    return _CARD_LIKE.sub(_redacted, text)


def _redacted(match: re.Match[str]) -> str:
    digits = re.sub(r"\D", "", match[0])
    doubled = (sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return f"[card ending {digits[-4:]}]" if sum(doubled) % 10 == 0 else match[0]  # Luhn's check
