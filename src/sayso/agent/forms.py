"""The one call that only a form can make. It is no tool, so no model is offered it or can run it."""

from sayso.agent.tools import Result
from sayso.core.entries import ToolCall
from sayso.core.request import Given
from sayso.kit import Frozen
from sayso.scaffold.agent_api.actions import AgentActions, UserError

PERSON_FORM = "change_person"


class PersonForm(Frozen):
    """The parts of a person that the user changed. An empty one is deleted, which `remember` has no way to say."""

    id: str
    parts: dict[str, str]


async def save_person(actions: AgentActions, call: ToolCall) -> Result:
    form = PersonForm.model_validate(call.arguments)
    try:
        await actions.propose_memory("parts", form.id, Given(parts=form.parts))
    except UserError as error:
        return {"error": str(error)}
    return {}
