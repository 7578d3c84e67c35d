"""The memory and rules page. It changes nothing itself: an edit is a tool call, which ends in a card."""

from starlette.datastructures import QueryParams
from starlette.responses import Response

from sayso.channels.web import forms, pages
from sayso.channels.web.form_calls import AnswerError, as_call
from sayso.channels.web.visit import RefusedError, Visit, not_found, to_the_latest_message
from sayso.core.entries import ToolCall
from sayso.core.profile import Memory
from sayso.core.redaction import without_card_numbers
from sayso.core.rules import Cap, Rule
from sayso.core.state import UserState
from sayso.resolve.amounts import currency_in
from sayso.scaffold.planning import caps
from sayso.scaffold.planning.profile import edits
from sayso.scaffold.render.caps import how_much_is_spent
from sayso.scaffold.render.profile import PART_LABELS

_PATIENCE_SECONDS = 30
_LONGEST_ANSWER = 500


async def page(visit: Visit) -> Response:
    store, now = visit.connection.store, visit.deps.clock()
    state = await store.state()
    chat, limit = state.chat, caps.limit_to_show(visit.deps, state.chat)
    rules = chat.profile.plain_rules(now)
    usage = await caps.usage(visit.deps, store, chat, (it for it in (*rules, limit) if isinstance(it, Cap)))
    return pages.page(
        visit,
        "memory.html",
        memories=chat.profile.memories,
        rules=rules,
        limit=limit,
        usage=usage,
        waiting=edits.on_live_cards(state, now),
        session=chat.session,
        forms=forms.forms_for(visit.deps),
        part_labels=PART_LABELS,
        how_much_is_spent=how_much_is_spent,
    )


async def form(visit: Visit) -> Response:
    state = await visit.connection.store.state()
    # Of some kinds there is only one, such as the user's own details. Its id is its kind.
    only_one = edits.latest(state, visit.text("kind"), visit.deps.clock())
    changing = _named(visit, state) if visit.text("id") else only_one
    if changing is None:
        given = QueryParams(currency=currency_in(state.chat.local_zone) or "", per="day")
        return _form_page(visit, visit.text("kind"), given, None)
    return _form_page(visit, forms.kind_of(changing), forms.filled_from(changing), changing)


async def save(visit: Visit) -> Response:
    state = await visit.connection.store.state()
    changing = _named(visit, state) if visit.text("id") else None
    kind = forms.kind_of(changing) if changing else visit.text("kind")
    if any(len(value) > _LONGEST_ANSWER for name, value in visit.given.multi_items() if name != "was"):
        raise RefusedError(400, f"No answer may be over {_LONGEST_ANSWER} characters.")
    # So that a card number is neither logged nor sent back in the form.
    given = QueryParams([(name, without_card_numbers(value)) for name, value in visit.given.multi_items()])
    try:
        call = as_call(kind, _form_of(visit, kind, changing), given, changing, state.chat.profile)
        problem = await _propose(visit, call)
    except AnswerError as error:
        problem = str(error)
    return _form_page(visit, kind, given, changing, problem) if problem else to_the_latest_message()


async def remove(visit: Visit) -> Response:
    item = _named(visit, await visit.connection.store.state())
    if problem := await _propose(visit, ToolCall(name="forget", arguments={"ids": [item.id]})):
        raise RefusedError(409, problem)
    return to_the_latest_message()


async def _propose(visit: Visit, call: ToolCall) -> str:
    """Make the call, and return what was wrong with it, if anything."""
    if_slow = "I'm still busy with an earlier message. This will be dealt with after it."
    result = await visit.call_tool(call, seconds=_PATIENCE_SECONDS, if_slow=if_slow)
    return str(result.get("error", ""))


def _named(visit: Visit, state: UserState) -> Memory | Rule:
    if (item := edits.latest(state, visit.text("id"), visit.deps.clock())) is None:
        raise not_found()
    return item


def _form_of(visit: Visit, kind: str, changing: Memory | Rule | None) -> forms.Form:
    if (found := forms.forms_for(visit.deps, changing).get(kind)) is None:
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
        form=_form_of(visit, kind, changing),
        given=given,
        changing=changing,
        item_id=visit.text("id") or (changing.id if changing else ""),
        was=given.get("was", "") if problem else str(given),
        problem=problem,
    )
