"""What two spellings of one place name have in common."""

import re
import unicodedata

_PLAIN = dict(zip("øłđðħ\N{LATIN SMALL LETTER DOTLESS I}", "olddhi", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th"}
_UNUSUAL_LETTER = re.compile(f"[{''.join(_PLAIN)}]")
_ACCENT_OR_APOSTROPHE = re.compile("[\u0300-\u036f'`\u2018\u2019\u02bb\u02bc]")
_SHORTENED = {"saint": "st", "sainte": "st", "sankt": "st", "sint": "st", "ste": "st", "fort": "ft", "mount": "mt"}
_LONG_FORM = re.compile(rf"\b(?:{'|'.join(_SHORTENED)})\b")
_WORD = re.compile(r"[^\s!-/:-@\[-`{-~\u2010-\u2015]+")  # not \w, which leaves out the vowel signs of Indian scripts
_GAP = re.compile(r"[\s!-/:-<>-@\[-`{}~\u2010-\u2015]+")  # the same, but for | and =


def fold(text: str) -> str:
    """Return the text in lower case, without accents or apostrophes, and with "Saint" and the like shortened."""
    text = text.casefold()
    if not text.isascii():
        text = _UNUSUAL_LETTER.sub(lambda letter: _PLAIN[letter[0]], unicodedata.normalize("NFKD", text))
    return _LONG_FORM.sub(lambda word: _SHORTENED[word[0]], _ACCENT_OR_APOSTROPHE.sub("", text))


def words_of(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def key(text: str) -> str:
    """Fold a name and close its gaps, so that "Da Nang" is "Danang". The | and = that part a list of names stay."""
    return _GAP.sub("", fold(text).removeprefix("the "))
