"""How a call to an outside tool is put to the user. Every argument is shown whole, with nothing in it invisible."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from pydantic import JsonValue

from sayso.core.message_parts import Row, Section
from sayso.core.messages import Kind, Message
from sayso.core.outside import RESULT, OutsideTool
from sayso.core.plans import Step
from sayso.core.text import cut, one_line
from sayso.kit import Booking, Offer, Term
from sayso.scaffold.render.text import CardWording, listed

RETURNED = "The call was made, and returned."
NOT_MADE = "I've kept the request. Say what to change, or no to drop it."
WAYS_TO_SETTLE = (("I don't know yet", "unknown"), ("It did not go through", "absent"), ("It worked", "done"))

MOST_SHOWN_CHARACTERS = 3000
MOST_SHOWN_VALUES = 60
_CHECK_EACH = "A model wrote these details, so check each. Confirming sends them once, and I can't undo it."
_LONGEST_QUOTE = 400
_MOST_RETURNED_LINES = 12
_LONGEST_RETURNED_LINE = 120
_MOST_NAMED = 30
_PLAIN_KEY = re.compile(r"[a-z_][A-Za-z0-9_-]*")  # so that none can pass for one of the card's own labels
# Characters that Python calls printable but that draw nothing, and spaces that a channel would run together.
_HIDDEN = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]|(?<= ) "
)


def label(server: str, tool: str) -> str:
    return f"request to {server} ({tool})"


def as_terms(arguments: Mapping[str, JsonValue]) -> tuple[Term, ...]:
    """Give each value a line, under its path. Text is quoted as JSON quotes it, so it reads in only one way.

    Text of several lines gets a row for each, unless that would make the card too large.
    """
    values = [found for key, value in arguments.items() for found in _by_path(_key(key), value)]
    by_line = tuple(term for path, value in values for term in _by_line(path, value))
    return by_line if fit_a_card(by_line) else tuple(Term(label=path, text=_visible(it)) for path, it in values)


def size_of(terms: Iterable[Term]) -> int:
    return sum(len(term.label) + len(term.text) for term in terms)


def fit_a_card(terms: Sequence[Term]) -> bool:
    return size_of(terms) <= MOST_SHOWN_CHARACTERS and len(terms) <= MOST_SHOWN_VALUES


def _by_path(path: str, value: JsonValue) -> Iterator[tuple[str, JsonValue]]:
    if isinstance(value, dict) and value:
        yield from (it for key, part in value.items() for it in _by_path(f"{path}.{_key(key)}", part))
    elif isinstance(value, list) and value:
        yield from (it for place, part in enumerate(value, start=1) for it in _by_path(f"{path} #{place}", part))
    else:
        yield path, value


def _by_line(path: str, value: JsonValue) -> list[Term]:
    if not (isinstance(value, str) and "\n" in value):
        return [Term(label=path, text=_visible(value))]
    return [Term(label=f"{path}, line {n}", text=_line(line)) for n, line in enumerate(value.split("\n"), start=1)]


def _line(line: str) -> str:
    """Quote one line. What would be hard to see is said in brackets, outside the quotes, where no text can put it."""
    text = line.lstrip(" ")
    indent = len(line) - len(text)
    spaces = f"({indent} {'space' if indent == 1 else 'spaces'})"
    if not text:
        return spaces if indent else "(empty)"
    return f"{spaces} {_visible(text)}" if indent else _visible(text)


def _key(key: str) -> str:
    return key if _PLAIN_KEY.fullmatch(key) else _visible(key)


def _visible(value: JsonValue) -> str:
    text = "".join(it if it.isprintable() else _escaped(it) for it in json.dumps(value, ensure_ascii=False))
    return _HIDDEN.sub(lambda found: _escaped(found[0]), text)


def _escaped(character: str) -> str:
    return json.dumps(character)[1:-1] if ord(character) > 0x7F else f"\\u{ord(character):04x}"


def as_notes(tool: OutsideTool) -> tuple[Term, ...]:
    return (Term(label="Its server describes it as", text=_quoted(tool.description)),) if tool.description else ()


def wording(step: Step, offer: Offer) -> CardWording:
    return CardWording(f"Send this {step.label}?", "Yes, go ahead", tuple(_rows(offer)), (_CHECK_EACH,))


def _rows(offer: Offer) -> Iterator[Row]:
    """Yield a card's arguments and price."""
    yield from (Row(label=term.label, text=term.text, section=Section.LEAD) for term in offer.terms)
    if not offer.terms:
        yield Row(label="Details", text="none", section=Section.LEAD)
    if offer.price:
        yield Row(label="Price", text="free", note="says whoever runs Sayso", section=Section.TOTAL)
    else:
        note = "I can't tell what this costs, if anything"
        yield Row(label="Price", text="unknown", note=note, section=Section.CAUTION)


def receipt(step: Step, offer: Offer, booking: Booking) -> Message:
    """Quote the start of what the call returned. The words are the server's, so they say nothing in Sayso's name."""
    arguments = (Row(label=term.label, text=term.text) for term in offer.terms)
    return Message(kind=Kind.RECEIPT, title=f"Done: {step.label}", rows=(*_returned(result_of(booking)), *arguments))


def _returned(result: str) -> list[Row]:
    """Give a row to each of a result's first lines."""
    lines = [line for line in result.splitlines() if line.strip()]
    if len(lines) < 2:
        return [Row(label="It returned", text=_quoted(result), section=Section.LEAD)]
    shown = [cut(line, _LONGEST_RETURNED_LINE) for line in lines[:_MOST_RETURNED_LINES]]
    rows = [Row(label=it.label, text=it.text, section=Section.LEAD) for it in _by_line("It returned", "\n".join(shown))]
    if left_out := len(lines) - len(shown):
        rows.append(Row(label="Lines not shown", text=str(left_out), section=Section.LEAD))
    return rows


def result_of(booking: Booking) -> str:
    return str(booking.private.get(RESULT, booking.summary))


def erred(text: str) -> str:
    return f"it answered with an error: {_quoted(text)}"


def no_such_tool(name: str, others: Iterable[str]) -> str:
    return f"it has no tool {_quoted(name)}, only: {', '.join([*others][:_MOST_NAMED]) or 'none'}"


def withheld(server: str, tool: str) -> str:
    command = f"sayso tools accept {server}"
    return f'its tool {tool} is new or has changed, so I withhold it until whoever runs Sayso runs "{command}"'


def out_of_date(calls: Iterable[Step], *, is_rewritten: bool) -> str:
    named = listed(list(dict.fromkeys(f"your {it.label}" for it in calls)))
    if is_rewritten:
        return f"I drafted {named} before that was settled, so I'll draft it again. Nothing has been sent."
    return f"I've dropped {named}, unsent, as it was drafted before that was settled. If you still want it, ask again."


def unknown_outcome(step: Step) -> str:
    return f"The outcome is unknown: your {step.label} may or may not have taken effect. I won't send it again."


def how_did_it_go(step: Step) -> str:
    return f"I can't tell whether your {step.label} took effect. Check, or ask me to look, and then choose."


def _quoted(text: str) -> str:
    return f'"{cut(one_line(text), _LONGEST_QUOTE)}"'
