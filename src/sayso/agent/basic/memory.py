"""Handles requests to remember facts about the user, and to show or remove whatever is saved, rules included."""

import re
from dataclasses import replace

from sayso.agent.basic import rules
from sayso.agent.basic.english import has, meaningful, tidy, words
from sayso.agent.basic.phrases import is_surely_a_place
from sayso.agent.basic.requests import THIS_ONCE
from sayso.agent.basic.slot_filling import read
from sayso.agent.basic.turn import Turn, act, ask, call
from sayso.agent.reasoner import Thought
from sayso.core.entries import ToolCall
from sayso.resolve import places
from sayso.resolve.links import links_in

_RULE = r"rules?|caps?|limits?|budgets?|preferences?|instructions?"
_SHOW = r"^(what|what's|which|show|list|see|tell|remind|do (i|you)|have i|any)\b"
_SHOW_PATTERNS = {
    "rules": rf"{_SHOW}.* (my( spending| standing| daily| current| saved| booking)? ({_RULE})"
    rf"|({_RULE}) (do i|have i|i have|are set).*)\W*$"
    rf"|^((show|list|do i have|any)( me| any| all| the)* |my )?({_RULE})\W*$",
    "memory": rf"{_SHOW}.*(about me|you (remember\w*|saved?|stored?)|(my|saved) (memory|memories|details|places))\W*$"
    rf"|{_SHOW}.* my (\w+ address|time ?zone|default \w+)\W*$|^do you remember",
}
_REMEMBER = r"(?:remember|save|store|memori[sz]e|keep in mind|don't forget)"
_THAT = r"(?:that|this|it|these|those|them|me|everything)(?: (?:address|place|location))?"
_PAYS = r"default(?: (?:payment|card|account))?(?: method)?"
_SETTINGS = (
    ("zone", r"(?:(?:set|change) )?my time ?zone (?:is|to|as) (.+)|i'm (?:in|on) (.+) time(?: ?zone)?"),
    ("zone", r"(?:use |set )?(.+) as my time ?zone"),
    ("payment", rf"(?:(?:set|change) )?my {_PAYS} (?:is|to|as) (.+)"),
    (
        "payment",
        rf"(?:make |use |set )?(.+ (?:card|account)|.+(?= (?:as )?my default \w)) (?:as |is )?(?:my|the) {_PAYS}",
    ),
)
_REMOVE = (
    r"(?i)(?:i (?:want|'d like) (?:you )?to )?(forget|remove|delete|erase|drop|clear|scrap|cancel|get rid of) (.+)"
)
_REMOVE_THIS = "Remove this: "
_MAX_CHOICE_CHARS = 200
_GENERAL_WORDS = frozenset(words("rule rules preference preferences instruction address saved default everything both"))


def respond(turn: Turn) -> Thought | None:
    if (turn.says(THIS_ONCE) or turn.holds_a_request) and not turn.text.startswith(_REMOVE_THIS):
        return None
    if what := next((what for what, pattern in _SHOW_PATTERNS.items() if turn.says(pattern)), None):
        return act("look", what=what)
    if order := re.fullmatch(_REMOVE, turn.plain):
        return _remove(turn, order[2])
    return _remember(turn) or _address_given(turn)


def _remember(turn: Turn) -> Thought | None:
    if re.fullmatch(rf"{_REMEMBER} {_THAT}( for (next time|later))?\W*(please|thanks)?", turn.gist):
        return act("remember", what="session")
    asked = re.fullmatch(rf"(?i)(?:i want you to )?{_REMEMBER}[:,]?(?: that(?! as | address| place))? (.+)", turn.plain)
    asked = asked or re.fullmatch(rf"(?i)(.+?)(?:[,;.]| and| so| please)+ {_REMEMBER} {_THAT}", turn.plain)
    fact = re.sub(r"(?i),? (for next time|for later|please)$", "", asked[1] if asked else turn.plain)
    for what, pattern in _SETTINGS:
        if setting := re.fullmatch(pattern, fact, re.IGNORECASE):
            return act("remember", what=what, value=setting[setting.lastindex or 0])
    if not asked:
        return None
    calls = [] if has("^(his|her|their)", fact) else _own_facts(turn, fact) or _named_place_or_person(turn, fact)
    if calls:
        return Thought(calls=tuple(calls))
    if turn.says("^save|^store") or has(r"^to (get|book|order|call) (me|us|an?)", fact):
        return None
    return rules.respond(replace(turn, text=fact)) or act("rule", kind="instruction", value=turn.plain)


