"""Handles a request to change a booking. If the provider cannot make the change, the scaffold offers a new booking."""

import re

from sayso.agent.basic import uncued_phrases
from sayso.agent.basic.english import has, meaningful
from sayso.agent.basic.slot_filling import NUMBER, Reading, read
from sayso.agent.basic.turn import CHANGING, PRICE, Turn, ask, call, left_out, told_apart
from sayso.agent.reasoner import Thought
from sayso.kit import CountField, TimeField
from sayso.resolve.times import find_times
from sayso.scaffold.agent_api.snapshot import StepView

_RESCHEDULING_WORDS = {"reschedule", "modify", "push", "rebook", "date", "day"}
_BARE_NUMBER = rf"(?i)\b(?:to|(?<=make it)|(?<=make that)) ({NUMBER})(?=\W*$|, | on | instead| please| tomorrow)"
_MY_BOOKING = r"(my|our) (\w+ )?booking"
OPENING = rf"^((can|could) i |i( want| need|'d like) to )?{CHANGING}"


def is_wanted(turn: Turn) -> bool:
    """Say whether the message asks to change a booking or the current request."""
    return turn.says(f"{CHANGING} {_MY_BOOKING}") or (
        turn.current is not None and turn.says(f"{OPENING}|^make (it|that)")
    )


def change_booking(turn: Turn) -> Thought | None:
    text = turn.plain
    called = {f"the {told_apart(step, turn.steps)} to ": step for step in turn.steps}  # as in the choices below
    picked = next((name for name in called if name in text), None)
    which, to, new = (text.replace(picked, "it to ") if picked else text).partition(" to ")
    steps = [called[picked]] if picked else turn.named(turn.steps, which)
    if not steps and not turn.quoted and turn.says(f"{OPENING} {_MY_BOOKING}"):
        return Thought("I see nothing like that to change. I can only change what was booked here.")
    may_mean_unbooked = turn.changing not in steps and any(step in turn.waiting for step in steps)
    if not steps or turn.quoted or may_mean_unbooked:
        return None
    if len(steps) > 1 and to and turn.changing not in steps and not has("it|that", which):
        return ask("Which one do you want to change?", [f"Move the {told_apart(it, steps)} to {new}" for it in steps])
    step = turn.latest(steps) or steps[0]
    old_times = find_times(which) if to and not has("make (it|that)", which) else ()
    for start, end in reversed(old_times):  # these times identify the booking, and are not its new times
        which = which[:start] + which[end:]
    text, vocabulary = which + to + new, turn.domains[step.domain]
    if (number := re.search(_BARE_NUMBER, text)) and not vocabulary.last_day:
        counts = [field for field in vocabulary.of(CountField) if field.units]
        if counts and not has("move|push|reschedule|time", which):
            as_a_time = f"Move my {step.domain} to {number[1]}"
            as_a_count = f"Change my {step.domain} to {number[1]} {counts[0].units[0]}"
            return ask(f'What should "{number[1]}" be?', (as_a_time, as_a_count))
        text = re.sub(_BARE_NUMBER, r"at \1", text)
    reading = _read(turn, text, step)
    return _revise(reading, step) or Thought(f'Tell me what to change, like "move my {step.domain} to Saturday".')


def try_other_dates(turn: Turn) -> Thought | None:
    """Revise the dates of a change, while the user is looking at the options for changing a booking."""
    is_something_else = turn.says(rf"an? (\w+ )?booking|(me|us) (to|home)|{PRICE}|the \d.* one|the \d+[:.]\d+")
    if is_something_else or (step := turn.changing) is None:
        return None
    reading = _read(turn, turn.text, step)
    dates = {it.name: reading.values.pop(it.name) for it in reading.vocabulary.times if reading.values.get(it.name)}
    reading.left += map(str, reading.values.values())
    reading.values = dates
    return _revise(reading, step)


def _read(turn: Turn, text: str, step: StepView) -> Reading:
    """Read the wanted change, dropping the values that only describe the booking as it is."""
    held, vocabulary = turn.words_for(step), turn.domains[step.domain]
    reading = read(text, vocabulary, turn.snapshot.user.payment_methods, held | _RESCHEDULING_WORDS, turn.asked)
    uncued_phrases.keep_the_day(turn, reading, step)
    for field in vocabulary.fields:
        if field.type in ("place", "choice", "text") and meaningful(reading.values.get(field.name, "")) <= held:
            reading.values.pop(field.name, None)
    for time in vocabulary.of(TimeField):
        uncued_phrases.read_against_held_time(turn, reading, step, time)
    return reading


def _revise(reading: Reading, step: StepView) -> Thought | None:
    find = call(f"find_{step.domain}", step=step.id, **reading.values)
    return Thought(left_out([*reading.left, reading.second]), (find,)) if reading.values else None
