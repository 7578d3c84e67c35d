"""The clauses that a plain yes or a plain no is made of. `reading` decides what they mean together.

No clause names a row of the card, such as its time or price: to approve one row is not to approve the card.

Notation: `(a|b)` is a choice, `[a]` is optional, `^` is the start of the message, and `,` is a pause or its end.
"""

import re
from enum import Enum, auto
from functools import lru_cache


class Clause(Enum):
    """The kinds of clause that a reply can be divided into."""

    YES = auto()  # "yes", "confirm"
    ORDER = auto()  # "book it"
    GO_AHEAD = auto()  # "do it"
    CARRY_ON = auto()  # "continue": may mean the card, or the existing booking that the card is about
    AGREEMENT = auto()  # "that's right"
    PRAISE = auto()  # "it looks good": may also mean either the card or the existing booking
    OK = auto()  # "ok": a yes, unless the user is saying goodbye
    FINE = auto()  # "fine": like "ok", but it is also praise
    THANKS = auto()  # "thanks": may accompany either a yes or a no
    CONTENT = auto()  # "it's fine": like thanks, but it is also praise
    ASIDE = auto()  # "just what I need": agrees beside an outright yes, and may mean anything without one
    AGREEABLE = auto()  # a free-form phrase (see `phrases`), which agrees only beside a plainer assent
    FULL_PRAISE = auto()  # a free-form phrase that is a whole sentence, and agrees by itself
    ECHO = auto()  # a bare "cancel" on a card that cancels, which may be aimed at the card itself
    FAREWELL = auto()  # "that's all": goes only with a no
    FILLER = auto()  # "please"
    NO = auto()


# Word classes.

_THAT = "(that|this|it)"
_DETAILS = """([all [of]] (the|that|this|those|these|your) [above|given|booking|reservation]
    (details|info|information|plan|plans|choice|option|selection|arrangement|arrangements|summary)
    |[all] details|[all [of]] the above|every (detail|thing))"""
_SUBJECT = f"""(([all [of]] ({_THAT}|those|these)|they|everything|all|(that|this) one|{_DETAILS}|what you said)
    [all|here|you said])"""
_SEEMS = "((sounds|looks|seems|appears) [to be])"
_WILL = "(will|would|should|ought to|is going to)"
# Not a bare "look", since "that look right" is a question.
_COPULA = f"(is|are|{_WILL} [all] be|{_SEEMS}|does (sound|look|seem)|is (sounding|looking))"
_VERY = """([all] [very|really|quite|so|pretty|absolutely|totally|completely|entirely|perfectly|exactly|precisely|indeed
    |definitely|certainly|simply|truly|most|more than|very much|also|(one|a) hundred percent])"""
_TRUE = """(correct|right|accurate|exact|true|in order|spot on|right on|on point|[right] on the money|confirmed
    |approved|agreed|accepted)"""
_SUPERB = """(perfect|excellent|fantastic|wonderful|terrific|awesome|amazing|brilliant|lovely|superb|splendid|fabulous
    |marvelous|marvellous|outstanding|super|ideal|delightful|beautiful|flawless|impeccable|spotless)"""
_ADEQUATE = "(ok|alright|[just] fine [and dandy]|cool|all good|all set)"
_GOOD = f"({_SUPERB}|great|good|nice|acceptable|suitable|satisfactory|agreeable|convenient|grand|swell)"
_APPROVING = f"({_VERY} ({_TRUE}|{_GOOD}|{_ADEQUATE}|just (right|perfect)|good to go))"  # "just great" is sarcasm
_FOR_ME = "((for|to|with|by) (me|us [all])|(on|from) my (end|side))"
_AFTER_PRAISE = f"([{_FOR_ME}] [now|then|too|indeed|this time])"
_A_GOOD_PLAN = f"""(a plan|a deal|a go|a winner|(the|my|our) (plan|choice|request)|the (one|ticket)
    |(a|an|the) {_VERY} ({_GOOD}|right|correct) (plan|idea|choice|option|one|fit|thing|details|info|information))"""
_WHAT_I_WANT = """([exactly|just|precisely|absolutely|definitely] (what|as|how|the (one|way|plan|deal)) (i|we)
    (want|wanted|need|needed|would like|like|wish|desire|prefer|meant|expected|(had|have) in mind
    |[have] [just] (asked [for]|requested|said|instructed|specified|decided|discussed|chose|told you)
    |(am|are|was|were) ((looking|hoping|asking|waiting) for|after|requesting|thinking|wanting)) [it|[you] to (do|have)])
"""
_WELL = f"(({_VERY}|just) (well|fine|great|good|ok|perfect|perfectly|nicely|wonderfully|beautifully))"
_WORKS = f"""((works|({_WILL}|does|can|seems to) [all|really|definitely|certainly] work) [out] [{_FOR_ME}] [{_WELL}]
    |(suits|fits|{_WILL} (suit|fit)) [me|us] [{_WELL}]|checks out|does the (job|trick)
    |(suits|fits|meets|{_WILL} (suit|fit|meet)) (my|our) (needs|plans|requirements) [{_WELL}])"""
