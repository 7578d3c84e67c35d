"""Handles messages about which notifications to send, and how a booking turned out."""

import re

from sayso.agent.basic.turn import Turn, act
from sayso.agent.reasoner import Thought
from sayso.core.lifecycle import State

_TELLING = r"(?:tell(?:ing)?|notify(?:ing)?|messag(?:e|ing)|text(?:ing)?|alert(?:ing)?|updat(?:e|ing)|ping(?:ing)?) me"
_NOTICE_SETTINGS = {
    "silent": rf"(?:stop|quit|don't|do not|never|no need to) (?:{_TELLING} (?:when|about|if|of|that)|send(?:ing)? me) "
    r"|(?:mute|silence|no more(?! than)|turn off) (?=.*(?:updates|notifications|messages|alerts|notices))",
    "notify": rf"(?:always |start |keep |do )(?:{_TELLING} (?:when|about|if|of)|send(?:ing)? me) "
    rf"|{_TELLING} when(?:ever)? (?=.*(?:again|from now on))|(?:unmute|turn on) ",
}
_HOW_IT_WENT = (
    r"^(i|we) (got|made it|arrived|am home|are home)|^i'm (home|here|there)|^(it|that|the booking|they)"
    r" (was|went|never|didn't|did not|came|happened|worked|confirmed|said|say)|^(nobody|no one) (came|showed)"
)


def respond(turn: Turn) -> Thought | None:
    for value, opening in _NOTICE_SETTINGS.items():
        if wish := re.match(f"(?i){opening}", turn.plain):
            return act("rule", kind="notices", value=value, field=turn.plain[wish.end() :])
    unresolved = turn.latest([step for step in turn.steps if step.state == State.RECOVERY])
    if unresolved and turn.says(_HOW_IT_WENT):
        return act("query", step=unresolved.id)
    return None
