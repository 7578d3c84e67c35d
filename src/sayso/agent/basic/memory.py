"""Handles requests to remember facts about the user, and to show or remove whatever is saved, rules included."""

import re
from dataclasses import replace

from sayso.agent.basic import rules
from sayso.agent.basic.english import any_of, has, meaningful, words
from sayso.agent.basic.phrases import is_surely_a_place
from sayso.agent.basic.requests import THIS_ONCE
from sayso.agent.basic.slot_filling import read
from sayso.agent.basic.turn import Turn, act, ask, call
from sayso.agent.reasoner import Thought
from sayso.core.entries import ToolCall
from sayso.kit import ChoiceField
from sayso.resolve import places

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
_WHICH_RULE, _REMOVE_RULE = "Which rule should I remove?", "Remove the rule: "
_MAX_CHOICE_CHARS = 200
# Each key is a word in a saved item's id or text, and its value matches what people call it instead.
_SYNONYMS = {
    "spend": "caps?|limits?|budgets?|spending",
    "day": "daily",
    "week": "weekly",
    "month": "monthly",
    "until": "today's|today",
    "details": "(personal |contact )?(details|info)|name|(phone|mobile)( number)?|number|e-?mail",
    "payment": "card|payment method",
    "zone": "time ?zone",
    "home": "where i live|house|(?<=my )address",
    "work": "office",
    "place": "places|addresses",
    "": "rules?|preferences?|instructions?|address|saved|default|dollars?|both|everything",
}


def respond(turn: Turn) -> Thought | None:
    if turn.says(THIS_ONCE) or turn.holds_a_request:
        return None
    if what := next((what for what, pattern in _SHOW_PATTERNS.items() if turn.says(pattern)), None):
        return act("look", what=what)
    if order := re.fullmatch(_REMOVE, turn.plain):
        return _remove_rules(turn, order[2]) or (_forget(turn, order[2]) if order[1].casefold() != "cancel" else None)
    if turn.last_said("sayso").startswith(_WHICH_RULE) and (ids := _rules_meant(turn, turn.plain)):
        return act("forget", ids=ids) if len(ids) == 1 or turn.says("both|all") else None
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


def _forget(turn: Turn, what: str) -> Thought | None:
    saved, said = turn.snapshot.user.remembered, _keywords(turn, what)
    is_everything = has("about me|(all|my) (memor(y|ies)|data)|you (know|remember)", what)
    is_everything = is_everything or (what.casefold() == "everything" and not turn.waiting)
    is_own = has("^(about |all )?my|^that i|^where i", what) and not turn.says("booking|request|order|trip|plans?")
    if not is_everything and (not said or (turn.waiting and not is_own)):
        return None
    ids = [key for key in saved if is_everything or said <= _keywords(turn, key)]
    if ids := ids or [key for key, value in saved.items() if said <= _keywords(turn, f"{key} {value}")]:
        return act("forget", ids=ids)
    if is_everything or (is_own and turn.says("forget|delete|erase")):
        return Thought("I have nothing like that saved. What you've told me in this session goes with /new.")
    return None


def _remove_rules(turn: Turn, what: str) -> Thought | None:
    ids, texts = _rules_meant(turn, what), _rules(turn)
    names_a_rule = has(rf"({_RULE})(\W*$| #?\d+| (number|on|about|for|of|that|please))", what)
    if not (names_a_rule or turn.text.startswith(_REMOVE_RULE)):  # "the big one" may be a request
        just_listed = turn.last_said("sayso").startswith(("Your rules", _WHICH_RULE))
        described = has("one", what) and _keywords(turn, what) and not (turn.waiting or turn.says("^cancel"))
        if not ids or has("^(about )?(it|that)$|^my", what) or not (just_listed or described):
            return None
    if not texts:
        return Thought("You have no rules.")
    if len(ids) == 1 or (ids and has("all|both|every|rules|caps|limits|preferences", what)):
        return act("forget", ids=ids)
    question = _WHICH_RULE if ids else f"{_WHICH_RULE} I see none like that."
    return ask(question, [f"{_REMOVE_RULE}{texts[key][:_MAX_CHOICE_CHARS]}" for key in ids or texts])


def _rules_meant(turn: Turn, what: str) -> list[str]:
    texts = _rules(turn)
    if chosen := [key for key, text in texts.items() if turn.text == f"{_REMOVE_RULE}{text[:_MAX_CHOICE_CHARS]}"]:
        return chosen
    what = what.casefold()
    for number, ordinal in enumerate(("first", "second", "third", "fourth", "fifth"), start=1):
        what = re.sub(rf"^(the )?{ordinal}( one| rule)?$", str(number), what)
    if re.fullmatch(r"(rules? )?(number |#)?\d+((,|,? and) \d+)*", what):
        numbered = [_numbered(turn).get(number, "") for number in re.findall(r"\d+", what)]
        return numbered if all(numbered) else []
    said = _keywords(turn, what)
    return [key for key, text in texts.items() if said <= _keywords(turn, text)]


def _numbered(turn: Turn) -> dict[str, str]:
    """Map each number to a rule's id, going by the list last shown, even if a rule has been removed since."""
    user, texts = turn.snapshot.user, _rules(turn)
    for said in reversed(turn.snapshot.recent):
        if said.by == "sayso" and said.text.startswith(("Your rules", _WHICH_RULE)):
            row_pattern = rf"(?m)^ *(\d+)[:.] (?:{_REMOVE_RULE})?(.+?)(?: \((?:enforced|kept) [^(]*\))?$"
            rows = re.findall(row_pattern, said.text)
            return {number: key for number, row in rows for key, text in texts.items() if text == row}
    # The snapshot lists rules and instructions apart, so with both kinds their order in the whole list is unknown.
    return {} if user.rules and user.instructions else {str(number): key for number, key in enumerate(texts, start=1)}


def _rules(turn: Turn) -> dict[str, str]:
    return turn.snapshot.user.rules | turn.snapshot.user.instructions


def _keywords(turn: Turn, text: str) -> set[str]:
    """Return the meaningful words in `text`, with all the synonyms of a word spelt as that word."""
    same = _SYNONYMS | {"lowest": "cheap(est|er)?"}  # "cheapest" would otherwise be dropped as a filler
    for name, vocabulary in turn.domains.items():
        same[name] = any_of(vocabulary.nouns)
        choices = (pair for field in vocabulary.of(ChoiceField) for pair in field.choices.items())
        same |= {choice: any_of(others) for choice, others in choices}
    for word, others in same.items():
        text = re.sub(rf"(?i)\b(?:{others})\b", word, text)
    return meaningful(text)
