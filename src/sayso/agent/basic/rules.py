"""Reads caps and standing rules. One not wholly understood is refused or kept as words, and is never made broader."""

import re
from collections.abc import Iterable

from sayso.agent.basic.english import Sentence, any_of, has, meaningful, words
from sayso.agent.basic.picks import CHEAPEST
from sayso.agent.basic.requests import ALWAYS_ASKS, IN_ADVANCE, THIS_ONCE
from sayso.agent.basic.slot_filling import read
from sayso.agent.basic.turn import Turn, act, ask, call
from sayso.agent.basic.vocabulary import Vocabulary
from sayso.agent.reasoner import Thought
from sayso.core.entries import ToolCall
from sayso.resolve.times import find_times

_IN_FUTURE = (
    r"from now on|in (?:the )?future|going forward|by default|as a rule|every time|^(?:(?:add|make|set) a )?"
    r"(?:new )?rule(?: that|:)|(?:unless|until) i (?:say|ask|tell you)(?: otherwise| so)?"
)
_STANDING = (
    rf"{_IN_FUTURE}|^always|always$|^never (?!mind|been|got|heard|\w+ed\b)\w+|^(don't|do not) ever|ever again"
    r"|^(i|we) (always|never) (want|prefer|need|like|take|use|pay|book\w*)|^you (should|must) (always|never)"
    r"|^(when|if|for) .* (always|never)|^whenever (i|we)|^default to|^stop (telling|suggesting|offering|showing|asking)"
    r"|^(use|try) (?!the|my)\w+ first$|^(make|set) .+ my (default|preferred)( \w+)?|^auto.?(confirm|book)\w*"
)
_NEVER = r"(?:never|don't|do not|avoid|stop|^no)(?: ever)?"
_OTHERWISE = r"(?i)(?:[,;.]| and| but)* (?<!say )(?<!you )otherwise,? "
_RULE_FILLERS = (
    r"always|ever|again|recommend|suggest(?:ing)?|offer(?:ing)?|showing|pick|choose|option|default|preferred|class"
    r"|whenever|or more|at least"
)

_CAP = (
    r"^(?:(?:i|we) (?=don't|can))?(?:don't|do not|never|can only|can't|only|stop me)\b.{0,20} spend\w*|^spend"
    r"|^(?:don't|do not|never) let me (?:go over|exceed|pay)"
    r"|^(?:(?:set|put|add|make|change|raise|lower|keep|i want an?|i have an?|my|daily|weekly|monthly) (?:\S+ ){0,4}?)?"
    r"(?:cap|limit|budget(?! booking)|spending)"
)
_AT_MOST = r"(?:no|not|nothing|never\b.*) (?:more than|over|above)|at most|max(?:imum)?|up to|keep .* (?:under|below)"
_CAP_WORDS = frozenset(
    words(
        "a above across add all allow an and anything at be below book bookings budget can can't cap change combined "
        "do don't ever everything exceed for from go have i in is it just keep let limit lower make max maximum "
        "me more most my never no not nothing of on only or our over overall pay please put raise set should spend "
        "spending stop than thanks that costs the to total under up us want we"
    )
)
_FIGURE = r"\d(?:[\d.,']*\d)?(?: \d{3}(?:[.,]\d+)?)*k?"
_AMOUNT = rf"[-\u2212]?(?:[a-z]{{0,2}}[$€£¥₹] ?|(?-i:[A-Z]{{3}}) )?[-\u2212]?(?:{_FIGURE})(?: ?[$€£¥₹])?"
_EACH = r"(?:(?:per|a|each|every|any one|(?:an?|any|one|each|every) (?:single|individual|given)) |(?<=/))"
_PERIODS = {
    "day": rf"{_EACH}day|daily",
    "week": rf"{_EACH}week|weekly",
    "month": rf"{_EACH}month|monthly",
    "session": rf"(?:{_EACH}|this )(?:session|chat|conversation)",
    "booking": rf"{_EACH}(?:booking|trip)",
}
_DATE_RANGE = (
    r"today|tonight|tomorrow|(?:this|next) (?:weekend|week|month)|(?:until|till|through) (?:(?! on | for )[\w ])+"
)
_OTHER_PERIOD = rf"(?:{_EACH}|this )(?:year|quarter|night|hour)|yearly|annual(?:ly)?"
_NO_AMOUNT = r"^(set|add) (an? |my )?(\w+ )?(cap|limit|budget)|^(cap|limit) (my|booking)|^(don't|never) .*spend"
_HOW_TO_CAP = 'Give me an amount in figures and a period, like "cap my spending at $100 a day".'


