"""Rewrites a relative change, such as "half an hour later". It counts from the step's own time, and not from now."""

import re

from sayso.agent.basic.phrases import short
from sayso.agent.basic.turn import CHANGING, Turn
from sayso.kit.clock import describe_clock
from sayso.resolve.times import Instant, read_time

_AMOUNT = r"(?P<amount>(?:[\w.]+ ){1,4}(?:min|minute|hour|hr)s?)"
_ORDER = rf"(?:can (?:i|we) )?(?:{CHANGING}|make|do) (?P<which>it|that|(?:my|the|our)(?: \w+){{1,2}}?)"
_FORMS = (
    rf"(?:{_ORDER} )?(?:to |by )?{_AMOUNT} (?P<way>earlier|sooner|later)",
    rf"{_ORDER} (?P<way>earlier|later|back) (?:by )?{_AMOUNT}",
)
_TIME_IN_LABEL = r"(?P<lead>by|on) \w+ (?P<day>\d+ [A-Z][a-z]{2}), (?P<clock>\d+:\d\d [ap]m)"


def as_absolute_time(turn: Turn) -> str:
    """Rewrite a message that only shifts a time as an order to move to the new time. Any other is left unchanged."""
    said = next(filter(None, (re.fullmatch(rf"(?i){it}(?: please| instead)?\??", turn.plain) for it in _FORMS)), None)
    steps = turn.named(turn.steps, said["which"] or "it") if said else []
    is_unclear = said is not None and len(steps) > 1 and said["which"] not in (None, "it", "that")
    step = turn.latest(steps)
    held = re.search(_TIME_IN_LABEL, step.label) if step else None
    if not said or is_unclear or not held:
        return turn.text
    way = "after" if said["way"].casefold() in ("later", "back") else "before"
    match read_time(f"{said['amount']} {way} {held['day']} at {held['clock']}", turn.snapshot.now).options:
        case [Instant(at=at)]:
            lead = "by" if held["lead"] == "by" else "at"
            return f"move {said['which'] or 'it'} to {short(at)} {lead} {describe_clock(at)}"
    return turn.text
