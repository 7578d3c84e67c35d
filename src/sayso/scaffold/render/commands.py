"""The help for each slash command, and the replies of those that link accounts and work the sandbox."""

from collections.abc import Iterable, Mapping
from typing import Any

from sayso.core.message_parts import ANY_ANSWER, Row
from sayso.core.messages import Kind, Message
from sayso.core.outside import ToolServer
from sayso.core.request import Session
from sayso.core.state import UserState
from sayso.scaffold.deps import Deps, Provider
from sayso.scaffold.render.providers import blame
from sayso.scaffold.render.text import error, notice, plain, web_addresses

HELP = {
    "/help": "This list",
    "/agenda": "What is coming, in time order",
    "/plans": "Your plans, and how each stands",
    "/rules": "Your caps and other rules",
    "/standing": "Your watches, repeats and reminders",
    "/memory": "What I know about you",
    "/link": "Link your own account at a provider that needs one",
    "/unlink": "Drop the keys to such an account",
    "/calendar": "Have your own calendar checked for clashes: /calendar ADDRESS",
    "/key": "Give your own key for a provider that takes one: /key PROVIDER KEY",
    "/signin": "Get a link that signs you in to the web app, from a messaging app",
    "/connections": "The assistants that you have connected",
    "/disconnect": "End such a connection: /disconnect CODE",
    "/new": "End the session: forget its context, and drop what is not booked",
    "/sample": "Be a sample person with a home, a workplace and a phone (sandbox only)",
    "/sandbox": "List the faults, or arm one: /sandbox surge",
}
NO_SAMPLE = error("The sample person exists only in the sandbox, and a real provider is set up.")
NO_SANDBOX = error("Nothing here runs against the sandbox.")
FAULTS_CLEARED = notice("The sandbox will behave again.")


def unknown(name: str, nearest: str | None) -> Message:
    if nearest:
        return error(f"There is no command {name[:40]}. Did you mean {nearest}?").but(fields=(ANY_ANSWER,))
    return error(f"There is no command {name[:40]}. /help lists them.")


def accounts(
    deps: Deps,
    state: UserState,
    servers: Iterable[ToolServer],
    *,
    after_a_bad_code: bool = False,
    to_unlink: bool = False,
) -> Message:
    """Say which of the user's accounts are linked, and how to link the rest."""
    linkable = [(it.key, it.adapter.name, it.adapter.title) for it in deps.linkable]
    linkable += ((it.key, it.name, it.name) for it in servers)
    each = [
        f"{title} is linked." if key in state.chat.linked else f"/link {name} links {title}."
        for key, name, title in linkable
    ]
    standing = " ".join(each) or "No provider here needs an account of yours."
    if after_a_bad_code:
        return error(f"That is neither a provider's name nor a live code of yours. {standing}")
    return error(f"Say which, as in /unlink NAME. {standing}") if to_unlink else plain(standing)


def sign_in(title: str, url: str | None) -> Message:
    if url is None:
        return error(f"To link {title}, whoever runs Sayso must first give it a public web address.")
    text = f"Sign in to {title} within 10 minutes, then send me the code that you are shown:\n{url}"
    return plain(text).but(links=web_addresses(url))


def linked(title: str) -> str:
    return f"Your {title} account is linked."


def not_linked(deps: Deps, provider: Provider, words: str) -> Message:
    return error(f"{blame(deps, provider.venue, words)} Start again with /link {provider.adapter.name}.")


def server_not_linked(server: ToolServer, words: str) -> Message:
    return error(f"{server.name} is not linked: {words}. Start again with /link {server.name}.")


def unlinked(title: str, *, has_bookings: bool) -> Message:
    warning = " I can't follow what is booked there without them." if has_bookings else ""
    return plain(f"I've dropped the keys to your {title} account.{warning}")


def sample(session: Session) -> Message:
    known = {"Name": session.person, "You are at": session.location}
    known |= {name.title(): place for name, place in session.places.items()}
    rows = tuple(Row(label=label, text=str(value)) for label, value in known.items())
    return Message(kind=Kind.TEXT, title="For this session you are a sample person (made-up data)", rows=rows)


def faults(listed: Iterable[Mapping[str, Any]]) -> Message:
    rows = (Row(label=it["name"], text=it["description"] + (" (armed)" if it["armed"] else "")) for it in listed)
    footer = "Arm one with /sandbox NAME, and clear them with /sandbox off."
    return Message(kind=Kind.NOTICE, title="Faults", rows=tuple(rows), footer=footer)


def armed(description: str) -> Message:
    return notice(f"Armed. {description}")


def no_sandbox_at(url: str) -> Message:
    return error(f"I can't reach a sandbox at {url}.")
