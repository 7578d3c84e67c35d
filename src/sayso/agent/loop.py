"""The loop: ask the reasoner, run its tools, log, and repeat until there is something for the user."""

import json
from dataclasses import dataclass, replace
from functools import cache
from importlib import resources

from sayso.agent import forms, outside
from sayso.agent.guide import how_to_find
from sayso.agent.reasoner import Prompt, Reasoner, ReasonerError, Round
from sayso.agent.tools import Result, Toolbox
from sayso.core.entries import ModelFailed, ToolCall, ToolCalled
from sayso.scaffold.agent_api.actions import AgentActions

MOST_MODEL_CALLS = 12
MOST_TOOL_CALLS = 30


@cache
def instructions() -> str:
    own = resources.files("sayso.agent").joinpath("instructions.md").read_text(encoding="utf-8")
    return f"{own}\n{how_to_find()}"


@dataclass(frozen=True)
class Agent:
    toolbox: Toolbox
    basic: Reasoner
    model: Reasoner | None = None

    async def __call__(self, actions: AgentActions) -> None:
        if self.model is None:
            await actions.announce_basic_mode()
        else:
            try:
                await self._loop(actions, self.model)
                return
            except ReasonerError as error:
                reason = _record_failure(actions, self.model, error)
                if actions.has_acted:  # starting over could do the same thing twice
                    await actions.give_up(reason)
                    return
                await actions.announce_basic_mode(reason)
        try:
            await self._loop(actions, self.basic)
        except ReasonerError:
            await actions.give_up()

    async def carry_on(self, actions: AgentActions) -> None:
        """Give the model what an outside tool has just returned. Basic mode could do nothing with it."""
        if self.model is None:
            return
        try:
            await self._loop(actions, self.model, is_resuming=True)
        except ReasonerError as error:
            await actions.give_up(_record_failure(actions, self.model, error))

    async def serve(self, actions: AgentActions, call: ToolCall) -> Result:
        """Run one call from a reasoner outside Sayso, which asks its own questions."""
        if call.name == "status":
            snapshot = await actions.snapshot(whole=True)
            return snapshot.model_dump(mode="json", exclude_defaults=True, exclude={"recent"})
        if call.name == forms.BOOKING_FORM:
            return await forms.change_booking(actions, call)
        if call.name == forms.PERSON_FORM:
            return await forms.save_person(actions, call)
        return {"error": "Ask the user yourself."} if call.name == "ask" else await self._run(actions, call)

    async def _loop(self, actions: AgentActions, reasoner: Reasoner, *, is_resuming: bool = False) -> None:
        snapshot = await actions.snapshot(whole=reasoner is self.basic)
        message = f"{outside.why_resumed(actions.unsent)}\n{actions.message}" if is_resuming else actions.message
        prompt = Prompt(instructions(), self.toolbox.abridged, snapshot, message)
        tool_calls, remark, described = 0, "", set[str]()
        for _ in range(MOST_MODEL_CALLS):
            thought = await reasoner.think(prompt)
            tokens = thought.input_tokens, thought.output_tokens
            actions.record_answer(reasoner.name, thought.text, thought.calls, tokens)
            actions.say_unserved(thought.unserved)
            if not (thought.calls or thought.text.strip() or actions.has_acted or is_resuming):
                raise ReasonerError("gave an empty answer")
            if (tool_calls := tool_calls + len(thought.calls)) > MOST_TOOL_CALLS:
                raise ReasonerError(f"made more than {MOST_TOOL_CALLS} tool calls")
            results = tuple([await self._run(actions, call) for call in thought.calls])
            steps = {str(result["id"]) for result in results if "id" in result}
            if thought.text.strip() or steps & described:  # words about a step do not outlast a change to it
                remark, described = thought.text.strip(), steps
            has_erred = any("error" in result for result in results)
            if not results or (actions.has_the_floor and not has_erred and not actions.awaits_the_model):
                await actions.finish(remark)
                return
            remark = remark if actions.has_the_floor else ""  # words that go with a card outlast a further round
            prompt = replace(prompt, rounds=(*prompt.rounds, Round(thought, results)))
        raise ReasonerError(f"had not finished after {MOST_MODEL_CALLS} calls")

    async def _run(self, actions: AgentActions, call: ToolCall) -> Result:
        result = await self.toolbox.run(actions, call)
        step, refused = result.get("id"), "error" in result
        # What a step now holds is in the log already.
        summary = f"{step} is {result['state']}" if step else json.dumps(result, ensure_ascii=False)
        actions.record(ToolCalled(step=str(step) if step else None, name=call.name, refused=refused, result=summary))
        return result


def _record_failure(actions: AgentActions, model: Reasoner, error: ReasonerError) -> str:
    reason = str(error) if actions.user_is_invited else error.for_the_operator
    actions.record(ModelFailed(model=model.name, reason=reason))
    return reason
