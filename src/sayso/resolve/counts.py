"""Small numbers, as people type them."""

import re

_MOST_DAYS = 400
_CARDINALS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
# Spanish, Portuguese, French, German, Italian and Dutch, without accents. The words for one are also articles, and
# "due" and "sept" are also English, so those are left out.
_IN_OTHER_LANGUAGES = {
    2: "dos dois duas deux zwei twee",
    3: "tres trois drei tre drie",
    4: "cuatro quatro quatre vier quattro",
    5: "cinco cinq funf cinque vijf",
    6: "seis sechs zes",
    7: "siete sete sieben sette zeven",
    8: "ocho oito huit acht otto",
    9: "nueve nove neuf neun negen",
    10: "diez dez dix zehn dieci tien",
}


def read_count(word: str) -> int | None:
    word = word.casefold().strip()
    if re.fullmatch(r"-?[0-9]{1,9}", word):
        return int(word)
    return _CARDINALS.index(word) + 1 if word in _CARDINALS else None


def read_count_in_any_language(word: str) -> int | None:
    """Read a folded word as a number. This only bears out a model's reading, and never gives a field its value."""
    return next((count for count, words in _IN_OTHER_LANGUAGES.items() if word in words.split()), read_count(word))


def read_position(words: str) -> int | None:
    """A place in a numbered list, from 1: "2", "#2", "number two", "the second one"."""
    match = re.fullmatch(
        r"(?:the |option |number |no\.? ?|#)?(\w+)(?: one| option)?(?:,? please)?[.)!]?", words.casefold().strip()
    )
    if match is None:
        return None
    word = re.sub(r"(?<=\d)(st|nd|rd|th)$", "", match[1])
    return _ORDINALS.index(word) + 1 if word in _ORDINALS else read_count(word)


def read_days(words: str) -> int | None:
    """A length of time in days: "2 nights", "for a week", "three days later", or just "2"."""
    match = re.fullmatch(r"(?:for |after )?(\w+)(?: (night|day|week)s?(?: later)?)?", words.casefold().strip())
    if match is None:
        return None
    count = 1 if match[1] == "a" and match[2] else read_count(match[1])
    return count * (7 if match[2] == "week" else 1) if count and 0 < count < _MOST_DAYS else None