_CONTENT_WITH = (
    f"((i|we) (am|are) {_VERY} (happy|ok|alright|fine|good|cool|satisfied|pleased|content|down|on board) with)"
)
_THANKS = """(([many] thanks|thank you) [a lot|a bunch|a ton|[so|very] much|kindly|again|in advance]
    [for (that|this|everything|helping [me]|(confirming|checking|verifying) [the details]
        |[all] (your|you|the) [kind|great] (help|assistance|time|patience))]
    |cheers|much appreciated|[i] [really] appreciate (it|that|(your|the) help)
    |you (are|have been) [so|very|most] helpful)"""
_I_WANT_TO = "((i|we) (want|would (like|love)|wish) [you] to)"
_PLEASE = "([and|so|now] [please|kindly|just|you (can|may) [please|now]|let us|feel free to])"
_KINDLY = f"(({_PLEASE}|[and] {_I_WANT_TO}|(i|we) (am|are) (ready|happy) to) [(go ahead|proceed) [and|to]|go on and])"
_CLEARED_TO = f"(we can | [{_THAT} is] (confirmed|approved) to | {_THAT} is (ok|fine|good) to | ^ ok to)"
# An order must reach a pause, or "confirm that is right", which asks for a check, would be two clauses of assent.
_END = f"([for (me|us)|as [it] is] [now|right (now|away)|then] [please] [{_THANKS}] ,)"
# Elsewhere, "correct" may be a question or may ask for a correction.
_CORRECT = f"({_VERY} correct ([{_THANKS}] ,|that is (correct|right)))"
# A clause with a word missing may be a question ("that sound good"), so it needs a yes before it or "for me" after it.
_CLIPPED = f"""(([{_SUBJECT}] (sound|look|seem)|{_SUBJECT}|that it|is|{_WILL} be) {_APPROVING}
    | {_THAT} ([all] work [{_WELL}] | {_WHAT_I_WANT}))"""

# Clauses that mean the same on every card.

