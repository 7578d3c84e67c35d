"""A form for each kind of memory and rule, and the tool call that it stands for. The tools do all the checking."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from starlette.datastructures import QueryParams

from sayso.core import rules
from sayso.core.entries import ToolCall
from sayso.core.profile import Memory
from sayso.kit import Field
from sayso.scaffold.deps import Deps

_PERIODS = {it: f"Each {it}" for it in ("booking", "session", "day", "week", "month")} | {"": "Once, in total"}
_TELLING = {"silent": "Say nothing", "notify": "Just tell me", "offer": "Tell me, and offer the next step"}


@dataclass(frozen=True)
class Input:
    name: str
    label: str
    hint: str = ""
    options: Mapping[str, str] = field(default_factory=dict)
    required: bool = True
    many: bool = False


@dataclass(frozen=True)
class Form:
    tool: str
    title: str
    inputs: tuple[Input, ...]


def forms_for(deps: Deps) -> dict[str, Form]:
    """By the tool's own word for the kind. A choice that belongs to a domain is written `domain.choice`."""
    fields = {f"{domain}.{name}": it for domain in deps.domains for name, it in deps.fields(domain).items()}
    memorable = _labelled({key: it for key, it in fields.items() if it.remember})
    settable = _labelled({key: it for key, it in fields.items() if it.type in ("choice", "count", "payment")})
    testable = _labelled({key: it for key, it in fields.items() if it.type in ("choice", "count", "place")})
    events = {f"{name}.{it}": f"{name.capitalize()}: {it}" for name, d in deps.domains.items() for it in d.events}
    providers = {it.adapter.name: it.adapter.title for it in deps.providers}
    domains = {name: f"{name.capitalize()}s" for name in deps.domains}
    scope = Input("domains", "For", "Tick none for everything.", domains, required=False, many=True)
    details = Input("value", "Details", "Name, phone and email, in any order.")
    condition = (
        Input("when", "Only when", options={"": "Always"} | testable, required=False),
        Input("equals", "Is", "A place, a choice, or the least count. Leave it empty for always.", required=False),
    )
    amount = Input("value", "Spend at most", "Such as $40, or 35 euros.")
    period = Input("per", "How often", options=_PERIODS, required=False)
    only = Input("only", "Only for a time", "Such as today, or until Friday. Empty, it does not lapse.", required=False)
    never = Input("value", "Never book anything described as", "Leave it empty to rule out all of it.", required=False)
    order = Input("value", "Put first", options={"cheapest": "The cheapest", "fastest": "The fastest"})
    nickname = Input("name", "What you call it", "Such as home.")
    account = Input("value", "Account", "Its name at the provider, and never a card number.")
    wish = Input("value", "In your words", "Only a language model follows it.")
    return {
        "place": _memory("Place", nickname, Input("value", "Address")),
        "details": _memory("Your details", details),
        "person": _memory("Someone you book for", Input("name", "What you call them", "Such as mum."), details),
        "payment": _memory("Default payment", account),
        "zone": _memory("Time zone", Input("value", "Zone or city", "Such as Europe/Lisbon.")),
        "field": _memory("Usual answer", Input("name", "For", options=memorable), Input("value", "Answer")),
        "cap": _rule("Spending cap", amount, period, only, scope),
        "prefer": _rule("Preference", Input("field", "For", options=settable), Input("value", "Prefer"), *condition),
        "rank": _rule("Order of options", order, scope),
        "provider": _rule("First provider", Input("value", "Try first", options=providers), scope),
        "never": _rule("Prohibition", never, scope, *condition),
        "notices": _rule("Notices", Input("field", "When", options=events), Input("value", "Then", options=_TELLING)),
        "instruction": _rule("Instruction", wish, scope),
    }


def as_call(kind: str, form: Form, given: QueryParams, replaces: str | None) -> ToolCall:
    said = {it.name: given.get(it.name, "") for it in form.inputs}
    if form.tool == "remember":
        return ToolCall(name=form.tool, arguments={"what": kind, **said})
    arguments: dict[str, Any] = {"kind": kind, "value": said["value"], "domains": given.getlist("domains")}
    arguments |= {"per": said.get("per") or None, "only": said.get("only") or None, "replaces": replaces}
    if said.get("field"):
        domain, _, arguments["field"] = said["field"].partition(".")
        arguments["domains"] = [domain]
    if said.get("when"):
        domain, _, name = said["when"].partition(".")
        arguments["when"] = [{"field": name, "value": said["equals"]}]
        arguments["domains"] = arguments["domains"] or [domain]
    return ToolCall(name=form.tool, arguments=arguments)


def filled_from(item: Memory | rules.Rule) -> tuple[str, QueryParams]:
    """Its kind, and what its form starts with."""
    if isinstance(item, Memory):
        kind, _, name = item.id.partition(":")
        return kind, QueryParams(name=name, value=str(item.value))
    domain = "".join(item.domains[:1])
    match item:
        case rules.Cap():
            said = {"value": str(item.amount), "per": item.per if item.per in _PERIODS else ""}
        case rules.Preference():
            said = {"value": str(item.value), "field": f"{domain}.{item.field}"}
        case rules.Ranking():
            said = {"value": item.by}
        case rules.ProviderDefault():
            said = {"value": item.provider}
        case rules.Prohibition():
            said = {"value": "".join(item.words[:1])}
        case rules.Notices():
            said = {"value": item.disposition, "field": f"{domain}.{item.event}"}
        case rules.Instruction():
            said = {"value": item.text[1:-1]}
    if isinstance(item, rules.Preference | rules.Prohibition) and item.when:
        said |= {"when": f"{domain}.{item.when[0].field}", "equals": str(item.when[0].equals or "an airport")}
    return item.kind, QueryParams([*said.items(), *(("domains", name) for name in item.domains)])


def _labelled(fields: Mapping[str, Field[Any]]) -> dict[str, str]:
    return {key: f"{key.partition('.')[0].capitalize()}: {it.label}" for key, it in fields.items()}


def _memory(title: str, *inputs: Input) -> Form:
    return Form("remember", title, inputs)


def _rule(title: str, *inputs: Input) -> Form:
    return Form("rule", title, inputs)
