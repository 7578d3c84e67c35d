"""Slash commands. They are handled here, so that every channel has them.

To add one, put its handler in `COMMANDS`, and its line of help in `render/commands.py`. Word its replies in `render/`.
"""

import re
from collections.abc import Awaitable, Callable
from datetime import timedelta
from difflib import get_close_matches
from functools import partial

from sayso.core import entries as facts
from sayso.core.lifecycle import State
from sayso.core.messages import Message
from sayso.reports.agenda import upcoming
from sayso.scaffold.planning import present, transitions
from sayso.scaffold.planning.profile import listing
from sayso.scaffold.render import agenda, commands, overview, profile, replies, secrets
from sayso.scaffold.render.standing import news as standing
from sayso.scaffold.turns import access, account_linking, own_calendar, own_keys, sandbox_commands
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Transaction

_HELD_FOR = timedelta(hours=1)
_TAKING_A_SECRET: dict[str, Callable[[UnitOfWork, str], Awaitable[Message]]] = {
    "/calendar": own_calendar.command,
    "/key": own_keys.command,
}


def is_command(text: str) -> bool:
    return bool(re.match(r"/[A-Za-z]", text))


async def run(work: UnitOfWork, text: str) -> None:
    name, *rest = text.casefold().split(maxsplit=1)
    if name in COMMANDS:
        await COMMANDS[name](work, "".join(rest))
    else:
        await work.say(commands.unknown(name, _nearest(name)))


def hold_secret(tx: Transaction, message: int, secret: str) -> None:
    """Keep what was taken out of a message in the user's vault, until that message's turn."""
    tx.put_secret(_held_as(message), secret, tx.now + _HELD_FOR)


async def run_with_secret(work: UnitOfWork, message: int, text: str, kind: facts.SecretKind) -> None:
    """Answer a message that had a secret taken out. Only the command that it was given to ever sees it."""
    name = text.split()[0]
    if secret := await work.store.read_secrets(lambda _, own: own.get(_held_as(message))):
        reply = await _TAKING_A_SECRET[name](work, secret)
    elif name in _TAKING_A_SECRET:
        reply = secrets.send_again(name)
    elif is_command(name) and name not in COMMANDS and _nearest(name) in _TAKING_A_SECRET:
        reply = commands.unknown(name, _nearest(name))
    else:
        reply = secrets.stray(kind)

    def answer(work: UnitOfWork, tx: Transaction) -> None:
        tx.drop_secret(_held_as(message))
        work.send(tx, secrets.with_reminder_to_delete(reply, tx.state.chat))

    await work.edit(answer)


def _held_as(message: int) -> str:
    return f"message {message}"


def _nearest(name: str) -> str | None:
    return next(iter(get_close_matches(name, COMMANDS, n=1)), None)


async def _with_no_secret(name: str, work: UnitOfWork, words: str) -> None:
    await work.say(await _TAKING_A_SECRET[name](work, words))


async def _help(work: UnitOfWork, _: str) -> None:
    is_the_operator = work.state.chat.welcome is None
    await work.say(overview.help_message(work.deps, work.user, commands.HELP, to_the_operator=is_the_operator))


async def _plans(work: UnitOfWork, _: str) -> None:
    """List the plans, and ask again whatever only the user's word can settle, so that they can always give it."""
    await work.say(overview.plans_message(work.state, await work.store.plans(overview.latest_plans)))
    for step in work.state.open_steps():
        if (step.attempt and step.attempt.referred) or step.tracking.silence:
            await work.edit(present.show, step.id)


async def _rules(work: UnitOfWork, _: str) -> None:
    await work.say(await listing.of_rules(work))


def _end_session(work: UnitOfWork, tx: Transaction) -> None:
    dropped = [step for step in tx.state.open_steps() if step.unbooked and step.state is not State.DEFERRED]
    for step in dropped:
        transitions.drop(tx, step, "the user ended the session")
    transitions.void_all(tx, "the user ended the session")
    tx.append(facts.SessionEnded(reason="asked"))
    work.send(tx, replies.new_session(tx.state, dropped))


COMMANDS: dict[str, Callable[[UnitOfWork, str], Awaitable[None]]] = {
    "/help": _help,
    "/agenda": lambda work, _: work.say(agenda.message(upcoming(work.state, work.now))),
    "/plans": _plans,
    "/rules": _rules,
    "/standing": lambda work, _: work.say(standing.listing(work.state)),
    "/memory": lambda work, _: work.say(profile.memory_message(work.state.chat)),
    "/link": account_linking.link,
    "/unlink": account_linking.unlink,
    "/calendar": partial(_with_no_secret, "/calendar"),
    "/key": partial(_with_no_secret, "/key"),
    "/signin": access.sign_in,
    "/connections": access.connections,
    "/disconnect": lambda work, words: work.edit(access.disconnect, words),
    "/new": lambda work, _: work.edit(_end_session),
    "/sample": sandbox_commands.sample,
    "/sandbox": sandbox_commands.sandbox,
}
"""Each handler is given whatever was typed after the command's name."""
