"""Comparing a name that the user typed with one that a provider lists."""

import re
from unicodedata import combining, normalize


def words_in(name: str) -> set[str]:
    """Return a name's words without their case and accents, which people seldom type."""
    return set(re.findall(r"\w+", "".join(it for it in normalize("NFKD", name.casefold()) if not combining(it))))
