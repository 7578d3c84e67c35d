"""Recognises free-form agreement, since no list of clauses foresees every way of saying "that's right".

The words may come in any order, but only from a closed vocabulary. It has no word for a doubt, a question, a number, a
time, a place or a row of the card, so a phrase that is built from it has nothing to ask for or to change.
"""

import re
from collections.abc import Sequence


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PRONOUNS = _words("that this it those these they everything all")
_SUBJECTS = _PRONOUNS | _words("i we you")
_AUXILIARIES = _words("is are am was were will would should can may do does did has have")
_FINITE_VERBS = _words("is are will would should has have sounds looks seems appears works suits fits matches got")
_STRONG_PRAISE = _words("""
    perfect perfectly excellent fantastic wonderful wonderfully terrific awesome amazing brilliant lovely superb
    splendid fabulous ideal great accurate accurately correctly exact exactly precisely works suits suitable fits
    matches acceptable agreeable satisfactory convenient
""")
_MILD_PRAISE = _words("""
    good fine ok alright nice nicely cool well happy glad satisfied pleased excited helpful proper properly true
    valid confirmed approved accepted agreed agree accept approve suit fit work wanted requested needed asked
    appreciate appreciated instructed specified described expected requesting decided discussed
    verified
""")
# Alone, each may be a question or an order, so it counts only after a verb.
_RIGHT_OR_CORRECT = _words("right correct")
_VERBS = (
    _AUXILIARIES
    | _FINITE_VERBS
    | _words("be been sound look seem understood heard said mentioned noted nailed hit found")
)
_BOOKING_WORDS = _words(
    "book booked reserve reserved proceed continue ahead make making complete finalize finalise arrange confirm"
)
_NEUTRAL_WORDS = _words("""
    a an the my our your me us and to for with by of about as so what just really very quite pretty absolutely
    totally completely entirely definitely certainly indeed truly surely much finally details detail info information
    plan plans thing things way choice option selection request requirement requirements needs schedule process
    reservation booking same want like love had mind in on looking hoping hope given gave provided stated listed
    made done set out enough think believe one now go let please kindly further thanks thank sir madam friend help
    assistance kind data recap summary instructions idea sounding going also
""")
_BEFORE_A_NEW_CLAUSE = (
    _STRONG_PRAISE | _MILD_PRAISE | _RIGHT_OR_CORRECT | _words("and so now please thanks what") | {""}
)
_VOCABULARY = _SUBJECTS | _VERBS | _STRONG_PRAISE | _MILD_PRAISE | _RIGHT_OR_CORRECT | _NEUTRAL_WORDS
# Words of the vocabulary that together say something else.
_OTHER_MEANINGS = re.compile(
    r"\b(?:{})\b".format(
        "|".join(
            (
                # A place or a time.
                "(to|for|my|the|of|by|about|in) work|go (?!ahead|on|for it|with)|to go$|the way",
                "(for|right|it|go|book|reserve) now",
                # More, or another.
                r"(?<!this )(?<!that )(?<!the )one|as well|us all|all of us|(you|me) and|(and|for) (\w+ )?the same",
                r"(an?|for) (good|great|nice|ok|cool|suitable|convenient|accurate|exact)|(book|reserve) (the one|what)",
                r"(want|like|book|reserve) the \w+ (option|choice)|make (it|that|this) (?!reservation|booking|for)\w+",
                # A hedge, or a question in effect.
                "(would|should|may|to) have|may (be|work)|think (about|so)|to (think|look|be)|look for",
                "(want|like|love|confirm|for) .*(details?|info|information)|confirm .*(is|are|works|will)",
                # The user will do it themselves, or already has what they need.
                "let (me|it)|(i|we) (will|can|may|should|have|had|made|booked|reserved|did|do)",
                "my (reservation|booking)|(i am|we are) (all )?(good|fine|ok|alright|set|done)|(?<!proceed )as it is",
            )
        )
    )
)


def is_agreeable(words: Sequence[str], verb: str) -> bool:
    """Say whether a phrase only approves, or urges a booking on, so that it cannot weaken a plainer assent."""
    urging = _BOOKING_WORDS if verb == "book" else frozenset()
    if len(words) < 2 or not (_VOCABULARY | urging).issuperset(words):
        return False
    if _may_be_a_question(words) or _OTHER_MEANINGS.search(" ".join(words)):
        return False
    return not (_STRONG_PRAISE | _MILD_PRAISE | urging).isdisjoint(words) or _is_called_right(words)


def is_full_praise(words: Sequence[str]) -> bool:
    """Say whether an agreeable phrase is a whole, unhedged sentence of praise, which needs no yes beside it."""
    opens_with_its_subject = words[0] in _PRONOUNS | {"you"}
    is_hedged = not _words("was were just think believe hope about can").isdisjoint(words)
    is_strong = not _STRONG_PRAISE.isdisjoint(words) or _is_called_right(words) or "will work" in " ".join(words)
    return opens_with_its_subject and not _FINITE_VERBS.isdisjoint(words) and is_strong and not is_hedged


def _is_called_right(words: Sequence[str]) -> bool:
    """Say whether the phrase states that something is "right" or "correct", as "you have it right" does."""
    places = [at for at, word in enumerate(words) if word in _RIGHT_OR_CORRECT]
    if len(places) != 1 or words[places[0] - 1] in ("all", "to", "please", "will", "can", "should", "and"):
        return False
    return not _VERBS.isdisjoint(words[: places[0]]) and words[-1] != "now"


def _may_be_a_question(words: Sequence[str]) -> bool:
    """Say whether the phrase opens like a question, has a verb before its subject, or ends in a tag: "works right"."""
    inverted = any(
        verb in _AUXILIARIES and following in _SUBJECTS | {"the", "my"} and earlier in _BEFORE_A_NEW_CLAUSE
        for earlier, verb, following in zip(("", *words), words, words[1:], strict=False)
    )
    is_a_tag = words[-1] in _RIGHT_OR_CORRECT and words[-2] in _STRONG_PRAISE | _MILD_PRAISE | _RIGHT_OR_CORRECT
    return "what" in words[:2] or inverted or (is_a_tag and not words[-2].endswith("ly"))
