"""`/sample` and `/sandbox`, which make up a user and break a provider on purpose."""

from contextlib import suppress
from datetime import date

import httpx2

from sayso.core import entries as facts
from sayso.core.messages import Kind, Message, Row
from sayso.core.request import Session
from sayso.kit import Person, Place, ProviderError
from sayso.scaffold.adapter_calls import operations
from sayso.scaffold.planning import present
from sayso.scaffold.turns import account_linking
from sayso.scaffold.unit_of_work import UnitOfWork

_SANDBOX_TIMEOUT_SECONDS = 10


def _sample_place(address: str, latitude: float, longitude: float) -> Place:
    full = f"{address}, New York"
    return Place(
        address=full, latitude=latitude, longitude=longitude, zone="America/New_York", country="US", invented=True
    )


async def sample(work: UnitOfWork, _: str) -> None:
    if not work.deps.is_all_invented:
        work.say(
            Message(
                kind=Kind.ERROR, body="The sample person exists only in the sandbox, and a real provider is set up."
            )
        )
        return
    session = Session(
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
    for provider in account_linking.linkable(work.deps):
        if provider.key not in work.state.chat.linked:
            with suppress(ProviderError):  # it is asked for again when it is needed
                await account_linking.link_in_the_sandbox(work, provider)
    known = {
        "Name": session.person,
        "You are at": session.location,
        **{n.title(): p for n, p in session.places.items()},
    }
    rows = tuple(Row(label=label, text=str(value)) for label, value in known.items())
    with work.edit() as tx:
        tx.append(facts.SessionChanged(session=session.but(knows_basic_mode=tx.state.chat.session.knows_basic_mode)))
        work.send(
            tx, Message(kind=Kind.TEXT, title="For this session you are a sample person (made-up data)", rows=rows)
        )


async def sandbox(work: UnitOfWork, fault: str) -> None:
    if work.deps.sandbox_url is None:
        work.say(Message(kind=Kind.ERROR, body="Nothing here runs against the sandbox."))
        return
    method = {"": "GET", "off": "DELETE"}.get(fault, "POST")
    try:
        response = await work.deps.client.request(
            method,
            f"{work.deps.sandbox_url}/control/faults",
            json={"name": fault} if method == "POST" else None,
            headers=operations.sandbox_scope(work.user),
            timeout=_SANDBOX_TIMEOUT_SECONDS,
        )
        message = _sandbox_said(method, response)
    except (httpx2.HTTPError, ValueError, KeyError):
        message = Message(kind=Kind.ERROR, body=f"I can't reach a sandbox at {work.deps.sandbox_url}.")
    with work.edit() as tx:
        focus = tx.state.chat.focus
        work.send(tx, message)
        # A fault is armed for the yes that follows, so the card that it was typed under comes back.
        step = tx.state.step(focus.card.step) if focus and focus.card and not focus.interrupted_by else None
        if step and step.proposal and method == "POST" and message.is_aside:
            present.show_in(work, tx, step.id, returned=True)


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
