"""`sayso mcp`: serves a host on standard input and output, for one local user, and runs the work meanwhile."""

import asyncio
import os
import sys

from sayso.channels.mcp.server import answer_stdio
from sayso.channels.racing import first_of
from sayso.cli.environment import read_settings
from sayso.cli.process import CommandError, watching_for_sigterm
from sayso.service.runner import runner_for
from sayso.service.settings import Settings
from sayso.service.wiring import open_app
from sayso.store import Store


def serve_stdio(user: str) -> None:
    if sys.stdin is None:
        raise CommandError("Standard input is closed.")
    try:
        asyncio.run(_serve(read_settings(), user))
    except* BrokenPipeError:  # the host has gone
        raise BrokenPipeError from None


async def _serve(settings: Settings, user: str) -> None:
    # A buffer of our own: Python aborts at exit if a thread is still waiting on that of sys.stdin.
    source = os.fdopen(sys.stdin.fileno(), "rb", closefd=False)
    with watching_for_sigterm() as terminated:  # hosts stop their servers with it
        async with open_app(settings) as app:
            await app.store.write(user, Store.ensure_user, user, settings.new_users_zone)
            async with runner_for(app, settings).running():
                await first_of(
                    answer_stdio(app.deps, app.store, app.agent.toolbox.tools, user, source), terminated.wait()
                )
