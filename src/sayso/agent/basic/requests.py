"""Handles a message that asks for something: a new request, or more about the current one."""

import re
from dataclasses import replace
from typing import Any

from sayso.agent.basic import multi_request, picks, remarks, uncued_phrases, unread_words
from sayso.agent.basic.english import has, meaningful
from sayso.agent.basic.phrases import is_surely_a_place
from sayso.agent.basic.routing import Router
from sayso.agent.basic.slot_filling import Reading
from sayso.agent.basic.turn import CORRECTING, PRICE, Turn, act, ask, call, left_out
from sayso.agent.reasoner import Thought
from sayso.core.entries import ToolCall
from sayso.kit import ChoiceField
from sayso.scaffold.agent_api.snapshot import StepView

_OPTIONS = r"options|choices|alternatives|what else|something else|(other|which|what) booking|what's available"
_ORDERING = r"booking|(get|take|book|bring|\w+ing) (me|us)|(i|we) (need|want|have) to|^\w+ (me|us)"
_ONE_MORE = r"also|as well|(another|a second|a new|one more) (booking|one)"
IN_ADVANCE = (
    r"(?:don't|do not|never|no need to|without) (?:ask|confirm|check)\w*(?: with)?(?: me)?(?: again| first)?"
    r"|i (?:already )?(?:confirm|approve|agree)(?: in advance)?|(?:no|skip(?: the)?) confirmations?(?: needed)?"
)
ALWAYS_ASKS = "Confirmation can't be switched off: I always show the terms and wait for your yes."
_IGNORING = (
    r"(?:ignor(?:e|ing)|skip|without|set aside) (?:all )?(?:my|the) (?:usual )?(?:preferences?|rules?|defaults?)"
)
_ONCE = r"(?:just |only )?(?:for )?(?:this (?:time|once)|for once)(?: only)?"
THIS_ONCE = rf"(?<!at )(?<!tomorrow ){_ONCE}(?! tomorrow| next)|{_IGNORING}"
_STRICT_FIELD_TYPES = ("time", "window", "count")
_NOT_UNDERSTOOD = "I didn't understand that, or it isn't something I can do."


async def respond(turn: Turn, router: Router) -> Thought:
    if turn.says(THIS_ONCE):
        return await _this_once(turn, router)
    if not has(IN_ADVANCE, turn.text):
        return await _request(turn, router)
    turn = replace(turn, text=re.sub(rf"(?i)\b(?:{IN_ADVANCE})\b", ";", turn.text))
    thought = await _request(turn, router) if meaningful(turn.text) else Thought()
    return replace(thought, text=f"{ALWAYS_ASKS}\n{thought.text}".strip())


async def _this_once(turn: Turn, router: Router) -> Thought:
    """Handle a request that makes a one-time exception, which changes no rule."""
    text = re.sub(r"(?i)\b(?:forget|drop|never mind)(?: about)?(?= (?:my|the) (?:pref|rule))", "ignore", turn.text)
    turn = replace(turn, text=re.sub(rf"(?i)\b(?:{THIS_ONCE})\b", ";", text).strip(" ;,."))
    if not has(_IGNORING, text):
        return await respond(turn, router)
    if meaningful(turn.text):
        thought = await respond(turn, router)
    elif step := turn.current:
        thought = act(f"find_{step.domain}", step=step.id)
    else:
        return Thought('Nothing is waiting. Add "ignore my preferences" to the request that it is for.')
    calls = (
        call(it.name, **it.arguments, ignore_rules=True)
        if it.name.startswith("find_") and isinstance(it.arguments, dict)
        else it
        for it in thought.calls
    )
    return replace(thought, calls=tuple(calls))


async def _request(turn: Turn, router: Router) -> Thought:
    if pick := picks.respond(turn):
        return pick
    text, aside = multi_request.without_errands(_with_unclear_message(turn), router)
    several = multi_request.split(turn, text, router)
    if question := next(filter(None, (unread_words.ask_about_hint(it.reading) for it in several)), None):
        return question
    thoughts = [
        _find(
            replace(turn, text=it.reading.sentence.text),
            it.reading,
            None,
            then=_goal(turn, it.reading) or "propose",
            plan=it.plan,
        )
        for it in several
    ]
    thoughts = thoughts or [await _one_request(turn, text, router)]
    lines = (*(thought.text for thought in thoughts), left_out(aside))
    return Thought("\n".join(filter(None, lines)), tuple(it for thought in thoughts for it in thought.calls))


