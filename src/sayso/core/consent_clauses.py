"""The clauses that a plain yes or a plain no is made of. `consent` decides what they add up to.

No clause names a row of the card, such as its time or price: to approve one row is not to approve the card.

Notation: `(a|b)` is a choice, `[a]` is optional, `^` is the start of the message, and `,` is a pause or its end.
"""

import re
from enum import Enum, auto
from functools import lru_cache


class Clause(Enum):
    YES = auto()  # "yes", "confirm"
    ORDER = auto()  # "book it"
    GO_AHEAD = auto()  # "do it"
    CARRY_ON = auto()  # "continue": with the card, or with the booking behind it
    AGREEMENT = auto()  # "that's right"
    PRAISE = auto()  # "it looks good": the card, or the booking behind it
    OK = auto()  # "ok": a yes, unless the user is taking their leave
    FINE = auto()  # "fine": like "ok", but it is also praise
    THANKS = auto()  # goes as well with a no as with a yes
    CONTENT = auto()  # "it's fine": like thanks, but it is also praise
    ECHO = auto()  # a bare "cancel" on a card that cancels, which may be aimed at the card itself
    FAREWELL = auto()  # "that's all": goes only with a no
    FILLER = auto()  # "please"
    NO = auto()


# Word classes.

_THAT = "(that|this|it)"
_DETAILS = "([all [of]] (the|that|this|those|these) (details|info|information|plan|choice|option|arrangement))"
_SUBJECT = f"(([all [of]] ({_THAT}|those|these)|they|everything|all|(that|this) one|{_DETAILS}) [all])"
_SEEMS = "((sounds|looks|seems) [to be])"
_COPULA = f"(is|are|(will|would) [all] be|{_SEEMS}|does (sound|look|seem))"  # "that look right" is a question
_VERY = "([all] [very|really|quite|so|absolutely|totally|completely|entirely|perfectly|exactly|indeed|definitely])"
_TRUE = "(correct|right|accurate|exact|true|in order|spot on|confirmed|approved|agreed|accepted)"
_SUPERB = """(perfect|excellent|fantastic|wonderful|terrific|awesome|amazing|brilliant|lovely|superb|splendid|fabulous
    |marvelous|marvellous|outstanding|super|ideal)"""
_ADEQUATE = "(ok|alright|[just] fine|cool|all good|all set)"
_GOOD = f"({_SUPERB}|great|good|nice|acceptable|suitable|satisfactory|agreeable|convenient)"
_APPROVING = f"({_VERY} ({_TRUE}|{_GOOD}|{_ADEQUATE}|just right))"  # "just great" is sarcasm
_FOR_ME = "((for|to|with|by) (me|us))"
_A_GOOD_PLAN = f"(a plan|a deal|the plan|the one|(a|an) {_VERY} {_GOOD} (plan|idea|choice|option|one))"
_WHAT_I_WANT = """([exactly|just|precisely] (what|as|how) (i|we)
    (want|wanted|need|needed|would like|asked for|requested|had in mind|(am|are) looking for) [it])"""
_WELL = f"(({_VERY}|just) (well|fine|great|good|perfect|perfectly|nicely|wonderfully))"
_WORKS = f"((works|(will|would|does) work) [out] [{_WELL}] [{_FOR_ME}]|(suits|(will|would) suit) (me|us) [{_WELL}])"
_CONTENT_WITH = "((i|we) (am|are) (happy|ok|fine|good|satisfied) with)"
_THANKS = """(([many] thanks|thank you) [a lot|a bunch|[so|very] much|kindly|again] [for (that|[all] (your|the) help)]
    |cheers|much appreciated|[i] appreciate (it|that|(your|the) help)|you (are|have been) [so|very|most] helpful)"""
_I_WANT_TO = "((i|we) (want|would like) [you] to)"
_PLEASE = "([and] [please|just|you (can|may) [please]|let us])"
_KINDLY = f"(({_PLEASE}|[and] {_I_WANT_TO}) [(go ahead|proceed) [and]])"
# An order must reach a pause, or "confirm that is right", which asks for a check, would be two clauses of assent.
_END = f"([for (me|us)] [now|right (now|away)|then] [please] [{_THANKS}] ,)"
# Elsewhere, "correct" may be a question or may ask for a correction.
_CORRECT = f"({_VERY} correct ([{_THANKS}] ,|that is (correct|right)))"

