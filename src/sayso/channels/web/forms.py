"""The form for each kind of memory and rule, and what it starts with when something saved is being changed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from starlette.datastructures import QueryParams

from sayso.core import rules
from sayso.core.profile import Memory
from sayso.kit import Field, Payment, Person, Place, Value
from sayso.scaffold.deps import Deps
from sayso.scaffold.render.profile import PART_LABELS
from sayso.scaffold.render.rules import end_of

CONDITIONS = (("when", "equals"), ("when2", "equals2"), ("when3", "equals3"), ("when4", "equals4"))
"""The names of the two inputs of each condition."""

_PERIODS = {it: f"Each {it}" for it in ("booking", "session", "day", "week", "month")} | {"": "Once, in total"}
_TELLING = {"silent": "Say nothing", "notify": "Just tell me", "offer": "Tell me, and offer the next step"}
_TITLES = {"": "None"} | {title: title.capitalize() for title in ("mr", "ms", "mrs", "miss", "dr")}
_GENDERS = {"": "Not given", "female": "Female", "male": "Male"}


@dataclass(frozen=True)
class Input:
    name: str
    label: str
    hint: str = ""
    options: Mapping[str, str] = field(default_factory=dict)
    required: bool = False
    type: str = "text"
    """HTML's word for it. With options, "checkbox" lets several be ticked."""
    autocomplete: str = "off"
    half: bool = False
    """It shares a line with its neighbour, where there is room."""
    heading: str = ""
    """The heading of a group of inputs that starts with this one."""


@dataclass(frozen=True)
class Form:
    tool: str
    title: str
    inputs: tuple[Input, ...]


def forms_for(deps: Deps, changing: Memory | rules.Rule | None = None) -> dict[str, Form]:
    """Return the forms, by the tool's own word for the kind. A choice within a domain is written `domain.choice`."""
    fields = {f"{domain}.{name}": it for domain in deps.domains for name, it in deps.fields(domain).items()}
    fields = {key: it for key, it in fields.items() if it.remember or not it.position}
    memorable = _labelled({key: it for key, it in fields.items() if it.remember})
    settable = _labelled({key: it for key, it in fields.items() if it.type in ("choice", "count", "payment")})
    testable = _labelled({key: it for key, it in fields.items() if it.type in ("choice", "count", "place")})
    events = {f"{name}.{it}": f"{name.capitalize()}: {it}" for name, d in deps.domains.items() for it in d.events}
    providers = {it.adapter.name: it.adapter.title for it in deps.providers}
    domains = {name: f"{name.capitalize()}s" for name in deps.domains}
    scope = Input("domains", "For", "Tick none for everything.", domains, type="checkbox")
    conditions = _conditions(testable, changing)
    nickname = Input("name", "What you call it", "Such as home.", required=True)
    address = Input("value", "Address", required=True, autocomplete="street-address")
    relation = Input("name", "What you call them", "Such as mum.", required=True)
    account = Input("value", "Account", "Its name at the provider, and never a card number.", required=True)
    zone = Input("value", "Zone or city", "Such as Europe/Lisbon.", required=True)
    answer = Input("value", "Answer", required=True)
    choice = Input("value", "Prefer", "A choice, a number, or the name of an account.", required=True)
    order = Input("value", "Put first", options={"cheapest": "The cheapest", "fastest": "The fastest"})
    never = Input("value", "Never book anything described as", "Leave it empty to rule out all of it.")
    wish = Input("value", "In your words", "Only a language model follows it.", required=True)
    return {
        "place": _memory("Place", nickname, address),
        "details": _memory("Your details", *_person("")),
        "person": _memory("Someone you book for", relation, *_person("section-someone ")),
        "link": _memory(
            "Booking link", replace(nickname, hint="Such as physio."), Input("value", "Link", required=True)
        ),
        "payment": _memory("Default payment", account),
        "zone": _memory("Time zone", zone),
        "field": _memory("Usual answer", Input("name", "For", options=memorable), answer),
        "cap": _rule("Spending cap", *_cap(changing), scope),
        "prefer": _rule("Preference", Input("field", "For", options=settable), choice, *conditions),
        "rank": _rule("Order of options", order, scope),
        "provider": _rule("First provider", Input("value", "Try first", options=providers), scope),
        "never": _rule("Prohibition", never, scope, *conditions),
        "notices": _rule("Notices", Input("field", "When", options=events), Input("value", "Then", options=_TELLING)),
        "quiet": _rule("Quiet hours", Input("value", "Hours", "Such as 23:00-08:00, or none.", required=True)),
        "instruction": _rule("Instruction", wish, scope),
    }


def kind_of(item: Memory | rules.Rule) -> str:
    return item.id.partition(":")[0] if isinstance(item, Memory) else item.kind


