"""What the user says of themselves outside a request, which the session keeps."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from sayso.core import entries as facts
from sayso.core.request import Given, Origin
from sayso.kit import Person, Place
from sayso.resolve.places import nickname_key
from sayso.scaffold import fields
from sayso.scaffold.planning import search
from sayso.scaffold.planning.profile import memories
from sayso.scaffold.render.questions import ANY_PLACE
from sayso.scaffold.unit_of_work import UnitOfWork, UserError
from sayso.store import Transaction


@dataclass
class Noted:
    person: Person | None = None
    location: Place | None = None
    places: dict[str, Place] = field(default_factory=dict)
    assumed: list[Place] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Why each of the other things could not be kept, in words for the user."""


async def read(
    work: UnitOfWork,
    details: Given | None,
    location: Given | None,
    named: Mapping[str, Given],
    writing: fields.Writing | None,
) -> Noted:
    """Resolve each thing by itself, so that one that is wrong costs none of the others."""
    noted = Noted()

    async def place_of(given: Given) -> Place | None:
        try:
            place = await memories.place_from(work, given)
        except UserError as error:
            noted.problems.append(str(error))
            return None
        noted.assumed += [place] if fields.traced(ANY_PLACE, given, writing).origin is not Origin.USER else []
        return place

    noted.location = await place_of(location) if location else None
    noted.places = {nickname_key(name): place for name, given in named.items() if (place := await place_of(given))}
    if details:
        context = search.context_of(work)
        here = noted.location or next(iter(noted.places.values()), context.session.location)
        context = replace(context, session=context.session.but(location=here))
        person, problems = fields.identify(details.but(earlier=context.session.person), context)[1]
        noted.person, noted.problems = person if str(person) else None, [*noted.problems, *problems.values()]
    return noted


def keep(_: UnitOfWork, tx: Transaction, noted: Noted) -> None:
    old = tx.state.chat.session
    said = (noted.location, *noted.places.values())
    assumed = (*(place for place in old.assumed if place not in said), *noted.assumed)
    new = old.but(person=noted.person or old.person, location=noted.location or old.location, assumed=assumed)
    tx.append(facts.SessionChanged(session=new.but(places=old.places | noted.places)))