_YES = f"""
    [oh] yes | sure [thing] | [most] (absolutely|definitely|certainly) | indeed | affirmative | of course | for sure
  | by all means | gladly | ^ y {_END} | you bet | confirmed | (i|we) [do|can] confirm | [please] confirm {_END}
  | (yes|indeed) [,] ({_THAT} (is|does|will|would) | they are | (i|we) (am [sure]|are [sure]|would|will|do)) {_END}
  | (i|{_THAT}) (sure|certainly) (do|does|is) {_END} | yes do {_END} | yes [,] {_CORRECT} | {_THAT} is a yes
"""
_GO_AHEAD = f"""
    {_PLEASE} (go [right] ahead|proceed) {_END} | (please do|you should do {_THAT}) {_END}
  | {_KINDLY} (approve|accept|finalize|finalise|do ({_THAT}|so)|go for it|make it (so|happen)|get it done) {_END}
"""
_CARRY_ON = f"""
    ({_KINDLY} | {_CLEARED_TO})
    ( (go ahead|proceed|continue|carry on|(go|move) forward) [further|with ({_THAT}|the same)]
    | go ([on|through] with {_THAT}|for (that|this)) | try (that|it) | give {_THAT} a (try|go|shot)
    | confirm [{_THAT}] | (approve|accept|finalize|finalise|complete|submit) ({_THAT}|everything) ) {_END}
"""
_AGREEMENT = f"""
    exactly | precisely | agreed | approved | accepted | (exactly|absolutely|quite) right
  | ((that|this) is|you are) {_VERY} (correct|right) | (i|we) [do] (agree [with you]|accept|approve|consent|assent)
  | (^|ok [,]) {_CORRECT} | you have my (approval|confirmation|consent|permission|go ahead) [to proceed]
  | (i|we) (affirm [{_THAT}]|so confirm|confirm the same) {_END} | (yes [,]|i am) confirming [{_THAT}] {_END}
  | permission granted | exactly (so|that) {_END}
"""
# "[is]" forgives a common slip, as in "that's sounds good".
_PRAISE = f"""
    [and|so|now|{_SEEMS} like|yes [,] i (think|believe)] {_SUBJECT} [is] [really|sure|definitely|certainly|now]
    ( {_COPULA} [now] ({_APPROVING} [and ({_TRUE}|good|fine)] | [like|definitely] ({_A_GOOD_PLAN}|{_WHAT_I_WANT}))
    | {_WORKS} | makes [perfect] sense )
    {_AFTER_PRAISE}
  | ({_SEEMS} | ([all] (those|these)|they|{_DETAILS}) [all] (sound|look|seem)) ({_APPROVING} | like {_A_GOOD_PLAN})
    {_AFTER_PRAISE}
  | (yes|ok|sure|^ right|great|{_SUPERB}) [,] {_CLIPPED} {_AFTER_PRAISE}
  | {_THAT} is ((sound|look) {_APPROVING} [{_FOR_ME}] | work {_FOR_ME})
  | ({_CLIPPED} | {_APPROVING} | (works|will work) [{_WELL}]) {_FOR_ME}
  | (yes|confirmed) [,] {_THAT} (is|will be) all [i (need|needed|want|wanted) [from you]] {_END}
  | yes [,] (works | {_THAT} (is|will be|would be) (it|[very] helpful)) | works {_WELL} | suits (me|us) [{_WELL}]
  | ({_TRUE}|{_GOOD}) and ({_TRUE}|{_GOOD}) {_END} | {_VERY} {_SUPERB}
  | exactly {_WHAT_I_WANT} | {_THAT} is ((exactly|precisely) it|it exactly)
  | [you are] (spot|right) on | on point | bingo | right you are | [(i|we) (am|are)] [all] good to go
  | count (me|us) in {_END} | [you] hit the nail on the head | {_THAT} is definitely it | now you are talking
  | [now] you [have] (got|nailed) (it|everything) [all] [figured out|down] [now|again|this time] | nailed it
  | you [have] (heard|understood) [me|{_THAT}] (right|correctly|perfectly)
  | [now|{_SEEMS} like] you (have|[have] got) {_SUBJECT}
    {_VERY} (right|correct|correctly|perfect|perfectly) [now|this time]
  | (i|we) [do|can] (confirm|agree [to|with]|accept|approve [of]|consent [to]) {_SUBJECT}
  | {_CONTENT_WITH} {_SUBJECT} [too] | (i|we) ([would] (like|love)|[do] want) {_THAT} [very much|a lot]
"""
_ASIDE = f"""
    ( [{_SUBJECT} {_COPULA}|{_SEEMS}]
      (just ({_GOOD}|{_WHAT_I_WANT}) | about right | good enough | [like] fun | appreciated)
    | {_SUBJECT} (was ({_APPROVING}|{_WHAT_I_WANT}) | has been confirmed | could work | matches | (covers|does) it)
    | {_THAT} is (everything [i (need|want)] | so | {_GOOD} to hear) | that it is | (that|this) one | true | totally
    | [{_SEEMS} like] you (have|got) {_THAT} | you (can|may|did) | you are (the best|{_SUPERB}|great)
    | (i|we) (am|are) {_VERY} (ready|certain|positive|sure) [of {_THAT}] | (i|we) need {_THAT} | {_I_WANT_TO}
    | let us [go] | why not | [{_THAT} is] about it | (i|we) [have] (checked|verified) ({_SUBJECT}|the details)
    | [(i|we) (am|are)] looking forward to it | to (all [of {_THAT}]|everything) | there (you|we) go
    ) {_END}
"""
_OK = "ok | alright | all right | very well | deal"
_FINE = f"""
    [perfectly|totally] fine | cool | [very] (good|great|nice) | sweet | [please] go on {_END}
  | (good|great) (idea|plan|choice)
  | (that|this) ((is|{_WILL} be) ({_VERY}|just) fine | {_WILL} be {_VERY} (ok|alright|all right)) | that is nice
  | (it|everything|they) (is|are|will be) [all] (good|great) | they are fine
  | {_THAT} {_WILL} do [it|the trick|{_WELL}] [{_FOR_ME}]
"""
_CONTENT = f"""
    all (good|set|fine|ok) | {_THAT} is it | {_THAT} (is|{_SEEMS}|works) [much] better
  | ({_THAT}|everything|all) is {_VERY} (ok|alright|all right|cool|all good|all set) [now]
  | (it|everything|all) (is|{_WILL} [all] be) {_VERY} ({_ADEQUATE}|all right) [now] | all is good
  | {_THAT} is right now | got it | gotcha | roger [that] | (good|great|nice|wonderful) (job|work|going) | well done
  | no (problem|problems|issues|objections|changes|complaints) (here|there|at all|needed) | [i|we] can (not|hardly) wait
"""
_FAREWELL = f"[good] bye | goodbye | {_THANKS} anyway | {_THAT} (is|will be) all [for now|i (need|needed)]"
_FILLER = ", | ^ | ^ (right|wow|whew|phew|ah|hey|well) | please | then | finally | sir | madam | man | my friend"
_REFUSAL = f"""
    [actually [,]|sorry [,]] (no [way|need] | not (now|right now|today|yet|this time|at (this time|the moment))
  | never mind | (absolutely|definitely|certainly) not | [just] (forget [about]|scrap|scratch|skip|leave) {_THAT}
  | stop | abort | decline | (i|we) (decline|will pass|would rather not|[have] changed (my|our) mind)
  | do not [do {_THAT}|go ahead|proceed|confirm [{_THAT}]|bother] {_END}
  | {_THAT} (is not (right|correct|good|ok)|is (wrong|incorrect)|(will|does) not (work|do)) [{_FOR_ME}])
"""


