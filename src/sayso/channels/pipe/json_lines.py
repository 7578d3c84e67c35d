"""One JSON object a line, each way. Scripts rely on these names."""

import json
from dataclasses import dataclass
from typing import Any, TextIO

from sayso.core.message_parts import MONEY, Asked, Card, Option, Row
from sayso.core.messages import Action, Kind, Message, plan_of
from sayso.kit import Money, Occasion
from sayso.reports.agenda import item_as_json
from sayso.reports.calendar import as_icalendar
from sayso.scaffold.inbound.connection import Connection
from sayso.scaffold.inbound.inbox import BadMessageError

_EXAMPLE = '{"text": "hello"}'


@dataclass(frozen=True)
class JsonLines:
    connection: Connection
    out: TextIO

    async def take(self, text: str) -> None:
        request = _parse(text)
        if ("text" in request) == ("press" in request):
            raise BadMessageError('That object must have either "text" or "press", and not both.')
        name, send = ("text", self.connection.send) if "text" in request else ("press", self.connection.press)
        if not isinstance(request[name], str):
            raise BadMessageError(f'"{name}" must be a string.')
        await send(request[name], _key(request.get("id")))

    def show(self, message: Message) -> None:
        self._write(message_as_json(message))

    def idle(self) -> None:
        self._write({"kind": "idle"})

    def _write(self, data: dict[str, Any]) -> None:
        self.out.write(json.dumps(data) + "\n")
        self.out.flush()


def message_as_json(message: Message) -> dict[str, Any]:
    data: dict[str, Any] = {"kind": message.kind, "text": message.text}
    if message.step:
        data["plan"] = plan_of(message.step)
    if message.domain:
        data["domain"] = message.domain
    if message.kind is Kind.QUESTION:
        data["fields"] = [_field(asked) for asked in message.fields]
    if message.options:
        data["options"] = [_option(option, message.action_for(option)) for option in message.options]
    if message.tracker:
        data["steps"] = [step.model_dump(mode="json", include={"title", "standing"}) for step in message.tracker.steps]
    if message.agenda:
        data["agenda"] = [item_as_json(item) for item in message.agenda]
    if message.card:
        data["proposal"] = _proposal(message.card, message.rows)
    if message.actions:
        data["actions"] = [{"id": action.id, "label": action.label, "role": action.role} for action in message.actions]
    if message.calendar:
        data["calendar"] = as_icalendar([message.calendar])
    return data


def _proposal(card: Card, rows: tuple[Row, ...]) -> dict[str, Any]:
    return {
        "provider": card.provider,
        "operation": card.operation,
        "price": _money(card.price),
        "ceiling": _money(card.ceiling),
        "total": _money(card.total),
        "price_lines": [
            {"label": row.label, "text": row.text, "amount": _money(row.amount)} for row in rows if row.section in MONEY
        ],
        "over_cap": card.over_cap,
        "fields": [
            {"name": row.name, "value": row.value or row.text, "source": row.source} for row in rows if row.name
        ],
    }


def _field(asked: Asked) -> dict[str, Any]:
    parts = [{"name": it.name, "label": it.label, "choices": list(it.choices)} for it in asked.inputs]
    return {"name": asked.name, "type": asked.type, "text": asked.text, "parts": parts}


def _option(option: Option, action: Action | None) -> dict[str, Any]:
    return {
        "action": action.id if action else None,
        "title": option.title,
        "price": _money(option.price),
        "total": _money(option.total),
        "facts": [{"label": fact.label, "text": fact.text} for fact in option.facts],
        "legs": [_leg(leg) for leg in option.legs],
    }


def _leg(leg: Occasion) -> dict[str, Any]:
    return {
        "from": str(leg.origin) if leg.origin else None,
        "to": str(leg.destination) if leg.destination else None,
        "starts_at": leg.local_start.isoformat(timespec="seconds"),
        "ends_at": leg.local_end.isoformat(timespec="seconds"),
        "note": leg.note,
    }


def _money(money: Money | None) -> dict[str, str] | None:
    return {"amount": f"{money.amount:f}", "currency": money.currency} if money else None


def _parse(text: str) -> dict[str, Any]:
    if not text:
        raise BadMessageError(f"That line is empty. Send a JSON object, such as {_EXAMPLE}.")
    try:
        request = json.loads(text)
    except json.JSONDecodeError as error:
        raise BadMessageError(f"That line is not valid JSON ({error.msg}: column {error.colno}).") from None
    except ValueError:
        raise BadMessageError("That line's JSON holds a number too long to read.") from None
    except RecursionError:
        raise BadMessageError("That line's JSON is nested too deeply.") from None
    if not isinstance(request, dict):
        raise BadMessageError(f"That line is not a JSON object, such as {_EXAMPLE}.")
    return request


def _key(given: object) -> str | None:
    if given is None:
        return None
    if isinstance(given, bool) or not isinstance(given, str | int):
        raise BadMessageError('"id" must be a string or an integer.')
    return str(given)
