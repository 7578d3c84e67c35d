"""Handles words about an existing booking. They change it or lead to a question, and never start a second one."""

import re
from dataclasses import replace

from sayso.agent.basic import answers, days, picks, shifts, unread_words
from sayso.agent.basic.english import has, meaningful
from sayso.agent.basic.slot_filling import Reading, read
from sayso.agent.basic.turn import CHANGING, PRICE, Topic, Turn, ask, find_without
from sayso.agent.reasoner import Thought
from sayso.kit import ChoiceField, TextField
from sayso.resolve.links import links_in
from sayso.resolve.times import find_times
from sayso.scaffold.agent_api.snapshot import StepView

ORDER = rf"(^|, )((can|could) (i|we) |(i|we)( want| need|'d like) to |let's )?{CHANGING}|make (it|that|the|my|our)"
ANOTHER = "Another one: "
ONE_MORE = r"also|as well|(another|a second|a new|one more) (\w+ )?(booking|one)"
_THE_BOOKING = r"(the|my|our|that|this) (\S+ ){0,2}booking"
_IN_PASSING = rf"(to|from|at|near|for|after|before|catch) {_THE_BOOKING}"
_SECOND_THOUGHTS = rf"{CHANGING}|^no|instead|actually|rather|later|earlier|meant?|wrong|add|extra|after all|should be"
_ALL = "All of them: "
_LEAVE_IT = "Leave it as it is"
_WORDS_OF_CHANGE = {"reschedule", "modify", "push", "rebook", "date", "day"}


def chosen(turn: Turn) -> Thought | None:
    """Act on a choice that names its step, as those of `Turn.about` do."""
    if turn.text.startswith(_ALL):
        return shifts.of_everything(replace(turn, text=turn.text.removeprefix(_ALL)))
    for step in turn.steps:
        if turn.text.startswith(opening := turn.about(step, [""], always=True)[0]):
            return change(replace(turn, text=turn.text.removeprefix(opening)), step) or _ask_what(step)
    return None


def order(turn: Turn) -> Thought | None:
    """Change the booking that an order names. An order about an unbooked request is left for `requests`."""
    which = turn.plain.partition(" to ")[0]
    steps = _singled_out(turn, turn.named(turn.steps, which))
    if not steps and not turn.quoted and turn.says(f"{CHANGING} {_THE_BOOKING}|make (my|our) booking"):
        return Thought("I see nothing like that to change. I can only change what was booked here.")
    may_mean_unbooked = turn.changing not in steps and any(step in turn.waiting for step in steps)
    if not steps or turn.quoted or turn.holds_a_request or may_mean_unbooked:
        return None
    if len(steps) > 1 and turn.changing not in steps and not has("it|that", which):
        choices = [turn.about(it, [turn.plain])[0] for it in steps[:7]]
        everything = [f"{_ALL}{turn.plain}"] if shifts.of_everything(turn) else []
        return ask("Which one do you want to change?", [*choices, *everything])
    step = turn.latest(steps) or steps[0]
    return change(turn, step) or _ask_what(step)


def go_on(turn: Turn) -> Thought | None:
    """Take more words about the booking that is being changed, unless they ask for something else or pick an option."""
    was_asked = turn.last.topic in (Topic.WHAT_TO_CHANGE, Topic.WHICH_FIELD) and turn.latest(turn.steps) in turn.booked
    step = turn.latest(turn.booked) if was_asked else turn.changing
    is_something_else = turn.says(rf"booking|(me|us) (to|home)|{PRICE}|{picks.CHEAPEST}|the .* one|the \d+[:.]\d+")
    may_be_another = (turn.holds_a_request or links_in(turn.text)) and not turn.says(ORDER)
    if step is None or is_something_else or may_be_another:
        return None
    return picks.ask_about_a_number(turn, step) or change(turn, step)


def shift(turn: Turn) -> Thought | None:
    """Shift the time of the step that the words single out, or else of the one in hand."""
    if turn.quoted or turn.holds_a_request or turn.says("an? booking"):
        return None
    steps = _singled_out(turn, turn.named(turn.steps))
    step = turn.latest(steps)
    is_plain = len(steps) == 1 or step in (turn.current, turn.changing) or turn.says("it|that")
    return shifts.respond(turn, step) if step and is_plain else None


