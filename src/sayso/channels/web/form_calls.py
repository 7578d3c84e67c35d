"""The tool call that a filled-in form stands for. Only how the answers fit together is checked here."""

import re
from typing import Any

from starlette.datastructures import QueryParams

from sayso.agent.forms import PERSON_FORM, PersonForm
from sayso.channels.web.forms import CONDITIONS, Form
from sayso.core.entries import ToolCall
from sayso.core.profile import DETAILS, PARTS, Memory, Profile, person_key
from sayso.core.rules import Cap, Rule
from sayso.resolve.places import nickname_key
from sayso.scaffold.planning.profile.carrying_over import FROM_NOW_ON


class AnswerError(Exception):
    """The answers cannot stand together. The message says why, in a sentence for the user."""


def as_call(kind: str, form: Form, given: QueryParams, changing: Memory | Rule | None, profile: Profile) -> ToolCall:
    for asked in form.inputs:
        if asked.options and not asked.options.keys() >= set(given.getlist(asked.name)):
            raise AnswerError(f"Choose one of the options for “{asked.label}”.")
    if kind in ("details", "person"):
        key = changing.id if changing else _new_person(kind, given.get("name", ""), profile)
        return ToolCall(name=PERSON_FORM, arguments=PersonForm(id=key, parts=_changed_parts(given)).model_dump())
    if form.tool == "remember":
        return ToolCall(
            name=form.tool, arguments={"what": kind, "name": given.get("name"), "value": given.get("value")}
        )
    arguments: dict[str, Any] = {"kind": kind, "value": given.get("value", ""), "domains": given.getlist("domains")}
    if "field" in given:
        domain, _, arguments["field"] = given["field"].partition(".")
        arguments["domains"] = [domain]
    arguments |= _cap(given, changing) if kind == "cap" else _conditions(given, arguments["domains"])
    return ToolCall(name=form.tool, arguments=arguments | {"replaces": changing.id if changing else None})


def _new_person(kind: str, name: str, profile: Profile) -> str:
    if kind == "details":
        return DETAILS
    if not (nickname := nickname_key(name)):
        raise AnswerError("Say what you call them.")
    if nickname in profile.people:
        raise AnswerError(f"You already have someone called {nickname}. Change them, or use another name.")
    return person_key(nickname)


def _changed_parts(given: QueryParams) -> dict[str, str]:
    """Return the parts that differ from those that the form was drawn with, so an old tab undoes no later edit."""
    before, after = _parts(QueryParams(given.get("was", ""))), _parts(given)
    return {part: text for part, text in after.items() if "was" not in given or text != before[part]}


def _parts(given: QueryParams) -> dict[str, str]:
    parts: dict[str, str] = {part: given.get(part, "").strip() for part in PARTS}
    number, country, expiry = (given.get(f"passport_{it}", "").strip() for it in ("number", "country", "expires_on"))
    if not (number or country or expiry):
        return parts
    number = number.replace(" ", "").upper()
    if not (re.fullmatch("[A-Z0-9]{5,12}", number) and re.fullmatch("[A-Za-z]{2}", country) and expiry):
        raise AnswerError("A passport needs its number, the two letters of its country, and its expiry date.")
    return parts | {"passport": f"passport {number} {country.upper()} expires {expiry}"}


def _cap(given: QueryParams, changing: Memory | Rule | None) -> dict[str, Any]:
    per, only = given.get("per"), given.get("only", "").strip()
    if only and "endless" in given:
        raise AnswerError("Give new dates or keep it with no end date, but not both.")
    keeps_its_total = isinstance(changing, Cap) and changing.per == "period" and "endless" not in given
    if not (per or only or keeps_its_total):
        raise AnswerError("A total needs its days, such as “until Friday”. Or choose how often the cap starts afresh.")
    amount = f"{given.get('value', '')} {given.get('currency', '')}".strip()
    return {"value": amount, "per": per, "only": FROM_NOW_ON if "endless" in given else only or None}


def _conditions(given: QueryParams, domains: list[str]) -> dict[str, Any]:
    conditions = []
    for when, equals in CONDITIONS:
        (domain, _, field), value = given.get(when, "").partition("."), given.get(equals, "").strip()
        if value and not field:
            raise AnswerError(f"Choose what must be “{value}”, or clear that box to have no such condition.")
        if field and not value:
            raise AnswerError("A condition needs a value. Fill in “Is”, or take the condition away.")
        if field:
            domains = domains or [domain]
            if domains != [domain]:
                raise AnswerError(f"That condition is about {domain}s, so the rule must be for {domain}s alone.")
            conditions.append({"field": field, "value": value})
    return {"when": conditions, "domains": domains}
