"""Keeps a new time on the days that a step already has, and asks which date is meant where those are far off."""

import re
from datetime import date, timedelta

from sayso.agent.basic.english import has
from sayso.agent.basic.phrases import names_a_day
from sayso.agent.basic.slot_filling import Reading
from sayso.agent.basic.turn import Turn, act, ask
from sayso.agent.reasoner import Thought
from sayso.kit import WindowField, describe_clock
from sayso.resolve.times import Period, find_times, is_time_of_day, read_time
from sayso.scaffold.agent_api.snapshot import StepView

_BARE_DAY = (
    r"(?i)(?:on |for )?(?P<it>(?:the )?(?P<name>[a-z]{3,6}day|\d\d?(?=st|nd|rd|th))\w*)(?: at .*| [a-z]+(?:ing|oon))?"
)


def keep_or_ask(turn: Turn, reading: Reading, step: StepView) -> Thought | None:
    today, vocabulary = turn.snapshot.now.date(), reading.vocabulary
    is_picked = vocabulary.domain.seller and (step.card or step.booking)
    for field in (it for it in vocabulary.times if reading.values.get(it.name, "asap") not in ("", "asap")):
        said, after = reading.values[field.name], getattr(field, "after", None)
        held = _dates_in(step.label if is_picked else step.fields.get(field.name, ""), today)
        if held and isinstance(field, WindowField) and not names_a_day(said) and not said.isdigit():
            if step is turn.changing:  # the days on show come before the one that is booked
                offers = [step.card.offer] if step.card else step.options
                shown = _dates_in(" ".join(f"{it.title} {it.summary}" for it in offers), today) if is_picked else []
                held = sorted({*shown[:1], *shown[-1:]}) or held
            reading.values[field.name] = f"{' to '.join(map(_short, held))} {said}"
        elif held and after not in reading.values and (bare := re.fullmatch(_BARE_DAY, said)):
            start = min(_dates_in(step.fields.get(after or "", ""), today), default=today)
            if dates := _dates_in_doubt(bare["name"].title(), start, held):
                choices = [turn.text.replace(bare["it"], _short(day)) for day in dates]
                return ask(f'Which date do you mean by "{bare["it"]}"?', turn.about(step, choices), step)
    offer = step.booking.offer if step.booking else step.card and step.card.offer
    for field in vocabulary.times[:1] if turn.says("same time") else ():
        if field.name in reading.values and getattr(field, "span", "date") != "date" and offer and offer.starts:
            reading.values[field.name] += f" at {describe_clock(offer.starts)}"
    return None


def ask_which_day(turn: Turn, step: StepView) -> Thought | None:
    """Ask for the day when only hours answer a question about when. They would otherwise be taken for today's."""
    asked = [it for it in step.questions if it.type == "window" and it.field not in step.fields]
    if not asked or turn.plain.isdigit() or not is_time_of_day(turn.plain, turn.snapshot.now):
        return None
    days = [f"{day} {turn.plain}" for day in ("Today", "Tomorrow", "Next week")]
    return ask("On which day? Pick one, or give the day and the time together.", days, step)


def of_a_repeat(turn: Turn, reading: Reading, step: StepView) -> Thought | None:
    """Ask whether a day given for a repeat is its first or its last, unless the message is one of those answers."""
    said = next((reading.values.get(it.name, "") for it in reading.vocabulary.times), "")
    if "repeat" not in step.fields or turn.asked_of(step) or not names_a_day(said):
        return None
    day = re.sub(r"(?i)^(until|till|through|from|starting|on) ", "", said)
    if has(f"^until {re.escape(day)}$", turn.plain):
        match read_time(day, turn.snapshot.now).options:
            case [Period(end=end)]:
                return act("schedule", id=step.id, until=(end - timedelta(seconds=1)).date().isoformat())
        return ask('Which is its last day? Give me one date, like "until 25 June".', [])
    if has(f"^starting {re.escape(day)}$", turn.plain):
        return None
    choices = [f"Until {day}", f"Starting {day}", f"Skip {day}"]
    return ask(f'Is "{day}" when the repeat ends, when it starts, or a day to skip? I take one at a time.', choices)


def skip(turn: Turn) -> Thought | None:
    """Propose that a repeat skips the one day that the message names."""
    repeats = {key: text for key, text in turn.snapshot.user.standing.items() if key.startswith("repeat:")}
    if (draft := turn.current) and "repeat" in draft.fields:
        repeats = {draft.id: draft.label}
    said, _, which = turn.text.partition(": ")
    if not (repeats and (spans := find_times(said))):
        return None
    day, names = said[spans[0][0] : spans[-1][1]], {key: text.partition(". ")[0] for key, text in repeats.items()}
    keys = [key for key, name in names.items() if name == which] or [*names]
    if len(keys) > 1:
        return ask("Which repeat?", [f"Skip {day}: {name}" for name in names.values()])
    match read_time(day, turn.snapshot.now).options:
        case [Period(start=start, end=end)] if (end - start).days <= 1:
            return act("schedule", id=keys[0], skip=[start.date().isoformat()])
    return ask('Which day should it skip? Give me one date, like "skip 25 June".', [])


def _dates_in_doubt(name: str, start: date, held: list[date]) -> list[date]:
    """List the dates that a weekday or a bare day may mean, unless the next one is also the nearest to those held."""
    ahead = (start + timedelta(days) for days in range(400))
    fitting = [it for it in ahead if name in (f"{it:%A}", str(it.day))]
    nearest = sorted(fitting, key=lambda day: abs(day - held[0]) + abs(day - held[-1]))[: 1 if name.isdigit() else 2]
    return sorted({fitting[0], *nearest}) if nearest and nearest[0] != fitting[0] else []


def _dates_in(shown: str, today: date) -> list[date]:
    """List the dates in a step's text, like "15 Jun". A range that ends at midnight excludes that day."""
    year = {_short(day): day for day in (today + timedelta(days) for days in range(364, -2, -1))}
    found = re.findall(r"(to \w+ )?(\d+ [A-Z][a-z]{2})\b(, 12:00 am)?", shown)
    return sorted({year[day] - timedelta(bool(to and midnight)) for to, day, midnight in found if day in year})


def _short(day: date) -> str:
    return f"{day.day} {day:%b}"
