"""The public Python names, with their parameters and attributes."""

import dataclasses
import inspect
from enum import Enum
from importlib import import_module
from typing import Literal, get_args, get_origin

from pydantic import BaseModel

from sayso.kit import Frozen
from tests.interface.notation import parameter, paths_in

MODULES = ("sayso", "sayso.flights", "sayso.kit", "sayso.checks", "sayso.sandbox")
DOMAINS = ("ride", "flight", "stay", "appointment", "service", "table", "meeting")
FOR_THE_SCAFFOLD = {
    "for_user",
    "plus_share",
    "is_further",
    "invitation",
    "redeem",
    "position",
    "flattened",
    "value_in",
    "declared",
    "untaken",
    "issues",
    "is_a_journey",
    "is_whole_days",
    "local_start",
    "local_end",
}
ONLY_RECEIVED = {
    "sayso": {"Action", "Conversation", "Message", "Price", "Proposal", "Question", "Value"},
    "sayso.flights": {"RunSearchResult", "RunTrace", "SearchFailure", "SearchIssue", "SearchOffer", "SearchOutput"},
    "sayso.kit": {"Attempt", "Call", "Http", "Vault", "Webhook"},
}
"""Sayso makes these, so their constructors are not promised."""


def names():
    for module in MODULES:
        exported = getattr(import_module(module), "__all__", ["create_app"])
        yield module, exported
        for name in exported:
            yield from _described(module, name)
    for name in DOMAINS:
        module = import_module(f"sayso.domains.{name}")
        domain = getattr(module, name.upper())
        parts = (domain, *domain.fields, *domain.events)
        yield module.__name__, [it for it, value in vars(module).items() if any(value is part for part in parts)]
        yield f"{module.__name__} fields", [field.name for field in domain.fields]


def _described(module, name):
    thing, subject = getattr(import_module(module), name), f"{module}.{name}"
    if inspect.isfunction(thing):
        yield f"{subject}()", _parameters(thing)
    elif get_origin(thing) is Literal:
        yield subject, get_args(thing)
    elif inspect.isclass(thing) and issubclass(thing, Enum):
        yield subject, thing.__members__
    elif inspect.isclass(thing):
        members = _members(thing)
        yield subject, [*_attributes(thing, module), *members]
        if name not in ONLY_RECEIVED.get(module, ()) and _is_built_by_us(thing):
            yield f"{subject}()", _parameters(thing)
        for member in members:
            if inspect.isroutine(method := getattr(thing, member)) and callable(method):
                yield f"{subject}.{member}()", _parameters(method)


def _ours(kind):
    return [base for base in kind.__mro__ if base.__module__.startswith("sayso")]


def _is_built_by_us(kind):
    return issubclass(kind, BaseModel | tuple) or any("__init__" in vars(base) for base in _ours(kind))


def _members(kind):
    bases = [base for base in _ours(kind) if base is kind or base is not Frozen]
    found = {name for base in bases for name in vars(base) if not name.startswith(("_", "model_"))}
    declared = {field.name for field in dataclasses.fields(kind)} if dataclasses.is_dataclass(kind) else set()
    return sorted(found - declared - FOR_THE_SCAFFOLD)


def _attributes(kind, module):
    if issubclass(kind, BaseModel):
        return paths_in(kind, apart=import_module(module).__all__)
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    return [field.name for field in fields if field.name not in FOR_THE_SCAFFOLD]


def _parameters(function):
    if inspect.isclass(function) and issubclass(function, BaseModel):
        return [parameter(name, required=field.is_required()) for name, field in function.model_fields.items()]
    given = [it for it in inspect.signature(function).parameters.values() if it.name not in ("self", "position")]
    stars = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    return [
        stars.get(it.kind)
        or parameter(it.name, required=it.default is it.empty, place=None if it.kind is it.KEYWORD_ONLY else place)
        for place, it in enumerate(given, 1)
    ]
