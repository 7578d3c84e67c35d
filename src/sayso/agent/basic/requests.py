"""Handles a message that asks for something: a new request, or more about the current one."""

import re
from dataclasses import replace
from typing import Any

from sayso.agent.arguments import PARTICULARS
from sayso.agent.basic import answers, changes, days, multi_request, picks, unread_words
from sayso.agent.basic.english import any_of, has, meaningful
from sayso.agent.basic.routing import Router
from sayso.agent.basic.slot_filling import Reading
from sayso.agent.basic.turn import CORRECTING, PRICE, Topic, Turn, ask, call, find_without, left_out
from sayso.agent.reasoner import Thought
from sayso.core.entries import ToolCall
from sayso.core.messages import plan_of
from sayso.core.profile import link_key
from sayso.kit import ChoiceField
from sayso.scaffold.agent_api.snapshot import StepView

_OPTIONS = r"options|choices|alternatives|(what|something) else|(other|which|what) booking|the list|too expensive"
_ORDERING = r"booking|(get|take|book|bring|\w+ing) (me|us)|(i|we) (need|want|have) to|^\w+ (me|us)"
IN_ADVANCE = (
    r"(?:don't|do not|never|no need to|without) (?:ask|confirm|check)\w*(?: with)?(?: me)?(?: again| first)?"
    r"|i (?:already )?(?:confirm|approve|agree)(?: in advance)?|(?:no|skip(?: the)?) confirmations?(?: needed)?"
)
ALWAYS_ASKS = "Confirmation can't be switched off: I always show the terms and wait for your yes."
_IGNORING = (
    r"(?:ignor(?:e|ing)|skip|without|set aside|forget(?=.* this (?:time|once)))"
    r" (?:all )?(?:my|the) (?:usual )?(?:preferences?|rules?|defaults?)"
)
_ONCE = r"(?:just |only )?(?:for )?(?:this (?:time|once)|for once)(?: only)?"
THIS_ONCE = rf"(?<!at )(?<!tomorrow ){_ONCE}(?! tomorrow| next)|{_IGNORING}"
_NOT_UNDERSTOOD = "I didn't understand that. Basic mode knows only plain English: a language model understands more."


async def respond(turn: Turn, router: Router) -> Thought:
    """Take a request. Consent given in advance is turned down, and an exception for this once changes no rule."""
    note = ALWAYS_ASKS if has(IN_ADVANCE, turn.text) else ""
    turn = _with_unclear_message(turn)
    text = re.sub(rf"(?i)\b(?:{IN_ADVANCE}|{THIS_ONCE})\b", ";", turn.text).strip(" ;,.")
    turn = replace(turn, text=_with_saved_links(turn, text), ignores_rules=has(_IGNORING, turn.text))
    if note and not meaningful(text):
        return Thought(note)
    thought = picks.respond(turn) or _several_requests(turn, router) or await _one_request(turn, router)
    return replace(thought, text=f"{note}\n{thought.text}".strip())


def _with_saved_links(turn: Turn, text: str) -> str:
    """Put each saved link in place of its name."""
    for key, address in turn.snapshot.user.remembered.items():
        if (name := key.removeprefix(link_key(""))) != key:
            text = address.join(re.split(rf"(?i)\b(?:my|our) {re.escape(name)}\b", text))
    return text


def _several_requests(turn: Turn, router: Router) -> Thought | None:
    wants = multi_request.split(turn, router)
    each = replace(turn, whole="")  # their unread words are asked about together
    thoughts = [_find(each, it.reading, None, then=_goal(turn, it.reading) or "propose", plan=it.plan) for it in wants]
    question = multi_request.ask_which_day(wants) or next((it for it in thoughts if it.calls[0].name == "ask"), None)
    question = question or unread_words.ask_before_going_on(turn, None, *(it.reading for it in wants))
    if question or not thoughts:
        return question
    return Thought("\n".join(it.text for it in thoughts if it.text), tuple(one for it in thoughts for one in it.calls))


