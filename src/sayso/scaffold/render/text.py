"""Small pieces that every message is put together from."""

from collections.abc import Sequence

from sayso.core.messages import Kind, Message
from sayso.core.plans import Step


def plain(body: str, step: Step | None = None) -> Message:
    message = Message(kind=Kind.TEXT, body=body)
    return about(step, message) if step else message


def notice(body: str) -> Message:
    return Message(kind=Kind.NOTICE, body=body)


def error(body: str) -> Message:
    return Message(kind=Kind.ERROR, body=body)


def about(step: Step, message: Message) -> Message:
    return message.but(step=step.id, domain=step.domain)


def lines(*parts: str | None) -> str:
    return "\n".join(filter(None, parts))


def listed(items: Sequence[str]) -> str:
    """Join items as in "a, b and c"."""
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))
