"""A time moved by some amount, as in "half an hour later". It counts from the time that is held, and not from now."""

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
_HELD = r"(?P<lead>by|on) \w+ (?P<day>\d+ [A-Z][a-z]{2}), (?P<clock>\d+:\d\d [ap]m)"


def spelt_out(turn: Turn) -> str:
    """The message as an order to move to the time that it comes to, if it says no more than that."""
    said = next(filter(None, (re.fullmatch(rf"(?i){it}(?: please| instead)?\??", turn.plain) for it in _FORMS)), None)
    steps = turn.named(turn.steps, said["which"] or "it") if said else []
    is_unclear = said is not None and len(steps) > 1 and said["which"] not in (None, "it", "that")
    step = turn.latest(steps)
    if not said or is_unclear or not step or not (held := re.search(_HELD, step.label)):
        return turn.text
    way = "after" if said["way"].casefold() in ("later", "back") else "before"
    match read_time(f"{said['amount']} {way} {held['day']} at {held['clock']}", turn.snapshot.now).options:
        case [Instant(at=at)]:
            lead = "by" if held["lead"] == "by" else "at"
            return f"move {said['which'] or 'it'} to {short(at)} {lead} {describe_clock(at)}"
    return turn.text
