"""Small pieces that every message is put together from."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import count
from typing import NamedTuple

from sayso.core.message_parts import Asked, Row
from sayso.core.messages import Action, Kind, Message
from sayso.core.plans import Step
from sayso.kit import describe_day

_MOST_NAMED = 2
# Plain ASCII, with no user name before the host, so that where it leads is what it reads as.
_WEB_ADDRESS = re.compile(r"https?://[A-Za-z0-9.-]+(?::[0-9]+)?(?:[/?#][!#-;=?-\[\]-~]*)?")


class CardWording(NamedTuple):
    """The parts of a card in which a booking and a request to an outside tool differ."""

    title: str
    order: str
    """The label of the button that confirms it."""
    terms: tuple[Row, ...]
    promises: tuple[str, ...]


def plain(body: str, step: Step | None = None) -> Message:
    message = Message(kind=Kind.TEXT, body=body)
    return about(step, message) if step else message


def notice(body: str) -> Message:
    return Message(kind=Kind.NOTICE, body=body)


def error(body: str) -> Message:
    return Message(kind=Kind.ERROR, body=body)


def questions(asked: Iterable[tuple[Asked, str, Iterable[Action]]]) -> Message:
    """Put several questions in one message."""
    fields = []
    actions: list[Action] = []
    for field, question, choices in asked:
        first = len(actions) + 1
        actions += choices
        fields.append(field.but(text=question, choices=tuple(range(first, len(actions) + 1))))
    return Message(kind=Kind.QUESTION, fields=tuple(fields), actions=numbered(actions))


def choice(name: str, question: str, answers: Iterable[Action]) -> Message:
    """Put one question, which is answered by picking one of these."""
    return questions([(Asked(name=name, type="choice"), question, answers)])


def about(step: Step, message: Message) -> Message:
    return message.but(step=step.id, domain=step.domain)


def lines(*parts: str | None) -> str:
    return "\n".join(filter(None, parts))


def listed(items: Sequence[str], conjunction: str = "and") -> str:
    """Join items as in "a, b and c"."""
    return f" {conjunction} ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def with_year(day: date) -> str:
    return f"{describe_day(day)} {day.year}"


def some(labels: list[str]) -> str:
    """Name the newest few, each once, and count the rest."""
    counts = Counter(labels)
    named = [label if number == 1 else f"{label} ({number} of them)" for label, number in counts.items()]
    if len(named) > _MOST_NAMED + 1:
        named = [*named[-_MOST_NAMED:], f"{sum(list(counts.values())[:-_MOST_NAMED])} more"]
    return "; ".join(named)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def numbered(actions: Iterable[Action]) -> tuple[Action, ...]:
    """Number the choices among a message's actions straight through, so that a number means one thing."""
    numbers = count(1)
    return tuple(action.but(number=next(numbers)) if action.role == "choice" else action for action in actions)


def web_addresses(from_an_adapter: str) -> tuple[str, ...]:
    return tuple(word for word in from_an_adapter.split() if _WEB_ADDRESS.fullmatch(word))
