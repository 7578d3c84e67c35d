"""Decides whether a typed message is a plain yes, or a plain no, to the card on the user's screen.

A false yes spends money; a missed yes costs one more turn. So the grammar is closed: the whole message must divide into
the clauses of `clauses`. Questions, conditions and hedges need no detecting, as no clause has room for them.
"""

import re
from collections.abc import Sequence
from enum import Enum, auto

from sayso.core.yes_no.clauses import Clause, grammar_for
from sayso.core.yes_no.languages import foreign_clauses
from sayso.core.yes_no.phrases import is_agreeable, is_full_praise
from sayso.core.yes_no.spelling import opening_phrases, plain_words

MAX_CLAUSE_WORDS = 16


class Reply(Enum):
    """What a typed message amounts to: a plain yes, a plain no, or anything else."""

    ASSENT = auto()
    REFUSAL = auto()
    OTHER = auto()


class Assent(Enum):
    """How a message agrees, strongest first. The gate decides which kinds are enough for a card."""

    YES = auto()  # an outright yes, with nothing beside it that weakens it: "yes please", "confirm"
    ORDER = auto()  # an order that names the card's verb: "book it"
    GO_AHEAD = auto()  # an order that names no verb: "do it"
    APPROVAL = auto()  # praise, agreement or a pleasantry: "ok", "sounds good"


# The clauses that make a message assent, strongest first.
_ASSENTS = {
    Clause.YES: Assent.YES,
    Clause.ORDER: Assent.ORDER,
    Clause.GO_AHEAD: Assent.GO_AHEAD,
    Clause.CARRY_ON: Assent.GO_AHEAD,
    Clause.AGREEMENT: Assent.APPROVAL,
    Clause.PRAISE: Assent.APPROVAL,
}
_MILD = {Clause.OK, Clause.FINE}
_FREE_FORM = {Clause.AGREEABLE, Clause.FULL_PRAISE}
_COURTESIES = {Clause.THANKS, Clause.CONTENT}
# On a card that would undo something, these may mean "leave my booking as it is".
_MAY_MEAN_KEEP = {Clause.CARRY_ON, Clause.PRAISE, Clause.FINE, Clause.CONTENT, Clause.ASIDE}
_VERBS_THAT_UNDO_NOTHING = ("book", "save")


def read_reply(text: str, verb: str = "book") -> Reply:
    """Read `text` as the answer to a card that would `verb` something. Whatever is in doubt is OTHER."""
    said = _clauses_in(text, verb)
    if said - _COURTESIES - {Clause.FAREWELL, Clause.ECHO} == {Clause.NO}:
        return Reply.REFUSAL
    return Reply.ASSENT if _assent_of(said, verb) else Reply.OTHER


def assent_in(text: str, verb: str = "book", nouns: Sequence[str] = ()) -> Assent | None:
    """Say how `text` agrees to a card that would `verb` something, or return None if it does not.

    On a card that books, `nouns` name what it books, so that "the NOUN" reads as "the booking".
    """
    if nouns and verb == "book":
        named = "|".join(map(re.escape, nouns))
        text = re.sub(rf"(?i)\b(the|this|that) (?:{named})(?: booking| reservation)?\b", r"\1 booking", text)
    return _assent_of(_clauses_in(text, verb), verb)


def opens_with_assent(text: str, verb: str) -> bool:
    """Say whether a message asks nothing, and opens with a yes or an order. It may have been meant as a plain yes."""
    first = next(iter(opening_phrases(text)), "")
    return "?" not in text and assent_in(first, verb) not in (None, Assent.APPROVAL)


def _assent_of(said: set[Clause], verb: str) -> Assent | None:
    """Return the strongest assent that these clauses give to a card that would `verb` something, or None."""
    if not said or said & {Clause.NO, Clause.FAREWELL}:
        return None
    if said & _FREE_FORM:  # no listed clause matched the phrase, so it is never more than approval
        backing = said - _FREE_FORM - _MILD | ({Clause.PRAISE} if Clause.FULL_PRAISE in said else set())
        return Assent.APPROVAL if _assent_of(backing, verb) else None
    if Clause.ASIDE in said and Clause.YES not in said:
        return None
    if verb not in _VERBS_THAT_UNDO_NOTHING and said & _MAY_MEAN_KEEP:
        too_strong = {Clause.YES, Clause.ORDER}
        said = {Clause.AGREEMENT if clause in too_strong else clause for clause in said}
    if Clause.ECHO in said and not said & {Clause.YES, Clause.ORDER}:
        return None
    if said <= _MILD:
        return Assent.APPROVAL
    return next((assent for clause, assent in _ASSENTS.items() if clause in said), None)


