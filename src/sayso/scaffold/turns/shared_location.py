"""A shared location. It answers a question about a place if one is open, and otherwise says where the user is."""

from sayso.core import entries as facts
from sayso.core.messages import Answer, Message
from sayso.core.request import Given
from sayso.kit import Place, PlaceField
from sayso.resolve.places import zone_at
from sayso.scaffold.render import labels, replies
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Transaction


def take(work: UnitOfWork, tx: Transaction, pin: facts.Pin, asked: Message | None) -> Answer | None:
    zone = zone_at(pin.latitude, pin.longitude)
    place = Place(address=labels.of_pin(pin), latitude=pin.latitude, longitude=pin.longitude, zone=zone)
    name = next((field.name for field in asked.fields if field.type == "place"), None) if asked else None
    field = work.deps.fields(asked.domain or "").get(name or "") if asked else None
    if not isinstance(field, PlaceField) or field.role in ("origin", "area"):
        tx.append(facts.SessionChanged(session=tx.state.chat.session.but(location=place)))
    if not (asked and asked.step and field):
        work.send(tx, replies.located(place))
        return None
    wants_an_airport = isinstance(field, PlaceField) and field.airport
    return Answer(
        step=asked.step, field=field.name, given=Given(words="here") if wants_an_airport else Given(value=place)
    )