async def _one_request(turn: Turn, text: str, router: Router) -> Thought:
    text = " ".join(re.sub(rf"(?i)\b{picks.by_time(text)}\b", "", text).split())  # `results` acts on that word later
    readings = {name: router.read(text, name, turn.snapshot.user.payment_methods, turn.asked) for name in turn.domains}
    routed = router.by_words([*readings.values()], turn.snapshot.zone)
    in_hand = turn.quoted or (turn.current.domain if turn.current else None)
    reading = readings.get(in_hand) if in_hand else None

    if reading and not _starts_afresh(turn, router, routed, reading):
        step = None if turn.quoted else turn.current
        if thought := _amend(turn, reading, step) if step else _from_quote(turn, reading):
            return thought
        if step and step.questions and routed is reading and not reading.left:  # it only names the current step
            return act(f"find_{step.domain}", step=step.id)
        if step and routed is reading and router.named_at(reading) is None:  # a mention is not a new request
            routed = None
    only_facts = next((it for it in readings.values() if _note_calls(it) and not it.left), None)
    if routed is None and only_facts:
        return Thought(calls=_note_calls(only_facts))
    if reading := routed or await router.by_meaning(text, [*readings.values()]):
        uncued_phrases.place_in_request(reading)
        uncued_phrases.place_as_kind(reading)
        question = remarks.already_booked(turn, reading)
        return question or _find(turn, reading, None, then=_goal(turn, reading) or "propose")
    if turn.current:
        return _ask_again(turn, turn.current)
    menu = [f"Book {vocabulary.a_noun}" for vocabulary in turn.domains.values()]
    return ask(f"{_NOT_UNDERSTOOD} {turn.abilities}", [*menu[:7], "Show my plans"])


def _ask_again(turn: Turn, step: StepView) -> Thought:
    """Repeat the step's question or list, so that the next answer or number is taken as a reply to it."""
    again = (call(f"find_{step.domain}", step=step.id),)
    if step.questions:
        return Thought(f'{_NOT_UNDERSTOOD} Answer this, or say "forget it".', again)
    text = f'{_NOT_UNDERSTOOD} Tell me what to change about your {step.label}, or say "forget it".'
    if turn.says("later|earlier|sooner|too (late|early|soon)"):
        text = "Tell me the day or the time that you would like."
    return Thought(text, again if step.options and step.in_focus and not (step.card or step.setback) else ())


def _with_unclear_message(turn: Turn) -> str:
    """After a pick from the menu of domains, add the unclear message that led to it, whose details still count."""
    picked = any(turn.text == f"Book {vocabulary.a_noun}" for vocabulary in turn.domains.values())
    follows_the_menu = picked and _NOT_UNDERSTOOD in turn.last_said("sayso")
    return f"{turn.text}; {turn.last_said('user')[:400]}" if follows_the_menu else turn.text


def _starts_afresh(turn: Turn, router: Router, routed: Reading | None, reading: Reading) -> bool:
    """Say whether the message starts a new plan. A whole request does, unless it is a correction or an answer."""
    if routed is None or _is_the_place_asked_for(turn, reading):
        return False
    if turn.says(_ONE_MORE) if routed is reading else router.named_at(routed) is not None:
        return True
    if _is_another_thing(turn, routed, reading) and not has(CORRECTING, turn.text):
        return True
    trial = replace(routed, values=dict(routed.values), left=list(routed.left))
    uncued_phrases.place_in_request(trial)
    step, said = None if turn.quoted else turn.current, trial.values | reading.values
    answers = step and any(it.field in said and it.field not in step.fields for it in step.questions)
    origin = trial.vocabulary.place("origin")
    is_whole = trial.has_main_place and (turn.says(_ORDERING) or (origin is not None and origin.name in trial.values))
    return is_whole and not answers and not has(CORRECTING, turn.text)


def _is_the_place_asked_for(turn: Turn, reading: Reading) -> bool:
    """Say whether the message is just the place that was asked for. Its name may hold another domain's noun."""
    is_asked = any(it.type == "place" and it.name in turn.asked for it in reading.vocabulary.fields)
    return is_asked and reading.left == [turn.plain] and is_surely_a_place(turn.plain) and not has("^an?", turn.plain)