# Clauses that mean the same on every card.

_YES = f"""
    [oh] yes | sure [thing] | absolutely | definitely | certainly | indeed | affirmative | of course | for sure
  | by all means | gladly | ^ y {_END} | you bet | confirmed | (i|we) [do] confirm | [please] confirm {_END}
  | yes [,] ({_THAT} (is|does|will|would) | i (am sure|would|will)) {_END} | (yes [,] i|i (sure|certainly)) do {_END}
  | yes do {_END} | yes [,] {_CORRECT}
"""
_GO_AHEAD = f"""
    {_PLEASE} (go ahead|proceed) {_END} | please do {_END}
  | {_KINDLY} (approve|accept|finalize|finalise|do ({_THAT}|so)|go for it|make it (so|happen)) {_END}
"""
_CARRY_ON = f"""
    {_KINDLY} (go ahead|proceed|continue|confirm [{_THAT}]|(approve|accept|finalize|finalise) ({_THAT}|everything)
              |(go ahead|proceed|go) with {_THAT}) {_END}
"""
_AGREEMENT = f"""
    exactly | precisely | agreed | approved | accepted | (exactly|absolutely|quite) right
  | ((that|this) is|you are) {_VERY} (correct|right) | (i|we) [do] (agree|accept|approve|consent)
  | (^|ok [,]) {_CORRECT}
"""
_PRAISE = f"""
    {_SUBJECT} [really|sure|definitely|certainly] ({_COPULA} {_APPROVING} [{_FOR_ME}] [now] | {_WORKS})
  | {_SUBJECT} {_COPULA} [like] ({_A_GOOD_PLAN} | {_WHAT_I_WANT}) [{_FOR_ME}]
  | (those|these|they|[all] (the|those|these) details) [all] (sound|look|seem) {_APPROVING} [{_FOR_ME}]
  | {_SEEMS} ({_APPROVING} | like {_A_GOOD_PLAN}) [{_FOR_ME}] | {_APPROVING} {_FOR_ME} | works [{_WELL}] {_FOR_ME}
  | {_VERY} {_SUPERB} | exactly {_WHAT_I_WANT} | {_THAT} is (exactly it|it exactly) | spot on
  | you [have] (got|nailed) (it|everything) [all]
  | you (have|[have] got) ({_THAT}|everything|{_DETAILS}) {_VERY} (right|correct)
  | (i|we) [do] (confirm|agree [to|with]|accept|approve [of]|consent [to]) {_SUBJECT}
  | {_CONTENT_WITH} {_SUBJECT} | (i|we) would (like|love) that
"""
_OK = "ok | alright | all right | very well | deal"
_FINE = f"""
    fine | cool | [very] (good|great) | go on {_END} | (good|great) (idea|plan|choice)
  | (that|this) ((is|will be) ({_VERY}|just) fine | will be {_VERY} (ok|alright|all right)) | that is nice
  | (it|everything|they) (is|are|will be) [all] (good|great) | they are fine | {_THAT} (will|would) do [{_WELL}]
"""
_CONTENT = f"""
    all good | {_THAT} is it | {_THAT} (is|{_SEEMS}) [much] better
  | ({_THAT}|everything|all) is {_VERY} (ok|alright|all right|cool|all good|all set) [now]
  | (it|everything|all) (is|(will|would) [all] be) {_VERY} ({_ADEQUATE}|all right) [now] | all is good
"""
_FAREWELL = f"[good] bye | goodbye | {_THANKS} anyway | {_THAT} (is|will be) all [for now|i (need|needed)]"
_FILLER = ", | ^ | ^ right | please | then"
_REFUSAL = f"""
    [actually [,]|sorry [,]] (no [way|need] | not (now|right now|today|yet|this time|at (this time|the moment))
  | never mind | (absolutely|definitely|certainly) not | [just] (forget [about]|scrap|scratch|skip|leave) {_THAT}
  | stop | abort | decline | (i|we) (decline|will pass|would rather not|[have] changed (my|our) mind)
  | do not [do {_THAT}|go ahead|proceed|confirm [{_THAT}]|bother] {_END}
  | {_THAT} (is not (right|correct|good|ok)|is (wrong|incorrect)|(will|does) not (work|do)) [{_FOR_ME}])
"""


