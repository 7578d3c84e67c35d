"""What a `find_*` tool does: turns its arguments into changes to a request, and has that searched for or saved."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from sayso import kit
from sayso.agent import arguments as args
from sayso.agent.values import as_given
from sayso.core.request import Given, Goal
from sayso.kit import Field
from sayso.scaffold.agent_api.actions import ActionError, AgentActions

_MAX_PRICE = "max_price"
_REPEAT, _RULES, _QUOTE = "repeat", "rules", "quote"
_GOALS = {
    "propose": Goal.PROPOSE,
    "cheapest": Goal.PROPOSE,
    "list": Goal.LIST,
    "inspect": Goal.LOOK,
    "quote": Goal.QUOTE,
}


async def run(domain: str, fields: Sequence[Field[Any]], actions: AgentActions, find: args.Find) -> BaseModel:
    """Run one call, and return the view of its step. `clear` may also name the rules, the budget or the repeat."""
    changes, names = {name: Given() for name in find.clear or ()}, {field.name for field in fields}
    if find.step == _QUOTE:
        find = find.model_copy(update={"step": None, "from_quote": True})
    if _RULES not in names and changes.pop(_RULES, None) is not None:
        find = find.model_copy(update={"ignore_rules": True})
    max_price = None
    if _MAX_PRICE not in names:  # a plug-in's own field of that name is left to it
        max_price = "" if changes.pop(_MAX_PRICE, None) else None
        max_price = max_price if find.max_price is None else str(find.max_price)
    rule = None if _REPEAT in names else find.repeat
    is_once = _REPEAT not in names and changes.pop(_REPEAT, None) is not None
    if unknown := changes.keys() - names:
        raise ActionError(f"clear: there is no field {min(unknown)[:40]!r}.")
    changes = _with_its_values(changes, fields, find)
    goal = _GOALS.get(find.then or "", Goal.PROPOSE if is_once else None)
    draft = await actions.standing.draft(
        domain,
        find.step,
        goal,
        watch=find.then == "watch",
        rule=rule,
        is_once=is_once,
        from_quote=bool(find.from_quote),
    )
    view = await actions.requests.find(
        domain,
        changes,
        None if draft else goal,
        step_id=draft or find.step,
        plan_id=None if draft else find.plan,
        from_quote=bool(find.from_quote),
        ignore_rules=find.ignore_rules,
        provider=getattr(find, "provider", None),
        max_price=max_price,
        show=bool(draft) or find.then != "inspect",
    )
    if find.left_out:
        await actions.plans.keep_left_out(view.id, find.left_out)
    if find.then == "cheapest" and not draft:
        view = await actions.steps.propose_cheapest(view.id)
    return view


def _with_its_values(cleared: dict[str, Given], fields: Sequence[Field[Any]], find: args.Find) -> dict[str, Given]:
    """Add a change for each field that the call gives. Each person and each entry of a list is a field of its own."""
    changes = dict(cleared)
    for field in fields:
        value, means = getattr(find, field.name), getattr(find, f"{field.name}_means", None)
        if isinstance(field, kit.PersonField) and isinstance(value, list):
            each = ((field.nth(number).name, as_given(one)) for number, one in enumerate(value, start=1))
            changes |= {name: given for name, given in each if not given.is_empty}
        elif isinstance(field, kit.ListField) and (value is not None or field.name in changes):
            changes.pop(field.name, None)
            changes |= _entries(field, value or [])
        elif value is not None or means:
            changes[field.name] = as_given(value).but(means=means)
    return changes


def _entries(field: kit.ListField[Any], values: Sequence[object]) -> dict[str, Given]:
    """Spread a list over the fields that hold it. It replaces the whole of an earlier one."""
    changes = {it.name: Given() for it in field.flattened()}
    for number, value in enumerate(values, start=1):
        entry = field.nth(number)
        parts = [getattr(value, it.name) for it in entry.parts] if isinstance(entry, kit.RecordField) else [value]
        changes |= {it.name: as_given(part) for it, part in zip(entry.flattened(), parts, strict=True)}
    return changes
