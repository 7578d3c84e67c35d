"""Handles sentences that are no plain request: refusals, the past, hypotheticals, and those that correct themselves."""

import re
from dataclasses import replace

from sayso.agent.basic.english import clauses, has, meaningful
from sayso.agent.basic.turn import PRICE, Turn, act, ask, told_apart
from sayso.agent.reasoner import Thought
from sayso.resolve.times import find_times

_THING = r"(?:(?:an?|the|my|our|any|that|me|us|for|to|book|get|order|call|take) )*booking"
_REFUSING = (
    r"(?:no need|(?:don't|do not|won't|will not|no longer|not|never) (?:be |really |going to )?"
    rf"(?:need|want|book|order|get|call|send|tak|look)\w*) {_THING}(?! (?:with|that|which|before|after|until))"
    r"|^no booking|booking (?:is not|isn't|is no longer|won't be) (?:needed|necessary)"
    r"|(?:not|no longer) (?:\w+ing|booking) (?:to|in|there).*(?:any ?more|after all)"
)
_DROPPING_OUT = (
    r"(?:can't|cannot|won't|no longer|not going to|unable to) (?:be able to )?(?:make|come|go|attend|be there)"
)
_WHETHER_IT_WAS = r"^(?:(?:when|where|why|what|how much|how) )?(?:did|was|were) (?:i|we|you|my|the|that)"
_PAST = (
    r"(?:i|we)(?: have|'ve)?(?: already| just| once)? (?:took|had|booked|ordered|caught|used|loved|enjoyed|hated) "
    r"(?:\w+ ){0,3}booking|^(?:the|my|our|that) (?:\w+ )?booking (?:\w+ ){0,4}(?:was|were)"
    rf"|{_WHETHER_IT_WAS}|yesterday|last (?:night|time)"
)
_SUPPOSING = (
    r"^(?:what if|what happens|suppose|supposing|hypothetically|in theory|if i (?:asked|were|ever|booked|ordered))"
    r"|^(?:how|why) (?:do|does|would) (?:you|booking)|^do you (?!have|know|think|mind|see)\w+"
    r"|^(?:would|will) you (?:charge|ever|ask)"
)
_ASKING = (
    r"need|want|(?:'d|\w+'d|would) (?:like|love)|looking for|book|find|reserve|order|get (?:me|us)|please"
    r"|(?:can|could) (?:you|i|we)|another|instead|make it"
)
_CORRECTION = r"no,? wait|wait,? no|i meant?|(?:scratch|strike) that|or rather|correction|make that|(?<=, )no(?=,)"
_PERHAPS_A_CORRECTION = rf"(?i)\b(?:{_CORRECTION}|sorry(?! for| about| to)|actually|oops|wait)\b"
_NOT_STARTED = "I haven't started anything."


def respond(turn: Turn) -> Thought | None:
    said = [replace(turn, text=clause.strip()) for _, clause in clauses(turn.text) if clause.strip()]
    refused = [it for it in said if it.says(_REFUSING) or (turn.booked and it.says(_DROPPING_OUT))]
    if turn.says(_SUPPOSING) and not (turn.says(PRICE) or turn.holds_a_request or turn.current):
        return Thought(f"{_NOT_STARTED} {turn.abilities} Nothing is booked or paid for until you confirm.")
    others = (it for it in said if it not in refused and not it.says(_WHETHER_IT_WAS))
    if any(it.says(_ASKING) or it.holds_a_request for it in others):
        return None
    if refused:
        return _unwanted(turn, refused[0])
    if not turn.current and any(it.says(_PAST) for it in said):
        return Thought(f'That sounds like the past, so {_NOT_STARTED} Say "show my plans" to see what is booked.')
    return None


def _unwanted(turn: Turn, clause: Turn) -> Thought | None:
    named = turn.named(turn.steps, clause.text)
    if (step := turn.current) and step in named:
        return act("plan", drop=step.id) if clause.says(_REFUSING) and clause.plain == turn.plain else None
    if booked := [step for step in named if step in turn.booked]:
        choices = [f"Cancel the {told_apart(step, booked)}" for step in booked[:7]]
        return ask("It sounds as if your plans have changed. What should I do?", [*choices, "Keep it"])
    return Thought(f"OK. {_NOT_STARTED}")


def correction(turn: Turn) -> Thought | None:
    """Ask the user to say it again if the message takes back a detail that it has just given."""
    for marker in re.finditer(_PERHAPS_A_CORRECTION, turn.text):
        head, tail = turn.text[: marker.start()], turn.text[marker.end() :].strip(" ,.:;-")
        has_a_detail = meaningful(head) and (find_times(head) or has(rf"\d+|to|from|in|for|home|{turn.nouns}", head))
        is_sure = has(_CORRECTION, marker[0]) or head.endswith((", ", ". ", "; ", "- "))
        takes_nothing_back = has(r"not|\w+n't", head) or has("never mind|forget it", tail)
        if has_a_detail and is_sure and meaningful(tail) and not takes_nothing_back:
            question = f'I can\'t tell what "{tail[:80]}" replaces. Can you say it again, just as you want it?'
            return ask(question, [], turn.current if turn.current and turn.current.in_focus else None)
    return None