def respond(turn: Turn) -> Thought | None:
    if turn.says(THIS_ONCE) or turn.holds_a_request:
        return None
    if cap := _cap(turn, turn.plain):
        return cap
    # With a request in hand, "I prefer" is about that request.
    is_a_liking = turn.says("^(i )?prefer") and not (turn.current or turn.changing or turn.quoted)
    if is_a_liking or turn.says(_STANDING):
        return _rule(turn)
    return Thought(_HOW_TO_CAP) if turn.says(_NO_AMOUNT) else _amount_corrected(turn)


def _rule(turn: Turn) -> Thought:
    """Read one rule, or two that "otherwise" joins. Unless all of it is understood, it is kept whole as words."""
    if turn.says(rf"{IN_ADVANCE}|^stop asking|auto.?(confirm|book)\w*"):
        return Thought(ALWAYS_ASKS)
    calls: list[ToolCall] = []
    for part in re.split(_OTHERWISE, turn.plain, maxsplit=1):
        clause = " ".join(re.sub(rf"(?i)\b(?:{_IN_FUTURE}|{_RULE_FILLERS})(?!\w)", " ", part).split()).strip(" ,.")
        if not words(clause) or has(r"and (never|cap|limit)|spend", clause):
            return Thought('Give me one whole rule at a time, like "always prefer the cheapest".')
        earlier = calls[0].arguments if calls and isinstance(calls[0].arguments, dict) else {}
        named = _domains(turn, clause) or [name for name in turn.domains if earlier.get("domains") == [name]]
        typed = _prohibition(turn, clause, named) if has(_NEVER, clause) else _positive_rule(turn, clause, named)
        if not typed:
            return act("rule", kind="instruction", value=turn.plain)
        calls += typed
    return Thought(calls=tuple(calls))


def _cap(turn: Turn, text: str) -> Thought | None:
    sentence, nouns = Sentence(re.sub(rf"(?i)\b(?:{_IN_FUTURE}|always)\W*", "", text)), turn.nouns
    named, is_plain = _domains(turn, text), has(_CAP, re.sub(f"(?i){nouns}", "booking", sentence.text))
    only, _ = sentence.take(_DATE_RANGE), sentence.take(_OTHER_PERIOD)
    per = next((name for name, pattern in _PERIODS.items() if sentence.take(pattern)), None)
    if not (per or only) and has(rf"{_EACH}{nouns}|^never book .*", text):
        per = "booking"
    known = _CAP_WORDS.union(
        words(" ".join(noun for it in turn.domains.values() for noun in it.nouns)),
        words("per each every any one single individual given"),
    )
    amount = sentence.take(rf"{_AMOUNT}(?: ?(?!{any_of(known)})[a-z]+)?")
    if amount is None:
        return None
    rest = sentence.remains(known)
    is_money = has(r"\S*[$€£¥₹]\S*|dollars?|euros?|pounds?|bucks|(?-i:[A-Z]{3})", amount[0])
    opens_so = has(rf"^(?:\S+ )??(?:{_AT_MOST})", sentence.text) or (amount.start() == 0 and has(_AT_MOST, text))
    if not (is_plain or (is_money and opens_so)):
        return None
    if not has("cap|limit|let me|spending", text):  # "budget $200" and "spend 2 nights" may be said of one request
        is_general = per or has(r"spend|on \w+", text) or (only and not rest)
        if not (is_money or per) or not is_general or (turn.current and not (per or only)):
            return None
    if rest:
        return Thought(f'I can\'t put a cap on "{rest[0]}". One can cover {", ".join(turn.domains)}, or everything.')
    if not (per or only):
        cap = f"Cap {' and '.join(f'{name}s' for name in named) or 'spending'} at {amount[0]}"
        return ask(
            f"For what period is {amount[0]}?", [*(f"{cap} per {name}" for name in _PERIODS), f"{cap} just today"]
        )
    return act("rule", kind="cap", value=amount[0], domains=named or None, per=per, only=only and only[0])


