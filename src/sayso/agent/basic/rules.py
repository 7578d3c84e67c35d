"""Reads caps and standing rules. One not wholly understood is refused or kept as words, and is never made broader."""

import re
from collections.abc import Iterable
from dataclasses import replace

from sayso.agent.basic import uncued_phrases
from sayso.agent.basic.english import Sentence, any_of, has, meaningful, words
from sayso.agent.basic.picks import CHEAPEST
from sayso.agent.basic.requests import ALWAYS_ASKS, IN_ADVANCE, THIS_ONCE
from sayso.agent.basic.slot_filling import read
from sayso.agent.basic.turn import Turn, act, call
from sayso.agent.basic.vocabulary import Vocabulary
from sayso.agent.reasoner import Thought
from sayso.core.entries import ToolCall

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
_NEXT_RULE = (
    r"(?i)(?:[,;.]| and| but)* (?<!say )(?<!you )otherwise,? "
    r"|(?:[,;.]| and| but)+ (?=always|never|prefer|cap |limit |don't let|no more than|[$€£])"
)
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
_FIGURE = (
    r"\d(?:[\d.,']*\d)?(?: \d{3}(?:[.,]\d+)?)*k?"
    r"|(?:(?:a|one|two|three|four|five) )?(?:zero|ten|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand)"
)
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
_NO_AMOUNT = r"^(set|add|cap|limit) (an? |my )?(\w+ )?(cap|limit|budget|spending)$"
_HOW_TO_CAP = 'Give me an amount and a period, like "cap my spending at $100 a day".'
_MAX_RULES_PER_CARD = 8
_TOO_MANY = "That's too many rules for one card. Give me a few at a time."


def respond(turn: Turn) -> Thought | None:
    if turn.says(THIS_ONCE) or turn.holds_a_request:
        return None
    parts = re.split(_NEXT_RULE, turn.plain)
    if len(parts) > 1 and turn.says("^(when|whenever|if|for|from now on)") and not has("always|never", parts[0]):
        parts[:2] = [f"{parts[0]}, {parts[1]}"]  # a condition belongs to the rule after it
    # With a request in hand, "I prefer" is about that request.
    is_a_liking = turn.says("^(i )?prefer") and not (turn.current or turn.changing or turn.quoted)
    if is_a_liking or turn.says(_STANDING) or _cap(turn, parts[0]):
        return _rules(turn, parts)
    return Thought(_HOW_TO_CAP) if turn.says(_NO_AMOUNT) else _period_given(turn)


def _rules(turn: Turn, parts: list[str]) -> Thought:
    if turn.says(rf"{IN_ADVANCE}|^stop asking|auto.?(confirm|book)\w*"):
        return Thought(ALWAYS_ASKS)
    calls: list[ToolCall] = []
    about: list[str] = []
    for part in parts:
        if cap := _cap(turn, f"cap {part}" if calls and re.match(_AMOUNT, part) else part):
            if not cap.calls:
                return cap
            calls += cap.calls
            continue
        clause = " ".join(re.sub(rf"(?i)\b(?:{_IN_FUTURE}|{_RULE_FILLERS})(?!\w)", " ", part).split()).strip(" ,.")
        if not words(clause):
            return Thought('Tell me the whole rule, like "always prefer the cheapest".')
        named = _domains(turn, clause)
        typed = _prohibition(turn, clause, named) if has(_NEVER, clause) else _positive_rule(turn, clause, named, about)
        if turn.says("otherwise") and len(parts) > 1:
            if not typed:  # one half makes no sense without the other
                return act("rule", kind="instruction", value=turn.plain)
            arguments = typed[0].arguments if isinstance(typed[0].arguments, dict) else {}
            about = [name for name in turn.domains if arguments.get("domains") == [name]]
        calls += typed or [call("rule", kind="instruction", value=part)]
    return Thought(calls=tuple(calls)) if len(calls) <= _MAX_RULES_PER_CARD else Thought(_TOO_MANY)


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
    return act("rule", kind="cap", value=amount[0], domains=named or None, per=per, only=only and only[0])


def _period_given(turn: Turn) -> Thought | None:
    """Complete a cap with the period that the scaffold asked for, by adding the answer to the earlier sentence."""
    answer = re.sub(r"^(?=(day|week|month|session|booking)$)", "per ", turn.gist)
    periods = "|".join((*_PERIODS.values(), _DATE_RANGE, _OTHER_PERIOD))
    if "for each booking" not in turn.last_said("sayso") or not has(periods, answer):
        return None
    said = (it.text for it in reversed(turn.snapshot.recent) if it.by == "user" and has(_AMOUNT, it.text))
    return _cap(turn, f"{replace(turn, text=next(said, '')).plain} {answer}")


