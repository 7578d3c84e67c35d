"""Slash commands. They are handled here, so that every channel has them."""

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import date
from difflib import get_close_matches
from itertools import islice

import httpx2

from sayso.core import entries as facts
from sayso.core.messages import Kind, Message, Row
from sayso.core.request import Session
from sayso.kit import Person, Place, ProviderError
from sayso.reports.plans import describe_plan, real_plans
from sayso.scaffold import calls, drawing, linking, showing, steps
from sayso.scaffold.profile import views
from sayso.scaffold.work import Work
from sayso.scaffold.world import World

_PLANS_SHOWN = 10
_EXAMPLES_SHOWN = 3
_SANDBOX_TIMEOUT_SECONDS = 10


def _sample_place(address: str, latitude: float, longitude: float) -> Place:
    full = f"{address}, New York"
    return Place(
        address=full, latitude=latitude, longitude=longitude, zone="America/New_York", country="US", invented=True
    )


def is_command(text: str) -> bool:
    return bool(re.match(r"/[A-Za-z]", text))


def greeting(world: World) -> Message:
    # Where a card comes at once there is most to see in a first minute, so those domains lead.
    domains = sorted(world.domains.values(), key=lambda domain: not domain.propose_best)
    examples = (e for place, domain in enumerate(domains) for e in domain.examples[: 1 if place else _EXAMPLES_SHOWN])
    opening = ["Tell me what you need. I book nothing until you confirm the exact terms."]
    if _all_invented(world):
        opening.append("This is the sandbox, so nothing is real. Type /sample to be a sample person, then try:")
    else:
        opening.append("Try:")
    closing = (
        "/sandbox makes things go wrong on purpose. /help lists the rest."
        if world.sandbox_url
        else "/help lists the commands."
    )
    return Message(kind=Kind.TEXT, body=drawing.lines(*opening, *(f"  {example}" for example in examples), closing))


async def run(work: Work, text: str) -> None:
    name, *rest = text.casefold().split(maxsplit=1)
    if name in COMMANDS:
        await COMMANDS[name][0](work, "".join(rest))
        return
    hint = "".join(f" Did you mean {near}?" for near in get_close_matches(name, COMMANDS, n=1)) or " /help lists them."
    work.say(Message(kind=Kind.ERROR, body=f"There is no command {name[:40]}.{hint}"))


async def _help(work: Work, _: str) -> None:
    rows = tuple(Row(label=name, text=does) for name, (_, does) in COMMANDS.items())
    footer = "Answer a card with yes or no, or say what to change. Pick from a list by its number."
    if work.world.geocoder and not work.world.geocoder.invents:
        footer += "\nAddresses are © OpenStreetMap contributors."
    work.say(greeting(work.world).but(title="Commands", rows=rows, footer=footer))


async def _plans(work: Work, _: str) -> None:
    """List the plans, and ask again whatever only the user's word can settle, so that they can always give it."""
    work.say(plans_message(work))
    for step in work.state.open_steps():
        if (step.attempt and step.attempt.referred) or step.watch.silence:
            showing.show(work, step.id)


def plans_message(work: Work) -> Message:
    plans = list(islice(real_plans(work.world.store.plans(work.user)), _PLANS_SHOWN))
    rows = tuple(Row(label=plan.id, text=describe_plan(plan)) for plan in plans)
    return Message(
        kind=Kind.TEXT, title="Your latest plans" if rows else "", rows=rows, footer=drawing.status_line(work.state)
    )


async def _rules(work: Work, _: str) -> None:
    work.say(views.rules_message(work.state.chat, work.now))


async def _memory(work: Work, _: str) -> None:
    work.say(views.memory_message(work.state.chat))


async def _new(work: Work, _: str) -> None:
    with work.edit() as tx:
        dropped = [step for step in tx.state.open_steps() if step.unbooked and not step.asleep]
        for step in dropped:
            steps.drop(tx, step, "the user ended the session")
        steps.void_all(tx, "the user ended the session")
        tx.append(facts.SessionEnded(reason="asked"))
        said = "This is a new session: of the places and details you gave me, I know only those you had me remember."
        gone = f"Dropped, unbooked: {'; '.join(step.label for step in dropped)}." if dropped else ""
        work.send(tx, Message(kind=Kind.TEXT, body=drawing.lines(said, gone, drawing.status_line(tx.state))))


