"""Change and Cancel on a plan's page. They change nothing themselves: each is a tool call, which ends in a card."""

from pydantic import JsonValue
from starlette.responses import Response

from sayso.channels.web import change_form, pages
from sayso.channels.web.plan import StepView, own_plan, own_step
from sayso.channels.web.sessions import CHANNEL
from sayso.channels.web.visit import RefusedError, Visit, to_the_latest_message
from sayso.core.entries import ToolCall
from sayso.core.messages import plan_of
from sayso.core.proposal import BOOK, CANCEL
from sayso.core.redaction import without_card_numbers
from sayso.reports.plan_summary import Summary
from sayso.scaffold.inbound.tool_calls import bring_up

_PATIENCE_SECONDS = 60

_Result = dict[str, JsonValue]


async def form(visit: Visit) -> Response:
    return await _form_page(visit, await _changeable(visit), {})


async def change(visit: Visit) -> Response:
    view = await _changeable(visit)
    given = {it.field.name: without_card_numbers(visit.text(it.field.name).strip()) for it in view.inputs}
    if problem := change_form.problem_with(view.inputs, given):
        return await _form_page(visit, view, given, problem)
    result = await _send(visit, change_form.as_call(view.step, view.inputs, given, is_replaced=view.is_replaced))
    if problem := _problem_in(result):
        return await _form_page(visit, view, given, problem)
    return await _answered(visit, view.step.id, result)


async def cancel(visit: Visit) -> Response:
    view = await _view(visit)
    if not view.can_cancel:
        raise RefusedError(409, f"This cannot be cancelled from here. It stands as: {view.standing.label}.")
    return await _propose(visit, view, CANCEL)


async def resume(visit: Visit) -> Response:
    view = await _view(visit)
    if not view.can_resume:
        raise RefusedError(409, f"This is not waiting to be booked. It stands as: {view.standing.label}.")
    return await _propose(visit, view, BOOK)


async def cancel_all(visit: Visit) -> Response:
    plan = await visit.store.read(own_plan, visit)
    if not any(StepView(visit.deps, step).can_cancel for step in plan.steps.values()):
        raise RefusedError(409, "Nothing in this plan can be cancelled from here.")
    return await _answered(visit, plan.id, await _send(visit, ToolCall(name="plan", arguments={"drop": plan.id})))


async def _view(visit: Visit) -> StepView:
    return StepView(visit.deps, await visit.store.read(own_step, visit))


async def _changeable(visit: Visit) -> StepView:
    view = await _view(visit)
    if not view.inputs:
        raise RefusedError(409, f"This cannot be changed from here. It stands as: {view.standing.label}.")
    return view


async def _propose(visit: Visit, view: StepView, operation: str) -> Response:
    call = ToolCall(name="propose", arguments={"step": view.step.id, "operation": operation})
    return await _answered(visit, view.step.id, await _send(visit, call))


async def _send(visit: Visit, call: ToolCall) -> _Result:
    if_slow = "I'm still working on that. Nothing changes until you confirm a card."
    return await visit.call_tool(call, seconds=_PATIENCE_SECONDS, if_slow=if_slow)


def _problem_in(result: _Result) -> str:
    """Return the error in a result, if any. One that is worded for a model names ids and tools, so it is replaced."""
    if "error" not in result:
        return ""
    if result.get("worded_for_the_user"):
        return str(result["error"])
    return "That could not be done as things now stand, and nothing has changed. Look at the plan, and try again."


async def _answered(visit: Visit, subject: str, result: _Result) -> Response:
    """Go to the card, list or question, or else say where it went or why there is none."""
    if problem := _problem_in(result):
        raise RefusedError(409, problem)
    store = visit.connection.store
    if "awaiting_user_on" not in result:
        if "id" not in result:
            raise RefusedError(409, str(result.get("says") or "No card came of that. The plan's page shows why."))
        await bring_up(visit.deps, store, str(result["id"]))
    if (channel := (await store.state()).chat.channel) == CHANNEL:
        return to_the_latest_message()
    return pages.page(visit, "sent_elsewhere.html", plan_id=plan_of(subject), channel=channel)


async def _form_page(visit: Visit, view: StepView, given: dict[str, str], problem: str = "") -> Response:
    summary = Summary(await visit.store.read(own_plan, visit))
    return pages.page(
        visit,
        "change.html",
        422 if problem else 200,
        summary=summary,
        view=view,
        given=given,
        problem=problem,
        now=visit.deps.clock(),
        zone=(await visit.connection.store.state()).chat.local_zone,
    )
