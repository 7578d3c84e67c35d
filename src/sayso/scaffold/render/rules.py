"""The text of each rule. It is written from the rule itself, so that a card says what the code will do."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from sayso.core import rules
from sayso.core.rules import Condition, Rule, Winner
from sayso.kit import CountField, Disposition, Field, describe_time
from sayso.scaffold.deps import Deps

_TELLING = {
    Disposition.SILENT: "say nothing",
    Disposition.NOTIFY: "just tell me",
    Disposition.OFFER: "tell me, and offer the next step,",
}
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
    match rule:
        case rules.Cap():
            each = "" if rule.per == "period" else f" a {rule.per}"
            return f"Spend at most {rule.amount}{each} on {what}{_stretch(rule, deps.clock())}"
        case rules.Preference():
            return f"For {what}, {fields[rule.field].label.lower()}: {rule.value}{_when(rule.when, fields)}"
        case rules.Ranking():
            return f"Prefer the {rule.by} option, for {what}"
        case rules.ProviderDefault():
            return f"Use {deps.named(rule.provider)[0].adapter.title} first, for {what}"
        case rules.Prohibition():
            named = " or ".join(f'"{word}"' for word in rule.words)
            forbidden = f"anything described as {named}, for {what}" if named else what
            return f"Never book {forbidden}{_when(rule.when, fields)}"
        case rules.Notices():
            return f"For {what}, {_TELLING[rule.disposition]} when {rule.event}"
    return f'"{rule.text}"'


def conflict(old: Rule, winner: Winner) -> str:
    return f"{old.text}. {_WHO_WINS[winner]}"


def _stretch(cap: rules.Cap, now: datetime) -> str:
    zone = cap.zone or "UTC"
    start = f" from {describe_time(cap.starts, zone)}" if cap.starts and cap.starts > now else ""
    return start + (f" until {describe_time(cap.until, zone)}" if cap.until else "")


def _when(conditions: Sequence[Condition], fields: Mapping[str, Field[Any]]) -> str:
    clauses = []
    for condition in conditions:
        field = fields[condition.field]
        subject = field.name if len(field.label) < 5 else field.label.lower()  # "To" is no noun
        or_more = " or more" if isinstance(field, CountField) else ""
        clauses.append(f"{subject} is {condition.equals or 'an airport'}{or_more}")
    return f", when {' and '.join(clauses)}" if clauses else ""
