"""Small numbers, as people type them."""

import re

_CARDINALS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")


def read_count(word: str) -> int | None:
    word = word.casefold().strip()
    if re.fullmatch(r"-?[0-9]{1,9}", word):
        return int(word)
    return _CARDINALS.index(word) + 1 if word in _CARDINALS else None


def read_position(words: str) -> int | None:
    """A place in a numbered list, from 1: "2", "#2", "number two", "the second one"."""
    match = re.fullmatch(
        r"(?:the |option |number |no\.? ?|#)?(\w+)(?: one| option)?(?:,? please)?[.)!]?", words.casefold().strip()
    )
    if match is None:
        return None
    word = re.sub(r"(?<=\d)(st|nd|rd|th)$", "", match[1])
    return _ORDINALS.index(word) + 1 if word in _ORDINALS else read_count(word)
