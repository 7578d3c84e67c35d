"""Something booked elsewhere: its details for the user to agree to, and what becomes of their answer."""

from collections.abc import Mapping

from sayso.core.message_parts import Row, Section
from sayso.core.messages import Action, Message, Settle
from sayso.core.plans import Step
from sayso.core.request import Resolved
from sayso.kit import When, Window, describe_day
from sayso.scaffold.render.text import about, capitalised, choice, plain

ON_YOUR_WORD = "I have only your word for it, so I can't follow, change or cancel it."
REMOVED = "I've stopped keeping track of it. That cancels nothing with whoever you booked it with."

_LABELS = {
    "what": "What",
    "starts": "Starts",
    "ends": "Ends",
    "origin": "From",
    "destination": "To",
    "reference": "Reference",
    "cost": "Cost",
}


def as_their_own(name: str) -> str:
    """Add to a name that the user booked it, so that no name from a model can pass for a booking of ours."""
    return f"{name} (booked by you)"


def title(what: str) -> str:
    return as_their_own(capitalised(what))


def label(what: str, starts: When | Window) -> str:
    return f"{what} on {describe_day(starts.day) if isinstance(starts, Window) else starts}"


def to_agree_to(step: Step) -> Message:
    amendment, key = step.request.amendment, step.drafted_key
    values, before = (amendment.values, step.request.values) if amendment else (step.request.values, {})
    yes = "Yes, correct it" if amendment else "Yes, keep track of it"
    choices = [
        Action(label=yes, command=Settle(step=step.id, key=key, outcome="done")),
        Action(label="No", command=Settle(step=step.id, key=key, outcome="absent")),
    ]
    question = choice("outcome", "Have I got that right?", choices)
    footer = "Sayso books and pays nothing for this, and it does not count toward your caps."
    return about(step, question).but(title="Booked by you, elsewhere", rows=_rows(values, before), footer=footer)


def to_remove(step: Step, key: str) -> Message:
    text = (
        f"I can't cancel your {step.label}: only whoever you booked it with can."
        " Shall I take it off your agenda, and out of what your trip has cost?"
    )
    choices = [
        Action(label="Yes, remove it", command=Settle(step=step.id, key=key, outcome="cancelled")),
        Action(label="No, keep it", command=Settle(step=step.id, key=key, outcome="unknown")),
    ]
    return about(step, choice("outcome", text, choices))


def details(step: Step) -> Message:
    return plain("", step).but(
        title="Booked by you, elsewhere", rows=_rows(step.request.values, {}), footer=ON_YOUR_WORD
    )


def not_agreed(step: Step) -> Message:
    return plain("OK, I've left it as it was." if step.booking else "OK, I won't keep track of it.", step)


def _rows(values: Mapping[str, Resolved], before: Mapping[str, Resolved]) -> tuple[Row, ...]:
    rows = []
    for name, label in _LABELS.items():
        new, old = (str(it[name].value) if name in it else "not given" for it in (values, before))
        if name in values or name in before:
            row = Row(label=label, text=new, name=name, source=values[name].source if name in values else None)
            row = row.but(label="Where") if name == "origin" and "destination" not in values else row
            row = row.but(was=old) if before and old != new else row
            rows.append(row.but(section=Section.LEAD) if name in ("what", "starts") else row)
    return tuple(rows)