def _amount_corrected(turn: Turn) -> Thought | None:
    """Read again, with another amount, the sentence that led to the cap whose card is showing."""
    new = re.fullmatch(rf"(?i)(?:no\W+)?(?:make (?:it|that) )?({_AMOUNT})(?: instead)?", turn.plain)
    showing = (
        plan for plan in turn.snapshot.plans for it in plan.steps if it.in_focus and it.domain not in turn.domains
    )
    said = next((plan.intent for plan in showing if len(Sentence(plan.intent).find(_AMOUNT)) == 1), "")
    return _cap(turn, re.sub(f"(?i){_AMOUNT}", lambda _: new[1], said)) if new and said else None


def _prohibition(turn: Turn, clause: str, named: list[str]) -> list[ToolCall]:
    """Read a ban on one thing, or on a whole domain, with no condition."""
    lead_in = r"(?:(?:want|to|book|use|take|get|show|give|me|us|with|an?|any|the) )*"
    if not (ban := re.fullmatch(rf"(?i)(?:i |we )?{_NEVER} {lead_in}(\S+(?: \S+)?)", clause)):
        return []
    is_a_provider = has(r"(use|with) \w*[^\Ws]$", clause)  # its name may also be a domain's noun
    thing = ban[1] if is_a_provider else re.sub(f"(?i){turn.nouns}", "", ban[1]).strip()
    choosing = [name for name, it in turn.domains.items() if thing and set(words(thing)) <= it.choices]
    is_conditional = len(words(thing)) > 1 or find_times(thing)
    return [] if is_conditional else [call("rule", kind="never", value=thing, domains=named or choosing or None)]


def _positive_rule(turn: Turn, clause: str, named: list[str]) -> list[ToolCall]:
    """Read a ranking, a preference or a provider rule."""
    rest = meaningful(re.sub(rf"(?i){turn.nouns}|\b(?:{CHEAPEST}|fastest|quickest)\b", " ", clause))
    if not rest and has(rf"{CHEAPEST}|fastest|quickest", clause):
        by = "cheapest" if has(CHEAPEST, clause) else "fastest"
        return [call("rule", kind="rank", value=by, domains=named or None)]
    provider = re.fullmatch(
        rf"(?i)(?:i )?(?:use|try|prefer|book with) (\w*[^\Ws])( first)?( for {turn.nouns})?", clause
    )
    if provider and (provider[2] or has(turn.nouns, provider[1])):
        return [call("rule", kind="provider", value=provider[1], domains=named or None)]
    return _preferences(turn, clause, (turn.domains[name] for name in named or turn.domains))


def _preferences(turn: Turn, clause: str, vocabularies: Iterable[Vocabulary]) -> list[ToolCall]:
    clause = re.sub(r"(?i)\b(?:(?:an|any|the) )?airports\b|\bany airport\b", "the airport", clause)
    condition = re.search(r"(?i)\b(?:when|if)\b[^,]*(?=,)|(?<=.)\b(?:when|if)\b.*", clause)
    calls: list[ToolCall] = []
    for vocabulary in sorted(vocabularies, key=lambda it: bool(it.main_place and it.main_place.airport)):
        reading = read(clause, vocabulary, turn.snapshot.user.payment_methods)
        reading.place_leftovers()
        types = {field.name: field.type for field in vocabulary.fields}
        tested = read(condition[0], vocabulary).values if condition else {}
        free = {name: types.get(name) for name in reading.values if name not in tested}
        wanted = [name for name, kind in free.items() if kind in ("choice", "payment")]
        wanted = wanted or [name for name, kind in free.items() if kind == "count"]
        when = [{"field": name, "value": said} for name, said in reading.values.items() if name not in wanted]
        lost = has("than|and from|and to", clause) or reading.left or reading.ruled_out or reading.second
        if lost or reading.location or (condition and not when):
            continue
        if not wanted or any(types.get(it["field"]) not in ("place", "choice", "count") for it in when):
            continue
        if [*free.values()] == ["payment"] and not when and not _domains(turn, clause):
            return [call("remember", what="payment", value=reading.values[wanted[0]])]
        rule = {"kind": "prefer", "domains": [vocabulary.name], "when": when or None}
        calls += (call("rule", field=name, value=reading.values[name], **rule) for name in wanted)
        if when:  # a condition means different things in different domains
            break
    return calls


def _domains(turn: Turn, text: str) -> list[str]:
    return [name for name, vocabulary in turn.domains.items() if has(any_of(vocabulary.nouns), text)]
