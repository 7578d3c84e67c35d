"""Redacts payment card numbers, so that Sayso never holds one, even if a user types it unasked."""

import re

_CARD_LIKE = re.compile(r"(?<![+\w])(?<![0-9][ -])[2-6](?:[ -]?[0-9]){14,15}(?!\w)")


def without_card_numbers(text: str) -> str:
    return _CARD_LIKE.sub(_redacted, text)


def _redacted(match: re.Match[str]) -> str:
    """Mask all but the last four digits of a number that passes the Luhn check. Any other is returned unchanged."""
    digits = re.sub(r"\D", "", match[0])
    doubled = (sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return f"[card ending {digits[-4:]}]" if sum(doubled) % 10 == 0 else match[0]
