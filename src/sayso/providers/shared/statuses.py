"""Statuses that a provider has added since its adapter was written."""

import re


def unknown_status(who: str, status: str) -> str:
    """Pass the status on as words, so that "heldForReview" and "HELD_FOR_REVIEW" both read "held for review"."""
    words = re.sub(r"[_-]+|(?<=[a-z])(?=[A-Z])", " ", status[:60]).lower()
    return f'{who} reports the status "{words}", which I don\'t know.'