def _clauses_in(text: str, verb: str) -> set[Clause]:
    """Divide the whole message into clauses in the best way, and return their kinds, less fillers.

    The set is empty if the message cannot be divided.
    """
    if said := foreign_clauses(text, verb):
        return said
    words = plain_words(text)
    best: dict[int, list[Clause]] = {0: []}  # by the number of words covered
    for start in range(len(words)):
        if start not in best:
            continue
        span = ""
        for end, word in enumerate(words[start : start + MAX_CLAUSE_WORDS], start + 1):
            span += word + " "
            kind = next((kind for kind, pattern in grammar_for(verb) if pattern.fullmatch(span)), None)
            if kind := kind or _free_form_clause(words, start, end, verb):
                division = [*best[start], kind]
                best[end] = min(best.get(end, division), division, key=_cost)
    return set(best.get(len(words), [])) - {Clause.FILLER}


def _free_form_clause(words: list[str], start: int, end: int, verb: str) -> Clause | None:
    """Classify `words[start:end]` as free-form agreement, or return None.

    The span must run from a pause or a yes to the next pause, so that it cannot be cut out of a question.
    """
    *phrase, pause = words[start:end]
    is_whole_phrase = pause == "," and words[start - 1] in ("^", ",", "yes", "sure", "ok", "exactly")
    if not (is_whole_phrase and is_agreeable(phrase, verb)):
        return None
    return Clause.FULL_PRAISE if is_full_praise(phrase) else Clause.AGREEABLE


def _cost(division: list[Clause]) -> tuple[int, int, int]:
    """Rank a division of a message by its free-form phrases, then its asides, then all its clauses. Fewer is better."""
    return sum(clause in _FREE_FORM for clause in division), division.count(Clause.ASIDE), len(division)


# Stopping. A false stop is safer than a missed one, so these patterns are open: anything may follow them.

_LEAD_IN = (
    "(?:(?:o+h+|a+h+|u+[hm]+|h+m+|w?h?oo+ps|ugh|omg|damn|shit|hey|sorry|actually|please|just|but|ok|yes|thanks) )*"
)
_STOP = r"""(?:no(?!\ (?:problems?|probs?|rush|hurry|worries)\ )|not(?!\ (?:bad|a\ problem)\ )|never\ mind
    |do\ not(?!\ (?:worry|forget)\ )|s+t+o+p+(?!\ (?:at|by)\ )|wa+i+t+|(?:hold|hang)\ (?:on|up|off|it)|pause|halt|abort
    |undo|whoa|w?h?oo+ps|go\ back|one\ (?:sec|second|moment|minute)|(?:forget|scrap|scratch)\ (?:it|that)
    |(?:(?:that|this|it)\ (?:is|was)\ )?(?:the\ |a\ |my\ )?(?:wrong|mistake)|(?:that|this|it)\ is\ not
    |(?:make|change)\ (?:it|that)
    |i\ (?:do\ not\ want|did\ not\ mean|meant|made\ a\ mistake|(?:have\ )?changed\ my\ mind|take\ (?:it|that)\ back)
    |non|nao|nein|neen?|nicht|niet|par[ae]r?|alto|detente|esper[ae]|cancel[ae]r?|arrete[rz]?|attend(?:s|ez)|annule[rz]?
    |warte|abbrechen|basta|ferma(?:ti)?|aspetta|annulla|wacht|annuleer|annuleren
    |(?:cancel|anul|annull|cancell)al[oa]|pode\ cancelar|storniere?)"""
_OPENS_WITH_STOP = re.compile(f"{_LEAD_IN}(?x:{_STOP}) ")
_OPENS_WITH_CANCEL = re.compile(f"{_LEAD_IN}cancel ")
_IS_BARE_CANCEL = re.compile(f"{_LEAD_IN}cancel (?:that |this |the cancellation )?(?:please )?")


def is_stop(text: str, verb: str = "book") -> bool:
    """Say whether `text`, sent just after a yes to a card that would `verb` something, takes that yes back.

    It errs toward True, since a booking that is held back can be confirmed again.
    """
    if (reply := read_reply(text, verb)) is not Reply.OTHER:
        return reply is Reply.REFUSAL
    phrases = opening_phrases(text)
    opening = " ".join(phrases) + " "
    # After a yes to cancelling, "cancel the other one too" is a new request.
    cancels = _IS_BARE_CANCEL.fullmatch if verb == "cancel" else _OPENS_WITH_CANCEL.match
    if _OPENS_WITH_STOP.match(opening) or cancels(opening):
        return True
    return any(_OPENS_WITH_STOP.fullmatch(it + " ") or read_reply(it, verb) is Reply.REFUSAL for it in phrases)
