"""The memory and rules page. It changes nothing itself: an edit is a tool call, which ends in a card."""

import asyncio

from starlette.datastructures import QueryParams
from starlette.responses import RedirectResponse, Response

from sayso.channels.web import forms, pages
from sayso.channels.web.visit import RefusedError, Visit, not_found
from sayso.core.entries import FormSent, ToolCall
from sayso.core.profile import Memory
from sayso.core.redaction import without_card_numbers
from sayso.core.rules import Rule
from sayso.scaffold.inbound.tool_calls import call_tool

_HOST = "the web app"
_PATIENCE_SECONDS = 30
_LONGEST_ANSWER = 500


async def page(visit: Visit) -> Response:
    chat = (await visit.connection.store.state()).chat
    return pages.page(
        visit,
        "memory.html",
        memories=list(chat.profile.memories.values()),
        rules=chat.profile.in_force(visit.deps.clock()),
        limit=chat.profile.limit,
        session=chat.session,
        forms=forms.forms_for(visit.deps),
    )


async def form(visit: Visit) -> Response:
    changing = await _held(visit) if visit.text("id") else None
    kind, given = forms.filled_from(changing) if changing else (visit.text("kind"), QueryParams())
    return _form_page(visit, kind, given, changing)


async def save(visit: Visit) -> Response:
    kind, changing = visit.text("kind"), await _held(visit) if visit.text("id") else None
    if any(len(value) > _LONGEST_ANSWER for _, value in visit.given.multi_items()):
        raise RefusedError(400, f"No answer may be over {_LONGEST_ANSWER} characters.")
    # So that a card number is neither logged nor sent back in the form.
    given = QueryParams([(name, without_card_numbers(value)) for name, value in visit.given.multi_items()])
    if problem := await _propose(
        visit, forms.as_call(kind, _form_of(visit, kind), given, changing.id if changing else None)
    ):
        return _form_page(visit, kind, given, changing, problem)
    return _to_the_card()


async def remove(visit: Visit) -> Response:
    if problem := await _propose(visit, ToolCall(name="forget", arguments={"ids": [(await _held(visit)).id]})):
        raise RefusedError(409, problem)
    return _to_the_card()


async def _propose(visit: Visit, call: ToolCall) -> str:
    """What was wrong with it, if anything."""
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            result = await call_tool(visit.connection.store, FormSent(host=_HOST, call=call))
    except TimeoutError:
        raise RefusedError(504, "I'm still busy with an earlier message. This will be dealt with after it.") from None
    return str(result.get("error", ""))


def _to_the_card() -> Response:
    return RedirectResponse("/#latest", 303)


async def _held(visit: Visit) -> Memory | Rule:
    profile = (await visit.connection.store.state()).chat.profile
    held: list[Memory | Rule] = [*profile.memories.values(), *profile.in_force(visit.deps.clock())]
    for item in held:
        if item.id == visit.text("id"):
            return item
    raise not_found()


def _form_of(visit: Visit, kind: str) -> forms.Form:
    if (found := forms.forms_for(visit.deps).get(kind)) is None:
        raise not_found()
    return found


def _form_page(
    visit: Visit, kind: str, given: QueryParams, changing: Memory | Rule | None, problem: str = ""
) -> Response:
    return pages.page(
        visit,
        "edit.html",
        422 if problem else 200,
        kind=kind,
        form=_form_of(visit, kind),
        given=given,
        changing=changing,
        problem=problem,
    )
