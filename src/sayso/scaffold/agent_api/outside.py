"""What a reasoner can see of outside tools: their names, their definitions, and what its calls have returned."""

import asyncio
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from pydantic import JsonValue

from sayso.core import entries as facts
from sayso.core.outside import ARGUMENTS, SEPARATOR, TOOL, OutsideTool, ToolServer, ToolServers, servers_for
from sayso.core.plans import Step
from sayso.core.request import values_of
from sayso.core.text import cut
from sayso.kit import ProviderError
from sayso.scaffold.adapter_calls.outside import accepted_tool
from sayso.scaffold.agent_api.snapshot import CallView
from sayso.scaffold.planning.outside import check_arguments
from sayso.scaffold.render.outside import result_of
from sayso.scaffold.unit_of_work import ActionError, UnitOfWork

_NAMES_CHARACTERS = 700
"""For the names of all of a user's tools, which are in every prompt."""
_DEFINITIONS_CHARACTERS = 8000
_EARLIER_CHARACTERS = 300


async def names(work: UnitOfWork) -> dict[str, str]:
    """Name the user's servers, each with as many of its tools as its share of the room allows."""
    if (servers := work.deps.tool_servers) is None:
        return {}
    theirs = servers_for(servers, work.user)
    return {it: cut(" ".join(await servers.names(it, work.user)), _NAMES_CHARACTERS // len(theirs)) for it in theirs}


async def definitions(work: UnitOfWork, name: str) -> dict[str, JsonValue]:
    """Describe one tool, or all of a server's. Their schemas are left out if there is no room for them all."""
    servers, server, wanted = _named(work, name)
    with _as_an_error_for_the_model(server):
        tools: Mapping[str, OutsideTool | None] = (
            {wanted: await accepted_tool(servers, server, work.user, wanted)}
            if wanted
            else await servers.tools(server.name, work.user)
        )
    found = {f"{server.name}{SEPARATOR}{it.name}": _definition(server, it) for it in tools.values() if it}
    if len(found) > 1 and len(json.dumps(found)) > _DEFINITIONS_CHARACTERS:
        room = max(_DEFINITIONS_CHARACTERS // len(found), 40)
        in_brief: JsonValue = {key: cut(str(it["description"]), room) for key, it in found.items()}
        return {"tools": in_brief, "arguments": "given for one tool at a time"}
    withheld: JsonValue = [key for key, it in tools.items() if it is None]
    return {"tools": {**found}, **({"withheld": withheld} if withheld else {})}


async def checked(work: UnitOfWork, name: str, arguments: Mapping[str, JsonValue]) -> tuple[ToolServer, OutsideTool]:
    """Return the tool that a call names, if it can be used with these arguments."""
    servers, server, wanted = _named(work, name)
    with _as_an_error_for_the_model(server):
        tool = await accepted_tool(servers, server, work.user, wanted)
    await asyncio.to_thread(check_arguments, tool, arguments)
    return server, tool


async def read(work: UnitOfWork, name: str, arguments: Mapping[str, JsonValue]) -> dict[str, JsonValue]:
    """Call a tool that the operator has listed as read-only. The model's call is in the log before it leaves."""
    servers, server, tool = _named(work, name)
    await work.log()
    with _as_an_error_for_the_model(server):
        returned = await servers.call(server.name, work.user, tool, arguments)
    return {"error" if returned.is_error else "returned": returned.text}


async def returned_calls(work: UnitOfWork) -> list[Step]:
    """List the writes that have lately returned, oldest first."""
    return [step for it in work.state.chat.calls if (step := await work.any_step(it)).stands]


async def calls_made(work: UnitOfWork, *, whole: bool) -> tuple[CallView, ...]:
    """Show those writes. Our own model gets each result in full once, and after that only its start."""
    made, seen = await returned_calls(work), work.state.chat.calls
    if unseen := tuple(step.id for step in made if not (whole or seen.get(step.id))):
        work.note(facts.ResultsShown(steps=unseen))
    return tuple(_view(step, is_whole=whole or step.id in unseen) for step in made)


def as_drafted(work: UnitOfWork, calls: list[Step]) -> str:
    """Give back the model's own unsent writes, a line each, since it keeps nothing between turns."""
    asked = ((it, it.request.given) for it in calls)
    drafts = (f"{_name(it, given[TOOL.name].words)} {given[ARGUMENTS.name].words}" for it, given in asked)
    return work.state.chat.profile.without_forgotten("\n".join(drafts))


def _name(step: Step, tool: str) -> str:
    return f"{step.venue.provider if step.venue else ''}{SEPARATOR}{tool}"


def _view(step: Step, *, is_whole: bool) -> CallView:
    values, result = values_of(step.request.values), result_of(step.booking) if step.booking else ""
    return CallView(
        tool=_name(step, values[TOOL]),
        arguments=cut(values[ARGUMENTS], _EARLIER_CHARACTERS),
        returned=result if is_whole else cut(result, _EARLIER_CHARACTERS),
    )


def _definition(server: ToolServer, tool: OutsideTool) -> dict[str, JsonValue]:
    kind = "read" if tool.name in server.read_only else "write"
    return {"kind": kind, "description": tool.description, "arguments": tool.parameters}


def _named(work: UnitOfWork, name: str) -> tuple[ToolServers, ToolServer, str]:
    """Split SERVER__TOOL. Another user's server is answered as one that does not exist."""
    servers, (server, _, tool) = work.deps.tool_servers, name.partition(SEPARATOR)
    theirs = servers_for(servers, work.user)
    if servers is None or server not in theirs:
        raise ActionError(f"There is no server {server[:60]!r}. This user's: {', '.join(theirs) or 'none'}.")
    return servers, theirs[server], tool


@contextmanager
def _as_an_error_for_the_model(server: ToolServer) -> Iterator[None]:
    try:
        yield
    except ProviderError as error:
        raise ActionError(f"{server.name}: {error.words.rstrip('.')}.") from None