def _clauses_naming(verb: str) -> list[tuple[Clause, str]]:
    """List the clauses whose meaning turns on the card's verb: "cancel it" is a yes to one and a no to another."""
    # No noun names a kind of booking: "cancel my appointment" is no answer to a card for a ride.
    noun = {"book": "booking|reservation|order", "cancel": "cancellation", "delete": "deletion"}
    action = f"(the|this|that|my) ({noun.get(verb, verb)})"
    booking = f"(the|this|that|my) ({noun['book']})"
    verbs = {"book": "book|reserve", "delete": "delete|remove"}.get(verb, verb)
    order = f"""(({verbs}) [{_THAT}|{booking}]
        | (make|place|confirm|complete|finalize|finalise|(go ahead|proceed|continue) with) {action})"""

    clauses = [(Clause.NO, f"do not {order} {_END}"), (Clause.YES, f"{_KINDLY} confirm {action} {_END}")]
    if verb == "book":
        clauses += [(Clause.NO, f"cancel [{_THAT}|{booking}]")]
        clauses += [(Clause.GO_AHEAD, f"(i|we) will take {_THAT} {_END}")]
        # Not "my booking" or "is fine", which may say that the user needs no other.
        clauses += [(Clause.PRAISE, f"(the|this|that) ({noun['book']}) (is {_VERY} correct|{_SEEMS} {_APPROVING})")]
    elif verb != "cancel":
        clauses += [(Clause.NO, "cancel [that]")]  # not "cancel it", which may mean the booking behind the card
    if verb in ("book", "save"):
        clauses += [(Clause.YES, f"({_KINDLY}|i|we) confirm [{_THAT}] {_END}")]
    if verb in ("cancel", "change", "delete"):
        clauses += [(Clause.NO, f"[just] keep ({_THAT}|{booking}) [as [it] is]")]
        # This praise is most likely for the thing as it stands, so it needs a yes beside it.
        praise = f"(({_COPULA} {_APPROVING} [{_FOR_ME}] [now]) | {_WORKS})"
        thing = f"(it|everything|(this|that) one|{_DETAILS})"
        clauses += [(Clause.CONTENT, f"{thing} {praise} | {_CONTENT_WITH} {thing}")]
    # These may be aimed at the card itself, to dismiss or to edit it.
    if verb == "cancel":
        clauses += [(Clause.ECHO, f"(cancel | {_KINDLY} cancel (that|this)) {_END}")]
    if verb == "change":
        clauses += [(Clause.ECHO, f"(change | {_KINDLY} change (that|this) | {_I_WANT_TO} {order}) {_END}")]
    return [*clauses, (Clause.ORDER, f"{_KINDLY} {order} {_END}")]


@lru_cache(maxsize=32)
def grammar_for(verb: str) -> list[tuple[Clause, re.Pattern[str]]]:
    """Return a pattern for each kind of clause, in order of precedence: "that is ok" is content before it is praise."""
    is_plain_verb = re.fullmatch("[a-z]+([ _-][a-z]+)*", verb)
    rules = [
        (Clause.FILLER, _FILLER),
        (Clause.NO, f"({_REFUSAL}) [{_END}]"),  # as long as an order, so "forget it" is a no whatever the verb
        (Clause.FAREWELL, _FAREWELL),
        (Clause.THANKS, f"[and] {_THANKS}"),
        (Clause.CONTENT, _CONTENT),
        *(_clauses_naming(re.sub("[_-]", " ", verb)) if is_plain_verb else []),
        (Clause.OK, _OK),
        (Clause.FINE, _FINE),
        (Clause.YES, _YES),
        (Clause.GO_AHEAD, _GO_AHEAD),
        (Clause.CARRY_ON, _CARRY_ON),
        (Clause.AGREEMENT, _AGREEMENT),
        (Clause.PRAISE, _PRAISE),
    ]
    return [(kind, _compile(rule)) for kind, rule in rules]


@lru_cache(maxsize=256)
def _compile(rule: str) -> re.Pattern[str]:
    """Turn the notation into a pattern over words that each end in a space. It has no repetition to run away with."""
    symbols = {"(": "(?:", "[": "(?:", ")": ")", "]": ")?", "|": "|"}
    return re.compile("".join(symbols.get(part) or re.escape(part) + " " for part in re.findall(r"[a-z]+|\S", rule)))
