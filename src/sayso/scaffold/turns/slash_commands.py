"""Slash commands. They are handled here, so that every channel has them."""

import re
from collections.abc import Awaitable, Callable
from difflib import get_close_matches

from sayso.core import entries as facts
from sayso.core.lifecycle import State
from sayso.core.messages import Kind, Message, Row
from sayso.scaffold.planning import present, transitions
from sayso.scaffold.render import overview, profile, steps
from sayso.scaffold.turns import account_linking, sandbox_commands
from sayso.scaffold.unit_of_work import UnitOfWork


def is_command(text: str) -> bool:
    return bool(re.match(r"/[A-Za-z]", text))


async def run(work: UnitOfWork, text: str) -> None:
    name, *rest = text.casefold().split(maxsplit=1)
    if name in COMMANDS:
        await COMMANDS[name][0](work, "".join(rest))
        return
    hint = "".join(f" Did you mean {near}?" for near in get_close_matches(name, COMMANDS, n=1)) or " /help lists them."
    work.say(Message(kind=Kind.ERROR, body=f"There is no command {name[:40]}.{hint}"))


async def _help(work: UnitOfWork, _: str) -> None:
    rows = tuple(Row(label=name, text=does) for name, (_, does) in COMMANDS.items())
    footer = "Answer a card with yes or no, or say what to change. Pick from a list by its number."
    if work.deps.geocoder and not work.deps.geocoder.invents:
        footer += "\nAddresses are © OpenStreetMap contributors."
    work.say(overview.greeting(work.deps).but(title="Commands", rows=rows, footer=footer))


async def _plans(work: UnitOfWork, _: str) -> None:
    """List the plans, and ask again whatever only the user's word can settle, so that they can always give it."""
    work.say(overview.plans_message(work.state, work.deps.store.plans(work.user)))
    for step in work.state.open_steps():
        if (step.attempt and step.attempt.referred) or step.tracking.silence:
            present.show(work, step.id)


async def _rules(work: UnitOfWork, _: str) -> None:
    work.say(profile.rules_message(work.state.chat, work.now))


async def _memory(work: UnitOfWork, _: str) -> None:
    work.say(profile.memory_message(work.state.chat))


async def _new(work: UnitOfWork, _: str) -> None:
    with work.edit() as tx:
        dropped = [step for step in tx.state.open_steps() if step.unbooked and step.state is not State.DEFERRED]
        for step in dropped:
            transitions.drop(tx, step, "the user ended the session")
        transitions.void_all(tx, "the user ended the session")
        tx.append(facts.SessionEnded(reason="asked"))
        said = "This is a new session: of the places and details you gave me, I know only those you had me remember."
        gone = f"Dropped, unbooked: {'; '.join(step.label for step in dropped)}." if dropped else ""
        work.send(tx, Message(kind=Kind.TEXT, body=steps.lines(said, gone, steps.status_line(tx.state))))


COMMANDS: dict[str, tuple[Callable[[UnitOfWork, str], Awaitable[None]], str]] = {
    "/help": (_help, "This list"),
    "/plans": (_plans, "Your plans, and how each stands"),
    "/rules": (_rules, "Your caps and standing rules"),
    "/memory": (_memory, "What I know about you"),
    "/link": (account_linking.link, "Link your own account at a provider that needs one"),
    "/unlink": (account_linking.unlink, "Drop the keys to such an account"),
    "/new": (_new, "End the session: forget its context, and drop what is not booked"),
    "/sample": (sandbox_commands.sample, "Be a sample person with a home, a workplace and a phone (sandbox only)"),
    "/sandbox": (sandbox_commands.sandbox, "List the faults, or arm one: /sandbox surge"),
}
