"""The tools, built from what domains declare. Each checks its arguments and calls `AgentActions`."""

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from pydantic import BaseModel, JsonValue, ValidationError

from sayso import kit
from sayso.agent import arguments as args
from sayso.agent import finding, outside
from sayso.agent.reasoner import Tool
from sayso.agent.schemas import abridged, as_tool
from sayso.agent.values import TAGS, Arguments, as_given
from sayso.core.entries import ToolCall
from sayso.core.outside import USE_TOOL
from sayso.kit import Adapter, Domain, Field
from sayso.scaffold.agent_api.actions import ActionError, AgentActions, Heard, UserError

Result = dict[str, JsonValue]


_AWAITING_THE_USER: Result = {"proposed": "Nothing changes until the user confirms the card."}


@dataclass(frozen=True)
class _Spec:
    arguments: type[Arguments]
    run: Callable[[AgentActions, Any], Awaitable[Result]]
    fields: Sequence[Field[Any]] = ()


class Toolbox:
    def __init__(self, adapters: Sequence[Adapter[Any]], *, has_servers: bool = False) -> None:
        domains = {adapter.domain.name: adapter.domain for adapter in adapters}
        self._specs = {f"find_{name}": _finder(domain, adapters) for name, domain in domains.items()}
        self._specs |= {
            "propose": _Spec(args.Propose, _propose),
            "answer": _Spec(args.Answer, _answer),
            "query": _Spec(args.Query, _query),
            "look": _Spec(args.Look, _look),
            "recall": _Spec(args.Recall, _recall),
            "resolve_place": _Spec(args.ResolvePlace, _resolve_place),
            "note": _Spec(args.Note, _note, [kit.PersonField(name="details", label="", question="")]),
            "rule": _Spec(args.Rule, _rule),
            "remember": _Spec(args.Remember, _remember),
            "forget": _Spec(args.Forget, _forget),
            "remind": _Spec(args.Remind, _remind),
            "schedule": _Spec(args.Schedule, _schedule),
            "plan": _Spec(args.Plan, _plan),
            "elsewhere": _Spec(args.Elsewhere, _elsewhere),
            "ask": _Spec(args.Ask, _ask),
        }
        if has_servers:
            self._specs |= {"tools": _Spec(outside.Tools, _tools), USE_TOOL: _Spec(outside.UseTool, _use_tool)}

    @cached_property
    def tools(self) -> tuple[Tool, ...]:
        return tuple(as_tool(name, spec.arguments) for name, spec in self._specs.items())

    @cached_property
    def abridged(self) -> tuple[Tool, ...]:
        return tuple(abridged(tool, self._specs[tool.name].fields) for tool in self.tools)

    async def run(self, actions: AgentActions, call: ToolCall) -> Result:
        """Run a tool. A bad call comes back as an error that says what to fix."""
        if call.name not in self._specs and USE_TOOL in self._specs:
            call = outside.as_use_tool(call)
        spec = self._specs.get(call.name)
        if spec is None:
            tools = ", ".join(self._specs)
            return {"error": f"There is no tool {call.name[:60]!r}, and only the user can confirm. The tools: {tools}."}
        try:
            text = call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments or {})
            arguments = spec.arguments.model_validate_json(text or "{}")
        except ValidationError as error:
            return {"error": f"{_faults(error)}. Nothing was done. It takes: {', '.join(spec.arguments.model_fields)}."}
        try:
            return await spec.run(actions, arguments)
        except UserError as error:
            return {"error": str(error), "worded_for_the_user": True}
        except ActionError as error:
            return {"error": str(error)}


def _faults(error: ValidationError) -> str:
    paths = ((".".join(str(part) for part in it["loc"] if part not in TAGS), it["msg"]) for it in error.errors())
    return "; ".join(f"{path or 'arguments'}: {fault.removeprefix('Value error, ')}" for path, fault in paths)[:1000]


def _finder(domain: Domain, adapters: Sequence[Adapter[Any]]) -> _Spec:
    serving = [adapter for adapter in adapters if adapter.domain.name == domain.name]
    fields = [*{field.name: field for adapter in serving for field in adapter.declared}.values()]
    fields += args.PARTICULARS if any(adapter.hand_off for adapter in serving) else ()
    arguments = args.for_domain(domain, fields, [adapter.name for adapter in serving])
    return _Spec(arguments, partial(_find, domain.name, fields), fields)


async def _find(domain: str, fields: Sequence[Field[Any]], actions: AgentActions, find: args.Find) -> Result:
    return as_result(await finding.run(domain, fields, actions, find))


