"""The calls that only a form can make. They are no tools, so no model is offered them or can run them."""

from sayso.agent.tools import Result, as_result
from sayso.core.entries import ToolCall
from sayso.core.request import Given
from sayso.kit import Frozen
from sayso.scaffold.agent_api.actions import ActionError, AgentActions, UserError

PERSON_FORM = "change_person"
BOOKING_FORM = "change_booking"


class PersonForm(Frozen):
    """The parts of a person that the user changed. An empty one is deleted, which `remember` has no way to say."""

    id: str
    parts: dict[str, str]


class BookingForm(Frozen):
    """The fields of a booking that the user changed. Unlike a tool, it can name one entry of a list."""

    step: str
    words: dict[str, str]
    departures: tuple[str, ...] = ()
    """Those of the fields that could otherwise be taken for a time to arrive."""


async def change_booking(actions: AgentActions, call: ToolCall) -> Result:
    form = BookingForm.model_validate(call.arguments)
    changes = {
        name: Given(words=it, means="departure" if name in form.departures else None) for name, it in form.words.items()
    }
    try:
        view = await actions.requests.change_fields(form.step, changes)
    except ActionError as error:
        return {"error": str(error), "worded_for_the_user": isinstance(error, UserError)}
    return as_result(view)


async def save_person(actions: AgentActions, call: ToolCall) -> Result:
    form = PersonForm.model_validate(call.arguments)
    try:
        await actions.propose_memory("parts", form.id, Given(parts=form.parts))
    except UserError as error:
        return {"error": str(error)}
    return {}
