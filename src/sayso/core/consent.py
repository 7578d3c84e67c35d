"""Decides whether a typed message is a plain yes, or a plain no, to the card on the user's screen.

A false yes spends money; a missed yes costs one more turn. So the grammar is closed: the whole message must divide into
the clauses below. Questions, conditions and hedges need no detecting, because no clause has room for them.

Notation: `(a|b)` is a choice, `[a]` is optional, `^` is the start of the message, and `,` is a pause or its end.
"""

import re
from enum import Enum, auto
from functools import lru_cache

MAX_MESSAGE_CHARS = 240  # nothing longer is plain, and the cap bounds the parser's work
MAX_CLAUSE_WORDS = 16


class Reply(Enum):
    ASSENT = auto()
    REFUSAL = auto()
    OTHER = auto()


class _Clause(Enum):
    YES = auto()  # "that's correct"
    MILD = auto()  # "ok": a yes, unless the user is taking their leave
    CLOSING = auto()  # "thanks", "that's ok": goes as well with a no as with a yes
    FAREWELL = auto()  # "that's all": goes only with a no
    FILLER = auto()  # "please"
    NO = auto()


def read_reply(text: str, verb: str = "book") -> Reply:
    """Read `text` as the answer to a card that would `verb` something. Whatever is in doubt is OTHER."""
    said = _parse(_words(text), verb) - {_Clause.FILLER}
    if said - {_Clause.CLOSING, _Clause.FAREWELL} == {_Clause.NO}:
        return Reply.REFUSAL
    if said - {_Clause.CLOSING, _Clause.MILD} == {_Clause.YES} or said == {_Clause.MILD}:
        return Reply.ASSENT
    return Reply.OTHER


# Word classes.

_YES = "(yes|sure [thing]|absolutely|definitely|certainly|indeed|affirmative|of course|for sure|by all means|gladly)"
_THAT = "(that|this|it)"
_DETAIL = "(details|info|information|terms|plan|time|times|date|dates|day|price|place|choice|option|arrangement)"
_DETAILS = f"([all [of]] (the|that|this|those|these) {_DETAIL} [and [the] {_DETAIL}])"
_SUBJECT = f"(([all [of]] ({_THAT}|those|these)|they|everything|all|(that|this) one|{_DETAILS}) [all])"
_SEEMS = "((sounds|looks|seems) [to be])"
_COPULA = f"(is|are|(will|would) [all] be|{_SEEMS}|does (sound|look|seem))"  # "that look right" is a question
_VERY = "([all] [very|really|just|quite|so|absolutely|totally|completely|entirely|perfectly|exactly|indeed|definitely])"
_TRUE = "(correct|right|accurate|exact|true|in order|spot on|confirmed|approved|agreed|accepted)"
_SUPERB = """(perfect|excellent|fantastic|wonderful|terrific|awesome|amazing|brilliant|lovely|superb|splendid|fabulous
    |marvelous|marvellous|outstanding|super|ideal)"""
_ADEQUATE = "(ok|alright|fine|cool|all good|all set)"
_GOOD = f"({_SUPERB}|great|good|nice|acceptable|suitable|satisfactory|agreeable|convenient)"
_APPROVING = f"({_VERY} ({_TRUE}|{_GOOD}|{_ADEQUATE}))"
_FOR_ME = "((for|to|with|by) (me|us))"
_A_GOOD_PLAN = f"(a plan|a deal|the plan|the one|(a|an) {_VERY} {_GOOD} (plan|idea|deal|choice|option|one))"
_WHAT_I_WANT = """([exactly|just|precisely] (what|as|how) (i|we)
    (want|wanted|need|needed|would like|asked for|requested|had in mind|(am|are) looking for) [it])"""
_WELL = f"({_VERY} (well|fine|great|good|perfect|perfectly|nicely|wonderfully))"
_WORKS = f"((works|(will|would|does) work) [out] [{_WELL}] [{_FOR_ME}]|(suits|(will|would) suit) (me|us) [{_WELL}])"
_CONTENT_WITH = "((i|we) (am|are) (happy|ok|fine|good|satisfied) with)"
_THANKS = """(([many] thanks|thank you) [a lot|a bunch|[so|very] much|kindly|again] [for (that|[all] (your|the) help)]
    |cheers|much appreciated|[i] appreciate (it|that|(your|the) help)|you (are|have been) [so|very|most] helpful)"""
_I_WANT_TO = "((i|we) (want|would like) [you] to)"
_KINDLY = f"([and] [please|just|you (can|may) [please]|let us|{_I_WANT_TO}] [(go ahead|proceed) [and]])"
# An order must reach a pause, or "confirm that is right", which asks for a check, would be two clauses of assent.
_END = f"([for (me|us)] [now|right (now|away)|then] [please] [{_THANKS}] ,)"