async def _one_request(turn: Turn, router: Router) -> Thought:
    text = turn.text.removeprefix(changes.ANOTHER)
    readings = {name: router.read(text, name, turn.snapshot.user.payment_methods, turn.asked) for name in turn.domains}
    routed = router.by_words([*readings.values()], turn.snapshot.zone)
    in_hand = turn.quoted or (turn.current.domain if turn.current else None)
    reading = readings.get(in_hand) if in_hand else None

    if reading and not _starts_afresh(turn, router, routed, reading):
        if not turn.named(turn.waiting) and (question := changes.ask_if_meant(turn, readings, None)):
            return question
        step = None if turn.quoted else turn.current
        if thought := _amend(turn, reading, step) if step else _from_quote(turn, reading):
            return thought
        if step and routed is reading and router.named_at(reading) is None:  # a mention is not a new request
            routed = None
    only_facts = next((it for it in readings.values() if _note_calls(it) and not it.left), None)
    if routed is None and only_facts:
        return Thought(calls=_note_calls(only_facts))
    if routed := routed or await router.by_meaning(text, [*readings.values()]):
        routed.place_leftovers()
        things = [phrase for phrase in routed.left if has(r"^an? \w+( \w+)?$", phrase)]
        if things and (kind := routed.vocabulary.kind) and kind.name not in routed.values:
            routed.fill(kind, things[0])  # a kind that the domain does not list
    if question := changes.ask_if_meant(turn, readings, routed):
        return question
    if routed:
        return _find(turn, routed, None, then=_goal(turn, routed) or "propose")
    return _ask_again(turn)


def _ask_again(turn: Turn) -> Thought:
    """Repeat the question, card or list that awaits an answer, so that the next message is taken as a reply to it."""
    last, step = turn.last, turn.current
    if last.choices and last.topic not in ("", Topic.WHICH_DOMAIN):
        again = ask(last.text.partition("\n")[0], last.choices, topic=Topic(last.topic), phrase=last.phrase)
        return replace(again, text=f"{_NOT_UNDERSTOOD} Pick one of these, or ask for something else.")
    if (booked := turn.latest(turn.booked)) and booked.in_focus and booked.card:
        return Thought(_NOT_UNDERSTOOD, (call("propose", step=booked.id, operation=booked.card.operation),))
    if step is None:
        menu = [f"Book {vocabulary.a_noun}" for vocabulary in turn.domains.values()]
        return ask(f"{_NOT_UNDERSTOOD} {turn.abilities}", [*menu[:7], "Show my plans"], topic=Topic.WHICH_DOMAIN)
    find = (call(f"find_{step.domain}", step=step.id),)
    if step.questions:
        return Thought(f'{_NOT_UNDERSTOOD} Answer one question at a time, or say "forget it".', find)
    text = f'{_NOT_UNDERSTOOD} Give me the new day, time or detail for your {step.label}, or say "options".'
    labels = " or ".join(f'"{it.name}: ..."' for it in turn.domains[step.domain].details)
    hint = f" You can also say {labels}." if labels else ""
    if step.in_focus and step.options and not (step.card or step.setback):
        return Thought(f"{_NOT_UNDERSTOOD} Give me the new day, time or detail, or pick by number.{hint}", find)
    return Thought(text + hint, find if step.in_focus and step.setback else ())


def _with_unclear_message(turn: Turn) -> Turn:
    """After a pick from the menu of domains, add the unclear message that led to it, whose details still count."""
    picked = any(turn.text == f"Book {vocabulary.a_noun}" for vocabulary in turn.domains.values())
    follows_the_menu = picked and turn.last.topic == Topic.WHICH_DOMAIN
    text = f"{turn.text}; {turn.last_said('user')[:400]}"
    return replace(turn, text=text, whole=text) if follows_the_menu else turn


def _starts_afresh(turn: Turn, router: Router, routed: Reading | None, reading: Reading) -> bool:
    """Say whether the message starts a new plan. A whole request does, unless it is a correction or an answer."""
    step = None if turn.quoted else turn.current
    is_place_asked = step is not None and any(it.type == "place" for it in step.questions)
    if routed is None or (is_place_asked and reading.left == [turn.plain] and not turn.says("^an?|^booking$")):
        return False  # the name of a place may hold another domain's noun
    if turn.says(changes.ONE_MORE) if routed is reading else router.named_at(routed) is not None:
        return True
    is_self_booked = any(field.name in turn.asked_of(step) for field in PARTICULARS)
    if is_self_booked and (routed.has_a_link or multi_request.asked_for(turn, router)):
        return True  # that step can take only its time and cost
    if has(CORRECTING, turn.text):
        return False
    if routed is not reading and reading.left and not routed.left and len(routed.values) > 1:
        return True
    held, origin = step.fields if step else {}, routed.vocabulary.place("origin")
    if (
        (kind := reading.vocabulary.kind)
        and kind.name in held
        and reading.values.get(kind.name, "") not in held[kind.name]
    ):
        return True
    trial = replace(routed, values=dict(routed.values), left=list(routed.left))
    trial.place_leftovers()
    is_an_answer = any(name in trial.values | reading.values and name not in held for name in turn.asked_of(step))
    is_whole = trial.has_main_place and (turn.says(_ORDERING) or (origin is not None and origin.name in trial.values))
    return is_whole and not is_an_answer


