"""Web addresses in what people write."""

import re
from typing import NamedTuple

_LINK = re.compile(
    r"(?i)(?<![\w@.:/-])(?:https?://[^\s<>\"]+|(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}/[^\s<>\"]+)(?<![.,;:!?)\]'])"
)


class Link(NamedTuple):
    address: str
    span: tuple[int, int]


def links_in(text: str) -> list[Link]:
    """Find each address, without the punctuation after it. One with no scheme counts only if it has a path."""
    found = _LINK.finditer(text)
    return [Link(it[0] if re.match("(?i)https?://", it[0]) else f"https://{it[0]}", it.span()) for it in found]
