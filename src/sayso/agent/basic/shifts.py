"""Reads a relative change, such as "half an hour later", as a shift. The scaffold counts it from the step's time."""

import re
from typing import Any

from sayso.agent.basic.english import Sentence, any_of, has, meaningful, words
from sayso.agent.basic.slot_filling import NUMBER
from sayso.agent.basic.turn import Turn, ask, call, find_without, one_at_a_time
from sayso.agent.basic.vocabulary import names_of
from sayso.agent.reasoner import Thought
from sayso.core.messages import plan_of
from sayso.kit import Field
from sayso.resolve.counts import read_count
from sayso.resolve.times import find_times
from sayso.scaffold.agent_api.snapshot import StepView

_COUNTS = {"a": 1, "an": 1, "another": 1, "half an": 0.5, "fifteen": 15, "twenty": 20, "thirty": 30}
_MINUTES = {"min": 1, "hour": 60, "hr": 60, "day": 1440, "night": 1440, "week": 10080}
_AMOUNT = rf"(?i)\b(?P<count>{NUMBER}|{any_of(_COUNTS)})(?: more| extra)? ?(?P<unit>{'|'.join(_MINUTES)})(?:ute)?s?\b"
_EVERY_DATE = "All dates"
_EARLIER, _LATER = "earlier|sooner", r"later|postpone|delay|push\b.* back"
_EITHER_WAY = r"back(?=( by)? ;|\W*$)|forward|up|ahead|more|extra|another|add|longer|extend|short\w+|less|fewer"
_WORDS_OF_A_SHIFT = frozenset(words("push shift date dates whole everything earlier sooner later postpone delay"))
_PART_OF_AN_AMOUNT = r"half|quarter|(\d\W?|and |twenty\W|thirty\W|forty\W);|; \d+"


def respond(turn: Turn, step: StepView) -> Thought | None:
    """Shift one of the step's times. Offer buttons unless the words leave one field and one direction."""
    if not (amount := re.search(_AMOUNT, turn.text)):
        return None
    rest, vocabulary = turn.text.replace(amount[0], ";", 1), turn.domains[step.domain]
    held = [it for it in vocabulary.times if it.name in step.fields and it.name not in turn.asked_of(step)]
    fields, is_either_way = named_times(turn, step) or held, has(_EITHER_WAY, f"{amount[0]}. {rest}")
    is_a_shift = is_either_way or has(f"{_EARLIER}|{_LATER}|by ;|(move|push|shift)(?!.* (to|for|in) ;)", rest)
    if not is_a_shift or not fields or any(it not in held for it in fields) or find_times(rest):
        return None
    if has(_PART_OF_AN_AMOUNT, rest):
        return ask('By how much? Give it as one number, like "90 minutes later".', [], step)
    is_later = has(_LATER, rest) or not is_either_way
    ways = ["earlier"] if has(_EARLIER, rest) else ["later"] if is_later else ["later", "earlier"]
    if len(ways) > 1 or (len(fields) > 1 and not turn.plain.startswith(f"{_EVERY_DATE}:")):
        length = re.sub("(?i)(another|an? extra|one more)", "1", amount[0])
        labels = ([_EVERY_DATE] if len(fields) > 1 else []) + [field.label for field in fields]
        choices = [f"{label}: {re.sub('more |extra ', '', length)} {way}" for label in labels for way in ways]
        return ask("Which do you mean? Tell me any other change afterwards.", turn.about(step, choices), step)
    unread = Sentence(rest).remains(vocabulary.known.union(turn.words_for(step), _WORDS_OF_A_SHIFT))
    by = _offset(amount, is_later=ways == ["later"])
    return find_without(step.domain, unread, step=step.id, **{it.name: by for it in fields})


def of_everything(turn: Turn) -> Thought | None:
    """Shift every plan with a booking, if the words plainly say how far and which way. Each gets its own card."""
    amount, is_later = re.search(_AMOUNT, turn.text), has(_LATER, turn.text)
    if not amount or is_later == has(_EARLIER, turn.text):
        return None
    if meaningful(turn.text.replace(amount[0], "", 1)) - _WORDS_OF_A_SHIFT:
        return None
    plans = dict.fromkeys(plan_of(step.id) for step in turn.booked[:8])
    calls = tuple(call("plan", plan=plan, shift=_offset(amount, is_later=is_later)) for plan in plans)
    return Thought(one_at_a_time(len(calls)), calls)


def _offset(amount: re.Match[str], *, is_later: bool) -> str:
    count = _COUNTS.get(amount["count"].casefold()) or read_count(amount["count"]) or 0
    minutes = int(count * _MINUTES[amount["unit"].casefold()])
    days, odd = divmod(minutes, _MINUTES["day"])
    return ("+" if is_later else "-") + (f"{minutes}m" if odd else f"{days}d")


def named_times(turn: Turn, step: StepView) -> list[Field[Any]]:
    """List the time fields that the message names by a word of their own. "Back" may only say which way to move."""
    fields = turn.domains[step.domain].times
    said = set(words(re.sub(r"(?i)\b(move|push|shift|put)\b(.*) back\b", r"\2", turn.text))) - {"on", "time"}
    return [it for it in fields if said & names_of(it).difference(*(names_of(one) for one in fields if one is not it))]