def _amend(turn: Turn, reading: Reading, step: StepView) -> Thought | None:
    option, goal = reading.vocabulary.domain.option, _goal(turn, reading)
    unread_words.open_questions(reading)
    question = days.ask_which_day(turn, step) or unread_words.ask_about_hint(turn, reading, step)
    question = question or answers.place_in_step(turn, reading, step)
    question = question or unread_words.ask_for_every_number(reading, step) or days.of_a_repeat(turn, reading, step)
    if question := question or days.keep_or_ask(turn, reading, step):
        return question
    if option in step.fields and (goal == "list" or turn.says(picks.CHEAPEST)):
        reading.values.setdefault(option, "")
    if dropped := [name for name in reading.unwanted if name not in reading.values]:
        reading.values |= dict.fromkeys(dropped, "")
        goal = goal or (None if reading.vocabulary.domain.propose_best else "list")  # the picked option may have it
    seller = reading.vocabulary.domain.seller
    names_a_kind = any(it.open and it.name in reading.values for it in reading.vocabulary.of(ChoiceField))
    if seller and seller in step.fields and names_a_kind:
        reading.values.setdefault(seller, "")  # the seller was named for a different kind of thing
    answers.place_own_facts(turn, reading, step)
    if not reading.values and (notes := _note_calls(reading)):
        return Thought(left_out(reading.left), notes)
    changes_something = reading.values or reading.provider or turn.ignores_rules
    if not changes_something and (reading.left or reading.ruled_out or goal is None):
        return unread_words.ask_who(turn, reading, step)
    reading.ruled_out = ""  # the new value replaces it, so it is not reported as left out
    chose = (option in reading.values and step.options) or turn.says("^book|(get|take) (me|us)")
    found = _find(turn, reading, step, step=step.id, then=goal or ("propose" if chose else None))
    return replace(found, calls=(*found.calls, *_for_the_whole_plan(turn, reading, step)))


def _for_the_whole_plan(turn: Turn, reading: Reading, step: StepView) -> list[ToolCall]:
    """Give an answer to the plan's other steps that would ask the same, so that it is asked once."""
    names = [it.name for it in unread_words.listing_fields(reading) if it.name in reading.values]
    others = [it for it in turn.waiting if it is not step and plan_of(it.id) == plan_of(step.id)]
    return [
        call(f"find_{other.domain}", step=other.id, **{name: reading.values[name]})
        for other in others
        for name in names
        if name in other.fields and name in turn.asked_of(step)
    ]


def _from_quote(turn: Turn, reading: Reading) -> Thought | None:
    reading.place_leftovers()
    wanted = turn.says(r"book|order|reserve|take|get|go|do it|yes|cheapest")
    if (reading.left and not reading.values) or not (reading.values or wanted or _goal(turn, reading)):
        return None
    only_asking = turn.says("(what|how) about") or not (wanted or reading.vocabulary.domain.option in reading.values)
    goal = _goal(turn, reading) or ("quote" if only_asking else "propose")
    return _find(turn, reading, None, from_quote=True, then=goal)


def _goal(turn: Turn, reading: Reading) -> str | None:
    if turn.says(_OPTIONS):
        return "list"
    return "quote" if has(PRICE, reading.sentence.rest) and not turn.says("^book") else None


def _find(turn: Turn, reading: Reading, about: StepView | None, /, **how: Any) -> Thought:
    if question := unread_words.ask_about_hint(turn, reading, about):
        return question
    unread_words.open_questions(reading)
    answers.place_own_facts(turn, reading, about)
    if question := unread_words.ask_before_going_on(turn, about, reading):
        return question
    is_listed = not reading.vocabulary.domain.propose_best
    if is_listed and how["then"] in (None, "propose") and has(picks.CHEAPEST, reading.sentence.text):
        how["then"] = "list" if about and about.card else "cheapest"  # a card's option would stay picked
    how |= {"provider": reading.provider, "ignore_rules": turn.ignores_rules or None}
    unused = [phrase for phrase in reading.left if phrase not in reading.values.values()]
    unused += [reading.ruled_out, reading.second]
    # The offer that is picked may well be what such a noun describes, so only its card can tell.
    nouns = [it[0] for it in reading.sentence.find(any_of(reading.vocabulary.describing_nouns))]
    found = find_without(reading.vocabulary.name, [*unused, *nouns], **how, **reading.values)
    return Thought(left_out(unused), (*_note_calls(reading), *found.calls))


def _note_calls(reading: Reading) -> tuple[ToolCall, ...]:
    places = [{"name": name, "address": address} for name, address in reading.nicknames.items()]
    facts = {"details": reading.details or None, "location": reading.location or None, "places": places or None}
    return (call("note", **facts),) if any(facts.values()) else ()