def _prohibition(turn: Turn, clause: str, named: list[str]) -> list[ToolCall]:
    if not has(rf"^((i|we|you should|you must) )?{_NEVER}", clause):
        return []
    clause = re.sub(rf"(?i)^.*?{_NEVER} ", "", clause)
    if provider := re.fullmatch(r"(?i)(?:use|book with) (\w*[^\Ws])", clause):  # its name may also be a domain's noun
        things = [provider[1]]
    else:
        clause = " ".join(re.sub(f"(?i){turn.nouns}", " ", clause).split())
        clause = re.sub(
            r"(?i)^((want|to|book|use|take|get|show|give|put|me|us|in|on|at|with|an?|any|the)\b ?)*", "", clause
        )
        things = re.split(r",? n?or |, ", clause)
    is_conditional = has(r"to|from|when|if|unless|except|before|after|at|on|in|for|with\w*|me|my|that|than|\d+", clause)
    if (is_conditional and not provider) or any(len(words(it)) > 3 for it in things) or not (clause or named):
        return []
    calls = []
    for thing in things:
        choosing = [name for name, it in turn.domains.items() if thing and set(words(thing)) <= it.choices]
        calls.append(call("rule", kind="never", value=thing, domains=named or choosing or None))
    return calls


def _positive_rule(turn: Turn, clause: str, named: list[str], about: list[str]) -> list[ToolCall]:
    """Read a ranking, a preference or a provider rule. After "otherwise", `about` is the previous rule's domain."""
    rest = meaningful(re.sub(rf"(?i){turn.nouns}|\b(?:{CHEAPEST}|fastest|quickest)\b", " ", clause))
    if not rest and has(rf"{CHEAPEST}|fastest|quickest", clause):
        by = "cheapest" if has(CHEAPEST, clause) else "fastest"
        return [call("rule", kind="rank", value=by, domains=named or about or None)]
    if both := re.fullmatch(r"(?i)(.*)\b(?:to (?:and|or) from|from (?:and|or) to)( .*)", clause):
        ways = [_positive_rule(turn, f"{both[1]}{way}{both[2]}", named, about) for way in ("to", "from")]
        return ways[0] + ways[1] if all(ways) else []
    if found := _preferences(turn, clause, (turn.domains[name] for name in named or about or turn.domains)):
        return found
    provider = re.fullmatch(
        rf"(?i)(?:i )?(?:use|try|prefer|make|book with) (\w+)( first| my)?( for {turn.nouns})?", clause
    )
    if provider and (provider[2] or has(turn.nouns, provider[1])) and not provider[1].endswith("s"):
        return [call("rule", kind="provider", value=provider[1], domains=named or None)]
    return []


def _preferences(turn: Turn, clause: str, vocabularies: Iterable[Vocabulary]) -> list[ToolCall]:
    clause = re.sub(r"(?i)\b(?:(?:an|any|the) )?airports\b|\bany airport\b", "the airport", clause)
    clause = re.sub(r"(?i)\bmore than (\d)\b", lambda least: str(int(least[1]) + 1), clause)
    condition = re.search(r"(?i)\b(?:when|if)\b[^,]*(?=,)|(?<=.)\b(?:when|if)\b.*", clause)
    calls: list[ToolCall] = []
    for vocabulary in sorted(vocabularies, key=lambda it: bool(it.main_place and it.main_place.airport)):
        reading = read(clause, vocabulary, turn.snapshot.user.payment_methods)
        uncued_phrases.place_in_request(reading)
        types = {field.name: field.type for field in vocabulary.fields}
        tested = read(condition[0], vocabulary).values if condition else {}
        free = {name: types.get(name) for name in reading.values if name not in tested}
        wanted = [name for name, kind in free.items() if kind in ("choice", "payment")]
        wanted = wanted or [name for name, kind in free.items() if kind == "count"]
        when = [{"field": name, "value": said} for name, said in reading.values.items() if name not in wanted]
        lost = reading.left or reading.ruled_out or reading.second or reading.location or (condition and not when)
        if lost or not wanted or any(types.get(it["field"]) not in ("place", "choice", "count") for it in when):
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