def filled_from(item: Memory | rules.Rule) -> QueryParams:
    """Return what the form of a memory or a rule starts with."""
    if isinstance(item, Memory):
        said = _parts_of(item.value) if isinstance(item.value, Person) else {"value": _as_input(item.value)}
        return QueryParams(said | {"name": item.id.partition(":")[2]})
    domain = "".join(item.domains[:1])
    match item:
        case rules.Cap():
            per = item.per if item.per in _PERIODS else ""
            said = {"value": f"{item.amount.amount:f}", "currency": item.amount.currency, "per": per}
        case rules.Preference():
            said = {"value": _as_input(item.value), "field": f"{domain}.{item.field}"}
        case rules.Ranking():
            said = {"value": item.by}
        case rules.ProviderDefault():
            said = {"value": item.provider}
        case rules.Prohibition():
            said = {"value": "".join(item.words[:1])}
        case rules.Notices():
            said = {"value": item.disposition, "field": f"{domain}.{item.event}"}
        case rules.Instruction():
            said = {"value": item.words}
        case rules.QuietHours():
            said = {"value": f"{item.start:%H:%M}-{item.end:%H:%M}"}
        case _:  # a standing request, which has no form
            said = {}
    for (when, equals), condition in zip(CONDITIONS, rules.conditions_of(item), strict=False):
        value = "an airport" if condition.equals is None else _as_input(condition.equals)
        said |= {when: f"{domain}.{condition.field}", equals: value}
    return QueryParams([*said.items(), *(("domains", name) for name in item.domains)])


def _as_input(value: Value) -> str:
    """Return a value as it would be typed. An address that comes back unchanged keeps its place, and is not read."""
    match value:
        case Place():
            return value.address
        case Payment():
            return value.label
    return str(value)


def _parts_of(person: Person) -> dict[str, str]:
    parts = {part: str(value) for part, value in person if value and part not in ("type", "passport")}
    return parts | {f"passport_{part}": str(value) for part, value in person.passport or ()}


def _person(section: str) -> list[Input]:
    """Return the inputs of a person. A browser fills in each `section` of a page with one person's details."""
    label = PART_LABELS
    inputs = (
        Input("given_name", label["given_name"], autocomplete="given-name"),
        Input("family_name", label["family_name"], autocomplete="family-name"),
        Input("phone", label["phone"], type="tel", autocomplete="tel"),
        Input("email", label["email"], type="email", autocomplete="email"),
        Input("title", label["title"], options=_TITLES, autocomplete="honorific-prefix", heading="For tickets"),
        Input("gender", label["gender"], options=_GENDERS, autocomplete="sex"),
        Input("born_on", label["born_on"], type="date", autocomplete="bday"),
    )
    return [
        *(replace(it, autocomplete=section + it.autocomplete, half=True) for it in inputs),
        Input("passport_number", "Passport number", half=True, heading=label["passport"]),
        Input("passport_country", "Country of issue", "Two letters, such as US.", half=True),
        Input("passport_expires_on", "Expiry date", type="date", half=True),
    ]


def _cap(changing: Memory | rules.Rule | None) -> list[Input]:
    inputs = [
        Input("value", "Spend at most", required=True, half=True),
        Input("currency", "Currency", "Such as USD or EUR.", half=True),
        Input("per", "How often", options=_PERIODS),
    ]
    if not (isinstance(changing, rules.Cap) and changing.until):
        return [*inputs, Input("only", "Only for a time", "Such as today, or until Friday. Empty, it does not lapse.")]
    kept = f"Left empty, it holds until {end_of(changing.until, changing.zone or 'UTC')}, as it does now."
    endless = Input("endless", "Or else", options={"yes": "Keep it with no end date"}, type="checkbox")
    return [*inputs, Input("only", "New dates", f"Such as until Friday. {kept}"), endless]


def _conditions(fields: Mapping[str, str], changing: Memory | rules.Rule | None) -> list[Input]:
    """Return the inputs for each condition that a rule has, and for one more."""
    held = 0 if changing is None or isinstance(changing, Memory) else len(rules.conditions_of(changing))
    inputs: list[Input] = []
    for when, equals in CONDITIONS[: held + 1]:
        label, unset = ("And when", "Nothing more") if inputs else ("Only when", "Always")
        inputs.append(Input(when, label, options={"": unset, **fields}, half=True))
        inputs.append(Input(equals, "Is", "A place, “an airport”, a choice, or the least count.", half=True))
    return inputs


def _labelled(fields: Mapping[str, Field[Any]]) -> dict[str, str]:
    return {key: f"{key.partition('.')[0].capitalize()}: {it.label}" for key, it in fields.items()}


def _memory(title: str, *inputs: Input) -> Form:
    return Form("remember", title, inputs)


def _rule(title: str, *inputs: Input) -> Form:
    return Form("rule", title, inputs)
