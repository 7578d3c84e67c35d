"""English text helpers: filler words, and a sentence whose phrases are consumed as they are read."""

import re
from collections.abc import Iterable

GAP = "\N{BROKEN BAR}"
"""The character that replaces text once it is read, so that no later phrase can run across it."""
HELD = "\N{LATIN CAPITAL LETTER WYNN}"
"""The letter that stands in for text that must be read as one word, such as an address."""


def words(text: str) -> list[str]:
    return re.findall(r"\w+(?:'\w+)*", text.casefold())


VERBS = frozenset(
    words(
        "arrange arrive be book bring call came change come confirm do find get give go have head help hire know leave "
        "locate look make move need order pay request reserve schedule search see send set show switch take tell "
        "travel try use want"
    )
)
FILLERS = VERBS | frozenset(
    words(
        "a about actually after again ah all alright also am an and another any anything are around arriving as at "
        "available back been best better booked booking but by can can't cheap cheaper cheapest choices cool cost "
        "costs could did does else estimate fare finding fine for from getting going good got great had has he headed "
        "heading hello her here hey hi him his hmm how i i'd i'll i'm i've if in instead interested into is it it's "
        "its just kind kindly leaving let let's like list looking looks may maybe me mean meant might mine much must "
        "my myself nearby needed needs new no nope now of off oh ok okay on one oops options or other our out over "
        "perfect please pls possible prefer preferably price prices quick quickly quote rather really recommend "
        "reservation reservations right searching seeking she should so some someone something somewhere soon sorry "
        "sounds suggest sure than thank thanks that that's the them then there there's these they think this those to "
        "too total trip trying type uh um up us wait wanted wants was way we we'd we'll we're well were what what's "
        "whatever whatever's when when's where which whichever who will wish with would yeah yep yes you your"
    )
)
_SHORTHAND = {
    "cant": "can't",
    "dont": "don't",
    "im": "i'm",
    "nevermind": "never mind",
    "nite": "night",
    "nites": "nights",
    "ppl": "people",
    "thx": "thanks",
    "u": "you",
    "wanna": "want to",
    "whats": "what's",
    "wheres": "where's",
}
_MAX_CLAUSES = 16
_CLAUSE_BREAK = r"(?i)((?:[,;!?]|[.:](?= )| - |\b(?:and|also|plus|then)\b)(?:[ ,]|\b(?:and|also|then)\b)*)"


def meaningful(text: str) -> set[str]:
    return set(words(text)) - FILLERS


def any_of(phrases: Iterable[str]) -> str:
    """Build a pattern that matches any of these phrases, longest first. With no phrases, it matches nothing."""
    return rf"\b(?:{'|'.join(map(re.escape, sorted(phrases, key=len, reverse=True))) or '(?!)'})\b"


def has(pattern: str, text: str) -> bool:
    return bool(re.search(rf"(?<!\w)(?:{pattern})(?!\w)", text, re.IGNORECASE))


def clauses(text: str) -> list[tuple[str, str]]:
    """Split text into clauses, each as a pair: the words that join it to the one before, and the clause itself."""
    pieces = ["", *re.split(_CLAUSE_BREAK, text, maxsplit=_MAX_CLAUSES)]
    return list(zip(pieces[::2], pieces[1::2], strict=True))


def tidy(text: str) -> str:
    """Put a message on one line, and spell out a few short forms. Spelling is never repaired: it may be a name's."""
    text = re.sub(r"\s*\n\s*| / ", "; ", text.strip()).replace("\u2019", "'").replace(GAP, " ").replace(HELD, " ")
    parts = text.split()
    if parts and parts[0] != "Im":  # which is also a surname
        parts[0] = _SHORTHAND.get(parts[0].casefold(), parts[0])
    return " ".join(_SHORTHAND.get(part, part) for part in parts)


class Sentence:
    """A text whose phrases are each read once. Whatever is still in `rest` at the end was not understood."""

    def __init__(self, text: str) -> None:
        self.text = self.rest = text

    def find(self, pattern: str) -> list[re.Match[str]]:
        return list(re.finditer(rf"(?<![\w'])(?:{pattern})(?![\w'])", self.rest, re.IGNORECASE))

    def take(self, pattern: str) -> re.Match[str] | None:
        match = next(iter(self.find(pattern)), None)
        if match:
            self.use(*match.span())
        return match

    def use(self, start: int, end: int, mark: str = GAP) -> None:
        self.rest = self.rest[:start] + mark * (end - start) + self.rest[end:]

    def remains(self, known: frozenset[str]) -> list[str]:
        """List the unread phrases that hold an unknown word, without the known words around them."""
        phrases = []
        for found in re.finditer(rf"(?:(?!\.(?!\w)| (?:and|but) (?![A-HJ-Z]))[^{GAP},;!?])+", self.rest):
            clause, typed = found[0], self.text[found.start() : found.end()]
            unknown = [it for it in re.finditer(r"\w[^\s()\"]*", clause) if not set(words(it[0])) <= known]
            if unknown:
                start, end = unknown[0].start(), unknown[-1].end()
                article = re.search(r"(?i)\b(?:an?|my|our|the|new) $", clause[:start])
                stands_alone = not meaningful(clause[end:])  # "a pizza", but not "a shared" before a known noun
                phrases.append(typed[article.start() if article and stands_alone else start : end])
        return phrases