def _own_facts(turn: Turn, fact: str) -> list[ToolCall]:
    if re.fullmatch(r"(?i)my (details|name|(phone )?number|e-?mail)( and \w+)?", fact):
        return [call("remember", what="details")]
    calls = []
    for vocabulary in turn.domains.values():
        reading = read(fact, vocabulary, familiar=("user", "always"))
        memorable = {field.name for field in vocabulary.fields if field.remember}
        if reading.left or reading.ruled_out or reading.values.keys() - memorable or has("his|her|their", fact):
            continue
        calls += [call("remember", what="details", value=reading.details)] if reading.details else []
        calls += (call("remember", what="place", name=name, value=it) for name, it in reading.nicknames.items())
        for name, value in reading.values.items():
            calls.append(call("remember", what="field", name=f"{vocabulary.name}.{name}", value=value))
    return [it for at, it in enumerate(calls) if it not in calls[:at]]


def _named_place_or_person(turn: Turn, fact: str) -> list[ToolCall]:
    name = r"(?:my |our |the )?(?P<name>[^\W\d][\w']*(?: [\w']+)??)(?:'s)?(?: address)?"
    given = re.fullmatch(rf"(?i)(?P<value>.+) as {name}", fact)
    given = given or re.fullmatch(rf"(?i){name}(?: (?P<at>is at|lives at) | is |: )(?P<value>.+)", fact)
    if given is None:
        own = re.sub(r"(?i) address$", "", fact)
        return [call("remember", what="place", name=own)] if places.is_nickname(own) and len(words(own)) < 3 else []
    called, value = given["name"].removesuffix("'s"), given["value"]
    if links_in(value) or has("^((that|this|the) )?link$", value):
        return [call("remember", what="link", name=called, value=value if links_in(value) else None)]
    if re.fullmatch(_THAT, value, re.IGNORECASE):
        return [call("remember", what="place", name=called)]
    if any(read(value, vocabulary).details for vocabulary in turn.domains.values()):
        return [call("remember", what="person", name=called.partition("'s ")[0], value=value)]
    is_a_place = is_surely_a_place(value) or places.is_nickname(called) or has("as|(is|lives) at", fact)
    return [call("remember", what="place", name=called, value=value)] if is_a_place else []


def _address_given(turn: Turn) -> Thought | None:
    """Save an address that answers the scaffold's question about a place that the user asked to have remembered."""
    value = re.sub(r"(?i)^it(?:'s| is) (?:at )?", "", turn.plain)
    if "?" not in turn.last_said("sayso") or not is_surely_a_place(value) or has("to|me", value):
        return None
    match _remember(replace(turn, text=turn.last_said("user"))):
        case Thought(calls=[ToolCall(arguments={"what": "place", "name": name})]):
            return act("remember", what="place", name=name, value=value)
    return None


def _remove(turn: Turn, what: str) -> Thought | None:
    """Remove the one rule or memory that the words describe, or all if they say so. Otherwise offer each."""
    user, said = turn.snapshot.user, meaningful(what) - _GENERAL_WORDS
    is_everything = has("about me|(all|my) (memor(y|ies)|data)|you (know|remember)|^everything$", what)
    is_a_rule = has(rf"({_RULE})(\W*$| #?\d+| (number|on|about|for|of|that|please))|^the \w+ one$", what)
    is_own = has("^(about |all )?my|^that i|^where i", what) and not turn.says("^cancel|order|request|trip|plans?")
    saved = user.rules | user.instructions if is_a_rule else user.remembered
    every = user.rules | user.instructions | user.remembered
    choices = {key: f"{_REMOVE_THIS}{text[:_MAX_CHOICE_CHARS]}" for key, text in every.items()}
    if chosen := [key for key in every if turn.text == tidy(choices[key])]:
        return act("forget", ids=chosen[:1])
    ids = [key for key in saved if is_everything or said <= set(words(f"{key} {saved[key]}"))]
    may_be_a_step = turn.says("^cancel") or any(said <= turn.words_for(step) for step in turn.waiting)
    is_loose = not has(f"{_RULE}|about me", what) and (may_be_a_step or (is_a_rule and not ids))
    if is_loose or not (is_everything or is_a_rule or is_own):
        return None
    if not saved:
        return Thought("I have nothing like that saved. What you've told me in this session goes with /new.")
    is_plain = len(ids) == 1 or is_everything or has("all|both|every|rules", what)
    if ids and is_plain and not has(r"(rule|number) #?\d+", what):
        return act("forget", ids=ids)
    return ask("Which should I remove? Pick one, or name it in its own words.", [choices[key] for key in saved])