def _clauses_naming(verb: str) -> list[tuple[Clause, str]]:
    """List the clauses whose meaning turns on the card's verb: "cancel it" is a yes to one and a no to another."""
    # No noun names a kind of booking: the card may be for another kind.
    noun = {"book": "booking|reservation|order", "cancel": "cancellation", "delete": "deletion"}
    action = f"(the|this|that|my) ({noun.get(verb, verb)}) [process]"
    booking = f"(the|this|that|my) ({noun['book']})"
    verbs = {"book": "book|reserve", "delete": "delete|remove"}.get(verb, verb)
    order = f"""(({verbs}) [{_THAT}|this one|{booking}]
        | (make|do|get|place|confirm|complete|finish|finalize|finalise|(go ahead|proceed|continue) with) {action})"""

    clauses = [(Clause.NO, f"do not {order} {_END}"), (Clause.YES, f"({_KINDLY}|i|we) confirm {action} {_END}")]
    if verb == "book":
        clauses += [(Clause.NO, f"cancel [{_THAT}|{booking}]")]
        arrange = f"""(schedule|arrange|buy|purchase|order|get|process) {_THAT} | set {_THAT} up | lock {_THAT} in
            | sign me up | get {_THAT} booked | put {_THAT} through
            | (make|complete|process|(go ahead|proceed) with) (the|that) (purchase|transaction)"""
        clauses += [(Clause.GO_AHEAD, f"{_KINDLY} (book|reserve) that one {_END}")]
        clauses += [(Clause.GO_AHEAD, f"((i|we) will take {_THAT} | {_KINDLY} ({arrange}) | please make it) {_END}")]
        clauses += [(Clause.ORDER, f"({_KINDLY}|{_CLEARED_TO}) (go ahead|proceed) with booking [{_THAT}] {_END}")]
        # Not "my booking" or "is fine", which may say that the user needs no other.
        praise = f"(is {_VERY} (correct|right|{_SUPERB}) | {_SEEMS} {_APPROVING} | {_WORKS}) [{_FOR_ME}]"
        clauses += [(Clause.PRAISE, f"(the|this|that) (booking|reservation) {praise}")]
    elif verb != "cancel":
        clauses += [(Clause.NO, "cancel [that]")]  # not "cancel it", which may mean the booking behind the card
    if verb in ("book", "save"):
        clauses += [(Clause.YES, f"({_PLEASE}|i|we) confirm [{_THAT}] {_END}")]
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
    return [*clauses, (Clause.ORDER, f"[^ (fine|good|great|perfect) [,]] {_KINDLY} {order} {_END}")]


@lru_cache(maxsize=32)
def grammar_for(verb: str) -> list[tuple[Clause, re.Pattern[str]]]:
    """Return a pattern for each kind of clause, in order of precedence: "that is ok" is content before it is praise."""
    is_plain_verb = re.fullmatch("[a-z]+([ _-][a-z]+)*", verb)
    rules = [
        (Clause.FILLER, _FILLER),
        (Clause.NO, f"({_REFUSAL}) [{_END}]"),  # spans as much as an order, so "forget it" is always a no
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
        (Clause.ASIDE, _ASIDE),
    ]
    return [(kind, _compile(rule)) for kind, rule in rules]


@lru_cache(maxsize=256)
def _compile(rule: str) -> re.Pattern[str]:
    """Compile a rule's notation into a pattern over words that each end in a space.

    The pattern has no repetition, so matching it cannot backtrack without bound.
    """
    symbols = {"(": "(?:", "[": "(?:", ")": ")", "]": ")?", "|": "|"}
    return re.compile("".join(symbols.get(part) or re.escape(part) + " " for part in re.findall(r"[a-z]+|\S", rule)))
