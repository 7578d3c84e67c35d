"""`sayso chat`: opens the application, picks a channel, and runs the two until the user or a signal ends it."""

import asyncio
import os
import sys
from functools import partial
from typing import BinaryIO

from sayso.channels import pipe
from sayso.channels.racing import first_of
from sayso.cli.environment import read_settings
from sayso.cli.process import CommandError, watching_for_sigterm
from sayso.core.messages import Kind, Message
from sayso.reports.typed import lately_typed
from sayso.scaffold.inbound.connection import Connection
from sayso.scaffold.inbound.inbox import TakenOverError
from sayso.scaffold.render import overview
from sayso.service import runner
from sayso.service.settings import Settings
from sayso.service.wiring import App, open_app
from sayso.store import StoreError


def chat(user: str, *, as_json: bool) -> None:
    try:
        asyncio.run(_chat(read_settings(), user, as_json))
    except TakenOverError as error:
        raise CommandError(str(error)) from None


async def _chat(settings: Settings, user: str, as_json: bool) -> None:
    async with open_app(settings) as app:
        connection = await app.hold(user, settings.new_users_zone, "terminal")
        stuck: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        with watching_for_sigterm() as terminated:
            async with runner.runner_for(app, settings, partial(_on_failure, connection, stuck)).running():
                try:
                    await first_of(_converse(app, connection, as_json), terminated.wait(), _wait(stuck))
                except (StoreError, TakenOverError) as error:
                    if as_json:  # a script may not be reading stderr
                        pipe.JsonLines(connection, sys.stdout).show(Message(kind=Kind.ERROR, body=str(error)))
                    raise


async def _converse(app: App, connection: Connection, as_json: bool) -> None:
    if as_json:
        await pipe.converse(connection, pipe.JsonLines(connection, sys.stdout), _standard_input())
    elif _at_a_terminal():
        from sayso.channels import terminal  # slow to import, and scripts never need it

        await terminal.converse(
            connection, overview.greeting(app.deps), await app.store.read(lately_typed, connection.user)
        )
    else:
        transcript = pipe.Transcript(connection, sys.stdout)
        transcript.show(overview.greeting(app.deps))
        await pipe.converse(connection, transcript, _standard_input())


def _at_a_terminal() -> bool:
    return os.isatty(0) and os.isatty(1) and os.environ.get("TERM") != "dumb"


def _standard_input() -> BinaryIO:
    # A buffer of our own: Python aborts at exit if a thread is still waiting on that of sys.stdin.
    return os.fdopen(sys.stdin.fileno() if sys.stdin else os.open(os.devnull, os.O_RDONLY), "rb", closefd=False)


async def _wait(ending: asyncio.Future[None]) -> None:
    await ending


def _on_failure(connection: Connection, stuck: asyncio.Future[None], user: str | None, error: Exception) -> None:
    """The runner tries again for ever, which to a user who awaits an answer is a hang."""
    awaited = user in (None, connection.user) and connection.busy
    if not (awaited and isinstance(error, StoreError)):  # that one is said on the way out, and has no frames to give
        runner.log_failure(user, error)
    if awaited and not stuck.done():
        stuck.set_exception(StoreError(runner.explain(error)))
