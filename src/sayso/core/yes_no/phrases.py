"""Agreement in any order of words, for the many ways of saying "that's right" that no list of clauses foresees.

What keeps it closed is the vocabulary. That has no word for a doubt, a question, a number, a time, a place or a row of
the card, so a phrase that is built from it has nothing to ask for or to change.
"""

import re
from collections.abc import Sequence


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_POINTERS = _words("that this it those these they everything all")
_SUBJECTS = _POINTERS | _words("i we you")
_AUXILIARIES = _words("is are am was were will would should can may do does did has have")
_FINITE = _words("is are will would should has have sounds looks seems appears works suits fits matches got")
_STRONG = _words("""
    perfect perfectly excellent fantastic wonderful wonderfully terrific awesome amazing brilliant lovely superb
    splendid fabulous ideal great accurate accurately correctly exact exactly precisely works suits suitable fits
    matches acceptable agreeable satisfactory convenient
""")
_MILD = _words("""
    good fine ok alright nice nicely cool well happy glad satisfied pleased excited helpful proper properly true
    valid confirmed approved accepted agreed agree accept approve suit fit work wanted requested needed asked
    appreciate appreciated instructed specified described expected requesting decided discussed
    verified
""")
# Alone, each may be a question or an order, so it counts only after a verb.
_AFTER_A_VERB = _words("right correct")
_VERBS = (
    _AUXILIARIES | _FINITE | _words("be been sound look seem understood heard said mentioned noted nailed hit found")
)
_BOOKING = _words(
    "book booked reserve reserved proceed continue ahead make making complete finalize finalise arrange confirm"
)
_OTHERS = _words("""
    a an the my our your me us and to for with by of about as so what just really very quite pretty absolutely
    totally completely entirely definitely certainly indeed truly surely much finally details detail info information
    plan plans thing things way choice option selection request requirement requirements needs schedule process
    reservation booking same want like love had mind in on looking hoping hope given gave provided stated listed
    made done set out enough think believe one now go let please kindly further thanks thank sir madam friend help
    assistance kind data recap summary instructions idea sounding going also
""")
_BEFORE_A_NEW_CLAUSE = _STRONG | _MILD | _AFTER_A_VERB | _words("and so now please thanks what") | {""}
_VOCABULARY = _SUBJECTS | _VERBS | _STRONG | _MILD | _AFTER_A_VERB | _OTHERS
# Words of the vocabulary that together say something else.
_SOMETHING_ELSE = re.compile(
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
                # The user will see to it, or has what they need.
                "let (me|it)|(i|we) (will|can|may|should|have|had|made|booked|reserved|did|do)",
                "my (reservation|booking)|(i am|we are) (all )?(good|fine|ok|alright|set|done)|(?<!proceed )as it is",
            )
        )
    )
)


def is_agreeable(words: Sequence[str], verb: str) -> bool:
    """Say whether a phrase only approves, or urges a booking on. Beside plainer assent, it takes nothing away."""
    urging = _BOOKING if verb == "book" else frozenset()
    if len(words) < 2 or not (_VOCABULARY | urging).issuperset(words):
        return False
    if _may_be_a_question(words) or _SOMETHING_ELSE.search(" ".join(words)):
        return False
    return not (_STRONG | _MILD | urging).isdisjoint(words) or _is_called_right(words)


def is_full_praise(words: Sequence[str]) -> bool:
    """Say whether an agreeable phrase is a whole, unhedged sentence of praise, which needs no yes beside it."""
    opens_with_its_subject = words[0] in _POINTERS | {"you"}
    is_hedged = not _words("was were just think believe hope about can").isdisjoint(words)
    is_strong = not _STRONG.isdisjoint(words) or _is_called_right(words) or "will work" in " ".join(words)
    return opens_with_its_subject and not _FINITE.isdisjoint(words) and is_strong and not is_hedged


def _is_called_right(words: Sequence[str]) -> bool:
    places = [at for at, word in enumerate(words) if word in _AFTER_A_VERB]
    if len(places) != 1 or words[places[0] - 1] in ("all", "to", "please", "will", "can", "should", "and"):
        return False
    return not _VERBS.isdisjoint(words[: places[0]]) and words[-1] != "now"


def _may_be_a_question(words: Sequence[str]) -> bool:
    """It opens like one, has a verb ahead of its subject, or ends in a tag, as in "that works right"."""
    inverted = any(
        verb in _AUXILIARIES and following in _SUBJECTS | {"the", "my"} and earlier in _BEFORE_A_NEW_CLAUSE
        for earlier, verb, following in zip(("", *words), words, words[1:], strict=False)
    )
    is_a_tag = words[-1] in _AFTER_A_VERB and words[-2] in _STRONG | _MILD | _AFTER_A_VERB
    return "what" in words[:2] or inverted or (is_a_tag and not words[-2].endswith("ly"))
