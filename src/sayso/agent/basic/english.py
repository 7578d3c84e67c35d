"""English text helpers: filler words, typo correction, and a sentence whose phrases are consumed as they are read."""

import calendar
import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches

GAP = "\N{BROKEN BAR}"
"""The character that replaces text once it is read, so that no later phrase can run across it."""


def words(text: str) -> list[str]:
    return re.findall(r"\w+(?:'\w+)*", text.casefold())


VERBS = frozenset(
    words(
        "arrange arrive be book bring call change come confirm do find get give go have head help hire know leave "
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
        "perfect please possible prefer preferably price prices quick quickly quote rather really recommend "
        "reservation reservations right searching seeking she should so some someone something somewhere soon sorry "
        "sounds suggest sure than thank thanks that that's the them then there there's these they think this those to "
        "too total trip trying type uh um up us wait wanted wants was way we we'd we'll we're well were what what's "
        "whatever whatever's when when's where which whichever who will wish with would yeah yep yes you your"
    )
)
_SHORTHAND = {
    short: meant
    for meant, shorts in {
        "can't": "cant",
        "don't": "dont",
        "give me": "gimme",
        "going to": "gonna",
        "have to": "gotta",
        "i'm": "im",
        "never mind": "nevermind nvm",
        "night": "nite",
        "nights": "nites",
        "people": "ppl",
        "please": "pls plz",
        "reschedule": "resched",
        "thanks": "thx ty",
        "tomorrow": "tmrw tommorow tommorrow",
        "tonight": "tonite",
        "want to": "wanna",
        "what's": "whats",
        "when's": "whens",
        "where's": "wheres",
        "you": "u",
    }.items()
    for short in shorts.split()
}
_IDIOMS = {
    r"(?:set|run)s? (?:me|us|you) back|(?<=\w )run (?:me|us)(?=\W*$)": "cost",
    r"what(?:'s| is| would be) the (?:damage|(?:going )?rate|charge)|is it (?:expensive|pricey)(?= to)|how pricey"
    r"|what (?:would|will|do|am) (?:i|we|you|they) (?:be |have to )?(?:pay|charg|spend|looking at)\w*(?= for| to| on)"
    r"|ballpark(?: figure)?": "how much",
    r"what (?:would|will|does) (an? .+) (?:be|run|come to|go for)(?=\W*$)": r"how much is \1",
    r"(?:(?:at|about|around) )?(\d\d?(?::\d\d)?(?: ?[ap]m)?|noon)[ -]?ish": r"around \1",
    r"^(?:that's |it's )?(?:way |a bit )?too (?:expensive|pricey|much)(?=\W*$)"
    r"|^(?:(?:show|see)(?: me)? |back to )the list(?: again)?(?=\W*$)": "options",
    r"call off(?! (?:the|my|our|this|that) (?:\w+ ){0,2}(?:trip|plan))": "cancel",
}
_CORRECTION = (  # an opening "no" that corrects something, unlike the one in "no smoking"
    r"^(?i:(?:wait|oh|oops|sorry|actually)\W+no|no\W+wait)\W+(?=\w)(?!(?i:need|thanks?|more|longer)\b)"
    r"|^(?i:no) (?=[A-Z\d]|home\b|work\b|to\w*\b|at\b|from\b)"
)
_MAX_CLAUSES = 16
_CLAUSE_BREAK = r"(?i)((?:[,;!?]|[.:](?= )| - |\b(?:and|also|plus|then)\b)(?:[ ,]|\b(?:and|also|then)\b)*)"
_OFTEN_MISTYPED = words(
    "actually airport book booked cancel cheapest forget from home much need office options people please station "
    "status take thanks the tomorrow tonight want what what's where where's work "
    "january february august september october november december morning afternoon evening"
)
_WEEKDAYS = [day.casefold() for day in calendar.day_name]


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


def corrections(keywords: Iterable[str], known: frozenset[str]) -> dict[str, str]:
    """Map each likely typo or shorthand to what was meant. A known word is never taken for a typo."""
    typos = {typo: word for word in (*keywords, *_OFTEN_MISTYPED, *_WEEKDAYS) for typo in _typos(word)}
    real_words = known.union(_OFTEN_MISTYPED)
    return {typo: word for typo, word in typos.items() if typo not in real_words} | _SHORTHAND


def tidy(text: str, meant: Mapping[str, str]) -> str:
    def correct(word: re.Match[str]) -> str:
        if weekday := _misspelt_weekday(word[0].casefold()):
            return weekday
        is_a_name = word[0].istitle() and word.start() > 0
        return word[0] if is_a_name else meant.get(word[0].casefold(), word[0])

    text = re.sub(_CORRECTION, "no, ", text)
    text = re.sub(r"\s*\n\s*", "; ", text.strip()).replace("\u2019", "'").replace(GAP, " ")
    for idiom, plainly in _IDIOMS.items():
        text = re.sub(rf"(?i)\b(?:{idiom})\b", plainly, text)
    return re.sub(r"[\w'@]+", correct, " ".join(text.split()))


def _misspelt_weekday(word: str) -> str | None:
    """Return the weekday that a word misspells. People spell these by ear, so the match is looser than for a typo."""
    if word.removesuffix("s") in _WEEKDAYS or not re.fullmatch(r"[mtwfs][a-z]{2,7}day", word):
        return None
    return next(iter(get_close_matches(word, _WEEKDAYS, n=1, cutoff=0.8)), None)


def _typos(word: str) -> Iterator[str]:
    """Yield the typos that seldom spell another word: two letters swapped, one doubled, or an inner one dropped."""
    for at in range(1, len(word)):
        yield word[:at] + word[at] + word[at:]
        if at < len(word) - 1:
            yield word[:at] + word[at + 1] + word[at] + word[at + 2 :]
            if len(word) > 5 or (len(word) > 3 and word[at] in "aeiou"):
                yield word[:at] + word[at + 1 :]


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

    def use(self, start: int, end: int) -> None:
        self.rest = self.rest[:start] + GAP * (end - start) + self.rest[end:]

    def remains(self, known: frozenset[str]) -> list[str]:
        """List the unread phrases that hold an unknown word, without the known words around them."""
        phrases = []
        for clause in re.split(rf"[{GAP},;!?]|\.(?!\w)| (?:and|but) (?![A-HJ-Z])", self.rest):
            unknown = [word for word in re.finditer(r"\w[\w'#:&-]*", clause) if not set(words(word[0])) <= known]
            if unknown:
                start, end = unknown[0].start(), unknown[-1].end()
                article = re.search(r"(?i)\b(?:an?|my|our|the|no|new) $", clause[:start])
                stands_alone = not meaningful(clause[end:])  # "a pizza", but not "a shared" before a known noun
                phrases.append(clause[article.start() if article and stands_alone else start : end])
        return phrases
