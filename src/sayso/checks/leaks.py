"""Looks for an account's secrets, plain or disguised, in all that came out of its adapter."""

import base64
import json
import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from urllib.parse import quote, quote_plus

from pydantic import BaseModel, SecretStr

from sayso.checks.tap import Exchange, Use
from sayso.kit import Account

_SHORTEST_TRACEABLE = 8
_SHORTEST_PART = 12
_CREDENTIAL = re.compile(r"(^|_)(secret|token|password|api_?key|private_key)$|^key$")
_PAIR = re.compile(r'"(\w*(?:token|secret|key))"\s*:\s*"([^"]+)"')


def secrets_of(account: Account, vaulted: Iterable[str], uses: Sequence[Use]) -> set[str]:
    """A vault may also hold ids, so what is there counts only if it was issued or presented as a credential."""
    credentials = "\n".join({text for use in uses for it in use.exchanges for text in _credentials_in(it)})
    tokens = [value for value in vaulted if value in credentials]
    held = {it.get_secret_value() for _, it in _leaves(account) if isinstance(it, SecretStr)}
    return {secret for secret in (*held, *tokens) if len(secret) >= _SHORTEST_TRACEABLE}


def unguarded(account: Account) -> Iterator[str]:
    for name, value in _leaves(account):
        if isinstance(value, str) and value and _CREDENTIAL.search(name):
            yield f"the account's {name} is not a SecretStr, so it is never scrubbed"
        if isinstance(value, SecretStr) and 0 < len(value) < _SHORTEST_TRACEABLE:
            yield f"the sandbox account's {name} cannot be traced, as it has under {_SHORTEST_TRACEABLE} characters"


def leaks(secrets: Iterable[str], uses: Sequence[Use], logs: Mapping[str, object]) -> Iterator[str]:
    outputs: dict[str, list[object]] = {name: [log] for name, log in logs.items()}
    for use in uses:
        urls = [(it.request.url, it.request.query, it.request.logged_as) for it in use.exchanges]
        outputs.setdefault(f"what {use.function} answered", []).append(use.answer)
        outputs.setdefault(f"an error from {use.function}", []).append(use.error)
        outputs.setdefault(f"a URL of {use.function}", []).append(urls)
    disguises = {form for secret in secrets for form in _disguises(secret)}
    for where, output in outputs.items():
        text = "\n".join({str(leaf) for _, leaf in _leaves(output)}).lower()
        if any(form in text for form in disguises):
            yield f"a secret is in {where}"


def without(secrets: Iterable[str], text: str) -> str:
    """So that a report on a leak is not another."""
    for form in sorted({form for secret in secrets for form in _disguises(secret)}, key=len, reverse=True):
        text = re.sub(re.escape(form), "[secret]", text, flags=re.IGNORECASE)
    return text


@contextmanager
def overheard() -> Iterator[list[str]]:
    """What goes to Python's logging meanwhile."""
    listener = _Listener()
    logging.getLogger().addHandler(listener)
    try:
        yield listener.heard
    finally:
        logging.getLogger().removeHandler(listener)


class _Listener(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.heard: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.heard.append(f"{record.msg} {record.args}")


def _credentials_in(exchange: Exchange) -> Iterator[str]:
    request, answer = exchange.request, exchange.response.content if exchange.response else b""
    yield from map(str, request.headers.values())
    named = [*request.query.items(), *(request.form or {}).items(), *_PAIR.findall(answer.decode(errors="replace"))]
    yield from (str(value) for name, value in named if _CREDENTIAL.search(name))


def _disguises(secret: str) -> set[str]:
    raw, part = secret.encode(), max(_SHORTEST_PART, len(secret) * 3 // 4)
    forms = {secret[:part], secret[-part:], secret[::-1], raw.hex(), json.dumps(secret)[1:-1], secret}
    forms |= {quote(secret), quote(secret, safe=""), quote_plus(secret)}
    for skipped in range(3):  # base64 depends on what comes before, as in "user:secret"
        whole_groups = raw[skipped:][: (len(raw) - skipped) // 3 * 3]
        forms |= {encode(whole_groups).decode() for encode in (base64.b64encode, base64.urlsafe_b64encode)}
    return {form.lower() for form in forms}


def _leaves(value: object, name: str = "") -> Iterator[tuple[str, object]]:
    """Each innermost value, with the name of the field that holds it."""
    if isinstance(value, BaseModel):
        for field, part in value:
            yield from _leaves(part, field)
    elif isinstance(value, Mapping | tuple | list | set | frozenset):
        for part in (*value, *value.values()) if isinstance(value, Mapping) else value:
            yield from _leaves(part, name)
    else:
        yield name, value