async def _answer(actions: AgentActions, answer: args.Answer) -> Result:
    return as_result(await actions.requests.answer(answer.step, answer.field, as_given(answer.value)))


async def _propose(actions: AgentActions, propose: args.Propose) -> Result:
    return as_result(await actions.steps.propose(propose.step, propose.operation, propose.option))


async def _query(actions: AgentActions, query: args.Query) -> Result:
    if query.operation:
        return {"offers": [as_result(offer) for offer in await actions.steps.preview(query.step, query.operation)]}
    return as_result(await actions.steps.status(query.step))


async def _look(actions: AgentActions, look: args.Look) -> Result:
    if look.what == "spending":
        return {stretch: [*totals] for stretch, totals in (await actions.spending()).items()}
    if look.what == "agenda":
        if look.first and look.last and look.last < look.first:
            raise ActionError("`last` is before `first`.")
        return {"agenda": [*actions.show_agenda(look.first, look.last)]}
    await actions.look(look.what)
    return {"shown": True}


async def _recall(actions: AgentActions, recall: args.Recall) -> Result:
    return await actions.fetch(recall.what, recall.about or "")


async def _rule(actions: AgentActions, rule: args.Rule) -> Result:
    when = [(condition.field, condition.value) for condition in rule.when or ()]
    given = rule.model_dump(include={"kind", "field", "per", "only"})
    heard = Heard(**given, value=str(rule.value), domains=rule.domains or (), when=when)
    await actions.propose_rule(heard, rule.replaces)
    return _AWAITING_THE_USER


async def _remember(actions: AgentActions, remember: args.Remember) -> Result:
    await actions.propose_memory(remember.what, remember.name or "", as_given(remember.person or remember.value))
    return _AWAITING_THE_USER


async def _forget(actions: AgentActions, forget: args.Forget) -> Result:
    await actions.propose_edit([], forget.ids)
    return _AWAITING_THE_USER


async def _remind(actions: AgentActions, remind: args.Remind) -> Result:
    return as_result(await actions.standing.remind(remind.step, remind.minutes_before))


async def _schedule(actions: AgentActions, days: args.Schedule) -> Result:
    return as_result(await actions.standing.reschedule(days.id, days.skip, days.resume_on, days.until))


async def _resolve_place(actions: AgentActions, place: args.ResolvePlace) -> Result:
    return {
        "places": [{"address": found.address, "zone": found.zone} for found in await actions.find_places(place.text)]
    }


async def _note(actions: AgentActions, note: args.Note) -> Result:
    details, location = (as_given(it) if it else None for it in (note.details, note.location))
    wrong = await actions.note_context(details, location, {it.name: as_given(it.address) for it in note.places or ()})
    advice: Result = {"noted": "The user will be told. Carry on, or end with no words."}
    return advice | ({"not_kept": f"{' '.join(wrong)} They will be asked."} if wrong else {})


async def _plan(actions: AgentActions, plan: args.Plan) -> Result:
    if (plan.drop and plan.shift) or not (plan.drop or (plan.plan and (plan.shift or plan.notes is not None))):
        raise ActionError("Give `drop`, or else `plan` with `shift` or `notes`.")
    if plan.plan and plan.shift:
        await actions.plans.shift_plan(plan.plan, plan.shift)
    if plan.plan and plan.notes is not None:
        await actions.plans.write_notes(plan.plan, plan.notes)
    if not plan.drop:
        return _AWAITING_THE_USER if plan.shift else {"noted": True}
    await actions.plans.drop(plan.drop)
    return {"dropped": True}


async def _elsewhere(actions: AgentActions, told: args.Elsewhere) -> Result:
    words = {name: as_given(value).words for name, value in told if value is not None and name not in ("plan", "step")}
    return as_result(await actions.plans.track_elsewhere(words, told.step, told.plan))


async def _tools(actions: AgentActions, tools: outside.Tools) -> Result:
    return await actions.describe_tools(tools.name)


async def _use_tool(actions: AgentActions, use: outside.UseTool) -> Result:
    result = await actions.requests.use_tool(use.tool, use.arguments, use.step, use.plan)
    return as_result(result) if isinstance(result, BaseModel) else result


async def _ask(actions: AgentActions, ask: args.Ask) -> Result:
    asked, first = [(question.text, question.choices or ()) for question in ask.questions], ask.questions[0]
    await actions.ask(asked, ask.step, topic=first.topic, phrase=first.phrase)
    return {"asked": True}


def as_result(view: BaseModel) -> Result:
    return view.model_dump(mode="json", exclude_defaults=True)
