"""`/sample` and `/sandbox`, which make up a user and break a provider on purpose."""

from contextlib import suppress
from datetime import date

import httpx2

from sayso.core import entries as facts
from sayso.core.messages import Message
from sayso.core.request import Session
from sayso.kit import Person, Place, ProviderError
from sayso.scaffold.adapter_calls.context import sandbox_scope
from sayso.scaffold.planning import present
from sayso.scaffold.render import commands
from sayso.scaffold.render.text import error
from sayso.scaffold.turns import account_linking
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Transaction

_TIMEOUT_SECONDS = 10


def _place(street: str, latitude: float, longitude: float) -> Place:
    place = Place(address=f"{street}, New York", latitude=latitude, longitude=longitude, zone="America/New_York")
    return place.but(country="US", invented=True)


_SAMPLE = Session(
    person=Person(
        title="dr",
        given_name="Alex",
        family_name="Sample",
        gender="female",
        born_on=date(1990, 4, 15),
        phone="+12125550123",
        email="alex.sample@example.com",
    ),
    location=_place("200 West 45th Street", 40.7580, -73.9862),
    places={
        "home": _place("12 Elm Street", 40.7158, -74.0040),
        "work": _place("350 Fifth Avenue", 40.7484, -73.9857),
        "gym": _place("60 West 82nd Street", 40.7835, -73.9725),
    },
)


async def sample(work: UnitOfWork, _: str) -> None:
    if not work.deps.is_all_invented:
        await work.say(commands.NO_SAMPLE)
        return
    for provider in work.deps.linkable:
        if provider.key not in work.state.chat.linked:
            with suppress(ProviderError):  # it is asked for again when it is needed
                await account_linking.link_in_the_sandbox(work, provider)
    await work.edit(_become_the_sample)


def _become_the_sample(work: UnitOfWork, tx: Transaction) -> None:
    tx.append(facts.SessionChanged(session=_SAMPLE.but(knows_basic_mode=tx.state.chat.session.knows_basic_mode)))
    work.send(tx, commands.sample(_SAMPLE))


async def sandbox(work: UnitOfWork, fault: str) -> None:
    if (url := work.deps.sandbox_url) is None:
        await work.say(commands.NO_SANDBOX)
        return
    method = {"": "GET", "off": "DELETE"}.get(fault, "POST")
    body, headers = {"name": fault} if method == "POST" else None, sandbox_scope(work.user)
    try:
        asking = work.deps.client.request(
            method, f"{url}/control/faults", json=body, headers=headers, timeout=_TIMEOUT_SECONDS
        )
        message = _as_message(method, await asking)
    except (httpx2.HTTPError, ValueError, KeyError):
        message = commands.no_sandbox_at(url)
    await work.edit(_reply, message, armed=method == "POST" and message.is_aside)


def _reply(work: UnitOfWork, tx: Transaction, message: Message, *, armed: bool) -> None:
    """Send the reply. A fault is armed for the yes that follows, so the card that it was typed under comes back."""
    focus = tx.state.chat.focus
    work.send(tx, message)
    step = tx.state.step(focus.card.step) if focus and focus.card and not focus.interrupted_by else None
    if armed and step and step.proposal:
        present.show(work, tx, step.id, returned=True)


def _as_message(method: str, response: httpx2.Response) -> Message:
    if not response.is_success:
        return error(response.json()["message"][:500])
    if method == "GET":
        return commands.faults(response.json()["faults"])
    return commands.armed(response.json()["description"]) if method == "POST" else commands.FAULTS_CLEARED