def _singled_out(turn: Turn, steps: list[StepView]) -> list[StepView]:
    return [step for step in steps if shifts.named_times(turn, step)] or steps


def change(turn: Turn, step: StepView) -> Thought | None:
    """Ask the scaffold for the change. If the provider cannot make it, the scaffold offers a replacement."""
    if shifted := shifts.respond(turn, step):
        return shifted
    held, vocabulary = turn.words_for(step), turn.domains[step.domain]
    familiar = {word for word in held if word.isalpha()} | _WORDS_OF_CHANGE
    reading = read(
        _without_old_time(turn.text, held),
        vocabulary,
        turn.snapshot.user.payment_methods,
        familiar,
        turn.asked_of(step),
    )
    for field in (*vocabulary.of(ChoiceField), *vocabulary.of(TextField), vocabulary.main_place):
        if field and meaningful(reading.values.get(field.name, "")) <= held:  # it only describes the booking
            reading.values.pop(field.name, None)
    unread_words.open_questions(reading)
    if question := answers.place_in_step(turn, reading, step) or days.keep_or_ask(turn, reading, step):
        return question
    answers.place_own_facts(turn, reading, step)
    if reading.values and (question := unread_words.ask_before_going_on(turn, step, reading)):
        return question
    unused = [*reading.left, reading.second]
    return find_without(step.domain, unused, step=step.id, **reading.values) if reading.values else None


def _without_old_time(text: str, held: set[str]) -> str:
    """Remove a time that only says which booking is meant: "move my Friday one to 8", "from 7 to 8"."""
    which, to, new = text.partition(" to ")
    spans = find_times(which) or [it.span() for it in re.finditer(r"from [\d:]+$", which)]
    for start, end in reversed(spans if to and not has("make", which) else ()):
        if set(re.findall(r"[1-9]\d*|\w+day", which[start:end].casefold())) <= held or has(r"from [\d:apm]+$", which):
            which = which[:start] + which[end:]
    return which + to + new


def _ask_what(step: StepView) -> Thought:
    return ask(
        f"What should change? Give me the new day, time or other detail for your {step.label}.",
        [],
        step,
        topic=Topic.WHAT_TO_CHANGE,
    )


def ask_if_meant(turn: Turn, readings: dict[str, Reading], routed: Reading | None) -> Thought | None:
    """Ask whether a message is about a booking, if it may be. `routed` is what it would otherwise start."""
    is_one_more = turn.text.startswith(ANOTHER) or (turn.says(ONE_MORE) and not turn.changing)
    if is_one_more or turn.says(f"{PRICE}|options") or (turn.quoted and not routed):
        return None
    steps = [it for it in turn.booked if _may_be_about(turn, it, readings[it.domain], routed)]
    steps = (turn.named(steps) or steps)[-6:]
    if not steps:
        return None
    choices = [turn.about(step, [turn.plain])[0] for step in steps] + ([f"{ANOTHER}{turn.plain}"] if routed else [])
    if len(steps) > 1:
        return ask("Which do you mean?", [*choices, _LEAVE_IT])
    return ask(
        f"Is that about your {steps[0].label}?",
        [*choices, f"Cancel the {steps[0].label}", _LEAVE_IT],
        topic=Topic.A_GUESS,
    )


def _may_be_about(turn: Turn, step: StepView, reading: Reading, routed: Reading | None) -> bool:
    mention = re.search(_THE_BOOKING, turn.gist)
    is_named = mention is not None and bool(turn.named([step]))
    if routed is None:
        return is_named and not turn.says(_IN_PASSING) if turn.current else is_named or bool(reading.values)
    if routed is not reading:
        is_an_order = turn.says(r"an? (\w+ )?booking") or turn.holds_a_request or routed.has_main_place
        fits_it = bool(reading.values) and not (reading.left or turn.says("booking"))
        return not is_an_order and (fits_it or (is_named and not turn.says(_IN_PASSING)))
    said = meaningful(" ".join(map(str, reading.values.values())))
    repeats_it = bool(said) and said <= turn.words_for(step) and not turn.holds_a_request
    is_whole = turn.says(r"an? (\w+ ){0,2}booking|^(\w+ )?booking") or turn.holds_a_request or reading.has_main_place
    has_second_thoughts = step is turn.changing or has(_SECOND_THOUGHTS, turn.text)
    return bool(turn.named([step])) and (is_named or repeats_it or not is_whole or has_second_thoughts)
