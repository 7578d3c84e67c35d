"""The text of each rule. It is written from the rule itself, so that a card says what the code will do."""

from collections.abc import Mapping, Sequence
from datetime import datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from sayso.core import rules
from sayso.core.rules import Condition, Rule, Winner
from sayso.kit import (
    CountField,
    Disposition,
    Field,
    Payment,
    PlaceField,
    Value,
    describe_clock,
    describe_day,
    describe_time,
)
from sayso.scaffold.deps import Deps
from sayso.scaffold.render.text import listed

_TELLING = {
    Disposition.SILENT: "say nothing",
    Disposition.NOTIFY: "just tell me",
    Disposition.OFFER: "tell me, and offer the next step,",
}
_RELATIONS = {"origin": "leaving from", "destination": "going to", "area": "near"}
_WHO_WINS = {
    Winner.TIGHTER_CAP: "Both apply, so the tighter one decides.",
    Winner.PROHIBITION: "The prohibition wins.",
    Winner.NARROWER_PREFERENCE: "Where both fit, the one with more conditions wins, and then the newer.",
    Winner.PREFERENCE: "Where the preference fits, it comes before the ranking.",
    Winner.NEWER: "The newer one wins.",
}


def scope(domains: Sequence[str]) -> str:
    return " and ".join(f"{name}s" for name in domains) or "everything"


def text_of(deps: Deps, rule: Rule) -> str:
    what, fields = scope(rule.domains), deps.fields(rule.domains[0]) if rule.domains else {}
    only_for = f" for {what}" if rule.domains else ""
    match rule:
        case rules.Cap():
            each = "" if rule.per == "period" else f" a {rule.per}"
            return f"Spend at most {rule.amount}{each} on {what}{_stretch(rule, deps.clock())}"
        case rules.Preference():
            return f"For {what}, {_preferring(fields[rule.field], rule.value)}{_when(rule.when, fields)}"
        case rules.Ranking():
            return f"Prefer the {rule.by} option{only_for}"
        case rules.ProviderDefault():
            return f"Use {deps.named(rule.provider)[0].adapter.title} first{only_for}"
        case rules.Prohibition():
            named = listed([f'"{word}"' for word in rule.words], "or")
            forbidden = f"{what if rule.domains else 'anything'} described as {named}" if named else what
            return f"Never book {forbidden}{_when(rule.when, fields)}"
        case rules.Notices():
            return f"For {what}, {_TELLING[rule.disposition]} when {rule.event}"
        case rules.QuietHours():
            hours = f"from {describe_clock(rule.start)} to {describe_clock(rule.end)}"
            return "No quiet hours" if rule.start == rule.end else f"Quiet hours are {hours}"
        case rules.Instruction():
            return f'"{rule.words}"'
    return rule.text


def conflict(old: Rule, winner: Winner) -> str:
    return f"{old.text}. {_WHO_WINS[winner]}"


def end_of(until: datetime, zone: str) -> str:
    """Word the moment that a cap lapses. A midnight is named as the end of the day before it."""
    local = until.astimezone(ZoneInfo(zone))
    return f"the end of {describe_day(local - timedelta(days=1))}" if local.time() == time() else describe_time(local)


def _stretch(cap: rules.Cap, now: datetime) -> str:
    zone = cap.zone or "UTC"
    end = f" until {end_of(cap.until, zone)}" if cap.until else ""
    if cap.starts is None or cap.starts <= now:
        return end
    start = cap.starts.astimezone(ZoneInfo(zone))
    return f" from {describe_day(start) if start.time() == time() else describe_time(start)}{end}"


def _preferring(field: Field[Any], value: Value) -> str:
    if isinstance(value, Payment):
        return f"pay with {value}"
    if isinstance(field, CountField) and isinstance(value, int):
        return f"book for {_counted(field, value)}"
    return f"choose {_choice(field, value)}"


def _when(conditions: Sequence[Condition], fields: Mapping[str, Field[Any]]) -> str:
    clauses = [_clause(fields[condition.field], condition.equals) for condition in conditions]
    return f" when {' and '.join(clauses)}" if clauses else ""


def _clause(field: Field[Any], value: Value | None) -> str:
    if isinstance(field, PlaceField):
        return f"{_RELATIONS.get(field.role or '', f'the {field.name} is')} {value or 'an airport'}"
    if isinstance(field, CountField) and isinstance(value, int):
        return f"booking for {_counted(field, value)} or more"
    return f"{_choice(field, value)} is chosen"


def _choice(field: Field[Any], value: Value | None) -> str:
    """Quote a choice. One that starts with a number says what it is a number of."""
    return f'"{value}" for {field.name}' if str(value)[:1].isdigit() else f'"{value}"'


def _counted(field: CountField, count: int) -> str:
    units = field.units[0] if field.units else field.name
    if count == 1:
        units = "person" if units == "people" else units.removesuffix("s")
    return f"{count} {units}"
