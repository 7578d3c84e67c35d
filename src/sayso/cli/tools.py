"""`sayso tools`: lists and pins the tools of other people's servers. What a server wrote is printed as plain text."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from rich.table import Table
from rich.text import Text

from sayso.cli.environment import read_settings
from sayso.cli.output import show
from sayso.cli.process import CommandError
from sayso.core.outside import ToolServer
from sayso.core.text import cut, one_line
from sayso.kit import Failure, ProviderError
from sayso.service.settings.validation import suggestion
from sayso.service.wiring import open_app
from sayso.store.secrets import OPERATOR
from sayso.tool_servers import review
from sayso.tool_servers.servers import McpServers, Survey

_BRIEF_CHARACTERS = 100


def show_all(name: str | None, user: str | None, *, in_full: bool) -> None:
    asyncio.run(_show_all(name, user or OPERATOR, in_full))


def accept(name: str, user: str | None) -> None:
    asyncio.run(_accept(name, user or OPERATOR))


async def _show_all(only: str | None, user: str, in_full: bool) -> None:
    async with _opened(only, user) as servers:
        if servers is None:
            print("No tool server is set up. Add a [tools.NAME] table to sayso.toml.")
            return
        wanted = [it for it in servers.servers.values() if only in (None, it.name)]
        surveys = await asyncio.gather(*(servers.try_survey(it.name, user) for it in wanted))
    failed = []
    for server, survey in zip(wanted, surveys, strict=True):
        print(f"{server.name}, for {'everyone' if '*' in server.users else one_line(', '.join(server.users))}")
        if isinstance(survey, Survey):
            _show(server, survey, in_full)
        else:
            print(review.failure(server, survey, servers.last_stderr.get(server.name, "")))
            if survey.failure is not Failure.UNLINKED:
                failed.append(server.name)
        print()
    if failed:
        raise CommandError(f"The tools of {', '.join(failed)} could not be listed.")


def _show(server: ToolServer, survey: Survey, in_full: bool) -> None:
    table = Table("Tool", "Class", "Description", box=None, pad_edge=False)
    for name, listed in survey.listed.items():
        tool, kind = listed.tool, review.class_of(server, survey, name)
        description = one_line(tool.description)
        if in_full:  # as ASCII, so that no character is hidden
            print(f"{one_line(name)}  {kind}\n  {json.dumps(tool.description)}\n  {json.dumps(tool.parameters)}")
        elif survey.accepted(name):
            description = cut(description, _BRIEF_CHARACTERS)
        table.add_row(Text(one_line(name)), kind, Text(description))
    if not in_full:
        show(table)
    for warning in review.warnings(server, survey):
        print(f"Warning: {one_line(warning)}")


async def _accept(name: str, user: str) -> None:
    async with _opened(name, user) as servers:
        assert servers
        server = servers.servers[name]
        try:
            survey = await servers.accept(name, user)
        except ProviderError as error:
            cause = review.failure(server, error, servers.last_stderr.get(name, ""))
            raise CommandError(f"Nothing of {name} was accepted. {cause}") from None
    usable = [tool for tool, it in survey.listed.items() if not it.flaw]
    differences = {
        "New": [tool for tool in usable if tool not in survey.pinned],
        "Changed": [tool for tool in usable if tool in survey.pinned and not survey.accepted(tool)],
        "Gone": [tool for tool in survey.pinned if tool not in usable],
    }
    print(f"Accepted {len(usable)} tool{'s' * (len(usable) != 1)} of {name}.")
    for label, tools in differences.items():
        if tools:
            print(f"{label}: {', '.join(tools)}")


@asynccontextmanager
async def _opened(name: str | None, user: str) -> AsyncIterator[McpServers | None]:
    settings = read_settings()
    if name is not None and name not in settings.tools:
        raise CommandError(f"sayso.toml has no [tools.{name}] table.{suggestion(name, settings.tools)}")
    async with open_app(settings) as app:
        if user != OPERATOR and user not in app.store.blocking.users():
            raise CommandError(f"There is no user named {user!r}.")
        yield app.deps.tool_servers if isinstance(app.deps.tool_servers, McpServers) else None