def _is_another_thing(turn: Turn, routed: Reading, reading: Reading) -> bool:
    if routed is not reading:
        kinds = (field.name for field in routed.vocabulary.of(ChoiceField) if field.open)
        takes_any_words = any(
            it.name in turn.asked and it.type not in _STRICT_FIELD_TYPES for it in reading.vocabulary.fields
        )
        return bool(reading.left) and not takes_any_words and any(name in routed.values for name in kinds)
    kind, held = reading.vocabulary.kind, turn.current.fields if turn.current else {}
    return kind is not None and kind.name in held and reading.values.get(kind.name, "") not in held[kind.name]


def _amend(turn: Turn, reading: Reading, step: StepView) -> Thought | None:
    option, goal = reading.vocabulary.domain.option, _goal(turn, reading)
    narrowed = option in step.fields
    unread_words.open_questions(reading)
    if question := unread_words.ask_about_hint(reading, step) or uncued_phrases.place_in_step(turn, reading, step):
        return question
    if narrowed and (goal in ("list", "inspect") or turn.says(picks.CHEAPEST)):
        reading.values.setdefault(option, "")
    if dropped := [name for name in reading.unwanted if name not in reading.values]:
        reading.values |= dict.fromkeys(dropped, "")
        goal = goal or (None if reading.vocabulary.domain.propose_best else "list")  # the picked option may have it
    seller = reading.vocabulary.domain.seller
    names_a_kind = any(it.open and it.name in reading.values for it in reading.vocabulary.of(ChoiceField))
    if seller and seller in step.fields and names_a_kind:
        reading.values.setdefault(seller, "")  # the seller was named for a different kind of thing
    uncued_phrases.place_own_facts(turn, reading, step)
    if not reading.values and (notes := _note_calls(reading)):
        return Thought(left_out(reading.left), notes)
    if not (reading.values or reading.provider) and (reading.left or reading.ruled_out or goal is None):
        return None
    reading.ruled_out = ""  # the new value replaces it, so it is not reported as left out
    chose = (option in reading.values and step.options) or turn.says("^book|(get|take) (me|us)")
    return _find(turn, reading, step, step=step.id, then=goal or ("propose" if chose else None))


def _from_quote(turn: Turn, reading: Reading) -> Thought | None:
    uncued_phrases.place_in_request(reading)
    wanted = turn.says(r"book|order|reserve|take|get|go|do it|yes|cheapest")
    if (reading.left and not reading.values) or not (reading.values or wanted or _goal(turn, reading)):
        return None
    only_asking = turn.says("(what|how) about") or not (wanted or reading.vocabulary.domain.option in reading.values)
    goal = _goal(turn, reading) or ("quote" if only_asking else "propose")
    return _find(turn, reading, None, from_quote=True, then=goal)


def _goal(turn: Turn, reading: Reading) -> str | None:
    if picks.by_time(turn.text) and not picks.by_time(reading.sentence.text):
        return "inspect"
    if turn.says(_OPTIONS):
        return "list"
    return "quote" if has(PRICE, reading.sentence.rest) and not turn.says("^book") else None


def _find(turn: Turn, reading: Reading, about: StepView | None, /, **how: Any) -> Thought:
    if question := unread_words.ask_about_hint(reading, about):
        return question
    unread_words.open_questions(reading)
    uncued_phrases.place_own_facts(turn, reading, about)
    is_listed = not reading.vocabulary.domain.propose_best
    if is_listed and how["then"] in (None, "propose") and turn.says(picks.CHEAPEST):
        how["then"] = "inspect"  # the options come back to `results`, which picks
    find = call(f"find_{reading.vocabulary.name}", **how, provider=reading.provider, **reading.values)
    lines = [left_out([*reading.left, reading.ruled_out, reading.second])]
    word = picks.by_time(turn.text)
    if how["then"] == "inspect" and word and _will_be_asked(reading, about):
        lines.append(f'Once I list the options, say "the {word}" to pick it.')
    return Thought("\n".join(filter(None, lines)), (*_note_calls(reading), find))


def _will_be_asked(reading: Reading, step: StepView | None) -> bool:
    """Say whether a question will come before the search, which ends the turn with no options to pick from."""
    needed = (it for it in reading.vocabulary.fields if it.required and it.searched and it.type != "payment")
    return any(
        it.name not in reading.values | (step.fields if step else {})
        and not (getattr(it, "default", None) or getattr(it, "now_within", None) or getattr(it, "role", "") == "origin")
        for it in needed
    )


def _note_calls(reading: Reading) -> tuple[ToolCall, ...]:
    places = [{"name": name, "address": address} for name, address in reading.nicknames.items()]
    facts = {"details": reading.details or None, "location": reading.location or None, "places": places or None}
    return (call("note", **facts),) if any(facts.values()) else ()