async def _sample(work: Work, _: str) -> None:
    if not _all_invented(work.world):
        work.say(
            Message(
                kind=Kind.ERROR, body="The sample person exists only in the sandbox, and a real provider is set up."
            )
        )
        return
    sample = Session(
        person=Person(
            title="dr",
            given_name="Alex",
            family_name="Sample",
            gender="female",
            born_on=date(1990, 4, 15),
            phone="+12125550123",
            email="alex.sample@example.com",
        ),
        location=_sample_place("200 West 45th Street", 40.7580, -73.9862),
        places={
            "home": _sample_place("12 Elm Street", 40.7158, -74.0040),
            "work": _sample_place("350 Fifth Avenue", 40.7484, -73.9857),
            "gym": _sample_place("60 West 82nd Street", 40.7835, -73.9725),
        },
    )
    for provider in linking.linkable(work.world):
        if provider.key not in work.state.chat.linked:
            with suppress(ProviderError):  # it is asked for again when it is needed
                await linking.link_in_the_sandbox(work, provider)
    known = {"Name": sample.person, "You are at": sample.location, **{n.title(): p for n, p in sample.places.items()}}
    rows = tuple(Row(label=label, text=str(value)) for label, value in known.items())
    with work.edit() as tx:
        tx.append(facts.SessionChanged(session=sample.but(knows_basic_mode=tx.state.chat.session.knows_basic_mode)))
        work.send(
            tx, Message(kind=Kind.TEXT, title="For this session you are a sample person (made-up data)", rows=rows)
        )


async def _sandbox(work: Work, fault: str) -> None:
    if work.world.sandbox_url is None:
        work.say(Message(kind=Kind.ERROR, body="Nothing here runs against the sandbox."))
        return
    method = {"": "GET", "off": "DELETE"}.get(fault, "POST")
    try:
        response = await work.world.client.request(
            method,
            f"{work.world.sandbox_url}/control/faults",
            json={"name": fault} if method == "POST" else None,
            headers=calls.sandbox_scope(work.user),
            timeout=_SANDBOX_TIMEOUT_SECONDS,
        )
        message = _sandbox_said(method, response)
    except (httpx2.HTTPError, ValueError, KeyError):
        message = Message(kind=Kind.ERROR, body=f"I can't reach a sandbox at {work.world.sandbox_url}.")
    with work.edit() as tx:
        focus = tx.state.chat.focus
        work.send(tx, message)
        # A fault is armed for the yes that follows, so the card that it was typed under comes back.
        step = tx.state.step(focus.card.step) if focus and focus.card and not focus.interrupted_by else None
        if step and step.proposal and method == "POST" and message.is_aside:
            showing.show_in(work, tx, step.id, returned=True)


def _sandbox_said(method: str, response: httpx2.Response) -> Message:
    if not response.is_success:
        return Message(kind=Kind.ERROR, body=response.json()["message"][:500])
    if method == "DELETE":
        return Message(kind=Kind.NOTICE, body="The sandbox will behave again.")
    if method == "POST":
        return Message(kind=Kind.NOTICE, body=f"Armed. {response.json()['description']}")
    rows = (Row(label=f["name"], text=f["description"] + " (armed)" * f["armed"]) for f in response.json()["faults"])
    footer = "Arm one with /sandbox NAME, and clear them with /sandbox off."
    return Message(kind=Kind.NOTICE, title="Faults", rows=tuple(rows), footer=footer)


def _all_invented(world: World) -> bool:
    return world.geocoder is not None and world.geocoder.invents


COMMANDS: dict[str, tuple[Callable[[Work, str], Awaitable[None]], str]] = {
    "/help": (_help, "This list"),
    "/plans": (_plans, "Your plans, and how each stands"),
    "/rules": (_rules, "Your caps and standing rules"),
    "/memory": (_memory, "What I know about you"),
    "/link": (linking.link, "Link your own account at a provider that needs one"),
    "/unlink": (linking.unlink, "Drop the keys to such an account"),
    "/new": (_new, "End the session: forget its context, and drop what is not booked"),
    "/sample": (_sample, "Be a sample person with a home, a workplace and a phone (sandbox only)"),
    "/sandbox": (_sandbox, "List the faults, or arm one: /sandbox surge"),
}
