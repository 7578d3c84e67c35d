"""Handles sentences that are no plain request: refusals, the past, hypotheticals, and those that correct themselves."""

import re
from dataclasses import replace

from sayso.agent.basic.english import clauses, has, meaningful
from sayso.agent.basic.turn import PRICE, Turn, ask, told_apart
from sayso.agent.reasoner import Thought
from sayso.resolve.times import find_times

_REFUSING = (
    r"(?:no need|(?:\w+n't|not|no longer|never) (?:\w+ ){0,2}(?:need|want|book|order|get|tak)\w*) (?:\w+ ){0,3}booking"
    r"(?! (?:with|that|which|before|after|until))|^no booking|(?:not|n't|no longer) .*(?:any ?more|after all|needed)"
)
_DROPPING_OUT = r"(?:can't|cannot|won't|no longer|not going to|unable to) (?:be able to )?(?:make|come|go|attend)"
_NOT_NOW = (
    r"^(?:\w+ )?(?:did|was|were) (?:i|we|you|my|the|that)|(?:i|we)(?: \w+)? (?:took|had|booked|ordered|caught|used)"
    r"|yesterday|last (?:night|time)|^(?:what if|what happens|suppose|if i|(?:how|why) (?:do|does|would))"
    r"|^do you (?!have|know|think|mind|see)\w+"
)
_ASKING = r"need|want|like|looking for|(?<!i )(?<!you )book|find|reserve|get (?:me|us)|please|(?:can|could) \w+|instead"
_CORRECTION = r"no,? wait|wait,? no|i meant?|(?:scratch|strike) that|or rather|correction|make that|(?<=, )no(?=,)"
_PERHAPS_A_CORRECTION = rf"(?i)\b(?:{_CORRECTION}|sorry(?! for| about| to)|actually|oops|wait)\b"
_NOT_STARTED = "I haven't started anything."


def respond(turn: Turn) -> Thought | None:
    said = [replace(turn, text=clause.strip()) for _, clause in clauses(turn.text) if clause.strip()]
    refused = [it for it in said if it.says(_REFUSING) or (turn.booked and it.says(_DROPPING_OUT))]
    if any(it.says(_ASKING) or it.holds_a_request for it in said if it not in refused):
        return None
    if refused:
        return _unwanted(turn, refused[0])
    is_only_talk = turn.says(_NOT_NOW) and not (turn.current or turn.says(PRICE))
    return (
        Thought(f'{_NOT_STARTED} {turn.abilities} Say "show my plans" to see what is booked.') if is_only_talk else None
    )


def _unwanted(turn: Turn, clause: Turn) -> Thought | None:
    if turn.current and clause.plain != turn.plain:  # the rest may say what is wanted in its place
        return None
    if steps := turn.named(turn.steps, clause.text)[:7]:
        choices = [f"Cancel the {told_apart(step, steps)}" for step in steps]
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