# Clauses that mean the same on every card.

_AFFIRMATION = f"""
    [oh] {_YES} | ^ y | exactly | precisely | agreed | confirmed | approved | accepted
  | {_SUBJECT} [really|sure|definitely|certainly] ({_COPULA} {_APPROVING} [{_FOR_ME}] [now] | {_WORKS})
  | {_SUBJECT} {_COPULA} [like] ({_A_GOOD_PLAN} | {_WHAT_I_WANT}) [{_FOR_ME}]
  | (those|these|they|[all] (the|those|these) (details|dates|times|terms)) [all] (sound|look|seem) {_APPROVING}
    [{_FOR_ME}]
  | {_SEEMS} ({_APPROVING} | like {_A_GOOD_PLAN}) [{_FOR_ME}] | {_APPROVING} {_FOR_ME} | works [{_WELL}] {_FOR_ME}
  | {_VERY} {_SUPERB} | (exactly|just) {_WHAT_I_WANT} | {_THAT} is (exactly it|it exactly) | spot on
  | (^|(yes|ok) [,]) {_VERY} correct ({_END}|{_THAT} is {_APPROVING}) | (exactly|absolutely|quite) right
  | you (are {_VERY} (right|correct) | [have] (got|nailed) (it|everything) [all] | bet)
  | you (have|[have] got) ({_THAT}|everything|{_DETAILS}) {_VERY} (right|correct)
  | (i|we) [do] (confirm|agree [to|with]|accept|approve [of]|consent [to]) [{_SUBJECT}]
  | {_CONTENT_WITH} {_SUBJECT} | (i|we) would (like|love) that
  | yes [,] ({_THAT} (is|does|will|would) | i (am sure|would|will)) {_END} | (yes [,] i|i (sure|certainly)) do {_END}
"""
_GO_AHEAD = f"""
    {_KINDLY} (go ahead|proceed|continue|(confirm|approve|accept|finalize|finalise) [{_THAT}|everything]
              |do ({_THAT}|so)|go for it|(go ahead|proceed|go) with {_THAT}|make it (so|happen)) {_END}
  | (please|yes) do {_END}
"""
_MILD = f"""
    ok | alright | all right | fine | cool | [very] (good|great) | very well | deal | go on {_END}
  | (good|great) (deal|idea|plan|choice) | (that|this) is {_VERY} fine | it is good | {_THAT} (will|would) do [{_WELL}]
"""
_CLOSING = f"""
    [and] {_THANKS} | all good | {_THAT} is it | {_THAT} (is|{_SEEMS}) [much] better
  | ({_THAT}|everything|all) is {_VERY} (ok|alright|all right|cool|all good|all set) [now]
  | (it|everything|all) is {_VERY} fine [now] | all is good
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


def _clauses_naming(verb: str) -> list[tuple[_Clause, str]]:
    """The clauses whose meaning turns on what the card would do: "cancel it" is a yes to one and a no to another."""
    noun = {"book": "booking|reservation|appointment|order", "cancel": "cancellation", "delete": "deletion"}
    action = f"(the|this|that|my) ({noun.get(verb, verb)})"
    booking = f"(the|this|that|my) ({noun['book']})"
    verbs = {"book": "book|reserve", "delete": "delete|remove"}.get(verb, verb)
    order = f"""(({verbs}) [{_THAT}|{booking}]
        | (make|place|confirm|complete|finalize|finalise|(go ahead|proceed|continue) with) {action})"""
    praise = f"(({_COPULA} {_APPROVING} [{_FOR_ME}] [now]) | {_WORKS})"

    clauses = [(_Clause.NO, f"do not {order} {_END}")]
    if verb == "book":
        clauses += [(_Clause.NO, f"cancel [{_THAT}|{booking}]")]
        clauses += [(_Clause.YES, f"{booking} {praise} | (i|we) will take {_THAT} {_END}")]
    elif verb != "cancel":
        clauses += [(_Clause.NO, "cancel [that]")]  # not "cancel it", which may mean the booking behind the card
    if verb in ("cancel", "change", "delete"):
        clauses += [(_Clause.NO, f"[just] keep ({_THAT}|{booking}) [as [it] is]")]
        # Praise may be for the thing as it stands, so it needs a yes beside it.
        clauses += [(_Clause.CLOSING, f"(it|everything|{_DETAILS}) {praise} | {_CONTENT_WITH} (it|{_DETAILS})")]
    # These may be aimed at the card itself, to dismiss or to edit it.
    if verb == "cancel":
        clauses += [(_Clause.FILLER, f"(cancel | {_KINDLY} cancel that) {_END}")]
    if verb == "change":
        clauses += [(_Clause.FILLER, f"(change | {_KINDLY} change that | {_I_WANT_TO} {order}) {_END}")]
    return [*clauses, (_Clause.YES, f"{_KINDLY} {order} {_END}")]


@lru_cache(maxsize=32)
def _grammar(verb: str) -> list[tuple[_Clause, re.Pattern[str]]]:
    """Every kind of clause, in order of precedence: "that is ok" is a closing before it is an affirmation."""
    is_plain_verb = re.fullmatch("[a-z]+([ _-][a-z]+)*", verb)
    rules = [
        (_Clause.FILLER, _FILLER),
        (_Clause.NO, f"({_REFUSAL}) [{_END}]"),  # as long as an order, so "forget it" is a no whatever the verb
        (_Clause.FAREWELL, _FAREWELL),
        (_Clause.CLOSING, _CLOSING),
        *(_clauses_naming(re.sub("[_-]", " ", verb)) if is_plain_verb else []),
        (_Clause.MILD, _MILD),
        (_Clause.YES, f"{_AFFIRMATION} | {_GO_AHEAD}"),
    ]
    return [(kind, _compile(rule)) for kind, rule in rules]


def _compile(rule: str) -> re.Pattern[str]:
    """Turn the notation into a pattern over words that each end in a space. It has no repetition to run away with."""
    symbols = {"(": "(?:", "[": "(?:", ")": ")", "]": ")?", "|": "|"}
    return re.compile("".join(symbols.get(part) or re.escape(part) + " " for part in re.findall(r"[a-z]+|\S", rule)))


def _parse(words: list[str], verb: str) -> set[_Clause]:
    """The kinds of clause in the shortest division of all the words into clauses; empty if there is none."""
    grammar = _grammar(verb)
    best: dict[int, list[_Clause]] = {0: []}  # by the number of words covered
    for start in range(len(words)):
        if start not in best:
            continue
        span = ""
        for end, word in enumerate(words[start : start + MAX_CLAUSE_WORDS], start + 1):
            span += word + " "
            kind = next((kind for kind, pattern in grammar if pattern.fullmatch(span)), None)
            if kind and (end not in best or len(best[start]) + 1 < len(best[end])):
                best[end] = [*best[start], kind]
    return set(best.get(len(words), []))


# Spelling.

# Not NFKC, which would also turn the Greek question mark into a harmless semicolon.
_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "\u2018\u2019\u02bc\u00a0\u3000\u3002\u2013\u2014", "'''  .,,"
)
_EMOJI = {
    "[\N{THUMBS UP SIGN}\N{OK HAND SIGN}][\U0001f3fb-\U0001f3ff]?\ufe0f?": "ok",
    "[\N{WHITE HEAVY CHECK MARK}\N{HEAVY CHECK MARK}\N{CHECK MARK}\N{BALLOT BOX WITH CHECK}]\ufe0f?": "yes",
}
# Only some words may be stretched: "yesss" is keen, but "suuure" and "fiiine" are not.
_SPELLINGS = {
    "y+e+s+|ye+a+h*|yeh|y[eu]+p+|ya+h?|aye": "yes",
    "ok+(ay+|ey)?|kk?": "ok",
    "n|no+|no+pe+|na+h+": "no",
    "sure+": "sure",
    "perfect+": "perfect",
    "ple+a+se+|pl[sz]": "please",
    "thanks+|thx|ty|thankyou": "thanks",
    "nevermind|nvm": "never mind",
    "(that|it|everything)'?s": r"\1 is",
    "(that|it|this|i)'?ll|(we)'ll": r"\1\2 will",
    "(that|it|i)'?d|(we)'d": r"\1\2 would",
    "(you|they)'?re|(we)'re": r"\1\2 are",
    "(i|you)'?ve": r"\1 have",
    "i'?m": "i am",
    "let'?s": "let us",
    "(do|does|is)n'?t": r"\1 not",
    "won'?t": "will not",
}


def _words(text: str) -> list[str]:
    """The message in the grammar's spelling, between `^` and a pause; empty if it holds anything but plain words."""
    if len(text) > MAX_MESSAGE_CHARS:
        return []
    text = text.translate(_TO_ASCII)
    for emoji, word in _EMOJI.items():
        text = re.sub(emoji, f" {word}, ", text)
    text = text.replace(" - ", ",").strip(" \t\r\n")
    if not re.fullmatch(r"[A-Za-z][A-Za-z' \t\r\n.,;!]*", text) or re.search(r"\. ?\.", text):  # "ok..." hesitates
        return []
    spoken = re.sub(r"[.,;!\n][.,;!\s]*", " , ", text.lower() + ".")
    return ["^", *" ".join(map(_respell, spoken.split())).split()]


def _respell(word: str) -> str:
    for spelling, standard in _SPELLINGS.items():
        if match := re.fullmatch(spelling, word):
            return match.expand(standard)
    return word
