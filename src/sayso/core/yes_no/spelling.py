"""Turns a typed message into the words of the yes/no grammar, so that its clauses need only one spelling of each."""

import re
import unicodedata
from functools import cache
from string import ascii_lowercase

from sayso.core.text import unaccented

MAX_MESSAGE_CHARS = 240  # nothing longer is plain, and the cap bounds the parser's work

# Not NFKC, which would also turn the Greek question mark into a harmless semicolon.
_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "\u2018\u2019\u02bc\u00a0\u202f\u2009\u3000\u3002\u2013\u2014", "'''    .,,"
)
_EMOJI = {
    "[\N{THUMBS UP SIGN}\N{OK HAND SIGN}][\U0001f3fb-\U0001f3ff]?\ufe0f?": "ok",
    "[\N{WHITE HEAVY CHECK MARK}\N{HEAVY CHECK MARK}\N{CHECK MARK}\N{BALLOT BOX WITH CHECK}]\ufe0f?": "yes",
}
_STOP_EMOJI = (
    "[\N{THUMBS DOWN SIGN}\N{OCTAGONAL SIGN}\N{NO ENTRY}\N{NO ENTRY SIGN}\N{CROSS MARK}\N{RAISED HAND}"
    "\N{HEAVY MULTIPLICATION X}\N{NEGATIVE SQUARED CROSS MARK}\N{FACE WITH NO GOOD GESTURE}]"
)
_TRAILING_OFF = r"\. ?\. ?\.\W*$|^\w+ ?\. ?\.\W*$"  # "ok..." hesitates
# Only some words may be stretched: "yesss" is keen, but "suuure" and "fiiine" are not.
_SPELLINGS = {
    "y+e+s+|ye+a+h*|yeh?|y[eu]+p+|yeap|ya+h?|aye|yessir|yse|y[dwr]es|yes[adm]": "yes",
    "ok+(ay+|ey)?|kk?": "ok",
    "alrighty|allright": "alright",
    "indeedy": "indeed",
    "n|no+|no+pe+|na+h+": "no",
    "sure+|surely": "sure",
    "per+fect+o?": "perfect",
    "ple+a+se+|pleas|pl[sz]": "please",
    "thanks+|thx|ty|thankyou": "thanks",
    "u": "you",
    "ma'?am": "madam",
    "nevermind|nvm": "never mind",
    "(that|it|everything)'?s": r"\1 is",
    "(that|it|this|i)'?ll|(we)'ll": r"\1\2 will",
    "(that|it|i)'?d|(we)'d": r"\1\2 would",
    "(you|they)'?re|(we)'re": r"\1\2 are",
    "(i|you)'?ve": r"\1 have",
    "i'?m": "i am",
    "let'?s": "let us",
    "(do|does|did|is)n'?t": r"\1 not",
    "won'?t": "will not",
    "can'?t|cannot": "can not",
    "betcha": "bet",
}
# No typo of these words spells a word of doubt. Replacing a letter of a short one could: "right" would become "eight".
_LONG_AND_OFTEN_MISTYPED = "absolutely confirm confirmed correct details exactly excellent perfect proceed"
_SHORT_AND_OFTEN_MISTYPED = "great please right sounds thanks that thats"
_NOT_TYPOS = ("pleased", "thank", "threat")


def plain_words(text: str) -> list[str]:
    """Split a message into words in the grammar's spelling, starting with `^` and ending with a pause.

    The list is empty unless the whole message is plain words.
    """
    if len(text) > MAX_MESSAGE_CHARS:
        return []
    text = text.translate(_TO_ASCII)
    for emoji, word in _EMOJI.items():
        text = re.sub(emoji, f" {word}, ", text)
    text = text.replace(" - ", ",").replace("100%", "one hundred percent").strip(" \t\r\n")
    if not re.fullmatch(r"[A-Za-z][A-Za-z' \t\r\n.,;!]*", text) or re.search(_TRAILING_OFF, text):
        return []
    spoken = re.sub(r"[.,;!\n][.,;!\s]*", " , ", text.lower() + ".")
    return ["^", *" ".join(map(_respell, spoken.split())).split()]


def lowered(text: str) -> str:
    """Return the message in lower case, with composed accents and single spaces, or "" if it is too long."""
    if len(text) > MAX_MESSAGE_CHARS:
        return ""
    text = unicodedata.normalize("NFC", text.translate(_TO_ASCII)).lower()
    return re.sub(r"[ \t\r\n]+", " ", text).strip(" ")


def opening_phrases(text: str) -> list[str]:
    """Return the phrases at the start of any message, in the grammar's spelling, without accents or other marks."""
    text = re.sub(_STOP_EMOJI, ", stop, ", text.lstrip()[:MAX_MESSAGE_CHARS].translate(_TO_ASCII))
    text = unaccented(text.lower())
    phrases = (re.findall(r"[^\W_]+(?:'[a-z]+)?", phrase) for phrase in re.split(r"[.,;:!?\n]| but ", text))
    return [" ".join(map(_respell, words)) for words in phrases if words]


def _respell(word: str) -> str:
    for spelling, standard in _SPELLINGS.items():
        if match := re.fullmatch(spelling, word):
            return match.expand(standard)
    return _respell(meant) if (meant := _typos().get(word)) else word


@cache
def _typos() -> dict[str, str]:
    """Map each typo to its word: an inner letter left out, two swapped, one added, or in a long word one replaced."""
    long, short = _LONG_AND_OFTEN_MISTYPED.split(), _SHORT_AND_OFTEN_MISTYPED.split()
    typos: dict[str, str] = {}
    for word in (*short, *long):
        for at in range(1, len(word)):
            start, letter, rest = word[:at], word[at], word[at + 1 :]
            typed = [start + letter + extra + rest for extra in ascii_lowercase]
            typed += [start + rest, start + rest[0] + letter + rest[1:]] if rest else []
            typed += [start + other + rest for other in ascii_lowercase] if word in long else []
            typos |= dict.fromkeys(typed, word)
    return {typo: word for typo, word in typos.items() if typo not in (*long, *short, *_NOT_TYPOS)}
